"""What an ingest would read and cost, worked out before anything is archived or sent."""

import json
from typing import NamedTuple

from memvault import llm
from memvault.capture.by_model import chunks, prompt
from memvault.capture.dialogue import Dialogue, Turn
from memvault.capture.intake import archived
from memvault.text import count_tokens
from memvault.vault.store import Store

_CONTEXT_TOKENS = 2000  # known memories, the hand-off and earlier turns, in a typical call
_REPLY_TOKENS = 1500


class Source(NamedTuple):
    """What one file, stream or the archive holds."""

    path: str  # empty for a stream or the archive
    conversations: tuple[Dialogue, ...]
    skipped: tuple[int, ...] = ()  # malformed lines
    signature: str = ""  # set by a backfill, which needn't read the file again while that holds


class Estimate(NamedTuple):
    """The work ahead. `dollars` rests on assumed prices."""

    conversations: int = 0
    turns: int = 0
    calls: int = 0
    input_tokens: int = 0
    dollars: float = 0.0
    withheld: int = 0  # turns that were said during a pause


class Plan(NamedTuple):
    """What `Capture.run` would do."""

    sources: tuple[Source, ...]
    new_turns: tuple[tuple[Turn, ...], ...]  # by conversation
    estimate: Estimate
    problems: tuple[str, ...] = ()  # sources that couldn't be read
    again: bool = False  # the turns are in the archive, and were extracted before
    unattended: bool = False  # respect the back-off of conversations that failed before


def estimate(store: Store, conversations: list[tuple[Turn, ...]], withheld: int = 0) -> Estimate:
    """What extracting these turns would take."""
    chosen = llm.for_store(store)
    parts = [
        part
        for turns in conversations
        if chosen and not chunks.is_trivial([*dict.fromkeys((*archived(store, turns[0].conversation), *turns))])
        for part in chunks.split(turns, chunks.part_tokens(store.settings))
    ]
    overhead = count_tokens(prompt.SYSTEM + json.dumps(prompt.SCHEMA)) + _CONTEXT_TOKENS
    tokens = sum(chunks.size(part) + overhead for part in parts)
    dollars = round(chosen.cost(tokens, _REPLY_TOKENS * len(parts)), 4) if chosen else 0.0
    turns_with_text = sum(bool(turn.text) for turns in conversations for turn in turns)
    return Estimate(len(conversations), turns_with_text, len(parts), tokens, dollars, withheld)
