"""Look back at what the memories were, who changed them and why, and undo a change."""

import heapq
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memvault.archive import Archive, Evidence
from memvault.errors import InvalidInputError, MemvaultError, NotFoundError
from memvault.history.commits import Commit, FileChange, read_log
from memvault.history.edits import Difference, Edit, Event, Step, paired, step_at, steps_of
from memvault.history.purged import id_of
from memvault.history.states import Point, files_at, find_commit, point_of, with_statuses
from memvault.history.versions import Version, read_versions, version_of
from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.text import plural
from memvault.vault import Vault, is_memory_path


class Story(NamedTuple):
    """Where a memory came from. A forgotten one is given as it last was, with the status "forgotten"."""

    memory: Memory
    events: list[Event]  # newest first
    evidence: Evidence | None  # what was said, if the conversation took place on this machine
    replaced: list[Memory]
    replaced_by: list[Memory]


class History:
    """The git history of a project's vaults. Only `revert` writes.

    An id may be a unique prefix, and may be a forgotten memory's. `since`, `until`, `when` and `to` each take a date,
    a span such as "2w", or a git ref. Secrets that were committed with plain git are masked.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def log(
        self,
        id: str | None = None,
        *,
        author: str | None = None,
        since: str | None = None,
        until: str | None = None,
        scope: str | None = None,
        limit: int | None = None,
        patch: bool = False,
    ) -> list[Event]:
        """The commits that changed memories, or one memory, newest first. `author` is part of a name or address."""
        vaults = self._vaults(scope)
        start, end = self._span(vaults, since, until)
        steps = []
        for vault in vaults.values():
            commits = [commit for commit in _between(vault, start, end) if _is_by(commit, author)]
            steps.append(steps_of(vault, commits if id else commits[:limit]))
        merged = _newest_first(steps)
        if id:
            merged = _about(merged, self.identify(id, merged))
        return [step.shown(self._store.scanner, patch=patch) for step in merged[:limit]]

    def diff(
        self,
        id: str | None = None,
        *,
        author: str | None = None,
        since: str | None = None,
        until: str | None = None,
        scope: str | None = None,
    ) -> list[Difference]:
        """What changed from `since` to `until`, or to the files as they are now. With `author`, each of their changes.

        Given none of those, it is the hand edits that await a commit, or else the latest change.
        """
        vaults = self._vaults(scope)
        edits = []
        if not author:
            start, end = self._span(vaults, since, until)
            edits = [edit for vault in vaults.values() for edit in _edits_between(vault, start, end)]
            wanted = self.identify(id) if id else None
            edits = [edit for edit in edits if wanted in (None, edit.id)]
        if edits or (not author and (since or until)):
            return [edit.shown(self._store.scanner, patch=True) for edit in edits]
        limit = None if author else 1
        events = self.log(id, author=author, since=since, until=until, scope=scope, limit=limit, patch=True)
        return [change for event in events for change in event.changes]

    def as_of(self, when: str) -> list[Memory]:
        """Every memory as it was then, with the status that it had."""
        vaults = self._vaults()
        point = point_of(vaults, when)
        versions = [version for vault in vaults.values() for version in _versions(vault, files_at(vault, point))]
        safe = (version.memory for version in versions if version.memory and not self._store.scanner.scan(version.text))
        return with_statuses(safe, point.time)

    def why(self, id: str) -> Story:
        """Who wrote a memory and when, from which conversation, on what evidence, and what it replaced."""
        steps = self._steps()
        id = self.identify(id, steps)
        memory = self._last_known(id, steps)
        if memory is None:
            raise NotFoundError(f"{id} holds a secret or can't be read: `memvault diff {id}` shows it masked")
        return Story(
            memory,
            [step.shown(self._store.scanner) for step in _about(steps, id)],
            Archive(self._store).evidence(id),
            [older for old_id in memory.supersedes if (older := self._last_known(old_id, steps))],
            self._store.catalogue.linked("supersedes", [id], EVERYTHING),
        )

    def revert(self, target: str, *, to: str | None = None, scope: str | None = None, origin: str = "api") -> Event:
        """Undo a commit or a memory's latest change, or put a memory back as it was at `to`. Gives the new commit."""
        vaults = self._vaults(scope)
        for vault in vaults.values():
            vault.commit_hand_edits()
        if to is None and (found := find_commit(vaults, target)):
            step = step_at(*found)
            if step is None:
                raise InvalidInputError(
                    f"commit {found[1][:10]} changed no memory: `memvault log` shows those that did"
                )
            return self._undo(step.vault, step.edits, origin)
        everything = self._steps(scope)
        id = self.identify(target, everything)
        current = self._current(id)
        steps = [step for step in _about(everything, id) if current is None or step.vault.scope == current.scope]
        if not steps:
            raise NotFoundError(f"{id} has no history in that vault: leave out --scope")
        vault = steps[0].vault
        latest = next((step for step in steps if _is_in_place(vault, step.edits[0])), steps[0])
        edit = latest.edits[0]
        if to is not None:
            then = _versions(vault, files_at(vault, point_of({vault.scope: vault}, to)))
            edit = edit._replace(before=next((version for version in then if id_of(version) == id), None))
            if edit.before is None:
                raise NotFoundError(f"{id} was not in the {vault.scope} vault then: see `memvault log {id}`")
        return self._undo(vault, [edit], origin)

    def identify(self, prefix: str, steps: list[Step] | None = None) -> str:
        """The whole id of the one memory, present or past, whose id starts so. `steps` are searched first."""
        start = prefix.strip().strip("[]").lower()
        ids = {memory.id for memory in self._store.catalogue.with_id_prefix(start)} if start else set()
        if not ids and start:
            ids = _ids_like(start, steps or []) or _ids_like(start, self._steps())
        if start in ids or len(ids) == 1:
            return start if start in ids else ids.pop()
        if ids:
            raise NotFoundError(f"{start!r} could be {', '.join(sorted(ids)[:5])}: give more of the id")
        shown = self._store.scanner.redact(start)[:70]
        raise NotFoundError(f"no memory has or had the id {shown!r}: `memvault log` shows the ids and commits")

    def is_point(self, word: str) -> bool:
        """Whether a word names a date or a commit, rather than a memory."""
        with suppress(InvalidInputError):
            return bool(point_of(self._vaults(), word))
        return False

    def _vaults(self, scope: str | None = None) -> dict[str, Vault]:
        vaults = {scope: self._store.vault(scope)} if scope and scope != "global" else self._store.vaults
        return {name: vault for name, vault in vaults.items() if scope in (None, name) and vault.exists()}

    def _steps(self, scope: str | None = None) -> list[Step]:
        return _newest_first(steps_of(vault, read_log(vault)) for vault in self._vaults(scope).values())

    def _span(
        self, vaults: dict[str, Vault], since: str | None, until: str | None
    ) -> tuple[Point | None, Point | None]:
        return point_of(vaults, since, starting=True) if since else None, point_of(vaults, until) if until else None

    def _current(self, id: str) -> Memory | None:
        return next((memory for memory in self._store.catalogue.with_id_prefix(id) if memory.id == id), None)

    def _last_known(self, id: str, steps: list[Step]) -> Memory | None:
        if current := self._current(id):
            return current
        last = next((step.edits[0].latest for step in _about(steps, id)), None)
        if last is None or last.memory is None or self._store.scanner.scan(last.text):
            return None
        return last.memory._replace(status="forgotten")

    def _undo(self, vault: Vault, edits: list[Edit], origin: str) -> Event:
        if all(edit.before == edit.after for edit in edits):
            raise InvalidInputError(f"{edits[0].id} is already as it was then: nothing was changed")
        what = edits[0].id if len(edits) == 1 else plural(len(edits), "memory")
        with vault.change(f"Revert {what}", origin) as change:
            for edit in edits:
                if not _is_in_place(vault, edit) or (edit.after is None and self._current(edit.id)):
                    raise InvalidInputError(
                        f"{edit.id} has changed since, and that change would be lost: "
                        f"choose a version with `memvault revert {edit.id} --to DATE|REF`"
                    )
                if edit.after:
                    change.remove(edit.after.path, edit.id)
            for edit in edits:
                if edit.before:
                    change.write(edit.before.path, edit.before.text, edit.id)
            before = vault.git.run("rev-parse", "HEAD")
        step = step_at(vault, "HEAD")
        if step is None or step.commit.hash == before:
            raise InvalidInputError(f"{what} would be the same: nothing was changed")
        return step.shown(self._store.scanner, patch=True)


