"""The private memories that wait for review. A conversation's start counts them, so this imports little."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory

if TYPE_CHECKING:
    from memvault.vault.store import Store

KEPT_KEY, KEPT = "share", "never"  # `share: never` marks a private memory that was reviewed and kept


def unreviewed(store: "Store") -> list[Memory]:
    """What agents saved or changed and nobody has yet shared or kept private, oldest first. Hand-offs stay private."""
    private = store.memories(EVERYTHING._replace(scopes=("private",), handoffs=False))
    kept = {memory.id for memory in private if memory.extra.get(KEPT_KEY) == KEPT}
    return [
        memory
        for memory in reversed(private)
        if set(memory.source) - {"note"}
        and kept.isdisjoint((memory.id, *memory.supersedes))
        and memory.status != "superseded"
        and ((memory.status == "active" and memory.type != "summary") or found(store, memory.supersedes, "team"))
    ]


def found(store: "Store", ids: Sequence[str], scope: str) -> list[Memory]:
    """Those of the memories with these ids that are in a scope."""
    return [memory for memory in store.catalogue.with_ids(ids) if memory.scope == scope] if ids else []
