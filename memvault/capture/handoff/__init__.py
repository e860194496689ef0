"""Each conversation's hand-off: where its work stands, for whoever picks it up."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from memvault.capture.candidates import Handoff, Kept
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import ORIGIN, expiry, source_of
from memvault.capture.handoff import text
from memvault.capture.handoff.summary import summarise
from memvault.errors import InvalidInputError, SecretError
from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.vault.archive import Archive
from memvault.vault.change import Change
from memvault.vault.curation import handoffs
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.curation.lookalikes import repeats
from memvault.vault.store import Store


class Progress(NamedTuple):
    """A conversation's new `turns`, those `earlier`, and what was `kept` of the new ones."""

    turns: Sequence[Turn]
    earlier: Sequence[Turn]
    kept: Sequence[Kept]
    written: Handoff | None = None  # by a model; without one, a hand-off is put together from the turns


def is_wanted(turns: Sequence[Turn]) -> bool:
    """A document that was handed over is no work to pick up, and neither is a script's run."""
    return any(turn.role == "user" and turn.kind != "note" and not turn.scripted for turn in turns)


def save(store: Store, conversations: Sequence[Progress]) -> list[Memory]:
    """Bring these conversations' hand-offs up to date, in one commit. Returns those that were written."""
    wanted = [progress for progress in conversations if is_wanted([*progress.earlier, *progress.turns])]
    if not wanted:
        return []
    saved: list[Memory] = []
    with store.vault("private").change("", ORIGIN) as change:
        forgotten = ForgottenMarks(store)
        for progress in wanted:
            try:
                saved += filter(None, [_write(store, change, progress, forgotten)])
            except (InvalidInputError, SecretError) as error:
                store.log(f"capture: a hand-off wasn't saved: {error}")
        if len(saved) > 1:
            change.subject = f"Save {len(saved)} hand-offs"
    return saved


def date_undated(store: Store) -> None:
    """Give an expiry to the hand-offs that an earlier version wrote without one."""
    summaries = store.memories(ACTIVE._replace(types=("summary",), scopes=("private",), tags=(text.TAG,), pinned=False))
    if undated := [memory for memory in summaries if memory.created and not memory.expires]:
        with store.vault("private").change("Let hand-offs expire once they are stale", ORIGIN) as change:
            for memory in undated:
                with suppress(InvalidInputError, SecretError):  # a file that today's scanner refuses stays as it is
                    change.update(memory, expires=expiry(memory.created))


def _write(store: Store, change: Change, progress: Progress, forgotten: ForgottenMarks) -> Memory | None:
    turns = [*progress.earlier, *progress.turns]
    archived = chain.from_iterable(map(Archive(store).turns, {turn.conversation for turn in turns}))
    if not {turn.id for turn in turns} <= {turn["id"] for turn in archived}:
        return None  # a purge has erased some of them since they were read
    last = turns[-1]._replace(branch=next((turn.branch for turn in reversed(progress.turns) if turn.branch), ""))
    id, old = handoffs.locate(store, last.conversation)
    if forgotten.has_id(id) or (old and old.created > last.said_at):
        return None
    saved = [item.memory for item in progress.kept if item.outcome in ("new", "corrected", "seen")]
    language = text.language_of(turns)
    handoff = progress.written or summarise(text.parse(old) if old else Handoff(), turns, saved, language)
    # A later conversation of the same batch may already have replaced or hidden what this one gave.
    current = store.catalogue.with_ids(memory.id for memory in saved)
    ended = [memory for memory in current if memory.status in ("superseded", "archived")]
    ended += (item.memory for item in progress.kept if item.outcome == "forgotten")
    handoff = _without_dropped(store, handoff, ended, forgotten)
    title, body = map(store.scanner.redact, (text.title(handoff, language), text.render(handoff, language)))
    if not body:
        return None
    created, source = last.said_at, source_of(last)
    if old:
        expires = "" if old.pinned else max(old.expires, expiry(created))
        memory = change.update(old, title=title, body=body, created=created, source=source, expires=expires)
    else:
        draft = Memory(id, "summary", title, body, tags=(text.TAG,), created=created, source=source)
        memory = change.add(draft._replace(expires=expiry(created)))
    change.subject = f"{'Update' if old else 'Add'} summary: {title}"
    return memory


def _without_dropped(store: Store, handoff: Handoff, ended: list[Memory], forgotten: ForgottenMarks) -> Handoff:
    """The hand-off without the lines that say what was forgotten, replaced or finished."""

    def stands(line: str) -> bool:
        return not forgotten.when(line) and not any(handoffs.restates(line, old) for old in ended)

    def still_true(line: str) -> bool:
        twins = repeats(store, line)
        return stands(line) and (not twins or any(map(ACTIVE.accepts, twins)))

    return Handoff(
        goal=handoff.goal if stands(handoff.goal) else "",
        decisions=tuple(filter(still_true, handoff.decisions)),
        details=tuple(filter(still_true, handoff.details)),
        state="\n".join(filter(stands, handoff.state.split("\n"))),
        next_steps=tuple(filter(still_true, handoff.next_steps)),
    )
