"""Standing rules, settled choices and to-dos, as the person states them."""

from collections.abc import Iterator

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues
from memvault.capture.subjects import content_words
from memvault.capture.wording import (
    ONLY_THIS_TIME,
    UNSURE,
    as_request,
    bare,
    candidate,
    cue,
    is_list_item,
    is_question,
    joined,
    plain,
    span,
)
from memvault.text.sentences import sentences

RULE_TAG = "rule"

_TASK = cue(
    r"\A(?:write|create|implement|build|add|make) an? |, (?:please )?fix\b|\A(?:[帮幫给給]我|[写寫做加]一?[个個])"
)
_DECISIONS = cue(r"#+ *(?:decisions?\b|[决決][定议議策])")
_LETS = cue(r"\Alet's (?:just |also )?")
_LONGEST_SENTENCE = 400
_LONGEST_MESSAGE = 1500  # characters; in a longer one, "must" and "never" specify a task


def statements(turn: Turn) -> Iterator[Candidate]:
    """A candidate for each sentence of the person's that lays something down."""
    said = sentences(turn.words)
    is_specification = len(turn.words) > _LONGEST_MESSAGE or sum(map(is_list_item, said)) > 2
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        claim = cues.TRAILING_REQUEST.sub("", as_request(without_retraction(sentence[: _LONGEST_SENTENCE + 1])))
        again = cues.SAID_BEFORE.match(claim)
        claim = claim[again.end() :] if again else claim
        if not _stands_alone(claim):
            continue
        reason = following if cues.REASON.match(bare(following)) and not is_question(bare(following)) else ""
        body, quote = joined([_LETS.sub("", claim), bare(reason)]), span(turn, sentence, reason or sentence)
        if todo := cues.TODO.match(claim):
            yield candidate("todo", claim[todo.end() :], sentence, turn)
        elif cues.DECIDED.search(claim):
            yield candidate("decision", body, quote, turn)
        elif is_specification or _TASK.search(claim):
            continue
        elif again or cues.STANDING.search(cues.QUOTATION.sub("", claim)):
            yield as_rule(candidate("preference", body, quote, turn))
        elif cues.CHOICE.search(f"{claim} {reason}"):
            yield candidate("decision", body, quote, turn)
        elif place := cues.WHERE_IT_RUNS.search(claim):
            yield candidate("fact", place[0], sentence, turn)


def listed(note: Turn) -> Iterator[Candidate]:
    """The items of a document's list of decisions, and its open boxes."""
    heading = ""
    for line in note.words.splitlines():
        heading = line if line.startswith("#") else heading
        if is_list_item(line) and line != heading and content_words(item := plain(line)):
            if item.startswith("[ ] "):
                yield candidate("todo", item.removeprefix("[ ] "), line, note)
            elif _DECISIONS.match(heading):
                yield candidate("decision", item, line, note)


def without_retraction(sentence: str) -> str:
    """A bare sentence without its "scratch that"."""
    return bare(cues.RETRACTION.sub("", plain(sentence)))


def as_rule(found: Candidate) -> Candidate:
    """A standing rule. One about the project is a decision, which can be shared; one about the person stays theirs."""
    kind = "preference" if cues.ABOUT_THE_PERSON.search(found.body) else "decision"
    return found._replace(type=kind, tags=(RULE_TAG,))


def _stands_alone(claim: str) -> bool:
    is_weak = is_question(claim) or any(cue.search(claim) for cue in (UNSURE, ONLY_THIS_TIME, cues.DANGLING))
    return len(claim) <= _LONGEST_SENTENCE and bool(content_words(claim)) and not is_weak
