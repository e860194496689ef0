"""Merging two edits of a memory's front matter, a key at a time. Entries keep the form they were typed in."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from memvault.memory import codec
from memvault.memory.header import Header, HeaderEntry, split, write_entry
from memvault.memory.record import LIST_KEYS, Cite, Memory

BOOKKEEPING = ("id", "created", "updated", "author", "source")  # never worth a disagreement
_IMPLIED = ("id", "type", "title")  # without an entry, these come from the path or the body

Item = TypeVar("Item", bound=Hashable)


class Side(NamedTuple):
    """One side's file: what it means, and how it was typed. Comment lines are entries, keyed by their text."""

    memory: Memory
    entries: dict[str, HeaderEntry]
    body: str

    @classmethod
    def of(cls, text: str, path: str, scope: str) -> "Side":
        """Read a file. Raises InvalidInputError if it isn't a memory."""
        memory = codec.parse(text, path, scope)
        header, body = split(text)
        entries = {}
        for entry in header.entries:
            if entry.key:
                entries[entry.key] = entry
            else:
                entries |= {line: HeaderEntry("", line) for line in entry.text.splitlines(keepends=True)}
        return cls(memory, entries, body)

    def value(self, key: str) -> Any:
        """What a key means here; None for an absent key that has no default."""
        entry = self.entries.get(key)
        if key in codec.KEYS and (entry or key not in _IMPLIED):
            return getattr(self.memory, key)
        return entry and (entry.value() if entry.key else entry.text)


NOTHING = Side(Memory(), {}, "")


def merge_headers(base: Side, published: Side, local: Side) -> tuple[Header, Header]:
    """Each side's header with the other's compatible changes. The two are equal unless the sides disagree."""
    first, second = Header(), Header()
    for key in _order(list(published.entries), list(local.entries)):
        theirs, ours = _merge_entry(key, base, published, local)
        for header, entry in ((first, theirs), (second, ours)):
            header.entries += _comments_lost(key, entry, base, published, local) + ([entry] if entry else [])
    return first, second


def merge_items(base: Sequence[Item], published: Sequence[Item], local: Sequence[Item]) -> list[Item]:
    """A list with what either side added and without what either side removed."""
    removed = set(base) - (set(published) & set(local))
    return [item for item in dict.fromkeys([*published, *local]) if item not in removed]


def _order(published: list[str], local: list[str]) -> list[str]:
    """The published order, with each key that only the local side has after the key it follows there."""
    order = list(published)
    place = 0
    for key in local:
        if key not in order:
            order.insert(place, key)
        place = order.index(key) + 1
    return order


def _merge_entry(key: str, base: Side, published: Side, local: Side) -> tuple[HeaderEntry | None, HeaderEntry | None]:
    old, theirs, ours = (side.entries.get(key) for side in (base, published, local))
    old_value, their_value, our_value = (side.value(key) for side in (base, published, local))
    if old == theirs or (old_value == their_value != our_value):
        agreed = ours
    elif our_value in (old_value, their_value):
        agreed = theirs
    elif key in BOOKKEEPING:
        is_ours = key in ("created", "updated") and (our_value > their_value) == (key == "updated")
        agreed = (ours if is_ours else theirs) or theirs or ours
    elif key == "status" and "active" not in (their_value, our_value):
        agreed = theirs  # one closed it and the other archived it: both are finished with it
    elif key in (*LIST_KEYS, "cites"):
        agreed = _known_list(key, merge_items(old_value, their_value, our_value))
    elif theirs and all(map(_is_word_list, (old_value or [], their_value, our_value))):
        agreed = HeaderEntry(key, write_entry(theirs.name, merge_items(old_value or [], their_value, our_value)))
    else:
        return theirs, ours
    return agreed, agreed


def _known_list(key: str, items: list[Any]) -> HeaderEntry | None:
    header, _ = split(codec.revise("", **{key: _one_per_place(items) if key == "cites" else items}))
    return header.get(key)


def _one_per_place(cites: list[Cite]) -> list[Cite]:
    """Two people who each followed a citation to its new lines still cite one place."""
    places: dict[tuple[str, str], Cite] = {}
    for cite in cites:
        places.setdefault((cite.path, cite.fingerprint or cite.lines), cite)
    return list(places.values())


def _is_word_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _comments_lost(key: str, kept: HeaderEntry | None, *sides: Side) -> list[HeaderEntry]:
    """Comments typed inside the entries that `kept` replaces, as lines of their own."""
    lines = merge_items(*(_comments(side.entries.get(key)) for side in sides))
    written = {line for side in sides for line in side.entries}
    return [HeaderEntry("", line) for line in lines if line not in _comments(kept) and line not in written]


def _comments(entry: HeaderEntry | None) -> list[str]:
    if not entry or not entry.key:
        return []
    header = Header([entry])
    header.set(entry.key, "")  # which moves the old value's comments above it
    return [comment.text for comment in header.entries if not comment.key]
