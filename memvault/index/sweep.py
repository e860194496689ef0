"""Noticing which memory files changed, from their status alone."""

import os
import stat
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memvault.memory.record import FOLDER

UNSETTLED = 0  # the signature of a file so new that it could change again without its times changing


class Sweep(NamedTuple):
    """The memory files at one moment."""

    signatures: dict[str, dict[str, int]]  # by scope, then by path in the vault
    links: list[tuple[str, str]]  # scope and path of each link or unreadable folder, which is never followed
    folders: list[str]

    @property
    def digest(self) -> str:
        """Equal for two sweeps if nothing changed between them; empty if a file is unsettled."""
        if any(UNSETTLED in found.values() for found in self.signatures.values()):
            return ""
        names = [zlib.crc32(os.fsencode("\0".join(found))) for found in self.signatures.values()]
        return repr((names, [sum(found.values()) for found in self.signatures.values()], self.links))


def sweep(vaults: Mapping[str, Path]) -> Sweep:
    """Look at every memory file in these vaults."""
    result = Sweep({scope: {} for scope in vaults}, [], [])
    started = time.time_ns()
    for scope, root in vaults.items():
        if (root / FOLDER).is_symlink():
            result.links.append((scope, FOLDER))
            continue
        waiting = [FOLDER]
        while waiting:
            folder = waiting.pop()
            try:
                waiting += _sweep_folder(result, scope, root, folder, started)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                result.links.append((scope, folder))
    return result


def _sweep_folder(result: Sweep, scope: str, root: Path, folder: str, started: int) -> list[str]:
    """Add one folder's files to the result, and return its subfolders."""
    found, subfolders = result.signatures[scope], []
    with os.scandir(root / folder) as entries:
        result.folders.append(str(root / folder))
        for entry in entries:
            name = entry.name
            if name[0] == ".":
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            if stat.S_ISREG(status.st_mode):
                if name[-3:].lower() == ".md":
                    changed = status.st_ctime_ns
                    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000  # some systems keep seconds only
                    signature = hash((changed, status.st_mtime_ns, status.st_size, status.st_ino))
                    found[f"{folder}/{name}"] = UNSETTLED if abs(started - changed) < tick else signature
            elif stat.S_ISDIR(status.st_mode):
                subfolders.append(f"{folder}/{name}")
            else:
                result.links.append((scope, f"{folder}/{name}"))
    return subfolders
