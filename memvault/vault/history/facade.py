"""Look back at what the memories were, who changed them and why, and undo a change."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memvault.errors import InvalidInputError, NotFoundError
from memvault.index.filter import EVERYTHING
from memvault.memory.record import STORED_STATUSES, Memory
from memvault.memory.standing import with_statuses
from memvault.vault.archive import Archive, Evidence
from memvault.vault.feature import Feature
from memvault.vault.history import undoing
from memvault.vault.history.commits import read_log, read_outlines
from memvault.vault.history.edits import CommitTexts, Difference, Edit, Event, paired, steps_of
from memvault.vault.history.states import Point, files_at, indexed_versions, point_of
from memvault.vault.history.tracing import current, locate, newest_first, read_only_home, trace
from memvault.vault.history.versions import Versions, version_on_disk, versions_in
from memvault.vault.repository import Vault, is_memory_path
from memvault.vault.sightings import Sighting, open_sightings

_FIRST_BATCH, _LATER_BATCHES = 30, 600  # commits read at once


class Story(NamedTuple):
    """Where a memory came from. A forgotten one is given as it last was, with the status "forgotten"."""

    memory: Memory
    events: list[Event]  # newest first
    evidence: Evidence | None  # what was said, if the conversation took place on this machine
    replaced: list[Memory]
    replaced_by: list[Memory]
    sightings: list[Sighting]  # each time that it was said or met on this machine, oldest first


class History(Feature):
    """The git history of a project's vaults. Only `revert` writes.

    An id may be a unique prefix, and may be a forgotten memory's. `since`, `until`, `when` and `to` each take a date,
    a span such as "2w", or a git ref. Secrets that were committed with plain git are masked.
    """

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
        vaults = self._vaults(scope, id)
        start, end = self._span(vaults, since, until)
        chosen = {name: _commits(vault, start, end, author) for name, vault in vaults.items()}
        steps: Iterator[CommitTexts]
        if id:
            wanted = {(name, commit) for name, commits in chosen.items() for commit in commits}
            traced = trace(self.store, id, drafts=not (author or since or until))[1]
            steps = (
                step
                for step in traced
                if (step.vault.scope, step.commit.hash) in wanted or (step.is_draft and step.vault.scope in vaults)
            )
        else:
            steps = newest_first(self._steps(vaults[name], commits, patch=patch) for name, commits in chosen.items())
        return [step.shown(self.store.scanner, patch=patch) for step in islice(steps, limit)]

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
        vaults = self._vaults(scope, id)
        edits = []
        if not author:
            start, end = self._span(vaults, since, until)
            edits = [edit for vault in vaults.values() for edit in _edits_between(vault, start, end)]
            wanted = locate(self.store, id)[0] if id else None
            edits = [edit for edit in edits if wanted in (None, edit.id)]
        if edits or (not author and (since or until)):
            return [edit.shown(self.store.scanner, patch=True) for edit in edits]
        limit = None if author else 1
        events = self.log(id, author=author, since=since, until=until, scope=scope, limit=limit, patch=True)
        return [change for event in events for change in event.changes]

    def as_of(self, when: str) -> list[Memory]:
        """Every memory as it was then, with the status that it had."""
        vaults = self._vaults()
        point = point_of(vaults, when)
        return with_statuses((memory for vault in vaults.values() for memory in self._held(vault, point)), point.time)

    def why(self, id: str) -> Story:
        """Who wrote a memory and when, from which conversation, on what evidence, and what it replaced."""
        id, steps = trace(self.store, id)
        memory = current(self.store, id) or self._as_forgotten(steps)
        if memory is None:
            raise NotFoundError(f"{id} holds a secret or can't be read: `memvault diff {id}` shows it masked")
        return Story(
            memory,
            [step.shown(self.store.scanner) for step in steps],
            Archive(self.store).evidence(id),
            list(filter(None, map(self._last_known, memory.supersedes))),
            self.store.catalogue.linked("supersedes", [id], EVERYTHING),
            self._sightings(id),
        )

    def revert(self, target: str, *, to: str | None = None, scope: str | None = None, origin: str = "api") -> Event:
        """Undo a commit or a memory's latest change, or put a memory back as it was at `to`. Gives the new commit.

        Undoing a share also puts the private memory back.
        """
        return undoing.revert(self.store, self._vaults(scope), target, to, origin)

    def is_point(self, word: str) -> bool:
        """Whether a word names a date or a commit, rather than a memory."""
        with suppress(InvalidInputError):
            return bool(point_of(self._vaults(), word))
        return False

    def _vaults(self, scope: str | None = None, id: str | None = None) -> dict[str, Vault]:
        vaults = {scope: self.store.vault(scope)} if scope and scope != "global" else self.store.vaults
        if id and self.store.read_only and (foreign := read_only_home(self.store, locate(self.store, id)[0])):
            vaults = {foreign.scope: foreign}
        return {name: vault for name, vault in vaults.items() if scope in (None, name) and vault.exists()}

    def _span(
        self, vaults: dict[str, Vault], since: str | None, until: str | None
    ) -> tuple[Point | None, Point | None]:
        return point_of(vaults, since, starting=True) if since else None, point_of(vaults, until) if until else None

    def _held(self, vault: Vault, point: Point) -> list[Memory]:
        """A vault's memories at a point."""
        indexed, then = indexed_versions(self.store, vault), files_at(vault, point)
        # A stored status, such as "done", is hidden behind "superseded", which may not have held then.
        same = (version.memory for key in then.items() if (version := indexed.get(key)))
        memories = {memory.path: memory for memory in same if memory and memory.status in STORED_STATUSES}
        for version in versions_in(vault, {path: blob for path, blob in then.items() if path not in memories}):
            if version.memory and not self.store.scanner.scan(version.text):
                memories[version.path] = version.memory
        return [memories[path] for path in sorted(memories)]

    def _steps(self, vault: Vault, commits: Iterator[str], *, patch: bool) -> Iterator[CommitTexts]:
        """The steps of these commits, read only as far as they are asked for."""
        known: Versions = {}
        size = _FIRST_BATCH
        while batch := list(islice(commits, size)):
            if len(batch) == _LATER_BATCHES and not patch:
                known = known or indexed_versions(self.store, vault)
            log = read_log(vault, *batch, options=["--no-walk=unsorted"])
            yield from (step for step in steps_of(vault, log, known or None) if not step.only_merges)
            size = _LATER_BATCHES

    def _sightings(self, id: str) -> list[Sighting]:
        if self.store.record is None:
            return []
        with open_sightings(self.store.state) as sightings:
            return [one._replace(text=self.store.scanner.redact(one.text), details={}) for one in sightings.of(id)]

    def _last_known(self, id: str) -> Memory | None:
        if present := current(self.store, id):
            return present
        with suppress(NotFoundError):
            found, steps = trace(self.store, id)
            return self._as_forgotten(steps) if found == id else None
        return None

    def _as_forgotten(self, steps: list[CommitTexts]) -> Memory | None:
        last = steps[0].edits[0].latest if steps else None
        if last is None or last.memory is None or self.store.scanner.scan(last.text):
            return None
        return last.memory._replace(status="forgotten")


