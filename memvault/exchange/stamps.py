"""The stamp in an imported memory's `source`, by which a later import, a teammate's too, knows what is there."""

import hashlib
import json
from typing import Any, NamedTuple

from memvault.memory.record import Memory
from memvault.text import one_line


class Stamp(NamedTuple):
    """Digests of the path that was imported, of the file, and of the memory's text and other keys as they came."""

    root: str = ""
    file: str = ""
    text: str = ""
    keys: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "Stamp":
        """The stamp of an imported memory; blank for any other."""
        parts = str(memory.source.get("stamp", "")).split("-")
        return cls(*parts) if len(parts) == len(cls._fields) else cls()

    def on(self, memory: Memory) -> Memory:
        """The memory with this stamp."""
        return memory._replace(source={**memory.source, "stamp": "-".join(self)})


def digest(value: Any) -> str:
    """A short hash."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]


def text_digest(memory: Memory) -> str:
    """What a stamp holds for a memory's text."""
    return digest(one_line(memory.text))
