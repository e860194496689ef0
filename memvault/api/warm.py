"""A project that a server keeps open, so that the index and the model stay in memory."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from memvault.api import hooks
from memvault.api.project import Project
from memvault.api.watch import Watch, stamps
from memvault.errors import BusyError
from memvault.system import projects
from memvault.system.home import MEMORIES
from memvault.system.visits import for_server
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.index.embedder import Embedder

_QUIET_SECONDS = 0.25  # after the last change to a file, before the index takes it in


class WarmProject:
    """The project of the folder in which the agent was launched. `switch` has no say in it."""

    def __init__(self, home: Path, folder: Path, name: str | None, open_embedder: "Callable[[Path], Embedder]") -> None:
        self.home = home
        self.folder = folder
        self._name = name
        self._open_embedder = open_embedder
        self._ancestors = [process.pid for process in psutil.Process().parents()]
        self._lock = threading.Lock()
        self._changed = threading.Event()
        self._project: Project | None = None
        self._watch: Watch | None = None
        self._settings: tuple[list[Path], object] = ([], None)  # the project's settings files, and their stamps
        self._places: tuple[object, dict[object, projects.Place]] = (None, {})  # for one state of the projects' records

    @contextmanager
    def use(self, place: projects.Place | None = None, timeout: float = -1) -> Iterator[Project]:
        """The project as it now is, for one thread at a time. `place` is where a hook or a command is.

        Raises BusyError after `timeout`, or if that place is in another project.
        """
        is_open = place and self._project and self._project.store.record == place[0]
        is_ours = is_open or not place or self._locate()[0] == place[0]
        if not (is_ours and self._lock.acquire(timeout=timeout)):
            raise BusyError("the server is busy: try again")
        try:
            project = self._at(place or self._locate())
            with project.store.one_call():
                yield project
        finally:
            self._lock.release()

    def apart(self) -> Project:
        """The same project opened anew, for long work that mustn't hold up hooks. Close it afterwards."""
        return self._open(self._locate())

    def place_of(self, launched_in: str, cwd: str, locate: Callable[[], projects.Place]) -> projects.Place:
        """Where `locate` finds a conversation. That is remembered if it doesn't depend on the files that it touches."""
        if self._places[0] != (records := stamps([self.home / "projects"])):
            self._places = (records, {})
        known, key = self._places[1], (launched_in, cwd, os.path.lexists(os.path.join(cwd, ".git")))
        if key in known:
            return known[key]
        place = locate()
        if projects.locate(self.home, Path(launched_in or cwd))[0]:
            known[key] = place
        return place

    def load(self, wait: Callable[[], object]) -> None:
        """Load the index and the model after `wait`. Meanwhile hooks find the project busy, and answer by keywords."""
        with self.use() as project:
            wait()
            self._warm(project)
            store = project.store
            has_citations = store.record and store.checkout and store.catalogue.targets("cite")
        if has_citations:  # hooks can't afford to look for code that moved to another file, and go by what this finds
            with self.apart() as apart:
                apart.upkeep.verify()

    def keep_up(self) -> None:
        """Take in changed files as they come, so that the next prompt doesn't have to. Never returns."""
        while self._changed.wait():
            self._changed.clear()
            time.sleep(_QUIET_SECONDS)
            if not self._changed.is_set():
                with suppress(Exception), self.use() as project:  # the next hook or tool reports the error
                    self._warm(project)

    def _warm(self, project: Project) -> None:
        if all(path.is_dir() for path in project.store.paths.values()):  # a read would bring a deleted vault back
            with hooks.answering(project):
                project.recall.for_prompt("Warm the index")

    def _locate(self) -> projects.Place:
        record, checkout = for_server(self.home, self.folder, self._ancestors)
        if self._name and (record is None or record.name != self._name):
            record = projects.named(self.home, self._name)
            checkout = projects.checkout_for(record, checkout)
        return record, checkout

    def _open(self, place: projects.Place) -> Project:
        store = Store(self.home, *place)
        store.open_embedder = self._open_embedder
        return Project(store, "mcp", self.folder)

    def _at(self, place: projects.Place) -> Project:
        """The open project, which is opened again if it has since been set up, moved or given other settings."""
        files, stamped = self._settings
        if not (self._project and self._project.store.record == place[0] and stamps(files) == stamped):
            fresh = self._open(place)
            files = fresh.store.settings_files()
            stamped, basis = stamps(files), fresh.store.basis
            if not self._project or self._project.store.basis != basis:
                self._switch_to(fresh)
            self._settings = (files, stamped)
        assert self._project
        self._project.store.checkout = place[1]
        return self._project

    def _switch_to(self, project: Project) -> None:
        if self._project and self._watch:
            self._project.store.close()
            self._watch.stop()
        store = project.store
        folders = [path / MEMORIES for path in store.readable.values()]
        self._project, self._watch = project, Watch(folders, [store.cache / "catalogue.sqlite"], self._changed.set)
        store.edited_folders = self._watch.edited_folders
