"""Turn `FILE:A-B` into a citation."""

import os
import re
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.memory.citations.fingerprint import Fingerprint, Position
from memvault.memory.citations.source import MAX_FILE_BYTES, SourceFile, Tree
from memvault.memory.record import Cite

_LINES = r"\s*L?(\d{1,9})(?:\s*[-–]\s*L?(\d{1,9}))?\s*"


def line_range(lines: str) -> tuple[int, int] | None:
    """The first and last line of `A-B` or `A`; None if it is neither, or runs backwards."""
    if not (numbers := re.fullmatch(_LINES, lines, re.IGNORECASE)):
        return None
    first, last = int(numbers[1]), int(numbers[2] or numbers[1])
    return (first, last) if 0 < first <= last else None


def make_cite(root: Path, place: str, folder: Path | None = None) -> Cite:
    """Cite `FILE:A-B`, `FILE:A` or a whole `FILE` of the checkout at `root`, as it is in the working tree.

    A relative FILE is looked for in `folder`, then in `root`. Raises InvalidInputError if it can't be cited.
    """
    tree = Tree(root)
    name, lines = place.strip(), None
    if parts := re.fullmatch(rf"(.+)[:：#]({_LINES})", name, re.IGNORECASE):
        name, lines = parts[1], line_range(parts[2])
        if lines is None:
            raise InvalidInputError(f"Can't cite {place}: lines count from 1, lowest first. Write FILE:A-B.")
    names = (name, name.replace("\\", "/"))
    spellings = [os.path.join(base, spelling) for base in (folder or root, root) for spelling in names]
    path = tree.relative(next(filter(os.path.lexists, spellings), spellings[0]))
    if path is None:
        raise InvalidInputError(f"Can't cite {place}: it isn't among the files of {root}. Cite a file of the project.")
    if tree.git("ls-files", "--others", "--ignored", "--exclude-standard", "--", path):
        # Teammates would find it gone, and a short secret in .env could be worked out from its checksums.
        raise InvalidInputError(f"Can't cite {path}: git ignores it. Cite a file that the project keeps.")
    return cite_lines(tree, path, lines)


def cite_lines(tree: Tree, path: str, lines: tuple[int, int] | None) -> Cite:
    """Cite some lines, or all, of a file named by its path in the checkout."""
    content = tree.read(path)
    if content is None and tree.has(path):
        limit = MAX_FILE_BYTES // 1_000_000
        raise InvalidInputError(f"Can't cite {path}: it isn't a readable text file under {limit} MB. Cite source code.")
    if content is None:
        raise InvalidInputError(f"Can't cite {path}: there is no such file. Write FILE:A-B, FILE:A or FILE.")
    source = SourceFile(path, content)
    first, last = lines or (1, source.line_count)
    if last > source.line_count:
        raise InvalidInputError(f"Can't cite {path}:{first}-{last}: it ends at line {source.line_count}. Cite fewer.")
    start, end = source.span(first, last)
    if start == end:
        raise InvalidInputError(f"Can't cite {path}:{first}-{last}: the lines are blank. Cite lines that hold text.")
    fingerprint = Fingerprint.of(source.text[start:end])
    original = Position(source, start)
    copies = _copies(tree, original, fingerprint, content.splitlines()[first - 1 : last])
    commit = tree.git("rev-parse", "--verify", "--quiet", "HEAD").strip()[:12]
    return Cite(path, f"{first}-{last}" if lines else "", commit, str(fingerprint.among(original, copies)))


def _copies(tree: Tree, original: Position, fingerprint: Fingerprint, lines: list[bytes]) -> list[Position]:
    """The other places in the checkout that hold the same text."""
    text = original.source.text[original.start : original.start + fingerprint.size]
    # A copy may be spaced differently, but no formatter splits a word.
    words = re.findall(rb"\w+", b" ".join(lines))
    shortlist = tree.paths_holding([max(words, key=len)[:200].decode()] if words else [])
    sources = [original.source]
    for path in shortlist:
        content = tree.read(path) if path != original.source.path else None
        if content and text in content.translate(None, b" \t\f\v\r\n"):
            sources.append(SourceFile(path, content))
    return [place for source in sources for place in fingerprint.places_in(source) if place != original]
