"""Memories that are alike. Both stay in force until a person or a model says that one replaces the other.

`add`, `review`, `lint` and recall all judge a pair here.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product, starmap
from typing import NamedTuple

from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.text.sentences import sentences
from memvault.text.similarity import contradicts, is_similar, likely_pairs, overlap, words
from memvault.vault.curation.lookalikes import lookalikes
from memvault.vault.store import Store

_LONGEST_COMPARED = 1000  # characters
_OPENING_SENTENCES = 3
_SAME_SUBJECT = 0.5  # the overlap of two titles
_MOST_LOOKED_UP = 50  # for more memories, pairing them all at once is quicker


class Pair(NamedTuple):
    """Two memories that are alike. `conflicts` says that their wording suggests that only one is true."""

    older: Memory
    newer: Memory
    conflicts: bool


class Statement:
    """A memory as it is compared. An imported rule is read without the headings that lead its text."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.text, self.title = statement(memory), memory.title[:_LONGEST_COMPARED]
        self.has_own_title = bool(memory.body) and not self.text.startswith(memory.body[:_LONGEST_COMPARED])
        section = memory.origin("section")
        self.heading = section.rpartition(" / ")[2]
        if section:
            self.text, self.title = (self._as_meant(text, section) for text in (self.text, self.title))

    @cached_property
    def opening(self) -> list[str]:
        """Its first sentences."""
        return sentences(self.text)[:_OPENING_SENTENCES]

    def _as_meant(self, text: str, section: str) -> str:
        """A heading such as "Never" reverses what stands under it."""
        text = text.removeprefix(f"{section}: ")
        return f"Never {text}" if "not" in words(self.heading) and "not" not in words(text) else text


def statement(memory: Memory) -> str:
    """What a memory says. A captured body stands alone, while a person's title may name the subject."""
    return (memory.body if memory.source.get("turn") and memory.body else memory.text)[:_LONGEST_COMPARED]


def pair_of(one: Memory, other: Memory) -> Pair | None:
    """The two as a pair, if they are worth showing side by side."""
    return judge(Statement(one), Statement(other))


def pairs_among(memories: Iterable[Memory]) -> list[Pair]:
    """The pairs among these memories that are about the same thing. Reads nothing."""
    return list(filter(None, starmap(judge, candidates(memories))))


def similar_pairs(store: Store, among: Iterable[Memory] | None = None) -> list[Pair]:
    """The pairs of active memories, or those with a memory of `among`. Likely conflicts come first."""
    wanted = None if among is None else {memory.id: memory for memory in among if memory.status == "active"}
    if wanted is not None and len(wanted) <= _MOST_LOOKED_UP:
        own = map(Statement, wanted.values())
        likely = [(one, Statement(other)) for one in own for other in lookalikes(store, statement(one.memory))]
        likely = [pair for pair in likely if not _stand_apart(*pair)]
    else:
        likely = candidates(store.memories(ACTIVE._replace(handoffs=False)))
        likely = [pair for pair in likely if wanted is None or any(side.memory.id in wanted for side in pair)]
    found = filter(None, starmap(judge, likely))
    distinct = {(pair.older.id, pair.newer.id): pair for pair in found}
    return sorted(distinct.values(), key=lambda pair: (pair.conflicts, pair.newer.created), reverse=True)


def candidates(memories: Iterable[Memory]) -> list[tuple[Statement, Statement]]:
    """The pairs that are worth judging, each in the order of `memories`."""
    statements = [Statement(memory) for memory in memories if memory.type != "summary"]
    likely = likely_pairs([(each.text, each.title) for each in statements])
    return [pair for one, other in likely if not _stand_apart(*(pair := (statements[one], statements[other])))]


def judge(one: Statement, other: Statement) -> Pair | None:
    """Their memories as a pair if they are alike or seem to disagree, unless someone has said how they stand."""
    older, newer = sorted((one.memory, other.memory), key=lambda memory: (memory.created, memory.id))
    is_settled = older.id in (newer.id, *newer.distinct_from, *newer.supersedes)
    is_settled = is_settled or newer.id in (*older.distinct_from, *older.supersedes)
    if is_settled or "summary" in (older.type, newer.type):
        return None
    # A to-do may well ask for what isn't yet so, and one branch may differ from another.
    may_clash = "todo" not in (older.type, newer.type) and older.elsewhere == newer.elsewhere
    conflicts = may_clash and _disagree(one, other) and not _stand_apart(one, other)
    return Pair(older, newer, conflicts) if conflicts or is_similar(one.text, other.text) else None


def in_other_packages(one: Memory, other: Memory) -> bool:
    """Whether each belongs to a package of a monorepo, and not to the same."""
    return _name_others(one.origin("package"), other.origin("package"))


def differ(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether both lists, such as two memories' paths, name something and have nothing in common."""
    return bool(first and second) and set(first).isdisjoint(second)


def _disagree(one: Statement, other: Statement) -> bool:
    compared = [(one.text, other.text), (one.title, other.title)]
    # "The port is 5432" says what it is about only with its title.
    if (one.has_own_title or other.has_own_title) and overlap(one.title, other.title) >= _SAME_SUBJECT:
        compared += product(one.opening, other.opening)
    return any(contradicts(*texts) for texts in compared)


def _stand_apart(one: Statement, other: Statement) -> bool:
    """Whether they are about different files or packages, or under different headings, such as Backend and Frontend."""
    first, second = one.memory, other.memory
    is_elsewhere = differ(first.paths, second.paths) or in_other_packages(first, second)
    return is_elsewhere or _name_others(one.heading, other.heading)


def _name_others(first: str, second: str) -> bool:
    return bool(first and second) and first != second
