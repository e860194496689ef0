"""The extractor that needs no model. It reads English and Chinese, and prefers silence to junk."""

from collections.abc import Iterator, Sequence

from memvault.capture.candidates import Candidate, Extraction, Handoff
from memvault.capture.dialogue import PASTE_OPEN, Turn
from memvault.capture.rules.findings import findings, open_tasks
from memvault.capture.rules.handoff import updated_handoff
from memvault.capture.rules.proposals import from_response
from memvault.capture.rules.remarks import remarks
from memvault.capture.rules.requests import requests
from memvault.capture.rules.reversals import Ledger
from memvault.capture.rules.sentences import bare, sentences
from memvault.capture.rules.statements import statements
from memvault.capture.rules.topics import content_words

__all__ = ["explicit_requests", "extract"]

_TASK_LENGTH = 500
_TASK_LASTS = 6  # prompts


def extract(turns: Sequence[Turn], earlier: Sequence[Turn] = (), handoff: Handoff | None = None) -> Extraction:
    """What is worth keeping from `turns`, and the hand-off brought up to date.

    `earlier` turns were extracted before. They yield nothing themselves, but hold the proposals that a "yes" accepts
    and the decisions that a new turn overturns.
    """
    ledger = _review(turns, earlier)
    return Extraction(tuple(ledger.new()), updated_handoff(handoff, [*earlier, *turns], ledger))


def explicit_requests(turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """Only what the person asked to have remembered or forgotten."""
    return [candidate for candidate in _review(turns, earlier).new() if candidate.explicit]


def _review(turns: Sequence[Turn], earlier: Sequence[Turn]) -> Ledger:
    ledger = Ledger(new_turns={turn.id for turn in turns})
    dialogue = [turn for turn in (*earlier, *turns) if turn.kind != "task"]
    has_person = any(turn.role == "user" for turn in dialogue)  # a subagent's findings are its parent's to report
    replies: list[Turn] = []
    asked: list[str] = []
    for turn in dialogue if has_person else ():
        if turn.kind == "todos":
            ledger.replace_tasks(turn, open_tasks(turn))
        if turn.role == "assistant":
            replies.append(turn)
            continue
        ledger.enter_all(findings(replies, asked, _task(asked)))
        last_reply = next((reply for reply in reversed(replies) if reply.kind == "reply"), None)
        ledger.hear(turn, list(_from_person(turn, last_reply, _task(asked))))
        if turn.kind == "prompt":
            asked.append(turn.text)
        replies = []
    ledger.enter_all(findings(replies, asked, _task(asked)))
    return ledger


def _task(asked: Sequence[str]) -> str:
    """The opening request, while it is recent enough to be what the talk is about."""
    opening = asked[0][:_TASK_LENGTH].partition(PASTE_OPEN)[0] if 0 < len(asked) <= _TASK_LASTS else ""
    return next((claim for claim in map(bare, sentences(opening)) if len(content_words(claim)) > 1), "")


def _from_person(turn: Turn, last_reply: Turn | None, task: str) -> Iterator[Candidate]:
    """Requests, responses and statements in the order they were said. Each sentence counts once."""
    found = list(requests(turn, last_reply))
    taken = [candidate.quote for candidate in found]
    for candidate in from_response(turn, last_reply):
        if not any(candidate.quote in quote or quote in candidate.quote for quote in taken):
            found.append(candidate)
    found += statements(turn, skip=[candidate.quote for candidate in found])
    found += remarks(turn, last_reply, task, skip=[candidate.quote for candidate in found])
    yield from sorted(found, key=lambda candidate: turn.text.find(candidate.quote))
