"""What has been read and what has been extracted. It holds ids and hashes, never text."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memvault.capture.dialogue import Turn
from memvault.system import files

LIVE, ASKED = 2, 1  # why a conversation is due; a live one goes before a backfill's
_MOST_PAID_FAILURES = 3
_RETRY_WAITS = (0, 0, 0, 60, 600, 3600)  # seconds, by the number of failures in a row

# Waiting for the disk would be much of a backfill's time, and a ledger that a power cut damages is filled again.
LEDGER = "capture.sqlite"
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS stamp (kind TEXT, path BLOB, value TEXT, PRIMARY KEY (kind, path));
CREATE TABLE IF NOT EXISTS turn (conversation TEXT, id TEXT, digest TEXT, state TEXT, PRIMARY KEY (conversation, id));
CREATE INDEX IF NOT EXISTS turn_digest ON turn (digest);
CREATE INDEX IF NOT EXISTS turn_waiting ON turn (conversation) WHERE state = 'waiting';
CREATE TABLE IF NOT EXISTS conversation (
    id TEXT PRIMARY KEY, parent TEXT DEFAULT '', due INTEGER DEFAULT 0, failures INTEGER DEFAULT 0,
    paid_failures INTEGER DEFAULT 0, failed_at REAL DEFAULT 0, problem TEXT DEFAULT '', path BLOB, began TEXT DEFAULT ''
);
"""


class DueConversation(NamedTuple):
    """A conversation that is due for extraction."""

    id: str
    due: int
    failures: int
    paid_failures: int
    failed_at: float
    problem: str

    @property
    def is_ready(self) -> bool:
        """Whether it may be tried without a person asking."""
        wait = _RETRY_WAITS[min(self.failures, len(_RETRY_WAITS) - 1)]
        return self.paid_failures < _MOST_PAID_FAILURES and time.time() >= self.failed_at + wait


def reasons(entries: Sequence[DueConversation]) -> list[str]:
    """Why these conversations are still due, each reason once."""
    given_up = {entry.problem for entry in entries if entry.paid_failures >= _MOST_PAID_FAILURES}
    problems = dict.fromkeys(entry.problem for entry in entries if entry.problem)
    return [
        f"{problem}; only `memvault ingest` will try again" if problem in given_up else problem for problem in problems
    ]


class Ledger:
    """A turn is "waiting", "done" or "withheld". A copy in a fork is known by its id and text together.

    A stamp says how far a transcript was "read", "withheld" or taken by a "backfill", and what was "masked" in it. One
    for a conversation names its last "extracted" turn. "filled" and "dated" mark work that is done only once.
    """

    def __init__(self, state: Path) -> None:
        """Open the file, or an empty one in place of a damaged one."""
        with files.lock(state / "ledger.lock"):
            self._database = files.open_disposable(state / LEDGER, _SCHEMA)

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def stamp(self, kind: str, path: str) -> str:
        """The value of a stamp; empty if it was never set."""
        found = self._column("SELECT value FROM stamp WHERE kind = ? AND path = ?", kind, _raw(path))
        return found[0] if found else ""

    def set_stamp(self, kind: str, path: str, value: str) -> None:
        """Set a stamp."""
        self._write("REPLACE INTO stamp VALUES (?, ?, ?)", [(kind, _raw(path), value)])

    def known_from(self, turn: Turn) -> str | None:
        """The conversation in which this turn was first read, if it has been."""
        sql = "SELECT conversation FROM turn WHERE digest = ? OR (conversation = ? AND id = ?)"
        found = self._column(sql, _digest(turn), turn.conversation, turn.id)
        return found[0] if found else None

    def withhold(self, turns: Iterable[Turn]) -> None:
        """Record turns that must never be read, in whatever file they appear."""
        self._insert(turns, "withheld")

    def add(self, turns: Sequence[Turn], path: str, parent: str) -> None:
        """Record one conversation's new turns, once they are in the archive."""
        sql = """INSERT INTO conversation (id, parent, path, began) VALUES (?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET path = excluded.path WHERE length(excluded.path)"""
        self._write(sql, [(turns[0].conversation, parent, _raw(path), turns[0].time)])
        self._insert(turns, "waiting")

    def parent(self, conversation: str) -> str:
        """The conversation that this one was forked from; empty if there is none."""
        return "".join(self._column("SELECT parent FROM conversation WHERE id = ?", conversation))

    def waiting(self, conversation: str) -> set[str]:
        """The ids of a conversation's turns that await extraction."""
        return set(self._column("SELECT id FROM turn WHERE conversation = ? AND state = 'waiting'", conversation))

    def unfinished(self, path: str | None = None) -> list[str]:
        """The conversations with waiting turns: all, or those last read from one file."""
        sql = """SELECT id FROM conversation WHERE id IN (SELECT conversation FROM turn WHERE state = 'waiting')
            AND coalesce(path = ?, 1)"""
        return self._column(sql, None if path is None else _raw(path))

    def mark(self, conversation: str, ids: Iterable[str], state: str) -> None:
        """Set the state of some turns."""
        sql = "UPDATE turn SET state = ? WHERE conversation = ? AND id = ? AND state != 'withheld'"
        self._write(sql, [(state, conversation, id) for id in ids])

    def make_due(self, conversations: Iterable[str], reason: int) -> None:
        """Ask for these conversations' extraction."""
        self._write("UPDATE conversation SET due = max(due, ?) WHERE id = ?", [(reason, id) for id in conversations])

    def due(self) -> list[DueConversation]:
        """What is to be extracted, in order. Within a backfill the oldest is first, so that later decisions win."""
        sql = f"SELECT {', '.join(DueConversation._fields)} FROM conversation WHERE due ORDER BY due DESC, began, rowid"
        return [DueConversation(*row) for row in self._database.execute(sql)]

    def finish(self, conversation: str) -> None:
        """Record that nothing more is due."""
        sql = "UPDATE conversation SET due = 0, failures = 0, paid_failures = 0, problem = '' WHERE id = ?"
        self._write(sql, [(conversation,)])

    def fail(self, conversation: str, problem: str, *, paid: bool, retry_after: float = 0) -> None:
        """Record why a conversation is still due. Its wait begins only once `retry_after` seconds have passed."""
        sql = """UPDATE conversation SET failures = failures + 1, paid_failures = paid_failures + ?, failed_at = ?,
            problem = ? WHERE id = ?"""
        self._write(sql, [(paid, time.time() + retry_after, problem, conversation)])

    def _insert(self, turns: Iterable[Turn], state: str) -> None:
        rows = [(turn.conversation, turn.id, _digest(turn), state) for turn in turns]
        self._write("INSERT OR IGNORE INTO turn VALUES (?, ?, ?, ?)", rows)

    def _write(self, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
        with self._database:
            self._database.executemany(sql, rows)

    def _column(self, sql: str, *parameters: object) -> list[str]:
        return [value for (value,) in self._database.execute(sql, parameters)]


def _raw(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def _digest(turn: Turn) -> str:
    return hashlib.sha256(f"{turn.id} {turn.time} {turn.text}".encode(errors="replace")).hexdigest()[:20]
