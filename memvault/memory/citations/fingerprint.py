"""A short description of cited text, enough to find it again with no copy of it and no history.

`n213.h0a3f.c9c1e22b7` reads: 213 bytes apart from whitespace, a checksum of the opening bytes that points a search
at a few lines, and a checksum of the whole. Text that had copies when it was cited also carries how many, and
checksums of what came before and after it, so that an edit to it isn't mistaken for a move to a copy.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from memvault.memory.citations.source import SourceFile

_LONG_HEAD, _SHORT_HEAD = 24, 4
_SHORT_BITS = 0xFFFFF
_BEFORE, _AFTER = -1, 1
_LEVELS = range(1, 9)  # margins of 16 to 2,048 bytes
_FORMAT = (
    r"n([1-9]\d{0,8})\.h([0-9a-f]{5})\.c([0-9a-f]{8})"
    r"(?:\.f(\d{1,9})\.t(\d{1,9})\.b([0-9a-f]{1,6})\.a([0-9a-f]{1,6}))?"
)


class Position(NamedTuple):
    """Where some text begins in a file."""

    source: SourceFile
    start: int

    def margin(self, size: int, side: int, level: int) -> int:
        """A checksum of what lies on one side of the text. Its leading hex digit, the level, says how much."""
        edge = self.start if side == _BEFORE else self.start + size
        start, end = sorted((edge, max(0, edge + side * (8 << level))))
        return level * (_SHORT_BITS + 1) + (crc32(self.source.text[start:end]) & _SHORT_BITS)


class Fingerprint(NamedTuple):
    """What a citation records about its text."""

    size: int
    head: int
    checksum: int
    copies_in_file: int = 1
    copies_in_checkout: int = 1
    before: int = 0
    after: int = 0

    @classmethod
    def of(cls, text: bytes) -> "Fingerprint":
        """Describe text whose whitespace has been removed."""
        return cls(len(text), crc32(text[: _head_width(len(text))]) & _SHORT_BITS, crc32(text))

    @classmethod
    def parse(cls, written: str) -> "Fingerprint | None":
        """Read the written form; None for anything else."""
        if not (parts := re.fullmatch(_FORMAT, written.strip().lower(), re.ASCII)):
            return None
        bases = (10, 16, 16, 10, 10, 16, 16)
        return cls(*(int(part, base) for part, base in zip(parts.groups(), bases, strict=True) if part))

    def __str__(self) -> str:
        written = f"n{self.size}.h{self.head:05x}.c{self.checksum:08x}"
        if self.copies_in_checkout > 1:
            written += f".f{self.copies_in_file}.t{self.copies_in_checkout}.b{self.before:x}.a{self.after:x}"
        return written

    def among(self, original: Position, copies: list[Position]) -> "Fingerprint":
        """Add what tells the original from its copies: on each side, the narrowest margin that none of them shares."""

        def telling_margin(side: int) -> int:
            for level in _LEVELS:
                own = original.margin(self.size, side, level)
                if all(copy.margin(self.size, side, level) != own for copy in copies):
                    return own
            return 0

        return self._replace(
            copies_in_file=1 + sum(copy.source is original.source for copy in copies),
            copies_in_checkout=1 + len(copies),
            before=telling_margin(_BEFORE),
            after=telling_margin(_AFTER),
        )

    def is_at(self, source: SourceFile, start: int, end: int) -> bool:
        """Whether this stretch of a file is the text."""
        return end - start == self.size and crc32(source.text[start:end]) == self.checksum

    def is_original(self, place: Position) -> bool:
        """Whether a copy of the text has a neighbour that only the cited one had."""
        return any(
            margin and place.margin(self.size, side, margin // (_SHORT_BITS + 1)) == margin
            for side, margin in ((_BEFORE, self.before), (_AFTER, self.after))
        )

    def opens(self, source: SourceFile, start: int) -> bool:
        """Whether the text here begins as the cited text did."""
        return crc32(source.text[start : start + _head_width(self.size)]) & _SHORT_BITS == self.head

    def places_in(self, source: SourceFile) -> list[Position]:
        """Every run of whole lines in one file that is the text."""
        starts = source.boundaries.intersection([end - self.size for end in source.offsets])
        return [
            Position(source, start)
            for start in sorted(starts)
            if self.opens(source, start) and self.is_at(source, start, start + self.size)
        ]


def search(
    fingerprints: Iterable[Fingerprint], sources: Iterable[SourceFile]
) -> Iterator[tuple[Fingerprint, Position]]:
    """Find many texts in one pass over many files."""
    wanted: dict[int, dict[int, list[Fingerprint]]] = defaultdict(lambda: defaultdict(list))
    for fingerprint in set(fingerprints):
        wanted[_head_width(fingerprint.size)][fingerprint.head].append(fingerprint)
    for source in sources:
        text = source.text
        for width, by_head in wanted.items():
            for start in {at for at in source.offsets if crc32(text[at : at + width]) & _SHORT_BITS in by_head}:
                for fingerprint in by_head[crc32(text[start : start + width]) & _SHORT_BITS]:
                    end = start + fingerprint.size
                    if end in source.boundaries and fingerprint.is_at(source, start, end):
                        yield fingerprint, Position(source, start)


def _head_width(size: int) -> int:
    """How many opening bytes `head` covers. Few widths are used, because a search costs one pass for each."""
    return _LONG_HEAD if size >= _LONG_HEAD else min(size, _SHORT_HEAD)
