"""Opening the ledger. A lost one is filled again from the hand-offs and the archive, so nothing is paid twice."""

from contextlib import closing

from memvault.capture import handoff, scripts
from memvault.capture.intake import archived
from memvault.capture.ledger import ASKED, Ledger
from memvault.index.filter import EVERYTHING
from memvault.system import files
from memvault.vault.archive import Archive
from memvault.vault.curation import handoffs
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.store import Store


def open_ledger(store: Store) -> closing[Ledger]:
    """The project's ledger, for a `with` block."""
    with files.lock(store.state / "ledger.lock"):
        ledger = Ledger(store.state)
        if not ledger.stamp("filled", ""):
            _fill(store, ledger)
            ledger.set_stamp("filled", "", "yes")
    return closing(ledger)


def _fill(store: Store, ledger: Ledger) -> None:
    """A hand-off names the last turn that was extracted. Archived turns after that one are due."""
    summaries = reversed(store.memories(EVERYTHING._replace(types=("summary",))))
    last_turns = {str(memory.source.get("conversation")): memory.source.get("turn") for memory in summaries}
    ledger.set_stamps("extracted", {conversation: str(turn) for conversation, turn in last_turns.items() if turn})
    for conversation in Archive(store).conversations():
        turns = archived(store, conversation)
        ledger.add(turns, "", "")
        was_forgotten = ForgottenMarks(store).has_id(handoffs.locate(store, conversation)[0])
        done = (
            turns
            if was_forgotten or not handoff.is_wanted(scripts.settled(turns, store.settings))
            else ledger.extracted_before_loss(turns)
        )
        ledger.mark(conversation, (turn.id for turn in done), "done")
    ledger.make_due(ledger.unfinished(), ASKED)
