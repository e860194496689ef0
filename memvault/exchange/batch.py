"""The writes of one import, as one commit for each vault, and the report of them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from memvault.exchange.stamps import Stamp
from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.text import plural
from memvault.vault.change import Change
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.store import Store

ADDED, UPDATED, ARCHIVED, UNCHANGED, FORGOTTEN, KEPT = "added", "updated", "archived", "unchanged", "forgotten", "kept"
WRITES = (ADDED, UPDATED, ARCHIVED)


class Imported(NamedTuple):
    """What became of one memory. `forgotten` ones were left out; `kept` ones are newer here than in the export."""

    outcome: str
    memory: Memory

    def to_json(self) -> dict[str, Any]:
        """The memory, with its `outcome`."""
        return self.memory.to_json() | {"outcome": self.outcome}


class Skipped(NamedTuple):
    """A file, or a part of one, that couldn't be imported."""

    file: str
    reason: str


class ImportReport(NamedTuple):
    """What an import did, or in a dry run would do."""

    memories: list[Imported]
    skipped: list[Skipped]
    redacted: Counter[str]  # secrets masked, by file
    left_out: list[Skipped]  # what an import doesn't take, though nothing is wrong with it

    def count(self, outcome: str) -> int:
        """How many memories had this outcome."""
        return sum(imported.outcome == outcome for imported in self.memories)


class Batch:
    """One import's options, report and writes. It locks the project's vaults meanwhile. A dry run writes nothing."""

    def __init__(self, store: Store, scope: str | None, *, dry_run: bool, revive: bool, force: bool) -> None:
        self.store = store
        self.scope = scope  # for everything, if the user gave one
        self.report = ImportReport([], [], Counter(), [])
        self.dry_run, self._revive, self.force = dry_run, revive, force
        self.undated: list[Memory] = []  # added with no date in their text, so the file's time must give it
        self._changes: dict[str, Change] = {}
        self._stack = ExitStack()
        self._forgotten = ForgottenMarks(store)

    @contextmanager
    def committed(self, name: str) -> Iterator[None]:
        """Commit, when the block ends, all that it wrote."""
        with self._stack:
            for vault in self.store.vaults.values():
                if vault.exists() and not self.dry_run:
                    self._stack.enter_context(vault.locked())
            yield
            for change in self._changes.values():
                change.subject = f"Import {plural(len(set(change.ids)), 'memory')} from {name}"
        for memory in () if self.dry_run else self.undated:
            moment = datetime.fromisoformat(memory.created).replace(tzinfo=UTC).timestamp()
            os.utime(memory.file, (moment, moment))

    @cached_property
    def known(self) -> dict[str, Memory]:
        """Every memory by id, whatever its status, with those of this import as they are noted."""
        return {memory.id: memory for memory in self.store.memories(EVERYTHING)}

    def change(self, scope: str) -> Change:
        """The commit that is being collected for a vault."""
        if scope not in self._changes:
            if self.dry_run and scope in self.store.vaults:
                self._changes[scope] = Change(self.store.vaults[scope], "")
            else:
                self._changes[scope] = self._stack.enter_context(self.store.vault(scope).change("", "import"))
        return self._changes[scope]

    def note(self, outcome: str, memory: Memory) -> Memory:
        """Record what became of a memory, and return it."""
        self.report.memories.append(Imported(outcome, memory))
        if outcome in WRITES:
            self.known[memory.id] = memory
        return memory

    def skip(self, name: str, reason: str) -> None:
        """Report, without secrets, a file that couldn't be imported."""
        self.report.skipped.append(Skipped(*map(self.store.scanner.redact, (name, reason))))

    def leave_out(self, name: str, reason: str) -> None:
        """Report, without secrets, something that an import doesn't take."""
        self.report.left_out.append(Skipped(self.store.scanner.redact(name), reason))

    def was_forgotten(self, memory: Memory, digest: str = "") -> bool:
        """Whether this memory, or an imported one with this digest of its text, was deleted from a vault."""
        if self._revive:
            return False
        if self._forgotten.has_id(memory.id) or (digest and self._forgotten.when(memory.body)):
            return True
        return not self._deleted.isdisjoint(filter(None, [memory.id, digest]))

    @cached_property
    def _deleted(self) -> set[str]:
        """The ids and text digests of the memories that commits deleted. Only these show what teammates forgot."""
        from memvault.vault.history.purged import deleted_versions

        deleted = (old for vault in self.store.vaults.values() if vault.exists() for old in deleted_versions(vault))
        return {mark for old in deleted for mark in (old.id, Stamp.of(old.memory or Memory()).text)}
