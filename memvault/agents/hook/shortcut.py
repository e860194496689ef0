"""Reading tool events, and telling with no server and without opening the project that one calls up no memory.

The agent reads files and runs commands all the time, and few have memories. So a hook that went the long way leaves a
note of every file, command and error that memories name. The note holds until a memory file or a setting changes.
"""

import json
import os
import re

from memvault.agents.hook import address
from memvault.index import triggers
from memvault.index.sweep import digests, sweep
from memvault.system.home import home_folder
from memvault.text.commands import only_shows, simple_commands

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_LOGS = r"\blogs\b|[.-]log\b|\.out(?:put)?\b|\b(?:run view|pr checks)\b"


def touched_file(event: dict[str, object]) -> str:
    """The file that a tool has just read or written, if any."""
    file, folder = _argument(event, "file_path") or _argument(event, "notebook_path"), event.get("cwd")
    if not file or event.get("hook_event_name") != "PostToolUse":
        return ""
    return os.path.join(folder if isinstance(folder, str) else "", file)


def coming_command(event: dict[str, object]) -> str:
    """The shell command that is about to run, if any."""
    return _argument(event, "command") if event.get("hook_event_name") == "PreToolUse" else ""


def command_output(event: dict[str, object]) -> str:
    """What a shell command has just printed, without the files that it only showed, unless they are logs."""
    if not (line := _argument(event, "command")):
        return ""
    response = event.get("error") or event.get("tool_response")
    parts = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else [response]
    if not event.get("error") and all(map(only_shows, simple_commands(line))) and not re.search(_LOGS, line):
        parts = parts[1:]
    return "\n".join(part for part in parts if isinstance(part, str)).strip()


def delegated_task(event: dict[str, object]) -> str:
    """The task that a subagent is about to be given, if any."""
    is_delegating = event.get("hook_event_name") == "PreToolUse" and event.get("tool_name") in ("Agent", "Task")
    return f"{_argument(event, 'description')}\n{_argument(event, 'prompt')}" if is_delegating else ""


def has_nothing_to_say(raw: bytes) -> bool:
    """Whether this is a tool event for which a note that still holds names no memory."""
    try:
        event = json.loads(raw)
        with open(_note_for(event), "rb") as file:
            note = json.load(file)
        return (
            event["hook_event_name"] in TOOL_EVENTS
            and not _is_named(event, note)
            and note["times"] == _times(note["settings"])
            and note["digests"] == digests(sweep(note["vaults"]))
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _is_named(event: dict[str, object], note: "dict[str, Any]") -> bool:
    if file := touched_file(event):
        from memvault.text.globs import matches

        path = os.path.relpath(os.path.realpath(file), note["root"]).replace(os.sep, "/")
        return path in note["cite"] or any(matches(glob, path) for glob in note["path"])
    if command := coming_command(event):
        return bool(triggers.run_by(command, note[triggers.COMMAND] + note[triggers.NAMED_COMMAND]))
    output, failed = command_output(event), event["hook_event_name"] == "PostToolUseFailure"
    return bool(
        delegated_task(event)
        or triggers.shown_in(output, note[triggers.ERROR] + note[triggers.QUOTED_ERROR])
        or triggers.names_in_failure(output, failed=failed)
    )


def _argument(event: dict[str, object], name: str) -> str:
    arguments = event.get("tool_input")
    return value if isinstance(arguments, dict) and isinstance(value := arguments.get(name), str) else ""


def leave_note(event: dict[str, object], named: "dict[str, Any]") -> None:
    """Write the note for events like this one."""
    from contextlib import suppress
    from pathlib import Path

    from memvault.system import files

    with suppress(OSError):
        files.write_json(Path(_note_for(event)), named | {"times": _times(named["settings"])}, durable=False)


def _note_for(event: dict[str, object]) -> str:
    folders = f"{os.environ.get('CLAUDE_PROJECT_DIR')}\0{event.get('cwd') or os.getcwd()}"
    return os.path.join(home_folder(), "cache", f"{address.prefix(folders)}files.json")


def _times(paths: list[str]) -> list[int]:
    return [os.stat(path).st_mtime_ns if os.path.exists(path) else 0 for path in paths]
