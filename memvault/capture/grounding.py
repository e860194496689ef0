"""Check a model's memories against the dialogue. What the dialogue doesn't support is dropped or loses its force."""

import re
import unicodedata
from collections.abc import Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules.topics import content_words

_ELLIPSIS = re.compile(r"\[…\]|…+|\.{3,}")
_MEANINGLESS = re.compile(r"[\W_]+")
_SHORTEST_QUOTE = 6  # bytes; anything shorter is in most messages, and counts only as the whole of one
_LONGEST_RESPONSE = 200  # characters, for a message that takes its meaning from the reply before it


def ground(candidate: Candidate, turns: Sequence[Turn]) -> Candidate | None:
    """The candidate with the turn that it quotes, or None if it can't be kept.

    Pastes and tool output are no evidence. The assistant may be repeating a web page, so its words support no
    preference, pin, replacement or "forget".
    """
    quoted = [at for at, turn in enumerate(turns) if turn.kind != "task" and holds(turn.words, candidate.quote)]
    if not quoted:
        return None
    subject = content_words(f"{candidate.title} {candidate.body}")
    at = max(quoted, key=lambda at: (turns[at].role == "user", len(subject & _topic(turns, at)), at))
    turn = turns[at]
    candidate = candidate._replace(turn=turn)
    if turn.role == "user":
        if candidate.action == "forget" or subject & content_words(f"{turn.about} {turn.words}"):
            return candidate
        if subject & _topic(turns, at):  # an accepted proposal
            return candidate._replace(type=candidate.type.replace("preference", "decision"), pinned=False)
    if candidate.type == "preference" or candidate.action == "forget":
        return None
    if candidate.action == "supersedes":
        candidate = candidate._replace(action="new", targets=())
    return candidate._replace(pinned=False)


def holds(text: str, quote: str) -> bool:
    """Whether a quote is in a text, apart from case, spacing, punctuation, markup and marked omissions."""
    plain = _plain(text)
    pieces = [piece for piece in map(_plain, _ELLIPSIS.split(quote)) if piece]
    if not pieces or any(len(piece.encode()) < _SHORTEST_QUOTE for piece in pieces):
        return bool(pieces) and plain == "".join(pieces)
    position = 0
    for piece in pieces:
        position = plain.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True


def _plain(text: str) -> str:
    return _MEANINGLESS.sub("", unicodedata.normalize("NFKC", text.replace("&lt;", "<")).casefold())


def _topic(turns: Sequence[Turn], at: int) -> frozenset[str]:
    """What a turn is about: for a short response, that includes what it responds to."""
    turn = turns[at]
    replies = (earlier.text for earlier in reversed(turns[:at]) if earlier.kind == "reply")
    responds_to = next(replies, "") if turn.role == "user" and len(turn.words) <= _LONGEST_RESPONSE else ""
    return content_words(f"{responds_to} {turn.about} {turn.words}")
