"""Write a site into a folder that the user named, without harming anything else in it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from memvault.errors import InvalidInputError
from memvault.system.files import read_json, write_json

MARKER = ".memvault-site"
CNAME = "CNAME"  # names the domain of a site on GitHub Pages


def _check(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier site of ours, a CNAME, or hidden files such as `.git`."""
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"{folder} is a file: name a new or empty folder for the site")
    is_ours = (folder / MARKER).is_file()
    if not is_ours and folder.is_dir() and any(name[0] != "." and name != CNAME for name in os.listdir(folder)):
        raise InvalidInputError(f"{folder} holds files that aren't a memvault site: name a new or empty folder")


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose content then replaces the earlier site. Files that people added, such as CNAME, stay.

    If the block fails, the earlier site is untouched.
    """
    _check(folder)
    with TemporaryDirectory(prefix="memvault-site-") as scratch:
        fresh = Path(scratch)
        yield fresh
        old, new = set(read_json(folder / MARKER).get("files", ())), _files(fresh)
        _write_marker(folder, old | new)  # if this is interrupted, the next build still knows what to clear
        # The marker only chooses among files that are really inside, so a forged one can't reach elsewhere.
        for name in old & _files(folder) - new:
            (folder / name).unlink()
        for parent in {(folder / name).parent for name in new}:
            parent.mkdir(parents=True, exist_ok=True)
        for name in new:
            (folder / name).unlink(missing_ok=True)
            shutil.move(fresh / name, folder / name)
        _write_marker(folder, new)


def _files(folder: Path) -> set[str]:
    """The paths of the files inside, apart from hidden ones. Links to folders aren't followed."""
    found: set[str] = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        inside = Path(parent).relative_to(folder)
        found.update((inside / name).as_posix() for name in names if not name.startswith("."))
    return found


def _write_marker(folder: Path, files: set[str]) -> None:
    write_json(folder / MARKER, {"files": sorted(files)}, durable=False)