def _commits(vault: Vault, start: Point | None, end: Point | None, author: str | None) -> Iterator[str]:
    """The hashes in a span, newest first. A point's own vault is cut by ancestry, and the others by time."""
    own_start, own_end = (point.commit if point and point.scope == vault.scope else "" for point in (start, end))
    name = (author or "").strip().casefold()
    for commit in read_outlines(vault.git, own_end or "HEAD", *([f"^{own_start}"] if own_start else [])):
        is_early = start and not own_start and start.includes(commit.time)
        is_late = end and not own_end and not end.includes(commit.time)
        is_theirs = name in commit.author.casefold() and len(commit.parents) < 2  # a merge brings others' changes
        if (is_theirs or not name) and not is_early and not is_late:
            yield commit.hash


def _edits_between(vault: Vault, start: Point | None, end: Point | None) -> list[Edit]:
    """With no `end`, the work tree. With no `start`, HEAD if there is no end either, and otherwise the beginning."""
    old, new = {} if end and not start else files_at(vault, start), files_at(vault, end)
    edited = set() if end else _hand_edited(vault)
    before = {path: blob for path, blob in old.items() if path in edited or new.get(path) != blob}
    after = {path: blob for path, blob in new.items() if path not in edited and old.get(path) != blob}
    on_disk = filter(None, (version_on_disk(vault, path) for path in sorted(edited)))
    return paired(vault, versions_in(vault, before), [*versions_in(vault, after), *on_disk])


def _hand_edited(vault: Vault) -> set[str]:
    return set(filter(is_memory_path, vault.git.uncommitted()))
