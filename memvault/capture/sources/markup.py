"""The XML-like elements that clients, and memvault, wrap around text that nobody typed."""

import re


def split_elements(text: str, tag: str) -> list[str]:
    """The text around and inside `<tag>` elements, alternately: outside, inside, outside.

    An element left open runs to the end if its tag stands on a line of its own. Otherwise the tag is only mentioned.
    """
    if f"<{tag}" not in text:
        return [text]
    parts: list[str] = []
    position = 0
    opening = None
    for mark in re.finditer(rf"<(/?){re.escape(tag)}(?:\s[^<>]{{0,200}})?>", text):
        if not mark[1]:
            if opening is None or not _on_its_own_line(opening):
                opening = mark
        elif opening:
            parts += text[position : opening.start()], text[opening.end() : mark.start()]
            position, opening = mark.end(), None
    if opening and _on_its_own_line(opening):
        return [*parts, text[position : opening.start()], text[opening.end() :], ""]
    return [*parts, text[position:]]


def inside(text: str, tag: str) -> list[str]:
    """The content of each `<tag>` element."""
    return split_elements(text, tag)[1::2]


def without(text: str, *tags: str) -> str:
    """The text without these elements."""
    for tag in tags:
        text = "".join(split_elements(text, tag)[::2])
    return text


def _on_its_own_line(tag: re.Match[str]) -> bool:
    return tag.string.startswith(("\n", "\r\n"), tag.end())
