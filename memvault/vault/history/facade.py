"""Look back at what the memories were, who changed them and why, and undo a change."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memvault.errors import InvalidInputError, NotFoundError
from memvault.index.filter import EVERYTHING
from memvault.memory.in_force import with_statuses
from memvault.memory.record import STORED_STATUSES, Memory
from memvault.vault.archive import Archive, Evidence
from memvault.vault.feature import Feature
from memvault.vault.history import undoing
from memvault.vault.history.commits import Commit, with_changes
from memvault.vault.history.edits import CommitEdits, Difference, Event, edits_by_commit
from memvault.vault.history.points import Point, catalogued, commits_between, edits_between, files_at, point_of
from memvault.vault.history.tracing import current, locate, newest_first, read_only_home, trace
from memvault.vault.history.versions import Versions
from memvault.vault.repository import Vault
from memvault.vault.sightings import Sighting, open_sightings

_SMALLEST_BATCH = 30  # commits that are read at once
_WORTH_THE_CATALOGUE = 600  # commits, from which loading the whole catalogue is quicker than parsing their files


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
        chosen = {name: _by(author, commits_between(vault, start, end)) for name, vault in vaults.items()}
        if not id:
            found = newest_first(self._edits(vaults[name], commits, limit, patch) for name, commits in chosen.items())
        else:
            is_narrowed = author or since or until
            wanted = {commit.hash for commits in chosen.values() for commit in commits} if is_narrowed else None
            found = (one for one in trace(self.store, id, drafts=not is_narrowed)[1] if one.vault.scope in vaults)
            found = (one for one in found if wanted is None or one.commit.hash in wanted)
        return [one.shown(self.store.scanner, patch=patch) for one in islice(found, limit)]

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
            edits = [edit for vault in vaults.values() for edit in edits_between(vault, start, end)]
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
        id, commits = trace(self.store, id)
        memory = current(self.store, id) or self._as_forgotten(commits)
        if memory is None:
            raise NotFoundError(f"{id} holds a secret or can't be read: `memvault diff {id}` shows it masked")
        return Story(
            memory,
            [one.shown(self.store.scanner) for one in commits],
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
        known, then = catalogued(self.store, vault), files_at(vault, point).items()
        # A stored status, such as "done", is hidden behind "superseded", which may not have held then.
        memories = {file[0]: known[file] for file in then if file in known and known[file].status in STORED_STATUSES}
        for version in Versions(vault).load((path, blob) for path, blob in then if path not in memories).values():
            if version.memory and not self.store.scanner.scan(version.text):
                memories[version.path] = version.memory
        return [memories[path] for path in sorted(memories)]

    def _edits(self, vault: Vault, commits: Iterator[Commit], limit: int | None, patch: bool) -> Iterator[CommitEdits]:
        """What these commits did to memories, read only as far as it is asked for."""
        versions = Versions(vault)
        while batch := list(islice(commits, limit and max(limit, _SMALLEST_BATCH))):
            if len(batch) >= _WORTH_THE_CATALOGUE:
                versions.take(catalogued(self.store, vault), with_text=patch)
            yield from (one for one in edits_by_commit(versions, with_changes(vault.git, batch)) if not one.only_merges)

    def _sightings(self, id: str) -> list[Sighting]:
        if self.store.record is None:
            return []
        with open_sightings(self.store.state) as sightings:
            return [one._replace(text=self.store.scanner.redact(one.text), details={}) for one in sightings.of(id)]

    def _last_known(self, id: str) -> Memory | None:
        if present := current(self.store, id):
            return present
        with suppress(NotFoundError):
            found, commits = trace(self.store, id)
            return self._as_forgotten(commits) if found == id else None
        return None

    def _as_forgotten(self, commits: list[CommitEdits]) -> Memory | None:
        last = commits[0].edits[0].latest if commits else None
        if last is None or last.memory is None or self.store.scanner.scan(last.text):
            return None
        return last.memory._replace(status="forgotten")


def _by(author: str | None, commits: Iterable[Commit]) -> Iterator[Commit]:
    """The commits whose author's name or address holds `author`. A merge brings others' changes, and so is nobody's."""
    name = (author or "").strip().casefold()
    for commit in commits:
        if not name or (name in f"{commit.author} <{commit.address}>".casefold() and len(commit.parents) < 2):
            yield commit
