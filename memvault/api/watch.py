"""Knowing that no memory file has changed without looking at each one."""

import os
import threading
from collections.abc import Callable, Iterable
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
    """The system's notifications, which catch the edits in place that a folder's own time doesn't show."""

    def __init__(self, roots: Iterable[Path], also: Iterable[Path], on_change: Callable[[], None]) -> None:
        self._roots = list(roots)
        self._also = list(also)  # if one of these files is deleted or replaced, every folder is checked
        self._on_change = on_change
        self._observer: BaseObserver | None = None
        self._watched: object = None
        self._edited: set[str] = set()
        self._editing = threading.Lock()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._editing:
            self._edited.update(os.path.dirname(os.fsdecode(p)) for p in (event.src_path, event.dest_path) if p)
        self._on_change()

    def edited_folders(self) -> set[str] | None:
        """The folders in which something changed since the last call; None if that isn't known."""
        identities = [stamp and stamp[0] for stamp in stamps([*self._roots, *self._also])]
        if identities != self._watched or not self._is_running():
            self._watched = identities
            self._restart()
            return None
        with self._editing:
            edited, self._edited = self._edited, set()
        if not self._observer or (edited and any(root != root.resolve() for root in self._roots)):
            return None  # macOS reports real paths, which the catalogue wouldn't recognise
        return edited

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
        self._observer = Observer()
        try:
            for root in self._roots:
                if root.is_dir() and not root.is_symlink():
                    self._observer.schedule(self, str(root), recursive=True, event_filter=_WRITES)
            self._observer.start()
        except OSError:  # the system has no watches left, so every read checks every file
            self.stop()
