"""The memories that old versions of files held."""

from collections.abc import Iterable
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.history.commits import FileChange, read_texts
from memvault.memory.codec import parse
from memvault.memory.record import Memory
from memvault.vault import Vault


class Version(NamedTuple):
    """A memory file as it once was. `memory` is None if the text couldn't be read as one."""

    path: str
    text: str
    memory: Memory | None


Versions = dict[tuple[str, str], Version]
"""By path and blob id: without an `id` key, the same text is another memory at another path."""


def read_versions(vault: Vault, changes: Iterable[FileChange]) -> Versions:
    """Both sides of each change to a memory file."""
    wanted = {
        (change.path, blob) for change in changes if change.is_memory for blob in (change.old, change.new) if blob
    }
    texts = read_texts(vault.git, (blob for _, blob in wanted))
    return {(path, blob): version_of(vault, path, texts[blob]) for path, blob in wanted}


def version_of(vault: Vault, path: str, text: str) -> Version:
    """`text` as the file at `path` in a vault."""
    try:
        return Version(path, text, parse(text, path, vault.scope)._replace(file=str(vault.path / path)))
    except InvalidInputError:
        return Version(path, text, None)
