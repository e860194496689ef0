"""A memory's Markdown as HTML in which nothing runs and nothing is fetched from elsewhere."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup, escape

from memvault.memory.record import Memory
from memvault.site.addresses import memory_address
from memvault.site.markdown_rules import WEB_LINK, parser
from memvault.text import one_line

_IN_URL = r"[\w\-.~:/?#@!$&*+,;=%]"
_BARE_LINK = re.compile(rf"(https?://(?:{_IN_URL}|\({_IN_URL}*\))*(?<=[\w/#=)])|\bm[a-z0-9]{{9}}\b)", re.ASCII)
_TASK_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


class Rendered(NamedTuple):
    """A body as HTML, its visible text with a block to a line, and the ids of the memories that it links to."""

    html: Markup
    text: str
    links: list[str]


class Targets(NamedTuple):
    """What the names in one body stand for. Each function gives None for anything that isn't on the site."""

    named: Callable[[str], Memory | None]
    at_path: Callable[[str], Memory | None]
    picture: Callable[[str], str | None]


def render(body: str, targets: Targets, title: str = "") -> Rendered:
    """Render a body for a page one folder deep. An opening heading that repeats `title` is left out."""
    blocks = parser().parse(body, {"named": targets.named})
    if blocks and blocks[0].type == "heading_open" and blocks[1].content == title:
        blocks = blocks[3:]
    links: list[str] = []
    texts = []
    for position, block in enumerate(blocks):
        if block.tag == "h1":
            block.tag = "h2"
        if block.children:
            if position > 1 and blocks[position - 2].type == "list_item_open":
                _draw_task_box(block.children[0])
            texts.append("".join(" " if token.tag == "br" else token.content for token in block.children))
            block.children = list(_with_safe_links(block.children, targets, links))
        elif block.content:
            texts.append(block.content)
    html = parser().renderer.render(blocks, parser().options, {})
    html = html.replace("<table>", '<div class="mv-table"><table>').replace("</table>", "</table></div>")
    return Rendered(Markup(html), "\n".join(map(one_line, texts)), list(dict.fromkeys(links)))


def render_title(title: str) -> Markup:
    """A title as written, with only its `code` marked up."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(title))))


def _with_safe_links(tokens: list[Token], targets: Targets, links: list[str]) -> Iterator[Token]:
    """The tokens with every link and picture decided here. Ids that are linked to are added to `links`."""

    def opening(memory: Memory) -> Markup:
        links.append(memory.id)
        return Markup('<a href="../{}">').format(memory_address(memory.id))

    closing = ""  # what ends the link that we are inside
    for token in tokens:
        if token.type == "link_open":
            href = str(token.attrs["href"])
            if WEB_LINK.match(href):
                start, closing = _web_opening(href), "</a>"
            elif memory := targets.at_path(_local_path(href)):
                start, closing = opening(memory), "</a>"
            else:
                start, closing = Markup("<span>"), "</span>"
            yield _html(start)
        elif token.type == "link_close":
            yield _html(Markup(closing))
            closing = ""
        elif token.type == "image":
            yield _html(_picture(token, targets, may_link=not closing))
        elif token.type == "wiki_link":
            label = render_title(token.content)
            yield _html(label if closing else opening(token.meta["memory"]) + label + Markup("</a>"))
        elif token.type == "text" and not closing:
            yield _html(Markup().join(_with_bare_links(token.content, targets, opening)))
        else:
            yield token


def _with_bare_links(text: str, targets: Targets, opening: Callable[[Memory], Markup]) -> Iterator[str]:
    for position, piece in enumerate(_BARE_LINK.split(text)):
        if position % 2 and WEB_LINK.match(piece):
            yield _web_opening(piece) + piece + Markup("</a>")
        elif position % 2 and (memory := targets.named(piece)) and memory.id == piece:
            yield opening(memory) + piece + Markup("</a>")
        else:
            yield piece


def _picture(token: Token, targets: Targets, may_link: bool) -> Markup:
    """A picture from the vault is shown. Any other would tell its host who is reading, so it becomes a link."""
    source = str(token.attrs["src"])
    if shown := targets.picture(_local_path(source)):
        return Markup('<img src="../{}" alt="{}" loading="lazy">').format(shown, token.content)
    label = Markup('<span class="mv-picture">Image{}</span>').format(f": {token.content}" if token.content else "")
    return _web_opening(source) + label + Markup("</a>") if may_link and WEB_LINK.match(source) else label


def _local_path(href: str) -> str:
    return "" if WEB_LINK.match(href) else unquote(href.partition("#")[0])


def _web_opening(href: str) -> Markup:
    return Markup('<a href="{}" rel="noreferrer nofollow">').format(href)


def _html(markup: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(markup))


def _draw_task_box(first: Token) -> None:
    if first.type == "text" and (box := _TASK_BOXES.get(first.content[:4])):
        first.content = box + first.content[4:]
