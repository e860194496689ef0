"""How people word things in passing, and how a sentence of theirs becomes a memory that stands alone."""

import re
from collections.abc import Iterable

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.text import has_cjk, one_line

ENGLISH, SIMPLIFIED, TRADITIONAL = range(3)  # the order of the three forms of a label or phrase
_TITLE_LENGTH = 80


def cue(*alternatives: str) -> re.Pattern[str]:
    """A pattern that ignores case and takes an apostrophe as typed: straight, curly or left out."""
    return re.compile("|".join(alternatives).replace("'", "['’]?"), re.IGNORECASE | re.ASCII | re.DOTALL)


UNSURE = cue(
    r"\b(?:maybe|perhaps|probably|might|not sure|i wonder|i guess|what if|suppose|imagine|for example|haven't decided|"
    r"considering|thinking|seems?)\b|\Aif\b|\b(?:he|she|they|someone|it|docs?|readme) (?:says?|said|suggests?)\b",
    r"也[许許]|可能|或[许許]|大概|不[确確]定|假如|假[设設]|\A如果|\A要是|考[虑慮]|好像|似乎|比如|(?:他|她|[们們]|有人)[说說]",
)
ONLY_THIS_TIME = cue(
    r"\b(?:for now|this time|right now|this once|for the moment|temporarily|yet|today|"
    r"(?:for|in) this(?! (?:repo|project|codebase|service|app|team))|(?:on|at|in) line \d+)\b",
    r"[暂暫][时時]|[这這]一?次|(?<![测測])[试試][试試一]|今天|先不|先[别別]|[这這][个個一](?:行|函[数數式]|文件|檔案|PR)",
)
PROHIBITION = cue(
    r"\b(?:don't|do not|never|not|no|stop|avoid|without|shouldn't|mustn't)\b",
    r"不[要用准準许許能可得]|(?<![分特区區类類识識级級个個])[别別](?![的人])|禁止|[严嚴]禁|避免",
)

_BULLET = re.compile(r"\A\s*(?:[-*•+]|\d+[.)、]|#{1,6})\s+")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_OPENER = cue(
    r"\A(?:(?:ok(?:ay)?|yes(?: please)?|yeah|yep|no|nope|nah|sure|fine|good|great|right|well|hm+|oh+|ah|hey|cool|"
    r"thanks|wait|sorry|now|again|claude|one more thing|correction)\s*[,.:!;—–-]+\s*"
    r"|(?:ok(?:ay)?|yeah|yep|nah|oh|and|also|but|so|then|please|pls|plz|btw|by the way|fyi|actually|anyway|"
    r"on second thoughts?|for the record|to be clear|as a reminder)\b\s*[,:;—–-]*\s+"
    r"|(?:好的?|好吧|行|嗯+|哦|喔|[对對]了?|是的|可以|不[对對行]?啦?|[谢謝]{2}|等等|等一下)[，,。！：:\s]+"
    r"|(?:那[么麼就]|另外|[还還]有|而且|但是|不[过過]|所以|其[实實]|然[后後]|[顺順]便|[请請](?!求)|麻[烦煩]你?)[，,：:\s]*)+"
)
_PREAMBLE = cue(
    r"\A(?:let's(?: also| just)?|(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|that)|(?:decision|todo)\s*:|"
    r"from now on,?|going forward,?)\s+|\A(?:[我咱][们們]?)?(?:已[经經]|最[终終后後])?[决決]定了?[：:，]?"
)
_REASON = cue(r",? (?:because|since|so that|otherwise)\b", r" [—–-] |[，,]?(?:因[为為]|否[则則]|不然)|[.。](?:\s|$)|。")
_QUESTION = cue(
    r"[?？][^\w]*\Z|[吗嗎呢][。\s]*\Z|是不是|要不要|能不能|可不可以|有[没沒]有|是否|[为為]什[么麼]|怎[么麼]|如何",
    r"\A(?!do (?:it|this|that)\b)(?:q:|(?:what|why|how|which|who|where|"
    r"(?:when|should|shall|can|could|would|will|do|does|did|is|are) "
    r"(?:we|i|you|it|there|this|that|is|are|do|does|should))\b)",
)
_POLITE = cue(
    r"\A(?:(?:can|could|would|will) (?:you|we)(?: please| also| just)* |能不能|可不可以|可以)"
    r"(?P<wish>.+?)[?？吗嗎\s]*\Z"
)
_HAN = r"[\u3400-\u9fff]"  # not Korean, which has spaces between its words
_KANA_OR_HANGUL = re.compile("[ぁ-ヿ가-힯]")
_TYPED_COMMA = re.compile(rf"(?<={_HAN})(?:, ?| (?={_HAN}))|, ?(?={_HAN})")
_TIGHT = re.compile(rf"{_HAN}[A-Za-z]|[A-Za-z]{_HAN}")
_SPACE_BY_HAN = re.compile(rf"(?<={_HAN}) (?=\w)|(?<=\w) (?={_HAN})")
_FILE = re.compile(r"(?<![\w/.~:-])@?((?:[\w.-]+/)+[\w.-]+\.[a-z]{1,5})\b(?!/)", re.ASCII)


