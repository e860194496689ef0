"""What capture has done that the user hasn't been shown yet. It holds ids only, so a purge has nothing to erase."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memvault.system import files
from memvault.vault.store import Store

_FILE = "captured.log"


class Deed(NamedTuple):
    """Capture "saved" a memory, saved one that "replaced" others, or "hid" one."""

    action: str
    id: str


def note(store: Store, deeds: Iterable[Deed]) -> None:
    """Record deeds for the next conversation's start."""
    if lines := "".join(f"{deed.action} {deed.id}\n" for deed in deeds):
        files.append_text(store.state / _FILE, lines)


def take_unseen(store: Store) -> list[Deed]:
    """The deeds since the last call, oldest first. Of two conversations that start together, one gets them."""
    taken = store.state / f"{_FILE}.{os.getpid()}"
    with suppress(OSError):
        (store.state / _FILE).rename(taken)
        lines = taken.read_text(encoding="utf-8", errors="replace").splitlines()
        taken.unlink()
        return [Deed(*line.split()) for line in dict.fromkeys(lines) if len(line.split()) == len(Deed._fields)]
    return []
