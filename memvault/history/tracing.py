"""Follow one memory through history, reading only the commits that concern it."""

import heapq
from collections.abc import Iterable, Iterator

from memvault.errors import NotFoundError
from memvault.history.commits import read_log
from memvault.history.edits import Step, steps_of
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.text import one_line, printable
from memvault.vault import ID_TRAILER, Vault

Places = set[tuple[str, str]]  # ids, each with a path at which it is or was


def trace(store: Store, prefix: str) -> tuple[str, list[Step]]:
    """The whole id of the one memory, present or past, whose id starts so, and its steps, newest first."""
    id, paths = locate(store, prefix)
    return id, list(newest_first(_follow(vault, id, paths) for vault in store.vaults.values() if vault.exists()))


def locate(store: Store, prefix: str) -> tuple[str, set[str]]:
    """The whole id, and paths that it is known to have had. A prefix means a present memory before a forgotten one."""
    start = one_line(printable(prefix)).strip("[]").lower()
    present: Places = set()
    found: Places = set()
    if start:
        present = {(memory.id, memory.path) for memory in store.catalogue.with_id_prefix(start)}
        found = present | _places(store, start, "--fixed-strings", f"--grep={ID_TRAILER}: {start}")
        found = found or _places(store, start)  # no trailer names a file that was added and deleted by hand
    ids = {id for id, _ in found if id == start} or {id for id, _ in present or found}
    if len(ids) > 1:
        raise NotFoundError(f"{start!r} could be {', '.join(sorted(ids)[:5])}: give more of the id")
    if not ids:
        shown = store.scanner.redact(prefix.strip())[:70]
        raise NotFoundError(f"no memory has or had the id {shown!r}: `memvault log` shows the ids and commits")
    return min(ids), {path for id, path in found if id in ids}


def current(store: Store, id: str) -> Memory | None:
    """The memory with exactly this id, unless it is gone."""
    return next((memory for memory in store.catalogue.with_id_prefix(id) if memory.id == id), None)


def newest_first(vaults_steps: Iterable[Iterable[Step]]) -> Iterator[Step]:
    """Interleave the vaults by time. Each keeps its own order, whatever its authors' clocks said."""
    return iter(heapq.merge(*vaults_steps, key=lambda step: step.commit.time, reverse=True))


def _places(store: Store, start: str, *filters: str) -> Places:
    vaults = filter(Vault.exists, store.vaults.values())
    steps = (step for vault in vaults for step in steps_of(vault, read_log(vault, options=filters)))
    return {
        (edit.id, path) for step in steps for edit in step.edits if edit.id.startswith(start) for path in edit.paths
    }


def _follow(vault: Vault, id: str, paths: set[str]) -> list[Step]:
    """The steps at these paths, and at any other that the memory was moved from or to."""
    commits = read_log(vault, options=("--full-history", "--full-diff"), paths=sorted(paths))
    steps = [own for step in steps_of(vault, commits) if (own := step.about(id)).edits]
    seen = {path for step in steps for edit in step.edits for path in edit.paths}
    return steps if seen <= paths else _follow(vault, id, paths | seen)
