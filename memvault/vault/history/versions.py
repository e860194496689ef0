"""The memories that old versions of files held."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.codec import parse
from memvault.memory.record import Memory
from memvault.vault.history.commits import FileChange, read_texts
from memvault.vault.repository import Vault


class Version(NamedTuple):
    """A memory file as it once was. `memory` is None if the text couldn't be read as one."""

    path: str
    text: str
    memory: Memory | None
    is_indexed: bool = False  # the catalogue vouches that it has no secret, and its text wasn't read

    @property
    def id(self) -> str:
        """One that can't be read, say for its conflict markers, is known by the end of its file's name."""
        return self.memory.id if self.memory else PurePosixPath(self.path).stem.rpartition("-")[2]


Versions = dict[tuple[str, str], Version]
"""By path and blob id: without an `id` key, the same text is another memory at another path."""


def read_versions(vault: Vault, changes: Iterable[FileChange], known: Versions | None = None) -> Versions:
    """Both sides of each change to a memory file. They are added to those that are `known`, which aren't read again."""
    versions = {} if known is None else known
    sides = ((change.path, blob) for change in changes if change.is_memory for blob in (change.old, change.new) if blob)
    wanted = {side for side in sides if side not in versions}
    texts = read_texts(vault.git, (blob for _, blob in wanted))
    versions.update({(path, blob): _version(vault, path, texts[blob]) for path, blob in wanted})
    return versions


def versions_in(vault: Vault, files: Mapping[str, str]) -> list[Version]:
    """The versions in some memory files, given as blob ids by path."""
    texts = read_texts(vault.git, files.values())
    return [_version(vault, path, texts[blob]) for path, blob in files.items()]


def version_on_disk(vault: Vault, path: str) -> Version | None:
    """A file as it is now; None if it is gone, a link, or not text."""
    with suppress(MemvaultError, OSError):
        return _version(vault, path, vault.read(path))
    return None


def _version(vault: Vault, path: str, text: str) -> Version:
    try:
        return Version(path, text, parse(text, path, vault.scope)._replace(file=os.path.join(vault.path, path)))
    except InvalidInputError:
        return Version(path, text, None)
