"""Reading changed files into the catalogue."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.index.database import Database
from memvault.index.sweep import UNSETTLED, Folder
from memvault.memory import codec
from memvault.memory.record import MAX_BYTES, SCOPES, Memory, now
from memvault.secrets import Scanner, refuse_private
from memvault.text import printable, without_colours

_BATCH = 250  # files to a transaction, so that readers see a long intake progress


class Intake:
    """One pass that brings the catalogue in step with a sweep. The caller holds the catalogue's lock."""

    def __init__(self, database: Database, vaults: Mapping[str, Path], scanner: Scanner) -> None:
        self.database = database
        self.vaults = vaults
        self.scanner = scanner
        self._touched_ids: set[str] = set()

    def run(self, folders: Mapping[str, Folder], digests: Mapping[str, str], deadline: float | None) -> bool:
        """Returns whether it finished before the deadline. If not, the rest is left for another pass."""
        stored = json.loads(self.database.get("folders") or "{}")
        touched = [name for name in {**stored, **digests} if not stored.get(name) or stored[name] != digests.get(name)]
        with self.database.transaction() as connection:
            self.database.set("folders", json.dumps(stored | dict.fromkeys(touched, "")))
            changed = [file for name in touched for file in self._compare(connection, name, folders.get(name))]
            self._settle(connection)
        for start in range(0, len(changed), _BATCH):
            if start and deadline is not None and time.monotonic() > deadline:
                return False
            with self.database.transaction() as connection:
                for file in changed[start : start + _BATCH]:
                    self._take(connection, *file)
                self._settle(connection)
        self.database.set("folders", json.dumps(digests))
        return True

    def _compare(self, connection: sqlite3.Connection, name: str, folder: Folder | None) -> list[tuple[str, str, int]]:
        """Drop the files that have left a folder. Returns those to read, each with its folder and signature."""
        stored = connection.execute("SELECT path, signature FROM file WHERE folder = ?", (os.fsencode(name),))
        known = {os.fsdecode(path): signature for path, signature in stored}
        changed = [
            (name, path, signature)
            for path, signature in (folder.signatures() if folder else {}).items()
            if known.pop(path, None) != signature or signature == UNSETTLED
        ]
        for path in known:
            self._remove(connection, _key(name, path))
        for path in folder.unusable if folder else ():
            problem = "it is a link or can't be opened: put an ordinary file or folder there"
            connection.execute("INSERT INTO file VALUES (?, ?, 0, '', NULL, ?)", (*_key(name, path), problem))
        return changed

    def _take(self, connection: sqlite3.Connection, folder: str, path: str, signature: int) -> None:
        scope, key, row, digest = folder.partition("/")[0], _key(folder, path), None, b""
        try:
            with open(f"{self.vaults[scope]}/{path}", "rb") as file:
                status = os.fstat(file.fileno())
                content = file.read(min(status.st_size, MAX_BYTES) + 1)
            digest = hashlib.blake2b(content, digest_size=12).digest()
            same = "UPDATE file SET signature = ? WHERE folder = ? AND path = ? AND digest = ?"
            if connection.execute(same, (signature, *key, digest)).rowcount:
                return None
            memory = self._read(content, scope, path)
            row = self._insert(connection, memory._replace(created=memory.created or now(status.st_mtime)))
            problem = "; ".join(memory.warnings) or None
        except FileNotFoundError:
            return self._remove(connection, key)
        except OSError as error:
            problem = f"it can't be opened ({error.strerror}): fix its permissions"
        except InvalidInputError as error:
            problem = self.scanner.redact(printable(str(error)))
        self._remove(connection, key)
        connection.execute("INSERT INTO file VALUES (?, ?, ?, ?, ?, ?)", (*key, signature, digest, row, problem))
        return None

    def _read(self, content: bytes, scope: str, path: str) -> Memory:
        if len(content) > MAX_BYTES:
            raise InvalidInputError(f"it is over {MAX_BYTES:,} bytes: split it")
        try:
            text = without_colours(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InvalidInputError("it is not UTF-8 text: save it as UTF-8") from None
        if findings := self.scanner.scan(text):
            raise InvalidInputError(f"line {findings[0].line} holds a secret ({findings[0].rule}): remove it")
        refuse_private(text)
        return codec.parse(text, path, scope)

    def _insert(self, connection: sqlite3.Connection, memory: Memory) -> int | None:
        columns = ("id", "scope", "type", "status", "pinned", "priority", "created", "expires")
        insert = f"INSERT INTO memory ({', '.join(columns)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        row = connection.execute(insert, [getattr(memory, column) for column in columns]).lastrowid
        data = json.dumps(memory._replace(source=dict(memory.source), extra=dict(memory.extra)), separators=(",", ":"))
        connection.execute("INSERT INTO content VALUES (?, ?)", (row, data))
        links = {
            "tag": memory.tags,
            "supersedes": [id for id in memory.supersedes if id != memory.id],
            "disputes": memory.disputes,
            "path": memory.paths,
            "cite": [printable(cite.path) for cite in memory.cites],
            "branch": [printable(str(memory.source.get("branch", "")))] if memory.type == "summary" else [],
        }
        triples = [(kind, target, row) for kind, targets in links.items() for target in targets]
        connection.executemany("INSERT OR IGNORE INTO link VALUES (?, ?, ?)", triples)
        self._touched_ids.add(memory.id)
        return row

    def _remove(self, connection: sqlite3.Connection, key: tuple[bytes, bytes]) -> None:
        old = "SELECT row, id FROM file JOIN memory USING (row) WHERE folder = ? AND path = ?"
        for row, id in connection.execute(old, key).fetchall():
            self._touched_ids.add(id)
            for table in ("memory", "content", "link"):
                connection.execute(f"DELETE FROM {table} WHERE row = ?", (row,))
        connection.execute("DELETE FROM file WHERE folder = ? AND path = ?", key)

    def _settle(self, connection: sqlite3.Connection) -> None:
        """Mark files that share an id, and which of them a more specific scope hides."""
        for id in self._touched_ids:
            twins = connection.execute("SELECT row, scope, twins FROM memory WHERE id = ?", (id,)).fetchall()
            if len(twins) > 1 or (twins and twins[0][2]):
                winner = min((scope for _, scope, _ in twins), key=SCOPES.index)
                mark = "UPDATE memory SET twins = ?, shadowed = scope != ? WHERE id = ?"
                connection.execute(mark, (len(twins) > 1, winner, id))
        if self._touched_ids:
            self.database.set("revision", os.urandom(8).hex())
        self._touched_ids.clear()


def _key(folder: str, path: str) -> tuple[bytes, bytes]:
    return os.fsencode(folder), os.fsencode(path)  # names needn't be valid text
