"""Cutting prose into sentences, and turning one into a memory that stands alone."""

import re
from collections.abc import Iterable

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules.topics import content_words, keywords
from memvault.text import has_cjk, one_line

LONGEST_SENTENCE = 500
_TITLE_LENGTH = 80
_SUBJECT_LENGTH = 140


def cue(*alternatives: str) -> re.Pattern[str]:
    """A pattern that ignores case and takes an apostrophe as typed: straight, curly or left out.

    Write ’ for one that can't be left out, as "I'd" would otherwise match "ID".
    """
    pattern = re.sub("['’]", lambda mark: "['’]?" if mark[0] == "'" else "['’]", "|".join(alternatives))
    return re.compile(pattern, re.IGNORECASE | re.ASCII | re.DOTALL)


_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BOUNDARY = re.compile(
    r"`[^`\n]*`|\b(?:e\.g|i\.e|vs|cf|approx)\.|^[ \t]*\d+\.(?= \S)"  # never split inside these
    r"|(?P<end>[.!?][\"”’)*]*(?=\s|[\u4e00-\u9fff])|[。！？；][”）]?|\n)",
    re.MULTILINE,
)
_BULLET = re.compile(r"\A\s*(?:[-*•+]|\d+[.)、]|#{1,6})\s+")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_FILLER = cue(
    r"\A(?:(?:ok(?:ay)?|yes(?: please)?|yeah|yep|no|nope|sure|fine|good|great|right|alright|well|hmm+|oh|hey|hi|cool|"
    r"thanks|wait|whoa|nah|ah|nice|ohh+(?: right)?|hm+ no|found it|got it|sorry|now|perfect|agreed|done|fixed|"
    r"claude|one more thing|correction)\s*[,.:!;—–-]+\s*"
    r"|(?:ok(?:ay)?|and|also|but|so|then|oh|please|btw|by the way|fyi|actually|anyway|on second thoughts?|"
    r"for the record|to be clear|just so you know|for future reference|scratch that|change of plans?|"
    r"as a reminder)\b\s*[,:;—–-]*\s+"
    r"|(?:好的?|好吧|行|嗯+|对了?|是的|可以|难怪|不对?|不行|哦|谢谢|等等|等一下|注意一下)[，,。！：:\s]+"
    r"|(?:那么|那就|那(?=我|咱|还是)|另外|还有|而且|但是|不过|所以|其实|算了|顺便说一下|请(?!求))[，,：:\s]*)+"
)
_PREAMBLE = cue(
    r"\A(?:let's(?: also| just)?|(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|that)|(?:decision|decided|todo)\s*:|"
    r"(?:the )?root cause (?:is|was) that|from now on,?|going forward,?)\s+|"
    r"\A(?:我们|咱们|我)?(?:已经|最终|最后)?(?:决定|商定)了?[：:，]?"
)
_REASON = cue(
    r",? (?:because|since|so that|otherwise)\b", r" [—–-] ", r"[，,]?(?:因为|原因是|否则|免得)", r"[.。](?:\s|$)|。"
)
_QUESTION = cue(
    r"[?？][\s\"”)*]*\Z|[吗呢][。\s]*\Z|是不是|要不要|能不能|可不可以|是否|\A(?:为什么|怎么|如何)",
    r"\A(?:what|why|how|which|who|where|(?:when|should|shall|can|could|would|will|do|does|did|is|are) "
    r"(?:we|i|you|it|there|is|are|do|does|should))\b",
)
_FILE = re.compile(r"(?<![\w/.~:-])@?((?:[\w.-]+/)+[\w.-]+\.[a-z]{1,5})\b(?!/)", re.ASCII)
_WRAPPED_WIDTH = 55


def sentences(text: str) -> list[str]:
    """The sentences and list items outside code blocks, each exactly as it stands in the text."""
    found = []
    for prose in _CODE_BLOCK.split(text):
        start = 0
        for boundary in _BOUNDARY.finditer(prose):
            if boundary["end"] and not _is_wrapped(prose, boundary.start()):
                found.append(prose[start : boundary.end()].strip())
                start = boundary.end()
        found.append(prose[start:].strip())
    return [sentence for sentence in found if sentence]


