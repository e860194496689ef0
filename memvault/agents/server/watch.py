"""Knowing that no memory file has changed without looking at each one."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

_WRITES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


def stamps(paths: Iterable[str | Path]) -> list[tuple[int, int, int] | None]:
    """For each path, something that changes when it is rewritten or, for a folder, when its entries do."""
    found: list[tuple[int, int, int] | None] = []
    for path in paths:
        try:
            status = os.stat(path)
            found.append((status.st_ino, status.st_mtime_ns, status.st_size))
        except OSError:
            found.append(None)
    return found


class Watch(events.FileSystemEventHandler):
    """The system's notifications catch edits in place. They come a moment late, so folders' times are checked too."""

    def __init__(self, roots: Iterable[Path], also: Iterable[Path]) -> None:
        self._roots = list(roots)
        self._also = list(also)  # files whose disappearance calls for a new look
        self._observer: BaseObserver | None = None
        self._folders: list[str] = []
        self._knows_folders = False  # finding them means listing every file
        self._seen: object = None
        self._watched: object = None
        self._notified = True
        self._edited: set[str] | None = None
        self._editing = threading.Lock()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._editing:
            if self._edited is not None:
                self._edited.update(os.path.dirname(os.fsdecode(p)) for p in (event.src_path, event.dest_path) if p)
        if event.is_directory and event.event_type != events.EVENT_TYPE_MODIFIED:
            self._knows_folders = False
        self._notified = True

    def edited_folders(self) -> set[str] | None:
        """The folders in which something changed since the last call; None if that isn't known."""
        is_exact = self._observer and all(root == root.resolve() for root in self._roots)  # macOS reports real paths
        with self._editing:
            edited, self._edited = self._edited, set() if is_exact else None
        return edited

    def may_have_changed(self) -> bool:
        """Whether anything may have changed since the last call."""
        identities = [stamp and stamp[0] for stamp in stamps([*self._roots, *self._also])]
        if identities != self._watched or not self._is_running():
            self._watched = identities
            self._restart()
        if not self._notified and self._observer and self._seen == stamps(self._folders):
            return False
        self._notified = False
        if not self._knows_folders:
            self._knows_folders = True
            self._folders = [folder for root in self._roots for folder in _folders_under(root)]
        self._seen = stamps(self._folders)
        return True

    def stop(self) -> None:
        """End the watching threads."""
        if self._observer:
            with suppress(OSError, RuntimeError):
                self._observer.stop()
        self._observer = None

    def _is_running(self) -> bool:
        return self._observer is None or all(emitter.is_alive() for emitter in self._observer.emitters)

    def _restart(self) -> None:
        self.stop()
        self._notified, self._edited, self._knows_folders = True, None, False
        self._observer = Observer()
        try:
            for root in self._roots:
                if root.is_dir() and not root.is_symlink():
                    self._observer.schedule(self, str(root), recursive=True, event_filter=_WRITES)
            self._observer.start()
        except OSError:  # the system's limit on watches: every call now says yes
            self.stop()


def _folders_under(root: Path) -> list[str]:
    return [] if root.is_symlink() else [folder for folder, _, _ in os.walk(root)]
