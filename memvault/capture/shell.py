"""The commands that the user typed in a project, kept as context for the next extraction."""

import json
import re
import shlex
import time
from pathlib import Path
from typing import NamedTuple

from memvault.secrets import drop_private
from memvault.system import files
from memvault.text import one_line, printable
from memvault.text.clock import now
from memvault.vault.store import Store

_LENGTH = 300
_HANDLES_SECRETS = re.compile(r"(?i)\b(?:secrets?|\w*passwd|password|passphrase|credentials?|login)\b(?![./])|sudo -S")
_PROGRAM = re.compile(r"[\w./-]+")
_DAY = 24 * 60 * 60


class Command(NamedTuple):
    """One command line, redacted. `cwd` is relative to the checkout."""

    time: str
    command: str
    exit_code: int
    cwd: str


def hook_script(shell: str, home: Path) -> str:
    """The code that makes bash or zsh report each command to `note`."""
    scripts = Path(__file__).with_name("shell_hooks")
    settings = f"_memvault_home={shlex.quote(str(home.absolute()))}\n_memvault_program=({shlex.join(files.COMMAND)})\n"
    return "\n".join([settings, *(files.read_text(scripts / f"{name}.sh") for name in ("common", shell))])


def note(store: Store, command: str, exit_code: int, folder: Path, finished: float | None = None) -> None:
    """Keep a command, unless it ran outside a project or while capture was paused."""
    if store.record is None or store.checkout is None or not store.is_on("capture"):
        return
    text = one_line(store.scanner.redact(drop_private(printable(command))), _LENGTH)
    if not text:
        return
    if _HANDLES_SECRETS.search(command):  # any of its arguments could be one, in a form that no rule knows
        text = " ".join(filter(_PROGRAM.fullmatch, text.split()[:1])) + " [REDACTED:arguments]"
    folder, root = folder.resolve(), store.checkout.root
    place = folder.relative_to(root).as_posix() if folder.is_relative_to(root) else "."
    seconds = finished or time.time()
    entry = json.dumps([seconds, text, exit_code, store.scanner.redact(printable(place))], ensure_ascii=False)
    files.append_text(store.state / "shell" / f"{now(seconds)[:10]}.jsonl", entry + "\n")
    prune(store)


def recent(store: Store, since: str = "", until: str = "") -> list[Command]:
    """The commands that ended between two UTC times, oldest first. An empty time sets no bound."""
    found = []
    for day in _days(store):
        if since[:10] <= day.stem <= (until[:10] or day.stem):
            for line in day.read_bytes().splitlines():
                try:
                    seconds, text, exit_code, place = json.loads(line)
                    found.append((float(seconds), Command(now(seconds), text, exit_code, place)))
                except (ValueError, TypeError):
                    continue  # cut short by a crash
    found.sort(key=lambda entry: entry[0])  # each was written by a process of its own
    return [command for _, command in found if since <= command.time <= (until or command.time)]


def prune(store: Store) -> None:
    """Delete the commands of the days that are past retention. They stay for one day at least."""
    before = now(time.time() - max(store.settings.retention_days, 1) * _DAY)
    for day in _days(store):
        if day.stem < before[:10]:
            day.unlink(missing_ok=True)


def _days(store: Store) -> list[Path]:
    return sorted((store.state / "shell").glob("*.jsonl"))
