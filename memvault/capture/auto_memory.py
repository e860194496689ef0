"""Following Claude Code's Auto Memory into the private vault. Hooks import this, so it only looks at file times.

state/notes.json   for each folder: the version of each note when it was last seen, and those never to be read
"""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.errors import MemvaultError, explain
from memvault.system import files, projects
from memvault.system.checkout import Checkout
from memvault.system.claude.settings import ClientSettings

if TYPE_CHECKING:
    from memvault.vault.store import Store

Importer = Callable[[Path, Collection[Path]], object]  # given the folder, and the files to leave as they are
Versions = dict[str, list[int]]  # by path: the time of change in nanoseconds, and the size


def look(store: "Store", since: float, *, is_on: bool) -> bool:
    """Whether there is a change to follow.

    With capture off, the notes written `since` the conversation's last event are recorded as never to be read.
    """
    folder = _folder(store, store.checkout) if store.checkout else None
    if folder is None:
        return False
    versions, known = _versions(folder), _known(store, folder)
    if not is_on:
        written = {path: version for path, version in versions.items() if version[0] >= since * 1e9}
        if written:
            _record(store, folder, withheld=known["withheld"] | written)
    return is_on and versions != known["seen"]


def follow(store: "Store", bring: Importer) -> None:
    """Import the project's notes if any was added, edited or deleted."""
    from memvault.capture.pauses import paused_periods
    from memvault.text.clock import now

    folders = {_folder(store, checkout) for checkout in projects.checkouts(store.require_project())}
    for folder in filter(None, folders):
        with files.lock(store.state / "following.lock"):
            versions, known = _versions(folder), _known(store, folder)
            if versions == known["seen"] or not store.is_on("capture"):
                continue
            withheld = {path: version for path, version in versions.items() if known["withheld"].get(path) == version}
            for start, end in paused_periods(store):
                withheld |= {path: at for path, at in versions.items() if start <= now(at[0] / 1e9) < end}
            try:
                bring(folder, list(map(Path, withheld)))
            except (MemvaultError, OSError) as error:
                store.log(f"capture: Auto Memory wasn't read: {explain(error)}")
            else:
                _record(store, folder, seen=versions)


def _folder(store: "Store", checkout: Checkout) -> Path | None:
    if not store.settings.capture_auto_memory:
        return None
    chosen = ClientSettings(checkout.folder, checkout).auto_memory()
    is_apart = not checkout.root.is_relative_to(chosen.folder)  # or every document of the project would be a note
    return chosen.folder.resolve() if chosen.readable and is_apart and os.path.isdir(chosen.folder) else None


def _versions(folder: Path) -> Versions:
    versions = {}
    for file in folder.rglob("*.md"):
        with suppress(OSError):
            status = file.stat()
            versions[str(file)] = [status.st_mtime_ns, status.st_size]
    return versions


def _known(store: "Store", folder: Path) -> dict[str, Versions]:
    saved = files.read_json(store.state / "notes.json").get(str(folder))
    parts = saved if isinstance(saved, dict) else {}
    return {key: parts[key] if isinstance(parts.get(key), dict) else {} for key in ("seen", "withheld")}


def _record(store: "Store", folder: Path, **parts: Versions) -> None:
    file = store.state / "notes.json"
    with files.lock(file.with_suffix(".lock")):
        files.write_json(file, files.read_json(file) | {str(folder): _known(store, folder) | parts})
