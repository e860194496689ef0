"""Fields of records that other programs wrote. A missing or wrongly typed one reads as empty."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from memvault.capture.sources.streams import Record

_TEXT_BLOCKS = ("", "text", "input_text", "output_text")


def string(record: Record, key: str) -> str:
    """A text field."""
    value = record.get(key)
    return value if isinstance(value, str) else ""


def keyword(record: Record, key: str) -> str:
    """A field that holds one of a few known words, in lower case and without spaces around it."""
    return string(record, key).strip().lower()


def child(record: Record, key: str) -> Record:
    """A nested object."""
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def children(record: Record, key: str) -> list[Record]:
    """The objects in a list field."""
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: Any) -> list[str]:
    """The prose in a message's content: a string, or a list of strings and blocks. Thinking is not prose."""
    found = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, str):
            found.append(block)
        elif isinstance(block, dict) and keyword(block, "type") in _TEXT_BLOCKS and not block.get("thought"):
            found.append(string(block, "text"))
    return found


def prose(content: Any) -> str:
    """`texts` as one text."""
    return "\n\n".join(filter(None, texts(content)))


def open_items(items: list[Record], key: str) -> list[str]:
    """The unfinished entries of an agent's task list."""
    return [string(item, key) for item in items if string(item, "status") in ("pending", "in_progress")]


def utc_time(value: Any) -> str:
    """An ISO date or seconds since 1970 as a UTC time; empty for anything else."""
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)
        in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return in_utc.isoformat()[:19] + "Z"


def digest(*parts: str) -> str:
    """An id for something that came without one."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]
