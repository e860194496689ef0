"""The local records that say which projects exist and which checkouts belong to them."""

import json
import os
import time
import zlib
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError, NotInitialisedError
from memvault.system import files
from memvault.system.checkout import Checkout, find_repository, superproject
from memvault.text.clock import now

RECORD = "project.json"
SWITCHES = ("capture", "recall")
_MOST_AT_ONCE = 20  # conversations that run side by side in one folder
_VISIT_SECONDS = 30 * 86400  # as long as Claude Code can resume a conversation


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


def for_conversation(home: Path, launched_in: Path, cwd: Path, conversation: str = "", file: str = "") -> Place:
    """Where a conversation is, now that it works in `cwd` and touches `file`.

    It stays with the project that it was launched in, but may move to another of its worktrees. One that was launched
    in a folder of several checkouts is in the one that it touched last.
    """
    record, checkout = locate(home, launched_in)
    if record:
        moved_to, worktree = locate(home, cwd) if cwd != launched_in else (None, None)
        return record, worktree if moved_to == record else checkout
    if not conversation or not holds_checkouts(home, launched_in):
        return None, checkout
    visits, folder = Visits.of(home, launched_in, conversation), (cwd / file).parent if file else cwd
    touched, inner = locate(home, folder)
    if touched and inner and inner.folder.is_relative_to(launched_in.resolve()):
        visits.add(project=touched.name, folder=str(inner.folder))
        return touched, inner
    return visits.last_place(home) or (None, checkout)


def for_server(home: Path, launched_in: Path, ancestors: Collection[int] = ()) -> Place:
    """Where the conversation is that an MCP server serves. The server knows only its folder and parent processes."""
    place = locate(home, launched_in)
    every = [] if place[0] else Visits.launched_in(home, launched_in)
    recent = sorted(every, key=lambda visits: visits.file.stat().st_mtime_ns, reverse=True)[:_MOST_AT_ONCE]
    own = (visits for visits in recent if visits.client in map(str, ancestors))
    latest = next(own, None) or next((visits for visits in recent if not visits.client), None)
    return (latest and latest.last_place(home)) or place


def holds_checkouts(home: Path, folder: Path) -> bool:
    """Whether any project has a checkout in or below a folder."""
    folder = folder.resolve()
    return any(Path(key).is_relative_to(folder) for record in records(home) for key in record.checkouts)


class Visits:
    """The checkouts that a conversation launched above them has touched: a line for each touch, and for each start."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @classmethod
    def of(cls, home: Path, launched_in: Path, conversation: str) -> "Visits":
        """Those of one conversation."""
        return cls(home / "visits" / f"{_digest(launched_in)}-{safe_name(conversation)}.jsonl")

    @classmethod
    def launched_in(cls, home: Path, folder: Path) -> list["Visits"]:
        """Those of each conversation that was launched in a folder."""
        return list(map(cls, (home / "visits").glob(f"{_digest(folder)}-*.jsonl")))

    @classmethod
    def find(cls, home: Path, conversation: str) -> "Visits | None":
        """A conversation's, if it was launched in a folder of checkouts."""
        return next(map(cls, (home / "visits").glob(f"????????-{safe_name(conversation)}.jsonl")), None)

    def start(self, client: str = "") -> None:
        """Note that the conversation starts or resumes, in the process `client`."""
        for file in self.file.parent.glob("*.jsonl"):
            with suppress(OSError):
                if time.time() - file.stat().st_mtime > _VISIT_SECONDS:
                    file.unlink()
        self.add(client=client)

    def add(self, **facts: str) -> None:
        """Add a line."""
        files.append_text(self.file, json.dumps({"time": now(), **facts}) + "\n")

    @property
    def client(self) -> str:
        """The id of the process that has the conversation, if it said."""
        return next((line["client"] for line in reversed(self._lines) if "client" in line), "")

    def last_place(self, home: Path) -> Place | None:
        """The checkout that was touched last."""
        return next((locate(home, Path(line["folder"])) for line in reversed(self._lines) if "folder" in line), None)

    def places(self, home: Path) -> list[Place]:
        """Each project that was touched, with its checkout."""
        folders = {line["project"]: line["folder"] for line in self._lines if "folder" in line}
        return [place for folder in folders.values() if (place := locate(home, Path(folder)))[0]]

    def project_during(self, start: str, end: str) -> str | None:
        """The project that an exchange between these times is about: the one touched most in it, or else last before.

        Talk before the first touch leads up to it, back to the conversation's latest start.
        """
        touches = [line for line in self._lines if "project" in line]
        if counts := Counter(line["project"] for line in reversed(touches) if start <= line["time"] <= end):
            return counts.most_common(1)[0][0]
        if before := [line["project"] for line in touches if line["time"] < start]:
            return before[-1]
        starts = [line["time"] for line in self._lines if "client" in line]
        return touches[0]["project"] if touches and not any(end < at <= touches[0]["time"] for at in starts) else None

    @cached_property
    def _lines(self) -> list[dict[str, str]]:
        lines = []
        with suppress(FileNotFoundError):
            for line in self.file.read_bytes().splitlines():
                with suppress(ValueError):  # cut short by a full disk
                    lines.append(json.loads(line))
        return lines


def _digest(folder: Path) -> str:
    return f"{zlib.crc32(os.fsencode(folder.resolve())):08x}"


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