def _between(vault: Vault, start: Point | None, end: Point | None) -> list[Commit]:
    """A point's own vault is cut by ancestry, and the others by time."""
    own_start, own_end = (point.commit if point and point.scope == vault.scope else "" for point in (start, end))
    commits = read_log(vault, own_end or "HEAD", *([f"^{own_start}"] if own_start else []))
    if start and not own_start:
        commits = [commit for commit in commits if not start.includes(commit.time)]
    return [commit for commit in commits if not end or own_end or end.includes(commit.time)]


def _is_by(commit: Commit, author: str | None) -> bool:
    return not author or author.strip().casefold() in f"{commit.author} <{commit.email}>".casefold()


def _newest_first(lists: Iterable[list[Step]]) -> list[Step]:
    """Interleave the vaults by time. Each keeps its own order, whatever its authors' clocks said."""
    return list(heapq.merge(*lists, key=lambda step: step.commit.time, reverse=True))


def _about(steps: list[Step], id: str) -> list[Step]:
    return [step for step in (step.about(id) for step in steps) if step.edits]


def _ids_like(start: str, steps: list[Step]) -> set[str]:
    return {edit.id for step in steps for edit in step.edits if edit.id.startswith(start)}


def _versions(vault: Vault, files: dict[str, str]) -> list[Version]:
    versions = read_versions(vault, (FileChange(path, "", blob) for path, blob in files.items()))
    return [versions[file] for file in files.items()]


def _edits_between(vault: Vault, start: Point | None, end: Point | None) -> list[Edit]:
    """With no `end`, the work tree. With no `start`, HEAD if there is no end either, and otherwise the beginning."""
    old, new = {} if end and not start else files_at(vault, start), files_at(vault, end)
    typed = [] if end else vault.git.names("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    edited = {line[3:] for line in typed if is_memory_path(line[3:])}
    before = {path: blob for path, blob in old.items() if path in edited or new.get(path) != blob}
    after = {path: blob for path, blob in new.items() if path not in edited and old.get(path) != blob}
    on_disk = filter(None, (_on_disk(vault, path) for path in sorted(edited)))
    return paired(vault, _versions(vault, before), [*_versions(vault, after), *on_disk])


def _on_disk(vault: Vault, path: str) -> Version | None:
    with suppress(MemvaultError, OSError):
        return version_of(vault, path, vault.read(path))
    return None


def _is_in_place(vault: Vault, edit: Edit) -> bool:
    """Whether the files are still as an edit left them."""
    vacated = edit.before and edit.before.path != (edit.after and edit.after.path)
    if edit.before and vacated and (vault.path / edit.before.path).exists():
        return False
    return edit.after is None or _on_disk(vault, edit.after.path) == edit.after
