"""Disagreements that merges kept. They are read from the files, so every clone lists the same ones."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.team.merge.files import original_of
from memvault.team.merge.memories import DELETION, KIND_KEY, TEXT, rivals
from memvault.vault.history.tracing import trace
from memvault.vault.repository import Vault
from memvault.vault.store import Store

REPLACEMENT, FILE = "replacement", "file"

_NOT_COMPARED = ("id", "title", "body", "path", "disputes", "disputed", "updated", "source", "author", KIND_KEY)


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


def role(memory: Memory) -> str:
    """TEXT for the second text of a memory, DELETION for the note that stands for a deletion, else empty."""
    kind = memory.extra.get(KIND_KEY)
    return str(kind) if memory.disputes and kind in (TEXT, DELETION) else ""


def conflicts(store: Store) -> list[Conflict]:
    """Every open disagreement, in all vaults."""
    found: list[Conflict] = []
    for vault in filter(Vault.exists, store.vaults.values()):
        found += between_memories(store, vault.scope) + _files(vault)
    return found


def between_memories(store: Store, scope: str) -> list[Conflict]:
    """A vault's open disagreements over memories."""
    return [_conflict(scope, group) for group in _groups(_links(store, scope))]


def authors(store: Store, conflict: Conflict) -> list[str]:
    """Who wrote each side or, for a deletion, who forgot the memory. A merge is nobody's edit."""
    return [
        side.author if role(side) or conflict.kind == REPLACEMENT else _last_editor(store, side, conflict.sides)
        for side in conflict.sides
    ]


def _last_editor(store: Store, first: Memory, sides: Sequence[Memory]) -> str:
    """The second text was an edit of the same file, and its commit may have changed other parts of that too."""
    copies = [side for side in sides if role(side) == TEXT]
    paths, texts = {copy.path for copy in copies}, {copy.text for copy in copies} - {first.text}
    for step in trace(store, first.id, drafts=False)[1]:
        after = step.edits[0].after
        is_second = not paths.isdisjoint(change.path for change in step.commit.changes)
        if after and after.memory and after.memory.text not in texts and not is_second and step.origin != "sync":
            return step.commit.author
    return first.author


def compared(conflict: Conflict) -> list[str]:
    """Each side in words: its text, and the keys on which the sides differ."""
    if conflict.kind == FILE:
        return ["as it was published", "as it was changed meanwhile"]
    keys = [side.to_json() for side in conflict.sides if role(side) != DELETION]
    names = dict.fromkeys(name for side in keys for name in side if name not in _NOT_COMPARED)
    differing = [name for name in names if any(side.get(name) != keys[0].get(name) for side in keys)]
    described = []
    for side in conflict.sides:
        values = [f"{name}: {_in_words(side.to_json().get(name))}" for name in differing]
        described.append(f"Forget {side.disputes[0]}." if role(side) == DELETION else "\n".join([side.text, *values]))
    return described


def _in_words(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def tidy(store: Store, vault: Vault) -> None:
    """Mark rival replacements that no merge of ours saw arrive, and drop notes about memories that are gone."""
    with vault.locked():
        unmarked = list(_unmarked_rivals(store, vault.scope))
        notes = [memory for memory in _naming(store, "disputes", vault.scope) if role(memory) == DELETION]
        orphans = [note for note in notes if not store.catalogue.with_id_prefix(note.disputes[0])]
        if not unmarked and not orphans:
            return
        with vault.change("Bring disagreements up to date", "sync") as change:
            for newer in {newer.id: newer for _, newer in unmarked}.values():
                older = [older.id for older, other in unmarked if other.id == newer.id]
                change.update(newer, disputes=(*newer.disputes, *older))
            for note in orphans:
                change.remove(note.path, note.id)


def _naming(store: Store, key: str, scope: str) -> list[Memory]:
    return store.catalogue.linked(key, store.catalogue.targets(key), EVERYTHING._replace(scopes=(scope,)))


def _unmarked_rivals(store: Store, scope: str) -> Iterator[tuple[Memory, Memory]]:
    """One person may split a memory in two, so only different authors count here."""
    return rivals(_naming(store, "supersedes", scope), lambda one, other: one.author != other.author)


def _links(store: Store, scope: str) -> Iterator[tuple[Memory, Memory]]:
    for memory in _naming(store, "disputes", scope):
        for other in (found for id in memory.disputes for found in store.catalogue.with_id_prefix(id)):
            is_target = other.id in memory.disputes and other.id != memory.id and other.scope == scope
            is_outdated = memory.status == other.status == "superseded"
            if (
                is_target
                and not is_outdated
                and memory.id not in other.supersedes
                and other.id not in memory.supersedes
            ):
                yield other, memory
    yield from _unmarked_rivals(store, scope)


def _groups(links: Iterator[tuple[Memory, Memory]]) -> list[list[Memory]]:
    """The memories that disputes connect, directly or not."""
    groups: list[dict[str, Memory]] = []
    for link in links:
        members = {memory.id: memory for memory in link}
        for group in [group for group in groups if not group.keys().isdisjoint(members)]:
            groups.remove(group)
            members |= group
        groups.append(members)
    ordered = [sorted(group.values(), key=_seniority) for group in groups]
    return sorted(ordered, key=lambda group: _seniority(group[0]))


def _seniority(memory: Memory) -> tuple[bool, bool, str, str]:
    return role(memory) == DELETION, bool(memory.disputes), memory.created, memory.id


def _conflict(scope: str, sides: Sequence[Memory]) -> Conflict:
    roles = [role(side) for side in sides]
    kind = REPLACEMENT if roles.count("") > 1 else TEXT if TEXT in roles else DELETION
    return Conflict(kind, scope, tuple(sides), tuple(side.path for side in sides))


def _files(vault: Vault) -> list[Conflict]:
    copies = vault.git.names("ls-files", "-z")
    return [Conflict(FILE, vault.scope, (), (original, copy)) for copy in copies if (original := original_of(copy))]
