"""Proposals: branches that were pushed for a pull request, and what their reviewers made of them."""

from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.system.git import Git
from memvault.team.remote import Remote, RemoteBranches
from memvault.vault.history.commits import FileChange, changes_in
from memvault.vault.history.drafts import DRAFTS


class Proposal(NamedTuple):
    """A proposal's commit as it was pushed, and as the remote has it now; None if its branch was deleted."""

    branch: str
    pushed: str
    now: str | None


def open_proposals(remote: Remote, head: str, merged: str | None) -> dict[str, str]:
    """The commit of each other branch of the remote that `head` builds on and that the team's branch lacks."""
    tips = remote.known(f"--merged={head}", *([f"--no-merged={merged}"] if merged else []))
    return {branch: commit for branch, commit in tips.items() if branch not in (remote.branch, "HEAD")}


def fetch_proposals(remote: Remote, branches: RemoteBranches) -> list[Proposal]:
    """How each open proposal stands. What the vault knows of their branches changes only once that is merged."""
    proposals = []
    for branch, pushed in open_proposals(remote, "HEAD", remote.tip()).items():
        now = branches.tips.get(branch)
        proposals.append(Proposal(branch, pushed, now if now in (None, pushed) else remote.peek(branch)))
    return proposals


def net_changes(git: Git, commit: str, *bases: str) -> dict[str, FileChange]:
    """What the commits since `bases` did to each file, taken together."""
    net: dict[str, FileChange] = {}
    for change in reversed(changes_in(git, commit, "--not", *bases)):
        net[change.path] = change._replace(old=net.get(change.path, change).old)
    return net


def has_landed(git: Git, proposed: dict[str, FileChange], commit: str, merged: str) -> bool:
    """Whether the team's branch has taken any of a proposal by a squash or rebase. The rest was then turned down."""
    return any(
        (ours := proposed.get(theirs.path)) and ours.new and (not ours.old or ours.new == theirs.new)
        for theirs in changes_in(git, merged, f"^{commit}")
    )


def tip_to_build_on(remote: Remote, branch: str, branches: RemoteBranches) -> str | None:
    """The commit of the branch for a pull request. One with other people's work is refused, as a push would undo it."""
    tip = branches.tips.get(branch)
    if tip and not any(remote.vault.git.contains(ours, tip) for ours in ("HEAD", DRAFTS)):
        raise InvalidInputError(
            f"the branch {branch} on {remote.label} has commits that aren't here: delete it, or give another name"
        )
    return tip
