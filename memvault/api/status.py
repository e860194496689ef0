"""One report on a project, gathered from all its parts."""

from typing import TYPE_CHECKING, Any

from memvault import __version__
from memvault.index.filter import Filter
from memvault.memory.record import SCOPES
from memvault.system import projects
from memvault.system.home import MEMORIES
from memvault.team.overview import overview
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.api.project import Project


def status(project: "Project") -> dict[str, Any]:
    """What `status --json` prints."""
    store = project.store
    capture = project.capture.status() if store.record else {"pending": 0}
    return {
        "project": store.name,
        "version": __version__,
        "checkout": str(store.checkout.folder) if store.record and store.checkout else None,
        "vaults": {scope: str(store.paths[scope]) if scope in store.paths else None for scope in SCOPES},
        "cache": str(store.cache),
        "state": str(store.state),
        "memories": {scope: store.catalogue.count(Filter(scopes=(scope,))) for scope in store.paths},
        "read_only": {scope: _read_only(store, scope) for scope in store.read_only},
        "missing": [scope for scope, vault in store.vaults.items() if store.record and not vault.exists()],
        "paused": [kind for kind in projects.SWITCHES if not store.is_on(kind)],
        "team": overview(store)._asdict(),  # `project.team` would import all that sharing needs
        "search": store.searcher.status(),
        "pending": capture["pending"],
        "capture": capture,
        "problems": [problem._asdict() for problem in store.problems()],
    }


def _read_only(store: Store, scope: str) -> dict[str, Any]:
    path = store.read_only[scope]
    count = store.catalogue.count(Filter(scopes=(scope,)))
    return {"path": str(path), "memories": count, "missing": not (path / MEMORIES).is_dir()}
