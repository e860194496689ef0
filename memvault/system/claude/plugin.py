"""What Claude Code has recorded about memvault's plugin."""

import sys
from pathlib import Path
from typing import NamedTuple

from memvault.system import files
from memvault.system.claude import paths


class Plugin(NamedTuple):
    """The installed plugin."""

    root: Path
    data: Path


def enabled(choices: object) -> Plugin | None:
    """The plugin, if it is installed and an `enabledPlugins` setting turns it on."""
    folder = paths.config_dir() / "plugins"
    installed = files.read_json(folder / "installed_plugins.json").get("plugins", {})
    for name, is_on in choices.items() if isinstance(choices, dict) else ():
        if is_on is True and name.startswith("memvault@") and (copies := installed.get(name)):
            return Plugin(Path(copies[0]["installPath"]), folder / "data" / name.replace("@", "-"))
    return None


def runs_this_python() -> bool:
    """Whether this is the environment that the plugin built, which goes when it is updated or uninstalled."""
    return Path(sys.prefix).resolve().is_relative_to((paths.config_dir() / "plugins").resolve())
