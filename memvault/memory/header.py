"""Front matter as people type it.

YAML alone would turn `title: fix #12` into "fix" and `no` into False, refuse `title: a: b`, and lose comments on
writing. So the header is cut into top-level entries, each kept as typed, and only an entry that uses YAML's
structure goes to YAML, where every scalar stays a string.
"""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.text import printable, without_colours

MAX_CHARACTERS = 100_000
MAX_DEPTH = 16

_KEY = re.compile(r"""("[^"]+"|'[^']+'|[^\s#:：\-\]}][^:：]{0,80}?)[ \t]*(?::(?!//)|：)""")
_CONTINUATION = re.compile(r"[ \t\]}]|-(\s|$)")
_SIMPLE_LIST = re.compile(r"\[([^\[\]{}\"'\n]*)\](\s+#.*)?")
# What memvault writes is read without YAML, whose import takes a tenth of a command's time.
_USUAL_FILE = re.compile(r"---\n(id: \w+\n(?:[a-z ].*\n)*)---\n")
_QUOTED = r'"(?:[^"\\]|\\["\\])*+"'
_USUAL_QUOTED = re.compile(rf"{_QUOTED}|\[{_QUOTED}(?:, {_QUOTED})*+\]")
_USUAL_PAIR = re.compile(r"""\n  ([a-z_]+): (?:(\w[\w./-]*|\d[\d-]+T[\d:]+Z)|"([ !#-\[\]-~]*)")(?=\n|$)""", re.ASCII)
_PLAIN = re.compile(r"[^\W\d_](?:[\w ./()+@'，。、：；！？（）…-]*[\w.)。！？）…])?")
_PLAIN_TIME = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
_NULLS = ("", "~", "null", "Null", "NULL")
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_CLOSERS = {"[": "]", "{": "}", '"': '"'}


class HeaderEntry(NamedTuple):
    """A top-level key, lower-cased, and its lines as typed. Comments and blank lines have an empty key."""

    key: str
    text: str

    @property
    def name(self) -> str:
        """The key as typed."""
        return match[1].strip("\"'") if (match := _KEY.match(self.text)) else ""

    @property
    def raw(self) -> str:
        """All that follows the colon."""
        return self.text[match.end() :].rstrip() if (match := _KEY.match(self.text)) else ""

    def prose(self) -> str:
        """The value as text, in which ` #`, `: ` and brackets are ordinary characters."""
        raw = self.raw.strip()
        if raw[:1] in ('"', "'", "|", ">", "[", "{") and isinstance(value := self.value(), str):
            return value
        return "" if raw in _NULLS else " ".join(raw.split())

    def value(self) -> Any:
        """The value as strings, lists and dictionaries, or as its own text where YAML can't read it."""
        typed = self.raw
        raw = typed.strip()
        if raw in _NULLS:
            return ""
        if raw[0] == "[" and (match := _SIMPLE_LIST.fullmatch(raw)):
            return [item.strip() for item in match[1].split(",") if item.strip()]
        if "\n" not in typed and raw[0] not in "\"'[{":
            return raw
        if _USUAL_QUOTED.fullmatch(raw) and raw.isprintable():
            return json.loads(raw)
        if not _USUAL_PAIR.sub("", typed):
            return {key: plain or quoted for key, plain, quoted in _USUAL_PAIR.findall(typed)}
        if (value := _load(typed)) is not None:
            return value
        if raw[0] in _CLOSERS and _CLOSERS[raw[0]] not in raw[1:]:
            raise InvalidInputError(f"the {raw[0]} after '{self.name}:' is never closed: add {_CLOSERS[raw[0]]}")
        lines = [line.strip() for line in raw.splitlines() if line.strip()]
        return [line[2:].strip() for line in lines] if all(line.startswith("- ") for line in lines) else " ".join(lines)


class Header:
    """The entries of a file's front matter, in order."""

    def __init__(self, entries: Iterable[HeaderEntry] = ()) -> None:
        self.entries = list(entries)

    def get(self, key: str) -> HeaderEntry | None:
        """The entry with this key; the last, if it is repeated."""
        return next((entry for entry in reversed(self.entries) if entry.key == key), None)

    def set(self, key: str, value: Any) -> None:
        """Replace a key's value where it stands, or add it at the end. None removes the key."""
        old = self.get(key.lower())
        new = [] if value is None else [HeaderEntry(key.lower(), write_entry(old.name if old else key, value))]
        if old is None:
            self.entries += new
            return
        place = self.entries.index(old)
        comments = [] if value is None else _comments_in(old)
        self.entries[place : place + 1] = [*(HeaderEntry("", f"{comment}\n") for comment in comments), *new]
        self.entries = [entry for entry in self.entries if entry.key != old.key or entry in new]

    def join(self, body: str) -> str:
        """The whole file."""
        body = f"{body}\n" if body else ""
        return f"---\n{''.join(entry.text for entry in self.entries)}---\n{body}"


