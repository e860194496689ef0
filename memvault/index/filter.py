"""Which memories a listing or a search covers."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.memory.record import SCOPES, STATUSES, TYPES, Memory
from memvault.text import printable

READ_ONLY = "read:"  # how the scope of a vault named in `vaults.read` starts


class Filter(NamedTuple):
    """Empty fields don't restrict. A memory must have all the tags, and one of each other field's values.

    Values may be written as on the command line. One that can't be understood raises `InvalidInputError` at its use.
    """

    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ("active",)
    since: str = ""  # created on or after this date or time, or within a span such as "30d"
    until: str = ""  # created on or before it
    pinned: bool | None = None
    branch: str = ""  # said on this branch
    conversation: str = ""  # said in a conversation whose id starts so
    here: bool = False  # leave out what holds only on another branch
    handoffs: bool = True

    def normal(self) -> "Filter":
        """The same filter with its values as memories have them."""
        tags = (tag.strip().lstrip("# ") for given in _lowered(self.tags) for tag in printable(given).split(","))
        return self._replace(
            types=_among(_lowered(self.types), TYPES, "type"),
            tags=tuple(filter(None, tags)),
            scopes=_among(_lowered(self.scopes), SCOPES, "scope"),
            statuses=_among(_lowered(self.statuses), STATUSES, "status"),
            since=_moment(self.since),
            until=_moment(self.until),
            pinned=None if self.pinned is None else bool(self.pinned),
            branch=printable(self.branch or "").strip().removeprefix("refs/heads/"),
            conversation=printable(self.conversation or "").strip(),
        )

    def accepts(self, memory: Memory) -> bool:
        """Whether a memory passes, for memories that don't come from the catalogue."""
        wanted = self.normal()
        choices = ((wanted.types, memory.type), (wanted.scopes, memory.scope), (wanted.statuses, memory.status))
        return (
            all(value in allowed for allowed, value in choices if allowed)
            and set(wanted.tags) <= set(memory.tags)
            and memory.created >= wanted.since
            and memory.created[: len(wanted.until)] <= wanted.until
            and wanted.pinned in (None, memory.pinned)
            and wanted.branch in ("", memory.origin("branch"))
            and memory.origin("conversation").startswith(wanted.conversation)
            and not (wanted.here and memory.elsewhere)
            and (wanted.handoffs or not memory.is_handoff)
        )


def _lowered(values: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(value.strip().lower() for value in ([values] if isinstance(values, str) else values or ()) if value)


@lru_cache(maxsize=64)
def _among(values: tuple[str, ...], allowed: tuple[str, ...], name: str) -> tuple[str, ...]:
    if unknown := {value for value in values if value not in allowed and not value.startswith(READ_ONLY)}:
        raise InvalidInputError(f"{min(unknown)!r} is not a {name}: use one of {', '.join(allowed)}")
    return values


def _moment(value: object) -> str:
    if not value:
        return ""
    from memvault.memory.dates import read_moment

    return read_moment(str(value))


ACTIVE = Filter()
EVERYTHING = Filter(statuses=STATUSES)
