"""`<private>` spans: text that the user keeps out of memory."""

import re

_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"


def drop_private(text: str) -> str:
    """Remove every `<private>…</private>` span. Spans nest, and one left open runs to the end."""
    if "<" not in text:
        return text
    kept = []
    depth = position = 0
    for tag in re.finditer(_TAG, text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    if depth == 0:
        kept.append(text[position:])
    return "".join(kept)
