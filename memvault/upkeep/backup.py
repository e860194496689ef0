"""Pack a project into one file: a gzipped tar of a manifest, each vault's history and files, and the state."""

import gzip
import json
import os
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.secrets import drop_private
from memvault.system import files
from memvault.system.home import MEMORIES
from memvault.text.clock import now
from memvault.vault.curation.copies import BACKUPS, MANIFEST
from memvault.vault.history.drafts import DRAFTS
from memvault.vault.history.purged import paths_ever
from memvault.vault.layout import PICTURES, is_memory_path
from memvault.vault.repository import Vault
from memvault.vault.store import Store

FORMAT = 1
STATE = "state"

# Jobs name files on this machine for a worker to read, and an archive may set no path that we use.
LOCAL_STATE = ("queue", "urgent", "open", "read", "backlog")
_CHUNK = 1 << 22  # bytes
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
    with tempfile.TemporaryDirectory(prefix=".memvault-", dir=target.parent) as folder, ExitStack() as stack:
        for vault in vaults:
            stack.enter_context(vault.locked())
            vault.git.require_whole_history()
        scratch, partial = Path(folder), Path(folder, "archive")
        # git takes as long over the bundles as all the rest does, so it works meanwhile.
        bundles = stack.enter_context(ThreadPoolExecutor()).map(lambda vault: _bundle(vault, scratch), vaults)
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            archive = _Archive(file)
            for vault in vaults:
                _pack_files(archive, vault)
            _pack_state(archive, store.state, scratch)
            branches = {vault.scope: vault.git.run("branch", "--show-current") for vault in vaults}
            paths = sorted({path for vault in vaults for path in paths_ever(vault)})  # for a purge to look up
            archive.add(MANIFEST, json.dumps(manifest | {"branches": branches, "paths": paths}).encode())
            memories = store.catalogue.count(EVERYTHING)
            for bundle in filter(Path.exists, bundles):
                archive.add(bundle.name, bundle.read_bytes(), is_compressed=True)
            archive.close()
        partial.replace(target)
    return Backup(target, record.name, memories, target.stat().st_size)


class _Archive:
    """A tar in several gzip members, which readers take as one. Unlike `tarfile`, it can leave a bundle as it is."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._waiting = bytearray()

    def add(self, name: str, content: bytes, modified: float = 0, *, is_compressed: bool = False) -> None:
        member = tarfile.TarInfo(name)
        # The time is kept because a note without `created` is dated by its file.
        member.size, member.mtime, member.mode = len(content), int(modified), 0o600
        self._waiting += member.tobuf(tarfile.GNU_FORMAT, "utf-8")
        if is_compressed:
            self._flush()
            self._file.write(gzip.compress(content, 0))
        else:
            self._waiting += content
        self._waiting += bytes(-len(content) % tarfile.BLOCKSIZE)
        if len(self._waiting) > _CHUNK:
            self._flush()

    def close(self) -> None:
        self._waiting += bytes(2 * tarfile.BLOCKSIZE)
        self._flush()
        self._file.flush()
        os.fsync(self._file.fileno())

    def _flush(self) -> None:
        self._file.write(gzip.compress(self._waiting, 3))
        self._waiting.clear()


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


def _bundle(vault: Vault, scratch: Path) -> Path:
    """Write a vault's history to a file. One without a commit gets none."""
    git, bundle = vault.git, scratch / f"{vault.scope}.bundle"
    if git.commit_at("HEAD"):
        git.run("bundle", "create", "--quiet", str(bundle), "HEAD", "--branches", "--tags", *git.refs(DRAFTS))
    return bundle


def _pack_state(archive: _Archive, state: Path, scratch: Path) -> None:
    for path in filter(is_portable_state, _files_under(state, state)):
        if not (state / path).is_symlink():
            with suppress(FileNotFoundError):  # a worker tidied the state meanwhile
                archive.add(f"{STATE}/{path}", *_read(_consistent(state / path, scratch)))


def _pack_files(archive: _Archive, vault: Vault) -> None:
    tracked, edited = set(vault.git.names("ls-files", "-z")), vault.hand_edits()
    # Memories are read even when git ignores them. Other ignored files, such as an editor's copies, are not.
    ignored = set(filter(is_memory_path, _files_under(vault.path / MEMORIES, vault.path))) - tracked
    for path in sorted({*tracked, *edited, *ignored}):
        if path in edited or path in ignored:
            _pack_unscanned(archive, vault, path)
        elif os.path.islink(file := os.path.join(vault.path, path)):
            vault.warn(f"{file} is a link, so it is left out of the backup")
        elif os.path.isfile(file):
            archive.add(f"{vault.scope}/{path}", *_read(file))


def _pack_unscanned(archive: _Archive, vault: Vault, path: str) -> None:
    """Add a file that no commit holds, without its secrets and private spans. What can't be scanned is left out."""
    if not os.path.lexists(vault.path / path):
        return
    scanner = vault.scanner()
    try:
        content, modified = _read(vault.file(path))
    except (InvalidInputError, IsADirectoryError):
        vault.warn(f"{vault.path / path} is a link or a folder, so it is left out of the backup")
        return
    if not path.lower().endswith(PICTURES):
        if b"\0" in content:
            vault.warn(f"{vault.path / path} is not UTF-8 text and can't be scanned, so it is left out of the backup")
            return
        text = content.decode(errors="surrogateescape")
        if (safe := scanner.redact(drop_private(text))) != text:
            vault.warn(f"{vault.path / path} holds a secret or a private span, which is masked in the backup")
            content = safe.encode(errors="surrogateescape")
    archive.add(f"{vault.scope}/{scanner.redact(path).replace('REDACTED:', 'REDACTED ')}", content, modified)


def _files_under(folder: Path, root: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        prefix = "" if parent == str(root) else f"{Path(parent).relative_to(root).as_posix()}/"
        yield from (prefix + name for name in names if name != ".git")


def _read(file: Path | str) -> tuple[bytes, float]:
    with open(file, "rb", buffering=0) as opened:
        return opened.readall(), os.fstat(opened.fileno()).st_mtime


def _consistent(file: Path, scratch: Path) -> Path:
    """A database may be in the middle of a transaction, so SQLite makes the copy. A damaged one goes as it is."""
    if file.suffix != ".sqlite":
        return file
    try:
        with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(scratch / file.name)) as copy:
            live.backup(copy)
    except sqlite3.DatabaseError:
        return file
    return scratch / file.name
