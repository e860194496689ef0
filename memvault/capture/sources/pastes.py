"""Marking the parts of a person's message that they pasted rather than wrote."""

import re
from collections.abc import Iterator
from itertools import groupby

from memvault.capture.client_text import may_ask_to_remember
from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN
from memvault.capture.sources.markup import split_elements
from memvault.text.markdown import split_at_code_blocks, with_code_blocks

PASTE_LENGTH = 3000  # characters kept of one paste
LOG_LENGTH = 600
_LONG_MESSAGE = 1200
_LONGEST_TYPED = 6000
_SHORT_REMARK = 400

_MACHINE_LINE = re.compile(
    r"""\s*(?:
        [>$❯➜│┃|⎿⏺●✗✓✔✘×╭╰┌└├─━]  |  \[[\w:./ -]{1,40}\](?!\()(?<!\[.\])
      | \d{4}[-/]\d\d[-/]\d\d[T ]\d  |  \d\d:\d\d:\d\d
      | (?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|PANIC|FAIL|FAILED|PASS|PASSED)\b
      | (?:error|fatal|warning|hint|panic|remote|usage|Error|Warning|Usage)(?:\[\w+\])?:
      | (?:Uncaught\ )?[\w.]{1,80}(?:Error|Exception|Warning):  |  Traceback\ \(  |  File\ "  |  at\ \S+.*:\d+
      | npm\ (?:ERR|WARN|error|warn)  |  [\w./\\-]{1,200}\.\w{1,5}:\d+(?::|$)  |  E\ {3}
      | [=_]{3,}  |  ---\ \S  |  \+\+\+\ |  @@\ |  diff\ --git  |  [{}]  |  //  |  /\*
      | [\w.-]{1,40}@[\w.-]{1,60}[: ].{0,120}[$%#]\ )""",
    re.VERBOSE,
)
_INDENTED_CODE = re.compile(r"(?: {4}|\t)\s*(?![-*•]\s|\d+[.)]\s)\S")
_INTRODUCTION = re.compile(
    r"(?:\b(?:says?|said|wrote|writes|replied|reads|prints?|printed|shows?|got|getting|output|logs?|errors?"
    r"|trace(?:back)?|e-?mail|message|comments?|review|report|readme|article|page|ticket)\b|说|写道|日志|报错|输出|邮件|评论|原文)"
    r"[^\n.。]{0,40}[:：][ \t]*\n",
    re.IGNORECASE,
)
_OTHERS_WORDS = re.compile(  # "Sam wrote: …", "from the support channel: …", "老王说：…"
    r"(?: (?=[acprstw])"  # first, so that the look-behinds are tried at few places
    r"(?<!\bI )(?<!\bwe )(?<!\byou )(?<!\bI just )(?<!\bhave )(?<!['’]ve )(?<!\bthat )(?<!\bbeing )"
    r"(?:said|says|wrote|writes|replied|commented|posted|sent(?: me| us)?|asked|told (?:me|us))"
    r"(?: this)?(?: (?:on|in|by|via|yesterday|today|earlier)\b[^\n.:]{0,30})?"
    r"|(?:^|\b(?:this|message|note|mail|comment|feedback|reply|review|text|pasted?|pasting|copied) )"
    r"from (?!now |here |today )[^\s.,:]{1,30}(?: [^\s.,:]{1,30}){0,2}"
    r"|^(?:fwd?|forwarded(?: message)?)"
    r"|(?<![我你再如般白来來是话話才前实實体體单單])(?:[说說]的?|[写寫]道|回[复覆]|留言|[发發传傳][来來]的?(?:消息|訊息|[邮郵]件)?))"
    r'(?:[:：](?!//)\s*|,? ?(?=["“][^"”]{20}|「[^」]{7}))(?=\S)',
    re.IGNORECASE | re.MULTILINE,
)
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
_OTHERS_HEADER = re.compile(  # how chat, mail and review tools begin a copied message
    r"^(?:[^\W\d][\w.'’-]{0,40}(?: [A-Z][\w.'’-]{0,40}){0,2}"
    rf"(?: ?\[{_TIME}\]|(?:\n *|  +| — \w+ at |,? [\d/.-]{{5,10}},? ){_TIME}[ \t]*$"
    r"| (?:commented|left a comment|requested changes)(?: (?:on \w+ \d+(?:, \d+)?|[\w ]{1,20} ago|yesterday))?$)"
    r"|(?:From|[发發寄]件[人者])[:：] ?.{1,100}\n"
    r"(?:To|Sent|Date|Subject|Cc|收件[人者]|[发發]送[时時][间間]|日期|主[题題旨])[:：]"
    r"|On .{5,100} wrote:$|-+ ?(?:Forwarded|Original) [Mm]essage)",
    re.MULTILINE,
)
_QUOTES = {'"': '"', "“": "”", "「": "」"}
_COLON_AT_END = re.compile(r"[:：][ \t]*\n")
_DIFF = re.compile(r"^(?:diff --git |@@ -\d|--- \S.*\n\+\+\+ )", re.MULTILINE)
_DOCUMENT_START = re.compile(r"^(?:#{1,4} \S|---+\s*$|<!--)", re.MULTILINE)