def plain(sentence: str) -> str:
    """A sentence without Markdown decoration. Code spans stay."""
    return one_line(_LINK.sub(r"\1", _BULLET.sub("", sentence)).replace("**", ""))


def punctuated(sentence: str) -> str:
    """A plain sentence with a Chinese comma wherever a space or an ASCII comma was typed for one.

    A space beside a Latin word is such a pause only if the writer sets other Latin words without one.
    """
    sentence = _TYPED_COMMA.sub("，", sentence)
    return _SPACE_BY_HAN.sub("，", sentence) if _TIGHT.search(sentence) else sentence


def bare(sentence: str) -> str:
    """A sentence without decoration and openers such as "OK, so"."""
    return _OPENER.sub("", plain(sentence))


def as_request(claim: str) -> str:
    """A bare sentence, with "can you do this?" read as "do this"."""
    return polite["wish"] if (polite := _POLITE.match(claim)) else claim


def is_list_item(sentence: str) -> bool:
    """Whether it starts with a bullet, a number or a heading mark."""
    return _BULLET.match(sentence) is not None


def is_question(claim: str) -> bool:
    """Whether a bare sentence asks something, with or without a question mark."""
    return _QUESTION.search(claim) is not None


def is_chinese(text: str) -> bool:
    """Whether it has Chinese characters, and none of the letters that Japanese or Korean sets among them."""
    return has_cjk(text) and not _KANA_OR_HANGUL.search(text)


def language_of_text(text: str) -> int:
    """ENGLISH, SIMPLIFIED or TRADITIONAL, whichever suits a text."""
    if not is_chinese(text):
        return ENGLISH
    return TRADITIONAL if len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore")) else SIMPLIFIED


def in_language_of(text: str, english: str, simplified: str, traditional: str) -> str:
    """Whichever of these suits a text."""
    return (english, simplified, traditional)[language_of_text(text)]


def as_statement(text: str) -> str:
    """The text with a capital and a full stop. A name such as `pnpm` that is its subject keeps its case."""
    text = text.strip().rstrip(",;:，；：\\ ")
    first, _, rest = text.partition(" ")
    is_word = first.replace("'", "").replace("’", "").rstrip(",").isalpha() and first.islower()
    is_name = rest.startswith(("-", "is ", "has ", "needs ", "runs ")) and first not in ("there", "it", "this", "that")
    if is_word and not is_name and not has_cjk(text):
        text = text[0].upper() + text[1:]
    return text if text.endswith((*".!?。！？…", "```")) else text + ("。" if has_cjk(text) else ".")


def joined(claims: Iterable[str]) -> str:
    """Several claims as one text."""
    parts = [as_statement(claim) for claim in claims if claim.strip()]
    return "".join(part if part.endswith(tuple("。！？")) else f"{part} " for part in parts).rstrip()


def span(turn: Turn, first: str, last: str) -> str:
    """The turn's text from one sentence to a later one."""
    start = turn.text.find(first)
    end = turn.text.find(last, start)
    return turn.text[start : end + len(last)] if start >= 0 and end >= 0 else first


def candidate(kind: str, body: str, quote: str, turn: Turn, *, explicit: bool = False) -> Candidate:
    """A memory with a title and paths drawn from its body."""
    body = as_statement(body)
    claim = _PREAMBLE.sub("", body) or body
    reason = _REASON.search(claim, 1)
    title = one_line(as_statement(claim[: reason.start()] if reason else claim).rstrip(".。!！") or body, _TITLE_LENGTH)
    paths = tuple(dict.fromkeys(path for path in _FILE.findall(body) if ".." not in path))
    return Candidate(kind, title, body, quote, turn, paths=paths, explicit=explicit)
