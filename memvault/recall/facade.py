"""Recall: the blocks that hooks inject, and search that knows when cited code has changed."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.recall import places
from memvault.recall.block import Block, listing
from memvault.recall.conversation import Conversation
from memvault.store import Store

if TYPE_CHECKING:
    from memvault.index.searcher import Hit

_STALE_WEIGHT = 0.85
_SPARE = 5  # hits fetched beyond the limit, to move up if others turn out stale
_MOST_CHECKED = 30  # memories whose citations one call checks


class Recall:
    """Each method gives a `Block`. Given a `Conversation`, it leaves out what that has been told."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def briefing(self, conversation: Conversation | None = None, *, limit: int | None = None) -> Block:
        """What a conversation should know at its start, in at most `limit` memories."""
        from memvault.recall.briefing import briefing

        with self.store.steady():
            return briefing(self.store, self._budget, limit, lambda found: self._sift(found, conversation))

    def for_prompt(self, prompt: str, conversation: Conversation | None = None, *, semantic: bool = True) -> Block:
        """The memories that are clearly relevant to a prompt; usually none."""
        top_k = self.store.settings.top_k
        hits = self.store.searcher.relevant(prompt, ACTIVE, top_k + _SPARE, semantic=semantic)
        best = [hit.memory for hit in self._demote_stale(hits)[:top_k]]
        return listing(conversation.unheard(best, fuller=True) if conversation else best, self._budget)

    def for_query(self, query: str, limit: int | None = None) -> Block:
        """The best matches for a query, however weak."""
        hits = self.search(query, ACTIVE, self.store.settings.top_k if limit is None else limit)
        return listing([hit.memory for hit in hits], self._budget)

    def for_file(self, file: Path, conversation: Conversation | None = None) -> Block:
        """The memories whose `paths` or `cites` name a file of the checkout."""
        path = self.store.checkout.relative(file) if self.store.checkout else None
        found = self._sift(places.about(self.store, [path]), conversation) if path else []
        if not found:
            return Block()
        fresh_first = sorted(found, key=lambda memory: memory.stale)
        return listing(fresh_first, self._budget, "About this file:", self.store.settings.top_k)

    def for_subagent(self, conversation: Conversation | None = None) -> Block:
        """The pinned memories."""
        from memvault.index.catalogue import BY_PRIORITY

        pinned = self.store.catalogue.memories(Filter(pinned=True), 200, BY_PRIORITY)
        return listing(self._sift(pinned, conversation), self._budget, "Pinned:")

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10) -> list["Hit"]:
        """Search, with memories whose cited code has changed marked and ranked lower."""
        return self._demote_stale(self.store.search(query, filter, limit + _SPARE))[:limit]

    def details(self, memory: Memory) -> dict[str, str]:
        """What is known about a memory besides its text, in words. Empty keys are left out."""
        catalogue = self.store.catalogue
        memory = self._checked([memory])[0]
        source = ", ".join(f"{key} {value}" for key, value in memory.source.items())
        rivals = [*memory.disputes, *(other.id for other in catalogue.linked("disputes", [memory.id], EVERYTHING))]
        described = {
            "id": memory.id,
            "type": memory.type,
            "scope": memory.scope,
            "status": ", ".join(memory.marks) or "active",
            "pinned": "yes" if memory.pinned else "",
            "priority": str(memory.priority or ""),
            **{key: ", ".join(getattr(memory, key)) for key in ("tags", "keywords", "paths", "supersedes")},
            "cites": ", ".join(f"{cite.path}:{cite.lines}".rstrip(":") for cite in memory.cites),
            "replaced by": ", ".join(newer.id for newer in catalogue.linked("supersedes", [memory.id], EVERYTHING)),
            "disputes": ", ".join(rivals) if memory.disputed else "",
            **{key: getattr(memory, key) for key in ("due", "expires", "created", "updated", "author")},
            "source": source,
        }
        return {key: value for key, value in described.items() if value}

    @property
    def _budget(self) -> int:
        return self.store.settings.max_memory_tokens

    def _sift(self, memories: Sequence[Memory], conversation: Conversation | None) -> list[Memory]:
        return self._checked(conversation.unheard(memories) if conversation else memories)

    def _checked(self, memories: Sequence[Memory]) -> list[Memory]:
        """The memories, marked where the code that they cite has changed."""
        citing = [memory for memory in memories if memory.cites and memory.scope != "global"][:_MOST_CHECKED]
        if not (citing and self.store.checkout):
            return list(memories)
        from memvault.citations import Verifier

        verifier = Verifier(self.store.checkout.root, self.store.cache)
        stale = {memory.id for memory in citing if not all(map(verifier.still_there, memory.cites[:10]))}
        return [memory._replace(stale=True) if memory.id in stale else memory for memory in memories]

    def _demote_stale(self, hits: Sequence["Hit"]) -> list["Hit"]:
        checked = self._checked([hit.memory for hit in hits])
        weighed = [
            hit._replace(memory=memory, score=round(hit.score * _STALE_WEIGHT, 4)) if memory.stale else hit
            for hit, memory in zip(hits, checked, strict=True)
        ]
        return sorted(weighed, key=lambda hit: -hit.score)
