"""The worker: it reads queued transcripts, extracts what is due, and exits. One runs at a time for each project."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from memvault import llm as model
from memvault.capture import chunks, extractor, handoff, queue, repetition, rules, shell
from memvault.capture.candidates import Candidate, Extraction
from memvault.capture.dialogue import Turn
from memvault.capture.intake import Intake, archived
from memvault.capture.keeper import Keeper, Kept
from memvault.capture.ledger import LIVE, DueConversation, Ledger
from memvault.capture.recovery import open_ledger
from memvault.errors import BusyError, MemvaultError, explain
from memvault.system import files
from memvault.text.clock import now
from memvault.vault.archive import Archive
from memvault.vault.store import Store

_MOST_HALVINGS = 2


def work(store: Store) -> None:
    """Empty the queue, unless another worker is doing so.

    The queue is looked at again after the lock is released: a job added just before that found the lock taken.
    """
    while store.is_on("capture"):
        try:
            with locked(store, timeout=0) as worker:
                worker.run_queue()
        except BusyError:
            return
        if not queue.jobs(store):
            return


@contextmanager
def locked(store: Store, timeout: float, *, by_rules: bool = False) -> Iterator["Worker"]:
    """The project's worker. Raises BusyError if another is running."""
    with files.lock(store.state / "capture.lock", timeout), open_ledger(store) as ledger:
        worker = Worker(store, ledger, by_rules=by_rules)
        files.write_atomic(queue.backlog_marker(store), "", durable=False)  # first, since this process may be killed
        yield worker
        worker.tidy()


