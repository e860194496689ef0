"""The commands by which an agent starts memvault, and how to recognise them in its settings."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from memvault.system.files import COMMAND
from memvault.text.commands import ASSIGNMENT

HOME_VARIABLE = "MEMVAULT_HOME"
IS_WINDOWS = sys.platform == "win32"

_OUR_PROGRAM = re.compile(r"(^|[/\\])memvault(\.exe)?$")
_RELAY = 'r={run}/$PPID/relay.sh; [ -r "$r" ] && command . "$r"; '  # server/relay.py writes that file
_RELAY_END = _RELAY.partition("}")[2]


class Launch(NamedTuple):
    """How to start this installation from any folder, whatever the agent's PATH and environment."""

    home: Path

    @property
    def program(self) -> list[str]:
        """The interpreter and its arguments. Forward slashes suit every shell on Windows too."""
        return [Path(COMMAND[0]).as_posix(), *COMMAND[1:]]

    @property
    def environment(self) -> dict[str, str]:
        """An agent started from a desktop icon never sees the variables of the user's shell."""
        is_default = self.home.resolve() == _home(None).resolve()
        return {} if is_default else {HOME_VARIABLE: self.home.absolute().as_posix()}

    def command(self, *arguments: str) -> str:
        """A shell command. On Windows it reads the same in cmd, PowerShell and Git Bash."""
        if IS_WINDOWS:
            home = [word for value in self.environment.values() for word in ("--home", value)]
            return " ".join(map(_quote_for_windows, [*self.program, *arguments, *home]))
        assignments = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        return " ".join([*assignments, shlex.join([*self.program, *arguments])])

    def hook_command(self, *options: str, relayed: bool = False) -> str:
        """`|| true` is there because exit status 2, as from a broken Python, blocks the prompt."""
        command = self.command("hook", *options)
        if IS_WINDOWS:
            return command
        relay = _RELAY.format(run=shlex.quote(str(self.home.absolute() / "run"))) if relayed else ""
        return f"{relay}{command} || true"

    def status_line(self, theirs: str) -> str:
        """The status line that wraps the user's command. Should memvault go, the shell runs theirs alone."""
        command = self.command("status-line", *filter(None, [theirs]))
        return command if IS_WINDOWS else f"{command} 2>/dev/null || eval {shlex.quote(theirs)}"

    def server(self) -> dict[str, Any]:
        """The MCP server's entry, in the form that every client takes."""
        command, *arguments = self.program
        return {"command": command, "args": [*arguments, "mcp"]} | ({"env": env} if (env := self.environment) else {})


def _quote_for_windows(word: str) -> str:
    """Only the parts of a path that need it: PowerShell takes a command that starts with a quote for a string."""
    return "/".join(part if re.fullmatch(r"[\w.:+=-]*", part) else f'"{part}"' for part in word.split("/"))


def is_our_hook(hook: object) -> bool:
    """Whether a hook only runs `memvault hook`, from any installation. A user's longer script is not ours."""
    if not isinstance(hook, Mapping):
        return False
    try:
        words = list(dropwhile(ASSIGNMENT.match, _words(str(hook.get("command")))))
    except ValueError:
        return False
    while words[-2:-1] in (["--agent"], ["--home"]):
        del words[-2:]
    return _runs(words, "hook") and (len(words) == 2 or (words[-3] == "-m" and all(w[:1] == "-" for w in words[1:-2])))


def is_our_server(entry: object) -> bool:
    """Whether an MCP entry runs `memvault mcp`, from any installation."""
    if not isinstance(entry, Mapping) or not isinstance(entry.get("args"), list):
        return False
    return _runs([str(word) for word in (entry.get("command"), *entry["args"])], "mcp")


def wrapped_by(status_line: str) -> str | None:
    """The user's command inside our status line, which may be empty; None if the status line isn't ours."""
    _, ours, arguments = status_line.partition(" -m memvault status-line")
    try:
        first = next(iter(shlex.split(arguments)), "")
    except ValueError:  # its quotes were edited by hand
        return None
    return None if not ours else "" if first in ("--home", "2>/dev/null") else first


def plain_hook(command: str) -> str:
    """One of our hook commands, without what lets it skip Python or hide a failure."""
    return command.rpartition(_RELAY_END)[2].removesuffix("|| true")


def home_of_hook(command: str) -> Path:
    """The memvault home that one of our hook commands uses."""
    words = _words(command)
    assigned = dict(word.split("=", 1) for word in takewhile(ASSIGNMENT.match, words))
    return _home(words[-1] if words[-2] == "--home" else assigned.get(HOME_VARIABLE))


def home_of_server(entry: Mapping[str, Any]) -> Path:
    """The memvault home that our MCP entry uses."""
    variables = entry.get("env")
    return _home(variables.get(HOME_VARIABLE) if isinstance(variables, Mapping) else None)


def _words(command: str) -> list[str]:
    return shlex.split(plain_hook(command))


def _home(given: object) -> Path:
    return Path(os.path.expandvars(str(given or "~/.memvault"))).expanduser()


def _runs(words: list[str], subcommand: str) -> bool:
    return len(words) > 1 and words[-1] == subcommand and bool(_OUR_PROGRAM.search(words[-2]))