def mark_pastes(message: str, *, whole_documents: bool = True) -> str:
    """The message with code, logs and quotations shortened and put between the paste marks.

    With `whole_documents`, so is prose that looks pasted: it is introduced as someone else's, or is long and formal.
    """
    marked = []
    for index, part in enumerate(split_elements(message, "pasted_content")):
        if index % 2:
            marked.append(_paste(part))
        elif whole_documents:
            before, document, after = _find_document(part)
            marked += *_mark_quotations(before), _paste(document), *_mark_quotations(after)
        else:
            marked.append(_mark_code(part))
    return "\n".join(filter(None, (part.strip("\n") for part in marked)))


def shorten(text: str, length: int) -> str:
    """The start and end of a text that is longer than `length`."""
    if len(text) <= length:
        return text
    return f"{text[: length * 2 // 3].rstrip()}\n[…]\n{text[-length // 3 :].lstrip()}"


def _find_document(text: str) -> tuple[str, str, str]:
    """Split a message into the person's opening, a pasted document and their closing remark."""
    text = text.strip("\n")
    if "\n" not in text and len(text) <= _LONGEST_TYPED:
        return text, "", ""
    starts = []
    unfenced = _unfenced(text)
    introduction = _COLON_AT_END.search(unfenced) and _INTRODUCTION.search(unfenced)
    if introduction and not text[introduction.end() :].lstrip().startswith("```"):
        starts.append(introduction.end())
    starts += (found.start() for shape in (_DIFF, _OTHERS_HEADER) if (found := shape.search(unfenced)))
    prose_length = len(unfenced) - unfenced.count("`")
    if prose_length > _LONG_MESSAGE and (heading := _DOCUMENT_START.search(unfenced)):
        starts.append(heading.start())
    if prose_length > _LONGEST_TYPED:
        starts.append(text.find("\n", 0, _SHORT_REMARK) + 1)
    if not starts:
        return text, "", ""
    opening, rest = text[: min(starts)], text[min(starts) :].strip("\n")
    document, _, remark = rest.rpartition("\n\n")
    if document and len(remark) < _SHORT_REMARK and "\n" not in remark and remark[:1].isalpha():
        return opening, document, remark
    return opening, rest, ""


def _mark_quotations(text: str) -> Iterator[str]:
    """Mark what is introduced as another's words: up to the closing quotation mark, or else the paragraph's end."""
    position = 0
    for introduction in _OTHERS_WORDS.finditer(_unfenced(text)):
        start = introduction.end()
        sentence = text[max(position, start - _SHORT_REMARK) : start].rpartition("\n")[2]
        if introduction.start() < position or text[start] == "`" or may_ask_to_remember(sentence):
            continue
        closing = text.find(_QUOTES[text[start]], start + 1) + 1 if text[start] in _QUOTES else 0
        end = closing or text.find("\n\n", start)
        yield _mark_code(text[position:start].rstrip())
        position = end if end > 0 else len(text)
        yield _paste(text[start:position])
    yield _mark_code(text[position:])


def _unfenced(text: str) -> str:
    return with_code_blocks(text, lambda code: "`" * len(code))


def _mark_code(text: str) -> str:
    parts = split_at_code_blocks(text) if text else []
    return "".join(_paste(part) if index % 2 else _mark_logs(part) for index, part in enumerate(parts))


def _mark_logs(text: str) -> str:
    """Mark runs of machine-written lines. A line between two of them belongs to the run."""
    lines = text.split("\n")
    machine = [False, *map(_is_machine_line, lines), False]
    in_log = [machine[at + 1] or (machine[at] and machine[at + 2]) for at in range(len(lines))]
    runs = []
    for is_log, run in groupby(zip(in_log, lines, strict=True), key=lambda pair: pair[0]):
        block = "\n".join(line for _, line in run)
        runs.append(_paste(block) if is_log else block)
    return "\n".join(runs)


def _is_machine_line(line: str) -> bool:
    start = line[:_SHORT_REMARK]
    return bool(start.rstrip().endswith(("{", "}", ");")) or _MACHINE_LINE.match(start) or _INDENTED_CODE.match(start))


def _paste(text: str) -> str:
    text = text.strip("\n")
    if not text.strip():
        return ""
    sample = text.split("\n", 20)[:20]
    is_log = 2 * sum(map(_is_machine_line, sample)) > len(sample)
    return f"{PASTE_OPEN}{shorten(text, LOG_LENGTH if is_log else PASTE_LENGTH)}{PASTE_CLOSE}"
