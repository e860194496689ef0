"""The server's project, kept open so that the index and the model stay in memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import psutil

from memvault.agents.server.model import SharedModel
from memvault.agents.server.watch import Watch
from memvault.api.project import Project
from memvault.errors import BusyError
from memvault.memory.record import FOLDER
from memvault.system import config, projects
from memvault.system.checkout import Checkout
from memvault.vault.store import Store


class WarmProject:
    """The project of the folder in which the agent was launched. `switch` has no say in it."""

    def __init__(self, home: Path, folder: Path, name: str | None = None) -> None:
        self.home = home
        self.folder = folder
        self._name = name
        self._ancestors = [process.pid for process in psutil.Process().parents()]
        self._lock = threading.Lock()
        self._open: tuple[object, Project, Watch] | None = None
        self._model = cache(partial(SharedModel, home))

    @contextmanager
    def use(self, *, patient: bool = True) -> Iterator[Project]:
        """The project as it now is, for one thread at a time."""
        with self._lock, self._steady(self._locate(), patient) as project:
            yield project

    @contextmanager
    def use_at(
        self, record: projects.Record | None, checkout: Checkout | None, *, timeout: float, patient: bool = True
    ) -> Iterator[Project]:
        """Like `use`, from any of its checkouts. Raises BusyError after `timeout`, or for another project."""
        is_open = self._open is not None and self._open[1].store.record == record
        if not ((is_open or self._locate()[0] == record) and self._lock.acquire(timeout=timeout)):
            raise BusyError("the server is busy: try again")
        try:
            with self._steady((record, checkout), patient) as project:
                yield project
        finally:
            self._lock.release()

    def apart(self, *, patient: bool = True) -> Project:
        """The same project opened anew, for long work that mustn't hold up hooks. Close it afterwards."""
        store = self._store(*self._locate())
        store.patient = patient
        return Project(store, "mcp", self.folder)

    def _locate(self) -> tuple[projects.Record | None, Checkout | None]:
        record, checkout = projects.for_server(self.home, self.folder, self._ancestors)
        if self._name and (record is None or record.name != self._name):
            record = projects.named(self.home, self._name)
            checkout = projects.checkout_for(record, checkout)
        return record, checkout

    def _store(self, record: projects.Record | None, checkout: Checkout | None) -> Store:
        store = Store(self.home, record, checkout)
        store.open_embedder = self._model
        return store

    @contextmanager
    def _steady(self, place: tuple[projects.Record | None, Checkout | None], patient: bool) -> Iterator[Project]:
        """It is opened again only if it has since been set up, moved or given other settings."""
        store = self._store(*place)
        basis = (store.record, config.load(self.home, store.name), store.secret_rules())
        if self._open is None or self._open[0] != basis:
            if self._open:
                self._open[1].store.close()
                self._open[2].stop()
            watch = Watch((path / FOLDER for path in store.readable.values()), [store.cache / "catalogue.sqlite"])
            store.edited_folders = watch.edited_folders
            self._open = (basis, Project(store, "mcp", self.folder), watch)
        project = self._open[1]
        project.store.checkout, project.store.patient = store.checkout, patient
        with project.store.one_call():
            yield project
