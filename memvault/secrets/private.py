"""`<private>` spans: text that the user keeps out of memory."""

import re

from memvault.errors import InvalidInputError

_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"


def drop_private(text: str) -> str:
    """Remove every `<private>…</private>` span. Spans nest, and one left open runs to the end."""
    kept = []
    depth = position = 0
    for tag in _tags(text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    if depth == 0:
        kept.append(text[position:])
    return "".join(kept)


def refuse_private(text: str) -> None:
    """Refuse a memory's file that has a span. Only an edit by hand leaves one there."""
    if opening := next((tag for tag in _tags(text) if not tag[1]), None):
        line = text.count("\n", 0, opening.start()) + 1
        raise InvalidInputError(f"line {line} opens a <private> span, which is never kept: remove the span or its tags")


def _tags(text: str) -> list[re.Match[str]]:
    """Where nothing closes it, the tag alone in backticks is only being named."""
    tags = list(re.finditer(_TAG, text)) if "<" in text else []
    if any(tag[1] for tag in tags):
        return tags
    return [tag for tag in tags if text[tag.start() - 1 : tag.end() + 1] != f"`{tag[0]}`"]
