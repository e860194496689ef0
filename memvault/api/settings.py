"""The user's projects and settings."""

from pathlib import Path
from typing import Any

from memvault.api.project import Project
from memvault.errors import InvalidInputError
from memvault.system import config, projects
from memvault.system.home import MEMORIES


def list_projects(project: Project) -> list[dict[str, Any]]:
    """Every project in the same home as this one."""
    home = project.store.home
    return [
        {
            "name": record.name,
            "current": record.name == project.name,
            "team": str(projects.team_folder(home, record)),
            "checkouts": [str(checkout.folder) for checkout in projects.checkouts(record)],
        }
        for record in projects.records(home)
    ]


def switch(project: Project) -> None:
    """Use this project for commands typed outside any repository."""
    projects.switch(project.store.home, project.require_project())


def get(project: Project, key: str) -> Any:
    """A setting's value in this project."""
    return getattr(config.load(project.store.home, project.name), config.key_for(key).field)


def put(project: Project, key: str, value: Any, *, only_here: bool = False) -> bool:
    """Set a key, or with None unset it. Returns whether that was for this project alone.

    It is so on request, and where the project has a value of its own that would hide a general one.
    Projects that are already open keep the settings that they were opened with.
    """
    home = project.store.home
    alone = only_here or (project.name is not None and config.overrides(home, project.name, key))
    if key == "vaults.read" and value is not None:
        value = [str(_vault_folder(home, name)) for name in config.convert(key, value)]
    config.save(home, key, value, project.require_project() if alone else None)
    return alone


def _vault_folder(home: Path, name: str) -> Path:
    """The vault in a folder, or the team vault of the project with this name."""
    teams = (projects.team_folder(home, record) for record in projects.records(home) if record.name == name)
    for folder in (Path(name).expanduser().resolve(), *teams):
        if (folder / MEMORIES).is_dir():
            return folder
    raise InvalidInputError(f"{name} is no vault: give a project's name, or the folder that holds {MEMORIES}/")
