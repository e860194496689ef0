"""Make a memory's text safe inside an instruction file, where `@path` would load a file and `<!--` hide text."""

import re

from memvault.text import printable

_SIMPLE_SPAN = re.compile(r"(?<![\\`])(`[^`\n|]+`)(?!`)")
_CAN_SWALLOW_A_BACKTICK = re.compile(r"[`<]|\][(:]|://|www\.")
_WORD_WITH_AT = re.compile(r"(?<!\S)[^\s@]*@\S*")
_ADDRESS = re.compile(r"[A-Za-z0-9][A-Za-z0-9.+/:-]*(?<=[A-Za-z0-9])@[^@]*")  # an e-mail address, or pkg@1.2


def list_item(text: str) -> str:
    """The text as one bullet. No line of it starts at the margin, so it can't end our block or outlast its item."""
    lines = printable(text).replace("<!-- memvault", "<\\!-- memvault").strip().split("\n")
    lines = [f"- {lines[0]}", *(f"  {line}".rstrip() for line in lines[1:])]
    item = "\n".join(lines)
    if "@" not in item and "<!--" not in item:
        return item
    from memvault.text.blocks import line_kinds

    code = {number for number, kind in line_kinds(item).items() if kind == "fence"}
    prose = "\n".join(line for number, line in enumerate(lines) if number not in code)
    spans_are_certain = not _CAN_SWALLOW_A_BACKTICK.search(_SIMPLE_SPAN.sub("", prose))
    return "\n".join(line if number in code else _escaped(line, spans_are_certain) for number, line in enumerate(lines))


def _escaped(line: str, keep_spans: bool) -> str:
    """A line of prose, escaped. `@name` in backticks stays, unless a reader might pair the backticks another way."""
    parts = _SIMPLE_SPAN.split(line) if keep_spans else [line]
    parts[::2] = [_WORD_WITH_AT.sub(_escape_at, part).replace("<!--", "<\\!--") for part in parts[::2]]
    return "".join(parts)


def _escape_at(word: re.Match[str]) -> str:
    if _ADDRESS.fullmatch(word[0]):
        return word[0]
    return re.sub(r"(?<!\\)((?:\\\\)*)\\?@", r"\1\\@", word[0])
