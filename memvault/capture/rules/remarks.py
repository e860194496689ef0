"""What the person lets fall about the project without marking it: a constraint, a custom, work that is put off."""

from collections.abc import Iterator, Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues, signs
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    bare,
    candidate,
    cue,
    is_list_item,
    is_question,
    joined,
    sentences,
    span,
    with_subject,
    with_task,
)
from memvault.capture.rules.topics import content_words

_WEIGHTS = {
    signs.TEAM: 1.5,
    signs.OUTSIDERS: 1.5,
    signs.WISH: 1.5,
    signs.GENERAL: 1,
    signs.CONSTRAINT: 1,
    signs.CAUSAL: 1,
    signs.NAME: 1,
    signs.TIMELESS: 1,
    signs.DEPLOYMENT: 0.5,
    signs.CONTRAST: 0.5,
    signs.POINTING: -1.5,
    signs.MOMENT: -1.5,
    signs.SELF: -1.5,
    signs.MUSING: -1.5,
}
_ENOUGH = 3
_REFUSING = 2
_CONTRADICTING = 1.5
_OPENING = -1.5  # the first message sets the task
_LONG_WINDED = -2.5  # a specification, or thinking aloud, shows many signs by chance
_SYMPTOM = -2
_PUTTING_OFF = 2.5
_SHORT_MESSAGE = 200
_LONGEST_REMARK = 320
_FEWEST_WORDS = 4
_FULL_WORDS = 7
_MOST_SENTENCES = 3
_PUSHBACK = cue(
    r"\A(?:(?:hm+|ah|oh|uh|um|ok|but|please)\W+)*(?:no|nope|nah|not|don't|do not|stop|wait|whoa|careful|leave|"
    r"actually|(?:that|this|it) (?:won't|can't|isn't|is not|will break)|(?:we|you) can't|you (?:keep|always))\b",
    r"\A(?:别|不[对行是要用能]|等等|停)|\A[^，。]{0,12}(?:别|不要|不能)",
)
_POINTS_BACK = cue(
    r"\A(?:it|that|this|they|those|these)(?:'s|'ll|'re)?\b(?! (?:repo|project|codebase|service|app|team)\b)",
    r"\A(?:\S+ ){1,2}(?:it|that|those|them)\b(?=[,.;:]| (?:alone|in|as|on|out|off)\b)",
    r"\A(?:那个|这个(?!项目|仓库)|那[样些]|这[样些]|它)|\A(?:别|不要|不能).[，。]",
)
_UNDO_FIRST = cue(r"\A\w+ (?:it|that)(?: back| out)?(?:,| and|\.) (?=.{20})")
_AFTER_ALL = cue(r"\bafter all\b|改[用成走]|换[用成]")
_BAN = cue(r"\Ano \S+\Z")
_WORTH_AN_ERRAND = (signs.TEAM, signs.OUTSIDERS, signs.CAUSAL, signs.CONSTRAINT, signs.POSTPONED, cues.UNDOING)
_IN_REPLY = ("in reply to", "针对")
_ASIDE = cue(r"\b(?:btw|by the way|fyi|for (?:context|reference)|so you know)\b|\A(?:对了|顺便|提醒|说一下)")
_NEW_TOPIC = cue(
    r"\A(?:oh,? )?(?:and )?(?:also|btw|by the way|fyi|anyway|separately|now|next)\b|\A(?:另外|还有|对了|顺便)"
)


