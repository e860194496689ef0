"""Scan files, staged content and commits."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.secrets import Scanner, Secret
from memvault.system.git import Git
from memvault.system.home import MEMORIES
from memvault.text import one_line, printable
from memvault.vault.history.commits import FileChange, read_blobs, read_changes, read_commits
from memvault.vault.layout import MARKER

_MESSAGE = "(commit message)"


class Leak(NamedTuple):
    """A finding and its place, safe to print. Line 0 is the file's name."""

    path: str
    line: int
    rule: str
    fingerprint: str
    commit: str = ""

    def describe(self) -> str:
        """One line for a person."""
        place = f"{self.path}:{self.line}" if self.line else f"{self.path} (its name)"
        commit = f" in commit {self.commit[:10]}" if self.commit else ""
        allowance = f" [{self.fingerprint}]" if self.fingerprint else ""
        return one_line(printable(f"{place}: {self.rule}{commit}{allowance}"))

    def cure(self) -> str:
        """How to be rid of it, as part of a sentence."""
        if not self.commit:
            return "remove each secret"
        if MEMORIES in Path(self.path).parts[:-1]:
            return "erase that memory with `memvault forget ID --purge`"
        return f"undo that commit, if it isn't pushed, with `git reset --soft {self.commit[:10]}~` in its repository"

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._asdict() | {"fingerprint": self.fingerprint or None, "commit": self.commit or None}


def scan_content(scanner: Scanner, path: str, content: bytes, *, personal: bool = False) -> list[Leak]:
    """The leaks in some bytes, reported under `path`."""
    return _leaks(scanner, path, scanner.scan(_text(content), personal))


def scan_path(scanner: Scanner, path: Path, *, personal: bool = False) -> list[Leak]:
    """The leaks in a file, or in every file under a folder, names included. Links inside a folder aren't followed."""
    if not os.path.lexists(path):
        raise InvalidInputError(f"{scanner.redact(str(path))} does not exist: check the path")
    leaks = []
    for file in _files_under(path) if path.is_dir() else [path]:
        name = file.name if file == path else file.relative_to(path).as_posix()
        linked = file.is_symlink() and (file != path or not file.exists())
        content = os.fsencode(file.readlink()) if linked else file.read_bytes()
        leaks += _name_leaks(scanner, str(file), name) + scan_content(scanner, str(file), content, personal=personal)
    return leaks


def staged_changes(git: Git, index_file: str | None = None) -> Sequence[FileChange]:
    """What the next commit would change. `git commit -a` stages in an `index_file` of its own."""
    return read_changes(git, "--cached", env={"GIT_INDEX_FILE": os.path.abspath(index_file)} if index_file else None)


def scan_changes(git: Git, scanner: Scanner, changes: Sequence[FileChange], *, personal: bool = False) -> list[Leak]:
    """The leaks in the new side of these changes, as git holds it, whatever the files hold by now."""
    found = _scan_blobs(git, scanner, changes, personal)
    return [leak for change in changes for leak in _change_leaks(scanner, change, found)]


def scan_commits(git: Git, scanner: Scanner, *revisions: str, personal: bool = False) -> list[Leak]:
    """The leaks in the contents, file names and messages of `revisions`, as `git rev-list` takes them.

    A secret that stayed in a file for many commits is reported once, at the commit that brought it.
    """
    commits = read_commits(git, *revisions)
    found = _scan_blobs(git, scanner, (change for commit in commits for change in commit.changes), personal)
    first: dict[tuple[str, str, str], Leak] = {}
    for commit in reversed(commits):
        leaks = _leaks(scanner, _MESSAGE, scanner.scan(commit.message, personal))
        leaks += [leak for change in commit.changes for leak in _change_leaks(scanner, change, found)]
        for leak in leaks:
            key = (commit.hash if leak.path == _MESSAGE else leak.path, leak.rule, leak.fingerprint)
            first.setdefault(key, leak._replace(commit=commit.hash))
    return list(first.values())


def scan_outgoing(git: Git, scanner: Scanner, tip: str, published: Sequence[str]) -> list[Leak]:
    """The leaks that pushing `tip` would add to a remote that has the `published` commits.

    A purge rewrites commits that may hold another secret. That one is out already, and mustn't stop the purge.
    """
    leaks = scan_commits(git, scanner, tip, "--not", *published)
    replaced = scan_commits(git, scanner, *published, f"^{tip}") if leaks and published else []
    known = {(leak.path, leak.fingerprint) for leak in replaced}
    return [leak for leak in leaks if (leak.path, leak.fingerprint) not in known]


def _text(content: bytes) -> str:
    # Without its NULs, a key in a UTF-16 or binary file reads as it does in any other.
    return content.replace(b"\0", b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _scan_blobs(git: Git, scanner: Scanner, changes: Iterable[FileChange], personal: bool) -> dict[str, list[Secret]]:
    blobs = read_blobs(git, (change.new for change in changes))
    return {blob: scanner.scan(_text(content), personal) for blob, content in blobs}


def _change_leaks(scanner: Scanner, change: FileChange, found: dict[str, list[Secret]]) -> list[Leak]:
    if not change.new:
        return []
    return _name_leaks(scanner, change.path, change.path) + _leaks(scanner, change.path, found[change.new])


def _name_leaks(scanner: Scanner, path: str, name: str) -> list[Leak]:
    return _leaks(scanner, path, [finding._replace(line=0) for finding in scanner.scan(name)])


def _leaks(scanner: Scanner, path: str, findings: list[Secret]) -> list[Leak]:
    shown = printable(scanner.redact(path)) if findings else path
    return [Leak(shown, finding.line, finding.rule, finding.fingerprint) for finding in findings]


def _files_under(folder: Path) -> Iterator[Path]:
    skipped = {".git", "site"} if (folder / MARKER).is_file() else {".git"}
    for entry in sorted(folder.iterdir()):
        if entry.is_symlink() or entry.is_file():
            yield entry
        elif entry.is_dir() and entry.name not in skipped:
            yield from _files_under(entry)
