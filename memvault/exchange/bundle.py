"""Our own exports: memories in one Markdown, JSON or JSON Lines file, from which every file can be had back."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import READ_ONLY
from memvault.memory import codec
from memvault.memory.record import SCOPES, STORED_STATUSES, Memory
from memvault.system import files
from memvault.text import printable

FORMATS = ("md", "json", "jsonl")
MAX_BYTES = 500_000_000

_OPENING = "<!-- memvault-export 1 -->"
_OWN_START = rf'\s*({_OPENING}|(\[\s*)?\{{\s*"id": "[\w-]+",\s*"type": "\w+",\s*"title":|(\[\])?\s*$)'
_MARKER = re.compile(r"(?m)^<!-- memvault-memory (.*) -->[ \t]*$")
_HEADING = re.compile(r"\s*##\s(.*)\s+\*.*\*[^\S\n]*(?:\n|\Z)")


class BundleEntry(NamedTuple):
    """One memory, with its file's text."""

    memory: Memory
    text: str
    created: str = ""  # for a file that gives no date


def write_bundle(format: str, title: str, memories: Iterable[tuple[Memory, str]]) -> str:
    """The export of memories, each given with its file's text."""
    if format == "md":
        return "\n".join([f"{_OPENING}\n# {title}\n", *(_section(memory, text) for memory, text in memories)])
    records = [memory.to_json() | {"path": memory.path, "markdown": text} for memory, text in memories]
    if format == "json":
        return _json(records, indent=2) + "\n"
    return "".join(_json(record) + "\n" for record in records)


def save_bundle(file: Path, text: str) -> None:
    """Write an export, in place of nothing but an earlier one."""
    if file.is_dir() or (file.is_file() and not re.match(_OWN_START, _start(file))):
        raise InvalidInputError(f"{file} exists and is not an export: choose another name, or remove it")
    files.write_atomic(file.resolve(), text)


def is_markdown_bundle(text: str) -> bool:
    """Whether Markdown is an export of ours."""
    return text.lstrip().startswith(_OPENING)


def is_bundle(file: Path) -> bool:
    """Whether a file is to be read as an export, going by how it starts, or else by its name."""
    start = _start(file)
    looks_like_json = re.match(r'\s*(\[\s*)?\{\s*"', start)
    return bool(is_markdown_bundle(start) or looks_like_json or file.suffix.lower() in (".json", ".jsonl"))


def read_bundle(file: Path) -> list[BundleEntry]:
    """The memories in an export. Raises InvalidInputError, naming the place, if any of it is damaged."""
    if file.stat().st_size > MAX_BYTES:
        raise InvalidInputError(f"{file.name} is over {MAX_BYTES // 1_000_000} MB: export fewer memories at a time")
    text = files.read_text(file)
    entries: list[BundleEntry] = []
    try:
        # If this fails, the entries so far are kept, and their number names the damaged one.
        entries.extend(_sections(text) if is_markdown_bundle(text) else map(_entry, _records(text)))
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"{file.name} is not valid JSON ({error}): correct it, or export it again") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"memory {len(entries) + 1} in {file.name} can't be imported: {error}") from None
    except (TypeError, KeyError, AttributeError, RecursionError):
        raise InvalidInputError(f"memory {len(entries) + 1} in {file.name} is damaged: export it again") from None
    return entries


def _start(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(200)


def _json(value: Any, indent: int | None = None) -> str:
    """JSON with its characters as they are, unless one would steer a terminal or pass for a line end."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    is_plain = printable(text) == text and "\u2028" not in text and "\u2029" not in text
    return text if is_plain else json.dumps(value, indent=indent)


def _records(text: str) -> Iterator[Any]:
    """An array, or objects one after another."""
    decoder, gap = json.JSONDecoder(), re.compile(r"\S")
    position = 0
    while start := gap.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield from value if isinstance(value, list) else [value]


def _entry(record: Any) -> BundleEntry:
    """`markdown` is the whole file. The other keys count where a script changed them, or if it is missing."""
    if not isinstance(record, Mapping) or not record.keys() & {"markdown", "body"}:
        raise InvalidInputError("it has no `body`; if this is a conversation, use `memvault ingest`")
    scope, path = _scope(str(record.get("scope") or "private").lower()), str(record.get("path") or "")
    given = {key: record[key] for key in (*codec.KEYS, "body") if key in record}
    if given.get("status") not in STORED_STATUSES:
        given.pop("status", None)
    if "markdown" not in record:
        text = codec.render(codec.complete(Memory(**codec.clean(**given))))
        return BundleEntry(codec.parse(text, "", scope), text)
    return _edited(codec.parse(record["markdown"], path, scope), record["markdown"], given)


def _edited(memory: Memory, text: str, given: Mapping[str, Any]) -> BundleEntry:
    """A file with those of the keys given beside it that someone has changed in the export."""
    exported = memory.to_json()
    keys = codec.clean(**{key: value for key, value in given.items() if value != exported[key]})
    created = "" if memory.created else keys.pop("created", "")
    if edits := {key: value for key, value in keys.items() if value != getattr(memory, key)}:
        text = codec.revise(text, **edits)
        memory = codec.parse(text, memory.path, memory.scope)
    return BundleEntry(memory, text, created)


def _scope(given: str) -> str:
    if given not in SCOPES and not given.startswith(READ_ONLY):
        raise InvalidInputError(f"its scope must be one of {', '.join(SCOPES)}")
    return given if given in SCOPES else "private"  # as for a read-only vault's folder


def _section(memory: Memory, text: str) -> str:
    """A memory in a Markdown export: its body to read, and a comment with what its file has before and after that."""
    shown = memory.body if printable(memory.body) == memory.body and memory.body in text else ""
    start = text.rindex(shown)
    hidden = {"scope": memory.scope, "path": memory.path, "created": memory.created}
    hidden |= {"before": text[:start], "after": text[start + len(shown) :]}
    facts = [memory.type, memory.date, memory.status if memory.status != "active" else "", *memory.tags, memory.id]
    marker = _json(hidden).replace("<", "\\u003c").replace(">", "\\u003e")
    body = re.sub(r"(?m)^(?=\\*<!-- memvault-)", r"\\", shown)
    return f"<!-- memvault-memory {marker} -->\n## {memory.title}\n\n*{' · '.join(filter(None, facts))}*\n\n{body}\n"


def _sections(text: str) -> Iterator[BundleEntry]:
    _, *parts = _MARKER.split(text)
    for marker, section in zip(parts[::2], parts[1::2], strict=True):
        hidden = json.loads(marker)
        heading = _HEADING.match(section)
        shown = section[heading.end() :] if heading else section
        body = re.sub(r"(?m)^\\(?=\\*<!-- memvault-)", "", shown).lstrip("\n").rstrip()
        file = hidden["before"] + body + hidden["after"]
        memory = codec.parse(file, hidden["path"], _scope(hidden["scope"]))
        title = (heading and heading[1].strip()) or memory.title
        yield _edited(memory, file, {"title": title, "created": memory.created or hidden["created"]})
