"""The extractor that needs no model. It keeps only what is plainly laid down, in English or Chinese."""

from collections.abc import Sequence
from itertools import chain

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules.answers import answers
from memvault.capture.rules.corrections import corrections
from memvault.capture.rules.reasons import reasons
from memvault.capture.rules.requests import requests
from memvault.capture.rules.reversals import Settled
from memvault.capture.rules.statements import listed, statements

_MOST_ANSWERS = 4  # more are an interview for a specification, whose details are no lasting design


def extract(turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """What is worth keeping from `turns`.

    `earlier` turns were extracted before. They yield nothing themselves, but hold the proposal that a "yes" accepts
    and the decisions that a new turn overturns.
    """
    dialogue = (*earlier, *turns)
    if not any(turn.role == "user" for turn in dialogue):  # a subagent's findings are its parent's to report
        return []
    if sum(turn.kind == "answer" for turn in dialogue) > _MOST_ANSWERS:
        dialogue = tuple(turn._replace(about="") if turn.kind == "answer" else turn for turn in dialogue)
    settled = Settled(turns)
    last_reply, changed = None, dict[str, None]()
    for turn in dialogue:
        if turn.role == "user" and turn.kind != "command":
            settled.hear(turn, _from_person(turn, last_reply))
            last_reply = None
        elif turn.kind == "commit":
            for found in reasons(turn, list(changed)):
                settled.add_reason(found)
        elif turn.kind == "reply":
            last_reply = turn
        changed |= dict.fromkeys(turn.files)
    return settled.new()


def explicit_requests(turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """Only what the person asked to have remembered or forgotten."""
    return [candidate for candidate in extract(turns, earlier) if candidate.explicit]


def _from_person(turn: Turn, last_reply: Turn | None) -> list[Candidate]:
    """What one message lays down, in the order it was said. Each sentence counts once."""
    found = list(requests(turn, last_reply))
    readers = {"answer": [answers(turn, last_reply)], "note": [listed(turn), statements(turn)]}
    for other in chain(*readers.get(turn.kind, [answers(turn, last_reply), corrections(turn), statements(turn)])):
        if not any(other.quote in taken.quote or taken.quote in other.quote for taken in found):
            found.append(other)
    return sorted(found, key=lambda candidate: turn.text.find(candidate.quote))
