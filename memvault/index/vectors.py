"""The vectors of memories, kept by content and model so that nothing is embedded twice."""

import hashlib
import json
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memvault.index import Progress, chunks
from memvault.index.catalogue import Catalogue
from memvault.index.database import Database
from memvault.index.embedder import Embedder, Embedding
from memvault.index.similarities import Similarities, Table, packed

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE content (digest BLOB PRIMARY KEY, chunks INTEGER, vectors BLOB);
CREATE TABLE placed (generation TEXT, row INTEGER, digest BLOB, PRIMARY KEY (generation, row)) WITHOUT ROWID
"""
_BATCH = 100  # memories to a transaction, so that searches see a long backlog shrink
_HURRIED_BATCH = 20
_LOADED_AT_ONCE = 1000  # small batches, since Python never returns the memory that many small objects took at once
_MOST_THREADS = 4

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]


class VectorIndex:
    """One model's vectors: in SQLite, and as a matrix with a line for each chunk."""

    def __init__(self, cache: Path, catalogue: Catalogue, embedder: Embedder) -> None:
        self.embedder = embedder
        self.pending: list[int] = []  # rows that have yet to be embedded, newest first
        self._catalogue = catalogue
        # A file for each model, as a server that is still running may use another than the settings now name.
        file = cache / f"vectors-{_digest(embedder.name).hex()[:12]}.sqlite"
        self._database = Database(file, str(chunks.VERSION), _SCHEMA)
        self._live: frozenset[int] = frozenset()
        self._start("")

    def refresh(self, live: frozenset[int], seconds: float = 0) -> None:
        """Load what has been embedded of these rows, and spend up to `seconds` on the rest."""
        if self._generation != self._catalogue.generation or len(self._spans) > 2 * len(live) + _BATCH:
            self._start(self._catalogue.generation)
        if live is not self._live:
            self._live, self.pending = live, sorted(live - self._spans.keys(), reverse=True)
        if self.pending:
            self._load()
        if self.pending and seconds:
            deadline = time.monotonic() + seconds
            for start in range(0, len(self.pending), _HURRIED_BATCH):
                self._embed(self.pending[start : start + _HURRIED_BATCH], deadline)
                if time.monotonic() > deadline:
                    break
            self._load()

    def catch_up(self, live: frozenset[int], progress: Progress | None) -> None:
        """Embed every row that needs it, and drop the vectors of memories that are gone."""
        generation = self._catalogue.generation
        placed = self._select("SELECT row FROM placed JOIN content USING (digest) WHERE generation = ?", generation)
        rows = sorted(live.difference(row for (row,) in placed), reverse=True)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:  # the model runs outside the GIL
            for start in range(0, len(rows), _BATCH):
                self._embed(rows[start : start + _BATCH], map=pool.map)
                if progress:
                    progress("vectors", min(start + _BATCH, len(rows)), len(rows))
        gone = "DELETE FROM placed WHERE generation != ? OR row <= ? AND row NOT IN (SELECT value FROM json_each(?))"
        self._write(
            (gone, [(generation, max(live, default=2**62), json.dumps(list(live)))]),
            ("DELETE FROM content WHERE digest NOT IN (SELECT digest FROM placed)", [()]),
        )

    def embed_ahead(self, text: str) -> "Future[Embedding] | None":
        """Start to embed a query in another thread. None if the model can't read it, or no memory has vectors."""
        readable = self.embedder.readable(text)
        return _in_thread(self.embedder.embed, readable) if readable.strip() and len(self._owners) else None

    def compare(self, text: str, query: Embedding, words: Sequence[tuple[int, int, float]]) -> Similarities:
        """How alike a query and each memory are. `Similarities` describes `words`."""
        table, baseline = Table(self._matrix, self._owners, self._spans), self.embedder.baseline(text)
        return Similarities(table, query, words, baseline, self.embedder.trust)

    def close(self) -> None:
        """Let go of the file."""
        self._database.close()

    def _start(self, generation: str) -> None:
        self._generation, self._live = generation, frozenset()
        self._matrix: NDArray[np.int8] = np.empty((0, 0), np.int8)
        self._owners: NDArray[np.int64] = np.empty(0, np.int64)
        self._spans: dict[int, tuple[int, int]] = {}

    def _load(self) -> None:
        sql = """SELECT row, chunks, vectors FROM placed JOIN content USING (digest)
            WHERE generation = ? AND row IN (SELECT value FROM json_each(?))"""
        owners: list[int] = []
        added = bytearray()
        for first in range(0, len(self.pending), _LOADED_AT_ONCE):
            rows = json.dumps(self.pending[first : first + _LOADED_AT_ONCE])
            for row, count, vectors in self._select(sql, self._generation, rows):
                start = len(self._owners) + len(owners)
                self._spans[row] = (start, start + count)
                owners += [row] * count
                added += vectors
        self.pending = [row for row in self.pending if row not in self._spans]
        if owners:
            lines = np.frombuffer(added, np.int8).reshape(len(owners), -1)
            self._matrix = np.concatenate([self._matrix, lines]) if len(self._owners) else lines
            self._owners = np.concatenate([self._owners, owners])

    def _embed(self, rows: Sequence[int], deadline: float = math.inf, map: Map = map) -> None:
        """Embed and store one batch, newest first, and past the deadline no more than one."""
        generation = self._catalogue.generation

        def embedded(texts: list[str]) -> tuple[int, bytes]:
            readable = filter(str.strip, (self.embedder.readable(text) for text in texts))
            vectors = [self.embedder.embed(text).vector for text in readable]
            return len(vectors), packed(vectors)

        texts = {row: chunks.chunks(memory) for row, memory in reversed(self._catalogue.load(rows).items())}
        digests = {row: _digest(texts[row]) for row in texts}
        known = "SELECT 1 FROM content WHERE digest = ?"
        missing = {digest: texts[row] for row, digest in digests.items() if not self._select(known, digest)}
        contents = []
        for digest, content in zip(list(missing), map(embedded, list(missing.values())), strict=True):
            contents.append((digest, *content))
            del missing[digest]
            if time.monotonic() > deadline:
                break
        places = [(generation, row, digest) for row, digest in digests.items() if digest not in missing]
        self._write(
            ("REPLACE INTO content VALUES (?, ?, ?)", contents), ("REPLACE INTO placed VALUES (?, ?, ?)", places)
        )

    def _select(self, sql: str, *parameters: object) -> list[Any]:
        with self._repairing():
            return self._database.connection.execute(sql, parameters).fetchall()
        return []

    def _write(self, *statements: tuple[str, Iterable[Sequence[object]]]) -> None:
        with self._repairing(), self._database.transaction() as connection:
            for sql, parameters in statements:
                connection.executemany(sql, parameters)

    @contextmanager
    def _repairing(self) -> Iterator[None]:
        """After damage the file starts again empty, and what it held becomes a backlog."""
        try:
            self._database.follow_file()
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            self._database.recover(error)


def _in_thread(embed: Callable[[str], Embedding], text: str) -> Future[Embedding]:
    """A thread of its own, since a pool that is kept would hang in a forked process."""
    result = Future[Embedding]()

    def run() -> None:
        try:
            result.set_result(embed(text))
        except Exception as error:
            result.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
    except RuntimeError:  # Python is shutting down, or the system has no thread left
        run()
    return result


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).digest()
