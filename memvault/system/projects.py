"""The local records that say which projects exist and which checkouts belong to them."""

import os
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError, NotInitialisedError
from memvault.system import files
from memvault.system.checkout import Checkout, find_repository, superproject

RECORD = "project.json"
SWITCHES = ("capture", "recall")


class Record(NamedTuple):
    """One project, as `init` wrote it."""

    name: str
    since: str = ""  # when it was set up; capture reaches no further back unasked
    team_path: str = ""  # empty for the usual place
    checkouts: tuple[str, ...] = ()  # their keys
    identity: tuple[str, ...] = ()  # root commits, by which a moved or second clone is recognised


Place = tuple[Record | None, Checkout | None]


def folder_of(home: Path, name: str | None) -> Path:
    """A project's folder. Outside any project, state and cache go in one of their own."""
    return home / "projects" / name if name else home / "no-project"


def team_folder(home: Path, record: Record) -> Path:
    """Where a project's team vault is."""
    return Path(record.team_path) if record.team_path else folder_of(home, record.name) / "team"


def check_name(name: str) -> str:
    """A project name that is safe as a folder name and an argument."""
    if not 0 < len(name) <= 80 or not name[0].isalnum() or name[-1] in ". " or name != safe_name(name):
        raise InvalidInputError(f"{name!r} can't name a project: use letters, digits, spaces and . _ - only")
    return name


def safe_name(text: str) -> str:
    """A folder's name as a project name."""
    return "".join(letter if letter.isalnum() or letter in " ._-" else "-" for letter in text).strip(" ._-")[:80]


def records(home: Path) -> list[Record]:
    """Every project, by name."""
    folder = home / "projects"
    found = []
    for name in sorted(os.listdir(folder)) if folder.is_dir() else []:
        if (folder / name / "private").is_dir() or (folder / name / RECORD).exists():
            data = files.read_json(folder / name / RECORD)
            lists = [tuple(data.get(key) or ()) for key in ("checkouts", "identity")]
            found.append(Record(name, data.get("since") or "", data.get("team_path") or "", *lists))
    return found


def named(home: Path, name: str) -> Record:
    """The project with this name."""
    record = next((record for record in records(home) if record.name == name), None)
    if record is None:
        raise NotInitialisedError(f"there is no project {name!r}: `memvault projects` lists them, or run init")
    return record


def save(home: Path, record: Record) -> None:
    """Write a project's record."""
    data = record._asdict()
    files.write_json(folder_of(home, data.pop("name")) / RECORD, data)
    os.utime(home / "projects")  # servers and hooks tell from this folder's time that some record has changed


def locate(home: Path, folder: Path) -> Place:
    """The project and the checkout that a folder belongs to. An unregistered repository has a checkout only."""
    known = records(home)
    owners = {key: record for record in known for key in record.checkouts}
    folder = folder.resolve()
    checkout = here = find_repository(folder)
    while checkout:
        inside = folder.relative_to(checkout.root)
        for part in (inside, *inside.parents):
            found = checkout._replace(subfolder="/".join(part.parts))
            # A folder may have been registered before it became a repository.
            if record := owners.get(key_of(found)) or owners.get(str(checkout.main_root / part)):
                return record, found
        checkout = superproject(checkout)
    for root in () if here else (folder, *folder.parents):
        if record := owners.get(str(root)):
            return record, Checkout(root, root)
    for record in known:  # a command typed inside one of the project's own vaults
        if any(
            folder.is_relative_to(own.resolve()) for own in (folder_of(home, record.name), team_folder(home, record))
        ):
            return record, first_checkout(record)
    return None, here


def key_of(checkout: Checkout) -> str:
    """What a record holds for a checkout, the same in all its worktrees."""
    return str(checkout.main_root / checkout.subfolder if checkout.subfolder else checkout.key)


def checkouts(record: Record) -> list[Checkout]:
    """The project's main checkouts that still exist."""
    found = []
    for key in filter(Path.exists, map(Path, record.checkouts)):
        folder = key.parent if key.name == ".git" else key
        repository = find_repository(folder)
        found.append(repository.narrowed_to(folder) if repository else Checkout(folder, folder))
    return found


def first_checkout(record: Record) -> Checkout | None:
    """The project's oldest checkout that still exists."""
    return next(iter(checkouts(record)), None)


def checkout_for(record: Record, here: Checkout | None) -> Checkout | None:
    """The code to go by when a command names its project: the repository here if it is a clone of the project's."""
    first = first_checkout(record)
    if here and set(here.root_commits()) & set(record.identity):
        return here._replace(subfolder=first.subfolder if first else "")
    return first


def current(home: Path) -> str | None:
    """The project that `switch` chose for commands typed outside any repository."""
    name = files.read_json(home / "current.json").get("project")
    return name if isinstance(name, str) and folder_of(home, name).is_dir() else None


def switch(home: Path, name: str) -> None:
    """Choose the project for commands typed outside any repository."""
    files.write_json(home / "current.json", {"project": named(home, name).name})


def pause_marker(home: Path, name: str | None, kind: str) -> Path:
    """The file that exists while capture or recall is paused: for one project or, without a name, for all."""
    return (folder_of(home, name) / "state" if name else home) / f"paused-{kind}"


def is_on(home: Path, name: str | None, kind: str) -> bool:
    """Whether "capture" or "recall" runs: it isn't paused, and MEMVAULT_DISABLE doesn't name it."""
    words = set(os.environ.get("MEMVAULT_DISABLE", "").lower().replace(",", " ").split()) - {"0", "false", "no"}
    if kind in words or words - set(SWITCHES):  # any other value, such as "all" or "1", turns both off
        return False
    return not any(pause_marker(home, owner, kind).exists() for owner in (None, name))
