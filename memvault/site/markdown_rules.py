"""The Markdown that memories are read as: CommonMark with tables and `[[links]]`, made gentle to notes about code.

Raw HTML is never parsed, so `List<String>` and `<script>` both show as written. So do entities, globs, Windows
paths, regular expressions, TeX and `handlers[name](event)`, from which CommonMark would drop characters.
"""

import re
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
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
from memvault.vault.layout import PICTURES

_LONGEST_HIGHLIGHTED = 10_000
_LONGEST_UNSPACED_URL = 2_000
_MOST_FORMULA_LINES = 100
_SHORTEST_WRAPPED_LINE = 50  # bytes; a shorter line was ended on purpose
WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)

_WIKI_LINK = re.compile(WIKI_LINK)
_CHINESE = f"{CJK}\u3000-\u303f\uff00-\uffef“”…—"
_STARS = re.compile(r"\*+")
_OPENING_STARS = re.compile(rf"""(?<![^\s(\["'_~—])\*++[^\s/]|(?<=[{_CHINESE}])\*\*++[^\s/]""")
_CLOSING_STARS = re.compile(rf"""(?<=\S)(\*++[-)\]"'_~.,:;!?]*+(\s|$|[—，。])|\*++(-|['’]s)|\*\*++[{_CHINESE}])""")
_BACKSLASH_AS_CODE = re.compile(r"\\[A-Za-z]")
_BACKSLASH_PAIR = re.compile(r"\\[\\*_\[\]]?")
_ESCAPE = re.compile(r"\\[_`]|(?m:^)\\[#>+*-]|(?<=\d)\\\.(?= )")
_VERBATIM = re.compile(
    r"\$\$[^`$]{1,1000}\$\$|\$(?=\S)[^`$\n]{1,200}(?<=\S)\$(?![\w{(])|\\\([^`\n]{1,200}?\\\)|\\\[[^`]{1,1000}?\\\]"
    r"|__[a-z]\w{0,80}__"
)
_FILE_LINK = re.compile(r"(?<![A-Za-z0-9_\])])\[([^\[\]\n]{1,200})\]\(([^\s():]{1,400})(?::(\d+(?:-\d+)?))?\)")
_SCHEME = re.compile(r"https?$", re.IGNORECASE)
_IN_URL = r"[\w\-.~:/?#@!$&*+,;=%']"
_URL_REST = re.compile(
    rf"://(?:[A-Za-z0-9_.:@-]+|\[[\da-f:]+\][:\d]*)(?:[/?#](?:{_IN_URL}|\({_IN_URL}*+\)|\[{_IN_URL}*+\])*+)?"
)
_PROSE_RESUMES = re.compile(rf"(?<=[A-Za-z0-9])[{CJK}]")
_FORMATTER = HtmlFormatter(nowrap=True)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Only what could lead to the web, a memory or a picture is a link. Any other stays as it was typed."""
        is_local = ":" not in url and local_path(url).lower().endswith((".md", *PICTURES))
        return is_local or url.startswith("#") or bool(WEB_LINK.match(url))


@cache
def parser() -> MarkdownIt:
    """The parser. Its environment's `targets` are the `markup.Targets` of the body."""
    made = _Parser("commonmark", {"html": False, "highlight": _highlighted}).enable(["table", "strikethrough"])
    made.disable("entity")
    made.block.ruler.before("fence", "formula", _formula_block, {"alt": ["paragraph"]})
    for rule in (_wiki_link, _file_link, _bare_url, _verbatim, _stars, _backslash, _short_line):
        made.inline.ruler.before("newline", rule.__name__, rule)
    return made


def local_path(href: str) -> str:
    """The file that a link names, without its query and anchor. A link to the web names none."""
    return "" if WEB_LINK.match(href) else unquote(href.partition("#")[0].partition("?")[0])


