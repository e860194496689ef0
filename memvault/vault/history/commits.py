"""Read a repository's commits and the files that they changed, in one pass over `git log`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memvault.errors import GitError
from memvault.system.git import Git
from memvault.text.clock import now
from memvault.vault.history.changelists import changelists
from memvault.vault.repository import Vault, is_memory_path

_FIELDS = ("%H %P", "%aN", "%aE", "%at", "%B")
# The configuration of a repository that is no vault must not change what is listed, or how.
_PLAIN = ("--no-color", "--no-show-signature", "--no-notes", "--no-follow", "--encoding=UTF-8")
_BLOBS_AT_ONCE = 2000
_SUBMODULE = "160000"
_SYMLINK = "120000"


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
    """A commit. `time` is its author's, in UTC. A merge's changes are only those that neither side had made."""

    hash: str
    parents: tuple[str, ...]
    author: str
    time: str
    message: str
    changes: tuple[FileChange, ...]
    address: str = ""  # the author's

    @property
    def subject(self) -> str:
        """The message's first line."""
        return self.message.partition("\n")[0]

    @property
    def trailers(self) -> list[tuple[str, str]]:
        """The `Key: value` lines of the message's last paragraph."""
        _, separator, last = self.message.rpartition("\n\n")
        return re.findall(r"(?m)^([A-Za-z][\w-]*): (.+)$", last) if separator else []


class Outline(NamedTuple):
    """What is quick to learn about every commit. `author` is a name with its address."""

    hash: str
    parents: list[str]
    author: str
    time: str


def read_outlines(git: Git, *revisions: str) -> Iterator[Outline]:
    """The commits in `revisions`, without their messages and files. Children come before parents."""
    layout = "--format=%at %H %P%x00%aN <%aE>"
    for line in git.run("rev-list", "--date-order", "--no-commit-header", layout, *revisions, "--").split("\n"):
        if line:
            numbers, _, author = line.partition("\0")
            seconds, name, *parents = numbers.split()
            yield Outline(name, parents, author, now(int(seconds)))


def read_log(vault: Vault, *revisions: str, options: Sequence[str] = (), paths: Sequence[str] = ()) -> list[Commit]:
    """The commits that changed a memory, newest first, each with only its memory files.

    `revisions` default to HEAD. They and `options` are as `git log` takes them, and `paths` as `read_commits` does.
    """
    tips = revisions or (commit_at(vault.git, "HEAD"),)
    commits = read_commits(vault.git, *options, *tips, paths=paths) if all(tips) else []
    return [
        commit._replace(changes=changes)
        for commit in commits
        if (changes := tuple(change for change in commit.changes if change.is_memory))
    ]


def read_commits(git: Git, *revisions: str, paths: Sequence[str] = ()) -> list[Commit]:
    """Every commit in `revisions`, as `git log` takes them, with all its files. Children come before parents.

    With `paths`, only the commits that changed a file whose path holds one of these.
    """
    layout = "--format=" + "%x00".join(_FIELDS)
    fields = git.run("--no-replace-objects", "log", "-z", "--date-order", layout, *_PLAIN, *revisions, "--").split("\0")
    listings = changelists(git, fields[: -1 : len(_FIELDS)])
    headers = (fields[start : start + len(_FIELDS)] for start in range(0, len(fields) - 1, len(_FIELDS)))
    listed = ((header, listings[header[0]]) for header in headers)
    return [_commit(header, listing) for header, listing in listed if any(map(listing.__contains__, paths or [""]))]


def read_changes(git: Git, *arguments: str, env: dict[str, str] | None = None) -> list[FileChange]:
    """The files that `git diff` lists for these arguments."""
    return _file_changes(git.run("diff", "-z", "--raw", "--no-renames", "--no-abbrev", *arguments, "--", env=env))


def read_blobs(git: Git, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each distinct object's id and content. Empty ids are passed over."""
    wanted = iter(dict.fromkeys(filter(None, blobs)))
    while batch := list(islice(wanted, _BLOBS_AT_ONCE)):
        output = git.call("--no-replace-objects", "cat-file", "--batch", stdin="\n".join(batch) + "\n").stdout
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
        blob: content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        for blob, content in read_blobs(git, blobs)
    }


def commit_at(git: Git, name: str) -> str:
    """The hash of the commit that a branch, tag or other revision names; empty if it names none."""
    return git.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False)


def blobs_at(git: Git, commit: str) -> dict[str, str]:
    """The blob id of each file of a commit, by its path."""
    return {change.path: change.new for change in read_changes(git, empty_tree(git), commit)}


def empty_tree(git: Git) -> str:
    """What a diff starts from when there was no commit before."""
    return git.run("hash-object", "-t", "tree", "--stdin")


def _commit(header: list[str], listing: str) -> Commit:
    hashes, author, address, seconds, message = (os.fsencode(field).decode(errors="replace") for field in header)
    name, *parents = hashes.split()
    changes = tuple(_file_changes(listing))
    return Commit(name, tuple(parents), author, now(int(seconds or 0)), message.strip(), changes, address)


def _file_changes(listing: str) -> list[FileChange]:
    fields = listing.split("\0")
    return [_file_change(summary, path) for summary, path in zip(fields[::2], fields[1::2], strict=False)]


def _file_change(summary: str, path: str) -> FileChange:
    """Read `:MODE MODE BLOB BLOB STATUS`. A merge has a colon, a mode and a blob for each parent."""
    parts = summary.lstrip(":").split()[:-1]
    modes, blobs = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    old, new = (blobs[side] if blobs[side].strip("0") and modes[side] != _SUBMODULE else "" for side in (0, -1))
    return FileChange(path, old, new, link=modes[-1] == _SYMLINK or (not new and modes[0] == _SYMLINK))
