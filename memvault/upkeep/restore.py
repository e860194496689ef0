"""Bring a project back from a backup. The archive is data: repositories are made anew, and only history enters them."""

import gzip
import os
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from memvault.errors import GitError, InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.memory.record import SCOPES
from memvault.system import config, files, projects
from memvault.system.home import MEMORIES
from memvault.text import plural
from memvault.text.clock import now
from memvault.upkeep.backup import FORMAT, LOCAL_STATE, STATE, is_portable_state
from memvault.vault.curation.copies import MANIFEST, REPLACED
from memvault.vault.guard import hooks
from memvault.vault.history.drafts import DRAFTS
from memvault.vault.history.purged import purged_at
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_MOST_FILES = 1_000_000
# What must not be captured stays so, even if it was said after the backup.
_KEPT_STATE = (*LOCAL_STATE, "withheld", "pause*")


class Restored(NamedTuple):
    """What came back. `replaced` is where the project that had this name was put aside."""

    project: str
    memories: int  # team and private
    global_memories: int
    replaced: Path | None
    has_checkout: bool


def restore(archive: Path, home: Path, name: str | None, *, replace: bool, with_global: bool) -> Restored:
    """Build the project in a scratch folder and move it into place, so that a bad archive changes nothing."""
    config.make_home(home)
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=home) as folder, files.lock(home / "projects.lock"):
        unpacked = Path(folder, "project")
        manifest = _unpack(archive, unpacked)
        name = projects.check_name(name or str(manifest.get("project")))
        known = next((record for record in projects.records(home) if record.name.casefold() == name.casefold()), None)
        if known and not replace and not _is_empty(home, known):
            raise InvalidInputError(
                f"the project {known.name!r} exists: give --project NAME to restore beside it, or --force to replace it"
            )
        for scope, branch in manifest["branches"].items():
            _rebuild(Vault(unpacked / scope, scope), unpacked / f"{scope}.bundle", str(branch), archive)
        saved_global = Path(folder, "global")
        if "global" in manifest["branches"]:
            (unpacked / "global").rename(saved_global)
        added = _restore_global(home, saved_global) if with_global and saved_global.exists() else 0
        identity = tuple(map(str, manifest.get("identity") or ()))
        # Capture starts from now: the archive has no say in how far back this machine's transcripts are read.
        record = known._replace(team_path="") if known else projects.Record(name, now(), identity=identity)
        (unpacked / STATE).mkdir(exist_ok=True)
        replaced = _put_aside(home, known, unpacked / STATE) if known else None
        target = projects.folder_of(home, record.name)
        target.parent.mkdir(exist_ok=True)
        unpacked.rename(target)
        projects.save(home, record)
    store = Store(home, record)
    for vault in filter(Vault.exists, store.vaults.values()):
        hooks.install(vault)
    count = store.catalogue.count(EVERYTHING._replace(scopes=("private", "team")))
    store.close()
    return Restored(record.name, count, added, replaced, bool(record.checkouts))


def _unpack(archive: Path, folder: Path) -> dict[str, Any]:
    """Write out an archive's files, and return its manifest."""
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            room = shutil.disk_usage(folder.parent).free // 2
            for count, member in enumerate(tar):
                room -= member.size
                if room < 0 or count > _MOST_FILES:
                    raise InvalidInputError(f"{archive} unpacks to more than the disk has room for: free some space")
                if _is_wanted(member, archive) and (content := tar.extractfile(member)):
                    file = folder / member.name
                    file.parent.mkdir(parents=True, exist_ok=True)
                    with file.open("xb") as copy:
                        shutil.copyfileobj(content, copy)
                    os.utime(file, (member.mtime, member.mtime))
            while stream.read(1 << 20):  # gzip's checksum comes last
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, FileExistsError, ValueError, OverflowError):
        raise _not_a_backup(archive) from None
    return _take_manifest(folder, archive)


def _take_manifest(folder: Path, archive: Path) -> dict[str, Any]:
    manifest = files.read_json(folder / MANIFEST)
    if isinstance(manifest.get("format"), int) and manifest["format"] > FORMAT:
        raise InvalidInputError(f"{archive} was made by a newer memvault: upgrade memvault")
    branches = manifest.get("branches")
    if not isinstance(branches, dict) or not {"private", "team"} <= branches.keys() <= set(SCOPES):
        raise _not_a_backup(archive)
    if not isinstance(manifest.get("identity", []), list):
        raise _not_a_backup(archive)
    (folder / MANIFEST).unlink()
    return manifest


def _not_a_backup(archive: Path) -> InvalidInputError:
    return InvalidInputError(f"{archive} is damaged or is no memvault backup: give a file that `memvault backup` wrote")


