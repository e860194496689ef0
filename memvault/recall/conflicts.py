"""Memories that may contradict each other. A model is given both, the newer first."""

from collections.abc import Sequence

from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.vault.store import Store

REASON = "may conflict with another"


def with_rivals(store: Store, memories: Sequence[Memory]) -> list[Memory]:
    """The memories, then the active ones that they are in dispute with."""
    found = list(memories)
    if disputed := [memory for memory in memories if memory.disputed]:
        found += store.catalogue.with_ids((id for memory in disputed for id in memory.disputes), ACTIVE)
        found += store.catalogue.linked("disputes", (memory.id for memory in disputed))
    distinct: dict[str, Memory] = {}
    for memory in found:
        distinct.setdefault(memory.id, memory)
    return list(distinct.values())


def rivalries(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """For each memory, the others that it is in dispute with, or that seem to say the same with a value changed."""
    by_id = {memory.id: memory for memory in memories}
    pairs = [(memory, by_id[id]) for memory in memories for id in memory.disputes if id in by_id]
    if sum(memory.type != "summary" for memory in memories) > 1:
        from memvault.vault.curation.pairs import pairs_among

        pairs += [(pair.older, pair.newer) for pair in pairs_among(memories) if pair.conflicts]
    rivals: dict[str, dict[str, Memory]] = {id: {} for id in by_id}
    for one, other in pairs:
        rivals[one.id][other.id], rivals[other.id][one.id] = other, one
    return {id: [rival for rival in found.values() if rival.id != id] for id, found in rivals.items()}


def grouped(memories: Sequence[Memory]) -> list[list[Memory]]:
    """The memories in their order, but each together with its rivals, the newer first."""
    rivals, groups, placed = rivalries(memories), [], set[str]()
    for memory in memories:
        if memory.id not in placed:
            groups.append(newer_first([memory, *(rival for rival in rivals[memory.id] if rival.id not in placed)]))
            placed.update(one.id for one in groups[-1])
    return groups


def newer_first(group: Sequence[Memory]) -> list[Memory]:
    """The order in which rivals are shown. Of two from the same second, the one that names the other came later."""
    return sorted(group, key=lambda memory: (memory.created, len(memory.disputes)), reverse=True)


def notes(memory: Memory, group: Sequence[Memory]) -> list[str]:
    """What a reader must know about one of a group."""
    if len(group) == 1:
        return []
    return [memory.date, "newer; may conflict with the next" if memory.id == group[0].id else "older"]
