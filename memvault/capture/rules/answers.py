"""Answers that settle a lasting question of design."""

from collections.abc import Iterator

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.subjects import content_words
from memvault.capture.wording import UNSURE, candidate, cue, is_question, plain
from memvault.text import one_line
from memvault.text.sentences import sentences

_DESIGN = cue(r"\b(?:should|shall)\b|\A(?:which|where)\b", r"[应應][该該]|怎[么麼]|如何|哪[个個种種裡里]|[还還]是")
# These are about the work at hand, and say nothing next week.
_PROCEDURE = cue(
    r"\b(?:i|me|this|these|that|those|it|now|first|next|proceed|ready|commit\w*|push\w*|pr|merge|branch|plan|fix\w*)\b",
    r"我|[这這]|[现現]在|接下[来來]|先|[继繼][续續]|提交|分支|修[复復]|[处處]理",
)
# These choose nothing, or mean nothing without the options.
_NO_CHOICE = cue(r"\b(?:i|you|both|all|none|either|other|option)\b", r"[我你都]|[选選][项項]")
_YES = cue(r"\A(?:yes|yep|yeah|sure|ok(?:ay)?|sounds good|do it|好的?|可以|行|是的|[对對])(?:,? please)?\W*\Z")
_PROPOSAL = cue(
    r"\A(?:shall|should) (?:i|we) (?P<what>(?:use|store|adopt|keep|move) (?!.*\bor\b).+\b(?:as|for|in|to)\b.+)\?\Z",
    r"\A(?:要不要|是否)(?P<zh>(?:改用|使用|[采採]用)(?!.*[还還]是).+)[？?]\Z",
)
_LONGEST_ANSWER = 100


def answers(turn: Turn, last_reply: Turn | None) -> Iterator[Candidate]:
    """The option chosen in a dialog, or a plain "yes" to a proposal that the reply ended with."""
    said = plain(turn.words).removesuffix(" (Recommended)")
    if turn.kind == "answer":
        is_lasting = _DESIGN.search(turn.about) and not _PROCEDURE.search(turn.about)
        is_firm = len(said) <= _LONGEST_ANSWER and not (
            is_question(said) or UNSURE.search(said) or _NO_CHOICE.search(said)
        )
        if is_lasting and is_firm:
            found = candidate("decision", f"{turn.about} {said}", turn.words, turn)
            yield found._replace(title=one_line(found.body.rstrip(".。"), 160))
    elif last_reply and _YES.match(said):
        proposal = _PROPOSAL.match(plain("".join(sentences(last_reply.text[-1000:])[-1:])))
        what = proposal["what"] or proposal["zh"] if proposal else ""
        if len(content_words(what)) > 1 and not _PROCEDURE.search(what.partition(",")[0]):
            yield candidate("decision", what, turn.words, turn)
