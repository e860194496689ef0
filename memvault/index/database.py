"""The catalogue's SQLite file, which replaces itself when it is damaged or was made under other rules."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memvault.memory import in_force

_SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE file (
    folder BLOB, path BLOB, signature INTEGER, digest BLOB, row INTEGER, problem TEXT, PRIMARY KEY (folder, path)
) WITHOUT ROWID;
CREATE INDEX file_problem ON file (problem) WHERE problem IS NOT NULL;
{in_force.TABLES};
CREATE INDEX memory_created ON memory (created);
CREATE INDEX memory_type ON memory (type, created);
CREATE INDEX memory_priority ON memory (scope, type, priority, created);
CREATE INDEX memory_pinned ON memory (pinned) WHERE pinned;
CREATE INDEX memory_twins ON memory (twins) WHERE twins;
CREATE INDEX memory_branch ON memory (branch, created) WHERE branch != '';
CREATE TABLE content (row INTEGER PRIMARY KEY, data TEXT);
CREATE VIRTUAL TABLE wording USING fts5 (text, tokenize = 'porter ascii')
"""


class Database:
    """A connection to the file. `edition` names all that its content depends on besides the memory files."""

    def __init__(self, path: Path, edition: str, schema: str = _SCHEMA) -> None:
        self.path = path
        self.edition = edition
        self._schema = schema
        self.in_memory = False  # the cache can't be written, so nothing is kept between processes
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    @property
    def connection(self) -> sqlite3.Connection:
        """The open connection."""
        if self._connection is None:
            self._connection = self._open()
        return self._connection

    def get(self, key: str) -> str:
        """A value from the `meta` table."""
        found = self.connection.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return str(found[0]) if found else ""

    def set(self, key: str, value: str) -> None:
        """Put a value in the `meta` table."""
        self.connection.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all of a block or none of it."""
        with self.connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def follow_file(self) -> None:
        """Let go of a file that another process has deleted or replaced."""
        if self._connection and not self.in_memory and self._inode != self._current_inode():
            self.close()

    def recover(self, error: Exception) -> None:
        """Start afresh after an error: in memory if the disk is at fault, else in a new file."""
        self.close()
        name = getattr(error, "sqlite_errorname", "")
        disk_fault = name.startswith(
            ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_BUSY")
        )
        self.in_memory = disk_fault or isinstance(error, OSError)
        if not self.in_memory:
            try:
                self.delete()
            except OSError:
                self.in_memory = True

    def delete(self) -> None:
        """Remove the file."""
        self.close()
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        """Close the connection. The next use opens it again."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def _current_inode(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_ino
        return 0

    def _open(self) -> sqlite3.Connection:
        if not self.in_memory:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        target = ":memory:" if self.in_memory else self.path
        connection = sqlite3.connect(target, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA synchronous = OFF")  # a cache needn't survive a power cut
            if not self._is_current(connection):
                self._create(connection)
        except sqlite3.Error:
            connection.close()
            raise
        self._inode = self._current_inode()
        return connection

    def _is_current(self, connection: sqlite3.Connection) -> bool:
        has_meta = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'meta'").fetchone()
        edition = has_meta and connection.execute("SELECT value FROM meta WHERE key = 'edition'").fetchone()
        return bool(edition) and edition[0] == self.edition

    def _create(self, connection: sqlite3.Connection) -> None:
        with suppress(sqlite3.OperationalError):  # SQLite doesn't wait if another process is setting it too
            connection.execute("PRAGMA journal_mode = WAL")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._is_current(connection):
                return
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            for (name,) in connection.execute(tables).fetchall():
                connection.execute(f'DROP TABLE IF EXISTS "{name}"')
            for statement in self._schema.split(";"):
                connection.execute(statement)
            meta = {"edition": self.edition, "generation": os.urandom(8).hex()}
            connection.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
