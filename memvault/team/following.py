"""Keeping up with the remote's branch, also when it gets another name."""

from memvault.errors import GitError
from memvault.team import plain_git
from memvault.team.address import check_branch
from memvault.team.remote import Remote, RemoteBranches
from memvault.vault.history.rewinds import rewound

# A git setting: the branch that was named at joining, or empty for the remote's default. A plain clone lacks it.
CHOSEN_BRANCH = "memvault.branch"


class GoneError(GitError):
    """The remote no longer has the vault's branch. Pushing it again would split the team."""


def follow(remote: Remote) -> None:
    """Have the vault's branch, and plain git, follow this branch of the remote."""
    with remote.vault.locked():
        plain_git.configure(remote)
        remote.vault.git.configure(f"remote.{remote.name}.fetch", f"+refs/heads/{remote.branch}:{remote.tracking_ref}")


def catch_up(remote: Remote) -> tuple[Remote, RemoteBranches]:
    """Fetch the remote's branch. Gives the remote, which names another branch if that has taken its place."""
    vault, branches, settings = remote.vault, remote.branches(), remote.vault.git.settings()
    upstreams = sum(key.startswith("branch.") and key.endswith(".merge") for key in settings)
    if not upstreams:  # as after `git remote add`
        remote = remote._replace(branch=remote.usual_branch(branches))
    known, chosen = remote.tip(), settings.get(CHOSEN_BRANCH)
    is_gone = remote.branch not in branches.tips
    # Someone who works on several branches of a vault has chosen what each one follows.
    wants_default = not chosen if is_gone else chosen == "" and upstreams == 1
    if known and (successor := _successor(remote, branches, known, wants_default)):
        old, remote = remote, remote._replace(branch=check_branch(successor))
        with vault.locked():
            if is_gone:  # a forced push from before the renaming must still be noticed
                for commit in (*rewound(vault.git, old.tracking_ref, "HEAD", known), known):
                    remote.record(remote.branch, commit)
            follow(remote)
            vault.git.configure(CHOSEN_BRANCH, "" if successor == branches.default else successor)
            remote.record(old.branch, None)
    elif not known and chosen == "" and branches.default and branches.tips:
        remote = remote._replace(branch=check_branch(branches.default))  # it was empty when this vault joined
        follow(remote)
    elif known and is_gone:
        raise GoneError(
            f"{remote.label} no longer has the branch {remote.branch}: run `memvault init --remote URL --branch NAME` "
            "with the one that the team uses now, or with the old name to publish it again"
        )
    elif not remote.unattended:
        with vault.locked():
            plain_git.configure(remote)
    if remote.branch in branches.tips and (branches.tips[remote.branch] != remote.tip() or vault.git.is_shallow):
        remote.fetch()
    return remote, branches


def _successor(remote: Remote, branches: RemoteBranches, known: str, wants_default: bool) -> str | None:
    """The branch that has taken the place of ours: a new default one, or the only one that is where ours was."""
    if wants_default and branches.default and branches.default != remote.branch:
        tip = remote.peek(branches.default)
        if tip and remote.vault.git.merge_base(tip, known):
            return branches.default
    if remote.branch in branches.tips:
        return None
    same = {name for name, tip in branches.tips.items() if tip == known} - remote.known().keys()
    return same.pop() if len(same) == 1 else None
