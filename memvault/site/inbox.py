"""Reviewing in the preview. The front end supplies what waits and what each button does."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.vault.archive import Evidence, Said
from memvault.vault.store import Store

Form = Mapping[str, str]


class Unreviewed(NamedTuple):
    """A memory that an agent saved, what sharing it would do, and the words that it came from."""

    memory: Memory
    draft: Memory  # as the team would get it
    action: str  # what sharing it would do to `affects`, such as "replace"
    affects: Sequence[Memory]
    concerns: Sequence[str]
    evidence: Evidence | None
    exchange: Sequence[Said]  # the turns around the evidence


class Review(NamedTuple):
    """What makes a preview a place to review. An action is given a memory and a form, and says what it did."""

    unreviewed: Callable[[], list[Unreviewed]]
    actions: Mapping[str, Callable[[Memory, Form], str]]


def versions(memories: Sequence[Memory]) -> str:
    """What a form sends back to say which memories it showed, and in which state. It acts on the first."""
    files = ((memory.id, codec.render(memory).encode(errors="replace")) for memory in memories)
    return " ".join(f"{id}:{hashlib.sha256(file).hexdigest()[:16]}" for id, file in files)


def perform(review: Review, store: Store, form: Form) -> str:
    """Do what a form asks, unless a memory that it showed has changed since, so that no unseen text is shared."""
    action, shown = review.actions.get(form.get("action", "")), form.get("shown", "").split()
    if not action or not shown:
        raise InvalidInputError("the request names no action or no memory: reload the page")
    memories = [store.get(version.partition(":")[0]) for version in shown]
    if versions(memories).split() != shown:
        raise InvalidInputError("nothing was done, as this changed after the page showed it: reload the page")
    return action(memories[0], form)
