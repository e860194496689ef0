"""Memories that are alike. Both stay in force until a person or a model says that one replaces the other."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.text.similarity import contradicts, is_similar, likely_pairs
from memvault.vault.curation.lookalikes import lookalikes
from memvault.vault.store import Store

LONGEST_COMPARED = 1000  # characters
_MOST_LOOKED_UP = 50  # for more memories, pairing them all at once is quicker


class Pair(NamedTuple):
    """Two memories that are alike. `conflicts` says that their wording suggests that only one is true."""

    older: Memory
    newer: Memory
    conflicts: bool


def may_conflict(one: Memory, other: Memory) -> bool:
    """Whether one seems to be the other with a value changed, negated or reversed. Reads nothing."""
    if stand_apart(one, other) or "todo" in (one.type, other.type):  # a to-do may well ask for what isn't yet so
        return False
    return contradicts(statement(one), statement(other)) or contradicts(one.title, other.title)


def are_alike(one: Memory, other: Memory) -> bool:
    """Whether the two are worth showing side by side."""
    if one.id == other.id or is_settled(one, other) or "summary" in (one.type, other.type):
        return False
    return is_similar(statement(one), statement(other)) or may_conflict(one, other)


def is_settled(one: Memory, other: Memory) -> bool:
    """Whether someone has said how the two stand: both are true, or one replaces the other for a time or a branch."""
    return one.id in (*other.distinct_from, *other.supersedes) or other.id in (*one.distinct_from, *one.supersedes)


def stand_apart(one: Memory, other: Memory) -> bool:
    """Whether the two are settled, or are about different files or packages, so that they may differ."""
    return is_settled(one, other) or differ(one.paths, other.paths) or in_other_packages(one, other)


def in_other_packages(one: Memory, other: Memory) -> bool:
    """Whether each belongs to a package of a monorepo, and not to the same."""
    packages = one.origin("package"), other.origin("package")
    return all(packages) and packages[0] != packages[1]


def differ(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether both lists, such as two memories' paths, name something and have nothing in common."""
    return bool(first and second) and set(first).isdisjoint(second)


def statement(memory: Memory) -> str:
    """What is compared of a memory. A captured body stands alone, while a person's title may name the subject."""
    return (memory.body if memory.source.get("turn") and memory.body else memory.text)[:LONGEST_COMPARED]


def similar_pairs(store: Store, among: Iterable[Memory] | None = None) -> list[Pair]:
    """The unsettled pairs of active memories, or those with a memory of `among`. Likely conflicts come first."""
    wanted = None if among is None else [memory for memory in among if memory.status == "active"]
    if wanted is not None and len(wanted) <= _MOST_LOOKED_UP:
        candidates = [(memory, other) for memory in wanted for other in lookalikes(store, statement(memory))]
    else:
        ids = {memory.id for memory in wanted or ()}
        everything = _candidates(store.memories(ACTIVE._replace(handoffs=False)))
        candidates = [pair for pair in everything if wanted is None or ids & {pair[0].id, pair[1].id}]
    found = {}
    for pair in candidates:
        older, newer = sorted(pair, key=lambda memory: (memory.created, memory.id))
        if not stand_apart(older, newer) and are_alike(older, newer):
            found[older.id, newer.id] = Pair(older, newer, may_conflict(older, newer))
    return sorted(found.values(), key=lambda pair: (pair.conflicts, pair.newer.created), reverse=True)


def _candidates(memories: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    for one, other in likely_pairs([(statement(memory), memory.title) for memory in memories]):
        yield memories[one], memories[other]