def split(text: str) -> tuple[Header, str]:
    """A file's header, empty if it has none, and its body. Raises InvalidInputError if the header is broken."""
    text = without_colours(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if (usual := _USUAL_FILE.match(text)) and usual.end() < MAX_CHARACTERS:
        return Header(_entries(usual[1])), trim(text[usual.end() :])
    opening = text.lstrip()
    if not opening.startswith("---") or not _handler().detect(opening):
        return Header(), trim(text)
    first_line = next((line for line in opening.split("\n", 50)[1:] if line.strip() and line.strip()[0] != "#"), "")
    if not (_KEY.match(first_line.strip()) or _handler().detect(first_line)):
        return Header(), trim(text)  # a horizontal rule
    try:
        front, body = _handler().split(opening)
    except ValueError:
        raise InvalidInputError("the front matter is never closed: add a line with --- after it") from None
    if len(front) > MAX_CHARACTERS:
        raise InvalidInputError(f"the front matter is over {MAX_CHARACTERS:,} characters: move text to the body")
    return Header(_entries(front.removeprefix("\n"))), trim(body)


def trim(body: str) -> str:
    """A body without blank lines around it. The first line keeps its indent."""
    body = body.rstrip()
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :]


def write_entry(key: str, value: Any) -> str:
    """The lines for one key, which any YAML reader reads back as the same strings."""
    name = _inline(key)
    if isinstance(value, Mapping) and value:
        return f"{name}:\n" + "".join(f"  {_inline(inner)}: {_inline(item)}\n" for inner, item in value.items())
    if isinstance(value, list | tuple) and any(isinstance(item, Mapping) for item in value):
        return f"{name}:\n" + "".join(f"  - {_inline(item)}\n" for item in value)
    if isinstance(value, str) and _is_plain(value.replace(",", "")) and not value.startswith(","):
        return f"{name}: {value}\n"
    return f"{name}: {_inline(value)}\n"


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and _is_plain(value):
        return value
    quoted = json.dumps(printable(value) if isinstance(value, str) else value, ensure_ascii=False)
    return re.sub("[\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _is_plain(text: str) -> bool:
    is_words = _PLAIN.fullmatch(text) and text.lower() not in _YAML_WORDS and "  " not in text
    return bool(is_words or _PLAIN_TIME.fullmatch(text))


def _entries(front: str) -> list[HeaderEntry]:
    lines = front.removesuffix("\n").split("\n") if front else []
    first = next((line for line in lines if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    entries: list[HeaderEntry] = []
    loose = ""  # comments and blank lines, which belong to the entry above only if it goes on after them
    for number, typed in enumerate(lines, start=2):
        line = typed.removeprefix(indent)
        if not line.strip() or line.startswith("#"):
            loose += f"{line}\n"
        elif entries and _CONTINUATION.match(line):
            entries[-1] = entries[-1]._replace(text=f"{entries[-1].text}{loose}{line}\n")
            loose = ""
        elif match := _KEY.match(line):
            entries += [HeaderEntry("", loose)] if loose else []
            entries.append(HeaderEntry(match[1].strip("\"'").lower(), f"{line}\n"))
            loose = ""
        else:
            raise InvalidInputError(f"line {number} of the front matter is not 'key: value': fix or remove it")
    return [*entries, HeaderEntry("", loose)] if loose else entries


def _comments_in(entry: HeaderEntry) -> list[str]:
    """The comments that would be lost with an entry's old value. In prose, `#` is no comment."""
    if entry.key == "title":
        return []
    return re.findall(r"(?<=\s)#[ \t][^\"'\n]*$", entry.text, flags=re.MULTILINE)


def _load(raw: str) -> Any:
    """The YAML value after a key's colon, or None if it is invalid or uses aliases, which can expand without limit."""
    import yaml

    source = "key: " + re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), raw)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    try:
        for event in yaml.parse(source, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InvalidInputError(f"the front matter is nested more than {MAX_DEPTH} deep: flatten it")
            if isinstance(event, yaml.AliasEvent):
                return None
        return yaml.load(source, loader)["key"]
    except (yaml.YAMLError, UnicodeError):
        return None


@cache
def _handler() -> Any:
    from frontmatter import YAMLHandler

    return YAMLHandler(fm_boundary=re.compile(r"^-{3,}[^\S\n]*$", re.MULTILINE))
