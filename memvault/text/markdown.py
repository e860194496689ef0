"""Fenced code in text that may not be well-formed Markdown, such as a message. For documents, see blocks.py."""

import re
from collections.abc import Callable
from itertools import pairwise

# People open a fence in the middle of a line, and forget to close it.
_CODE_BLOCK = r"(?sm)(```+|^[ \t>]*~~~+).*?(?:\1|\Z)"


def with_code_blocks(text: str, change: Callable[[str], str]) -> str:
    """The text with each fenced block changed."""
    return re.sub(_CODE_BLOCK, lambda block: change(block[0]), text) if "```" in text or "~~~" in text else text


def without_code_blocks(text: str) -> str:
    """The text with fenced code blanked, so that line numbers stay."""
    return with_code_blocks(text, lambda block: "\n" * block.count("\n"))


def split_at_code_blocks(text: str) -> list[str]:
    """Prose and fenced blocks by turns, starting with prose."""
    edges = [0, *(edge for block in re.finditer(_CODE_BLOCK, text) for edge in block.span()), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]
