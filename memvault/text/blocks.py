"""A Markdown document as a flat run of blocks or sentences, each with the headings above it."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memvault.text import one_line
from memvault.text.markdown import without_code_blocks
from memvault.text.sentences import sentences

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
CODE = ("fence", "code_block")

_LONGEST_HEADING = 300
_MOST_OPEN_TAGS = 8
_TAG_LINE = re.compile(r"[ \t]*<(/?)(\w[\w -]{0,80})>[ \t]*")
_TAG_MARK = "\ue000"  # starts the heading that stands in for a tag
_LABEL = re.compile(r"\*{0,2}([^\s*][^.。*]{0,30}?)(?:[:：]\*{0,2}|\*\*[:：]?)")  # such as "**Next steps:**"
_MARKER = re.compile(r"(?:(?:[-*+>]|\d+[.)]|\[[ xX]\])\s+)*")

Headings = tuple[tuple[int, str], ...]  # level and words, outermost first; a tag has level 0


class MarkdownBlock(NamedTuple):
    """A paragraph, list, table or the like, as typed. A list's `items` have lost their bullets."""

    kind: str  # markdown-it's name: paragraph, bullet_list, ordered_list, fence, table...
    text: str
    headings: Headings
    line: int  # on which it starts, from 1
    items: tuple["MarkdownBlock", ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()  # a table's cells, with its header first


class Sentence(NamedTuple):
    """A sentence on one line, with the number of the line on which it starts and the nearest heading or label above."""

    text: str
    line: int
    heading: str


def blocks(text: str) -> Iterator[MarkdownBlock]:
    """The top-level blocks, other than horizontal rules and headings that have something under them.

    A pair of tags on lines of their own, such as `<never>` and `</never>`, is a heading for what lies between.
    """
    lines = _tags_as_headings(text)
    headings: Headings = ()
    nodes = SyntaxTreeNode(_PARSER.parse("\n".join(lines))).children
    for node, after in zip_longest(nodes, nodes[1:]):
        line = _line(node)
        if node.type == "heading" and len(_words(node)) > _LONGEST_HEADING:  # such as a paragraph with --- under it
            yield MarkdownBlock("paragraph", node.children[0].content, headings, line)
        elif node.type == "heading":
            headings = _under(headings, int(node.tag[1]), words := _words(node))
            closes = after and after.type == "heading" and after.tag <= node.tag and not _opens_tag(after)
            if (after is None or closes) and not words.startswith(_TAG_MARK):
                yield MarkdownBlock("heading", words, headings[:-1], line)
        elif node.type != "hr":
            items = (_item(child, lines, headings) for child in node.children if child.type == "list_item")
            rows = tuple(tuple(map(_words, row.children)) for row in node.walk() if row.type == "tr")
            written = tuple(item for item in items if item.text)
            yield MarkdownBlock(node.type, _typed(node, lines), headings, line, written, rows)


def sentences_in(text: str) -> Iterator[Sentence]:
    """Each sentence outside headings and code, without its bullet."""
    for headings, section in groupby(blocks(text), key=lambda block: block.headings):
        heading = headings[-1][1] if headings else ""
        for block in (block for block in section if block.kind not in (*CODE, "heading")):
            line, position = block.line, 0
            for typed in sentences(block.text):
                start = block.text.find(typed, position)
                line, position = line + block.text.count("\n", position, start), start
                if not typed.startswith(("- ", "* ")) and (label := _LABEL.fullmatch(typed)):
                    heading = label[1]
                elif re.search(r"\w", bare := _MARKER.sub("", typed, count=1)):
                    yield Sentence(one_line(bare), line, heading)


def line_kinds(text: str, found: dict[str, Any] | None = None) -> dict[int, str]:
    """The lines, from 0, that are in code or a table, with that block's kind. `found` gains the link `references`."""
    tokens = (token for token in _PARSER.parse(text, found) if token.type in (*CODE, "table_open"))
    return {number: token.type for token in tokens for number in range(*token.map or (0, 0))}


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
    text = f"{first.partition(node.markup)[2].strip()}\n{textwrap.dedent(rest)}".strip()
    return MarkdownBlock(node.type, text, headings, _line(node))


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0
