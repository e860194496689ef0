"""Disagreements that merges kept. They are read from the files, so every clone lists the same ones."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memvault.index.filter import EVERYTHING
from memvault.memory.disputes import rivals
from memvault.memory.record import DELETION, SECOND_TEXT, Memory
from memvault.vault.repository import Vault
from memvault.vault.store import Store

REPLACEMENT, FILE = "replacement", "file"

_SECOND_COPY = re.compile(r"\.disputed-[0-9a-f]{8}\Z")


class Conflict(NamedTuple):
    """The sides of one disagreement, the first published first.

    `kind` is "text" (changed both ways), "deletion" (edited and forgotten), "replacement" (two replace the same
    memory) or "file" (a file that is no memory, changed both ways; it has `paths` but no `sides`).
    """

    kind: str
    scope: str
    sides: tuple[Memory, ...]
    paths: tuple[str, ...]

    @property
    def ids(self) -> list[str]:
        """The ids of the sides."""
        return [side.id for side in self.sides]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        sides = [side.to_json() for side in self.sides]
        return {"ids": self.ids, "kind": self.kind, "scope": self.scope, "paths": list(self.paths), "sides": sides}


def conflicts(store: Store) -> list[Conflict]:
    """Every open disagreement, in all vaults."""
    found: list[Conflict] = []
    for vault in filter(Vault.exists, store.vaults.values()):
        found += between_memories(store, vault.scope)
        listed = vault.git.run("ls-files", "-z", "*.disputed-*", env={"GIT_LITERAL_PATHSPECS": "0"})
        copies = filter(None, map(_SECOND_COPY.search, listed.split("\0")))
        found += [Conflict(FILE, vault.scope, (), (copy.string[: copy.start()], copy.string)) for copy in copies]
    return found


def between_memories(store: Store, scope: str) -> list[Conflict]:
    """A vault's open disagreements over memories."""
    return [_conflict(scope, group) for group in _groups(_links(store, scope))]


def second_copy(path: str, blob: str) -> str:
    """Where the second side of a file that isn't a memory is kept. Its ending stops tools from reading it."""
    return f"{path}.disputed-{blob[:8]}"


def tidy(store: Store, vault: Vault) -> None:
    """Mark rival replacements that no merge of ours saw arrive, and drop notes about memories that are gone."""
    with vault.locked():
        unmarked = list(_unmarked_rivals(store, vault.scope))
        notes = [memory for memory in _disputing(store, vault.scope) if memory.conflict == DELETION]
        orphans = [note for note in notes if not store.catalogue.with_ids(note.disputes[:1])]
        if not unmarked and not orphans:
            return
        with vault.change("Bring disagreements up to date", "sync") as change:
            for newer in {newer.id: newer for _, newer in unmarked}.values():
                older = [older.id for older, other in unmarked if other.id == newer.id]
                change.update(newer, disputes=(*newer.disputes, *older))
            for note in orphans:
                change.remove(note.path, note.id)


def _disputing(store: Store, scope: str) -> list[Memory]:
    return store.catalogue.linked("disputes", store.catalogue.targets("disputes"), EVERYTHING._replace(scopes=(scope,)))


def _unmarked_rivals(store: Store, scope: str) -> Iterator[tuple[Memory, Memory]]:
    twice = store.catalogue.query("SELECT target FROM link WHERE kind = 'supersedes' GROUP BY 1 HAVING count(*) > 1")
    active = EVERYTHING._replace(scopes=(scope,), statuses=("active",))
    return rivals(store.catalogue.linked("supersedes", (id for (id,) in twice), active))


def _links(store: Store, scope: str) -> Iterator[tuple[Memory, Memory]]:
    """The pairs that disagree. A dispute is over once one side replaces the other, or both are replaced."""
    disputing = _disputing(store, scope)
    named = store.catalogue.with_ids(id for memory in disputing for id in memory.disputes)
    by_id = {other.id: other for other in named if other.scope == scope}
    for memory in disputing:
        for other in filter(None, map(by_id.get, memory.disputes)):
            is_settled = memory.id in other.supersedes or other.id in memory.supersedes
            if other.id != memory.id and not is_settled and not memory.status == other.status == "superseded":
                yield other, memory
    yield from _unmarked_rivals(store, scope)


def _groups(links: Iterator[tuple[Memory, Memory]]) -> list[list[Memory]]:
    """The memories that disputes connect, directly or not."""
    group_of: dict[str, dict[str, Memory]] = {}
    for one, other in links:
        members = group_of.get(one.id, {}) | group_of.get(other.id, {}) | {one.id: one, other.id: other}
        group_of |= dict.fromkeys(members, members)
    groups = [sorted(group.values(), key=_seniority) for id, group in group_of.items() if id == min(group)]
    return sorted(groups, key=lambda group: _seniority(group[0]))


def _seniority(memory: Memory) -> tuple[bool, bool, str, str]:
    return memory.conflict == DELETION, bool(memory.disputes), memory.created, memory.id


def _conflict(scope: str, sides: Sequence[Memory]) -> Conflict:
    roles = [side.conflict for side in sides]
    kind = REPLACEMENT if roles.count("") > 1 else SECOND_TEXT if SECOND_TEXT in roles else DELETION
    return Conflict(kind, scope, tuple(sides), tuple(side.path for side in sides))
