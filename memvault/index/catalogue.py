"""The catalogue: every memory of the vaults, parsed once and kept in SQLite. The files remain the truth."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from memvault.errors import BusyError
from memvault.index import triggers
from memvault.index.database import Database
from memvault.index.file_times import Folder, digests, sweep
from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.in_force import DISPUTED, ELSEWHERE, STATUS
from memvault.memory.record import LIST_KEYS, STATUSES, Cite, Memory
from memvault.secrets import Scanner
from memvault.system import files
from memvault.text.clock import now

VERSION = 8  # raise it when the tables, or what a file parses to, change
_HURRIED_SECONDS = 0.1
_MOST_KEPT = 20

NEWEST_FIRST = "created DESC, memory.row DESC"
BY_PRIORITY = f"priority DESC, {NEWEST_FIRST}"

T = TypeVar("T")


class Problem(NamedTuple):
    """A fault in a file. `kind` is "unreadable" (it is skipped), "value" (one is ignored) or "duplicate-id"."""

    kind: str
    scope: str
    path: str
    file: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}{' is skipped' if self.kind == 'unreadable' else ''}: {self.message}"


class Catalogue:
    """Each memory has a `row`, which is new whenever its file's content changes and is never used again within a
    `generation`. `revision` changes whenever any row does.
    """

    def __init__(self, cache: Path, vaults: Mapping[str, Path], scanner: Callable[[], Scanner], rules: str) -> None:
        self.vaults = vaults
        self.digests: dict[str, str] = {}  # of the folders, at the last refresh
        # For each branch, the spans of time whose memories don't hold in this checkout.
        self.away: Mapping[str, object] = {}
        self._folders: dict[str, Folder] = {}  # at the last sweep
        self._is_read = False
        self._kept_for = ""  # the revision for which `_kept` holds
        self._kept: dict[Hashable, object] = {}
        self._scanner = scanner
        self._lock_file = cache / "catalogue.lock"
        self.database = Database(cache / "catalogue.sqlite", f"{VERSION} {triggers.VERSION} {rules}")

    def refresh(self, *, hurried: bool = False, edited: Collection[str] | None = None) -> bool:
        """Read what changed on disk. Returns whether all of it was read, which in a hurry it may not be.

        A watcher gives `edited`: the folders in which it saw a change since the last call. The files of the others are
        then looked at only if one was added, replaced or removed.
        """
        self._folders = {} if edited is None else {k: v for k, v in self._folders.items() if v.place not in edited}
        self._is_read = False
        try:
            self._is_read = self._refresh(hurried)
        except (sqlite3.DatabaseError, OSError, json.JSONDecodeError) as error:
            self.database.recover(error)
            self._is_read = self._refresh(hurried)
        return self._is_read

    def is_current(self) -> bool:
        """Whether the last refresh read everything, and no file has been added, replaced or removed since."""
        return self._is_read and all(folder.has_same_entries() for folder in self._folders.values())

    def folders_of(self, scopes: Collection[str]) -> set[str]:
        """The folders of memories that the last refresh found in these vaults."""
        return {folder.place for name, folder in self._folders.items() if name.partition("/")[0] in scopes}

    def close(self) -> None:
        """Let go of the file, and have the next refresh check every memory file."""
        self.database.close()
        self._folders, self._is_read = {}, False

    def _refresh(self, hurried: bool) -> bool:
        self.database.follow_file()
        revision = self.database.get("revision")
        folders = self._sweep()
        if self.is_complete:
            return True
        from memvault.index.catalogue_update import CatalogueUpdate

        alone = self.database.in_memory
        try:
            with nullcontext() if alone else files.lock(self._lock_file, _HURRIED_SECONDS if hurried else 600):
                if revision != self.database.get("revision"):  # another process may have seen newer files
                    self._folders = {}
                    folders = self._sweep()
                deadline = time.monotonic() + _HURRIED_SECONDS if hurried else None
                return CatalogueUpdate(self.database, self.vaults, self._scanner()).run(folders, self.digests, deadline)
        except BusyError:
            return False

    @property
    def is_complete(self) -> bool:
        """Whether it holds all that the last refresh saw, and no file was then still being written."""
        return all(self.digests.values()) and self.digests == json.loads(self.database.get("folders") or "{}")

    def _sweep(self) -> dict[str, Folder]:
        self._folders = sweep(self.vaults, self._folders)
        self.digests = digests(self._folders)
        return self._folders

    def query(self, sql: str, parameters: Mapping[str, Any] | Sequence[Any] = ()) -> list[Any]:
        """The rows of a SELECT. Damage that it meets is repaired first."""
        try:
            return self.database.connection.execute(sql, parameters).fetchall()
        except (sqlite3.DatabaseError, OSError) as error:
            self.database.recover(error)
            self.refresh()
            return self.database.connection.execute(sql, parameters).fetchall()

    @property
    def generation(self) -> str:
        """Changes when the catalogue is made anew, and rows start again from 1."""
        return str(self.query("SELECT value FROM meta WHERE key = 'generation'")[0][0])

    @property
    def revision(self) -> str:
        """Changes when a memory is added, changed or removed."""
        return str(self.query("SELECT group_concat(value) FROM meta WHERE key IN ('generation', 'revision')")[0][0])

    @property
    def branches(self) -> dict[str, list[str]]:
        """Each branch on whose work some memory depends, with the time of the newest and any commit they wait for."""
        found = self.query("SELECT value FROM meta WHERE key = 'branches'")
        return dict(json.loads(found[0][0])) if found else {}

    def memories(self, filter: Filter = ACTIVE, limit: int | None = None, order: str = NEWEST_FIRST) -> list[Memory]:
        """The memories that pass a filter."""
        return list(self._select(filter, "1", {}, order, limit).values())

    def count(self, filter: Filter = ACTIVE) -> int:
        """How many memories pass a filter."""
        where, parameters = _where(filter, self.away)
        return int(self.query(f"SELECT count(*) FROM memory WHERE {where}", parameters)[0][0])

    def rows(self, filter: Filter = ACTIVE) -> list[int]:
        """The rows that pass a filter."""
        where, parameters = _where(filter, self.away)
        return list(json.loads(self.query(f"SELECT json_group_array(row) FROM memory WHERE {where}", parameters)[0][0]))

    def row_set(self, filter: Filter) -> frozenset[int]:
        """The same rows, kept until a memory changes or expires, or other branches hold here."""
        sql = "SELECT DISTINCT expires FROM memory WHERE expires != ''"
        expiries, moment = self.kept("expiries", lambda: self.query(sql)), now()
        expired = sum(expires < moment[: len(expires)] for (expires,) in expiries)
        return self.kept((filter.normal(), expired, str(self.away)), lambda: frozenset(self.rows(filter)))

    def load(self, rows: Iterable[int], filter: Filter = EVERYTHING) -> dict[int, Memory]:
        """The memories in those of these rows that pass a filter."""
        return self._among("row IN (SELECT value FROM json_each(:wanted))", rows, filter)

    def with_ids(self, ids: Iterable[str], filter: Filter = EVERYTHING) -> list[Memory]:
        """Those of these memories that pass a filter, each once and in this order."""
        places = {id: place for place, id in enumerate(dict.fromkeys(ids))}
        found = self._among("id IN (SELECT value FROM json_each(:wanted))", places, filter)
        return sorted(found.values(), key=lambda memory: places[memory.id])

    def with_id_prefix(self, prefix: str, limit: int = 10) -> list[Memory]:
        """The memories whose id starts so, whatever their status."""
        condition = "id >= :prefix AND id < :prefix || '~'"
        return list(self._select(EVERYTHING, condition, {"prefix": prefix}, "id", limit).values())

    def targets(self, kind: str) -> list[str]:
        """Every distinct "tag", "path" glob, "cite" path, id that is named, or other kind of link that intake makes."""
        sql = "SELECT DISTINCT target FROM link WHERE kind = ?"
        return self.kept(("targets", kind), lambda: [target for (target,) in self.query(sql, (kind,))])

    def kept(self, name: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave for this name, for as long as no memory changes."""
        if self._kept_for != (revision := self.revision) or len(self._kept) > _MOST_KEPT:
            self._kept_for, self._kept = revision, {}
        if name not in self._kept:
            self._kept[name] = make()
        return cast(T, self._kept[name])

    def linked(
        self, kind: str, targets: Iterable[str], filter: Filter = ACTIVE, limit: int | None = None
    ) -> list[Memory]:
        """The memories that name one of these targets, by priority and then newest first."""
        condition = (
            "row IN (SELECT row FROM link WHERE kind = :kind AND target IN (SELECT value FROM json_each(:targets)))"
        )
        if not (targets := list(targets)):
            return []
        parameters = {"kind": kind, "targets": json.dumps(targets)}
        return list(self._select(filter, condition, parameters, BY_PRIORITY, limit).values())

    def worded_like(self, words: Sequence[str], filter: Filter, limit: int) -> list[Memory]:
        """The memories, other than summaries, that hold most of the rarer of these words, best first."""
        sql = "SELECT rowid FROM wording WHERE wording MATCH ? ORDER BY bm25(wording), rowid DESC LIMIT ?"
        rows = [row for (row,) in self.query(sql, (" OR ".join(f'"{word}"' for word in words), limit))] if words else []
        found = self.load(rows, filter)
        return [found[row] for row in rows if row in found]

    def problems(self) -> list[Problem]:
        """Unreadable files, ignored values, and files that share an id."""
        faults = self.query(
            "SELECT content.row, folder, path, problem FROM file LEFT JOIN content USING (row) WHERE problem NOT NULL"
        )
        found = [
            ("value" if row else "unreadable", os.fsdecode(folder).partition("/")[0], os.fsdecode(path), text)
            for row, folder, path, text in faults
        ]
        for id, scope, data in self.query("SELECT id, scope, data FROM memory JOIN content USING (row) WHERE twins"):
            message = f"its id {id} is also another file's: delete one, or remove the id line from one"
            found.append(("duplicate-id", scope, Memory(*json.loads(data)).path, message))
        return [
            Problem(kind, scope, path, f"{self.vaults[scope]}/{path}", text)
            for kind, scope, path, text in sorted(found)
        ]

    def _among(self, condition: str, wanted: Iterable[object], filter: Filter) -> dict[int, Memory]:
        wanted = list(wanted)
        return self._select(filter, condition, {"wanted": json.dumps(wanted)}) if wanted else {}

    def _select(
        self, filter: Filter, condition: str, values: Mapping[str, Any], order: str = "row", limit: int | None = None
    ) -> dict[int, Memory]:
        where, parameters = _where(filter, self.away)
        sql = f"""SELECT row, (SELECT data FROM content WHERE row = memory.row), {STATUS}, {DISPUTED},
            CASE WHEN {ELSEWHERE} THEN branch ELSE '' END FROM memory
            WHERE row IN (SELECT row FROM memory WHERE {condition} AND {where} ORDER BY {order} LIMIT :limit)
            ORDER BY {order}"""
        found = self.query(sql, {**parameters, **values, "limit": -1 if limit is None else min(limit, 2**62)})
        return {row: self._memory(*columns) for row, *columns in found}

    def _memory(self, data: str, status: str, disputed: int, elsewhere: str) -> Memory:
        fields = dict(zip(Memory._fields, json.loads(data), strict=True))
        for key in (*LIST_KEYS, "warnings"):
            fields[key] = tuple(fields[key])
        fields.update(
            cites=tuple(Cite(*cite) for cite in fields["cites"]),
            status=status,
            disputed=bool(disputed) and status != "superseded",
            elsewhere=elsewhere,
            file=f"{self.vaults[fields['scope']]}{os.sep}{fields['path']}",
        )
        return Memory(**fields)


