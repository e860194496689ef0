"""Which memories a listing or a search covers."""

from typing import NamedTuple

from memvault.memory.record import STATUSES, Memory


class Filter(NamedTuple):
    """Empty fields don't restrict. A memory must have all the tags, and one of each other field's values."""

    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ("active",)
    since: str = ""  # created on or after this date or time
    until: str = ""  # created on or before it
    pinned: bool | None = None

    def accepts(self, memory: Memory) -> bool:
        """Whether a memory passes, for memories that don't come from the catalogue."""
        choices = ((self.types, memory.type), (self.scopes, memory.scope), (self.statuses, memory.status))
        return (
            all(value in allowed for allowed, value in choices if allowed)
            and set(self.tags) <= set(memory.tags)
            and memory.created >= self.since
            and memory.created[: len(self.until)] <= self.until
            and self.pinned in (None, memory.pinned)
        )


ACTIVE = Filter()
EVERYTHING = Filter(statuses=STATUSES)
