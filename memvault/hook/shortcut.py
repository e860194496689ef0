"""Telling, with no server and without opening the project, that a file hook has nothing to say.

The agent reads files all the time and few have memories. So a file hook that went the long way leaves a note of every
file name and glob that memories mention. The note holds until a memory file or a setting changes.
"""

import json
import os

from memvault.globs import matches
from memvault.home import home_folder
from memvault.hook import address
from memvault.index.sweep import digests, sweep

TYPE_CHECKING = False

if TYPE_CHECKING:
    from memvault.store import Store


def touched_file(event: dict[str, object]) -> str:
    """The file that a tool event is about, if any."""
    arguments, folder = event.get("tool_input"), event.get("cwd")
    if event.get("hook_event_name") != "PostToolUse" or not isinstance(arguments, dict):
        return ""
    file = arguments.get("file_path") or arguments.get("notebook_path")
    return os.path.join(folder if isinstance(folder, str) else "", file) if isinstance(file, str) else ""


def has_nothing_to_say(raw: bytes) -> bool:
    """Whether this is a file event for which a note that still holds names no memory."""
    try:
        event = json.loads(raw)
        with open(_note_for(event), "rb") as file:
            note = json.load(file)
        path = os.path.relpath(os.path.realpath(touched_file(event)), note["root"]).replace(os.sep, "/")
        return (
            path not in note["cite"]
            and not any(matches(glob, path) for glob in note["path"])
            and note["times"] == _times(note["settings"])
            and note["digests"] == digests(sweep(note["vaults"]))
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def leave_note(store: "Store", event: dict[str, object]) -> None:
    """Write the note for events like this one, from a catalogue that has just been refreshed."""
    from contextlib import suppress
    from pathlib import Path

    from memvault import files

    catalogue = store.catalogue
    if store.record and store.checkout and catalogue.is_complete:
        settings = list(map(str, store.settings_files()))
        note = {
            **{kind: catalogue.targets(kind) for kind in ("cite", "path")},
            "root": str(store.checkout.root),
            "vaults": {scope: str(path) for scope, path in store.paths.items()},
            "digests": catalogue.digests,
            "settings": settings,
            "times": _times(settings),
        }
        with suppress(OSError):
            files.write_json(Path(_note_for(event)), note, durable=False)


def _note_for(event: dict[str, object]) -> str:
    folders = f"{os.environ.get('CLAUDE_PROJECT_DIR')}\0{event.get('cwd') or os.getcwd()}"
    return os.path.join(home_folder(), "cache", f"{address.prefix(folders)}files.json")


def _times(paths: list[str]) -> list[int]:
    return [os.stat(path).st_mtime_ns if os.path.exists(path) else 0 for path in paths]
