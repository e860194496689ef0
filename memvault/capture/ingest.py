"""Capture that a person asks for: from files, from the client's past conversations, or again from the archive."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from memvault.capture import backfill, drafts, queue, rules, scripted_runs
from memvault.capture.candidates import Kept
from memvault.capture.dialogue import Turn
from memvault.capture.intake import Intake, archived
from memvault.capture.ledger import ASKED, Ledger, reasons
from memvault.capture.plan import Plan, Source, estimate
from memvault.capture.sources import read_file, read_stream
from memvault.capture.worker import Worker
from memvault.errors import InvalidInputError, NotFoundError
from memvault.memory.record import Memory
from memvault.vault.archive import Archive
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.capture.facade import Progress

_LOCK_WAIT = 900  # seconds; a worker may be in the middle of a slow call


class Report(NamedTuple):
    """What an ingest did. `pending` conversations stay queued, for the reasons among `problems`."""

    kept: list[Kept]
    pending: int
    problems: list[str]


def plan_sources(store: Store, given: Iterable[Path | BinaryIO]) -> Plan:
    """A plan for files and streams. One that can't be read costs only itself."""
    store.require_project()
    sources, problems = [], []
    for item in given:
        try:
            reading = read_file(item, store.scanner) if isinstance(item, Path) else read_stream(item, store.scanner)
        except InvalidInputError as error:
            problems.append(str(error))
        else:
            path = str(item.absolute()) if isinstance(item, Path) else ""
            sources.append(Source(path, reading.conversations, reading.skipped))
    return _plan(store, sources, problems)


def plan_backfill(store: Store, progress: "Progress", agents: Iterable[str]) -> Plan:
    """A plan for the project's transcripts that changed since the last backfill."""
    roots = backfill.roots(store)
    signatures = backfill.unread(store, roots, agents)
    sources = []
    with progress(list(signatures), "Reading") as items:
        for file in items:
            try:
                reading = read_file(file, store.scanner)
            except InvalidInputError as error:  # such as the stub that the client leaves of an empty conversation
                store.log(f"backfill: {error}")
                continue
            own = tuple(found for found in reading.conversations if backfill.belongs(store, found, roots))
            sources.append(Source(str(file), own, reading.skipped, signatures[file] if own else ""))
    return _plan(store, sources, [])._replace(unattended=True)


def plan_again(store: Store, prefixes: Sequence[str]) -> Plan:
    """A plan to extract archived conversations once more."""
    store.require_project()
    known = Archive(store).conversations()
    if missing := [prefix for prefix in prefixes if not any(id.startswith(prefix) for id in known)]:
        raise NotFoundError(f"no archived conversation has the id {missing[0]!r}: `search --dialogue` shows the ids")
    turns = [tuple(archived(store, id)) for id in known if id.startswith(tuple(prefixes) or "")]
    return Plan((), tuple(turns), estimate(store, _unscripted(store, turns)), again=True)


def preview(store: Store, plan: Plan) -> list[Memory]:
    """The memories that `rules` proposes for a plan."""
    return [
        drafts.draft(store, candidate, candidate.turn or turns[-1])
        for turns in _unscripted(store, plan.new_turns)
        for candidate in rules.extract(turns)
        if candidate.action != "forget"
    ]


def run(store: Store, plan: Plan, progress: "Progress", *, by_rules: bool = False) -> Report:
    """Archive a plan's turns, then extract everything that is due."""
    store.require_project()
    if not store.is_on("capture"):
        raise InvalidInputError("capture is off: run `memvault resume`, or unset MEMVAULT_DISABLE")
    with closing(Worker(store, by_rules=by_rules)) as worker, worker.locked(_LOCK_WAIT):
        worker.read_queue()
        _enter(worker, plan)
        due = [entry for entry in worker.ledger.due() if entry.is_ready or not plan.unattended]
        if by_rules:  # a live conversation is left to the chosen extractor
            due = [entry for entry in due if entry.due == ASKED]
        with progress([entry.id for entry in due], "Extracting") as conversations:
            worker.extract(conversations)
        left = worker.ledger.due()
    if queue.jobs(store) or (by_rules and left):  # their workers found the lock taken
        queue.wake(store)
    kept = {(item.outcome, item.memory.id): item for item in worker.kept}
    return Report(list(kept.values()), len(left), [*plan.problems, *reasons(left)])


def _plan(store: Store, sources: list[Source], problems: list[str]) -> Plan:
    with closing(Ledger(store.state)) as ledger:
        intake, conversations = Intake(store, ledger), (found for source in sources for found in source.conversations)
        news = intake.sift(conversations, (source.path for source in sources))
        ids = [*(item.conversation for item in news), *(entry.id for entry in ledger.due())]
        turns = {id: intake.waiting(id) for id in ids}
    counted: set[tuple[str, str]] = set()  # a fork and its original may both be among the sources
    for item in news:
        turns[item.conversation] += [turn for turn in item.turns if (turn.id, turn.text) not in counted]
        counted.update((turn.id, turn.text) for turn in item.turns)
    new = [tuple(listed) for listed in turns.values() if listed]
    ahead = estimate(store, _unscripted(store, new), sum(item.withheld for item in news))
    return Plan(tuple(sources), tuple(new), ahead, tuple(problems))


def _unscripted(store: Store, conversations: Iterable[Sequence[Turn]]) -> list[tuple[Turn, ...]]:
    judged = (scripted_runs.judged(turns, store.settings) for turns in conversations)
    return list(filter(None, (tuple(turn for turn in turns if not turn.scripted) for turns in judged)))


def _enter(worker: Worker, plan: Plan) -> None:
    """Sift again, since a worker may have read the same turns after the plan was made."""
    ledger = worker.ledger
    for turns in plan.new_turns if plan.again else ():
        ledger.add(turns, "", "")
        ledger.mark(turns[0].conversation, (turn.id for turn in turns), "waiting")
        ledger.make_due([turns[0].conversation], ASKED)
    for source in plan.sources:
        worker.intake.accept(worker.intake.sift(source.conversations, [source.path]), source.path)
        ledger.make_due([found.id for found in source.conversations if ledger.waiting(found.id)], ASKED)
        if source.signature:
            ledger.set_stamp("backfill", source.path, source.signature)
