"""Erase memories for good: from history, objects, caches, the dialogue archive and the remote."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from memvault.errors import MemvaultError
from memvault.history.commits import read_log
from memvault.history.purged import LEDGER, purged_at
from memvault.history.tracing import locate
from memvault.history.versions import Version, read_versions, version_on_disk
from memvault.index.filter import EVERYTHING
from memvault.keep import changes
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.team.incoming import merge_fetched, pull
from memvault.team.objects import Objects, commit_tree
from memvault.team.remote import Remote
from memvault.team.rewrite import rewrite, without
from memvault.team.sweeping import erase_traces, every_version, sweep
from memvault.text import plural
from memvault.vault import Vault

_ORIGIN = "purge"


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
    id = prefix.strip().lower()
    for vault in filter(Vault.exists, store.vaults.values()):
        if id in purged_at(vault) or any(version.id == id for version in _unindexed(store, vault)):
            return id
    return locate(store, prefix)[0]


def forget_for_good(store: Store, ids: Iterable[str], confirm: Callable[[str], bool]) -> list[Purged]:
    """Purge memories from every vault that ever held them. `confirm` is given a remote before any forced push to it."""
    wanted = {purgeable(store, id) for id in ids}
    held, memories = {}, []
    for vault in filter(Vault.exists, store.vaults.values()):
        vault.commit_hand_edits()
        versions = [*every_version(vault, wanted), *_unindexed(store, vault)]
        held[vault] = wanted & ({version.id for version in versions} | purged_at(vault))
        memories += [version.memory for version in versions if version.memory and version.memory.id in wanted]
    if private := store.vaults.get("private"):
        held[private] |= _handoffs(private, memories)
    return [_purge(store, vault, own, confirm) for vault, own in held.items() if own]


def _handoffs(private: Vault, memories: list[Memory]) -> set[str]:
    """The ids of the hand-offs of these memories' conversations, which say the same things in other words."""
    conversations = {str(memory.source["conversation"]) for memory in memories if memory.source.get("conversation")}
    commits = read_log(private) if conversations else []
    versions = read_versions(private, (change for commit in commits for change in commit.changes)).values()
    summaries = (version.memory for version in versions if version.memory and version.memory.type == "summary")
    return {summary.id for summary in summaries if str(summary.source.get("conversation")) in conversations}


def _purge(store: Store, vault: Vault, ids: set[str], confirm: Callable[[str], bool]) -> Purged:
    remote = Remote.of(vault)
    result = Purged(vault.scope, tuple(sorted(ids)), remote.label if remote else "")
    try:
        pull(store, vault)
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    unindexed = [version for version in _unindexed(store, vault) if version.id in ids]
    _forget_and_record(store, vault, ids, unindexed)
    with vault.locked():
        rewrite(vault, ids)
    try:
        if remote and not result.error:
            result = result._replace(remote_state=_purge_remote(store, vault, remote, ids, confirm))
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    finally:  # also when the question was interrupted
        remaining = sweep(store, vault, ids, unindexed)
    return result._replace(remaining=tuple(remaining))


def _forget_and_record(store: Store, vault: Vault, ids: set[str], unindexed: list[Version]) -> None:
    """The ledger comes before the rewrite, so that after a crash no push can send them."""
    present = [memory for memory in store.memories(EVERYTHING._replace(scopes=(vault.scope,))) if memory.id in ids]
    if present:
        changes.forget(store, present, _ORIGIN)
    memories = [version.memory for version in (*every_version(vault, ids), *unindexed) if version.memory]
    erase_traces(store, vault, memories, is_asked=True)
    with vault.change(_subject(ids), _ORIGIN) as change:
        for version in unindexed:
            change.remove(version.path)
        for id in ids:
            change.write(f"{LEDGER}/{id}", "")


def _purge_remote(store: Store, vault: Vault, remote: Remote, ids: set[str], confirm: Callable[[str], bool]) -> str:
    """Push the remote's own history without the memories. Other unpushed work waits for a sync, which lists it."""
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
    with Objects(vault.git, vault.scope) as objects:
        ledger = dict.fromkeys((f"{LEDGER}/{id}" for id in ids), objects.write(""))
        tree = objects.write_tree(objects.tree(parent) | ledger)
    if vault.git.run("rev-parse", "HEAD^{tree}", "HEAD^@").split() == [tree, parent]:
        return vault.git.run("rev-parse", "HEAD")
    return commit_tree(vault, tree, [parent], _subject(ids), _ORIGIN)


def _subject(ids: Collection[str]) -> str:
    return f"Purge {plural(len(ids), 'memory')}"


def _unindexed(store: Store, vault: Vault) -> list[Version]:
    """The files that the catalogue skips, as it does one with a secret: the likeliest to be purged."""
    paths = (problem.path for problem in store.problems() if problem.scope == vault.scope)
    return [version for path in paths if (version := version_on_disk(vault, path))]
