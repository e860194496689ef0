"""The Markdown that memories are read as: CommonMark with tables and `[[links]]`, made gentle to notes about code.

Raw HTML is never parsed, so `List<String>` and `<script>` both show as written. So do globs, Windows paths, regular
expressions and `handlers[name](event)`, from which CommonMark would drop characters.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markupsafe import escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from memvault.memory.links import WIKI_LINK
from memvault.text import CJK
from memvault.vault import PICTURES

LONGEST_HIGHLIGHTED = 10_000
SHORTEST_WRAPPED_LINE = 50  # bytes; a shorter line was ended on purpose
WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)

_WIKI_LINK = re.compile(WIKI_LINK)
_CHINESE = f"{CJK}\u3000-\u303f\uff00-\uffef“”…—"
_STARS = re.compile(r"\*+")
_OPENING_STARS = re.compile(rf"""(?<![^\s(\["'_~—])\*++[^\s/]|(?<=[{_CHINESE}])\*\*++[^\s/]""")
_CLOSING_STARS = re.compile(rf"""(?<=\S)(\*++[-)\]"'_~.,:;!?]*+(\s|$|[—，。])|\*++(-|['’]s)|\*\*++[{_CHINESE}])""")
_DUNDER = re.compile(r"__[a-z]\w{0,80}__")
_BACKSLASH_AS_CODE = re.compile(r"\\[A-Za-z]")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Only what could lead to the web, a memory or a picture is a link. Any other stays as it was typed."""
        path = url.partition("#")[0].lower()
        is_local = ":" not in path and path.endswith((".md", *PICTURES))
        return is_local or url.startswith("#") or bool(WEB_LINK.match(url))


@cache
def parser() -> MarkdownIt:
    """The parser. Its environment's `named` finds the memory that a `[[link]]` names."""
    made = _Parser("commonmark", {"html": False, "highlight": _highlighted}).enable(["table", "strikethrough"])
    for rule in (_wiki_link, _stars, _dunder, _backslash, _short_line):
        made.inline.ruler.before("newline", rule.__name__, rule)
    return made


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """`[[id]]`, `[[title]]` or `[[file name|label]]`. One that names nothing stays as it was typed."""
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    memory = state.env["named"](match[1]) if match else None
    if not match or not memory:
        return False
    if not silent:
        token = state.push("wiki_link", "", 0)
        token.content = match[2] or memory.title
        token.meta["memory"] = memory
    state.pos = match.end()
    return True


def _stars(state: StateInline, silent: bool) -> bool:
    """Stars emphasise only from the edge of a word, and in Chinese, which has no spaces, wherever they are doubled."""
    run = _STARS.match(state.src, state.pos, state.posMax)
    if silent or not run:
        return False
    opens, closes = (bool(edge.match(state.src, state.pos)) for edge in (_OPENING_STARS, _CLOSING_STARS))
    for star in run[0]:
        state.push("text", "", 0).content = star
        state.delimiters.append(Delimiter(ord(star), len(run[0]), len(state.tokens) - 1, -1, opens, closes))
    state.pos = run.end()
    return True


def _dunder(state: StateInline, silent: bool) -> bool:
    """`__init__` is a name and not bold text."""
    name = _DUNDER.match(state.src, state.pos, state.posMax)
    return name is not None and _as_typed(state, silent, name[0])


def _backslash(state: StateInline, silent: bool) -> bool:
    """A backslash escapes nothing in a word that also has one before a letter: that is a path or a pattern."""
    if state.src[state.pos] != "\\":
        return False
    start, rest = state.src[max(0, state.pos - 200) : state.pos + 1], state.src[state.pos : state.pos + 200]
    word = start.split()[-1] + rest.split()[0][1:]
    return bool(_BACKSLASH_AS_CODE.search(word)) and _as_typed(state, silent, "\\")


def _short_line(state: StateInline, silent: bool) -> bool:
    """Wrapped prose flows, but short lines, such as a few commands, stay apart."""
    if silent or state.src[state.pos] != "\n":
        return False
    line = state.src[state.src.rfind("\n", 0, state.pos) + 1 : state.pos]
    if len(line.encode()) >= SHORTEST_WRAPPED_LINE:
        return False
    state.push("hardbreak", "br", 0)
    state.pos += 1
    return True


def _as_typed(state: StateInline, silent: bool, text: str) -> bool:
    if not silent:
        state.pending += text
    state.pos += len(text)
    return True


def _highlighted(code: str, language: str, _attributes: str) -> str:
    lexer = _lexer(language.lower()) if language and len(code) <= LONGEST_HIGHLIGHTED else None
    spans = highlight(code, lexer, _formatter()) if lexer else escape(code)
    return f'<pre class="highlight"><code>{spans}</code></pre>'


@cache
def _formatter() -> "HtmlFormatter[str]":
    return HtmlFormatter(nowrap=True)


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
