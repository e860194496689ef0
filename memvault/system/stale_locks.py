"""Clearing the lock files that a killed git leaves behind."""

import time
from contextlib import suppress
from pathlib import Path

from memvault.errors import BusyError

_PATIENCE = 15  # seconds
_LOCKS = ("*.lock", "refs/**/*.lock", "objects/info/*.lock")
_READERS = {"cat-file", "log", "show", "diff", "blame", "fsmonitor--daemon"}  # may run for hours, and hold no lock


def clear(folder: Path) -> None:
    """Wait for a running git to release its locks in this repository, or remove them if none runs."""
    git_dir = folder / ".git"
    deadline = time.monotonic() + _PATIENCE
    while locks := [lock for pattern in _LOCKS for lock in git_dir.glob(pattern)]:
        if not _git_is_running(folder.resolve()):
            for path in locks:
                path.unlink(missing_ok=True)
        elif time.monotonic() > deadline:
            raise BusyError(f"a git command is still running in {folder}: let it finish and try again")
        else:
            time.sleep(0.05)


def _git_is_running(folder: Path) -> bool:
    import psutil

    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            is_git = process.info["name"] in ("git", "git.exe")
            if is_git and Path(process.cwd()).is_relative_to(folder) and not _READERS & set(process.cmdline()):
                return True
    return False