def _is_wrapped(prose: str, position: int) -> bool:
    """Whether a newline only wraps a long line, as in a text file."""
    if prose[position] != "\n" or not prose[position + 1 : position + 2].islower():
        return False
    return _WRAPPED_WIDTH < position - prose.rfind("\n", 0, position) <= 2 * _WRAPPED_WIDTH


def plain(sentence: str) -> str:
    """A sentence without Markdown decoration. Code spans stay."""
    return one_line(_LINK.sub(r"\1", _BULLET.sub("", sentence)).replace("**", "")).lstrip("✅❌⚠️ ")


def bare(sentence: str) -> str:
    """A sentence without decoration and conversational openers such as "OK, so"."""
    return _FILLER.sub("", plain(sentence))


def is_list_item(sentence: str) -> bool:
    """Whether it starts with a bullet, a number or a heading mark."""
    return _BULLET.match(sentence) is not None


def is_question(sentence: str) -> bool:
    """Whether a bare sentence asks something, with or without a question mark."""
    return _QUESTION.search(sentence) is not None


def as_statement(text: str) -> str:
    """The text with a capital and a full stop. A name such as `pnpm` keeps its case."""
    text = text.strip().rstrip(",;:，；：\\ ")
    first, _, rest = text.partition(" ")
    if first.replace("'", "").replace("’", "").rstrip(",").isalpha() and first.islower() and not _names_a_subject(rest):
        text = text[0].upper() + text[1:]
    return text if text.endswith((*".!?。！？…", "```")) else text + ("。" if has_cjk(text) else ".")


def joined(claims: Iterable[str]) -> str:
    """Several claims as one text."""
    parts = [as_statement(claim) for claim in claims if claim.strip()]
    return "".join(part if part.endswith(tuple("。！？")) else f"{part} " for part in parts).rstrip()


def with_subject(memory: Candidate, source: str, labels: tuple[str, str]) -> Candidate:
    """A memory that names no subject, with the sentence that does, after an English or a Chinese label."""
    note = one_line(source, _SUBJECT_LENGTH)
    body = f"{memory.body}（{labels[1]}：{note}）" if has_cjk(memory.body) else f"{memory.body} ({labels[0]}: {note})"
    return memory._replace(body=body, keywords=keywords(body))


def with_task(memory: Candidate, task: str) -> Candidate:
    """A memory with the task that it arose in, unless it has words of it or names code."""
    is_clear = "`" in memory.body or len(content_words(memory.body) & content_words(task)) > 1
    return memory if is_clear or not task else with_subject(memory, task, ("task", "任务"))


def _names_a_subject(rest: str) -> bool:
    return rest.startswith(("is ", "has ", "needs ", "runs "))


def without_reason(text: str) -> str:
    """The claim that a text opens with, without "because…" or later sentences."""
    reason = _REASON.search(text, 1)
    return text[: reason.start()] if reason else text


def span(turn: Turn, first: str, last: str) -> str:
    """The turn's text from one sentence to a later one."""
    start = turn.text.find(first)
    end = turn.text.find(last, start)
    return turn.text[start : end + len(last)] if start >= 0 and end >= 0 else first


def candidate(kind: str, body: str, quote: str, turn: Turn, *, explicit: bool = False) -> Candidate:
    """A memory with a title, search words and paths drawn from its body."""
    body = as_statement(body)
    claim = without_reason(_PREAMBLE.sub("", body) or body)
    title = one_line(as_statement(claim).rstrip(".。!！") or body, _TITLE_LENGTH)
    paths = tuple(dict.fromkeys(path for path in _FILE.findall(body) if ".." not in path))
    return Candidate(kind, title, body, quote, turn, keywords=keywords(body), paths=paths, explicit=explicit)
