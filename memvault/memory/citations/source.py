"""Read a checkout's files, and nothing outside it, in a form that ignores whitespace."""

import os
import stat
from bisect import bisect_left, bisect_right
from codecs import BOM_UTF8
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from memvault.system.files import is_inside

MAX_FILE_BYTES = 4_000_000
_NOT_SEARCHED = ("node_modules", "__pycache__", "venv")


class SourceFile:
    """A file's text with all whitespace removed, and where its lines begin in that text."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        # The final line end keeps a last line of spaces from vanishing.
        ending = b"" if content.endswith((b"\n", b"\r")) else b"\n"
        lines = (content.replace(b"\r\n", b"\n") + ending).translate(None, b" \t\f\v").splitlines()
        self.text = b"".join(lines)
        self.offsets = list(accumulate(map(len, lines), initial=0))
        self.line_count = len(lines)

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The offsets at which a line begins or ends."""
        return frozenset(self.offsets)

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The offsets of a range of lines, cut short at the end of the file."""
        return self.offsets[min(first - 1, self.line_count)], self.offsets[min(last, self.line_count)]

    def lines_of(self, start: int, size: int) -> tuple[int, int]:
        """The first and last line of a stretch of the text."""
        return bisect_right(self.offsets, start), bisect_left(self.offsets, start + size)


class Tree:
    """The text files of one checkout."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self._real_folders: dict[str, str | None] = {}

    def relative(self, path: str) -> str | None:
        """Where a path leads once links are followed; None if that is outside the checkout or inside `.git`."""
        with suppress(ValueError, OSError):
            if is_inside(full := self.root / path, self.root):
                return Path(os.path.realpath(full)).relative_to(self.root).as_posix()
        return None

    def has(self, path: str) -> bool:
        """Whether the checkout holds this file, readable or not."""
        inner = self.relative(path)
        return inner is not None and os.path.isfile(self.root / inner)

    def has_folder(self, path: str) -> bool:
        """Whether the checkout holds this folder."""
        inner = self.relative(path)
        return inner is not None and os.path.isdir(self.root / inner)

    def read(self, path: str) -> bytes | None:
        """A text file's bytes; None if it is missing, binary, too large or outside the checkout."""
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = self.relative(folder)
        if (real_folder := self._real_folders[folder]) is None or name.lower() == ".git":
            return None
        full = os.path.join(self.root, real_folder, name)
        try:
            status = os.lstat(full)
            if stat.S_ISLNK(status.st_mode):
                target = self.relative(full)
                return None if target is None or os.path.islink(self.root / target) else self.read(target)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
                return None
            with open(full, "rb") as file:
                content = file.read()
        except (OSError, ValueError):
            return None
        return None if b"\0" in content else content.removeprefix(BOM_UTF8)

    def source(self, path: str) -> SourceFile | None:
        """A text file, ready for comparison."""
        content = self.read(path)
        return None if content is None else SourceFile(path, content)

    def git(self, *arguments: str, stdin: str = "") -> str:
        """The output of a git command run in the checkout; empty if it fails."""
        from memvault.system.git import Git

        return Git(self.root).run(*arguments, stdin=stdin, check=False) if self.in_git else ""

    @cached_property
    def in_git(self) -> bool:
        """Whether the checkout is a git working tree."""
        return (self.root / ".git").exists()

    @cached_property
    def paths(self) -> list[str]:
        """The files that git doesn't ignore; without git, all but hidden ones and dependencies."""
        if self.in_git:
            return self._real_files(self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_SEARCHED]
            found += ((Path(folder) / name).relative_to(self.root).as_posix() for name in names if name[0] != ".")
        return self._real_files("\0".join(found))

    def paths_holding(self, words: list[str]) -> list[str]:
        """A quick shortlist of the files that may hold one of these words."""
        if not self.in_git or not words:
            return self.paths
        search = ("grep", "--no-color", "--no-recurse-submodules", "--untracked", "-zlIF", "-f", "-")
        return self._real_files(self.git(*search, stdin="\n".join(words)))

    def _real_files(self, listing: str) -> list[str]:
        """The paths in a NUL-separated list, without symbolic links: a file would count as a copy of itself."""
        return sorted(path for path in set(listing.split("\0")) if path and not os.path.islink(f"{self.root}/{path}"))
