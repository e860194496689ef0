"""Cutting English or Chinese prose into sentences."""

import re
from collections.abc import Iterator

from memvault.text.markdown import without_code_blocks

_ABBREVIATIONS = r"(?i:e\.g|i\.e|vs|cf|approx|incl)|Dr|Mrs?|Ms|Prof|St|Inc|Ltd|Co|Jr|Sr|Fig|(?:[A-Z]\.)+[A-Z]"
# Code, abbreviations and a list item's number come first, so that no end is found inside them.
_BOUNDARY = (
    rf"(?m)`[^`\n]{{0,500}}`|\b(?:{_ABBREVIATIONS})\.|\b(?:No|etc)\.(?= [\da-z])|^[ \t]*\d+\.(?= \S)"
    r"|(?P<end>[.!?][\"”’)*]*(?=\s|[^\x00-\u2fff])|[。！？；][”）」]?|\n)"
)
_ENDS = frozenset(".!?。！？；\n")
_WRAPPED_WIDTHS = range(56, 125)


def sentences(text: str) -> list[str]:
    """The sentences and list items outside code blocks, each exactly as it stands in the text.

    A line break ends a sentence, unless it only wraps a long line.
    """
    return [sentence for piece in pieces(without_code_blocks(text)) if (sentence := piece.strip())]


def pieces(prose: str) -> Iterator[str]:
    """The text cut after each sentence, with nothing left out."""
    start = 0
    is_single = _ENDS.isdisjoint(prose[:-1])  # then the pattern needn't be compiled
    for boundary in () if is_single else re.finditer(_BOUNDARY, prose):
        if boundary["end"] and not _only_wraps(prose, boundary.start()):
            yield prose[start : boundary.end()]
            start = boundary.end()
    yield prose[start:]


def _only_wraps(prose: str, position: int) -> bool:
    if prose[position] != "\n" or not prose[position + 1 : position + 9].lstrip(" ")[:1].islower():
        return False
    return position - prose.rfind("\n", 0, position) in _WRAPPED_WIDTHS
