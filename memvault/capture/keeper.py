"""Carry out an extraction: save, count, close and forget memories."""

from collections.abc import Iterable, Iterator, Sequence

from memvault.capture import drafts, journal
from memvault.capture.candidates import Candidate, Kept
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import ORIGIN
from memvault.capture.subjects import content_words, is_about, overlap
from memvault.errors import InvalidInputError, SecretError
from memvault.index.filter import ACTIVE
from memvault.memory.record import Memory
from memvault.text.similarity import is_repeat
from memvault.vault.archive import Archive, Evidence
from memvault.vault.curation import changes, reconcile
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.curation.lookalikes import lookalikes, repeats
from memvault.vault.curation.pairs import in_other_packages
from memvault.vault.sightings import Sighting, Sightings
from memvault.vault.store import Store

_MOST_FORGOTTEN = 3  # a "forget…" that fits more memories than this is too vague to act on
_OWN_WORDS = 0.5  # "moved from X to Y" replaces a memory only if over this share of its words are the person's
_DEEDS = {"new": "saved", "corrected": "replaced", "forgotten": "hid"}


class Keeper:
    """Writes what was extracted. Doing the same again changes nothing, so a crash needs no repair."""

    def __init__(self, store: Store, sightings: Sightings) -> None:
        self._store = store
        self._sightings = sightings
        self._forgotten = ForgottenMarks(store)
        self._quotes: dict[tuple[str, str], str] = {}  # by turn and quotation, the ids of the memories just saved

    def keep(self, candidates: Iterable[Candidate], turns: Sequence[Turn]) -> list[Kept]:
        """Apply what was extracted from these turns. A candidate that can't be saved costs only itself."""
        kept: list[Kept] = []
        for candidate in candidates:
            try:
                kept += self._apply(candidate, candidate.turn or turns[-1])
            except (InvalidInputError, SecretError) as error:
                self._store.log(f"capture: a memory wasn't saved: {error}")
        deeds = (journal.Deed(_DEEDS[one.outcome], one.memory.id) for one in kept if one.outcome in _DEEDS)
        journal.note(self._store, deeds)
        return kept

    def _apply(self, candidate: Candidate, turn: Turn) -> Iterator[Kept]:
        if candidate.action == "new" and not candidate.pinned and (id := self._saved_from(candidate, turn)):
            candidate = candidate._replace(action="seen", targets=(id,))
        targets = self._targets(candidate, turn)
        if candidate.action == "seen":
            yield from (Kept("seen", self._see_again(memory, candidate, turn)) for memory in targets)
            return
        # An old conversation, read late, overrules nothing that was said after it.
        current = [memory for memory in targets if memory.created <= turn.said_at]
        if candidate.action == "closes":
            todos = (memory for memory in current if memory.type == "todo")
            yield from (Kept("closed", self._set_status(memory, "done", turn)) for memory in todos)
        elif candidate.action == "forget":
            for memory in current:
                if memory.stop:
                    self._store.warn(f"{memory.id} stops a command, so only `memvault forget {memory.id}` removes it")
                    continue
                self._set_status(memory, "archived", turn)
                if candidate.explicit:
                    self._forgotten.note(memory)
                yield Kept("forgotten", memory)
        elif current == targets and not self._was_dropped(candidate, turn):
            yield from self._save(candidate, turn, targets)

    def _targets(self, candidate: Candidate, turn: Turn) -> list[Memory]:
        """The active memories that a candidate names: by id, by their text, or for a "forget" by their subject."""
        found = self._store.catalogue.with_ids(candidate.targets)
        for body in candidate.reverses:
            found += (old for old in repeats(self._store, body) if old.origin("conversation") == turn.conversation)
        if candidate.action == "forget" and candidate.explicit and not candidate.targets:
            request = drafts.draft(self._store, candidate, turn)
            found += (old for old in self._about(candidate.body) if not in_other_packages(old, request))
        return list({memory.id: memory for memory in found if ACTIVE.accepts(memory)}.values())

    def _about(self, subject: str) -> list[Memory]:
        """The memories that a "forget…" names by their subject."""
        hits = self._store.search(subject, semantic=False)  # these cover keywords too
        near = {memory.id: memory for memory in (*lookalikes(self._store, subject), *(hit.memory for hit in hits))}
        found = [old for old in near.values() if is_about(" ".join((old.text, *old.keywords)), subject)]
        found = [old for old in found if old.type != "summary"]
        if content_words(subject) and len(found) <= _MOST_FORGOTTEN:
            return found
        self._store.warn(f"a request to forget fits {len(found)} memories: choose with `memvault forget ID`")
        return [memory for memory in found if is_repeat(memory.body, subject)]

    def _was_dropped(self, candidate: Candidate, turn: Turn) -> bool:
        """Whether this was known and then forgotten, finished or replaced. A later "remember…" overrules that."""
        if self._forgotten.has_turn(turn.conversation, turn.id):
            return True
        if forgotten_at := self._forgotten.when(candidate.title, candidate.body, candidate.quote):
            return not candidate.explicit or turn.said_at < forgotten_at
        ended = (old for old in repeats(self._store, candidate.body) if old.status != "active")
        return any(old.source.get("turn") == turn.id or turn.said_at < (old.updated or old.created) for old in ended)

    def _save(self, candidate: Candidate, turn: Turn, replaced: list[Memory]) -> Iterator[Kept]:
        draft = drafts.draft(self._store, candidate, turn)
        draft = draft._replace(
            supersedes=changes.chain(replaced),
            pinned=draft.pinned or any(memory.pinned for memory in replaced),
            scope="private" if any(memory.scope != "team" for memory in replaced) else draft.scope,
        )
        may_correct = turn.role == "user" and overlap(turn.words, candidate.body) > _OWN_WORDS
        (saved,) = reconcile.remember(self._store, [draft], ORIGIN, by_agent=True, may_correct=may_correct)
        self._quotes[turn.id, candidate.quote] = saved.memory.id
        quote = self._store.scanner.redact(candidate.quote)
        self._count(saved.memory, candidate, turn, already=1)
        archive = Archive(self._store)
        if saved.memory.source.get("turn") == turn.id and not archive.evidence(saved.memory.id):
            evidence = Evidence(quote, turn.role, turn.time, turn.agent, turn.conversation, turn.id)
            archive.keep_evidence(saved.memory.id, evidence)
        if saved.similar:
            self._store.log(f"capture: {saved.memory.id} may clash with {', '.join(old.id for old in saved.similar)}")
        if saved.outcome != "outdated":
            outcome = "corrected" if replaced and saved.outcome == "new" else saved.outcome
            yield Kept(outcome, saved.memory, saved.similar)

    def _saved_from(self, candidate: Candidate, turn: Turn) -> str:
        """The id of the memory that these very words already gave, so that they don't count as said again.

        A turn is extracted twice if it was urgent, and a habit that is at last stated as a rule is found both ways.
        """
        twins = filter(ACTIVE.accepts, repeats(self._store, candidate.body))
        same = [old.id for old in twins if old.origin("turn") == turn.id and not candidate.reverses]
        if candidate.sightings:
            same += (id for (at, whole), id in self._quotes.items() if at == turn.id and candidate.quote in whole)
        return next(iter(same), "")

    def _see_again(self, memory: Memory, candidate: Candidate, turn: Turn) -> Memory:
        """Count a sighting. A captured to-do that is mentioned again stays longer."""
        self._count(memory, candidate, turn)
        is_ours = memory.type == "todo" and memory.scope == "private" and memory.source.get("turn")
        if is_ours and "" < memory.expires < drafts.expiry(turn.said_at):
            return changes.update(self._store, memory, ORIGIN, by_agent=True, expires=drafts.expiry(turn.said_at))
        return memory

    def _count(self, memory: Memory, candidate: Candidate, turn: Turn, already: int = 0) -> None:
        """Attach the candidate's sightings to a memory, and count each conversation they add, less those `already`."""
        quote = self._store.scanner.redact(candidate.quote)
        own = self._sightings.add(Sighting("said", quote, turn.conversation, turn.id, turn.said_at, {}))
        further = self._sightings.attach((*candidate.sightings, own.row), memory.id)
        for _ in range(further - already):
            self._store.usage.seen([memory.id], turn.said_at)

    def _set_status(self, memory: Memory, status: str, turn: Turn) -> Memory:
        return changes.update(self._store, memory, ORIGIN, by_agent=True, said_on=turn.branch, status=status)
