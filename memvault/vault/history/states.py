"""What the vaults held at a date or a commit."""

from collections.abc import Mapping
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.memory.dates import read_moment
from memvault.vault.history.commits import commit_at, empty_tree, read_changes, read_outlines
from memvault.vault.history.drafts import set_aside
from memvault.vault.history.versions import Version, Versions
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
        if "\0" not in ref and (commit := commit_at(vaults[scope].git, ref.strip())):
            return vaults[scope], commit
    return None


def point_of(vaults: Mapping[str, Vault], when: str, *, starting: bool = False) -> Point:
    """The point that a ref, a date or a span such as "2w" names."""
    if found := find_commit(vaults, when):
        vault, commit = found
        return Point(next(read_outlines(vault.git, "--no-walk", commit)).time, vault.scope, commit)
    try:
        return Point(read_moment(when), before=starting)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error}, or name a commit that `memvault log` shows") from None


def files_at(vault: Vault, point: Point | None) -> dict[str, str]:
    """The blob id of each memory file at a point; without one, at HEAD."""
    git = vault.git
    tips = _tips_at(vault, point) if point else ["HEAD"]
    if not tips:
        return {}
    changes = read_changes(git, empty_tree(git), tips[0])
    for tip in tips[1:]:  # clones had worked apart and not yet merged: all that they had written counts
        base = git.run("merge-base", tips[0], tip, check=False) or empty_tree(git)
        changes += read_changes(git, base, tip)
    latest = {change.path: change.new for change in changes if change.is_memory}
    return {path: blob for path, blob in latest.items() if blob}


def indexed_versions(store: Store, vault: Vault) -> Versions:
    """The committed files that the catalogue has already read and scanned, without their text."""
    blobs, edited = files_at(vault, None), vault.git.uncommitted()
    memories = store.memories(EVERYTHING._replace(scopes=(vault.scope,)))
    same = (memory for memory in memories if memory.path in blobs and memory.path not in edited)
    return {(memory.path, blobs[memory.path]): Version(memory.path, "", memory, True) for memory in same}


def _tips_at(vault: Vault, point: Point) -> list[str]:
    """The commits made by then that no other commit made by then builds on, oldest first."""
    if point.scope == vault.scope:
        return [point.commit]
    tips, built_on = [], set()
    drafts = [kept.parents[-1] for kept in set_aside(vault.git) if not point.includes(kept.time)]
    for commit in read_outlines(vault.git, "HEAD", *drafts):
        if commit.hash not in built_on:
            if not point.includes(commit.time):
                continue
            tips.append(commit.hash)
        built_on.update(commit.parents)
    return tips[::-1]
