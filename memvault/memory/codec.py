"""From a file's text to a memory, and back."""

import re
import sys
import unicodedata
from collections.abc import Mapping
from typing import Any

from memvault.errors import InvalidInputError
from memvault.memory.dates import read_date
from memvault.memory.header import Header, HeaderEntry, split, trim
from memvault.memory.record import ID_KEYS, LIST_KEYS, MAX_BYTES, STORED_STATUSES, TYPES, Cite, Memory, derived_id
from memvault.system.home import MEMORIES
from memvault.text import one_line, printable
from memvault.text.clock import now
from memvault.text.sentences import sentences

# In the order that a new file has them.
KEYS = (
    *("id", "type", "title", "status", "pinned", "priority", "tags", "keywords", "paths", "commands", "errors"),
    *("stop", "cites", *ID_KEYS, "due", "expires", "created", "updated", "author", "source"),
)
DATE_KEYS = ("created", "updated", "expires", "due")
TITLE_WIDTH = 80
MAX_TITLE = 1000

_TYPE_WORDS = {
    **{word: kind for kind in TYPES for word in (kind, f"{kind}s")},
    **dict.fromkeys(("adr", "决定", "决策"), "decision"),
    **dict.fromkeys(("user", "feedback", "偏好"), "preference"),
    **dict.fromkeys(("pitfall", "坑", "踩坑"), "gotcha"),
    **dict.fromkeys(("to-do", "to do", "task", "待办"), "todo"),
    **dict.fromkeys(("summaries", "handoff", "hand-off", "digest", "总结"), "summary"),
}
_STATUS_WORDS = {
    **{status: status for status in STORED_STATUSES},
    **dict.fromkeys(("complete", "completed", "closed", "resolved", "finished", "完成", "已完成"), "done"),
    **dict.fromkeys(("deprecated", "obsolete", "superseded", "rejected", "cancelled", "归档", "已归档"), "archived"),
}
_TRUTH_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否", ""), False),
}
_PRIORITY_WORDS = {"": 0, "low": -1, "normal": 0, "medium": 0, "high": 1, "critical": 2, "urgent": 2}
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_HEADING = re.compile(r"#{1,6}[ \t]+(.+)|(.+)\n={3,}[ \t]*(?:\n|$)")
_BLANK = Memory()


def parse(text: str, path: str = "", scope: str = "team") -> Memory:
    """The memory in a file at `path` within its vault. Raises InvalidInputError if it can't be read."""
    check_text(text)
    header, body = split(text)
    entries = {entry.key: entry for entry in header.entries if entry.key}
    keys = [entry.key for entry in header.entries if entry.key in KEYS]
    repeated = {key for key in set(keys) if keys.count(key) > 1}
    warnings = [f"'{key}' is given twice: the last is used" for key in KEYS if key in repeated]
    values = {key: entry.prose() if key == "title" else entry.value() for key, entry in entries.items()}
    fields: dict[str, Any] = {}
    for key in dict.fromkeys(keys):
        try:
            fields[key] = _read(key, values[key])
        except InvalidInputError as error:
            warnings.append(f"'{key}' is ignored: {error}")
    extra = {entry.name: values[key] for key, entry in entries.items() if key not in KEYS}
    fields["title"], body = _title_and_body(fields.get("title", ""), entries, body, path)
    if not fields["title"]:
        raise InvalidInputError("it is empty: write the memory in it, or delete it")
    fields["type"] = fields.get("type") or _implied_type(values.get("metadata"), path)
    fields["id"] = fields.get("id") or _id_for_path(path, scope)
    return Memory(**fields, body=body, extra=extra, scope=scope, path=path, warnings=tuple(warnings))


def without_text(text: str, path: str, scope: str) -> Memory:
    """The memory in a file that is skipped: its id, and what it replaces until when."""
    lines = re.sub(r"(?m)^(?:<{7}|={7}|>{7}|\|{7}).*\n?|\0", "", text)
    keys = re.findall(r"(?im)^(?:id|supersedes|expires) *:.*\n(?:[ \t]*- .*\n)*", lines.partition("\n---")[0] + "\n")
    return parse(f"---\n{''.join(keys)}---\n(skipped)", path, scope)


