"""The worker: it reads queued transcripts, extracts what is due, and exits."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from memvault import llm
from memvault.capture import by_model, handoff, queue, repetition, rules, shell
from memvault.capture.by_model import chunks
from memvault.capture.candidates import Candidate, Kept
from memvault.capture.dialogue import Turn
from memvault.capture.intake import Intake
from memvault.capture.keeper import Keeper
from memvault.capture.ledger import LIVE, Ledger
from memvault.errors import BusyError, MemvaultError, explain
from memvault.system import files
from memvault.vault.sightings import Sightings
from memvault.vault.store import Store

_MOST_HALVINGS = 2
_HANDOFFS_PER_COMMIT = 100  # a commit takes longer as the vault grows, so a backfill must not make one for each


class Worker:
    """Capture's work on one project. All but `serve_urgent` needs the capture lock, so one process extracts at a time.

    Close it after use.
    """

    def __init__(self, store: Store, *, by_rules: bool = False) -> None:
        self.ledger = Ledger(store.state)
        self.intake = Intake(store, self.ledger)
        self.kept: list[Kept] = []
        self._sightings = Sightings(store.state)
        self._store = store
        self._by_rules = by_rules
        self._is_blocked = False  # the model failed for a reason that the next conversation would meet too

    def close(self) -> None:
        """Close the ledger and the sightings."""
        self.ledger.close()
        self._sightings.close()

    def serve_urgent(self) -> None:
        """Do what can't wait for a model or another worker: a "remember…" as its turn ends, and /clear's hand-off.

        The turns stay waiting, and each of these jobs is in the ordinary queue too, so a failure costs only time.
        """
        for job in queue.jobs(self._store, queue.URGENT):
            try:
                if job.transcript and self._store.is_on("capture"):
                    self._serve(job)
            except (MemvaultError, OSError) as error:
                self._store.log(f"capture: left to the worker: {explain(error)}")
            finally:
                job.file.unlink(missing_ok=True)

    def empty_queue(self) -> None:
        """Read every queued transcript and extract what is due, unless another worker is doing so.

        The queue is looked at again after the lock is released: a job added just before that found the lock taken.
        """
        while self._store.is_on("capture"):
            try:
                with self.locked(timeout=0):
                    jobs = self.read_queue()
                    may_retry = not jobs or any(job.final for job in jobs)  # the end of a turn alone retries nothing
                    self.extract(
                        due.id for due in self.ledger.due() if not due.failures or (may_retry and due.is_ready)
                    )
            except BusyError:
                return
            if not queue.jobs(self._store):
                return

    @contextmanager
    def locked(self, timeout: float) -> Iterator[None]:
        """Hold the capture lock, and tidy up afterwards. Raises BusyError if another worker keeps it."""
        with files.lock(self._store.state / "capture.lock", timeout):
            files.write_atomic(queue.backlog_marker(self._store), "", durable=False)  # first, in case this is killed
            yield
            self.tidy()

    def read_queue(self) -> list[queue.Job]:
        """Take in what the queued transcripts have gained. Returns the jobs that this finished."""
        jobs = queue.jobs(self._store)
        for transcript in dict.fromkeys(job.transcript for job in jobs):
            own = [job for job in jobs if job.transcript == transcript]
            if transcript:
                self._read(transcript, final=any(job.final for job in own), scripted=all(job.scripted for job in own))
            for job in own:
                job.file.unlink(missing_ok=True)
        return jobs

    def extract(self, conversations: Iterable[str]) -> None:
        """Extract these conversations' waiting turns. A failure leaves its conversation due, with the reason."""
        unsaved: dict[str, handoff.Progress] = {}
        try:
            for conversation in conversations:
                with self._noting_failure([conversation]):
                    if self._store.is_on("capture") and (progress := self._extract(conversation)):
                        unsaved[conversation] = progress
                if len(unsaved) == _HANDOFFS_PER_COMMIT:
                    self._finish(unsaved)
        finally:
            self._finish(unsaved)

    def tidy(self) -> None:
        """Apply retention, and leave the backlog marker only if something is still due."""
        self.intake.prune()
        shell.prune(self._store)
        if not self.ledger.stamp("dated", ""):
            handoff.date_undated(self._store)
            self.ledger.set_stamp("dated", "", "yes")
        if not self.ledger.due():
            queue.backlog_marker(self._store).unlink(missing_ok=True)

    @cached_property
    def _model(self) -> llm.Model | None:
        return None if self._by_rules else llm.for_store(self._store)

    def _serve(self, job: queue.Job) -> None:
        self.intake.follow(job.transcript, scripted=job.scripted)
        for conversation in self.ledger.unfinished(job.transcript):
            new, earlier = self.intake.batch(conversation)
            if not new:
                continue
            is_whole = job.final and self._model is None and not any(turn.scripted for turn in new)
            kept = self._keep((rules.extract if is_whole else rules.explicit_requests)(new, earlier), new)
            if job.final:
                handoff.save(self._store, [handoff.Progress(new, earlier, kept)])

    def _read(self, transcript: str, *, final: bool, scripted: bool) -> None:
        offset = self.intake.follow(transcript, scripted=scripted)
        waiting = {id: self.intake.waiting(id) for id in self.ledger.unfinished(transcript)}
        messages = {id: sum(turn.role == "user" for turn in turns) for id, turns in waiting.items()}
        due = [id for id, count in messages.items() if final or count >= self._store.settings.min_turns]
        self.ledger.make_due(due, LIVE)
        queue.note_read(self._store, transcript, offset, sum(count for id, count in messages.items() if id not in due))

    def _extract(self, conversation: str) -> handoff.Progress | None:
        """Extract a conversation. What the rules extracted is returned, and is done only once its hand-off is saved."""
        waiting = self.ledger.waiting(conversation)
        new, earlier = self.intake.batch(conversation)
        if scripted := [turn for turn in new if turn.scripted]:
            self._keep(rules.explicit_requests(scripted, earlier), scripted)
        new, earlier = ([turn for turn in turns if not turn.scripted] for turns in (new, earlier))
        if not (any(turn.role == "user" for turn in (*earlier, *new)) and any(turn.text for turn in new)):
            new = []
        self.ledger.mark(conversation, waiting - {turn.id for turn in new}, "done")
        if not new:
            self.ledger.finish(conversation)
        elif self._model is None or chunks.is_trivial([*earlier, *new]):
            repeated = repetition.learn(self._store, self._sightings, new, earlier)
            return handoff.Progress(new, earlier, self._keep([*rules.extract(new, earlier), *repeated], new))
        elif not self._is_blocked and self._ask(self._model, new, earlier):
            self.ledger.finish(conversation)
        return None

    def _ask(self, model: llm.Model, new: list[Turn], earlier: list[Turn]) -> bool:
        """Have the model extract new turns. Each part is saved before the next. False if capture was paused."""
        for scope in {"private", self._store.settings.capture_scope}:
            self._store.vault(scope).commit_hand_edits()  # a vault that can't be written fails before a call is paid
        repeated = repetition.learn(self._store, self._sightings, new, earlier)
        parts = [(part, _MOST_HALVINGS) for part in chunks.split(new, chunks.part_tokens(self._store.settings))]
        while parts and self._store.is_on("capture"):
            turns, halvings = parts.pop(0)
            try:
                candidates, written = by_model.extract(self._store, model, turns, earlier, repeated)
            except (llm.TruncatedError, llm.CapReachedError):
                if not halvings or len(turns) < 2 or chunks.size(turns) < chunks.SMALL_PART_TOKENS:
                    raise
                half = len(turns) // 2
                parts[:0] = (turns[:half], halvings - 1), (turns[half:], halvings - 1)
                continue
            self._complete([handoff.Progress(turns, earlier, self._keep(candidates, turns), written)])
            earlier = [*earlier, *turns]
        return not parts

    def _keep(self, candidates: Iterable[Candidate], turns: Sequence[Turn]) -> list[Kept]:
        kept = Keeper(self._store, self._sightings).keep(candidates, turns)
        self.kept += kept
        return kept

    def _complete(self, extracted: Sequence[handoff.Progress]) -> None:
        """Save the hand-offs after these turns, and mark the turns as done."""
        self.kept += (Kept("handoff", memory) for memory in handoff.save(self._store, extracted))
        for progress in extracted:
            self.ledger.mark(progress.turns[0].conversation, (turn.id for turn in progress.turns), "done")

    def _finish(self, unsaved: dict[str, handoff.Progress]) -> None:
        batch = unsaved.copy()
        unsaved.clear()
        with self._noting_failure(batch):
            self._complete(list(batch.values()))
            for conversation in batch:
                self.ledger.finish(conversation)

    @contextmanager
    def _noting_failure(self, conversations: Iterable[str]) -> Iterator[None]:
        """Whatever fails, the other conversations go on, and `status` says why these stay queued."""
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, MemvaultError | OSError)
            problem = explain(error) if is_expected else f"an unexpected {error!r}: please report it"
            problem = self._store.scanner.redact(problem)
            is_unpaid = isinstance(error, llm.ModelError) and not error.billed
            self._is_blocked |= is_unpaid or isinstance(error, llm.TimedOutError)
            wait = error.retry_after if isinstance(error, llm.ModelError) else 0
            for id in conversations:
                self.ledger.fail(id, problem, paid=not is_unpaid and self._model is not None, retry_after=wait)
                self._store.log(f"capture: {id} stays queued: {problem}")
