"""The person's own "remember…" and "forget…". These are kept whatever they say."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN, Turn
from memvault.capture.rules import cues
from memvault.capture.rules.sentences import bare, candidate, cue, is_list_item, is_question, plain, sentences, span
from memvault.capture.rules.statements import type_of
from memvault.capture.rules.topics import content_words

_ASKING = (
    r"(?:(?:can|could|would|will) you |i(?: want| need|'d like) you to |you (?:should|must|need to) )?"
    r"(?:please |also |just |always |do )*"
)
_LATER = r"(?: (?:for (?:next time|later|the future|future \w+|this project)|from now on|going forward|in future))?"
_REMEMBER = cue(
    rf"(?:\A|(?<=[,;:] )|(?<= and )){_ASKING}(?:remember|memori[sz]e|(?:keep|bear) (?:(?:this|that) )?in mind|"
    r"don't forget|do not forget|"
    r"make a note(?: of)?|note for (?:later|the future)|(?:save|add|commit) (?:this |that )?to (?:your )?memory)\b"
    r"(?! (?:when|what(?! i (?:said|told you)[:,])|where|why|if|whether|me|how(?! to))\b|"
    rf"[\w(-]|\.\w){_LATER}(?: (?:this|that|it|the following)\b{_LATER}(?=\s*(?:[:,.!?—–]|\Z)))?"
    r"(?: that\b| to\b| what i (?:said|told you)[:,])?[\s:,—–-]*",
    r"(?:\A|(?<=[，,：:；\s])|(?<=这[个点条])|(?<=这一点))(?:请|麻烦|你|帮我|给我|一定|务必|要|也|先)*(?:记住|牢记|"
    r"记下来?|记一下|记着|别忘了|不要忘记|不要忘了|记得(?!.*[吗么]))"
    r"(?!了[吗没]|密码|我功能)了?(?:(?:这一?[点条个件]事?|这些|以下内容|一下)(?=[：:，,。！\s]|\Z))?[：:，,\s]*",
)
_FORGET = cue(
    rf"\A{_ASKING}(?:forget(?: about| that| (?:what|everything) (?:i|we|you) (?:said|told you|decided|"
    r"know) (?:about|on))?|"
    r"(?:delete|remove|drop) (?:the|that|your) memory (?:about|that|of))[\s:]+(?P<what>.+)",
    r"\A(?:请|麻烦|你|帮我|可以)*(?:忘掉|忘记(?!密码|了)|忘了(?=之前|刚才|那)|(?:别|不要|不用)再?记着?)(?:之前|"
    r"刚才)?(?:我?说的|关于)?[：:，,\s]*(?P<zh>.+)",
    r"\A(?:请|帮我)*把(?P<fronted>.+)忘(?:掉|了|记)",
)
_MOVING_ON = cue(
    r"\Aeverything\b|\A(?:it|this|that)\b\W*(?:\Z|[,;])|\bfor now\b|"
    r"[,;] *(?:just|let's|focus|and (?:just|focus))\b|[，,]先"
)
_FORGOTTEN_KIND = cue(
    r"\Athe | (?:decision|rule|memory|preference|note|thing)\Z|(?:这|那)(?:件事|条|个决定)|的(?:记忆|决定|事|约定)|吧\Z"
)
_ID = re.compile(r"\bm(?=[a-z]{0,8}\d)[a-z0-9]{9}\b|(?<=\[)m[a-z0-9]{9}(?=\])", re.ASCII)
_IMPERATIVE = cue(r"\b(?:to|记得)\s*\Z|记得\Z")
_SAME_SUBJECT = cue(r"\A(?:it|its|they|their)\b|\A它")
_LONGEST = 2000


def requests(turn: Turn, last_reply: Turn | None) -> Iterator[Candidate]:
    """A candidate for each request in the person's own words."""
    said = sentences(turn.words)
    for position, sentence in enumerate(said):
        claim = bare(sentence[:_LONGEST])
        if forget := _FORGET.match(claim):
            yield from _forget(forget[forget.lastgroup or 0], sentence, turn)
        elif (request := _REMEMBER.search(claim)) and _is_asked_for(request):
            content = claim[request.end() :].rstrip("?？")
            if content_words(content):
                yield _with_reason(content, request, said[position:], turn)
            else:
                yield from _referred_to(request, said, position, turn, last_reply)


