"""Reading and making git's trees and blobs without touching the work tree or the index."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memvault.errors import InvalidInputError
from memvault.memory.record import Memory
from memvault.system.git import Git
from memvault.vault.history.commits import FileChange, read_commits, read_texts
from memvault.vault.history.versions import Version, Versions, read_versions
from memvault.vault.repository import Vault, is_memory_path

if TYPE_CHECKING:
    from git import Repo


REGULAR = "100644"
SCRATCH_PREFIX = "memvault-scratch-"


class File(NamedTuple):
    """An entry of a tree."""

    mode: str
    blob: str

    @property
    def is_regular(self) -> bool:
        """Whether it is neither a symbolic link nor a submodule."""
        return self.mode.startswith("100")

    @property
    def has_content(self) -> bool:
        """Whether it is no submodule."""
        return self.mode != "160000"


Tree = dict[str, File]  # by path


def changed(old: Tree, new: Tree) -> list[str]:
    """The paths that differ between two trees."""
    return sorted({path for path, _ in old.items() ^ new.items()})


@contextmanager
def scratch_folder(git: Git) -> Iterator[Path]:
    """A temporary folder on the vault's file system, out of the work tree's sight."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=git.folder / ".git") as folder:
        yield Path(folder)


class Objects:
    """The objects of one vault. Use it in a `with` block, which ends the git process that reads blobs."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.git = vault.git
        self.scope = vault.scope
        self._repo: Repo | None = None
        self._versions: Versions = {}
        self._trees: dict[str | None, Tree] = {None: {}}

    def __enter__(self) -> "Objects":
        return self

    def __exit__(self, *_: object) -> None:
        if self._repo:
            self._repo.git.clear_cache()

    def tree(self, commit: str | None) -> Tree:
        """Every file of the commit with this hash."""
        if commit not in self._trees:
            entries = (line.split("\t", 1) for line in self.git.names("ls-tree", "-r", "-z", str(commit)))
            self._trees[commit] = {path: File(details[:6], details.rpartition(" ")[2]) for details, path in entries}
        return dict(self._trees[commit])

    @cached_property
    def empty_blob(self) -> str:
        """The id of an empty file."""
        return self.git.run("hash-object", "--stdin")

    def load(self, changes: Iterable[FileChange]) -> Versions:
        """Read both sides of these changes to memories at once. Gives all versions that have been read so far."""
        return read_versions(self.vault, changes, self._versions)

    def take_parsed(self, indexed: Versions) -> None:
        """Use the memories that the catalogue has parsed, and read only their text."""
        texts = read_texts(self.git, (blob for _, blob in indexed))
        self._versions |= {key: Version(key[0], texts[key[1]], version.memory) for key, version in indexed.items()}

    def version(self, path: str, file: File) -> Version:
        """A memory's file."""
        return self._versions.get((path, file.blob)) or self.load([FileChange(path, "", file.blob)])[path, file.blob]

    def versions(self, *revisions: str) -> set[tuple[str, File]]:
        """Every version of a file that the commits in a range brought in."""
        changes = (change for commit in read_commits(self.git, *revisions) for change in commit.changes)
        return {(change.path, File(REGULAR, change.new)) for change in changes if change.new and not change.link}

    def read(self, file: File) -> bytes:
        """A file's content."""
        self._repo = self._repo or self.git.repo()
        return bytes(self._repo.odb.stream(bytes.fromhex(file.blob)).read())

    def text(self, file: File) -> str:
        """A file's text. Raises InvalidInputError if it has none."""
        try:
            return self.read(file).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InvalidInputError("it is not UTF-8 text: save it as UTF-8") from None

    def memory(self, path: str, file: File | None) -> Memory | None:
        """The memory in a file, if there is one."""
        if file is None or not file.is_regular or not is_memory_path(path):
            return None
        return self.version(path, file).memory

    def memories(self, tree: Tree, paths: Iterable[str]) -> list[Memory]:
        """The memories that a tree has at these paths."""
        held = sorted(path for path in paths if path in tree)
        self.load(FileChange(path, "", tree[path].blob, not tree[path].is_regular) for path in held)
        return [memory for path in held if (memory := self.memory(path, tree[path]))]

    def write(self, content: str | bytes) -> File:
        """Store a regular file."""
        data = content.encode() if isinstance(content, str) else content
        return File(REGULAR, self.git.run("hash-object", "-w", "--stdin", stdin=data))

    def write_tree(self, tree: Tree) -> str:
        """Store a tree. git leaves out paths that no work tree may hold, such as those through `..` or `.git`."""
        listing = b"".join(os.fsencode(f"{file.mode} {file.blob}\t{path}\0") for path, file in sorted(tree.items()))
        with scratch_folder(self.git) as folder:
            index = {"GIT_INDEX_FILE": str(folder / "index")}
            self.git.run("update-index", "-z", "--index-info", stdin=listing, env=index)
            return self.git.run("write-tree", env=index)
