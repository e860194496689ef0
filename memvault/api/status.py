"""One report on a project, gathered from all its parts."""

from typing import TYPE_CHECKING, Any

from memvault import __version__, projects
from memvault.index.filter import Filter
from memvault.memory.record import SCOPES

if TYPE_CHECKING:
    from memvault.api.project import Project


def status(project: "Project") -> dict[str, Any]:
    """What `status --json` prints."""
    store = project.store
    with store.steady():
        capture = project.capture.status() if store.record else {"pending": 0}
        return {
            "project": store.name,
            "version": __version__,
            "checkout": str(store.checkout.root) if store.record and store.checkout else None,
            "vaults": {scope: str(store.paths[scope]) if scope in store.paths else None for scope in SCOPES},
            "cache": str(store.cache),
            "state": str(store.state),
            "memories": {scope: store.catalogue.count(Filter(scopes=(scope,))) for scope in store.paths},
            "missing": [scope for scope, vault in store.vaults.items() if store.record and not vault.exists()],
            "paused": [kind for kind in projects.SWITCHES if not store.is_on(kind)],
            "search": store.searcher.status(),
            "pending": capture["pending"],
            "capture": capture,
            "problems": [problem._asdict() for problem in store.problems()],
        }
