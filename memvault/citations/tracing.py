"""Find what became of cited text that has changed. History helps where there is some, but isn't needed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.citations.fingerprint import Fingerprint
from memvault.citations.making import line_range
from memvault.citations.source import Source, Tree
from memvault.memory.record import Cite

_RECENT_COMMITS = "--max-count=8"
_PLAIN_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames")
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Passage(NamedTuple):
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

    was: Passage | None
    now: Passage | None


def trace(tree: Tree, cite: Cite) -> Trace:
    """Follow a citation whose text is no longer in the checkout."""
    fingerprint = Fingerprint.parse(cite.fingerprint)
    commit, was = next(_old_versions(tree, cite, fingerprint), ("", None)) if fingerprint else ("", None)
    path = _renamed(tree, commit, cite.path) if was and not tree.has(cite.path) else cite.path
    content = tree.read(path)
    if not content:
        return Trace(was, None)
    lines = content.splitlines()
    if not cite.lines:
        first, last = 1, len(lines)
    elif was:
        diff = tree.git(*_PLAIN_DIFF, "-U0", "--inter-hunk-context=0", "-w", commit, "--", cite.path, path)
        first, last = _through(diff, was, lines)
    else:
        first, last = _guess(Source(path, content), cite, fingerprint)
    now = Passage(path, first, min(last, len(lines)), lines)
    return Trace(was, now if b"".join(now.lines).strip() else None)


def _old_versions(tree: Tree, cite: Cite, fingerprint: Fingerprint) -> Iterator[tuple[str, Passage]]:
    """The commits that hold the cited text, and its place there."""
    cited_line = (line_range(cite.lines) or (1, 1))[0]
    for commit in _likely_commits(tree, cite):
        content = tree.git("cat-file", "blob", f"{commit}:{cite.path}").encode(errors="surrogateescape")
        content = content.removeprefix("\ufeff".encode())
        source = Source(cite.path, content)
        if places := fingerprint.places_in(source):
            start = source.span(cited_line, cited_line)[0]
            place = min(places, key=lambda place: abs(place.start - start))
            yield commit, Passage(cite.path, *source.lines_of(place.start, fingerprint.size), content.splitlines())


def _likely_commits(tree: Tree, cite: Cite) -> Iterator[str]:
    """The cited commit may have been rebased away, or the code committed only after it was cited."""
    if tree.relative(cite.path) != cite.path:
        return
    if re.fullmatch(r"[0-9a-f]{7,64}", cite.commit):
        yield cite.commit
    yield from tree.git("rev-list", _RECENT_COMMITS, "HEAD", "--", cite.path).split()


def _renamed(tree: Tree, commit: str, path: str) -> str:
    fields = tree.git(*_PLAIN_DIFF, "-z", "--name-status", "--diff-filter=R", commit, "--").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, path)


def _through(diff: str, was: Passage, lines: list[bytes]) -> tuple[int, int]:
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


def _most_alike(was: Passage, lines: list[bytes], first: int, last: int) -> tuple[int, int]:
    """Within a rewrite of more than the passage, the run of lines that shares most words with it."""
    words, length = set(re.findall(rb"\w+", b" ".join(was.lines))), len(was.lines)
    shared = [len(words.intersection(re.findall(rb"\w+", line))) for line in lines[first - 1 : last]]
    best = max(range(max(1, len(shared) - length + 1)), key=lambda start: sum(shared[start : start + length]))
    return first + best, min(last, first + best + length - 1)


def _guess(source: Source, cite: Cite, fingerprint: Fingerprint | None) -> tuple[int, int]:
    """As many lines as were cited, from the nearest one that opens as they did, or else from where they were."""
    first, last = line_range(cite.lines) or (1, source.line_count)
    starts = [start for start in source.boundaries if fingerprint and fingerprint.opens(source, start)]
    line = min((source.lines_of(start, 1)[0] for start in starts), key=lambda line: abs(line - first), default=first)
    return line, line + last - first
