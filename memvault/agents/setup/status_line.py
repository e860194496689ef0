"""Putting memvault into Claude Code's status line, around the command that the user has there."""

import re
import shlex

from memvault.agents.setup import launch as launching
from memvault.agents.setup.launch import Launch
from memvault.agents.setup.settings_file import SettingsFile

_KEY = "statusLine"
_OURS = re.compile(r" -m memvault status-line\b")


def is_added(settings: SettingsFile) -> bool:
    """Whether the status line runs memvault."""
    return bool(_OURS.search(_command(settings)))


def add(settings: SettingsFile, launch: Launch) -> None:
    """Wrap the user's command, or bring the wrapping up to date. Should memvault go, the shell runs theirs alone."""
    theirs = _theirs(_command(settings))
    command = launch.command("status-line", *filter(None, [theirs]))
    if not launching.IS_WINDOWS:
        command += f" 2>/dev/null || eval {shlex.quote(theirs)}"
    line = settings.document.setdefault(_KEY, {"type": "command"})
    if not isinstance(line, dict):
        raise settings.refusal(f"should have an object at {_KEY}")
    line["command"] = command
    if _theirs(command) != theirs:
        raise settings.refusal("has a status line whose quotes can't be wrapped on this system")


def remove(settings: SettingsFile) -> None:
    """Give the user's command back."""
    if is_added(settings):
        if theirs := _theirs(_command(settings)):
            settings.document[_KEY]["command"] = theirs
        else:
            del settings.document[_KEY]


def _command(settings: SettingsFile) -> str:
    line = settings.document.get(_KEY)
    return str(line.get("command", "")) if isinstance(line, dict) else ""


def _theirs(command: str) -> str:
    if not (found := _OURS.search(command)):
        return command
    first = next(iter(shlex.split(command[found.end() :])), "")
    return "" if first in ("--home", "2>/dev/null") else first