def remarks(turn: Turn, reply: Turn | None, task: str, skip: Sequence[str]) -> Iterator[Candidate]:
    """The passages that show enough signs of lasting, except those that `skip` quotes from."""
    if turn.kind == "answer":
        return
    setting = _setting(turn, reply)
    for passage in _passages(turn):
        if any(sentence in quote or quote in sentence for sentence in passage for quote in skip):
            continue
        body = joined(cues.TRAILING_REQUEST.sub("", bare(sentence)) for sentence in passage)
        kind = _type_of(body, setting + bool(_ASIDE.search(passage[0])), turn)
        if not kind:
            continue
        memory = candidate(kind, _UNDO_FIRST.sub("", body), span(turn, passage[0], passage[-1]), turn)
        if not _POINTS_BACK.search(memory.body):
            yield memory if kind in ("fact", "preference") else with_task(memory, task)
        elif subject := _subject(turn, reply):  # the agent's words never become part of a preference
            yield with_subject(memory._replace(type=kind.replace("preference", "fact")), subject, _IN_REPLY)


def _setting(turn: Turn, reply: Turn | None) -> float:
    """What a message's place in the conversation, and its length, add to the score of each passage."""
    length = _LONG_WINDED * min(max(len(turn.words) / _SHORT_MESSAGE - 1, 0), 1)
    if turn.kind == "refusal":
        return length + _REFUSING
    contradicts = any(map(_PUSHBACK.match, sentences(turn.words[:LONGEST_SENTENCE])[:2]))
    return length + _CONTRADICTING * contradicts + _OPENING * (reply is None and turn.kind != "mid-turn")


def _subject(turn: Turn, reply: Turn | None) -> str:
    """What "that" stands for: the last thing that the agent said, or the call that was refused."""
    told = [claim for claim in map(bare, sentences(reply.text if reply else "")) if len(content_words(claim)) > 2]
    return told[-1] if told else turn.about


def is_telling(sentence: str) -> bool:
    """Whether a sentence asserts something, and is no question, guess, acknowledgement or errand."""
    claim = cues.TRAILING_REQUEST.sub("", bare(sentence))
    if len(sentence) > LONGEST_SENTENCE or is_question(claim) or claim.endswith((":", "：")):
        return False
    if cues.UNSURE.search(claim) or cues.RETRACTION.search(claim) or not content_words(claim):
        return False
    if cues.ERRAND.match(claim) or len(content_words(claim)) < 3:
        return any(sign.search(claim) for sign in (*_WORTH_AN_ERRAND, cues.PROHIBITION, _BAN))
    return True


def starts_a_topic(sentence: str) -> bool:
    """Whether a sentence turns away from the one before it."""
    return is_list_item(sentence) or _NEW_TOPIC.match(sentence) is not None


def _passages(turn: Turn) -> Iterator[list[str]]:
    """Runs of telling sentences on one topic."""
    run: list[str] = []
    for sentence in sentences(turn.words):
        telling = is_telling(sentence)
        if run and (not telling or starts_a_topic(sentence) or len(run) == _MOST_SENTENCES):
            yield run
            run = []
        if telling:
            run.append(sentence)
    if run:
        yield run


def _type_of(body: str, setting: float, turn: Turn) -> str | None:
    words = len(content_words(body))
    if words < _FEWEST_WORDS or len(body) > _LONGEST_REMARK:
        return None
    said = cues.QUOTATION.sub("…", body)
    score = setting + signs.weigh(said, _WEIGHTS) + 0.5 * (words >= _FULL_WORDS) + 0.5 * (not cues.ERRAND.match(body))
    if signs.POSTPONED.search(said):  # here "not today" is the point, and no sign against
        score += _PUTTING_OFF - signs.weigh(said, {signs.MOMENT: _WEIGHTS[signs.MOMENT]})
        return "todo" if score >= _ENOUGH else None
    if cues.UNDOING.search(said) or (_AFTER_ALL.search(said) and score >= _ENOUGH):
        return "decision" if score + 1 >= _ENOUGH else None
    if turn.kind != "refusal" and signs.TROUBLE.search(said):
        score += _SYMPTOM
    if score < _ENOUGH:
        return None
    is_rule = cues.PROHIBITION.match(body) or (setting >= _CONTRADICTING and signs.GENERAL.search(said))
    return "preference" if is_rule or signs.WISH.search(said) else "fact"
