"""The server's project, kept open so that the index and the model stay in memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memvault import config, projects
from memvault.api.project import Project
from memvault.errors import BusyError
from memvault.memory.record import FOLDER
from memvault.server.watch import Watch
from memvault.store import Store


class WarmProject:
    """The project of the folder in which the agent was launched. `switch` has no say in it."""

    def __init__(self, home: Path, folder: Path, name: str | None = None) -> None:
        self.home = home
        self._folder = folder
        self._name = name
        self._lock = threading.Lock()
        self._open: tuple[object, Project, Watch] | None = None

    @contextmanager
    def use(self, *, patient: bool = True, timeout: float = -1) -> Iterator[Project]:
        """The project as it now is, for one thread at a time. Raises BusyError after `timeout` seconds."""
        if not self._lock.acquire(timeout=timeout):
            raise BusyError("the server is busy: try again")
        try:
            project = self._current()
            project.store.patient = patient
            with project.store.steady():
                yield project
        finally:
            self._lock.release()

    def _current(self) -> Project:
        """Opened again only if it has since been set up, moved or given other settings."""
        record, checkout = projects.locate(self.home, self._folder)
        if self._name and (record is None or record.name != self._name):
            record = projects.named(self.home, self._name)
            checkout = projects.checkout_for(record, checkout)
        store = Store(self.home, record, checkout)
        basis = (record, config.load(self.home, store.name), store.secret_rules())
        if self._open is None or self._open[0] != basis:
            if self._open:
                self._open[1].store.close()
                self._open[2].stop()
            watch = Watch((path / FOLDER for path in store.paths.values()), [store.cache / "catalogue.sqlite"])
            store.may_have_changed = watch.may_have_changed
            self._open = (basis, Project(store, "mcp"), watch)
        self._open[1].store.checkout = checkout
        return self._open[1]
