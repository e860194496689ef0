"""Saving new memories."""

from collections.abc import Sequence
from typing import NamedTuple

from memvault.memory.record import Memory
from memvault.store import Store


class Saved(NamedTuple):
    """What became of a draft. `outcome` is "new", "seen" (`memory` is the existing one) or "corrected"."""

    memory: Memory
    outcome: str = "new"
    similar: tuple[Memory, ...] = ()


def remember(store: Store, drafts: Sequence[Memory], origin: str) -> list[Saved]:
    """Save drafts, each in its own `scope`."""
    saved = []
    for draft in drafts:
        with store.vault(draft.scope).change("", origin) as change:
            memory = change.add(draft)
            change.subject = f"Add {memory.type}: {memory.title}"
        saved.append(Saved(memory))
    return saved
