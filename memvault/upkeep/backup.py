"""Pack a project into one file: a gzipped tar of a manifest, each vault's history and files, and the state."""

import io
import json
import os
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memvault import files
from memvault.errors import InvalidInputError
from memvault.history.purged import paths_ever
from memvault.index.filter import EVERYTHING
from memvault.keep.copies import BACKUPS, MANIFEST
from memvault.memory.record import FOLDER, now
from memvault.store import Store
from memvault.vault import Vault

FORMAT = 1
STATE = "state"

# Jobs name files on this machine for a worker to read, and an archive may set no path that we use.
LOCAL_STATE = ("queue", "open", "backlog")
_TRANSIENT = (".lock", "-journal", "-wal", "-shm", files.TEMPORARY_SUFFIX)


class Backup(NamedTuple):
    """A file that was written."""

    path: Path
    project: str
    memories: int
    bytes: int


def is_portable_state(path: str) -> bool:
    """Whether a file at this path in the state folder belongs in a backup."""
    return path.split("/")[0] not in LOCAL_STATE and not path.endswith(_TRANSIENT)


def backup(store: Store, target: Path | None, *, overwrite: bool) -> Backup:
    """Write the archive, so that only its owner can read it and an interruption leaves no half of one."""
    record = store.require_project()
    target = _checked_target(store, target, overwrite)
    vaults = [vault for vault in store.vaults.values() if vault.scope != "global" or vault.exists()]
    manifest = {"format": FORMAT, "created": now(), "project": record.name, "identity": record.identity}
    with tempfile.TemporaryDirectory(prefix=".memvault-", dir=target.parent) as scratch:
        partial = Path(scratch, "archive")
        partial.touch(mode=0o600)
        with tarfile.open(partial, "w:gz", compresslevel=6) as archive:
            branches = {vault.scope: _pack_vault(archive, vault, Path(scratch)) for vault in vaults}
            for path in filter(is_portable_state, _files_under(store.state, store.state)):
                _pack_file(archive, f"{STATE}/{path}", _steady(store.state / path, Path(scratch)))
            paths = sorted({path for vault in vaults for path in paths_ever(vault)})  # for a purge to look up
            _pack(archive, MANIFEST, json.dumps(manifest | {"branches": branches, "paths": paths}, indent=1).encode())
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    return Backup(target, record.name, store.catalogue.count(EVERYTHING), target.stat().st_size)


def _checked_target(store: Store, target: Path | None, overwrite: bool) -> Path:
    if target is None or target.is_dir():
        folder, stem = target or store.home / BACKUPS, f"memvault-{store.name}-{now().replace(':', '')}"
        names = (folder / f"{stem}{f'-{number}' if number else ''}.tar.gz" for number in count())
        target = next(name for name in names if not name.exists())
    target = target.resolve()
    if any(target.is_relative_to(folder.resolve()) for folder in (*store.paths.values(), store.state, store.cache)):
        raise InvalidInputError(f"{target} would lie inside what it backs up: name a file elsewhere")
    if target.exists() and not (overwrite and target.is_file()):
        raise InvalidInputError(f"{target} exists: name another file, or add --force")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _pack_vault(archive: tarfile.TarFile, vault: Vault, scratch: Path) -> str:
    """Add a vault's history, and its files as they stand. Returns its branch."""
    git = vault.git
    with vault.locked():
        if git.run("rev-parse", "--is-shallow-repository") == "true":
            raise InvalidInputError(f"{vault.path} has only part of its history: run `git fetch --unshallow` there")
        if git.run("rev-parse", "--verify", "--quiet", "HEAD", check=False):
            bundle = scratch / f"{vault.scope}.bundle"
            git.run("bundle", "create", "--quiet", str(bundle), "HEAD", "--branches", "--tags")
            archive.add(bundle, bundle.name)
        status = git.names("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        uncommitted = {line[3:] for line in status}
        # Memories are read even when git ignores them.
        paths = {*git.names("ls-files", "-z"), *uncommitted, *_files_under(vault.path / FOLDER, vault.path)}
        for path in sorted(path for path in paths if os.path.lexists(vault.path / path)):
            try:
                file = vault.file(path)
            except InvalidInputError:
                vault.warn(f"{vault.path / path} is a link, so it is left out of the backup")
                continue
            _pack_file(archive, f"{vault.scope}/{path}", file, vault if path in uncommitted else None)
        return git.run("branch", "--show-current")


def _files_under(folder: Path, root: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (Path(parent, name).relative_to(root).as_posix() for name in names if name != ".git")


def _steady(file: Path, scratch: Path) -> Path:
    """A database may be in the middle of a transaction, so SQLite makes the copy. A damaged one goes as it is."""
    if file.suffix != ".sqlite" or file.is_symlink():
        return file
    try:
        with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(scratch / file.name)) as copy:
            live.backup(copy)
    except sqlite3.DatabaseError:
        return file
    return scratch / file.name


def _pack_file(archive: tarfile.TarFile, name: str, file: Path, unscanned_in: Vault | None = None) -> None:
    if file.is_symlink() or not file.is_file():
        return
    try:
        content, modified = file.read_bytes(), file.stat().st_mtime
    except FileNotFoundError:  # a worker tidied the state meanwhile
        return
    if unscanned_in and b"\0" not in content:
        text = content.decode(errors="surrogateescape")
        if (redacted := unscanned_in.scanner().redact(text)) != text:
            unscanned_in.warn(f"{file} holds a secret, which is masked in the backup")
            content = redacted.encode(errors="surrogateescape")
    _pack(archive, name, content, modified)


def _pack(archive: tarfile.TarFile, name: str, content: bytes, modified: float = 0) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = len(content), int(modified), 0o600  # a bare note is dated by its time
    archive.addfile(member, io.BytesIO(content))
