"""Keeping up with the remote's branch, also when it gets another name."""

from memvault.errors import GitError
from memvault.team import plain_git
from memvault.team.address import Address, check_branch
from memvault.team.remote import Remote, RemoteBranches, find_branch, is_shallow, local_settings
from memvault.vault.history.rewinds import rewound
from memvault.vault.repository import Vault

CHOSEN_BRANCH = "memvault.branch"  # a git setting: the branch named at joining, or empty for the remote's default


class GoneError(GitError):
    """The remote no longer has the vault's branch. Pushing it again would split the team."""


def follow(vault: Vault, remote: Remote) -> None:
    """Have the vault's branch, and plain git, follow this branch of the remote."""
    with vault.locked():
        plain_git.configure(vault, remote)
        refspec = f"+refs/heads/{remote.branch}:{remote.tracking_ref}"
        vault.git.run("config", "--local", "--replace-all", "--", f"remote.{remote.name}.fetch", refspec)


def catch_up(vault: Vault, remote: Remote) -> tuple[Remote, RemoteBranches]:
    """Fetch the remote's branch. Gives the remote, which names another branch if that has taken its place."""
    settings = local_settings(vault.git)
    if not any(key.startswith("branch.") and key.endswith(".merge") for key in settings):  # after `git remote add`
        remote = remote._replace(branch=find_branch(vault.git, Address(remote.url))[0])
    branches, known = remote.branches(), remote.tip()
    if known and (successor := _successor(vault, remote, branches, known, settings.get(CHOSEN_BRANCH))):
        old, remote = remote, remote._replace(branch=check_branch(successor))
        with vault.locked():
            if old.branch not in branches.tips:  # a forced push from before the renaming must still be noticed
                for commit in (*rewound(vault.git, old.tracking_ref, "HEAD", known), known):
                    remote.record(remote.branch, commit)
            follow(vault, remote)
            vault.git.run("config", "--local", CHOSEN_BRANCH, "" if successor == branches.default else successor)
            remote.record(old.branch, None)
    elif not known and settings.get(CHOSEN_BRANCH) == "" and branches.default and branches.tips:
        remote = remote._replace(branch=check_branch(branches.default))  # it was empty when this vault joined
        follow(vault, remote)
    elif known and remote.branch not in branches.tips:
        raise GoneError(
            f"{remote.label} no longer has the branch {remote.branch}: run `memvault init --remote URL --branch NAME` "
            "with the one that the team uses now, or with the old name to publish it again"
        )
    elif not remote.unattended:
        with vault.locked():
            plain_git.configure(vault, remote)
    if remote.branch in branches.tips and (branches.tips[remote.branch] != remote.tip() or is_shallow(vault.git)):
        remote.fetch()
    return remote, branches


def _successor(vault: Vault, remote: Remote, branches: RemoteBranches, known: str, chosen: str | None) -> str | None:
    """The branch that has taken the place of ours: a new default one, or the only one that is where ours was."""
    is_gone = remote.branch not in branches.tips
    default = branches.default
    if default and default != remote.branch and not chosen and (is_gone or (chosen == "" and _has_one_branch(vault))):
        tip = remote.peek(default)
        if tip and vault.git.run("merge-base", tip, known, check=False):
            return default
    tracked = (
        vault.git.run("for-each-ref", "--format=%(refname:lstrip=3)", f"refs/remotes/{remote.name}/") if is_gone else ""
    )
    same = [name for name, tip in branches.tips.items() if is_gone and tip == known and name not in tracked.split()]
    return same[0] if len(same) == 1 else None


def _has_one_branch(vault: Vault) -> bool:
    """Someone who works on several branches of a vault has chosen what each one follows."""
    return len(vault.git.run("config", "--local", "--get-regexp", r"^branch\..*\.merge$").splitlines()) == 1
