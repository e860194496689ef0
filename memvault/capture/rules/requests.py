"""The person's own "remember…" and "forget…". These are kept whatever they say."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN, Turn
from memvault.capture.rules import cues
from memvault.capture.rules.statements import as_rule
from memvault.capture.subjects import content_words
from memvault.capture.wording import bare, candidate, cue, is_list_item, is_question, plain, span
from memvault.text.sentences import sentences

_ASKING = (
    r"(?:(?:can|could|would|will) you |i(?: want| need|'d like) you to |you (?:should|must|need to) )?"
    r"(?:please |also |just |always |do )*"
)
_LATER = r"(?: (?:for (?:next time|later|the future|future \w+|this project)|from now on|going forward|in future))?"
_REMEMBER = cue(
    rf"(?:\A|(?<=[,;:] )|(?<= and )){_ASKING}(?:remember|memori[sz]e|(?:keep|bear) (?:(?:this|that) )?in mind|"
    r"(?:don't|do not) forget(?= that)|"
    r"make a note(?: of)?(?!.* in the )|"
    r"note for (?:later|the future)|(?:save|add|commit) (?:this |that )?to (?:your )?memory)\b"
    r"(?! (?:when|what(?! i (?:said|told you)[:,])|where|why|if|whether|me|how(?! to))\b|"
    rf"[\w(-]|\.\w){_LATER}(?: (?:this|that|it|the following)\b{_LATER}(?=\s*(?:[:,.!?—–]|\Z)))?"
    r"(?: that\b| to\b| what i (?:said|told you)[:,])?[\s:,—–-]*",
    r"(?:\A|(?<=[，,：:；\s])|(?<=[这這一][个個点點条條]))(?:[请請]|麻[烦煩]|你|[帮幫给給]我|一定|[务務]必|要|也|先)*"
    r"(?:[记記]住|牢[记記]|[记記]下[来來]?|[记記]一下|[记記][着著])(?!了[吗嗎没沒]|密[码碼]|我功能)了?"
    r"(?:(?:[这這]一?[点點条條个個件]事?|[这這]些|以下[内內]容|一下)(?=[：:，,。！\s]|\Z))?[：:，,\s]*",
)
# "Forget about Redis" only changes the subject. A request to forget names what was said, or a memory.
_SAID = r"(?:what|everything) (?:i|we|you) (?:said|told you|decided|know) (?:about|on)"
_RECORD = r"(?:decision|rule|memory|preference|note)"
_FORGET = cue(
    rf"\A{_ASKING}(?:forget (?:about )?(?:that(?= (?!for |and )\w+ \w)|{_SAID}|(?=\[?m[a-z]{{0,8}}\d|\[m))|"
    r"(?:forget(?: about)?|delete|remove|drop) (?:the|that|your|our) memory (?:about|that|of|on)|"
    rf"forget (?:about )?(?:the|that|your|our) {_RECORD} (?:about|that|of|on))[\s:]*(?P<what>.+)",
    rf"\A{_ASKING}forget (?:about )?(?:the|that|our) (?P<named>[^,;]+) {_RECORD}\W*\Z",
    r"\A(?:[请請]|你|[帮幫]我)*忘[掉记記了](?:之前|以前|[刚剛]才)?我?(?:[说說讲講]|[记記])[过過]?的(?:[关關][于於])?(?P<zh>.+)",
    r"\A(?:[请請]|[帮幫]我)*把(?:之前|以前|[刚剛]才)我?[说說记記][过過]?的(?P<said>.+)忘[掉了记記]",
    r"\A(?=.*忘)(?:[请請]|你|[帮幫]我)*(?:把|忘[掉记記])(?:[关關][于於])?(?P<fronted>.+)[的这這那][条條个個]?"
    r"(?:[记記][忆憶]|[决決]定|[约約]定|[规規][则則])(?:忘[掉了记記]|[吧。]*\Z)",
)
_MOVING_ON = cue(r"\bfor now\b|[,;] *(?:just|let's|focus|and (?:just|focus))\b|[，,]先")
_ID = re.compile(r"\bm(?=[a-z]{0,8}\d)[a-z0-9]{9}\b|(?<=\[)m[a-z0-9]{9}(?=\])", re.ASCII)
_IMPERATIVE = cue(r"\bto\s*\Z")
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
    found = candidate(kind, content, quote, turn, explicit=True)
    claim = content[:_LONGEST]
    if kind == "preference" or cues.STANDING.search(claim) or cues.OPENS_AS_RULE.match(claim):
        return as_rule(found)
    return found._replace(type="decision") if cues.DECIDED.search(claim) else found


def _forget(what: str, sentence: str, turn: Turn) -> Iterator[Candidate]:
    ids = tuple(_ID.findall(what))
    subject = re.split(r"[,;，；]| [—–-] ", what)[0].rstrip(".!?。！？吧 ")
    if ids or (content_words(subject) and not _MOVING_ON.search(what)):
        yield Candidate("fact", subject, subject, sentence, turn, action="forget", targets=ids, explicit=True)
