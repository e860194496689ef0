"""The keyword index on disk: Whoosh indexes that never change, and a manifest that lists them.

A writer finishes a part and then replaces the manifest, so readers and crashes see only whole parts.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memvault.index import Progress
from memvault.index.catalogue import Catalogue
from memvault.index.filter import EVERYTHING
from memvault.index.terms import terms
from memvault.memory.record import Memory
from memvault.system import files

if TYPE_CHECKING:
    from memvault.index.postings import PostingsReader

VERSION = 2  # raise it when the terms of a memory, or Whoosh's format, change
_MANIFEST = "manifest.json"

_PART_ROWS = 10_000  # the most in one part, which bounds the memory that writing takes
_LONGEST_WAIT = 600
_MOST_DEAD = 0.2  # the share of a part's rows that may be gone from the catalogue before it is written again
_TITLE_WEIGHT = 1.5
_LABEL_WEIGHT = 1.5  # tags and keywords


class Document(NamedTuple):
    """A memory as it is indexed: terms with their counts, weighted by field."""

    counts: dict[str, float]
    length: int


def document(memory: Memory) -> Document:
    """The terms of a memory's title, body, tags, keywords and paths."""
    body = terms(memory.body)
    counts: dict[str, float] = dict(Counter(body))
    title = terms(memory.title)
    title_in_body = memory.text == memory.body
    labels = terms(" ".join((*memory.tags, *memory.keywords)))
    paths = terms(" ".join((*memory.paths, *(cite.path for cite in memory.cites))))
    for found, weight in ((title, _TITLE_WEIGHT - title_in_body), (labels, _LABEL_WEIGHT), (paths, 1)):
        for term in found:
            counts[term] = counts.get(term, 0) + weight
    # Labels add no length: labelling a memory well shouldn't make it count as wordy.
    return Document(counts, len(body) + (0 if title_in_body else len(title)))


class Part(NamedTuple):
    """One Whoosh index, with the catalogue row and the length of each of its documents."""

    name: str
    signature: list[int]
    rows: list[int]
    lengths: list[int]


class Parts:
    """The folder that holds the parts."""

    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self.folder = folder
        self.lock_file = folder.with_suffix(".lock")
        self._catalogue = catalogue

    def stamp(self) -> object:
        """Changes when the manifest does, or a file of any part."""
        with suppress(OSError):
            status = (self.folder / _MANIFEST).stat()
            return status.st_ino, status.st_mtime_ns, [self._signature(name) for name in os.listdir(self.folder)]
        return None

    def listed(self) -> list[Part]:
        """The parts that are of this catalogue and version, and whose files are as they were written."""
        with suppress(OSError, TypeError, KeyError):
            manifest = files.read_json(self.folder / _MANIFEST)
            if manifest["edition"] == self._edition():
                parts = [Part(*part) for part in manifest["parts"]]
                return [part for part in parts if part.signature == self._signature(part.name)]
        return []

    def open(self, part: Part) -> "PostingsReader":
        """A reader of one part."""
        from memvault.index.postings import PostingsReader

        return PostingsReader(self.folder / part.name)

    def flush(self, progress: Progress | None = None, *, discard: Iterable[str] = ()) -> None:
        """Index every row that no part holds. Parts named in `discard` are written again."""
        with files.lock(self.lock_file, _LONGEST_WAIT):
            edition, live, unwanted = self._edition(), set(self._catalogue.rows(EVERYTHING)), set(discard)
            kept = [
                part
                for part in self.listed()
                if part.name not in unwanted and len(live.intersection(part.rows)) >= (1 - _MOST_DEAD) * len(part.rows)
            ]
            waiting = live.difference(*(part.rows for part in kept))
            # Absorbing the smaller parts keeps their number, and the times a row is written, logarithmic.
            while kept and len(kept[-1].rows) <= 2 * len(waiting) and len(kept[-1].rows) < _PART_ROWS / 2:
                waiting |= live.intersection(kept.pop().rows)
            rows = sorted(waiting)
            for start in range(0, max(len(rows), 1), _PART_ROWS):
                if memories := self._catalogue.load(rows[start : start + _PART_ROWS]):
                    kept.append(self._write(memories))
                manifest = json.dumps({"edition": edition, "parts": kept}, separators=(",", ":"))
                files.write_atomic(self.folder / _MANIFEST, manifest, durable=False)
                if progress:
                    progress("keywords", min(start + _PART_ROWS, len(rows)), len(rows))
            self._remove_all_but({part.name for part in kept})

    def _write(self, memories: dict[int, Memory]) -> Part:
        from memvault.index import postings

        name = f"whoosh-{os.urandom(6).hex()}"
        documents = [document(memory) for memory in memories.values()]
        postings.write(self.folder / name, [counts for counts, _ in documents])
        return Part(name, self._signature(name), list(memories), [length for _, length in documents])

    def _remove_all_but(self, names: set[str]) -> None:
        import shutil

        for path in self.folder.iterdir():
            if path.is_dir() and path.name not in names:
                shutil.rmtree(path, ignore_errors=True)  # Windows keeps files that a reader has open, until next time

    def _signature(self, name: str) -> list[int]:
        """Whoosh doesn't notice all damage, and unpickles what it opens, so files that were touched are not used."""
        with suppress(OSError), os.scandir(self.folder / name) as entries:
            statuses = [entry.stat() for entry in entries]
            return [sum(status.st_size for status in statuses), sum(status.st_mtime_ns for status in statuses)]
        return []

    def _edition(self) -> str:
        return f"{VERSION} {self._catalogue.generation}"
