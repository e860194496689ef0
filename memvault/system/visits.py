"""Which project a conversation is in. One that was launched in a folder of several checkouts moves between them."""

import json
import os
import time
import zlib
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memvault.system import files
from memvault.system.projects import Place, locate, records, safe_name
from memvault.text.clock import now

_MOST_AT_ONCE = 20  # conversations that run side by side in one folder
_VISIT_SECONDS = 30 * 86400  # as long as Claude Code can resume a conversation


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
