"""Destroy what this machine holds of purged memories: old objects, caches, the log and the dialogue archive."""

import shutil
from collections.abc import Collection, Sequence

from memvault import files, log, projects
from memvault.archive import Archive
from memvault.history.commits import read_commits
from memvault.history.purged import carried, versions_of
from memvault.history.versions import Version
from memvault.index.filter import EVERYTHING
from memvault.keep.copies import copies_of
from memvault.keep.forgotten import Forgotten
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.team.remote import Remote
from memvault.team.rewrite import rewrite
from memvault.text import one_line
from memvault.vault import Vault

_STASH = "refs/stash"
_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "MERGE_MSG", "AUTO_MERGE", "REBASE_HEAD")


def sweep(store: Store, vault: Vault, ids: Collection[str], unindexed: Sequence[Version] = ()) -> list[str]:
    """After a rewrite, destroy what this machine still holds of these memories. Returns where their text remains.

    `unindexed` are their files that were held back for a secret, and so may be in no commit.
    """
    memories = [version.memory for version in (*every_version(vault, ids), *unindexed) if version.memory]
    erase_traces(store, vault, memories, is_asked=False)
    with vault.locked():
        refs = vault.git.run("for-each-ref", "--format=%(refname)").splitlines()
        for ref in refs:
            if ref.startswith(("refs/heads/", "refs/tags/")) and memories:
                rewrite(vault, ids, ref="HEAD" if ref == vault.git.run("symbolic-ref", "HEAD") else ref)
        # The stash's reflog is the stash.
        logged = [ref for ref in ("HEAD", *refs) if ref != _STASH and (vault.path / ".git/logs" / ref).is_file()]
        vault.git.run("reflog", "expire", "--expire=now", "--expire-unreachable=now", *logged)
        for name in _LEFTOVERS:
            (vault.path / ".git" / name).unlink(missing_ok=True)
        vault.git.run("read-tree", "--reset", "HEAD")  # the index remembers both sides of resolved conflicts
        vault.git.run("gc", "--quiet", "--prune=now")
    return [*_remaining(vault, ids, refs), *_copies(store, ids, memories), *copies_of(store, memories)]


def every_version(vault: Vault, ids: Collection[str]) -> list[Version]:
    """The versions of these memories in any commit that the vault can still reach."""
    return list(versions_of(vault, read_commits(vault.git, "--all", "--reflog"), ids).values())


def erase_traces(store: Store, vault: Vault, memories: list[Memory], *, is_asked: bool) -> None:
    """Clear the dialogue archive, the log and the caches. Every project has indexed the global vault."""
    if not memories:
        return
    others = [None, *projects.records(store.home)] if vault.scope == "global" else []
    words = {word for memory in memories for word in (memory.id, memory.title)}
    vault.writes += 1
    for project in (store, *(Store(store.home, record) for record in others)):
        for memory in memories:
            if trace := memory if is_asked else _own_trace(project, memory):
                Forgotten(project).note(trace)
                Archive(project).erase(trace)
        project.close()
        shutil.rmtree(project.cache, ignore_errors=True)
        for file in project.state.glob(log.NAME.replace(".", "*.")):
            kept = (line for line in files.read_text(file).splitlines(True) if not any(map(line.__contains__, words)))
            files.write_atomic(file, "".join(kept))


def _own_trace(store: Store, memory: Memory) -> Memory | None:
    """What a teammate's purge may erase here. Their memory could name any conversation, or be one common word."""
    if Archive(store).evidence(memory.id):
        return memory
    return memory._replace(source={}) if _is_distinctive(memory.body or memory.title) else None


def _is_distinctive(text: str) -> bool:
    """Whether a text is long enough that finding it elsewhere is no accident."""
    return len(one_line(text).encode()) >= 20


def _remaining(vault: Vault, ids: Collection[str], refs: list[str]) -> list[str]:
    """The refs that still reach the memories, apart from the remote's own branch."""
    remote = Remote.of(vault)
    others = [ref for ref in refs if not ref.startswith(("refs/heads/", "refs/tags/"))]
    return [
        "the vault's git stash: drop it and purge again"
        if ref == _STASH
        else f"{ref}: delete that branch, here and on the remote"
        for ref in others
        if ref != (remote and remote.tracking_ref)
        and not vault.git.run("symbolic-ref", "-q", ref, check=False)
        and carried(vault, ids, ref, "^HEAD")
    ]


def _copies(store: Store, ids: Collection[str], memories: list[Memory]) -> list[str]:
    """Other memories, in any vault, that repeat a purged one's opening or are the other side of its dispute."""
    openings = {line.strip() for memory in memories for line in memory.text.splitlines()[:1] if _is_distinctive(line)}
    return [
        f"{other.id} in the {other.scope} vault: purge that too"
        for other in store.memories(EVERYTHING)
        if other.id not in ids and (set(ids) & set(other.disputes) or any(map(other.text.__contains__, openings)))
    ]
