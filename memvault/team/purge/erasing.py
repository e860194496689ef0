"""Erase memories for good: from history, objects, caches, the dialogue archive and the remote."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from memvault.errors import MemvaultError
from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.team.incoming import merge_fetched, pull
from memvault.team.objects import Objects
from memvault.team.purge import cleanup
from memvault.team.purge.remains import remains
from memvault.team.purge.rewrite import rewrite, without
from memvault.team.purge.traces import Traces, erase_traces
from memvault.team.remote import Remote
from memvault.text import plural
from memvault.vault.archive import plain
from memvault.vault.curation import changes
from memvault.vault.history.commits import EVERY_COMMIT
from memvault.vault.history.purged import LEDGER, purged_at
from memvault.vault.history.tracing import current, locate, refuse_read_only
from memvault.vault.history.versions import Version, Versions, version_on_disk
from memvault.vault.repository import Vault
from memvault.vault.store import Store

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
    id = locate(store, prefix)[0]
    refuse_read_only(store, id)
    return id


def forget_for_good(store: Store, ids: Iterable[str], confirm: Callable[[str], bool]) -> list[Purged]:
    """Purge memories from every vault that ever held them. `confirm` is given a remote before any forced push to it."""
    wanted = {purgeable(store, id) for id in ids}
    vaults = list(filter(Vault.exists, store.vaults.values()))
    for vault in vaults:
        vault.commit_hand_edits()
        # A shallow clone can't see every version, and its rewritten commits would match nobody else's.
        if vault.git.is_shallow and (remote := Remote.of(vault)):
            remote.fetch()
        vault.git.require_whole_history()
    versions = {vault: [*Versions(vault).ever(*EVERY_COMMIT), *_unindexed(store, vault)] for vault in vaults}
    memories = [version.memory for held in versions.values() for version in held if version.memory]
    traces = Traces((memory for memory in memories if memory.id in wanted), is_asked=True)
    wanted |= {memory.id for memory in memories if _goes_too(store, memory, traces)}
    results = {}
    for vault in vaults:
        held = {version.id for version in versions[vault]} | purged_at(vault)
        if own := (wanted & held) | cleanup.pending(vault):
            named = [version.memory for version in versions[vault] if version.memory and version.id in own]
            results[vault] = _purge(store, vault, own, confirm, named)
    told: set[str] = set()  # a place outside the vaults is named only once
    for vault, result in results.items():
        places = tuple(place for place in remains(store, vault, traces) if place not in told)
        results[vault] = result._replace(remaining=places)
        told.update(places)
    return list(results.values())


def _goes_too(store: Store, other: Memory, traces: Traces) -> bool:
    """A hand-off that holds the text or is of the same conversation, or a forgotten memory with the same text."""
    if other.scope == "private" and other.is_handoff:
        conversations = {memory.origin("conversation") for memory in traces.memories} - {""}
        return other.origin("conversation") in conversations or traces.are_in(other.text)
    return plain(other.body or other.title) in traces.texts and not current(store, other.id)


def _purge(store: Store, vault: Vault, ids: set[str], confirm: Callable[[str], bool], known: list[Memory]) -> Purged:
    """Pull, so that the remote's versions go too; then rewrite here and there. Offline, it is still erased here."""
    remote = Remote.of(vault)
    result = Purged(vault.scope, tuple(sorted(ids)), remote.label if remote else "")
    try:
        remote = remote and pull(store, remote)[0]
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    traces = Traces([*known, *cleanup.every_version(vault, ids)], is_asked=True)
    _forget_and_record(store, vault, ids, traces)
    with vault.locked():
        rewrite(vault, ids)
    try:
        if remote and not result.error:
            result = result._replace(remote_state=_purge_remote(store, remote, ids, confirm))
    except MemvaultError as error:
        result = result._replace(remote_state="waiting", error=str(error))
    finally:  # also when the question was interrupted
        cleanup.clean_up(store, vault, Traces(cleanup.every_version(vault, cleanup.pending(vault))))
    return result


def _forget_and_record(store: Store, vault: Vault, ids: set[str], traces: Traces) -> None:
    """The ledger comes before the rewrite, so that after a crash no push can send them."""
    unindexed = [version for version in _unindexed(store, vault) if version.id in ids]
    present = [memory for memory in store.memories(EVERYTHING._replace(scopes=(vault.scope,))) if memory.id in ids]
    present += [version.memory for version in unindexed if version.memory and version.memory.supersedes]
    if present:
        changes.forget(store, present, _ORIGIN)
    erase_traces(store, vault, traces)
    with vault.change(_subject(ids), _ORIGIN) as change:
        for version in unindexed:
            change.remove(version.path)
        for id in ids:
            change.write(f"{LEDGER}/{id}", "")
    cleanup.begin(vault, ids)


def _purge_remote(store: Store, remote: Remote, ids: set[str], confirm: Callable[[str], bool]) -> str:
    """Push the remote's own history without the memories. Other unpushed work waits for a sync, which lists it."""
    vault, tip = remote.vault, remote.tip()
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
    merge_fetched(store, remote)
    return "rewritten"


def _with_ledger(vault: Vault, parent: str, ids: set[str]) -> str:
    """A commit on `parent` that adds ids to its ledger: our own, if that is all that we have on top of it."""
    objects = Objects(vault)
    tree = objects.write_tree(objects.tree(parent) | dict.fromkeys((f"{LEDGER}/{id}" for id in ids), objects.write("")))
    if vault.git.run("rev-parse", "HEAD^{tree}", "HEAD^@").split() == [tree, parent]:
        return vault.git.run("rev-parse", "HEAD")
    return vault.commit_tree(tree, [parent], _subject(ids), _ORIGIN)


def _subject(ids: Collection[str]) -> str:
    return f"Purge {plural(len(ids), 'memory')}"


def _unindexed(store: Store, vault: Vault) -> list[Version]:
    """The files that the catalogue skips, as it does one with a secret: the likeliest to be purged."""
    paths = (problem.path for problem in store.problems() if problem.scope == vault.scope)
    return [version for path in paths if (version := version_on_disk(vault, path))]
