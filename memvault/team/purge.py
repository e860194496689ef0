"""Erase memories for good: from history, objects, caches, the dialogue archive and the remote."""

import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from memvault import files, log, projects
from memvault.archive import Archive
from memvault.errors import MemvaultError, NotFoundError
from memvault.history.commits import read_commits, read_log
from memvault.history.facade import History
from memvault.history.purged import LEDGER, id_of, purged_at, versions_of
from memvault.history.versions import Version, read_versions, version_of
from memvault.index.filter import EVERYTHING
from memvault.keep import changes
from memvault.keep.forgotten import Forgotten
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.team.objects import scratch_folder
from memvault.team.remote import Remote
from memvault.team.rewrite import rewrite
from memvault.text import one_line, plural
from memvault.vault import Vault, commit_message

__all__ = ["LEDGER", "Purged", "forget_for_good", "purgeable", "purged_at", "rewrite", "sweep"]

_ORIGIN = "purge"
_STASH = "refs/stash"
_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "MERGE_MSG", "AUTO_MERGE", "REBASE_HEAD")


class Purged(NamedTuple):
    """What a purge did in one vault.

    `remote_state` is "clean" (it never had them, or there is no remote), "rewritten", or "waiting" for a forced push.
    """

    scope: str
    ids: tuple[str, ...]
    remote: str = ""
    remote_state: str = "clean"
    error: str = ""  # why the remote couldn't be reached
    remaining: tuple[str, ...] = ()  # places that still hold the text, which are a person's to clear


def purgeable(store: Store, prefix: str) -> str:
    """The whole id of a memory that is present, forgotten, held back for a secret, or already purged here."""
    try:
        return History(store).identify(prefix)
    except NotFoundError:
        vaults = [vault for vault in store.vaults.values() if vault.exists()]
        known = {id for vault in vaults for id in (*purged_at(vault), *map(id_of, _unindexed(store, vault)))}
        if prefix.strip().lower() in known:
            return prefix.strip().lower()
        raise


def forget_for_good(store: Store, ids: Iterable[str], confirm: Callable[[str], bool]) -> list[Purged]:
    """Purge memories from every vault that ever held them. `confirm` is given a remote before any forced push to it."""
    wanted = {purgeable(store, id) for id in ids}
    held, memories = {}, []
    for vault in filter(Vault.exists, store.vaults.values()):
        vault.commit_hand_edits()
        versions = [*_everywhere(vault, wanted), *_unindexed(store, vault)]
        held[vault] = wanted & {*map(id_of, versions), *purged_at(vault)}
        memories += [version.memory for version in versions if version.memory and version.memory.id in wanted]
    if private := store.vaults.get("private"):
        held[private] |= _handoffs(private, memories)
    return [_purge(store, vault, own, confirm) for vault, own in held.items() if own]


def sweep(store: Store, vault: Vault, ids: Collection[str]) -> list[str]:
    """After a rewrite, destroy what this machine still holds of these memories. Returns where their text remains."""
    memories = [version.memory for version in _everywhere(vault, ids) if version.memory]
    _erase_traces(store, vault, memories, is_asked=False)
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
    return _remaining(vault, ids, refs)


def _handoffs(private: Vault, memories: list[Memory]) -> set[str]:
    """The ids of the hand-offs of these memories' conversations, which say the same things in other words."""
    conversations = {str(memory.source["conversation"]) for memory in memories if memory.source.get("conversation")}
    commits = read_log(private) if conversations else []
    versions = read_versions(private, (change for commit in commits for change in commit.changes)).values()
    summaries = (version.memory for version in versions if version.memory and version.memory.type == "summary")
    return {summary.id for summary in summaries if str(summary.source.get("conversation")) in conversations}


def _purge(store: Store, vault: Vault, ids: set[str], confirm: Callable[[str], bool]) -> Purged:
    from memvault.team.incoming import pull

    remote = Remote.of(vault)
    result = Purged(vault.scope, tuple(sorted(ids)), remote.label if remote else "")
    try:
        pull(store, vault)
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    memories = _forget_and_record(store, vault, ids)
    with vault.locked():
        rewrite(vault, ids)
    try:
        if remote and not result.error:
            result = result._replace(remote_state=_purge_remote(store, vault, remote, ids, confirm))
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    finally:  # also when the question was interrupted
        remaining = sweep(store, vault, ids)
    return result._replace(remaining=(*remaining, *_copies(store, ids, memories)))


