"""Changes to files, told as changes to memories."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from memvault.memory.record import TYPES
from memvault.secrets import Scanner
from memvault.vault.history.commits import Commit, FileChange, read_log
from memvault.vault.history.versions import Version, Versions, read_versions
from memvault.vault.repository import ORIGIN_TRAILER, Vault

_USUAL_SUBJECT = re.compile(rf"(?:Add|Save|Update|Edit|Share) (?:{'|'.join(TYPES)}): (.+)")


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

    @property
    def paths(self) -> set[str]:
        """Where it was and where it is."""
        return {side.path for side in (self.before, self.after) if side}

    def shown(self, scanner: Scanner, *, patch: bool = False) -> "Difference":
        """The edit without secrets, which a commit made with plain git may hold."""
        latest = self.latest  # a title may be a secret's first half, so the whole text is scanned
        is_safe = latest.memory and (latest.is_indexed or not scanner.scan(latest.text))
        title = latest.memory.title if latest.memory and is_safe else "(not shown: a secret, or unreadable)"
        path = scanner.redact(latest.path) if is_safe else ""
        return Difference(self.id, self.scope, self.action, title, path, self._patch(scanner) if patch else None)

    def _patch(self, scanner: Scanner) -> str:
        return patch_between(*(scanner.redact(side.text) if side else "" for side in (self.before, self.after)))


def patch_between(old: str, new: str) -> str:
    """The hunks of a unified diff."""
    if not old and (lines := new.splitlines()):  # far quicker, for a first push of thousands
        return "\n+".join([f"@@ -0,0 +1{f',{len(lines)}' if len(lines) > 1 else ''} @@", *lines])
    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])


class Difference(NamedTuple):
    """What happened to one memory, or to another file, which has no id or title.

    `action` is "added", "changed" or "removed". `patch` holds the hunks of a unified diff, where they were asked for.
    """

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
    is_draft: bool = False  # later changed again or undone before any push, so only this machine has it


class CommitTexts(NamedTuple):
    """One commit, with whole texts."""

    vault: Vault
    commit: Commit
    edits: list[Edit]
    is_draft: bool = False

    @property
    def only_merges(self) -> bool:
        """Whether it joins two people's edits of existing memories, and so is no edit itself."""
        return len(self.commit.parents) > 1 and all(edit.action == "changed" for edit in self.edits)

    @property
    def origin(self) -> str:
        """What made the commit; empty for plain git."""
        return dict(self.commit.trailers).get(ORIGIN_TRAILER, "")

    def shown(self, scanner: Scanner, *, patch: bool = False) -> Event:
        """The step without secrets."""
        commit = self.commit
        changes = tuple(edit.shown(scanner, patch=patch) for edit in self.edits)
        is_title = (usual := _USUAL_SUBJECT.fullmatch(commit.subject)) and changes and usual[1] == changes[0].title
        subject = commit.subject if is_title else scanner.redact(commit.subject)  # a shown title has been scanned
        origin = _redacted_word(scanner, self.origin)
        return Event(commit.hash, self.vault.scope, commit.time, commit.author, subject, origin, changes, self.is_draft)

    def about(self, id: str) -> "CommitTexts":
        """The step with only its edits to one memory."""
        return self._replace(edits=[edit for edit in self.edits if edit.id == id])


@lru_cache(maxsize=64)
def _redacted_word(scanner: Scanner, word: str) -> str:
    return scanner.redact(word)


def steps_of(vault: Vault, commits: list[Commit], known: Versions | None = None) -> list[CommitTexts]:
    """Each commit with the memories that it changed."""
    versions = read_versions(vault, (change for commit in commits for change in commit.changes), known)
    return [CommitTexts(vault, commit, edits_of(vault, commit.changes, versions)) for commit in commits]


def step_at(vault: Vault, commit: str) -> CommitTexts | None:
    """One commit's step; None if it changed no memory."""
    return next(iter(steps_of(vault, read_log(vault, commit, options=["--no-walk"]))), None)


def edits_of(vault: Vault, changes: Iterable[FileChange], versions: Versions) -> list[Edit]:
    """Pair old and new files by id, so that a renamed file is one edit."""
    changes = list(changes)
    before = (versions[change.path, change.old] for change in changes if change.old)
    after = (versions[change.path, change.new] for change in changes if change.new)
    return paired(vault, before, after)


def paired(vault: Vault, before: Iterable[Version], after: Iterable[Version]) -> list[Edit]:
    """The edits that lead from some versions to others."""
    old, new = _by_id(before), _by_id(after)
    return [Edit(key[0], vault.scope, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]


def _by_id(versions: Iterable[Version]) -> dict[tuple[str, int], Version]:
    """Files that share an id, as a copied one does, are told apart by their order."""
    seen: Counter[str] = Counter()
    numbered = {}
    for version in versions:
        seen[version.id] += 1
        numbered[version.id, seen[version.id]] = version
    return numbered
