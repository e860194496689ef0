"""What can't wait for a model or a busy worker: a "remember…" as its turn ends, and the hand-off after /clear.

It takes no capture lock and calls no model. The turns stay waiting, and their extraction finds the same things known.
"""

from memvault.capture import handoff, queue, rules
from memvault.capture.candidates import Extraction
from memvault.capture.intake import Intake
from memvault.capture.keeper import Keeper
from memvault.capture.recovery import open_ledger
from memvault.errors import MemvaultError, explain
from memvault.vault.store import Store


def serve(store: Store) -> None:
    """Deal with the urgent jobs. A failure costs only time, since each has an ordinary job as well."""
    for job in queue.jobs(store, queue.URGENT):
        try:
            if job.transcript and store.is_on("capture"):
                _serve(store, job)
        except (MemvaultError, OSError) as error:
            store.log(f"capture: left to the worker: {store.scanner.redact(explain(error))}")
        finally:
            job.file.unlink(missing_ok=True)


def _serve(store: Store, job: queue.Job) -> None:
    with open_ledger(store) as ledger:
        intake = Intake(store, ledger)
        news = {item.conversation: item for item in intake.read(job)[0]}
        for item in news.values():
            intake.take_back(item)
        batches = [intake.batch(id, news.get(id)) for id in dict.fromkeys([*news, *ledger.unfinished(job.transcript)])]
    for new, earlier in batches:
        if not new:
            continue
        by_rules = job.final and store.settings.extractor == "rules" and not any(turn.scripted for turn in new)
        found = rules.extract(new, earlier).candidates if by_rules else rules.explicit_requests(new, earlier)
        kept = Keeper(store).keep(Extraction(tuple(found)), new)
        if job.final:
            handoff.update(store, new, earlier, kept)
