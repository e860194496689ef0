"""Each conversation's hand-off: where its work stands, for whoever picks it up."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.capture.handoff import text
from memvault.capture.handoff.summary import summarise
from memvault.errors import InvalidInputError, SecretError
from memvault.index.filter import ACTIVE, EVERYTHING
from memvault.keep import handoffs
from memvault.keep.forgotten import Forgotten
from memvault.keep.lookalikes import lookalikes
from memvault.memory.record import Memory, now
from memvault.similarity import Relation, compare
from memvault.store import Store

if TYPE_CHECKING:
    from memvault.capture.keeper import Kept

_ORIGIN = "capture"


def is_wanted(turns: Sequence[Turn]) -> bool:
    """A document that was handed over is no work to pick up, and neither is a script's run."""
    return any(turn.role == "user" and turn.kind != "note" and not turn.scripted for turn in turns)


def so_far(store: Store, conversation: str) -> str:
    """The text of a conversation's hand-off; empty if it has none."""
    memory = handoffs.locate(store, conversation)[1]
    return memory.body if memory else ""


def update(
    store: Store, turns: Sequence[Turn], earlier: Sequence[Turn], kept: Sequence["Kept"], written: Handoff | None = None
) -> Memory | None:
    """Save the hand-off after these turns: the one that a model has `written`, or one put together without."""
    if not is_wanted([*earlier, *turns]):
        return None
    old = handoffs.locate(store, turns[0].conversation)[1]
    saved = [item.memory for item in kept if item.outcome in ("new", "corrected", "seen")]
    handoff = written or summarise(text.parse(old) if old else None, [*earlier, *turns], saved)
    if handoff is None:
        return None
    withdrawn = [item.memory for item in kept if item.outcome == "forgotten"]
    try:
        return _save(store, _without_dropped(store, handoff, withdrawn), turns)
    except (InvalidInputError, SecretError) as error:
        store.log(f"capture: a hand-off wasn't saved: {error}")
        return None


def _save(store: Store, handoff: Handoff, turns: Sequence[Turn]) -> Memory | None:
    last = turns[-1]._replace(branch=next((turn.branch for turn in reversed(turns) if turn.branch), ""))
    title, body = map(store.scanner.redact, (text.title(handoff), text.render(handoff)))
    created = min(last.time or now(), now())
    source = {"agent": last.agent, "conversation": last.conversation, "turn": last.id, "time": last.time or now()}
    source |= {"branch": last.branch} if last.branch else {}
    vault = store.vault("private")
    with vault.locked():
        id, old = handoffs.locate(store, last.conversation)
        if not body or Forgotten(store).has_id(id) or (old and old.created > created):
            return None
        with vault.change(f"{'Update' if old else 'Add'} summary: {title}", _ORIGIN) as change:
            if old:
                return change.update(old, title=title, body=body, created=created, source=source)
            return change.add(Memory(id, "summary", title, body, tags=(text.TAG,), created=created, source=source))


def _without_dropped(store: Store, handoff: Handoff, withdrawn: list[Memory]) -> Handoff:
    forgotten = Forgotten(store)

    def stands(line: str) -> bool:
        return not forgotten.when(line) and not any(handoffs.restates(line, old) for old in withdrawn)

    def still_true(line: str) -> bool:
        twins = [old for old in lookalikes(store, line, EVERYTHING) if compare(old.body, line) is Relation.SAME]
        return stands(line) and (not twins or any(map(ACTIVE.accepts, twins)))

    with store.steady():
        return Handoff(
            goal=handoff.goal if stands(handoff.goal) else "",
            decisions=tuple(filter(still_true, handoff.decisions)),
            details=tuple(filter(still_true, handoff.details)),
            state="\n".join(filter(stands, handoff.state.split("\n"))),
            next_steps=tuple(filter(still_true, handoff.next_steps)),
        )
