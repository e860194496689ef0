"""What the vaults held at a date or a commit."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.memory.dates import read_moment
from memvault.memory.record import Memory
from memvault.vault.history.commits import Commit, changes_since, list_commits
from memvault.vault.history.drafts import set_aside
from memvault.vault.history.edits import Edit, paired
from memvault.vault.history.versions import PathAndBlob, Versions, version_on_disk
from memvault.vault.layout import is_memory_path
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_REF_ORDER = ("team", "private", "global")


class Point(NamedTuple):
    """A point in history. A ref names a `commit` in one vault, and stands for that commit's time in the others.

    A bare date includes all of its day, unless the point is one that a span starts `before`.
    """

    time: str
    scope: str = ""
    commit: str = ""
    before: bool = False

    def includes(self, time: str) -> bool:
        """Whether something that happened at `time` had happened by this point."""
        return time < self.time if self.before else time[: len(self.time)] <= self.time


def find_commit(vaults: Mapping[str, Vault], ref: str) -> tuple[Vault, str] | None:
    """The first vault in which `ref` names a commit. The team's comes first, so HEAD~1 means its HEAD."""
    for scope in filter(vaults.__contains__, _REF_ORDER):
        if "\0" not in ref and (commit := vaults[scope].git.commit_at(ref.strip())):
            return vaults[scope], commit
    return None


def point_of(vaults: Mapping[str, Vault], when: str, *, starting: bool = False) -> Point:
    """The point that a ref, a date or a span such as "2w" names."""
    if found := find_commit(vaults, when):
        vault, commit = found
        return Point(next(list_commits(vault.git, "--no-walk", commit)).time, vault.scope, commit)
    try:
        return Point(read_moment(when), before=starting)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error}, or name a commit that `memvault log` shows") from None


def files_at(vault: Vault, point: Point | None) -> dict[str, str]:
    """The blob id of each memory file at a point; without one, at HEAD."""
    git, tips = vault.git, _tips_at(vault, point) if point else ["HEAD"]
    # There are several tips where clones had worked apart and not yet merged. All that they had written counts.
    bases = ("" if tip == tips[0] else git.merge_base(tips[0], tip) for tip in tips)
    changes = (change for base, tip in zip(bases, tips, strict=True) for change in changes_since(git, base, tip))
    latest = {change.path: change.new for change in changes if change.is_memory}
    return {path: blob for path, blob in latest.items() if blob}


def commits_between(vault: Vault, start: Point | None, end: Point | None) -> Iterator[Commit]:
    """The commits of a span, newest first. A point's own vault is cut by ancestry, and the others by time."""
    own_start, own_end = (point.commit if point and point.scope == vault.scope else "" for point in (start, end))
    for commit in list_commits(vault.git, own_end or "HEAD", *([f"^{own_start}"] if own_start else [])):
        is_early = start and not own_start and start.includes(commit.time)
        is_late = end and not own_end and not end.includes(commit.time)
        if not is_early and not is_late:
            yield commit


def edits_between(vault: Vault, start: Point | None, end: Point | None) -> list[Edit]:
    """The net changes of a span. Without an end, it runs to the work tree: from HEAD, if it has no start either."""
    old, new = {} if end and not start else files_at(vault, start), files_at(vault, end)
    edited = set() if end else set(filter(is_memory_path, vault.git.uncommitted()))
    versions = Versions(vault)
    before = versions.load((path, blob) for path, blob in old.items() if path in edited or new.get(path) != blob)
    after = versions.load((path, blob) for path, blob in new.items() if path not in edited and old.get(path) != blob)
    on_disk = filter(None, (version_on_disk(vault, path) for path in sorted(edited)))
    return paired(vault.scope, before.values(), [*after.values(), *on_disk])


def catalogued(store: Store, vault: Vault) -> dict[PathAndBlob, Memory]:
    """The committed files that the catalogue has already parsed and scanned."""
    blobs, edited = files_at(vault, None), vault.git.uncommitted()
    memories = store.memories(EVERYTHING._replace(scopes=(vault.scope,)))
    return {(one.path, blobs[one.path]): one for one in memories if one.path in blobs and one.path not in edited}


def _tips_at(vault: Vault, point: Point) -> list[str]:
    """The commits made by then that no other commit made by then builds on, oldest first."""
    if point.scope == vault.scope:
        return [point.commit]
    tips: list[str] = []
    built_on: set[str] = set()
    drafts = [kept.parents[-1] for kept in set_aside(vault.git) if not point.includes(kept.time)]
    for commit in list_commits(vault.git, "HEAD", *drafts):
        if commit.hash not in built_on:
            if not point.includes(commit.time):
                continue
            tips.append(commit.hash)
        built_on.update(commit.parents)
    return tips[::-1]
