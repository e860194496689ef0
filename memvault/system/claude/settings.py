"""The Claude Code settings that decide which instructions and memory it loads in a folder."""

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from memvault.system.checkout import Checkout
from memvault.system.claude import paths
from memvault.system.files import is_inside

_POLICY_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
_SWITCH = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def policy_dir() -> Path:
    """Where an organisation puts the instructions and settings that apply to everyone on this machine."""
    return Path(_POLICY_FOLDERS.get(sys.platform, "/etc/claude-code"))


class AutoMemory(NamedTuple):
    """Where Claude Code keeps its own notes on a project."""

    enabled: bool
    folder: Path
    readable: bool  # False when the project's settings, which a clone brings along, point outside the checkout


class ClientSettings:
    """The user's, the project's and the organisation's settings together. A later file wins."""

    def __init__(self, folder: Path, checkout: Checkout) -> None:
        self._folder, self._checkout = folder, checkout
        in_project = dict.fromkeys(
            [
                folder / ".claude" / "settings.json",
                checkout.main_root / ".claude" / "settings.local.json",
                folder / ".claude" / "settings.local.json",
            ]
        )
        present, roots = filter(os.path.isfile, in_project), (checkout.root, checkout.main_root)
        self._files = [
            (_load(paths.settings_file()), True),
            *((_load(file), False) for file in present if any(is_inside(file, root) for root in roots)),
            (_load(policy_dir() / "managed-settings.json"), True),
        ]

    def value(self, key: str) -> Any:
        """The setting in force, or None."""
        return next((values[key] for values, _ in reversed(self._files) if key in values), None)

    def hooks_disabled_by(self) -> str | None:
        """The setting, if any, that keeps the user's hooks from running here."""
        return next((key for key in ("disableAllHooks", "allowManagedHooksOnly") if self.value(key) is True), None)

    def plugins(self) -> dict[str, Any]:
        """Each plugin that is turned on or off."""
        tables = [values.get("enabledPlugins") for values, _ in self._files]
        return {name: is_on for table in tables if isinstance(table, dict) for name, is_on in table.items()}

    def excludes(self) -> list[str]:
        """Globs of the absolute paths of instruction files to skip."""
        lists = [values.get("claudeMdExcludes") for values, _ in self._files]
        return [str(glob) for globs in lists if isinstance(globs, list) for glob in globs]

    def auto_memory(self) -> AutoMemory:
        """Whether Auto Memory is on, and where."""
        tables = [values["env"] for values, _ in self._files if isinstance(values.get("env"), dict)]
        switch = next((str(env[_SWITCH]) for env in reversed([os.environ, *tables]) if _SWITCH in env), "").lower()
        enabled = switch in ("0", "false", "no", "off") if switch else self.value("autoMemoryEnabled") is not False
        for values, is_trusted in reversed(self._files):
            chosen = values.get("autoMemoryDirectory")
            if isinstance(chosen, str) and chosen.isprintable() and os.path.isabs(os.path.expanduser(chosen)):
                folder = Path(os.path.expanduser(chosen))
                return AutoMemory(enabled, folder, is_trusted or is_inside(folder, self._checkout.root))
        return AutoMemory(enabled, paths.project_dir(self._checkout.main_root) / "memory", True)

    def outside_imports_approved(self) -> bool:
        """Whether the user told the client to follow this project's imports out of the launch folder."""
        projects = _load(paths.state_file()).get("projects")
        records = [projects.get(str(key)) for key in (self._folder, self._checkout.main_root)] if projects else []
        return any(isinstance(record, dict) and record.get("hasClaudeMdExternalIncludesApproved") for record in records)


def _load(file: Path) -> dict[str, Any]:
    """A settings file; empty if it is broken, as the client treats it."""
    try:
        values = json.loads(file.read_bytes()) if os.path.isfile(file) else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
