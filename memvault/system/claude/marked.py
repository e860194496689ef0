"""The marked block in which `export` writes memories into an instruction file."""

import re

from memvault.errors import InvalidInputError

BEGIN = "<!-- memvault:begin. Written by `memvault export`: change the memories, not this block. -->"
END = "<!-- memvault:end -->"

_MARKER = re.compile(r"(?m)^<!--[ \t]*memvault:(begin|end)\b.*-->[ \t]*(?=\r?$)")


def find_block(text: str) -> tuple[int, int] | None:
    """Where our block starts and ends, markers included. Raises InvalidInputError if they don't pair up."""
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        raise InvalidInputError("its memvault:begin and memvault:end lines are not one pair: remove the old block")
    return markers[0].start(), markers[1].end()


def without_block(text: str) -> str:
    """What people wrote in a file, at the same line numbers."""
    start, end = find_block(text) or (0, 0)
    return text[:start] + "\n" * text.count("\n", start, end) + text[end:]
