"""Check a model's memories against the dialogue. What the dialogue doesn't support is dropped or loses its force."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import PASTE_OPEN, Turn
from memvault.capture.subjects import content_words
from memvault.text.commands import simple_commands, start_of

_ELLIPSIS = re.compile(r"\[…\]|…+|\.{3,}")
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,300}\)")
_CLAUSE_END = re.compile(r"[,.!\n，。！]")
_ADDRESS = re.compile(r"(?<=://)[\w.-]*\w")
_MEANINGLESS = re.compile(r"[\W_]+")
_SHORTEST_QUOTE = 6  # bytes; anything shorter is in most messages, and counts only as a whole clause
_SHORTEST_ERROR = 6  # bytes; less would match unrelated output
_LONGEST_RESPONSE = 200  # characters, for a message that takes its meaning from the reply before it


def ground(candidate: Candidate, turns: Sequence[Turn], findings: Collection[str] = ()) -> Candidate | None:
    """The candidate with the turn that it quotes, or None if it can't be kept.

    Logs are no evidence, and an error line supports only a gotcha. The assistant may be repeating a web page, so its
    words support no preference, pin or "forget", and replace only `findings`: memories that rest on its own words.
    """
    commands = (_command_that_occurred(command, turns) for command in candidate.commands)
    errors = tuple(piece for piece in candidate.errors if _error_occurred(piece, turns))
    candidate = candidate._replace(commands=tuple(dict.fromkeys(filter(None, commands))), errors=errors[:1])
    quoted = [at for at, turn in enumerate(turns) if holds(_quotable(turn, candidate), candidate.quote)]
    if not quoted:
        return _on_an_error(candidate, turns, findings)
    subject = _subject(candidate)
    at = max(quoted, key=lambda at: (turns[at].role == "user", len(subject & _topic(turns, at)), at))
    turn = turns[at]
    candidate = candidate._replace(turn=turn)
    if turn.role == "user" and holds(turn.words, candidate.quote):
        if candidate.action == "seen" or subject & content_words(f"{turn.about} {turn.words}"):
            return candidate
        if subject & _topic(turns, at):  # an accepted proposal
            return candidate._replace(type=candidate.type.replace("preference", "decision"), pinned=False)
        if candidate.action == "forget" and len(turn.words) <= _LONGEST_RESPONSE:  # "forget that"
            return candidate
    return _as_finding(candidate, findings)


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


def _as_finding(candidate: Candidate, findings: Collection[str]) -> Candidate | None:
    """What is left of a candidate that doesn't rest on the person's words."""
    if candidate.type == "preference" or candidate.action == "forget":
        return None
    if candidate.action == "supersedes":
        targets = tuple(id for id in candidate.targets if id in findings)
        candidate = candidate._replace(action="supersedes" if targets else "new", targets=targets)
    return candidate._replace(pinned=False)


def _on_an_error(candidate: Candidate, turns: Sequence[Turn], findings: Collection[str]) -> Candidate | None:
    """A gotcha that quotes an error line. It may name no host that only the error's text brought up."""
    quote = candidate.quote.removeprefix("failed: ")
    turn = next((turn for turn in reversed(turns) if any(holds(line, quote) for line in _error_lines(turn))), None)
    if turn is None or (candidate.type != "gotcha" and candidate.action != "seen"):
        return None
    done = " ".join(text for one in turns for text in (one.words, *(step.command for step in one.steps)))
    if any(address not in done for address in _ADDRESS.findall(candidate.body)):
        return None
    return _as_finding(candidate._replace(turn=turn, quote=quote), findings)


def _error_lines(turn: Turn) -> list[str]:
    return [*turn.errors, *(step.error for step in turn.steps if step.error)]


def _error_occurred(piece: str, turns: Sequence[Turn]) -> bool:
    """Whether this is in an error line that the agent met, or in one that the person brought."""
    texts = (text for turn in turns for text in ([turn.text] if turn.role == "user" else _error_lines(turn)))
    return len(piece.encode()) >= _SHORTEST_ERROR and any(piece.casefold() in text.casefold() for text in texts)


def _command_that_occurred(command: str, turns: Sequence[Turn]) -> str:
    """The command's start, if one that starts so was run, refused or named. Otherwise nothing."""
    start = next(map(start_of, simple_commands(command)), "")
    ran = (start_of(words) for turn in turns for step in turn.steps for words in simple_commands(step.command))
    named = (text for turn in turns for text in (turn.about, turn.words))
    pattern = re.compile(rf"(?<![\w-]){re.escape(start)}(?![\w-])", re.ASCII)
    return start if start and (any(map(pattern.match, ran)) or any(map(pattern.search, named))) else ""


def _plain(text: str) -> str:
    text = _LINK_TARGET.sub("]", text.replace("&lt;", "<"))
    return _MEANINGLESS.sub("", unicodedata.normalize("NFKC", text).casefold())


def _subject(candidate: Candidate) -> frozenset[str]:
    """A memory spells out names that the person gave in part, so their parts count too."""
    text = f"{candidate.title} {candidate.body}"
    return content_words(f"{text} {_MEANINGLESS.sub(' ', text)}")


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
