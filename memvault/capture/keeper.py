"""Carry out an extraction: save, count, close and forget memories, and update the hand-off."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memvault import projects
from memvault.archive import Archive, Evidence
from memvault.capture import handoff as handoff_text
from memvault.capture.candidates import Candidate, Extraction, Handoff
from memvault.capture.dialogue import Turn
from memvault.capture.grounding import is_persons_word
from memvault.capture.rules.topics import content_words
from memvault.errors import InvalidInputError, SecretError
from memvault.index.filter import ACTIVE, EVERYTHING
from memvault.keep import changes, handoffs, reconcile
from memvault.keep.forgotten import Forgotten
from memvault.keep.lookalikes import lookalikes
from memvault.memory.record import Cite, Memory, now
from memvault.similarity import Relation, compare
from memvault.store import Store

ORIGIN = "capture"
_MOST_FORGOTTEN = 3  # a "forget…" that fits more memories than this is too vague to act on


class Kept(NamedTuple):
    """One effect of capture. `outcome` is "new", "corrected", "seen", "closed", "forgotten" or "handoff"."""

    outcome: str
    memory: Memory
    similar: tuple[Memory, ...] = ()  # may clash with it, and were left as they are


class Keeper:
    """Writes what was extracted. Doing the same again changes nothing, so a crash needs no repair."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._forgotten = Forgotten(store)

    def keep(self, extraction: Extraction, turns: Sequence[Turn]) -> list[Kept]:
        """Apply the extraction of these turns. A candidate that can't be saved costs only itself."""
        kept: list[Kept] = []
        for candidate in extraction.candidates:
            try:
                kept += self._apply(candidate, candidate.turn or turns[-1])
            except (InvalidInputError, SecretError) as error:
                self._store.log(f"capture: a memory wasn't saved: {error}")
        if extraction.handoff:
            withdrawn = [item.memory for item in kept if item.outcome == "forgotten"]
            try:
                kept += self._save_handoff(extraction.handoff, turns, withdrawn)
            except (InvalidInputError, SecretError) as error:
                self._store.log(f"capture: a hand-off wasn't saved: {error}")
        return kept

    def draft(self, candidate: Candidate, turn: Turn) -> Memory:
        """The memory that a candidate proposes."""
        redact = self._store.scanner.redact
        return Memory(
            type=candidate.type,
            title=redact(candidate.title),
            body=redact(candidate.body),
            tags=tuple(map(redact, candidate.tags)),
            keywords=tuple(map(redact, candidate.keywords)),
            paths=tuple(filter(_is_inside, candidate.paths)),
            commands=tuple(map(redact, candidate.commands)),
            errors=tuple(map(redact, candidate.errors)),
            pinned=candidate.pinned,
            created=_time(turn),
            source=_source(turn),
            scope=changes.scope_for(self._store, candidate.type, by_agent=True),
        )

    def _apply(self, candidate: Candidate, turn: Turn) -> Iterator[Kept]:
        targets = self._targets(candidate)
        if candidate.action == "seen":
            self._store.usage.seen(memory.id for memory in targets)
            yield from (Kept("seen", memory) for memory in targets)
            return
        # An old conversation, read late, overrules nothing that was said after it.
        current = [memory for memory in targets if memory.created <= _time(turn)]
        if candidate.action == "closes":
            todos = (memory for memory in current if memory.type == "todo")
            yield from (Kept("closed", self._set_status(memory, "done")) for memory in todos)
        elif candidate.action == "forget":
            for memory in current:
                self._set_status(memory, "archived")
                if candidate.explicit:
                    self._forgotten.note(memory)
                yield Kept("forgotten", memory)
        elif current == targets and not self._was_dropped(candidate, turn):
            yield from self._save(candidate, turn, targets)

    def _targets(self, candidate: Candidate) -> list[Memory]:
        """The active memories that a candidate names: by id, by their text, or for a "forget" by their subject."""
        catalogue = self._store.catalogue
        found = [memory for id in candidate.targets for memory in catalogue.with_id_prefix(id) if memory.id == id]
        for body in candidate.reverses:
            found += self._twins(body)
        if candidate.action == "forget" and candidate.explicit and not candidate.targets:
            found += self._about(candidate.body)
        return list({memory.id: memory for memory in found if ACTIVE.accepts(memory)}.values())

    def _about(self, subject: str) -> list[Memory]:
        wanted = content_words(subject)
        memories = lookalikes(self._store, subject) + [
            hit.memory for hit in self._store.search(subject, semantic=False)
        ]
        found = {
            memory.id: memory
            for memory in memories
            if memory.type != "summary" and wanted <= content_words(" ".join((memory.text, *memory.keywords)))
        }
        if wanted and len(found) <= _MOST_FORGOTTEN:
            return list(found.values())
        self._store.warn(f"a request to forget fits {len(found)} memories: choose with `memvault forget ID`")
        return [memory for memory in found.values() if compare(memory.body, subject) is Relation.SAME]

    def _was_dropped(self, candidate: Candidate, turn: Turn) -> bool:
        """Whether this was known and then forgotten, finished or replaced. A later "remember…" overrules that."""
        if self._forgotten.has_turn(turn.conversation, turn.id):
            return True
        if forgotten_at := self._forgotten.when(candidate.title, candidate.body, candidate.quote):
            return not candidate.explicit or _time(turn) < forgotten_at
        ended = (old for old in self._twins(candidate.body) if old.status != "active")
        return any(old.source.get("turn") == turn.id or _time(turn) < (old.updated or old.created) for old in ended)

    def _twins(self, text: str) -> list[Memory]:
        """The memories that say this, whatever their status."""
        return [old for old in lookalikes(self._store, text, EVERYTHING) if compare(old.body, text) is Relation.SAME]

    def _save(self, candidate: Candidate, turn: Turn, replaced: list[Memory]) -> Iterator[Kept]:
        draft = self.draft(candidate, turn)
        draft = draft._replace(
            cites=self._cites(candidate, turn),
            supersedes=changes.chain(replaced),
            pinned=draft.pinned or any(memory.pinned for memory in replaced),
            scope="private" if any(memory.scope != "team" for memory in replaced) else draft.scope,
        )
        may_correct = is_persons_word(candidate, turn)
        (saved,) = reconcile.remember(self._store, [draft], ORIGIN, by_agent=True, may_correct=may_correct)
        archive = Archive(self._store)
        if saved.memory.source.get("turn") == turn.id and not archive.evidence(saved.memory.id):
            quote = self._store.scanner.redact(candidate.quote)
            archive.keep_evidence(
                saved.memory.id, Evidence(quote, turn.role, turn.time, turn.agent, turn.conversation, turn.id)
            )
        if saved.similar:
            self._store.log(f"capture: {saved.memory.id} may clash with {', '.join(old.id for old in saved.similar)}")
        if saved.outcome != "outdated":
            outcome = "corrected" if replaced and saved.outcome == "new" else saved.outcome
            yield Kept(outcome, saved.memory, saved.similar)

    def _cites(self, candidate: Candidate, turn: Turn) -> tuple[Cite, ...]:
        """Line numbers hold only for the file as it was, so one changed since the conversation isn't cited."""
        if not candidate.cites or not turn.cwd:
            return ()
        from memvault.citations import make_cite

        record, checkout = projects.locate(self._store.home, Path(turn.cwd))
        if checkout is None or record is None or record.name != self._store.name:
            return ()
        cites = []
        for place in candidate.cites:
            with suppress(InvalidInputError, OSError):
                cite = make_cite(checkout.root, place, Path(turn.cwd))
                if cite.lines and now((checkout.root / cite.path).stat().st_mtime) <= _time(turn):
                    cites.append(cite)
        return tuple(cites)

    def _set_status(self, memory: Memory, status: str) -> Memory:
        return changes.update(self._store, memory, ORIGIN, by_agent=True, status=status)

    def _save_handoff(self, handoff: Handoff, turns: Sequence[Turn], withdrawn: list[Memory]) -> Iterator[Kept]:
        last = turns[-1]._replace(branch=next((turn.branch for turn in reversed(turns) if turn.branch), ""))
        handoff = self._without_dropped(handoff, withdrawn)
        title, body = map(self._store.scanner.redact, (handoff_text.title(handoff), handoff_text.render(handoff)))
        source = _source(last)
        vault = self._store.vault("private")
        with vault.locked():
            id, old = handoffs.locate(self._store, last.conversation)
            if not body or self._forgotten.has_id(id) or (old and old.created > _time(last)):
                return
            with vault.change(f"{'Update' if old else 'Add'} summary: {title}", ORIGIN) as change:
                if old:
                    memory = change.update(old, title=title, body=body, created=_time(last), source=source)
                else:
                    draft = Memory(id, "summary", title, body, tags=(handoff_text.TAG,), created=_time(last))
                    memory = change.add(draft._replace(source=source))
        yield Kept("handoff", memory)

    def _without_dropped(self, handoff: Handoff, withdrawn: list[Memory]) -> Handoff:
        def stands(line: str) -> bool:
            return not self._forgotten.when(line) and not any(handoffs.restates(line, old) for old in withdrawn)

        def still_true(line: str) -> bool:
            twins = self._twins(line)
            return stands(line) and (not twins or any(map(ACTIVE.accepts, twins)))

        with self._store.steady():
            return Handoff(
                goal=handoff.goal if stands(handoff.goal) else "",
                decisions=tuple(filter(still_true, handoff.decisions)),
                details=tuple(filter(still_true, handoff.details)),
                state="\n".join(filter(stands, handoff.state.split("\n"))),
                next_steps=tuple(filter(still_true, handoff.next_steps)),
            )


def _time(turn: Turn) -> str:
    """When a turn was said. A wrong clock can't put it in the future, where nothing could correct it."""
    return min(turn.time or now(), now())


def _source(turn: Turn) -> dict[str, str]:
    source = {"agent": turn.agent, "conversation": turn.conversation, "turn": turn.id, "time": turn.time or now()}
    return source | ({"branch": turn.branch} if turn.branch else {})


def _is_inside(path: str) -> bool:
    return not path.startswith(("/", "~", "\\")) and path[1:2] != ":" and ".." not in PurePosixPath(path).parts
