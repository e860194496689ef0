"""Learning from what returns: instructions that the person gives again, and failures that the agent meets again.

No model is asked what anything means. Each instruction and failure is kept as a sighting, and compared with the
memories and with the sightings of other conversations.
"""

from collections.abc import Sequence
from datetime import datetime

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.repetition.failures import Failure, failures_in
from memvault.capture.repetition.instructions import Instruction, instructions_in
from memvault.index import triggers
from memvault.index.filter import Filter
from memvault.text.clock import now
from memvault.vault.curation.lookalikes import lookalikes
from memvault.vault.sightings import Sighting, Sightings
from memvault.vault.store import Store

_STATEMENTS = Filter(types=("preference", "decision", "fact", "gotcha"))


def learn(store: Store, sightings: Sightings, turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """Note the sightings in new turns. Each that bears a memory out is "seen", and each that has returned is "new".

    Asked again about the same turns, as after a failed call to a model, it gives the same answer.
    """
    found: list[Candidate] = []
    proposed: set[int] = set()  # the sightings that a lesson was drawn from
    occurrences: list[Instruction | Failure] = [*instructions_in(turns, earlier), *failures_in(turns, earlier)]
    for occurrence in occurrences:
        own = sightings.add(occurrence.sighting, occurrence.terms)
        same = list(filter(occurrence.repeats, sightings.like(own, occurrence.terms)))
        rows = (own.row, *(one.row for one in same if not one.memory))
        known = _known(store, occurrence, same)
        improves = same and isinstance(occurrence, Failure) and occurrence.completes(store.catalogue.with_ids(known))
        if known and not improves:
            found.append(
                Candidate("fact", "", "", own.text, occurrence.turn, action="seen", targets=known, sightings=rows)
            )
        elif same and proposed.isdisjoint(rows) and (lesson := occurrence.lesson(same)):
            proposed.update(rows)
            rows = tuple(one.row for one in (own, *same))
            found.append(lesson._replace(action="supersedes" if known else "new", targets=known, sightings=rows))
    # Age counts from these turns, so that a backfill learns as the conversations did. With no days, nothing stays.
    latest = datetime.fromisoformat(turns[-1].said_at).timestamp()
    sightings.prune(now(max(latest + 1 - store.settings.retention_days * 86_400, 0)))
    return found


def _known(store: Store, occurrence: Instruction | Failure, same: Sequence[Sighting]) -> tuple[str, ...]:
    """The id of the memory that says this, if any. It may since have been forgotten, and is then not learned again."""
    text, catalogue = occurrence.sighting.text, store.catalogue
    errors = triggers.shown_in(text, catalogue.targets(triggers.ERROR)) if isinstance(occurrence, Failure) else []
    likely = catalogue.linked(triggers.ERROR, errors, _STATEMENTS) + lookalikes(store, text, _STATEMENTS)
    stating = filter(occurrence.is_known_from, likely)
    id = next((memory.id for memory in stating), "") or next((one.memory for one in reversed(same) if one.memory), "")
    return (id,) if id else ()
