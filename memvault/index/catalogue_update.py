"""Reading changed files into the catalogue."""

import json
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.index import triggers
from memvault.index.database import Database
from memvault.index.file_times import UNSETTLED, Folder
from memvault.memory import codec, in_force
from memvault.memory.record import MAX_BYTES, SCOPES, Memory
from memvault.secrets import Scanner, refusal, refuse_private
from memvault.text import printable, without_colours
from memvault.text.clock import now

_WITHHELD = "withheld"  # the status of a row that stands for a skipped file, and has no content
_BATCH = 250  # files to a transaction, so that readers see a long intake progress


class CatalogueUpdate:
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
            digest = b"%x %x" % (zlib.crc32(content), zlib.adler32(content))  # hashlib takes long to import
            same = "UPDATE file SET signature = ? WHERE folder = ? AND path = ? AND digest = ?"
            if connection.execute(same, (signature, *key, digest)).rowcount:
                return None
            memory = self._read(content, scope, path)
            if not "" < memory.created <= now():  # a future date would make it the newest memory until then
                memory = memory._replace(created=min(now(status.st_mtime), now()))
            row = self._insert(connection, memory)
            problem = "; ".join(memory.warnings) or None
        except FileNotFoundError:
            return self._remove(connection, key)
        except OSError as error:
            problem = f"it can't be opened ({error.strerror}): fix its permissions"
        except InvalidInputError as error:
            problem = self.scanner.redact(printable(str(error)))
            row = self._withhold(connection, content, scope, path)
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
            raise InvalidInputError(refusal(findings))
        refuse_private(text)
        memory = codec.parse(text, path, scope)
        # A read-only vault's citations are of another repository, and it may not stop commands here.
        return memory if scope in SCOPES else memory._replace(stop=False, cites=(), disputes=())

    def _insert(self, connection: sqlite3.Connection, memory: Memory) -> int | None:
        links = {
            "tag": memory.tags,
            "path": memory.paths,
            "cite": [printable(cite.path) for cite in memory.cites],
            "branch": [memory.origin("branch")] if memory.type == "summary" else [],
            **{f"source.{key}": [value] for key in ("branch", "conversation") if (value := memory.origin(key))},
            "package": [package] if (package := memory.origin("package")) else [],
            **triggers.links(memory),
        }
        row = in_force.insert(connection, memory, links)
        data = json.dumps(memory._replace(source=dict(memory.source), extra=dict(memory.extra)), separators=(",", ":"))
        connection.execute("INSERT INTO content VALUES (?, ?)", (row, data))
        if memory.type != "summary":
            connection.execute("INSERT INTO wording (rowid, text) VALUES (?, ?)", (row, _wording(memory)))
        self._touched_ids.add(memory.id)
        return row

    def _withhold(self, connection: sqlite3.Connection, content: bytes, scope: str, path: str) -> int | None:
        """A skipped file still hides what it replaced, or the outdated memory would be recalled as current."""
        with suppress(InvalidInputError):
            memory = codec.without_text(content.decode(errors="replace"), path, scope)
            if memory.supersedes:
                row = in_force.insert(connection, memory._replace(status=_WITHHELD), {})
                connection.execute("UPDATE memory SET shadowed = 1 WHERE row = ?", (row,))
                self._touched_ids.add(memory.id)
                return row
        return None

    def _remove(self, connection: sqlite3.Connection, key: tuple[bytes, bytes]) -> None:
        old = "SELECT row, id FROM file JOIN memory USING (row) WHERE folder = ? AND path = ?"
        for row, id in connection.execute(old, key).fetchall():
            self._touched_ids.add(id)
            connection.execute("DELETE FROM wording WHERE rowid = ?", (row,))
            for table in ("memory", "content", "link"):
                connection.execute(f"DELETE FROM {table} WHERE row = ?", (row,))
        connection.execute("DELETE FROM file WHERE folder = ? AND path = ?", key)

    def _settle(self, connection: sqlite3.Connection) -> None:
        """Mark files that share an id, and which of them a more specific scope hides."""
        for id in self._touched_ids:
            named = f"id = ? AND status != '{_WITHHELD}'"
            twins = connection.execute(f"SELECT row, scope, twins FROM memory WHERE {named}", (id,)).fetchall()
            if len(twins) > 1 or (twins and twins[0][2]):
                winner = min((scope for _, scope, _ in twins), key=list(self.vaults).index)
                mark = f"UPDATE memory SET twins = ?, shadowed = scope != ? WHERE {named}"
                connection.execute(mark, (len(twins) > 1, winner, id))
        if self._touched_ids:
            self.database.set("revision", os.urandom(8).hex())
            uses = connection.execute(
                "SELECT branch, max(created), max(CASE WHEN unmerged != '' THEN created || ' ' || unmerged ELSE '' END)"
                " FROM memory WHERE branch != '' GROUP BY branch"
            )
            branches = {name: (latest, marked.rpartition(" ")[2]) for name, latest, marked in uses}
            self.database.set("branches", json.dumps(branches))
        self._touched_ids.clear()


def _wording(memory: Memory) -> str:
    """A memory's opening, with each character outside ASCII as a word, since Chinese has no spaces."""
    text = printable(memory.text[:2000])
    return text if text.isascii() else re.sub(r"[^\x00-\x7f]", r" \g<0> ", text)


def _key(folder: str, path: str) -> tuple[bytes, bytes]:
    return os.fsencode(folder), os.fsencode(path)  # names needn't be valid text
