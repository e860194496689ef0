"""Fenced code in text that may not be well-formed Markdown, such as a message. Documents go through markdown-it."""

import re
from collections.abc import Callable
from itertools import pairwise

# People open a fence in the middle of a line, and forget to close it.
_CODE_BLOCK = re.compile(r"(```+|^[ \t>]*~~~+).*?(?:\1|\Z)", re.DOTALL | re.MULTILINE)


def with_code_blocks(text: str, change: Callable[[str], str]) -> str:
    """The text with each fenced block changed."""
    return _CODE_BLOCK.sub(lambda block: change(block[0]), text) if "```" in text or "~~~" in text else text


def without_code_blocks(text: str) -> str:
    """The text with fenced code blanked, so that line numbers stay."""
    return with_code_blocks(text, lambda block: "\n" * block.count("\n"))


def split_at_code_blocks(text: str) -> list[str]:
    """Prose and fenced blocks by turns, starting with prose."""
    edges = [0, *(edge for block in _CODE_BLOCK.finditer(text) for edge in block.span()), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]
