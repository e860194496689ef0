"""Telling that a tool event calls up no memory, with no server and without opening the project.

The agent reads files and runs commands all the time, and few have memories. So a hook that opened the project leaves a
note of every file, command and error that memories name. The note holds until a memory file or a setting changes.
"""

import json
import os

from memvault.agents.hook import address
from memvault.agents.hook.tool_events import TOOL_EVENTS, coming_command, command_output, delegated_task, touched_file
from memvault.index import triggers
from memvault.index.file_times import digests, sweep
from memvault.system.home import home_folder

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any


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