def check_text(text: str) -> None:
    """Refuse text that no memory file may hold."""
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        raise InvalidInputError(f"a memory can't be over {MAX_BYTES:,} bytes: split it, or use `memvault ingest`")
    if "\0" in text:
        raise InvalidInputError("it holds binary data, or is UTF-16: save it as UTF-8 text")
    if "<<<<<<<" in text and all(re.search(f"(?m)^{mark}{{7}}(?: |\r?$)", text) for mark in "<=>"):
        raise InvalidInputError("it holds merge conflict markers: run `memvault sync`, or remove or indent them")


def clean(**keys: Any) -> dict[str, Any]:
    """Values from a caller in the form that reading the file gives. Raises InvalidInputError for a bad one."""
    for key, allowed in (("type", TYPES), ("status", STORED_STATUSES)):
        if key in keys and keys[key] not in allowed:
            raise InvalidInputError(f"{keys[key]!r} is not a {key}: use one of {', '.join(allowed)}")
    if unknown := keys.keys() - {*KEYS, "body"}:
        raise InvalidInputError(f"a memory has no key {min(unknown)!r}: use one of {', '.join(KEYS)}, body")
    return {key: _read(key, "" if value is None else value) for key, value in keys.items()}


def complete(draft: Memory) -> Memory:
    """A draft, cleaned and with a title. Raises InvalidInputError if it has no text or a bad value."""
    check_text(draft.body)
    stored = draft._replace(status="active") if draft.status in ("superseded", "expired") else draft
    memory = draft._replace(**clean(**{key: getattr(stored, key) for key in (*KEYS, "body")}))
    title, body = _title_and_body(memory.title, {}, memory.body, "")
    if not title:
        raise InvalidInputError("a memory needs some text: give it in quotes, or on standard input")
    if len(title) > MAX_TITLE:
        raise InvalidInputError(f"a title can't be over {MAX_TITLE} characters: move the rest to the body")
    return memory._replace(title=title, body=body)


def has_value(text: str, key: str) -> bool:
    """Whether a file's front matter gives this key a value."""
    entry = split(text)[0].get(key)
    return bool(entry and entry.value())


def render(memory: Memory) -> str:
    """The text of a new file. Keys that have their default are left out."""
    header = Header()
    for key in KEYS:
        header.set(key, _written(key, getattr(memory, key)))
    for key, value in memory.extra.items():
        header.set(key, value)
    return header.join(memory.body)


def revise(text: str, **keys: Any) -> str:
    """A file's text with these keys, or `body`, replaced. Other keys, comments and order stay as they are."""
    header, body = split(text)
    if "body" in keys:
        heading = None if header.get("title") else _HEADING.match(body)
        kept = heading[0].rstrip() if heading and "title" not in keys and not _HEADING.match(keys["body"]) else ""
        body = trim(f"{kept}\n\n{keys.pop('body')}")
    for key, value in keys.items():
        header.set(key, _written(key, value))
    return header.join(body)


def stamp(text: str, memory: Memory) -> str:
    """A changed file's text with the time of the change. What was derived from its path or age is saved with it."""
    derived = {"id": memory.id, "created": memory.created}
    return revise(text, **{key: value for key, value in derived.items() if not has_value(text, key)}, updated=now())


def title_from(body: str) -> str:
    """A title for text that came without one: its first sentence, shortened."""
    line = next((line for line in body[:2000].splitlines() if re.search(r"\w", line) and "```" not in line), body)
    line = re.sub(r"^\s*(#{1,6}|[-*+>]( \[[ xX]\])?)\s+", "", line[:2000])
    pieces = sentences(line) or [line]
    # A title runs on past a Chinese semicolon.
    first = next((piece for piece in pieces if piece[-1:] != "；"), pieces[-1])
    sentence = line[: line.find(first) + len(first)].rstrip()
    return one_line(printable(re.sub(r"(?<=[^\s./])[.。]$", "", sentence)), TITLE_WIDTH)


def title_after(memory: Memory, body: str) -> str:
    """The title that goes with a new body. One that was the old body's opening would go on stating the old text."""
    rest = one_line(memory.body[:2000]).removeprefix(memory.title)
    is_opening = memory.text == memory.body and (rest[:1] in ("", ".", "。") or memory.title.endswith("…"))
    return title_from(body) if is_opening or memory.title == title_from(memory.body) else memory.title


def file_name(memory: Memory) -> str:
    """Where a new memory is written within its vault."""
    # A name must be the same bytes in every clone.
    letters = re.UNICODE if sys.getfilesystemencoding() == "utf-8" else re.ASCII
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", memory.title).lower(), letters)
    slug = one_line(" ".join(words), 48).removesuffix("…").replace(" ", "-")
    return f"{MEMORIES}/{memory.type}/{slug or 'note'}-{memory.id}.md"


