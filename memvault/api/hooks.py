"""What hooks need besides `project.recall`. It goes past the other features' facades, which take long to import."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memvault.api.project import Project
from memvault.index import triggers
from memvault.system import projects
from memvault.vault.store import Store


def open_at(home: Path, place: projects.Place) -> Project:
    """The project that has been located at a place."""
    return Project(Store(home, *place), "hook")


@contextmanager
def answering(project: Project) -> Iterator[None]:
    """Make a block one call that waits for no backlog of indexing, since the user is waiting for it."""
    with project.store.one_call(hurried=True):
        yield


def has_vaults(project: Project) -> bool:
    """Whether there is anything to recall from, if only the global vault."""
    return bool(project.name) or any(path.is_dir() for path in project.store.readable.values())


def lies_below(project: Project, folder: Path) -> bool:
    """Whether the project's checkout is somewhere under a folder."""
    checkout = project.store.checkout
    if not (project.name and checkout) or folder == checkout.root:
        return False
    return folder.resolve() in checkout.root.parents


def start_background_work(project: Project, event: Mapping[str, Any]) -> None:
    """Queue the conversation for capture and, at its start, fetch the team's memories."""
    if not project.name:
        return
    from memvault.capture import queue

    queue.on_event(project.store, event)
    if event["hook_event_name"] == "SessionStart" and event.get("source") != "compact":
        from memvault.team.background import fetch_in_background

        fetch_in_background(project.store)


def await_cleared(project: Project) -> str:
    """After /clear, the id of the cleared conversation, once its hand-off is written."""
    from memvault.capture import queue

    return queue.await_cleared(project.store) if project.name else ""


def everything_named(project: Project) -> dict[str, Any] | None:
    """Each file, command and error that memories name, and what that depends on. None while files are being read."""
    store = project.store
    if not (store.record and store.checkout and (catalogue := store.catalogue).is_complete):
        return None
    return {
        **{kind: catalogue.targets(kind) for kind in ("cite", "path", *triggers.KINDS)},
        "root": str(store.checkout.root),
        "vaults": {scope: str(path) for scope, path in store.readable.items()},
        "digests": catalogue.digests,
        "settings": list(map(str, store.settings_files())),
    }
