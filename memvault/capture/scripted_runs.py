"""Telling a scripted run, such as `claude -p`, from a conversation. A script's prompt states nobody's wishes."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from memvault.capture.dialogue import Turn
from memvault.system.config import Settings

_TIME_TO_TYPE = range(10, 3600)  # seconds between a reply and the next prompt
_FOLLOW_UPS = 2


def judged(turns: Sequence[Turn], settings: Settings) -> list[Turn]:
    """A conversation's turns, without the `scripted` mark if the user opts such runs in or a person is at the keys."""
    scripted = [turn for turn in turns if turn.scripted]
    if scripted and (settings.capture_scripted or _is_attended(scripted)):
        return [turn._replace(scripted=False) for turn in turns]
    return list(turns)


def _is_attended(turns: Sequence[Turn]) -> bool:
    """Some hosts run `claude -p` for a person, who answers questions, or reads each reply and says something new."""
    follow_ups = {
        turn.text
        for before, turn in pairwise(turns)
        if turn.kind == "prompt" and before.role == "assistant" and _seconds_between(before, turn) in _TIME_TO_TYPE
    }
    return len(follow_ups - {turns[0].text}) >= _FOLLOW_UPS or any(turn.kind == "answer" for turn in turns)


def _seconds_between(first: Turn, second: Turn) -> int:
    if not (first.time and second.time):
        return 0
    return int((datetime.fromisoformat(second.time) - datetime.fromisoformat(first.time)).total_seconds())
