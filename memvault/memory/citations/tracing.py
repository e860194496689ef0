"""Find what became of cited text that has changed. History helps where there is some, but isn't needed."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from memvault.memory.citations.fingerprint import Fingerprint
from memvault.memory.citations.making import line_range
from memvault.memory.citations.source import SourceFile, Tree
from memvault.memory.record import Cite

_RECENT_COMMITS = "--max-count=8"
_PLAIN_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames")
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_WORD = re.compile(rb"[\w\x80-\xff]+")
_LEAST_KEPT = 0.4  # of a passage's words
_NO_LINES = (1, 0)


class CitedLines(NamedTuple):
    """Some lines of a file, with all the rest of it."""

    path: str
    first: int
    last: int
    file_lines: list[bytes]

    @property
    def lines(self) -> list[bytes]:
        """The passage's own lines."""
        return self.file_lines[self.first - 1 : self.last]


class Trace(NamedTuple):
    """The cited text if git still has it, and the lines that most likely took its place, if any did."""

    was: CitedLines | None
    now: CitedLines | None
    is_guess: bool = False  # `now` only has the line numbers that were cited


def trace(tree: Tree, cite: Cite) -> Trace:
    """Follow a citation whose text is no longer in the checkout."""
    fingerprint = Fingerprint.parse(cite.fingerprint)
    commit, was = next(_old_versions(tree, cite, fingerprint), ("", None)) if fingerprint else ("", None)
    path = _renamed(tree, commit, cite.path) if was and not tree.has(cite.path) else cite.path
    content = tree.read(path)
    if not content:
        return Trace(was, None)
    lines = content.splitlines()
    cited = line_range(cite.lines)
    found: tuple[int, int] | None = None
    if cited is None:
        found = 1, len(lines)
    elif was:
        diff = tree.git(*_PLAIN_DIFF, "-U0", "--inter-hunk-context=0", "-w", commit, "--", cite.path, path)
        found = _through(diff, was, lines)
    elif fingerprint:
        found = _from_opening(SourceFile(path, content), fingerprint, *cited)
    first, last = found or cited or _NO_LINES
    now = CitedLines(path, first, min(last, len(lines)), lines)
    return Trace(was, now if b"".join(now.lines).strip() else None, is_guess=found is None)


def _old_versions(tree: Tree, cite: Cite, fingerprint: Fingerprint) -> Iterator[tuple[str, CitedLines]]:
    """The commits that hold the cited text, and its place there."""
    cited_line = (line_range(cite.lines) or (1, 1))[0]
    for commit in _likely_commits(tree, cite):
        content = tree.git("cat-file", "blob", f"{commit}:{cite.path}").encode(errors="surrogateescape")
        content = content.removeprefix("\ufeff".encode())
        source = SourceFile(cite.path, content)
        if places := fingerprint.places_in(source):
            start = source.span(cited_line, cited_line)[0]
            place = min(places, key=lambda place: abs(place.start - start))
            yield commit, CitedLines(cite.path, *source.lines_of(place.start, fingerprint.size), content.splitlines())


def _likely_commits(tree: Tree, cite: Cite) -> Iterator[str]:
    """The cited commit, then the file's last few: it may have been rebased away, or predate the cited code."""
    if tree.relative(cite.path) != cite.path:
        return
    if re.fullmatch(r"[0-9a-f]{7,64}", cite.commit):
        yield cite.commit
    yield from tree.git("rev-list", _RECENT_COMMITS, "HEAD", "--", cite.path).split()


def _renamed(tree: Tree, commit: str, path: str) -> str:
    fields = tree.git(*_PLAIN_DIFF, "-z", "--name-status", "--diff-filter=R", commit, "--").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, path)


def _through(diff: str, was: CitedLines, lines: list[bytes]) -> tuple[int, int]:
    """Where a diff takes the passage's first and last line."""
    first, last, overhangs = was.first, was.last, False
    for hunk in _HUNK.finditer(diff):
        old, removed, new, added = (int(number or 1) for number in hunk.groups())
        old, new = old + (not removed), new + (not added)  # an empty side is numbered by the line before it
        shift = new + added - old - removed
        if old <= was.first:
            first = new if was.first < old + removed else was.first + shift
        if old <= was.last:
            last = new + added - 1 if was.last < old + removed else was.last + shift
        overhangs |= old < was.first < old + removed or old <= was.last < old + removed - 1
    return _most_alike(was, lines, first, last) if overhangs else (first, last)


def _most_alike(was: CitedLines, lines: list[bytes], first: int, last: int) -> tuple[int, int]:
    """Within a rewrite of more than the passage, the run of lines that has most of its words, if it has enough."""
    words = set(_WORD.findall(b" ".join(was.lines)))
    shared = [words.intersection(_WORD.findall(line)) for line in lines[first - 1 : last]]
    length = min(len(was.lines), len(shared))
    totals = list(accumulate(map(len, shared), initial=0))
    best = max(range(len(totals) - length), key=lambda start: totals[start + length] - totals[start])
    kept = set[bytes]().union(*shared[best : best + length])
    return (first + best, first + best + length - 1) if len(kept) >= _LEAST_KEPT * len(words) else _NO_LINES


def _from_opening(source: SourceFile, fingerprint: Fingerprint, first: int, last: int) -> tuple[int, int] | None:
    """As many lines as were cited, from the nearest one that opens as they did."""
    lines = [source.lines_of(start, 1)[0] for start in source.boundaries if fingerprint.opens(source, start)]
    nearest = min(lines, key=lambda line: abs(line - first), default=None)
    return None if nearest is None else (nearest, nearest + last - first)
