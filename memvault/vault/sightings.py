"""What the person asked for and what failed, conversation by conversation, and which memory each one bears out."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from memvault.system.files import open_disposable

# No memory depends on this file, so it is not worth waiting for the disk. A damaged one is started afresh.
_SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA synchronous = OFF;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS sighting (
    row INTEGER PRIMARY KEY, kind, text, conversation, turn, time, details, memory,
    UNIQUE (conversation, turn, text));
CREATE INDEX IF NOT EXISTS of_memory ON sighting (memory, time);
CREATE TABLE IF NOT EXISTS term (
    term, row REFERENCES sighting ON DELETE CASCADE, PRIMARY KEY (term, row)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS of_sighting ON term (row);
"""
_COLUMNS = "kind, text, conversation, turn, time, details, memory, row"
_NEWEST_WITH_A_TERM = 30  # so that a look-up costs the same after years


class Sighting(NamedTuple):
    """One time that something was "said" by the person, or that a command "failed" with this error line."""

    kind: str
    text: str
    conversation: str
    turn: str
    time: str
    details: dict[str, Any]
    memory: str = ""  # the id of the memory that it bears out
    row: int = 0


class Sightings:
    """The sightings of one project, open for reading and writing. All text in them is already redacted."""

    def __init__(self, state: Path) -> None:
        state.mkdir(parents=True, exist_ok=True)
        self._database = open_disposable(state / "sightings.sqlite", _SCHEMA)

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def add(self, sighting: Sighting, terms: Iterable[str] = ()) -> Sighting:
        """Keep a sighting, to be found by these terms, and return it as stored. Adding it again changes nothing."""
        sql = f"""INSERT INTO sighting ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, '', NULL)
            ON CONFLICT DO UPDATE SET details = excluded.details WHERE excluded.details != '{{}}'"""
        self._database.execute(sql, (*sighting[:5], json.dumps(sighting.details, ensure_ascii=False)))
        key = sighting.conversation, sighting.turn, sighting.text
        (stored,) = self._select("(conversation, turn, text) = (?, ?, ?)", *key)
        self._write("INSERT OR IGNORE INTO term VALUES (?, ?)", [(term, stored.row) for term in terms])
        return stored

    def like(self, sighting: Sighting, terms: Iterable[str]) -> list[Sighting]:
        """The latest sightings of its kind, from other conversations, that have any of these terms. Oldest first."""
        newest = f"SELECT row FROM term WHERE term = ? ORDER BY row DESC LIMIT {_NEWEST_WITH_A_TERM}"
        rows = [row for term in terms for (row,) in self._database.execute(newest, (term,))]
        condition = "row IN (SELECT value FROM json_each(?)) AND kind = ? AND conversation != ?"
        return self._select(condition, json.dumps(rows), sighting.kind, sighting.conversation)

    def of(self, memory: str) -> list[Sighting]:
        """The sightings that bear a memory out, oldest first."""
        return self._select("memory = ?", memory)

    def attach(self, rows: Sequence[int], memory: str) -> int:
        """Note that these sightings bear a memory out. Returns how many conversations that adds to its own."""
        count = "SELECT count(DISTINCT conversation) FROM sighting WHERE memory = ?"
        (before,) = self._database.execute(count, (memory,)).fetchone()
        self._write("UPDATE sighting SET memory = ? WHERE row = ?", [(memory, row) for row in rows])
        return int(self._database.execute(count, (memory,)).fetchone()[0] - before)

    def drop(self, conversation: str, turns: Iterable[str]) -> None:
        """Delete the sightings of turns that the person has undone."""
        sql = "DELETE FROM sighting WHERE conversation = ? AND turn = ?"
        self._write(sql, [(conversation, turn) for turn in turns])

    def prune(self, before: str) -> None:
        """Delete the sightings from before a time that bear no memory out."""
        self._write("DELETE FROM sighting WHERE memory = '' AND time < ?", [(before,)])

    def erase(self, memory: str, conversation: str, holds_trace: Callable[[str], bool]) -> None:
        """Delete the sightings of a memory and of the conversation that it came from, and any that is a trace of it."""
        doomed = [
            (one.row,)
            for one in self._select("1")
            if one.memory == memory
            or (conversation and one.conversation == conversation)
            or any(holds_trace(str(text)) for text in (one.text, *one.details.values()))
        ]
        self._write("DELETE FROM sighting WHERE row = ?", doomed)

    def _write(self, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
        with self._database:
            self._database.executemany(sql, rows)

    def _select(self, condition: str, *parameters: str) -> list[Sighting]:
        sql = f"SELECT {_COLUMNS} FROM sighting WHERE {condition} ORDER BY time, row"
        found = map(Sighting._make, self._database.execute(sql, parameters))
        return [one._replace(details=json.loads(str(one.details))) for one in found]


def open_sightings(state: Path) -> closing[Sightings]:
    """A project's sightings, for a `with` block."""
    return closing(Sightings(state))
