"""Cutting what the person says into clauses, and telling by its form what each one does."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memvault.capture.repetition.routine import words_of
from memvault.capture.wording import PROHIBITION, as_request, bare, cue, is_question, punctuated

_CLAUSE_END = cue(
    r"[,;] | [-–—+&]+>? | \(|\)(?: |$)| (?:and|then|but|so) ",
    r"[，；、（）]|然[后後]|[并並而]且|[顺順][便手]|(?=不要|[记記]得)(?<=[^\x00-\u2fff]{4})",
)
# A piece that begins so belongs to the clause before it.
_CONTINUES = cue(r"\A(?:as|with|without|in|into|on|to|for|via|using|not|before|after|because|instead)\b")
# A report or a complaint, which asks for nothing.
_STATES = cue(
    r"\A(?!(?:i|we|you)(?:'d| would)? (?:want|prefer|like|should|need|must|have to)\b)"
    r"(?:i|i'm|i've|it|it's|this|that|that's|the|there|there's|they|we|we're|we've|you|you're|my|our|these|which|got|for)\b",
    r"\A(?!make sure|ensure|check|verify)(?:\S+ ){1,3}(?:is|are|was|were|has|isn't|doesn't|didn't)\b",
    r"\bfail\w*+(?! tests?\b)|[报報][错錯]|失[败敗]",
    r"\A(?:[可但还還]是|不[过過]|目前|[现現]在|[刚剛]|因[为為]|我[们們]?[想的觉覺])|\A[^把]*了[啦耶喔欸啊]?\Z",
    r"(?<![有不])[没沒](?![问問][题題])|(?<![不就])[会會](?![员員议議话話])|[很太]|不[到了见見]|[无無]法|正常",
)
IN_ENGLISH = cue(r"\b(?:the|and|it|this|that|with|please|lets|some)\b")
_ZH_VERB = (
    r"(?:(?<![不想需主重])要|(?<![使作费費引调調])用(?![户戶的])|[放写寫跑补補存]|[记記]到|[开開](?![始发發关關]))"
)
# Neither language marks the imperative, so a habit's wording must be built as orders are. In Chinese the verb may
# follow a short topic: "字串放 arb".
IMPERATIVE = cue(
    r"\A(?:(?:i|we|you)(?:'d)? (?:want|prefer|should|must)|don't|do not|no|never|always|only|just|before|after|when|be|"
    r"add|answer|ask|assign|attach|avoid|base|branch|build|bump|check|clean|comment|commit|create|cut|delete|discuss|do|"
    r"document|explain|feel free|file|follow|format|give|include|keep|label|launch|leave|link|lint|list|log|make|mark|"
    r"mention|name|note|open|prefer|prefix|pull|push|put|quote|raise|read|rebase|record|reference|regenerate|remove|"
    r"reply|respond|review|run|show|sign|skip|split|squash|start|stick|stop|switch|tag|tell|"
    r"test (?:it|the|on|in|with)|update|use|verify|"
    r"wait|walk|work|write)\b",
    r"\A(?:先|再|[请請]|把|[给給跟]我|只[要用]|保持|更新|同步|[检檢]查|[确確][认認]|[带帶附列])",
    r"\A(?:[\w.-]+ ?){0,2}[^ 是]{0,5}" + _ZH_VERB,
    r"\A.{0,12}(?:不[要用]|[别別]|先|完[先再就]?[跑附]|忘了)|(?:一下|就好|[给給]我看?)\Z",
)
_REMINDS = cue(r"\b(?:don't forget to|remember to|make sure (?:to|you)) |(?:[记記]得|[别別]忘了|不要忘[了记記])")
_COURTESY = cue(r"\Alet's |,? (?:please|pls)\b", r"[^\w\u00c0-\u1fff\u3040-\ud7af]+(?<![`\x27\")])\Z")
_TASK = cue(r"\A(?:(?:we|you) \w+ to )?(?:fix|debug|investigate|implement|look|have a look)\b")
# What can't be taken back must never become a default.
ERRAND = cue(r"\A(?:just )?(?:delete|drop|wipe|reset|restart|kill|upload|deploy|release|publish|force|tell me wh)")
SEQUENCE = cue(
    r"\b(?:before|after|first|start with|until)\b", r"先|(?<![目当當以])前(?![端面后後往])|再|[改做写寫修弄动動]完"
)
# Tests and documents are no chore when the agent has to be reminded of them.
ADDS_TESTS = cue(
    r"\b(?:add|write|include|update) (?:\w+ ){0,2}(?:tests?|docs)\b", r"[补補加写寫].{0,3}(?:[测測][试試]|文档)"
)
# Words that say how something is to be done.
MANNER = cue(
    r"\b(?:use|using|with|prefer|always|only|every|each|instead|make sure|too|as well)\b", r"用|都|每|也|[记記]得"
)


class Clause(NamedTuple):
    """A clause without its courtesies."""

    text: str
    is_request: bool
    is_reminder: bool  # it follows a "don't forget to"


def clauses_of(sentence: str) -> Iterator[Clause]:
    """Each clause of a sentence."""
    pieces: list[str] = []
    for piece in filter(None, map(str.strip, _CLAUSE_END.split(punctuated(bare(sentence))))):
        if pieces and _CONTINUES.match(piece):
            pieces[-1] += f" {piece}"
        else:
            pieces.append(piece)
    is_asking = is_reminding = False
    for piece in map(bare, pieces):
        wish = as_request(piece)
        is_asking = wish == piece and (is_asking or is_question(piece))
        if reminder := _REMINDS.match(wish):
            wish, is_reminding = wish[reminder.end() :], True
        wish = _COURTESY.sub("", wish)
        yield Clause(wish, not (is_asking or _STATES.search(wish) or _TASK.match(wish)), is_reminding)


def says_order(text: str) -> bool:
    """Whether it says what comes first, or what is not to be done."""
    return bool(SEQUENCE.search(text)) or forbids(text)


@lru_cache(maxsize=4096)  # it is asked of each earlier sighting again and again
def forbids(text: str) -> bool:
    """Whether it opens with a prohibition. "Use pnpm, not npm" doesn't."""
    found = PROHIBITION.search(text.rpartition(": ")[2].rpartition("：")[2])
    return found is not None and not words_of(found.string[: found.start()]).all
