"""From a reading of a source to turns that wait in the archive. Only what is new and was freely said gets in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memvault.archive import Archive
from memvault.capture import pauses
from memvault.capture.dialogue import Conversation, Turn
from memvault.capture.ledger import Ledger
from memvault.store import Store

_NOT_ALWAYS_READ = ("activity", "command", "commit", "mid-turn")


class News(NamedTuple):
    """What is new in one conversation."""

    conversation: str
    turns: list[Turn]
    parent: str = ""  # the conversation that the rest was copied from
    withheld: int = 0  # turns left out because capture was paused


class Intake:
    """Sifts conversations against the ledger."""

    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger

    def sift(self, conversations: Iterable[Conversation], paths: Iterable[str], since: str = "") -> list[News]:
        """The new turns of each conversation, from `since` on. Call it after reading `paths`, or a pause is missed."""
        for transcript, stamp, turns in list(pauses.withheld_turns(self._store, self._ledger, paths)):
            self._ledger.withhold(turns)
            self._ledger.set_stamp("withheld", transcript, stamp)
        periods = pauses.paused_periods(self._store)
        return [self._sift(conversation, since, periods) for conversation in conversations]

    def accept(self, news: Iterable[News], path: str) -> None:
        """Archive new turns and record them as waiting. A crash in between only repeats the first step."""
        for item in news:
            if item.turns:
                Archive(self._store).add(item.conversation, (turn.to_json() for turn in item.turns))
                self._ledger.add(item.turns, path, item.parent)

    def _sift(self, conversation: Conversation, since: str, periods: list[list[str]]) -> News:
        fresh, parent, withheld = [], "", 0
        extracted = len(self._ledger.extracted_before_loss(conversation.turns))
        turns = conversation.turns[extracted:]
        for turn, origin in zip(turns, self._origins(turns), strict=True):
            if origin is not None:
                parent = origin if origin != conversation.id else parent
            elif any(start <= turn.time < end for start, end in periods):
                withheld += 1
            elif not turn.time or turn.time >= since:
                fresh.append(turn)
        return News(conversation.id, fresh, parent, withheld)

    def _origins(self, turns: Sequence[Turn]) -> list[str | None]:
        """The conversation in which each turn was first read, if it has been.

        An earlier reading may have passed over some kinds of turn, or cut them otherwise. Those go with the next turn.
        """
        origins: list[str | None] = []
        for turn in reversed(turns):
            following = origins[-1] if origins and turn.kind in _NOT_ALWAYS_READ else None
            origins.append(self._ledger.known_from(turn) or following)
        return origins[::-1]


def archived(store: Store, conversation: str) -> list[Turn]:
    """A conversation's archived turns."""
    return list(map(Turn.from_json, Archive(store).turns(conversation)))
