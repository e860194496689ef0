"""Noticing which memory files changed, from their status alone. Hooks do this every time, so it imports little."""

import os
import time

from memvault.system.home import MEMORIES

TYPE_CHECKING = False

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

UNSETTLED = 0  # the signature of a file so new that it could change again without its times changing
_ENDINGS = (".md", ".MD", ".Md", ".mD")


class Folder:
    """One folder of a vault's memories, at one moment."""

    def __init__(self, root: str, path: str) -> None:
        self.path = path
        self.place = os.path.join(root, *path.split("/"))
        self.subfolders: list[str] = []
        self.unusable: list[str] = []  # links, which are never followed, and whatever else can't be read
        self._started = time.time_ns()
        self._names: list[str] = []
        self._changed: list[int] = []  # each file's ctime
        self._others: list[int] = []  # each file's mtime plus its size, since on Windows ctime is the time of creation
        self._listed = self._modified()
        self._digest: str | None = None
        try:
            self._list(self.place)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            self.unusable.append(path)

    def digest(self) -> str:
        """A checksum of the names and times of its files. Empty while a file is so new that its times prove nothing."""
        if self._digest is None:
            self._digest = self._make_digest()
        return self._digest

    def has_same_entries(self) -> bool:
        """Whether no file has been added, replaced or removed since. One may have been edited in place."""
        return bool(self.digest()) and not self._is_unsettled(self._listed) and self._listed == self._modified()

    def _modified(self) -> int:
        try:
            return os.lstat(self.place).st_ctime_ns
        except OSError:
            return 0

    def _make_digest(self) -> str:
        newest = max(self._changed, default=0)
        if any(map(self._is_unsettled, self._changed if newest > self._started else [newest])):
            return ""
        names = int.from_bytes(os.fsencode("\0".join(self._names + self.unusable)))
        return f"{hash(names):x}-{sum(self._changed) + sum(self._others):x}"

    def signatures(self) -> dict[str, int]:
        """For each file's path in the vault, a number that changes when the file does."""
        return {
            f"{self.path}/{name}": UNSETTLED if self._is_unsettled(changed) else hash((changed, other))
            for name, changed, other in zip(self._names, self._changed, self._others, strict=True)
        }

    def _is_unsettled(self, changed: int) -> bool:
        tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000  # some file systems keep only seconds
        return abs(self._started - changed) < tick

    def _list(self, folder: str) -> None:
        if os.path.islink(folder):
            self.unusable.append(self.path)
            return
        with os.scandir(folder) as found:
            for entry in found:
                name = entry.name
                if name[0] == ".":
                    continue
                if not entry.is_file(follow_symlinks=False):
                    kind = self.subfolders if entry.is_dir(follow_symlinks=False) else self.unusable
                    kind.append(f"{self.path}/{name}")
                elif name.endswith(_ENDINGS):
                    self._names.append(name)
        while True:
            self._changed, self._others = [], []
            try:
                # Not kept as a list, which is slower for thousands of files.
                for status in _statuses(folder, self._names):
                    self._changed.append(status.st_ctime_ns)
                    self._others.append(status.st_mtime_ns + status.st_size)
                return
            except FileNotFoundError:  # deleted since the listing
                self._names = [name for name in self._names if os.path.lexists(os.path.join(folder, name))]
                if not os.path.isdir(folder):
                    self._names, self._changed, self._others = [], [], []
                    return


def _statuses(folder: str, names: list[str]) -> "Iterator[os.stat_result]":
    if os.stat not in os.supports_dir_fd:
        yield from (os.lstat(os.path.join(folder, name)) for name in names)
        return
    handle = os.open(folder, os.O_RDONLY)  # spares the system from walking the path again for each file
    try:
        for name in names:
            yield os.lstat(name, dir_fd=handle)
    finally:
        os.close(handle)


def sweep(
    vaults: "Mapping[str, str | os.PathLike[str]]", unedited: dict[str, Folder] | None = None
) -> dict[str, Folder]:
    """Every folder of memories in these vaults, by "scope/path". In `unedited` ones, no file was edited in place."""
    folders = {}
    for scope, root in vaults.items():
        waiting = [MEMORIES]
        while waiting:
            path = waiting.pop()
            folder = unedited.get(f"{scope}/{path}") if unedited else None
            if folder is None or not folder.has_same_entries():
                folder = Folder(os.fspath(root), path)
            folders[f"{scope}/{path}"] = folder
            waiting += folder.subfolders
    return folders


def digests(folders: dict[str, Folder]) -> dict[str, str]:
    """Each folder's digest."""
    return {name: folder.digest() for name, folder in folders.items()}
