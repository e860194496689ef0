"""Memories that name files of the project, by a glob in `paths` or by a citation."""

from collections.abc import Sequence

from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.text import globs
from memvault.vault.store import Store

_MOST = 50


def any_named(store: Store) -> bool:
    """Whether any memory names a file at all."""
    return bool(store.catalogue.query("SELECT 1 FROM link WHERE kind IN ('path', 'cite') LIMIT 1"))


def about(store: Store, paths: Sequence[str], filter: Filter = ACTIVE) -> list[Memory]:
    """The active memories that name one of these files: those that cite it, then those whose globs match."""
    catalogue = store.catalogue
    patterns = [glob for glob in catalogue.targets("path") if any(globs.matches(glob, path) for path in paths)]
    found = catalogue.linked("cite", paths, filter, _MOST) + catalogue.linked("path", patterns, filter, _MOST)
    return list({memory.id: memory for memory in found}.values())
