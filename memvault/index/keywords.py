"""The keyword index as a search sees it: the parts on disk, and a tail of newer memories held in memory."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.errors import BusyError
from memvault.index.catalogue import Catalogue
from memvault.index.filter import EVERYTHING
from memvault.index.keyword_parts import Document, Part, Parts, document
from memvault.index.terms import plain_words

if TYPE_CHECKING:
    from memvault.index.postings import PostingsReader

K1 = 1.2
B = 0.5

_TAIL_ROWS = 40  # with more memories than this outside the parts, they are written to disk
_TAIL_TERMS = 10_000
_HURRIED_ROWS = 250  # the most of a backlog, newest first, that a hook reads
_HURRIED_TERMS = 30_000
_CACHED_POSTINGS = 250_000


class DamagedIndexError(Exception):
    """A part couldn't be read. The next `refresh` does without it."""


class KeywordIndex:
    """BM25 term strengths for the catalogue's rows."""

    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self.parts = Parts(folder, catalogue)
        self.live: frozenset[int] = frozenset()
        self.pending: list[int] = []  # rows that aren't on disk
        self.damaged: set[str] = set()  # names of parts
        self.total_length = 0
        self._catalogue = catalogue
        self._state: object = None
        self._generation = ""
        self._listed: list[Part] = []
        self._readers: dict[str, PostingsReader] = {}
        self._tail: dict[int, Document] = {}
        self._tail_words: list[str] = []
        self._lengths: dict[int, int] = {}
        self._cache: dict[str, tuple[array[int], array[float]]] = {}
        self._cached = 0

    def __len__(self) -> int:
        return len(self._lengths)

    @property
    def behind(self) -> bool:
        """Whether so much is missing from the disk that it slows every search."""
        return len(self.pending) > _TAIL_ROWS or sum(length for _, length in self._tail.values()) > _TAIL_TERMS

    def refresh(self, *, hurried: bool) -> None:
        """Follow the catalogue and the disk. Unless `hurried`, every memory is searchable afterwards."""
        if self._state == (self._catalogue.revision, self.parts.stamp()) and (hurried or len(self) == len(self.live)):
            return
        self._follow()
        self._read_tail(_HURRIED_ROWS if hurried else _TAIL_ROWS, _HURRIED_TERMS)
        if not hurried:
            if self.pending and (self.behind or not self._listed) and not self._catalogue.database.in_memory:
                with suppress(OSError, BusyError):  # without a usable disk, the tail holds everything
                    self.parts.flush(discard=self.damaged)
                self._follow()
            self._read_tail(len(self.pending), math.inf)
        self._lengths.update((row, length) for row, (_, length) in self._tail.items())
        self._tail_words = plain_words(counts for counts, _ in self._tail.values())
        self.total_length = sum(self._lengths.values())

    def strengths(self, term: str) -> dict[int, float]:
        """For each row that holds a term, its BM25 weight before IDF: 1 for one mention in a text of average length."""
        if term in self._cache:
            return dict(zip(*self._cache[term], strict=True))
        rows = [row for row, (found, _) in self._tail.items() if term in found]
        counts = [self._tail[row].counts[term] for row in rows]
        for part in self._listed:
            with self._reading(part) as reader:
                numbers, weights = reader.postings(term)
                rows += map(part.rows.__getitem__, numbers)
                counts += weights
        lengths, fixed, per_term = self._lengths, K1 * (1 - B), K1 * B * len(self) / (self.total_length or 1)
        strengths = {
            row: count * (K1 + 1) / (count + fixed + per_term * lengths[row])
            for row, count in zip(rows, counts, strict=True)
            if row in lengths
        }
        if self._cached > _CACHED_POSTINGS:
            self._forget_postings()
        self._cached += len(counts) + 30  # an entry's own overhead equals about 30 postings
        self._cache[term] = (array("q", strengths), array("d", strengths.values()))  # a fifth of a dict's size
        return strengths

    def starting_with(self, prefix: str, most: int) -> list[str]:
        """The first of the plain words that start so, in alphabetical order."""
        found = set(_starting_with(self._tail_words, prefix, most))
        for part in self._listed:
            with self._reading(part) as reader:
                found.update(_starting_with(reader.words, prefix, most))
        return sorted(found)[:most]

    def close(self) -> None:
        """Let go of the files. The next `refresh` opens them again."""
        while self._readers:
            self._readers.popitem()[1].close()
        self._state = None

    def _follow(self) -> None:
        self._state = (self._catalogue.revision, self.parts.stamp())
        if self._generation != self._catalogue.generation:
            self._generation, self._tail = self._catalogue.generation, {}
        self.live = live = frozenset(self._catalogue.rows(EVERYTHING))
        self._listed = [part for part in self.parts.listed() if part.name not in self.damaged]
        for name in self._readers.keys() - {part.name for part in self._listed}:
            self._readers.pop(name).close()
        self._lengths = {}
        for part in self._listed:
            self._lengths.update(zip(part.rows, part.lengths, strict=False))
        for row in self._lengths.keys() - live:
            del self._lengths[row]
        self.pending = sorted(live - self._lengths.keys(), reverse=True)
        self._tail = {row: self._tail[row] for row in self.pending if row in self._tail}
        self._forget_postings()

    def _read_tail(self, rows: int, most_terms: float) -> None:
        unread, terms = [row for row in self.pending[:rows] if row not in self._tail], 0
        for row, memory in reversed(self._catalogue.load(unread).items()) if unread else ():
            self._tail[row] = document(memory)
            terms += self._tail[row].length
            if terms > most_terms:
                break

    def _forget_postings(self) -> None:
        self._cache, self._cached = {}, 0

    @contextmanager
    def _reading(self, part: Part) -> Iterator["PostingsReader"]:
        try:
            if part.name not in self._readers:
                self._readers[part.name] = self.parts.open(part)
            yield self._readers[part.name]
        except Exception as error:  # unpickling damaged bytes can raise anything
            self.damaged.add(part.name)
            self._state = None
            raise DamagedIndexError(part.name) from error


def _starting_with(words: list[str], prefix: str, most: int) -> list[str]:
    start = bisect_left(words, prefix)
    return words[start : min(bisect_left(words, prefix + chr(0x10FFFF), start), start + most)]
