"""Memories that may contradict each other. A model is given both, the newer first."""

from collections.abc import Sequence

from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.recall.likelihood import with_ids
from memvault.store import Store

REASON = "may conflict with another"


def with_rivals(store: Store, memories: Sequence[Memory]) -> list[Memory]:
    """The memories, then the active ones that they are in dispute with."""
    found = list(memories)
    if disputed := [memory for memory in memories if memory.disputed]:
        found += with_ids(store, (id for memory in disputed for id in memory.disputes), ACTIVE)
        found += store.catalogue.linked("disputes", (memory.id for memory in disputed))
    distinct: dict[str, Memory] = {}
    for memory in found:
        distinct.setdefault(memory.id, memory)
    return list(distinct.values())


def grouped(memories: Sequence[Memory]) -> list[list[Memory]]:
    """The memories in their order, but each together with those that it may conflict with, the newer first."""
    groups: list[list[Memory]] = []
    for memory in memories:
        rivals = next((group for group in groups if any(clash(memory, other) for other in group)), None)
        if rivals is None:
            groups.append([memory])
        else:
            rivals.append(memory)
    return list(map(newer_first, groups))


def newer_first(group: Sequence[Memory]) -> list[Memory]:
    """The order in which rivals are shown. Of two from the same second, the one that names the other came later."""
    return sorted(group, key=lambda memory: (memory.created, len(memory.disputes)), reverse=True)


def clash(one: Memory, other: Memory) -> bool:
    """Whether two memories may not both be true."""
    from memvault.keep.pairs import may_conflict

    is_disputed = one.id in other.disputes or other.id in one.disputes
    return is_disputed or (one.id != other.id and "summary" not in (one.type, other.type) and may_conflict(one, other))


def notes(memory: Memory, group: Sequence[Memory]) -> list[str]:
    """What a reader must know about one of a group."""
    if len(group) == 1:
        return []
    return [memory.date, "newer; may conflict with the next" if memory.id == group[0].id else "older"]
