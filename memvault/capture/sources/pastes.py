"""Marking the parts of a person's message that they pasted rather than wrote."""

import re
from itertools import groupby

from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN
from memvault.capture.sources.markup import split_elements

PASTE_LENGTH = 3000  # characters kept of one paste
LOG_LENGTH = 600
_LONG_MESSAGE = 1200
_LONGEST_TYPED = 6000
_SHORT_REMARK = 400

_FENCED = re.compile(r"(```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z))", re.DOTALL | re.MULTILINE)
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
            continue
        before, document, after = _find_document(part) if whole_documents else (part, "", "")
        marked += _mark_code(before), _paste(document), _mark_code(after)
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
    unfenced = _FENCED.sub(lambda code: "`" * len(code[0]), text)
    introduction = _COLON_AT_END.search(unfenced) and _INTRODUCTION.search(unfenced)
    if introduction and not text[introduction.end() :].lstrip().startswith("```"):
        starts.append(introduction.end())
    if diff := _DIFF.search(unfenced):
        starts.append(diff.start())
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


def _mark_code(text: str) -> str:
    parts = _FENCED.split(text) if text else []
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