def _where(filter: Filter, away: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    filter = filter.normal()
    parameters: dict[str, Any] = {key: getattr(filter, key) for key in ("since", "until", "branch", "conversation")}
    parameters.update(now=now(), away=json.dumps(away))
    conditions = ["NOT shadowed"]
    statuses = () if set(filter.statuses) >= set(STATUSES) else filter.statuses
    for name, column, allowed in (("t", "type", filter.types), ("s", "scope", filter.scopes), ("a", STATUS, statuses)):
        if allowed:
            parameters.update({f"{name}{place}": value for place, value in enumerate(allowed)})
            conditions.append(f"{column} IN ({', '.join(f':{name}{place}' for place in range(len(allowed)))})")
    for place, tag in enumerate(filter.tags):
        parameters[f"tag{place}"] = tag
        conditions.append(f"row IN (SELECT row FROM link WHERE kind = 'tag' AND target = :tag{place})")
    optional = {
        "created >= :since": filter.since,
        "substr(created, 1, length(:until)) <= :until": filter.until,
        "pinned": filter.pinned is True,
        "NOT pinned": filter.pinned is False,
        "row IN (SELECT row FROM link WHERE kind = 'source.branch' AND target = :branch)": filter.branch,
        """row IN (SELECT row FROM link WHERE kind = 'source.conversation'
            AND substr(target, 1, length(:conversation)) = :conversation)""": filter.conversation,
        f"NOT {ELSEWHERE}": filter.here and away,
        "NOT handoff": not filter.handoffs,
    }
    return " AND ".join(conditions + [condition for condition, applies in optional.items() if applies]), parameters
