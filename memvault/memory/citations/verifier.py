"""Compare citations with the working tree, by content."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from memvault.memory.citations.fingerprint import Fingerprint, Position, search
from memvault.memory.citations.making import line_range
from memvault.memory.citations.source import SourceFile, Tree
from memvault.memory.record import Cite
from memvault.system.files import read_json, write_json

STATES = ("fresh", "moved", "changed", "gone")  # from best to worst


class CiteCheck(NamedTuple):
    """A citation's state, and the path and lines of its text now (empty when it wasn't found)."""

    cite: Cite
    state: str
    path: str = ""
    lines: str = ""

    @property
    def holds(self) -> bool:
        """Whether the cited text still exists."""
        return self.state in ("fresh", "moved")


class Verifier:
    """Checks citations against one checkout. Files are read once, so make a new one for each command or event.

    `cache` is a folder (the project's cache) in which `check_all` notes the code that it found in other files.
    """

    def __init__(self, root: Path, cache: Path | None = None) -> None:
        self.tree = Tree(root)
        self._moves_file = cache / "moved-code.json" if cache else None
        self._sources: dict[str, SourceFile | None] = {}

    def still_there(self, cite: Cite) -> bool:
        """Whether the cited text exists, cheaply enough for a hook: no git, and at most two files read.

        It looks in the cited file, then in the file where `check_all` last found the text. So code that has left its
        file counts as changed until a `check_all` with the same `cache` has followed it.
        """
        if self._in_own_file(cite):
            return True
        fingerprint, moved_to = Fingerprint.parse(cite.fingerprint), self._moves.get(_key(cite))
        source = self._source(moved_to) if moved_to else None
        return bool(fingerprint and source and fingerprint.places_in(source))

    def check_all(self, cites: Sequence[Cite]) -> list[CiteCheck]:
        """The state of each citation. The checkout is searched once, for all that have left their own file."""
        checks = {cite: check for cite in cites if (check := self._in_own_file(cite))}
        missing = {cite: Fingerprint.parse(cite.fingerprint) for cite in cites if cite not in checks}
        places: dict[Fingerprint | None, list[Position]] = defaultdict(list)
        if wanted := [fingerprint for fingerprint in missing.values() if fingerprint]:
            sources = (self._sources.get(path) or self.tree.source(path) for path in self.tree.paths)
            for found, place in search(wanted, filter(None, sources)):
                places[found].append(place)
        for cite, fingerprint in missing.items():
            moved = _in_other_file(cite, fingerprint, places[fingerprint]) if fingerprint else None
            checks[cite] = moved or CiteCheck(cite, "changed" if self.tree.has(cite.path) else "gone")
        self._note_moves([checks[cite] for cite in missing])
        return [checks[cite] for cite in cites]

    def _source(self, path: str) -> SourceFile | None:
        if path not in self._sources:
            self._sources[path] = self.tree.source(path)
        return self._sources[path]

    def _in_own_file(self, cite: Cite) -> CiteCheck | None:
        source, fingerprint = self._source(cite.path), Fingerprint.parse(cite.fingerprint)
        first, last = line_range(cite.lines) or (1, source.line_count if source else 1)
        if fingerprint is None:
            # Written by hand: all that can be known is that the place exists.
            exists = self.tree.has(cite.path) or self.tree.has_folder(cite.path)
            exists = exists and (source is None or last <= source.line_count)
            return CiteCheck(cite, "fresh", cite.path, cite.lines) if exists else None
        if source is None:
            return None
        start, end = source.span(first, last)
        in_place = fingerprint.is_at(source, start, end)
        if in_place and fingerprint.copies_in_file == 1:
            return CiteCheck(cite, "fresh", cite.path, cite.lines)
        places = fingerprint.places_in(source)
        if originals := list(filter(fingerprint.is_original, places)):
            places = originals
        elif len(places) < fingerprint.copies_in_file and not in_place:
            return None  # a copy is gone, and it may be the cited one
        if in_place and Position(source, start) in places:
            return CiteCheck(cite, "fresh", cite.path, cite.lines)
        return _moved(cite, fingerprint, min(places, key=lambda place: abs(place.start - start))) if places else None

    @cached_property
    def _moves(self) -> dict[str, str]:
        return read_json(self._moves_file) if self._moves_file else {}

    def _note_moves(self, checks: list[CiteCheck]) -> None:
        # A note outlives a failed search, because the next branch or worktree may need it.
        moves = self._moves | {_key(check.cite): check.path for check in checks if check.holds}
        if self._moves_file and moves != self._moves:
            self._moves = moves
            with suppress(OSError):
                write_json(self._moves_file, moves, durable=False)


def _in_other_file(cite: Cite, fingerprint: Fingerprint, places: list[Position]) -> CiteCheck | None:
    """Where the text moved to. If a copy of it is gone, a place counts only if it has the cited one's surroundings."""
    candidates = list(filter(fingerprint.is_original, places))
    if not candidates and len(places) >= fingerprint.copies_in_checkout:
        candidates = [place for place in places if place.source.path != cite.path]
    if not candidates:
        return None
    best = min(candidates, key=lambda place: (basename(place.source.path) != basename(cite.path), place.source.path))
    return _moved(cite, fingerprint, best)


def _moved(cite: Cite, fingerprint: Fingerprint, place: Position) -> CiteCheck:
    first, last = place.source.lines_of(place.start, fingerprint.size)
    return CiteCheck(cite, "moved", place.source.path, f"{first}-{last}")


def _key(cite: Cite) -> str:
    return f"{cite.fingerprint} {cite.path}"