class Worker:
    """What may be done while holding the capture lock."""

    def __init__(self, store: Store, ledger: Ledger, *, by_rules: bool = False) -> None:
        self.ledger = ledger
        self.intake = Intake(store, ledger)
        self.kept: list[Kept] = []
        self._store = store
        self._by_rules = by_rules
        self._is_blocked = False  # the model failed for a reason that the next conversation would meet too

    def run_queue(self) -> None:
        """Read every queued transcript and extract what is due. The end of a turn alone retries nothing."""
        jobs = self.read_queue()
        may_retry = not jobs or any(job.final for job in jobs)
        for entry in self.ledger.due():
            if not entry.failures or (may_retry and entry.is_ready):
                self.extract(entry)

    def read_queue(self) -> list[queue.Job]:
        """Take in what the queued transcripts have gained. Returns the jobs that this finished."""
        jobs = queue.jobs(self._store)
        for transcript in dict.fromkeys(job.transcript for job in jobs):
            own = [job for job in jobs if job.transcript == transcript]
            if transcript:
                final, scripted = any(job.final for job in own), all(job.scripted for job in own)
                self._read(own[0]._replace(final=final, scripted=scripted))
            for job in own:
                job.file.unlink(missing_ok=True)
        return jobs

    def extract(self, entry: DueConversation) -> None:
        """Extract a conversation's waiting turns, part by part. A failure leaves the rest due, with its reason."""
        try:
            if self._store.is_on("capture") and self._extract(entry):
                self.ledger.finish(entry.id)
        except Exception as error:  # whatever it is, the other conversations go on and `status` says why
            is_expected = isinstance(error, MemvaultError | OSError)
            problem = explain(error) if is_expected else f"an unexpected {error!r}: please report it"
            problem = self._store.scanner.redact(problem)
            is_unpaid = isinstance(error, model.ModelError) and not error.billed
            self._is_blocked |= is_unpaid or isinstance(error, model.TimedOutError)
            asked_to_wait = error.retry_after if isinstance(error, model.ModelError) else 0
            self.ledger.fail(
                entry.id, problem, paid=not is_unpaid and self._model is not None, retry_after=asked_to_wait
            )
            self._store.log(f"capture: {entry.id} stays queued: {problem}")

    def tidy(self) -> None:
        """Apply retention, and leave the backlog marker only if something is still due."""
        days = self._store.settings.retention_days
        Archive(self._store).prune(days, keep=self.ledger.unfinished())
        handoff.date_undated(self._store, self.ledger)
        shell.prune(self._store, now(time.time() - max(days, 1) * 86400))
        if not self.ledger.due():
            queue.backlog_marker(self._store).unlink(missing_ok=True)

    @cached_property
    def _model(self) -> model.Model | None:
        return None if self._by_rules else model.for_store(self._store)

    def _read(self, job: queue.Job) -> None:
        transcript, final = job.transcript, job.final
        try:
            news, reading = self.intake.read(job)
        except Exception as error:  # or the job would block the queue for ever
            offset = int(self.ledger.stamp("read", transcript) or 0)
            if queue.size_of(transcript):
                self._store.log(f"capture: a transcript wasn't read: {error!r}")
        else:
            self.intake.accept(news, transcript)
            offset = reading.offset
            self.ledger.set_stamp("masked", transcript, " ".join(reading.masked))
            self.ledger.set_stamp("read", transcript, str(offset))
        waiting = {id: self._messages_waiting(id) for id in self.ledger.unfinished(transcript)}
        due = [id for id, count in waiting.items() if final or count >= self._store.settings.min_turns]
        self.ledger.make_due(due, LIVE)
        queue.note_read(self._store, transcript, offset, sum(count for id, count in waiting.items() if id not in due))

    def _messages_waiting(self, conversation: str) -> int:
        waiting = self.ledger.waiting(conversation)
        return sum(turn.id in waiting and turn.role == "user" for turn in archived(self._store, conversation))

    def _extract(self, entry: DueConversation) -> bool:
        waiting = self.ledger.waiting(entry.id)
        new, earlier = self.intake.batch(entry.id)
        if scripted := [turn for turn in new if turn.scripted]:
            requests = rules.explicit_requests(scripted, earlier)
            self.kept += Keeper(self._store).keep(Extraction(tuple(requests)), scripted)
        new, earlier = ([turn for turn in turns if not turn.scripted] for turns in (new, earlier))
        if any(turn.role == "user" for turn in (*earlier, *new)) and any(turn.text for turn in new):
            by_model = self._model if not chunks.is_trivial([*earlier, *new]) else None
            if by_model and self._is_blocked:
                return False
            self._check_vaults()
            repeated = repetition.learn(self._store, new, earlier)
            parts = chunks.split(new, chunks.part_tokens(self._store.settings)) if by_model else [new]
            for part in parts:
                if not self._store.is_on("capture"):
                    return False
                self._extract_part(by_model, part, earlier, repeated, _MOST_HALVINGS)
                earlier = [*earlier, *part]
        self.ledger.mark(entry.id, waiting, "done")
        return True

    def _check_vaults(self) -> None:
        """A vault that can't be written must fail before the model is paid."""
        for scope in {"private", self._store.settings.capture_scope}:
            self._store.vault(scope).commit_hand_edits()

    def _extract_part(
        self,
        by_model: model.Model | None,
        turns: Sequence[Turn],
        earlier: Sequence[Turn],
        repeated: Sequence[Candidate],
        halvings: int,
    ) -> None:
        ids = {turn.id for turn in turns}
        own = [candidate for candidate in repeated if candidate.turn is None or candidate.turn.id in ids]
        try:
            extraction = self._extraction(by_model, turns, earlier, own)
        except (model.TruncatedError, model.CapReachedError):
            if not halvings or len(turns) < 2 or chunks.size(turns) < chunks.SMALL_PART_TOKENS:
                raise
            half = len(turns) // 2
            self._extract_part(by_model, turns[:half], earlier, own, halvings - 1)
            self._extract_part(by_model, turns[half:], [*earlier, *turns[:half]], own, halvings - 1)
            return
        kept = Keeper(self._store).keep(Extraction(extraction.candidates), turns)
        summary = handoff.update(self._store, turns, earlier, kept, extraction.handoff)
        self.kept += [*kept, Kept("handoff", summary)] if summary else kept
        self.ledger.mark(turns[0].conversation, ids, "done")

    def _extraction(
        self, by_model: model.Model | None, turns: Sequence[Turn], earlier: Sequence[Turn], repeated: list[Candidate]
    ) -> Extraction:
        if by_model is None:
            return Extraction((*rules.extract(turns, earlier).candidates, *repeated))
        so_far = handoff.so_far(self._store, turns[0].conversation)
        return extractor.extract(self._store, by_model, turns, earlier, so_far, repeated=repeated)
