"""The memory record, its vocabulary and its ids."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from memvault.text import one_line, printable

TYPES = ("decision", "fact", "preference", "gotcha", "todo", "summary")
SCOPES = ("private", "team", "global")  # most specific first
STORED_STATUSES = ("active", "done", "archived")
STATUSES = (*STORED_STATUSES, "superseded", "expired")
ID_KEYS = ("supersedes", "disputes", "distinct_from")
LIST_KEYS = ("tags", "keywords", "paths", "commands", "errors", *ID_KEYS)
CONFLICT_KEY, SECOND_TEXT, DELETION = "conflict", "text", "deletion"  # mark the files that a merge adds for a dispute
MAX_BYTES = 1_000_000

_ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789"
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Cite(NamedTuple):
    """A place in the code that a memory rests on. `lines` is "A-B", or empty for the whole file."""

    path: str
    lines: str = ""
    commit: str = ""
    fingerprint: str = ""

    @property
    def place(self) -> str:
        """As people write it: "app.py:3-9", or the path alone."""
        return f"{self.path}:{self.lines}" if self.lines else self.path


class Memory(NamedTuple):
    """One memory. Times are ISO 8601 in UTC, or a bare date; an absent value is empty.

    The fields up to `extra` are the file's. The rest say where it was read and what the other memories imply.
    """

    id: str = ""
    type: str = "fact"
    title: str = ""
    body: str = ""
    status: str = "active"  # from a store, also "superseded" or "expired"
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()  # starts of shell commands that it concerns, as plain words
    errors: tuple[str, ...] = ()  # plain pieces of error text that it explains
    stop: bool = False  # a matching command is refused once in a conversation; only a person sets this
    cites: tuple[Cite, ...] = ()
    supersedes: tuple[str, ...] = ()
    disputes: tuple[str, ...] = ()
    distinct_from: tuple[str, ...] = ()  # similar memories that a person said are true as well
    pinned: bool = False
    priority: int = 0
    created: str = ""
    updated: str = ""
    author: str = ""
    source: Mapping[str, Any] = _EMPTY  # agent, conversation, turn, time, branch, package
    expires: str = ""
    due: str = ""
    extra: Mapping[str, Any] = _EMPTY  # keys that memvault doesn't know
    scope: str = "team"
    path: str = ""  # within the vault, with forward slashes
    file: str = ""  # absolute
    disputed: bool = False
    stale: bool = False  # the code that it cites has changed; known only at recall
    elsewhere: str = ""  # the branch whose unmerged work it is part of, if this checkout lacks that work
    warnings: tuple[str, ...] = ()  # values in the file that couldn't be understood

    @property
    def text(self) -> str:
        """The title and the body, without the title where the body already opens with it."""
        if one_line(self.body[: 4 * len(self.title) + 40]).startswith(self.title.removesuffix("…")):
            return self.body
        return f"{self.title}\n{self.body}".rstrip()

    @property
    def date(self) -> str:
        """The day it was created."""
        return self.created[:10]

    @property
    def is_handoff(self) -> bool:
        """Whether it says where a conversation stopped. A summary that someone wrote is no hand-off."""
        return self.type == "summary" and ("handoff" in self.tags or "conversation" in self.source)

    @property
    def conflict(self) -> str:
        """SECOND_TEXT for the other text of a disputed memory, DELETION for the note that stands for its deletion."""
        kind = self.extra.get(CONFLICT_KEY)
        return str(kind) if self.disputes and kind in (SECOND_TEXT, DELETION) else ""

    def origin(self, key: str) -> str:
        """A value of `source` as text, such as "branch" or "package"; empty if there is none."""
        return printable(str(value)) if (value := self.source.get(key)) else ""

    @property
    def marks(self) -> list[str]:
        """What a reader should know before trusting it."""
        status = [self.status] if self.status != "active" else []
        branch = [f"only on branch {self.elsewhere}"] if self.elsewhere else []
        vault = [f"from {self.scope.removeprefix('read:')}, read-only"] if self.scope.startswith("read:") else []
        return status + branch + vault + ["disputed"] * self.disputed + ["cited code has changed"] * self.stale

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. `path` is absolute there."""
        data = self._asdict()
        del data["warnings"], data["extra"]
        for key in LIST_KEYS:
            data[key] = list(data[key])
        for key in ("updated", "author", "expires", "due", "elsewhere"):
            data[key] = data[key] or None
        data.update(cites=[cite._asdict() for cite in self.cites], source=dict(self.source), path=data.pop("file"))
        for key, value in self.extra.items():
            data.setdefault(key, value)
        return data


def new_id() -> str:
    """A random id."""
    return _id_from(os.urandom(12))


def derived_id(seed: str) -> str:
    """The id that every clone derives from this seed."""
    import hashlib

    return _id_from(hashlib.sha256(seed.encode(errors="replace")).digest())


def _id_from(entropy: bytes) -> str:
    number, base = int.from_bytes(entropy), len(_ID_CHARACTERS)
    return "m" + "".join(_ID_CHARACTERS[number // base**place % base] for place in range(9))
