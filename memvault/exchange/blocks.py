"""A Markdown document as a flat run of blocks, each with the headings above it."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memvault.text import one_line

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


class Block(NamedTuple):
    """A paragraph, list, table or the like, as typed. A list's `items` have lost their bullets."""

    kind: str  # markdown-it's name: paragraph, bullet_list, ordered_list, fence, table...
    text: str
    headings: tuple[tuple[int, str], ...]  # level and words, outermost first
    items: tuple["Block", ...] = ()


def blocks(text: str) -> Iterator[Block]:
    """The top-level blocks, other than horizontal rules and headings that have something under them."""
    lines = text.split("\n")
    headings: tuple[tuple[int, str], ...] = ()
    nodes = SyntaxTreeNode(_PARSER.parse(text)).children
    for node, after in zip_longest(nodes, nodes[1:]):
        if node.type == "heading":
            level, words = int(node.tag[1]), one_line(node.children[0].content)
            above = tuple(outer for outer in headings if outer[0] < level)
            headings = (*above, (level, words))
            if after is None or (after.type == "heading" and after.tag <= node.tag):
                yield _block(node, lines, above)._replace(text=words)
        elif node.type != "hr":
            items = [_item(child, lines, headings) for child in node.children if child.type == "list_item"]
            yield _block(node, lines, headings)._replace(items=tuple(item for item in items if item.text))


def _block(node: SyntaxTreeNode, lines: list[str], headings: tuple[tuple[int, str], ...]) -> Block:
    start, end = node.map or (0, 0)
    return Block(node.type, "\n".join(line.rstrip() for line in lines[start:end]).rstrip(), headings)


def _item(node: SyntaxTreeNode, lines: list[str], headings: tuple[tuple[int, str], ...]) -> Block:
    block = _block(node, lines, headings)
    first, _, rest = block.text.partition("\n")
    text = f"{first.partition(node.markup)[2].strip()}\n{textwrap.dedent(rest)}".strip()
    return block._replace(text=text)
