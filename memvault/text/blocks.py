"""A Markdown document as a flat run of blocks, each with the headings above it."""

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memvault.text import one_line
from memvault.text.markdown import without_code_blocks

PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
CODE = ("fence", "code_block")

_LONGEST_HEADING = 300
_MOST_OPEN_TAGS = 8
_TAG_LINE = re.compile(r"[ \t]*<(/?)(\w[\w -]{0,80})>[ \t]*")
_TAG_MARK = "\ue000"  # starts the heading that stands in for a tag

Headings = tuple[tuple[int, str], ...]  # level and words, outermost first; a tag has level 0


class MarkdownBlock(NamedTuple):
    """A paragraph, list, table or the like, as typed. A list's `items` have lost their bullets."""

    kind: str  # markdown-it's name: paragraph, bullet_list, ordered_list, fence, table...
    text: str
    headings: Headings
    items: tuple["MarkdownBlock", ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()  # a table's cells, with its header first


def blocks(text: str) -> Iterator[MarkdownBlock]:
    """The top-level blocks, other than horizontal rules and headings that have something under them.

    A pair of tags on lines of their own, such as `<never>` and `</never>`, is a heading for what lies between.
    """
    lines = _tags_as_headings(text)
    headings: Headings = ()
    nodes = SyntaxTreeNode(PARSER.parse("\n".join(lines))).children
    for node, after in zip_longest(nodes, nodes[1:]):
        if node.type == "heading" and len(_words(node)) > _LONGEST_HEADING:  # such as a paragraph with --- under it
            yield MarkdownBlock("paragraph", node.children[0].content, headings)
        elif node.type == "heading":
            headings = _under(headings, int(node.tag[1]), words := _words(node))
            closes = after and after.type == "heading" and after.tag <= node.tag and not _opens_tag(after)
            if (after is None or closes) and not words.startswith(_TAG_MARK):
                yield MarkdownBlock("heading", words, headings[:-1])
        elif node.type != "hr":
            items = [_item(child, lines, headings) for child in node.children if child.type == "list_item"]
            rows = [tuple(map(_words, row.children)) for row in node.walk() if row.type == "tr"]
            yield MarkdownBlock(
                node.type, _typed(node, lines), headings, tuple(i for i in items if i.text), tuple(rows)
            )


def _tags_as_headings(text: str) -> list[str]:
    lines = text.split("\n")
    opened: dict[str, int] = {}
    for number, line in enumerate(without_code_blocks(text).split("\n") if "</" in text else ()):
        if not (tag := _TAG_LINE.fullmatch(line)):
            continue
        if not tag[1] and len(opened) < _MOST_OPEN_TAGS:
            opened[tag[2]] = number
        elif tag[1] and tag[2] in opened:
            lines[opened.pop(tag[2])], lines[number] = f"# {_TAG_MARK}{tag[2].replace('_', ' ')}", f"# {_TAG_MARK}"
    return lines


def _opens_tag(heading: SyntaxTreeNode) -> bool:
    return _words(heading).startswith(_TAG_MARK) and _words(heading) != _TAG_MARK


def _under(headings: Headings, level: int, words: str) -> Headings:
    """The headings in force after one more."""
    inside = max((place + 1 for place, (outer, _) in enumerate(headings) if outer == 0), default=0)
    if words == _TAG_MARK:
        return headings[: max(inside - 1, 0)]
    if words.startswith(_TAG_MARK):
        return (*headings, (0, words[1:]))
    return (*headings[:inside], *(outer for outer in headings[inside:] if outer[0] < level), (level, words))


def _words(node: SyntaxTreeNode) -> str:
    return one_line(node.children[0].content) if node.children else ""


def _typed(node: SyntaxTreeNode, lines: list[str]) -> str:
    start, end = node.map or (0, 0)
    return "\n".join(line.rstrip() for line in lines[start:end]).rstrip()


def _item(node: SyntaxTreeNode, lines: list[str], headings: Headings) -> MarkdownBlock:
    first, _, rest = _typed(node, lines).partition("\n")
    return MarkdownBlock(
        node.type, f"{first.partition(node.markup)[2].strip()}\n{textwrap.dedent(rest)}".strip(), headings
    )
