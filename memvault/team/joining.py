"""Giving a vault its remote: an empty repository, one that teammates already use, or a branch of any repository."""

from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.system.git import Git
from memvault.team import pointer
from memvault.team.address import Address, check_branch, check_url, is_same_repository
from memvault.team.following import CHOSEN_BRANCH, follow
from memvault.team.incoming import Incoming, check_is_vault, merge_fetched, prepare
from memvault.team.objects import Objects
from memvault.team.purge import sweeping
from memvault.team.remote import CANDIDATE, Remote, fetch_branch, find_branch, local_settings
from memvault.vault.history.drafts import FORMER
from memvault.vault.repository import Vault
from memvault.vault.store import Store


class Joined(NamedTuple):
    """The remote (without credentials), what came from it, and the pointer file if there is a new one to commit."""

    remote: str
    branch: str
    incoming: Incoming
    pointer: Path | None


def join(store: Store, vault: Vault, url: str, branch: str | None) -> Joined:
    """Follow a remote and merge what it holds. Nothing is pushed, and a refused remote changes nothing."""
    address = Address(check_url(url), check_branch(branch) if branch else None)
    prepare(vault)
    old = Remote.of(vault)
    if old and is_same_repository(old.url, address.url) and not branch:
        address = address._replace(branch=local_settings(vault.git).get(CHOSEN_BRANCH) or None)
    name, tip = find_branch(vault.git, address)
    remote = Remote(vault.git, old.name if old else "origin", address.url, name)
    _check_is_not_the_code(store, address, name, tip, vault.scope)
    _check_is_not_another_scope(store, vault, remote)
    tip = tip and _fetch_candidate(vault, remote)
    with vault.locked():
        is_same = old and is_same_repository(old.url, remote.url) and old.branch == name
        former = old and old.tip()
        if old and not is_same:
            old.forget_branches()
        elif not tip:
            remote.record(name, None)
        if former and not (tip and is_same):
            vault.git.run("update-ref", FORMER, former)
        if tip:
            remote.record(name, tip)
        vault.git.run("update-ref", "-d", CANDIDATE)
        vault.git.run("config", "--local", CHOSEN_BRANCH, address.branch or "")
        vault.git.run("config", "--local", "--unset-all", f"remote.{remote.name}.pushurl", check=False)
        follow(vault, remote)
        # The URL goes last: until it is there the vault has no remote, rather than half of one.
        for key, value in {"tagOpt": "--no-tags", "url": remote.url}.items():
            vault.git.run("config", "--local", "--replace-all", "--", f"remote.{remote.name}.{key}", value)
    incoming = merge_fetched(store, vault, remote)
    sweeping.finish(store, vault)
    written = pointer.write(store.checkout.folder, address) if store.checkout and vault.scope == "team" else None
    return Joined(remote.label, name, incoming, written)


def _fetch_candidate(vault: Vault, remote: Remote) -> str | None:
    tip = fetch_branch(vault.git, remote.url, remote.branch, CANDIDATE, remote.label)
    try:
        with Objects(vault) as objects:
            if tip:
                check_is_vault(objects, tip, remote.label)
    except InvalidInputError:
        with vault.locked():
            vault.git.run("update-ref", "-d", CANDIDATE)
            vault.git.run("gc", "--quiet", "--prune=now", check=False)
        raise
    return tip


def _check_is_not_the_code(store: Store, address: Address, branch: str, tip: str | None, scope: str) -> None:
    """The project's own repository may still be empty, or hold only a README, and so pass for a new vault."""
    if not store.checkout or not store.checkout.git_dir:
        return
    code = Git(store.checkout.root)
    listing = code.run("config", "--get-regexp", r"^remote\..*\.url$", check=False)
    urls = [str(store.checkout.root), *(line.partition(" ")[2] for line in listing.splitlines())]
    is_own_repository = any(is_same_repository(url, address.url) for url in urls)
    if is_own_repository and scope != "team":
        raise InvalidInputError(
            f"whoever reads this project's code could read your {scope} vault: use another repository"
        )
    is_code_branch = not address.branch or branch == store.checkout.branch
    if (is_own_repository and is_code_branch) or (tip and code.run("merge-base", "HEAD", tip, check=False)):
        raise InvalidInputError(
            f"{address} holds this project's code: give memory a branch of its own with `--branch memvault`"
        )


def _check_is_not_another_scope(store: Store, vault: Vault, remote: Remote) -> None:
    """Whoever can read one branch of a repository can read them all, so the team's is never a personal one."""
    for other in store.vaults.values():
        theirs = Remote.of(other) if other.scope != vault.scope else None
        is_shared = "team" in (other.scope, vault.scope)
        if theirs and is_same_repository(theirs.url, remote.url) and (is_shared or theirs.branch == remote.branch):
            raise InvalidInputError(
                f"{remote.label} is the {other.scope} vault's remote, and would mix the two: use another repository"
            )