def _formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """The lines from one `$$` to the next are shown like a code block."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

    if not line(first).startswith("$$") or "$$" in line(first)[2:]:
        return False
    following = range(first + 1, min(end, first + _MOST_FORMULA_LINES))
    last = next((number for number in following if line(number).endswith("$$")), None)
    if last is not None and not silent:
        state.push("fence", "code", 0).content = state.getLines(first, last + 1, state.sCount[first], True)
        state.line = last + 1
    return last is not None


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """`[[id]]`, `[[title]]` or `[[file name|label]]`. One that names nothing stays as it was typed."""
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    memory = state.env["targets"].named(match[1]) if match else None
    if not match or not memory:
        return False
    if not silent:
        token = state.push("wiki_link", "", 0)
        token.content = match[2] or memory.title
        token.meta.update(memory=memory, anchor=match[0][2:-2].partition("|")[0].partition("#")[2])
    state.pos = match.end()
    return True


def _file_link(state: StateInline, silent: bool) -> bool:
    """`[label](src/app.py)` leads to the code's forge. Without a forge it stays as it was typed."""
    match = _FILE_LINK.match(state.src, state.pos, state.posMax)
    if not match or not re.search(r"/|\.[A-Za-z]", match[2]) or state.md.validateLink(match[2]):
        return False
    url = state.env["targets"].code(match[2] + (f"#L{match[3]}" if match[3] else ""))
    if silent or not url or state.src[state.pos - 1 : state.pos] == "!":
        return _as_typed(state, silent, match[0])
    state.push("web_link", "", 0).attrSet("href", url)
    state.tokens[-1].content = match[1]
    state.pos = match.end()
    return True


def _bare_url(state: StateInline, silent: bool) -> bool:
    """A web address is one piece, in which nothing is markup. The parser stops at its colon, after the scheme."""
    scheme = _SCHEME.search(state.pending[-5:]) if state.src[state.pos] == ":" and not silent else None
    if not scheme:
        return False
    start = state.pos - len(scheme[0])
    before = state.src[max(0, start - 1) : start]
    is_unspaced = not before.isascii()  # in Chinese prose, no space ends it
    end = min(state.posMax, state.pos + _LONGEST_UNSPACED_URL) if is_unspaced else state.posMax
    if not (rest := _URL_REST.match(state.src, state.pos, end)):
        return False
    tail = _PROSE_RESUMES.split(rest[0], 1)[0] if is_unspaced else rest[0]
    tail = tail.rstrip(".,;:!?*~'" + "_" * (before == "_"))
    state.pending = state.pending[: -len(scheme[0])]
    state.push("web_link", "", 0).attrSet("href", scheme[0] + tail)
    state.tokens[-1].content = scheme[0] + tail
    state.pos += len(tail)
    return True


def _verbatim(state: StateInline, silent: bool) -> bool:
    """TeX between dollar signs or escaped brackets stays as it was typed, and so does a name such as `__init__`."""
    match = _VERBATIM.match(state.src, state.pos, state.posMax)
    return match is not None and _as_typed(state, silent, match[0])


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


def _backslash(state: StateInline, silent: bool) -> bool:
    """A backslash is kept, unless it escapes `_`, a backtick, a line's marker or a pair of stars in plain prose."""
    pair = _BACKSLASH_PAIR.match(state.src, state.pos, state.posMax)
    if not pair:
        return False
    start, rest = state.src[max(0, state.pos - 200) : state.pos + 1], state.src[state.pos : state.pos + 200]
    word = start.split()[-1] + rest.split()[0][1:]
    is_escape = _ESCAPE.match(state.src, state.pos) or (word.startswith("\\*") and word.rstrip(".,").endswith("\\*", 2))
    return not (is_escape and not _BACKSLASH_AS_CODE.search(word)) and _as_typed(state, silent, pair[0])


def _short_line(state: StateInline, silent: bool) -> bool:
    """Wrapped prose flows, but short lines, such as a few commands, and lines continued by a backslash stay apart."""
    if silent or state.src[state.pos] != "\n":
        return False
    line = state.src[state.src.rfind("\n", 0, state.pos) + 1 : state.pos]
    if len(line.encode()) >= _SHORTEST_WRAPPED_LINE and not line.endswith("\\"):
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
    lexer = _lexer(language.lower()) if language and len(code) <= _LONGEST_HIGHLIGHTED else None
    spans = highlight(code, lexer, _FORMATTER) if lexer else escape(code)
    return f'<pre class="highlight"><code>{spans}</code></pre>'


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
