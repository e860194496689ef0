"""Reading and making git's trees and blobs without touching the work tree or the index."""

import os
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.memory.record import Memory
from memvault.vault.history.commits import SUBMODULE, read_blobs
from memvault.vault.history.versions import Version, Versions
from memvault.vault.layout import is_memory_path
from memvault.vault.repository import Vault


class File(NamedTuple):
    """An entry of a tree."""

    blob: str
    mode: str = "100644"

    @property
    def is_regular(self) -> bool:
        """Whether it is neither a symbolic link nor a submodule."""
        return self.mode.startswith("100")


Tree = dict[str, File]  # by path


def changed(old: Tree, new: Tree) -> list[str]:
    """The paths that differ between two trees."""
    return sorted({path for path, _ in old.items() ^ new.items()})


def blob_at(tree: Tree, path: str) -> str:
    """A file's blob id; empty if the tree lacks it, as in a `FileChange`."""
    return tree[path].blob if path in tree else ""


def folders_of(tree: Tree) -> set[str]:
    """Every folder that holds something."""
    folders = [name.split("/") for name in set(map(posixpath.dirname, tree))]
    return {"/".join(parts[:end]) for parts in folders for end in range(1, len(parts) + 1)}


class Objects(Versions):
    """A vault's trees and the memories in them, each read only once."""

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault)
        self._trees: dict[str, Tree] = {}

    def tree(self, commit: str | None) -> Tree:
        """Every file of the commit with this hash. Without one, there are none."""
        if commit and commit not in self._trees:
            entries = (line.split("\t", 1) for line in self.git.names("ls-tree", "-r", "-z", commit))
            self._trees[commit] = {path: File(details.rpartition(" ")[2], details[:6]) for details, path in entries}
        return dict(self._trees[commit]) if commit else {}

    def read(self, file: File | None) -> bytes:
        """A file's content. A missing file or a submodule has none."""
        return next(read_blobs(self.git, [file.blob]))[1] if file and file.mode != SUBMODULE else b""

    def text(self, file: File) -> str:
        """A file's text. Raises InvalidInputError if it isn't text."""
        try:
            return self.read(file).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InvalidInputError("it is not UTF-8 text: save it as UTF-8") from None

    def versions(self, tree: Tree, paths: Iterable[str]) -> list[Version]:
        """The memory files that a tree has at these paths, readable or not."""
        held = (path for path in sorted(paths) if path in tree and tree[path].is_regular and is_memory_path(path))
        return list(self.load((path, tree[path].blob) for path in held).values())

    def memories(self, tree: Tree, paths: Iterable[str]) -> dict[str, Memory]:
        """The memories that a tree has at these paths, by path."""
        return {version.path: version.memory for version in self.versions(tree, paths) if version.memory}

    def write(self, content: str | bytes) -> File:
        """Store a regular file."""
        data = content.encode() if isinstance(content, str) else content
        return File(self.git.run("hash-object", "-w", "--stdin", stdin=data))

    def write_tree(self, tree: Tree) -> str:
        """Store a tree. git leaves out paths that no work tree may hold, such as those through `..` or `.git`."""
        listing = b"".join(os.fsencode(f"{file.mode} {file.blob}\t{path}\0") for path, file in sorted(tree.items()))
        with self.git.scratch() as folder:
            index = {"GIT_INDEX_FILE": str(folder / "index")}
            self.git.run("update-index", "-z", "--index-info", stdin=listing, env=index)
            return self.git.run("write-tree", env=index)

    def commit(self, tree: Tree, parents: list[str], subject: str, origin: str = "sync") -> str:
        """A commit of a tree, which no branch has yet. If its only parent has the same files, it is that parent."""
        stored = self.write_tree(tree)
        if len(parents) == 1 and stored == self.git.run("rev-parse", f"{parents[0]}^{{tree}}"):
            return parents[0]
        return self.vault.commit_tree(stored, parents, subject, origin)
