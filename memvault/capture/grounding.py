"""Check a model's memories against the dialogue. What the dialogue doesn't support is dropped or loses its force."""

import re
import unicodedata
from collections.abc import Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import PASTE_OPEN, Turn
from memvault.capture.rules.topics import content_words

_ELLIPSIS = re.compile(r"\[…\]|…+|\.{3,}")
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,300}\)")
_CLAUSE_END = re.compile(r"[,.!\n，。！]")
_MEANINGLESS = re.compile(r"[\W_]+")
_SHORTEST_QUOTE = 6  # bytes; anything shorter is in most messages, and counts only as a whole clause
_LONGEST_RESPONSE = 200  # characters, for a message that takes its meaning from the reply before it


def ground(candidate: Candidate, turns: Sequence[Turn]) -> Candidate | None:
    """The candidate with the turn that it quotes, or None if it can't be kept.

    Logs and tool output are no evidence. The assistant may be repeating a web page, so its words support no
    preference, pin, replacement or "forget".
    """
    quoted = [at for at, turn in enumerate(turns) if holds(_quotable(turn, candidate), candidate.quote)]
    if not quoted:
        return None
    subject = _subject(candidate)
    at = max(quoted, key=lambda at: (turns[at].role == "user", len(subject & _topic(turns, at)), at))
    turn = turns[at]
    candidate = candidate._replace(turn=turn)
    if turn.role == "user" and holds(turn.words, candidate.quote):
        if subject & content_words(f"{turn.about} {turn.words}"):
            return candidate
        if subject & _topic(turns, at):  # an accepted proposal
            return candidate._replace(type=candidate.type.replace("preference", "decision"), pinned=False)
        if candidate.action == "forget" and len(turn.words) <= _LONGEST_RESPONSE:  # "forget that"
            return candidate
    if candidate.type == "preference" or candidate.action == "forget":
        return None
    if candidate.action == "supersedes":
        candidate = candidate._replace(action="new", targets=())
    return candidate._replace(pinned=False)


def is_persons_word(candidate: Candidate, turn: Turn) -> bool:
    """Whether the person said this, or gave it a bare "yes". Only then may it replace what it contradicts."""
    said = content_words(f"{turn.about} {turn.words}")
    return turn.role == "user" and (not said or bool(said & _subject(candidate)))


def holds(text: str, quote: str) -> bool:
    """Whether a quote is in a text, apart from case, spacing, punctuation, markup and marked omissions."""
    plain = _plain(text)
    pieces = [piece for piece in map(_plain, _ELLIPSIS.split(quote)) if piece]
    if not pieces or any(len(piece.encode()) < _SHORTEST_QUOTE for piece in pieces):
        return bool(pieces) and "".join(pieces) in (plain, *map(_plain, _CLAUSE_END.split(text)))
    position = 0
    for piece in pieces:
        position = plain.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True


def _plain(text: str) -> str:
    text = _LINK_TARGET.sub("]", text.replace("&lt;", "<"))
    return _MEANINGLESS.sub("", unicodedata.normalize("NFKC", text).casefold())


def _subject(candidate: Candidate) -> frozenset[str]:
    return content_words(f"{candidate.title} {candidate.body}")


def _quotable(turn: Turn, candidate: Candidate) -> str:
    """The speaker's own words and, for a decision, a pasted document that they said something about."""
    if turn.kind == "task":
        return ""
    return turn.text if candidate.type == "decision" and turn.words and f"{PASTE_OPEN}# " in turn.text else turn.words


def _topic(turns: Sequence[Turn], at: int) -> frozenset[str]:
    """What a turn is about. For a short response to a question, that includes the reply that asked it."""
    turn = turns[at]
    reply = next((earlier.text for earlier in reversed(turns[:at]) if earlier.kind == "reply"), "")
    responds = turn.role == "user" and len(turn.words) <= _LONGEST_RESPONSE and not set("?？").isdisjoint(reply)
    return content_words(f"{reply if responds else ''} {turn.about} {turn.words}")
