"""Which memories are in force. The rules are SQL, so that the catalogue can apply them to a few rows out of many.

Each expression is about a row of `memory`, and takes two parameters: `:now`, and `:away`, a JSON object that gives for
each branch the spans of time, as [after, until], in which what was said on it doesn't hold here.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing

from memvault.memory.record import Memory

AMENDS = "amends"  # a key of `source` in a private copy of a team memory: the version that was copied
EVERYWHERE = "everywhere"  # a key of `source`: it holds whatever becomes of its branch
UNMERGED = "unmerged"  # a key of `source`: a commit of the work that it waits for, for machines that lack its branch

TABLES = """
CREATE TABLE memory (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, scope TEXT, type TEXT, status TEXT, pinned INTEGER,
    priority INTEGER, created TEXT, expires TEXT, handoff INTEGER, branch TEXT, unmerged TEXT, amends TEXT,
    version TEXT, twins INTEGER DEFAULT 0, shadowed INTEGER DEFAULT 0
);
CREATE INDEX memory_id ON memory (id);
CREATE TABLE link (kind TEXT, target TEXT, row INTEGER, PRIMARY KEY (kind, target, row)) WITHOUT ROWID;
CREATE INDEX link_row ON link (row)
"""


def _expired(row: str) -> str:
    return f"({row}.expires != '' AND {row}.expires < substr(:now, 1, length({row}.expires)))"


def _elsewhere(row: str) -> str:
    return f"""({row}.branch IN (SELECT key FROM json_each(:away))
        AND EXISTS (SELECT 1 FROM json_each((SELECT value FROM json_each(:away) WHERE key = {row}.branch)) AS span
            WHERE {row}.created > json_extract(span.value, '$[0]')
            AND {row}.created <= json_extract(span.value, '$[1]')))"""


def _matches_original(row: str) -> str:
    return f"EXISTS (SELECT 1 FROM memory AS original WHERE original.id = {row}.amends AND version = {row}.version)"


def _replaced(id: str, condition: str) -> str:
    """A replacement hides nothing once it has expired, or where its branch's work is absent."""
    return f"""EXISTS (SELECT 1 FROM link AS forward JOIN memory AS newer ON newer.row = forward.row
        WHERE forward.kind = 'supersedes' AND forward.target = {id}
        AND NOT {_expired("newer")} AND NOT {_elsewhere("newer")} AND {condition})"""


def _superseded(row: str) -> str:
    """Two memories that supersede each other hide neither. An amended copy gives way to any change of its original."""
    mutual = f"EXISTS (SELECT 1 FROM link WHERE kind = 'supersedes' AND target = newer.id AND row = {row}.row)"
    may_hide = f"(newer.scope NOT LIKE 'read:%' OR newer.scope = {row}.scope)"  # a read-only vault hides only its own
    is_current = f"(newer.amends = '' OR {_matches_original('newer')})"
    hidden = _replaced(f"{row}.id", f"NOT {mutual} AND {may_hide} AND {is_current}")
    overtaken = f"NOT {_matches_original(row)} OR " + _replaced(f"{row}.amends", "newer.amends = ''")
    return f"({hidden} OR {row}.amends != '' AND ({overtaken}))"


ELSEWHERE = _elsewhere("memory")
STATUS = f"""CASE WHEN {_superseded("memory")} THEN 'superseded'
    WHEN status = 'active' AND {_expired("memory")} THEN 'expired' ELSE status END"""
DISPUTED = f"""EXISTS (SELECT 1 FROM memory AS rival WHERE rival.row IN (
        SELECT row FROM link WHERE kind = 'disputes' AND target = memory.id UNION ALL
        SELECT named.row FROM link AS claim JOIN memory AS named ON named.id = claim.target
        WHERE claim.row = memory.row AND +claim.kind = 'disputes'
    ) AND NOT {_superseded("rival")})"""


def with_statuses(memories: Iterable[Memory], time: str) -> list[Memory]:
    """The memories as a store of them alone would give them at `time`. Of two with one id, the first counts."""
    by_id: dict[str, Memory] = {}
    for memory in memories:
        stored = "active" if memory.status in ("superseded", "expired") else memory.status
        by_id.setdefault(memory.id, memory._replace(status=stored))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(TABLES)
        for memory in by_id.values():
            insert(connection, memory, {})
        found = connection.execute(f"SELECT {STATUS}, {DISPUTED} FROM memory ORDER BY row", {"now": time, "away": "{}"})
        return [
            memory._replace(status=status, disputed=bool(disputed) and status != "superseded")
            for memory, (status, disputed) in zip(by_id.values(), found, strict=True)
        ]


def insert(connection: sqlite3.Connection, memory: Memory, more_links: Mapping[str, Sequence[str]]) -> int | None:
    """Put a memory in the tables, with any other links by their kind. Returns its row."""
    columns = {key: getattr(memory, key) for key in ("id", "scope", "type", "status", "pinned", "priority")}
    columns.update(created=memory.created, expires=memory.expires, handoff=memory.is_handoff, branch=branch_of(memory))
    columns.update(unmerged=memory.origin(UNMERGED))
    if is_amendment(memory):
        columns.update(amends=memory.supersedes[0], version=str(memory.source[AMENDS]))
    else:
        columns.update(amends="", version=version(memory) if memory.scope == "team" else "")
    sql = f"INSERT INTO memory ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    row = connection.execute(sql, list(columns.values())).lastrowid
    links = {"supersedes": set(memory.supersedes) - {memory.id}, "disputes": memory.disputes, **more_links}
    triples = [(kind, target, row) for kind, targets in links.items() for target in targets]
    connection.executemany("INSERT OR IGNORE INTO link VALUES (?, ?, ?)", triples)
    return row


def branch_of(memory: Memory) -> str:
    """The branch on whose work a memory depends, if any."""
    return memory.origin("branch") if is_work(memory) and not memory.source.get(EVERYWHERE) else ""


def is_work(memory: Memory) -> bool:
    """Whether it can depend on a branch. Habits, rules, gotchas and whatever was shared can't."""
    return memory.scope == "private" and memory.type in ("decision", "fact", "todo") and "rule" not in memory.tags


def version(memory: Memory) -> str:
    """A checksum of its text, then one of the keys that people set."""
    keys = ("type", "status", "pinned", "priority", "tags", "keywords", "paths", "commands", "errors", "stop", "cites")
    return f"{_text_checksum(memory)}-{_checksum([getattr(memory, key) for key in (*keys, 'expires', 'due')])}"


def is_amendment(memory: Memory) -> bool:
    """Whether it is a private copy of a team memory that still has the same text."""
    amended = memory.source.get(AMENDS)
    is_copy = amended and memory.supersedes and (memory.scope, memory.status) == ("private", "active")
    return bool(is_copy) and str(amended).startswith(_text_checksum(memory))


def _text_checksum(memory: Memory) -> str:
    return _checksum([memory.title, memory.body])


def _checksum(values: list[object]) -> str:
    return f"{zlib.crc32(json.dumps(values).encode()):08x}"
