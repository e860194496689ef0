"""A memory's Markdown as HTML in which nothing runs and nothing is fetched from elsewhere."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup, escape

from memvault.memory.record import Memory
from memvault.site.addresses import memory_address
from memvault.site.markdown_rules import WEB_LINK, local_path, parser
from memvault.text import one_line

_ID = re.compile(r"(\bm[a-z0-9]{9}\b)", re.ASCII)
_MEMORY_FILE = re.compile(r"-m[a-z0-9]{9}\.md$")
_TASK_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_DECISION_HEADING = re.compile(r"(?i)[\d. ]*(decisions?( outcome)?|proposal|决[策定](结果)?)[:：]?")
_RIGHT_TO_LEFT_WORD = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+")


class Rendered(NamedTuple):
    """A body as HTML, its visible text with a block to a line, and the ids of the memories that it links to.

    `decision` is the text under a "Decision" heading, which is what sums up a decision record.
    """

    html: Markup
    text: str
    links: list[str]
    decision: str


class Targets(NamedTuple):
    """What the names in one body stand for. Each function gives None for anything that can't be linked to."""

    named: Callable[[str], Memory | None]
    at_path: Callable[[str], Memory | None]
    picture: Callable[[str], str | None]
    code: Callable[[str], str | None]


def render(body: str, targets: Targets, title: str = "") -> Rendered:
    """Render a body for a page one folder deep. An opening heading that repeats `title` is left out."""
    blocks = parser().parse(body, {"targets": targets})
    if blocks and blocks[0].type == "heading_open" and blocks[1].content == title:
        blocks = blocks[3:]
    links: list[str] = []
    texts: list[str] = []
    headings: list[tuple[Token, int]] = []  # each with its place among the texts
    anchors: Counter[str] = Counter()
    has_right_to_left = _RIGHT_TO_LEFT_WORD.search(body)
    for position, block in enumerate(blocks):
        if block.tag == "h1":
            block.tag = "h2"
        if block.children:
            opening = blocks[position - 1]
            if position > 1 and blocks[position - 2].type == "list_item_open":
                opening = blocks[position - 2]
                _draw_task_box(block.children[0])
            text = one_line("".join(" " if token.tag == "br" else token.content for token in block.children))
            if has_right_to_left:
                opening.attrSet("dir", "rtl" if is_right_to_left(text) else "ltr")
            if opening.type == "heading_open":
                headings.append((opening, len(texts)))
                anchor = _heading_id(text)
                opening.attrSet("id", f"{anchor}-{anchors[anchor]}" if anchors[anchor] else anchor)
                anchors[anchor] += 1
            texts.append(text)
            block.children = list(_with_safe_links(block.children, targets, links))
        elif block.content:
            texts.append(one_line(block.content))
    html = parser().renderer.render(blocks, parser().options, {})
    html = html.replace("<table>", '<div class="mv-table"><table>').replace("</table>", "</table></div>")
    return Rendered(Markup(html), "\n".join(texts), list(dict.fromkeys(links)), _decision(headings, texts))


def render_title(title: str) -> Markup:
    """A title as written, with only its `code` marked up."""
    html = Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(title))))
    return Markup('<span dir="rtl">{}</span>').format(html) if is_right_to_left(title) else html


def is_right_to_left(text: str) -> bool:
    """Whether most words are Arabic or Hebrew. A browser's `dir="auto"` goes by the first, which is often a name."""
    found = 0 if text.isascii() else len(_RIGHT_TO_LEFT_WORD.findall(text))
    return found > 0 and 2 * found >= sum(any(map(str.isalpha, word)) for word in text.split())


def _heading_id(heading: str) -> str:
    """GitHub's anchor for a heading, with a prefix that keeps it apart from the page's own ids."""
    return "h-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _decision(headings: list[tuple[Token, int]], texts: list[str]) -> str:
    for heading, start in headings:
        if _DECISION_HEADING.fullmatch(texts[start]):
            end = next((place for other, place in headings if place > start and other.tag <= heading.tag), None)
            return "\n".join(texts[start + 1 : end])
    return ""


def _with_safe_links(tokens: list[Token], targets: Targets, links: list[str]) -> Iterator[Token]:
    """The tokens with every link and picture decided here. Ids that are linked to are added to `links`."""

    def opening(memory: Memory, anchor: str = "") -> Markup:
        links.append(memory.id)
        return Markup('<a href="../{}{}">').format(memory_address(memory.id), anchor and f"#{_heading_id(anchor)}")

    closing = Markup()  # what ends the link that we are inside
    for token in tokens:
        if token.type == "link_open":
            start, closing = _link_ends(str(token.attrs["href"]), targets, opening)
            yield _html(start)
        elif token.type == "link_close":
            yield _html(closing)
            closing = Markup()
        elif token.type == "image":
            yield _html(_picture(token, targets, may_link=not closing))
        elif token.type in ("wiki_link", "web_link"):
            label = render_title(token.content)
            start = opening(**token.meta) if token.meta else _web_opening(str(token.attrs["href"]))
            yield _html(label if closing else start + label + Markup("</a>"))
        elif token.type == "text" and not closing:
            yield _html(Markup().join(_with_linked_ids(token.content, targets, opening)))
        else:
            yield token


def _link_ends(href: str, targets: Targets, opening: Callable[[Memory, str], Markup]) -> tuple[Markup, Markup]:
    """What goes before and after a link's label. A file that can't be linked to is named after the label."""
    path, anchor, end = local_path(href), unquote(href.partition("#")[2]), Markup("</a>")
    if WEB_LINK.match(href):
        return _web_opening(href), end
    if not path:
        return Markup('<a href="#{}">').format(_heading_id(anchor)), end
    if memory := targets.at_path(path):
        return opening(memory, anchor), end
    if _MEMORY_FILE.search(path):  # the name of a forgotten or private memory's file tells its title
        return Markup("<span>"), Markup("</span>")
    if picture := targets.picture(path):
        return Markup('<a href="../{}">').format(picture), end
    if "/" in path and (url := targets.code(href)):
        return _web_opening(url), end
    return Markup("<span>"), Markup("</span> ({})").format(unquote(href))


def _with_linked_ids(text: str, targets: Targets, opening: Callable[[Memory], Markup]) -> Iterator[str]:
    for position, piece in enumerate(_ID.split(text)):
        memory = targets.named(piece) if position % 2 else None
        yield opening(memory) + piece + Markup("</a>") if memory and memory.id == piece else piece


def _picture(token: Token, targets: Targets, may_link: bool) -> Markup:
    """A picture from the vault is shown. Any other would tell its host who is reading, so it becomes a link."""
    source = str(token.attrs["src"])
    if shown := targets.picture(local_path(source)):
        return Markup('<img src="../{}" alt="{}" loading="lazy">').format(shown, token.content)
    label = Markup('<span class="mv-picture">Image{}</span>').format(f": {token.content}" if token.content else "")
    return _web_opening(source) + label + Markup("</a>") if may_link and WEB_LINK.match(source) else label


def _web_opening(href: str) -> Markup:
    return Markup('<a href="{}" rel="noreferrer nofollow">').format(href)


def _html(markup: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(markup))


def _draw_task_box(first: Token) -> None:
    if first.type == "text" and (box := _TASK_BOXES.get(first.content[:4])):
        first.content = box + first.content[4:]
