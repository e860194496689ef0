"""How often and how lately each memory was opened or said again. It changes too often to belong in the files."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memvault.errors import BusyError
from memvault.system import files
from memvault.text.clock import now


class Use(NamedTuple):
    """One memory's counts."""

    uses: int = 0  # times it was opened or its error appeared. Being recalled doesn't count, or it would feed itself.
    last_used: str = ""
    times_seen: int = 0  # times it was said again
    last_seen: str = ""

    @property
    def needs(self) -> int:
        """How often there was a sign that it was needed."""
        return self.uses + self.times_seen

    @property
    def latest(self) -> str:
        """When the last such sign came."""
        return max(self.last_used, self.last_seen)


class Usage:
    """The counts of one project, in its state folder."""

    def __init__(self, state: Path) -> None:
        self._file = state / "usage.json"
        self._version: tuple[int, int] | None = None
        self._counts: dict[str, list[int | str]] = {}

    def of(self, id: str) -> Use:
        """One memory's counts."""
        return self.many([id])[id]

    def many(self, ids: Iterable[str] | None = None) -> dict[str, Use]:
        """The counts of each of these memories, or of all that have any."""
        with suppress(OSError):
            status = self._file.stat()
            if self._version != (status.st_ino, status.st_mtime_ns):
                self._version = (status.st_ino, status.st_mtime_ns)
                self._counts = {id: counts for id, counts in files.read_json(self._file).items() if _is_use(counts)}
        return {id: Use._make(self._counts.get(id) or Use()) for id in (self._counts if ids is None else ids)}

    def used(self, ids: Iterable[str]) -> None:
        """Note that these memories were opened, or explained an error."""
        self._count(ids, "uses", "last_used", now())

    def seen(self, ids: Iterable[str], when: str = "") -> None:
        """Note that these memories were said or hit again: now or, in a conversation that is read late, `when`."""
        self._count(ids, "times_seen", "last_seen", when or now())

    def _count(self, ids: Iterable[str], counter: str, time: str, when: str) -> None:
        with suppress(OSError, BusyError), files.lock(self._file.with_suffix(".lock"), 2):  # a lost count is no failure
            self._version = None
            for id, use in self.many(ids).items():
                changes = {counter: getattr(use, counter) + 1, time: max(getattr(use, time), when)}
                self._counts[id] = list((use._asdict() | changes).values())
            files.write_json(self._file, self._counts, durable=False)


def _is_use(counts: object) -> bool:
    """Whether an entry of the file is undamaged."""
    return isinstance(counts, list) and list(map(type, counts)) == [int, str, int, str]