def _forget_and_record(store: Store, vault: Vault, ids: set[str]) -> list[Memory]:
    """Gives every version. The ledger comes before the rewrite, so that after a crash no push can send them."""
    present = [memory for memory in store.memories(EVERYTHING._replace(scopes=(vault.scope,))) if memory.id in ids]
    if present:
        changes.forget(store, present, _ORIGIN)
    unindexed = [version for version in _unindexed(store, vault) if id_of(version) in ids]
    memories = [version.memory for version in (*_everywhere(vault, ids), *unindexed) if version.memory]
    _erase_traces(store, vault, memories, is_asked=True)
    with vault.change(_subject(ids), _ORIGIN) as change:
        for version in unindexed:
            change.remove(version.path)
        for id in ids:
            change.write(f"{LEDGER}/{id}", "")
    return memories


def _purge_remote(store: Store, vault: Vault, remote: Remote, ids: set[str], confirm: Callable[[str], bool]) -> str:
    """Push the remote's own history without the memories. Other unpushed work waits for a sync, which lists it."""
    from memvault.team.incoming import merge_fetched, without

    tip = remote.tip()
    if tip is None:
        return "clean"
    waiting = ids | (purged_at(vault) - purged_at(vault, tip))
    with vault.locked():
        cleaned = without(vault, tip, waiting)
    if cleaned == tip:
        return "clean"
    if not confirm(remote.label):
        return "waiting"
    remote.push(_with_ledger(vault, cleaned, waiting), replacing=tip)
    merge_fetched(store, vault, remote)
    return "rewritten"


def _with_ledger(vault: Vault, parent: str, ids: set[str]) -> str:
    """A commit on `parent` that adds ids to its ledger: our own, if that is all that we have on top of it."""
    git = vault.git
    with scratch_folder(git) as scratch:
        index = {"GIT_INDEX_FILE": str(scratch / "index")}
        empty = git.run("hash-object", "-w", "--stdin")
        git.run("read-tree", parent, env=index)
        entries = "".join(f"100644 {empty}\t{LEDGER}/{id}\0" for id in ids)
        git.run("update-index", "-z", "--index-info", stdin=entries, env=index)
        tree = git.run("write-tree", env=index)
    if git.run("rev-parse", "HEAD^{tree}", "HEAD^@").split() == [tree, parent]:
        return git.run("rev-parse", "HEAD")
    return git.run(
        *vault.commit_options, "commit-tree", "-p", parent, tree, stdin=commit_message(_subject(ids), _ORIGIN)
    )


def _subject(ids: Collection[str]) -> str:
    return f"Purge {plural(len(ids), 'memory')}"


def _everywhere(vault: Vault, ids: Collection[str]) -> list[Version]:
    return list(versions_of(vault, read_commits(vault.git, "--all", "--reflog"), ids).values())


def _unindexed(store: Store, vault: Vault) -> list[Version]:
    """The files that the catalogue skips, as it does one with a secret: the likeliest to be purged."""
    versions = []
    for problem in store.problems():
        if problem.scope == vault.scope:
            with suppress(MemvaultError, OSError):
                versions.append(version_of(vault, problem.path, vault.read(problem.path)))
    return versions


def _erase_traces(store: Store, vault: Vault, memories: list[Memory], *, is_asked: bool) -> None:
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
        and versions_of(vault, read_commits(vault.git, ref, "^HEAD"), ids)
    ]


def _copies(store: Store, ids: set[str], memories: list[Memory]) -> list[str]:
    """Other memories, in any vault, that repeat a purged one's opening or are the other side of its dispute."""
    openings = {line.strip() for memory in memories for line in memory.text.splitlines()[:1] if _is_distinctive(line)}
    return [
        f"{other.id} in the {other.scope} vault: purge that too"
        for other in store.memories(EVERYTHING)
        if other.id not in ids and (ids.intersection(other.disputes) or any(map(other.text.__contains__, openings)))
    ]