def _written(key: str, value: Any) -> Any:
    if key == "status" and value not in STORED_STATUSES:
        return None
    if key != "type" and (not value or value == getattr(_BLANK, key, None)):
        return None
    if key == "cites":
        return [{name: part for name, part in cite._asdict().items() if part} for cite in value]
    return value


def _read(key: str, value: Any) -> Any:
    if key in LIST_KEYS:
        return _read_list(key, value)
    if key == "cites":
        items = value if isinstance(value, list | tuple) and not isinstance(value, Cite) else [value]
        return tuple(_read_cite(item) for item in items if item)
    if key == "source":
        return dict(value) if isinstance(value, Mapping) else {"note": value} if value else {}
    if key == "body":
        return trim(value.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode())
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    if key in ("title", "author"):
        return one_line(printable(text))
    return _read_word(key, (re.split(r"(?:^|\s)#", text)[0] if "#" in text else text).strip())


def _read_word(key: str, text: str) -> Any:
    word = text.lower()
    if key in DATE_KEYS:
        return read_date(text) if text and "{{" not in text else ""
    if key == "id":
        return word if not word or _ID.fullmatch(word) else derived_id(word)
    if key == "type":
        return _TYPE_WORDS.get(word, "fact" if word else "")
    if key == "status":
        return _STATUS_WORDS.get(word.partition(" ")[0], "active")
    if key == "priority" and re.fullmatch(r"[+-]?\d{1,9}(\.0*)?", word):
        return int(float(word))
    words: Mapping[str, int] = _PRIORITY_WORDS if key == "priority" else _TRUTH_WORDS
    if word not in words:
        raise InvalidInputError(f"{text[:40]!r} is not {'a whole number' if key == 'priority' else 'true or false'}")
    return words[word]


def _read_list(key: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str) and key == "errors":
        value = [value]  # error text has commas of its own
    elif isinstance(value, str):
        text = re.split(r"(?:^|\s)#\s", value)[0].strip()
        if text.startswith("[") and text.endswith("]"):
            text = text[1:-1]
        separators = r"[,，、;；](?![^{]{0,200}})" + (r"|\s(?=#)" if key == "tags" else "")
        value = [item.strip().strip("\"'") for item in re.split(separators, text)]
    items = [one_line(printable(str(item[0] if isinstance(item, list) and item else item))) for item in value]
    if key == "tags":
        items = [item.lstrip("# ").lower() for item in items]
    elif key in ID_KEYS:
        items = [word.strip("[]").lower() for item in items for word in item.split()]
    return tuple(dict.fromkeys(filter(None, items)))


def _read_cite(item: Any) -> Cite:
    if isinstance(item, Cite):
        return item
    if isinstance(item, Mapping):
        parts = [item.get(name, "") for name in Cite._fields]
        return Cite(*("-".join(map(str, part)) if isinstance(part, list) else str(part) for part in parts))
    match = re.fullmatch(r"(.+):(\d+(?:-\d+)?)", str(item))
    return Cite(match[1], match[2]) if match else Cite(str(item))


def _title_and_body(title: str, entries: dict[str, HeaderEntry], body: str, path: str) -> tuple[str, str]:
    """A heading that gives the title isn't part of the body."""
    description, name = (entries[key].prose() if key in entries else "" for key in ("description", "name"))
    if not title and (heading := _HEADING.match(body)):
        words = heading[1] or heading[2]
        return _read("title", re.sub(r"\s#+\s*$", "", words)), trim(body[heading.end() :])
    stem = path.rpartition("/")[2].rpartition(".")[0] if entries else ""
    return _read("title", title or description or name or title_from(body) or stem), body


def _implied_type(metadata: Any, path: str) -> str:
    nested = str(metadata.get("type", "")) if isinstance(metadata, Mapping) else ""
    words = [nested.lower(), *path.lower().split("/")[1:-1][:1]]
    return next((_TYPE_WORDS[word] for word in words if word in _TYPE_WORDS), "fact")


def _id_for_path(path: str, scope: str) -> str:
    # Two vaults may each have a memories/notes.md, and neither should hide the other.
    return derived_id(unicodedata.normalize("NFC", path if scope == "team" else f"{scope}:{path}"))