def _is_asked_for(request: re.Match[str]) -> bool:
    """Not "do you remember…?" or "the form should validate and remember the address"."""
    before = request.string[: request.start()]
    if before.endswith(" and ") and not request[0].rstrip(" ,:").endswith(("that", "this", "it", "to")):
        return False
    return not is_question(request.string) or " you " in request[0] or request[0].startswith(("请", "帮"))


def _with_reason(content: str, request: re.Match[str], said: list[str], turn: Turn) -> Candidate:
    last = said[0]
    for sentence in takewhile(_elaborates, said[1:]):
        content, last = f"{content} {plain(sentence)}", sentence
    if content.endswith((":", "：")):
        content = f"{content}\n{_after(turn, last)}"
    kind = "preference" if _IMPERATIVE.search(request[0]) else "fact"
    return _kept(content, span(turn, said[0], last), turn, kind)


def _elaborates(sentence: str) -> bool:
    claim = bare(sentence)
    return bool(cues.REASON.match(claim) or _SAME_SUBJECT.match(claim)) and not is_question(claim)


def _referred_to(
    request: re.Match[str], said: list[str], position: int, turn: Turn, last_reply: Turn | None
) -> Iterator[Candidate]:
    """What "remember this" points at: its own sentence, what follows a colon, what came before, or the last reply."""
    sentence = said[position]
    before = request.string[: request.start()].removesuffix(" and ").removesuffix("这一点").rstrip(" ,;:，；：")
    items = list(takewhile(is_list_item, said[position + 1 :]))
    previous = [text for text in said[:position] if content_words(bare(text)) and not is_question(bare(text))]
    following = _after(turn, sentence)
    if len(content_words(before)) > 1:
        yield _kept(before, sentence, turn)
    elif items:
        yield from (_kept(plain(item), span(turn, sentence, item), turn) for item in items if content_words(item))
    elif content_words(following) and (sentence.endswith((":", "：")) or not previous):
        yield _kept(following, turn.text[turn.text.find(sentence) :][:_LONGEST], turn)
    elif previous:
        start = (
            previous[-2:]
            if cues.REASON.match(bare(previous[-1])) or cues.DANGLING.search(bare(previous[-1]))
            else previous[-1:]
        )
        yield _kept(" ".join(map(bare, start)), span(turn, start[0], sentence), turn)
    elif last_reply and (told := [plain(text) for text in sentences(last_reply.text) if not is_question(plain(text))]):
        body = " ".join(filter(content_words, map(bare, told[:4])))
        if body:  # the agent's words may come from a tool, so they never become a preference
            yield candidate("fact", body[:_LONGEST], sentence, turn, explicit=True)


def _after(turn: Turn, sentence: str) -> str:
    """The rest of the message. The person pointed at it, so a paste counts too."""
    rest = turn.text.partition(sentence)[2]
    return rest.replace(PASTE_OPEN, "").replace(PASTE_CLOSE, "").strip()[:_LONGEST]


def _kept(content: str, quote: str, turn: Turn, kind: str = "fact") -> Candidate:
    if cues.PROHIBITION.match(content) or cues.BARE_CHOICE.match(content):
        kind = "preference"
    return candidate(type_of(content[:_LONGEST]) or kind, content, quote, turn, explicit=True)


def _forget(what: str, sentence: str, turn: Turn) -> Iterator[Candidate]:
    ids = tuple(_ID.findall(what))
    subject = _FORGOTTEN_KIND.sub("", re.split(r"[,;，；]| [—–-] ", what)[0].rstrip(".!?。！？ "))
    if ids or (content_words(subject) and not _MOVING_ON.search(what)):
        yield Candidate("fact", subject, subject, sentence, turn, action="forget", targets=ids, explicit=True)
