"""Learning from what returns: instructions that the person gives again, and failures that the agent meets again.

No model is asked what anything means. Each instruction and failure is kept as a sighting, and compared with the
memories and with the sightings of other conversations.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Protocol

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import said_at
from memvault.capture.repetition.failures import failures_in
from memvault.capture.repetition.instructions import instructions_in
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.text.clock import now
from memvault.vault.sightings import Sighting, Sightings, open_sightings
from memvault.vault.store import Store

_STATEMENTS = Filter(types=("preference", "decision", "fact", "gotcha"))
_MOST_COMPARED = 5  # memories, for each sighting


class Occurrence(Protocol):
    """An instruction or a failure in the conversation at hand."""

    @property
    def turn(self) -> Turn:
        """The turn that it is in."""

    @property
    def sighting(self) -> Sighting:
        """What is kept of it."""

    @property
    def terms(self) -> frozenset[str]:
        """What it is found by."""

    def is_known_from(self, memory: Memory) -> bool:
        """Whether a memory already says this."""

    def repeats(self, earlier: Sighting) -> bool:
        """Whether a sighting from another conversation is of the same thing."""

    def completes(self, memory: Memory) -> bool:
        """Whether it adds what a memory that was learned from the same thing lacks."""

    def lesson(self, earlier: Sequence[Sighting]) -> Candidate | None:
        """The memory to draw from this and the sightings that it repeats, if they are worth one."""


def learn(store: Store, turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """Note the sightings in new turns. Each that bears a memory out is "seen", and each that has returned is "new".

    Asked again about the same turns, as after a failed call to a model, it gives the same answer.
    """
    with open_sightings(store.state) as sightings:
        occurrences: list[Occurrence] = [*instructions_in(turns, earlier), *failures_in(turns, earlier)]
        found = list(_candidates(store, sightings, occurrences))
        # Age counts from these turns, so that a backfill learns as the conversations did. With no days, nothing stays.
        latest = datetime.fromisoformat(said_at(turns[-1]) if turns else now()).timestamp()
        sightings.prune(now(max(latest + 1 - store.settings.retention_days * 86_400, 0)))
    return found


def _candidates(store: Store, sightings: Sightings, occurrences: Sequence[Occurrence]) -> Iterator[Candidate]:
    proposed: set[int] = set()
    for occurrence in occurrences:
        own = sightings.add(occurrence.sighting, occurrence.terms)
        others = (one for one in sightings.sharing(occurrence.terms) if one.conversation != own.conversation)
        same = [one for one in others if one.kind == own.kind and occurrence.repeats(one)]
        rows = (own.row, *(one.row for one in same if not one.memory))
        known = _known(store, occurrence, same)
        better = same and any(map(occurrence.completes, store.catalogue.with_id_prefix(known) if known else ()))
        if known and not better:
            yield Candidate("fact", "", "", own.text, occurrence.turn, action="seen", targets=(known,), sightings=rows)
        elif same and proposed.isdisjoint(rows) and (lesson := occurrence.lesson(same)):
            proposed.update(rows)
            if better:
                lesson, rows = (
                    lesson._replace(action="supersedes", targets=(known,)),
                    (own.row, *(one.row for one in same)),
                )
            yield lesson._replace(sightings=rows)


def _known(store: Store, occurrence: Occurrence, same: Sequence[Sighting]) -> str:
    """The id of the memory that says this. It may since have been forgotten, and is then not learned again."""
    hits = store.search(occurrence.sighting.text, _STATEMENTS, _MOST_COMPARED, semantic=False)
    stating = (hit.memory.id for hit in hits if occurrence.is_known_from(hit.memory))
    return next(stating, "") or next((one.memory for one in reversed(same) if one.memory), "")
