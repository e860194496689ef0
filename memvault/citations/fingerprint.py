"""A short description of cited text, enough to find it again with no copy of it and no history.

`n213.h0a3f.c9c1e22b7` reads: 213 bytes apart from whitespace, a checksum of the opening bytes that points a search
at a few lines, and a checksum of the whole. Text that had copies when it was cited also carries how many, and a
checksum of its surroundings, so that an edit to the original isn't mistaken for a move to a copy.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from memvault.citations.source import Source

_LONG_HEAD, _SHORT_HEAD = 24, 4
_HEAD_BITS = 0xFFFFF
_MARGINS = (16, 32, 64, 128, 256, 512, 1024, 4096)
_FORMAT = (
    r"n([1-9]\d{0,8})\.h([0-9a-f]{5})\.c([0-9a-f]{8})"
    r"(?:\.f(\d{1,9})\.t(\d{1,9})\.m(\d{1,4})\.s([0-9a-f]{8}))?"
)


class Place(NamedTuple):
    """Where some text begins in a file."""

    source: Source
    start: int

    def surroundings(self, size: int, margin: int) -> int:
        """A checksum of the text with a margin on both sides."""
        return crc32(self.source.text[max(0, self.start - margin) : self.start + size + margin])


class Fingerprint(NamedTuple):
    """What a citation records about its text."""

    size: int
    head: int
    checksum: int
    copies_in_file: int = 1
    copies_in_checkout: int = 1
    margin: int = 0
    surroundings: int = 0

    @classmethod
    def of(cls, text: bytes) -> "Fingerprint":
        """Describe text whose whitespace has been removed."""
        return cls(len(text), crc32(text[: _head_width(len(text))]) & _HEAD_BITS, crc32(text))

    @classmethod
    def parse(cls, written: str) -> "Fingerprint | None":
        """Read the written form; None for anything else."""
        if not (parts := re.fullmatch(_FORMAT, written.strip().lower(), re.ASCII)):
            return None
        bases = (10, 16, 16, 10, 10, 10, 16)
        return cls(*(int(part, base) for part, base in zip(parts.groups(), bases, strict=True) if part))

    def __str__(self) -> str:
        written = f"n{self.size}.h{self.head:05x}.c{self.checksum:08x}"
        if self.copies_in_checkout > 1:
            written += f".f{self.copies_in_file}.t{self.copies_in_checkout}.m{self.margin}.s{self.surroundings:08x}"
        return written

    def among(self, original: Place, copies: list[Place]) -> "Fingerprint":
        """Add what tells the original from its copies: the narrowest margin that none of them shares."""
        counted = self._replace(
            copies_in_file=1 + sum(copy.source is original.source for copy in copies),
            copies_in_checkout=1 + len(copies),
        )
        for margin in _MARGINS:
            own = original.surroundings(self.size, margin)
            if all(copy.surroundings(self.size, margin) != own for copy in copies):
                return counted._replace(margin=margin, surroundings=own)
        return counted

    def is_at(self, source: Source, start: int, end: int) -> bool:
        """Whether this stretch of a file is the text."""
        return end - start == self.size and crc32(source.text[start:end]) == self.checksum

    def is_original(self, place: Place) -> bool:
        """Whether a copy of the text has the surroundings that only the cited one had."""
        return self.margin > 0 and place.surroundings(self.size, self.margin) == self.surroundings

    def opens(self, source: Source, start: int) -> bool:
        """Whether the text here begins as the cited text did."""
        return crc32(source.text[start : start + _head_width(self.size)]) & _HEAD_BITS == self.head

    def places_in(self, source: Source) -> list[Place]:
        """Every run of whole lines in one file that is the text."""
        starts = source.boundaries.intersection([end - self.size for end in source.offsets])
        return [
            Place(source, start)
            for start in sorted(starts)
            if self.opens(source, start) and self.is_at(source, start, start + self.size)
        ]


def search(fingerprints: Iterable[Fingerprint], sources: Iterable[Source]) -> Iterator[tuple[Fingerprint, Place]]:
    """Find many texts in one pass over many files."""
    wanted: dict[int, dict[int, list[Fingerprint]]] = defaultdict(lambda: defaultdict(list))
    for fingerprint in set(fingerprints):
        wanted[_head_width(fingerprint.size)][fingerprint.head].append(fingerprint)
    for source in sources:
        text = source.text
        for width, by_head in wanted.items():
            for start in {at for at in source.offsets if crc32(text[at : at + width]) & _HEAD_BITS in by_head}:
                for fingerprint in by_head[crc32(text[start : start + width]) & _HEAD_BITS]:
                    end = start + fingerprint.size
                    if end in source.boundaries and fingerprint.is_at(source, start, end):
                        yield fingerprint, Place(source, start)


def _head_width(size: int) -> int:
    """Few widths are used, because a search costs one pass for each."""
    return _LONG_HEAD if size >= _LONG_HEAD else min(size, _SHORT_HEAD)
