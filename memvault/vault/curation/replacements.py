"""One memory taking another's place, and undoing that."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from memvault.index.filter import EVERYTHING
from memvault.memory import in_force
from memvault.memory.record import SCOPES, Memory
from memvault.vault.curation import changes, handoffs, pairs
from memvault.vault.store import Store

_STANDS_FOR = "stands_for"  # a key of `source`: the team memory on whose behalf this private one hides others


def inherited(old: Memory, scope: str) -> dict[str, Any]:
    """The keys that pass to a replacement, so that it comes up where the old one did. The team gets no private ones."""
    if _is_secret_from(old, scope):
        return {}
    keys = ["pinned", "priority", "tags", "paths", "commands", "errors", "stop"]
    return {key: getattr(old, key) for key in keys}


def nameable(store: Store, ids: Sequence[str], scope: str) -> tuple[str, ...]:
    """Those ids that the `supersedes` of a memory in this scope may hold. `hide_the_rest` deals with the others."""
    if scope != "team" or not ids:
        return tuple(ids)
    return tuple(old.id for old in store.catalogue.with_ids(ids) if not _is_secret_from(old, scope))


def hide_the_rest(store: Store, newer: Memory, ids: Sequence[str], origin: str) -> None:
    """Hide the private and global memories among `ids` that a team memory replaces.

    A team file mustn't name them, so a private, archived memory does on its behalf.
    """
    if rest := tuple(old.id for old in store.catalogue.with_ids(ids) if _is_secret_from(old, newer.scope)):
        title = f"Replaced by the team's {newer.id}"
        hider = Memory(title=title, status="archived", supersedes=rest, expires=newer.expires)
        with store.vault("private").change(title, origin) as change:
            change.add(hider._replace(type=newer.type, source={_STANDS_FOR: newer.id}))


def supersede(store: Store, newer: Memory, ids: Sequence[str], origin: str, *, by_agent: bool = False) -> Memory:
    """Make `ids` the whole list of what a memory replaces."""
    ids = [id for id in ids if id != newer.id]
    if by_agent:
        changes.refuse_if_any_stops(store.catalogue.with_ids(set(ids).symmetric_difference(newer.supersedes)))
        foreign = {old.id for old in store.catalogue.with_ids(ids) if pairs.in_other_packages(old, newer)}
        ids = [id for id in ids if id not in foreign]  # only a person replaces another package's memory
    scope = "private" if changes.needs_review(store, newer, by_agent=by_agent) else newer.scope
    allowed = {*newer.supersedes, *nameable(store, ids, scope)}
    changed = changes.update(store, newer, origin, by_agent=by_agent, supersedes=[id for id in ids if id in allowed])
    hide_the_rest(store, changed, [id for id in ids if id not in allowed], origin)
    handoffs.withdraw(store, store.catalogue.with_ids(set(ids) - set(newer.supersedes)), origin)
    return changed


def keep(store: Store, memories: Sequence[Memory], origin: str) -> list[Memory]:
    """Put memories in force everywhere. Any two of them that are alike are noted as both true, and only that."""
    alike = [pair for pair in combinations(memories, 2) if pairs.pair_of(*pair)]
    paired = {memory.id for pair in alike for memory in pair}
    for memory in memories:
        if memory.status != "active":
            _bring_back(store, memory, origin)
        elif in_force.branch_of(memory) and memory.id not in paired:
            changes.update(store, memory, origin, source={**memory.source, in_force.EVERYWHERE: "true"})
    for one, other in alike:
        _set_apart(store, (one.id, other.id), origin)
    return [store.get(memory.id) for memory in memories]


def _bring_back(store: Store, old: Memory, origin: str) -> None:
    """Take a memory out of every `supersedes`, and undo its expiry or archiving."""
    for newer in store.catalogue.linked("supersedes", [old.id], EVERYTHING):
        rest = tuple(id for id in newer.supersedes if id != old.id)
        if _STANDS_FOR in newer.source and not rest:
            with store.vault(newer.scope).change(f"Keep {old.id}", origin) as change:
                change.remove(newer.path, newer.id)
        elif newer.scope in SCOPES:
            changes.update(store, newer, origin, supersedes=rest)
        for rival in store.catalogue.with_ids([newer.origin(_STANDS_FOR) or newer.id]):
            if rival.status == "active":
                _set_apart(store, (old.id, rival.id), origin)
    old = store.get(old.id)
    keys: dict[str, Any] = {"expired": {"expires": ""}, "archived": {"status": "active"}}.get(old.status, {})
    if old.status == "superseded" and in_force.is_amendment(old):
        keys = {"supersedes": (), "source": {key: old.source[key] for key in old.source if key != in_force.AMENDS}}
    changes.update(store, old, origin, **keys)


def _set_apart(store: Store, ids: tuple[str, str], origin: str) -> None:
    """Record that both are true, in the more private of the two or else in the newer."""
    by_age = sorted(map(store.get, ids), key=lambda memory: memory.created, reverse=True)
    holder, other = sorted(by_age, key=lambda memory: {"private": 0, "global": 1, "team": 2}.get(memory.scope, 3))
    if holder.scope in SCOPES and pairs.pair_of(holder, other):
        changes.update(store, holder, origin, distinct_from=(*holder.distinct_from, other.id))


def _is_secret_from(memory: Memory, scope: str) -> bool:
    return scope == "team" and memory.scope in ("private", "global")
