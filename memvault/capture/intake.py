"""Putting turns into the archive to await extraction: only those that are new, and were said with capture on."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memvault.capture import handoff, pauses, queue, scripted_runs, withholding
from memvault.capture.dialogue import Dialogue, Reading, Turn
from memvault.capture.drafts import ORIGIN
from memvault.capture.ledger import ASKED, Ledger
from memvault.capture.sources import read_file
from memvault.errors import MemvaultError
from memvault.index.filter import EVERYTHING
from memvault.secrets import Masker
from memvault.system import files, projects
from memvault.system.checkout import find_repository
from memvault.system.visits import Visits
from memvault.vault.archive import Archive
from memvault.vault.curation import handoffs
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.sightings import open_sightings
from memvault.vault.store import Store

_LOCK_WAIT = 600  # seconds
_NOT_ALWAYS_READ = ("activity", "command", "commit", "mid-turn")  # kinds that earlier versions passed over


class NewTurns(NamedTuple):
    """What is new in one conversation."""

    conversation: str
    turns: list[Turn]
    parent: str = ""  # the conversation that the rest was copied from
    withheld: int = 0  # turns left out because capture was paused
    undone: frozenset[str] = frozenset()  # ids of the turns that were taken back, whenever they were read


class Intake:
    """Keeps the archive and the ledger in step. A lost ledger is filled again, so that nothing is paid for twice."""

    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger
        self._lock_file = store.state / "intake.lock"  # an urgent job is read beside the worker
        self._submodules: dict[str, bool] = {}
        with files.lock(self._lock_file, _LOCK_WAIT):
            if not ledger.stamp("filled", ""):
                self._fill_ledger()

    def follow(self, transcript: str, *, scripted: bool) -> int:
        """Accept what a live transcript has gained since it was last read. Returns how far it has now been read."""
        store, ledger = self._store, self._ledger
        with files.lock(self._lock_file, _LOCK_WAIT):
            offset, masked = int(ledger.stamp("read", transcript) or 0), ledger.stamp("masked", transcript).split()
            try:
                reading = read_file(Path(transcript), store.scanner, offset, masked)
                conversations = map(self._about_this_project, reading.conversations)
                news = self.sift(conversations, [transcript], store.require_project().since)
            except Exception as error:  # or the job would block the queue for ever
                if queue.size_of(transcript):
                    store.log(f"capture: a transcript wasn't read: {error!r}")
                return offset
            if offset and set(reading.masked) - set(masked):
                self._mask_archived(reading)
            if scripted:  # older clients say so only to their hooks
                news = [item._replace(turns=[turn._replace(scripted=True) for turn in item.turns]) for item in news]
            self.accept(news, transcript)
            ledger.set_stamp("masked", transcript, " ".join(reading.masked))
            ledger.set_stamp("read", transcript, str(reading.offset))
        return reading.offset

    def sift(self, conversations: Iterable[Dialogue], paths: Iterable[str], since: str = "") -> list[NewTurns]:
        """The new turns of each conversation, from `since` on.

        `paths` are the files that they are from. Read those first, or a pause that begins meanwhile is missed.
        """
        for transcript, stamp, turns in list(withholding.withheld_turns(self._store, self._ledger, paths)):
            self._ledger.withhold(turns)
            self._ledger.set_stamp("withheld", transcript, stamp)
        periods = pauses.paused_periods(self._store)
        return [self._sift(conversation, since, periods) for conversation in conversations]

    def accept(self, news: Iterable[NewTurns], path: str) -> None:
        """Archive new turns and record them as waiting. A crash in between only repeats the first step."""
        for item in news:
            if item.undone:
                self._take_back(item.conversation, item.undone)
            if item.turns:
                Archive(self._store).add(item.conversation, (turn.to_json() for turn in item.turns))
                self._ledger.add(item.turns, path, item.parent)

    def waiting(self, conversation: str) -> list[Turn]:
        """The archived turns that await extraction."""
        ids = self._ledger.waiting(conversation)
        return [turn for turn in archived(self._store, conversation) if turn.id in ids] if ids else []

    def batch(self, conversation: str) -> tuple[list[Turn], list[Turn]]:
        """The turns to extract, and those before them. A turn that gave a forgotten memory is in neither."""
        waiting, parent = self._ledger.waiting(conversation), self._ledger.parent(conversation)
        own = archived(self._store, conversation)
        copied = [turn for turn in archived(self._store, parent) if turn.time <= own[0].time] if parent and own else []
        forgotten = ForgottenMarks(self._store)
        turns = [
            turn
            for turn in scripted_runs.judged(copied + own, self._store.settings)
            if not forgotten.has_turn(turn.conversation, turn.id)
        ]
        is_new = [turn.conversation == conversation and turn.id in waiting for turn in turns]
        first = is_new.index(True) if any(is_new) else len(turns)
        return [turn for turn, new in zip(turns, is_new, strict=True) if new], turns[:first]

    def prune(self) -> None:
        """Remove the conversations that are past retention, unless they await extraction."""
        with files.lock(self._lock_file, _LOCK_WAIT):
            Archive(self._store).prune(self._store.settings.retention_days, keep=self._ledger.unfinished())

    def _fill_ledger(self) -> None:
        """A hand-off names the last turn that was extracted. Archived turns after that one are due."""
        store, ledger, forgotten = self._store, self._ledger, ForgottenMarks(self._store)
        for summary in reversed(store.memories(EVERYTHING._replace(types=("summary",)))):
            ledger.set_stamp("extracted", summary.origin("conversation"), summary.origin("turn"))
        for conversation in Archive(store).conversations():
            turns = archived(store, conversation)
            ledger.add(turns, "", "")
            is_wanted = handoff.is_wanted(scripted_runs.judged(turns, store.settings))
            if is_wanted and not forgotten.has_id(handoffs.locate(store, conversation)[0]):
                turns = turns[: self._extracted_before_loss(conversation, turns)]
            ledger.mark(conversation, (turn.id for turn in turns), "done")
        ledger.make_due(ledger.unfinished(), ASKED)
        ledger.set_stamp("filled", "", "yes")

    def _extracted_before_loss(self, conversation: str, turns: Sequence[Turn]) -> int:
        """How many of a conversation's opening turns were extracted under a ledger that is gone."""
        last = self._ledger.stamp("extracted", conversation)
        return next((count for count, turn in enumerate(turns, 1) if turn.id == last), 0)

    def _take_back(self, conversation: str, ids: frozenset[str]) -> None:
        """Blank the undone turns that are in the archive, and delete the private memories drawn from them.

        They are not marked as forgotten, since the person often says much the same again.
        """
        store = self._store
        undone = (turn for turn in archived(store, conversation) if turn.id in ids)
        if blanks := [Turn(turn.id, "assistant", "activity", "", turn.time, conversation) for turn in undone]:
            Archive(store).add(conversation, (turn.to_json() for turn in blanks))
        with open_sightings(store.state) as sightings:
            sightings.drop(conversation, ids)
        own = EVERYTHING._replace(scopes=("private",), conversation=conversation, handoffs=False)
        try:
            with store.vault("private").change("Drop what was said in undone turns", ORIGIN) as change:
                drawn = [memory for memory in store.memories(own) if memory.origin("turn") in ids]
                drawn = [memory for memory in drawn if not memory.updated]  # one that was edited is the person's now
                for memory in drawn:
                    change.remove(memory.path, memory.id)
            handoffs.withdraw(store, drawn, ORIGIN)
        except MemvaultError as error:  # the new turns must still get in
            store.log(f"capture: memories from undone turns weren't dropped: {error}")

    def _mask_archived(self, reading: Reading) -> None:
        """Mask, in the turns of earlier readings, the values that this one showed to be secrets."""
        again = Masker(self._store.scanner, reading.masked).again
        for conversation in reading.conversations:
            turns = archived(self._store, conversation.id)
            if changed := [masked for turn in turns if (masked := turn.through(again)) != turn]:
                Archive(self._store).add(conversation.id, (turn.to_json() for turn in changed))

    def _about_this_project(self, conversation: Dialogue) -> Dialogue:
        """A conversation launched above several checkouts gives each project the exchanges that touched it."""
        visits = Visits.find(self._store.home, conversation.id)
        if visits is None:
            return conversation
        turns = conversation.turns
        starts = [at for at, turn in enumerate(turns) if at == 0 or turn.kind in ("prompt", "command")]
        exchanges = (turns[start:end] for start, end in pairwise([*starts, len(turns)]))
        own = (found for found in exchanges if visits.project_during(found[0].time, found[-1].time) == self._store.name)
        checkout = next(
            (place for record, place in visits.places(self._store.home) if record == self._store.record), None
        )
        branch = checkout.branch if checkout else ""
        return conversation._replace(turns=tuple(turn._replace(branch=branch) for found in own for turn in found))

    def _is_in_submodule(self, folder: str) -> bool:
        """In a submodule, a transcript names that one's branch instead of the project's."""
        if folder not in self._submodules:
            around = projects.locate(self._store.home, Path(folder))[1] if folder else None
            own = find_repository(Path(folder).resolve()) if around else None
            self._submodules[folder] = bool(around and own and own.root != around.root)
        return self._submodules[folder]

    def _sift(self, conversation: Dialogue, since: str, periods: list[tuple[str, str]]) -> NewTurns:
        fresh, parent, withheld = [], "", 0
        turns = conversation.turns[self._extracted_before_loss(conversation.id, conversation.turns) :]
        for turn, origin in zip(turns, self._origins(turns), strict=True):
            if origin is not None:
                parent = origin if origin != conversation.id else parent
            elif any(start <= turn.time < end for start, end in periods):
                withheld += 1
            elif not turn.time or turn.time >= since:
                fresh.append(turn._replace(branch="") if self._is_in_submodule(turn.cwd) else turn)
        return NewTurns(conversation.id, fresh, parent, withheld, frozenset(turn.id for turn in conversation.undone))

    def _origins(self, turns: Sequence[Turn]) -> list[str | None]:
        """The conversation in which each turn was first read, if it has been.

        A turn that an earlier version would have passed over counts as read if the turn after it was.
        """
        origins: list[str | None] = []
        for turn in reversed(turns):
            following = origins[-1] if origins and turn.kind in _NOT_ALWAYS_READ else None
            origins.append(self._ledger.known_from(turn) or following)
        return origins[::-1]


def archived(store: Store, conversation: str) -> list[Turn]:
    """A conversation's archived turns."""
    return list(map(Turn.from_json, Archive(store).turns(conversation)))
