"""The memories that old versions of files held."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.codec import parse
from memvault.memory.record import Memory
from memvault.vault.history.commits import FileChange, changes_in, read_texts
from memvault.vault.repository import Vault

PathAndBlob = tuple[str, str]  # without an `id` key, the same text is another memory at another path


class Version(NamedTuple):
    """A memory file as it once was. `memory` is None if the text couldn't be read as one."""

    path: str
    text: str
    memory: Memory | None
    is_scanned: bool = False  # the catalogue has found no secret in it

    @property
    def id(self) -> str:
        """The memory's id. A file that can't be read, say for its conflict markers, is known by its name's end."""
        return self.memory.id if self.memory else PurePosixPath(self.path).stem.rpartition("-")[2]


class Versions:
    """Reads a vault's blobs as memories, many at a time and each only once."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.git = vault.git
        self._known: dict[PathAndBlob, Version] = {}

    def take(self, catalogued: Mapping[PathAndBlob, Memory], *, with_text: bool) -> None:
        """Use the memories that the catalogue has parsed and scanned. Their `text` is empty unless it is asked for."""
        texts = read_texts(self.git, (blob for _, blob in catalogued if with_text))
        self._known |= {file: Version(file[0], texts.get(file[1], ""), one, True) for file, one in catalogued.items()}

    def load(self, files: Iterable[PathAndBlob]) -> dict[PathAndBlob, Version]:
        """The version in each of these files."""
        files = list(files)
        wanted = dict.fromkeys(file for file in files if file not in self._known)
        texts = read_texts(self.git, (blob for _, blob in wanted))
        self._known |= {(path, blob): _parsed(self.vault, path, texts[blob]) for path, blob in wanted}
        return {file: self._known[file] for file in files}

    def version(self, path: str, blob: str) -> Version:
        """The version in one file."""
        return self._known.get((path, blob)) or self.load([(path, blob)])[path, blob]

    def of(self, changes: Iterable[FileChange]) -> dict[PathAndBlob, Version]:
        """Both sides of each change to a memory file."""
        memories = (change for change in changes if change.is_memory)
        return self.load((change.path, blob) for change in memories for blob in (change.old, change.new) if blob)

    def ever(self, *revisions: str) -> list[Version]:
        """Every version that these commits wrote or replaced."""
        return list(self.of(changes_in(self.git, *revisions)).values())


def version_on_disk(vault: Vault, path: str) -> Version | None:
    """A file as it is now; None if it is gone, a link, or not text."""
    with suppress(MemvaultError, OSError):
        return _parsed(vault, path, vault.read(path))
    return None


def _parsed(vault: Vault, path: str, text: str) -> Version:
    try:
        return Version(path, text, parse(text, path, vault.scope)._replace(file=os.path.join(vault.path, path)))
    except InvalidInputError:
        return Version(path, text, None)
