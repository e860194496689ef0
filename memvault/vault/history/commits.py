"""The one reader of git's objects: commits, the files that they changed, and those files' contents.

`revisions` are what `git rev-list` takes, options included. Children always come before their parents.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memvault.errors import GitError
from memvault.system.git import Git
from memvault.text.clock import now
from memvault.vault.history.changelists import changelists
from memvault.vault.layout import ORIGIN_TRAILER, is_memory_path

SUBMODULE, _SYMLINK = "160000", "120000"  # modes of a tree's entries
EVERY_COMMIT = ("--all", "--reflog")  # the revisions of all that a repository can still reach

_FIELDS = ("%H %P", "%aN", "%aE", "%at", "%B")
_TRAILER = re.compile(r"(?m)^([A-Za-z][\w-]*): (.+)$")
_BLOBS_AT_ONCE = 2000


class FileChange(NamedTuple):
    """A file's blob ids before and after; empty where there was no file. In a merge, `old` is the first parent's."""

    path: str
    old: str
    new: str
    link: bool = False

    @property
    def is_memory(self) -> bool:
        """Whether the file is one that a vault reads as a memory."""
        return is_memory_path(self.path) and not self.link


class Commit(NamedTuple):
    """A commit, with its author's name, address and time. A merge's changes are those that neither side had made."""

    hash: str
    parents: tuple[str, ...]
    author: str
    address: str
    time: str
    message: str
    changes: tuple[FileChange, ...] = ()

    @property
    def subject(self) -> str:
        """The message's first line."""
        return self.message.partition("\n")[0]

    @property
    def trailers(self) -> list[tuple[str, str]]:
        """The `Key: value` lines of the message's last paragraph."""
        _, separator, last = self.message.rpartition("\n\n")
        return _TRAILER.findall(last) if separator else []

    @property
    def origin(self) -> str:
        """The part of memvault that made it, such as cli, mcp or hand; empty for plain git."""
        return dict(self.trailers).get(ORIGIN_TRAILER, "")


def list_commits(git: Git, *revisions: str) -> Iterator[Commit]:
    """The commits, without their `changes`."""
    layout = "--format=" + "".join(f"{field}%x00" for field in _FIELDS)
    output = _rev_list(git, "--no-commit-header", "--encoding=UTF-8", layout, *revisions)
    fields = iter(output.encode(errors="surrogateescape").decode(errors="replace").split("\0"))
    for hashes, author, address, seconds, message in zip(*[fields] * len(_FIELDS), strict=False):
        name, *parents = hashes.split()
        yield Commit(name, tuple(parents), author, address, now(int(seconds or 0)), message.strip())


def with_changes(git: Git, commits: Sequence[Commit]) -> list[Commit]:
    """The same commits, with their `changes`."""
    keys = [" ".join((commit.hash, *commit.parents)) for commit in commits]
    listings = changelists(git, keys)
    return [commit._replace(changes=_file_changes(listings[key])) for commit, key in zip(commits, keys, strict=True)]


def read_commits(git: Git, *revisions: str) -> list[Commit]:
    """The commits, with their `changes`."""
    return with_changes(git, list(list_commits(git, *revisions)))


def commits_touching(git: Git, pieces: Iterable[str], *revisions: str) -> list[Commit]:
    """The commits that changed a file whose path holds one of these pieces."""
    holds_one = re.compile("|".join(map(re.escape, pieces))).search
    hashes = [key.partition(" ")[0] for key, listing in _listings(git, revisions) if holds_one(listing)]
    return read_commits(git, "--no-walk=unsorted", *hashes) if hashes else []


def changes_in(git: Git, *revisions: str) -> list[FileChange]:
    """Every change that the commits made."""
    return [change for _, listing in _listings(git, revisions) for change in _file_changes(listing)]


def read_changes(git: Git, *arguments: str, env: dict[str, str] | None = None) -> Sequence[FileChange]:
    """The files that `git diff` lists for these arguments."""
    return _file_changes(git.run("diff", "-z", "--raw", "--no-renames", "--no-abbrev", *arguments, "--", env=env))


def changes_since(git: Git, base: str, commit: str) -> Sequence[FileChange]:
    """How a commit differs from a base. Without a base, that is all its files."""
    return read_changes(git, base or git.run("hash-object", "-t", "tree", "--stdin"), commit)


def read_blobs(git: Git, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each distinct object's id and content. Empty ids are passed over."""
    wanted = iter(dict.fromkeys(filter(None, blobs)))
    while batch := list(islice(wanted, _BLOBS_AT_ONCE)):
        output = git.call("--no-replace-objects", "cat-file", "--batch", "--buffer", stdin="\n".join(batch)).stdout
        position = 0
        for blob in batch:
            start = output.find(b"\n", position) + 1
            size = output[position:start].rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise GitError(f"git can't read object {blob} in {git.folder}: run `git fsck` there")
            position = start + int(size) + 1
            yield blob, output[start : position - 1]


def read_texts(git: Git, blobs: Iterable[str]) -> dict[str, str]:
    """The text of each blob by its id, without a byte order mark and with Unix line ends."""
    return {
        blob: content.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")
        for blob, content in read_blobs(git, blobs)
    }


def _rev_list(git: Git, *arguments: str) -> str:
    return git.run("--no-replace-objects", "rev-list", "--date-order", *arguments, "--")


def _listings(git: Git, revisions: Sequence[str]) -> Iterator[tuple[str, str]]:
    keys = _rev_list(git, "--parents", *revisions).splitlines()
    return zip(keys, map(changelists(git, keys).__getitem__, keys), strict=True)


def _file_changes(listing: str) -> tuple[FileChange, ...]:
    fields = listing.split("\0")
    return tuple(map(_file_change, fields[::2], fields[1::2]))


def _file_change(summary: str, path: str) -> FileChange:
    """Read `:MODE MODE BLOB BLOB STATUS`. A merge has a colon, a mode and a blob for each parent."""
    parts = summary.lstrip(":").split()
    sides = len(parts) // 2
    old_mode, new_mode, old, new = parts[0], parts[sides - 1], parts[sides], parts[-2]
    old = "" if old_mode in ("000000", SUBMODULE) else old
    new = "" if new_mode in ("000000", SUBMODULE) else new
    return FileChange(path, old, new, (new_mode if new else old_mode) == _SYMLINK)
