"""Changes to files, told as changes to memories: whole, and without secrets for showing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from memvault.memory import codec
from memvault.memory.record import TYPES
from memvault.secrets import Scanner
from memvault.text import one_line
from memvault.vault.history.commits import Commit, FileChange, read_commits
from memvault.vault.history.versions import Version, Versions
from memvault.vault.repository import Vault

_USUAL_SUBJECT = re.compile(rf"(?:Add|Save|Update|Edit|Share) (?:{'|'.join(TYPES)}): (.+)")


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

    def describe(self) -> str:
        """A line for the change and, if it has its patch, the file's name and each line that it adds or replaces."""
        lines = [f"  {self.action:8} " + one_line(f"{self.id} {self.title}" if self.id else self.path, 130)]
        if self.patch is not None and self.action != "removed":
            details = [line for line in self.patch.split("\n") if line and not line.startswith("@@")]
            lines += [f"           {line}" for line in ([self.path] if self.id else []) + details]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {key: value for key, value in zip(self._fields, self, strict=True) if value is not None}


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
        return next(filter(None, (self.after, self.before)))

    @property
    def paths(self) -> set[str]:
        """Where it was and where it is."""
        return {side.path for side in (self.before, self.after) if side}

    def shown(self, scanner: Scanner, *, patch: bool = False) -> Difference:
        """The edit without secrets, which a commit made with plain git may hold."""
        path, text, memory, is_scanned = self.latest
        if memory and (is_scanned or not scanner.scan(text)):  # all of it, as a title may be a secret's first half
            title = memory.title
            path = path if path == codec.file_name(memory) else scanner.redact(path)  # the usual name adds no words
        else:
            title, path = "(not shown: a secret, or unreadable)", ""
        sides = (scanner.redact(side.text) if side else "" for side in (self.before, self.after))
        return Difference(self.id, self.scope, self.action, title, path, patch_between(*sides) if patch else None)


class CommitEdits(NamedTuple):
    """A commit, with what it did to memories."""

    vault: Vault
    commit: Commit
    edits: list[Edit]
    is_draft: bool = False

    @property
    def only_merges(self) -> bool:
        """Whether it joins two people's edits of existing memories, and so is no edit itself."""
        return len(self.commit.parents) > 1 and all(edit.action == "changed" for edit in self.edits)

    def shown(self, scanner: Scanner, *, patch: bool = False) -> Event:
        """The commit without secrets."""
        commit, subject = self.commit, self.commit.subject
        changes = tuple(edit.shown(scanner, patch=patch) for edit in self.edits)
        usual = _USUAL_SUBJECT.fullmatch(subject)
        if not usual or usual[1] != changes[0].title:  # a title that is shown has been scanned
            subject = scanner.redact(subject)
        origin = _redacted_word(scanner, commit.origin)
        return Event(commit.hash, self.vault.scope, commit.time, commit.author, subject, origin, changes, self.is_draft)


def read_edits(vault: Vault, *revisions: str) -> list[CommitEdits]:
    """The commits that changed memories, newest first; by default, all of the vault's branch."""
    return edits_by_commit(Versions(vault), read_commits(vault.git, *(revisions or ("--ignore-missing", "HEAD"))))


def edits_by_commit(versions: Versions, commits: Sequence[Commit]) -> list[CommitEdits]:
    """Those of the commits that changed memories."""
    versions.of(change for commit in commits for change in commit.changes)  # in one batch
    edited = (CommitEdits(versions.vault, commit, edits_of(versions, commit.changes)) for commit in commits)
    return [one for one in edited if one.edits]


def edits_of(versions: Versions, changes: Iterable[FileChange]) -> list[Edit]:
    """What these changes did to memories."""
    memories = [change for change in changes if change.is_memory]
    before = (versions.version(change.path, change.old) for change in memories if change.old)
    after = (versions.version(change.path, change.new) for change in memories if change.new)
    return paired(versions.vault.scope, before, after)


def paired(scope: str, before: Iterable[Version], after: Iterable[Version]) -> list[Edit]:
    """The edits that lead from some versions to others. They are paired by id, so a renamed file is one edit."""
    old, new = _by_id(before), _by_id(after)
    return [Edit(key[0], scope, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]


def patch_between(old: str, new: str) -> str:
    """The hunks of a unified diff."""
    if not old and (lines := new.splitlines()):  # far quicker than difflib, for a first push of thousands
        return "\n+".join([f"@@ -0,0 +1{f',{len(lines)}' if len(lines) > 1 else ''} @@", *lines])
    import difflib

    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])


def _by_id(versions: Iterable[Version]) -> dict[tuple[str, int], Version]:
    """Files that share an id, as a copied one does, are told apart by their order."""
    counts: dict[str, int] = {}
    numbered = {}
    for version in versions:
        counts[version.id] = count = counts.get(version.id, 0) + 1
        numbered[version.id, count] = version
    return numbered


@lru_cache(maxsize=64)
def _redacted_word(scanner: Scanner, word: str) -> str:
    return scanner.redact(word)