def _is_wanted(member: tarfile.TarInfo, archive: Path) -> bool:
    """Whether to unpack a member. One that no backup of ours could hold condemns the archive."""
    path = PurePath(member.name)
    # Windows and macOS have other spellings of .git.
    names = {"".join(filter(str.isprintable, part)).partition(":")[0].rstrip(". ").lower() for part in path.parts}
    if path.anchor or ".." in path.parts or names & {".git", "git~1"} or not (member.isreg() or member.isdir()):
        raise InvalidInputError(f"{archive} holds {member.name[:80]!r}, which no backup may: don't use this file")
    top, _, rest = path.as_posix().partition("/")
    if not rest:
        return top == MANIFEST or top in (f"{scope}.bundle" for scope in SCOPES)
    return top in SCOPES or (top == STATE and is_portable_state(rest))


def _rebuild(vault: Vault, bundle: Path, branch: str, archive: Path) -> None:
    """Give unpacked files their history. Nothing is checked out, so hand edits stay hand edits."""
    vault.path.mkdir(exist_ok=True)
    vault.check_format()
    git, head = vault.git, f"refs/heads/{branch or 'restored'}"
    git.run("init", "--quiet")
    try:
        git.run("check-ref-format", head)
        git.run("symbolic-ref", "HEAD", head)
        if bundle.exists():
            with bundle.open("rb") as file:  # git would follow any other file as a pointer to a repository
                if file.readline(20) not in (b"# v2 git bundle\n", b"# v3 git bundle\n"):
                    raise _not_a_backup(archive)
            refs = ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*", *([] if branch else [f"HEAD:{head}"])]
            refs.append(f"{DRAFTS}*:{DRAFTS}*")  # as a pattern, it may be absent
            git.run("-c", "protocol.file.allow=always", "fetch", "--quiet", "--update-head-ok", str(bundle), *refs)
            git.run("reset", "--quiet", "--mixed")
            bundle.unlink()
    except GitError:
        raise _not_a_backup(archive) from None


def _is_empty(home: Path, record: projects.Record) -> bool:
    folders = (projects.team_folder(home, record), projects.folder_of(home, record.name) / "private")
    return not record.team_path and all(_is_untouched(Vault(folder)) for folder in folders)


def _is_untouched(vault: Vault) -> bool:
    """Whether a vault is missing, or as `init` left it."""
    if not vault.exists():
        return not vault.path.exists()
    git = vault.git
    has_memories = any((vault.path / MEMORIES).rglob("*.md"))
    return not has_memories and git.run("rev-list", "--count", "--all") in ("0", "1") and not git.run("remote")


def _put_aside(home: Path, record: projects.Record, new_state: Path) -> Path:
    """Move a project's folder out of use, handing on this machine's own state. A team vault kept elsewhere stays."""
    folder = projects.folder_of(home, record.name)
    for entry in (entry for pattern in _KEPT_STATE for entry in (folder / STATE).glob(pattern)):
        if entry.is_dir():
            shutil.copytree(entry, new_state / entry.name, dirs_exist_ok=True)
        else:
            shutil.copy2(entry, new_state)
    for vault in filter(Vault.exists, (Vault(folder / "private"), Vault(folder / "team"))):
        with vault.locked():  # a write in progress ends first; Windows can't move a folder whose lock is held
            pass
    (home / REPLACED).mkdir(exist_ok=True)
    aside = tempfile.mkdtemp(prefix=f"{record.name}-{now()[:10]}-", dir=home / REPLACED)
    return folder.rename(Path(aside, "project"))


def _restore_global(home: Path, saved: Path) -> int:
    """Take the whole vault where the user has none, or else the memories that theirs lacks. Returns how many."""
    live = Store(home)
    packed = Store.of_vault(home, saved, saved.parent)
    packed.paths = {"global": saved}
    try:
        missing = packed.memories(EVERYTHING)
        if _is_untouched(live.vaults["global"]):
            if live.paths["global"].exists():
                live.paths["global"].rename(saved.with_name("empty"))
            saved.rename(live.paths["global"])
            return len(missing)
        vault = live.vault("global")
        present = {memory.id for memory in live.memories(EVERYTHING)} | purged_at(vault)
        missing = [memory for memory in missing if memory.id not in present and not vault.file(memory.path).exists()]
        with vault.change(f"Restore {plural(len(missing), 'memory')} from a backup", "restore") as change:
            for memory in missing:
                change.write(memory.path, packed.vaults["global"].read(memory.path), memory.id)
        return len(missing)
    finally:
        live.close()
        packed.close()
