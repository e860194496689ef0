"""Memories that name files of the project, by a glob in `paths` or by a citation."""

from collections.abc import Sequence

from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.text.globs import Globs
from memvault.vault.store import Store

_MOST = 50


def any_named(store: Store) -> bool:
    """Whether any memory names a file at all."""
    return bool(store.catalogue.query("SELECT 1 FROM link WHERE kind IN ('path', 'cite') LIMIT 1"))


def about(store: Store, paths: Sequence[str], filter: Filter = ACTIVE) -> list[Memory]:
    """The active memories that name one of these files: those that cite it, then those whose globs match."""
    catalogue = store.catalogue
    globs = catalogue.kept("globs", lambda: Globs(catalogue.targets("path")))
    patterns = [glob for path in paths for glob in globs.covering(path)]
    cited = catalogue.kept("cited", lambda: set(catalogue.targets("cite"))).intersection(paths)
    found = catalogue.linked("cite", cited, filter, _MOST) + catalogue.linked("path", patterns, filter, _MOST)
    return list({memory.id: memory for memory in found}.values())
