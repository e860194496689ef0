"""The memories that a model is shown, so that it can tell what is new, what returned and what no longer holds."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memvault.capture.by_model import chunks, prompt
from memvault.capture.dialogue import Turn
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.text import count_tokens, one_line
from memvault.vault.archive import Archive
from memvault.vault.store import Store

_STATEMENTS = Filter(types=prompt.TYPES)
_MOST_TOKENS = 3000
_MOST_QUERIES = 40
_MOST_OF_A_KIND = 15
_LONGEST = 240  # characters


class Known(NamedTuple):
    """A memory as the model sees it."""

    memory: Memory
    is_finding: bool  # it rests on the assistant's words alone, and no person has edited, pinned or shared it

    @property
    def label(self) -> str:
        """What the model calls it."""
        return label(self.memory.text)

    @property
    def line(self) -> str:
        """Its line in the request."""
        origin = ", found by the assistant" if self.is_finding else ""
        return f"{self.label} {self.memory.type}{origin}: {one_line(self.memory.text, _LONGEST)}"


def label(text: str) -> str:
    """A short id. It depends on the text alone, so that a recorded reply means the same in another vault."""
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def known_memories(store: Store, turns: Sequence[Turn]) -> list[Known]:
    """All memories if they fit, and otherwise those that these turns most likely concern."""
    room = min(_MOST_TOKENS, chunks.part_tokens(store.settings) // 4)
    archive = Archive(store)
    chosen: dict[str, Known] = {}
    for memory in _by_bearing(store, turns, room):
        if label(memory.text) in chosen:
            continue
        is_untouched = memory.scope != "team" and not (memory.pinned or memory.updated)
        evidence = archive.evidence(memory.id) if is_untouched else None
        known = Known(memory, evidence is not None and evidence.role == "assistant")
        room -= count_tokens(known.line)
        if room < 0:
            break
        chosen[known.label] = known
    return sorted(chosen.values(), key=lambda known: (known.memory.type, known.memory.created))


def _by_bearing(store: Store, turns: Sequence[Turn], room: int) -> Iterator[Memory]:
    """What this conversation gave before, the best matches for each thing said, habits and to-dos, then the newest."""
    recent = store.memories(_STATEMENTS, 500)
    if 2 * sum(count_tokens(memory.text[:_LONGEST]) for memory in recent) > room:  # with labels, not all may fit
        said = [turn.words for turn in sorted(turns, key=lambda turn: turn.role != "user") if turn.words]
        errors = list(dict.fromkeys(error for turn in turns for error in turn.errors))
        queries = [*errors[: _MOST_QUERIES // 4], *said][:_MOST_QUERIES]
        hits = [store.search(query[:500], _STATEMENTS, 4) for query in queries]
        matches = [found[rank].memory for rank in range(4) for found in hits if rank < len(found)]
        own = [memory for memory in recent if memory.source.get("conversation") == turns[0].conversation]
        yield from (*own[:_MOST_OF_A_KIND], *matches[:_MOST_OF_A_KIND])
        yield from [memory for memory in recent if memory.type == "preference"][: 2 * _MOST_OF_A_KIND]
        yield from [memory for memory in recent if memory.type == "todo"][:_MOST_OF_A_KIND]
        yield from matches
    yield from recent
