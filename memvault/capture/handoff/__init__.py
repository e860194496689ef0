"""Each conversation's hand-off: where its work stands, for whoever picks it up."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import said_at
from memvault.capture.handoff import text
from memvault.capture.handoff.summary import summarise
from memvault.errors import InvalidInputError, SecretError
from memvault.index.filter import ACTIVE, EVERYTHING
from memvault.memory.record import Memory
from memvault.text.clock import now
from memvault.text.similarity import is_repeat
from memvault.vault.curation import handoffs
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.curation.lookalikes import lookalikes
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.capture.keeper import Kept
    from memvault.capture.ledger import Ledger

_ORIGIN = "capture"
_FRESH_FOR = timedelta(days=14)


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
    language = text.language_of([*earlier, *turns])
    handoff = written or summarise(text.parse(old) if old else None, [*earlier, *turns], saved, language)
    if handoff is None:
        return None
    withdrawn = [item.memory for item in kept if item.outcome == "forgotten"]
    try:
        return _save(store, _without_dropped(store, handoff, withdrawn), turns, language)
    except (InvalidInputError, SecretError) as error:
        store.log(f"capture: a hand-off wasn't saved: {error}")
        return None


def date_undated(store: Store, ledger: "Ledger") -> None:
    """Give an expiry, once, to the hand-offs that were written without one."""
    if ledger.stamp("dated", ""):
        return
    summaries = store.memories(ACTIVE._replace(types=("summary",), scopes=("private",), tags=(text.TAG,), pinned=False))
    if undated := [memory for memory in summaries if memory.created and not memory.expires]:
        with store.vault("private").change("Let hand-offs expire once they are stale", _ORIGIN) as change:
            for memory in undated:
                with suppress(InvalidInputError, SecretError):  # a file that today's scanner refuses stays as it is
                    change.update(memory, expires=_expiry(memory.created))
    ledger.set_stamp("dated", "", "yes")


def _expiry(time: str) -> str:
    return (date.fromisoformat(time[:10]) + _FRESH_FOR).isoformat()


def _save(store: Store, handoff: Handoff, turns: Sequence[Turn], language: int) -> Memory | None:
    last = turns[-1]._replace(branch=next((turn.branch for turn in reversed(turns) if turn.branch), ""))
    title, body = map(store.scanner.redact, (text.title(handoff, language), text.render(handoff, language)))
    created = said_at(last)
    source = {"agent": last.agent, "conversation": last.conversation, "turn": last.id, "time": last.time or now()}
    source |= {"branch": last.branch} if last.branch else {}
    vault = store.vault("private")
    with vault.locked():
        id, old = handoffs.locate(store, last.conversation)
        if not body or ForgottenMarks(store).has_id(id) or (old and old.created > created):
            return None
        with vault.change(f"{'Update' if old else 'Add'} summary: {title}", _ORIGIN) as change:
            if old:
                expires = "" if old.pinned else max(old.expires, _expiry(created))
                return change.update(old, title=title, body=body, created=created, source=source, expires=expires)
            draft = Memory(id, "summary", title, body, tags=(text.TAG,), created=created, source=source)
            return change.add(draft._replace(expires=_expiry(created)))


def _without_dropped(store: Store, handoff: Handoff, withdrawn: list[Memory]) -> Handoff:
    forgotten = ForgottenMarks(store)

    def stands(line: str) -> bool:
        return not forgotten.when(line) and not any(handoffs.restates(line, old) for old in withdrawn)

    def still_true(line: str) -> bool:
        twins = [old for old in lookalikes(store, line, EVERYTHING) if is_repeat(old.body, line)]
        return stands(line) and (not twins or any(map(ACTIVE.accepts, twins)))

    return Handoff(
        goal=handoff.goal if stands(handoff.goal) else "",
        decisions=tuple(filter(still_true, handoff.decisions)),
        details=tuple(filter(still_true, handoff.details)),
        state="\n".join(filter(stands, handoff.state.split("\n"))),
        next_steps=tuple(filter(still_true, handoff.next_steps)),
    )
