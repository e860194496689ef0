"""The sentences of a Markdown text, without its code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.text import sentences as splitter
from memvault.text.markdown import without_code_blocks

_HEADING = re.compile(r"#{1,6}\s+(.*)|\*{0,2}([^\s*][^.。*]{0,30})(?:[:：]\*{0,2}|\*\*[:：]?)")
_MARKER = re.compile(r"(?:[-*+>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")


class Sentence(NamedTuple):
    """A sentence, the line on which its paragraph or list item begins, and the heading above it."""

    text: str
    line: int
    heading: str


def sentences(text: str) -> Iterator[Sentence]:
    """Each sentence outside headings and code blocks. Wrapped lines are joined."""
    for block in _blocks(text):
        for piece in splitter.sentences(block.text):
            if re.search(r"\w", piece):
                yield block._replace(text=piece)


def _blocks(text: str) -> Iterator[Sentence]:
    heading, first = "", 0
    lines: list[str] = []
    for number, typed in enumerate([*without_code_blocks(text).split("\n"), ""], 1):
        line = typed.strip()
        marker = _MARKER.match(line)
        title = None if marker else _HEADING.fullmatch(line)
        if lines and (marker or title or not line[:1].islower()):
            yield Sentence(" ".join(lines), first, heading)
            lines = []
        if title:
            heading = title[1] or title[2] or ""
        elif line:
            first = first if lines else number
            lines.append(line[marker.end() if marker else 0 :].replace("**", ""))
