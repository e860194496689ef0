"""Changes to files, told as changes to memories."""

import difflib
from collections.abc import Iterable
from typing import Any, NamedTuple

from memvault.history.commits import Commit, FileChange, commit_at, read_log
from memvault.history.purged import id_of
from memvault.history.versions import Version, Versions, read_versions
from memvault.secrets import Scanner
from memvault.vault import ORIGIN_TRAILER, Vault


class Edit(NamedTuple):
    """One memory before and after. A side is None where the memory didn't exist."""

    id: str
    scope: str
    before: Version | None
    after: Version | None

    @property
    def action(self) -> str:
        """What happened: added, changed or removed."""
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def latest(self) -> Version:
        """The newer of the sides that exist."""
        return next(side for side in (self.after, self.before) if side)

    def shown(self, scanner: Scanner, *, patch: bool = False) -> "Difference":
        """The edit without secrets, which a commit made with plain git may hold."""
        is_safe = self.latest.memory and not scanner.scan(self.latest.text)  # a title may be a secret's first half
        title = self.latest.memory.title if self.latest.memory and is_safe else "(not shown: a secret, or unreadable)"
        path = scanner.redact(self.latest.path) if is_safe else ""
        return Difference(self.id, self.scope, self.action, title, path, self._patch(scanner) if patch else None)

    def _patch(self, scanner: Scanner) -> str:
        old, new = (scanner.redact(side.text).splitlines() if side else [] for side in (self.before, self.after))
        return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])


class Difference(NamedTuple):
    """What happened to one memory. `patch` holds the hunks of a unified diff, where they were asked for."""

    id: str
    scope: str
    action: str
    title: str
    path: str
    patch: str | None = None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {key: value for key, value in self._asdict().items() if value is not None}


class Event(NamedTuple):
    """One commit that changed memories. `origin` is what made it, such as cli, mcp or hand; empty for plain git."""

    commit: str
    scope: str
    time: str
    author: str
    subject: str
    origin: str
    changes: tuple[Difference, ...]


class Step(NamedTuple):
    """One commit, with whole texts."""

    vault: Vault
    commit: Commit
    edits: list[Edit]

    def shown(self, scanner: Scanner, *, patch: bool = False) -> Event:
        """The step without secrets."""
        commit = self.commit
        origin = dict(commit.trailers).get(ORIGIN_TRAILER, "")
        changes = tuple(edit.shown(scanner, patch=patch) for edit in self.edits)
        subject, origin = scanner.redact(commit.subject), scanner.redact(origin)
        return Event(commit.hash, self.vault.scope, commit.time, commit.author, subject, origin, changes)

    def about(self, id: str) -> "Step":
        """The step with only its edits to one memory."""
        return self._replace(edits=[edit for edit in self.edits if edit.id == id])


def steps_of(vault: Vault, commits: list[Commit]) -> list[Step]:
    """Each commit with the memories that it changed."""
    versions = read_versions(vault, (change for commit in commits for change in commit.changes))
    return [Step(vault, commit, edits_of(vault, commit.changes, versions)) for commit in commits]


def step_at(vault: Vault, commit: str) -> Step | None:
    """One commit's step; None if it changed no memory."""
    return next(iter(steps_of(vault, read_log(vault, "--max-count=1", commit_at(vault.git, commit)))), None)


def edits_of(vault: Vault, changes: Iterable[FileChange], versions: Versions) -> list[Edit]:
    """Pair old and new files by id, so that a renamed file is one edit."""
    changes = list(changes)
    before = (versions[change.path, change.old] for change in changes if change.old)
    after = (versions[change.path, change.new] for change in changes if change.new)
    return paired(vault, before, after)


def paired(vault: Vault, before: Iterable[Version], after: Iterable[Version]) -> list[Edit]:
    """The edits that lead from some versions to others."""
    old, new = ({id_of(version): version for version in side} for side in (before, after))
    return [Edit(id, vault.scope, old.get(id), new.get(id)) for id in old | new if old.get(id) != new.get(id)]
