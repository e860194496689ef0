"""Giving a vault its remote: an empty repository, one that teammates already use, or a branch of any repository."""

import re
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.system.git import Git
from memvault.team import pointer
from memvault.team.address import Address, check_branch, check_url, is_same_repository
from memvault.team.following import CHOSEN_BRANCH, follow
from memvault.team.incoming import Incoming, check_is_vault, merge_fetched, prepare
from memvault.team.objects import Objects
from memvault.team.purge import cleanup
from memvault.team.remote import Remote
from memvault.vault.history.drafts import FORMER
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_GLOBAL, _PRIVATE = "global", "private/"  # the branches of a personal repository
_ROOT_LENGTH = 8  # of a first commit's hash, in a branch's name


class Joined(NamedTuple):
    """The remote (without credentials), what came from it, and the pointer file if there is a new one to commit."""

    remote: str
    branch: str
    incoming: Incoming
    pointer: Path | None


def join(store: Store, vault: Vault, url: str, branch: str | None) -> Joined:
    """Follow a remote and merge what it holds. Nothing is pushed, and a refused remote changes nothing."""
    address, git = Address(check_url(url), check_branch(branch) if branch else None), vault.git
    prepare(vault)
    old = Remote.of(vault)
    if old and is_same_repository(old.url, address.url) and not branch:
        address = address._replace(branch=git.settings().get(CHOSEN_BRANCH) or None)
    remote, tip = _inspect(store, vault, address)
    remote = remote._replace(name=old.name if old else "origin")
    with vault.locked():
        is_same = old and is_same_repository(old.url, remote.url) and old.branch == remote.branch
        if (former := old and old.tip()) and not (tip and is_same):
            git.run("update-ref", FORMER, former)
        if old and not is_same:
            old.forget_branches()
        remote.record(remote.branch, tip)
        git.configure(CHOSEN_BRANCH, address.branch or "")
        git.run("config", "--local", "--unset-all", f"remote.{remote.name}.pushurl", check=False)
        follow(remote)
        git.configure(f"remote.{remote.name}.tagOpt", "--no-tags")
        git.configure(f"remote.{remote.name}.url", remote.url)  # last, so that a vault never has half a remote
    incoming = merge_fetched(store, remote)
    cleanup.finish(store, vault)
    written = pointer.write(store.checkout.folder, address) if store.checkout and vault.scope == "team" else None
    return Joined(remote.label, remote.branch, incoming, written)


def join_personal(store: Store, url: str | None) -> dict[str, Joined]:
    """Join the global vault and this project's private one to a branch each of the user's own repository."""
    vault = store.vault("global")
    if not url and (known := Remote.of(vault)) and known.branch == _GLOBAL:
        url = known.url
    if not url:
        raise InvalidInputError("this machine has no repository for personal vaults yet: give --personal its URL")
    branches = {"global": _GLOBAL}
    if store.record:
        existing = Remote(vault, check_url(url)).branches().tips
        branches["private"] = _private_branch(store, [name for name in existing if name.startswith(_PRIVATE)])
    return {scope: join(store, store.vault(scope), url, branch) for scope, branch in branches.items()}


def slug(text: str) -> str:
    """A name as part of a branch's."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def _private_branch(store: Store, existing: list[str]) -> str:
    """A project may have another name on another machine, so its branch also bears its first commit."""
    record = store.require_project()
    subfolder = slug(store.checkout.subfolder) if store.checkout else ""
    endings = ["-".join(filter(None, [root[:_ROOT_LENGTH], subfolder])) for root in record.identity]
    name = f"{_PRIVATE}{slug(record.name)}"
    same_code = (branch for branch in existing if branch.endswith(tuple(f"-{ending}" for ending in endings)))
    return next(same_code, name if name in existing or not endings else f"{name}-{endings[0]}")


def _inspect(store: Store, vault: Vault, address: Address) -> tuple[Remote, str | None]:
    """The remote at an address, and its fetched commit if it has one. Refuses one that isn't fit for this vault."""
    remote = Remote(vault, address.url)
    branches = remote.branches()
    remote = remote._replace(branch=check_branch(address.branch or remote.usual_branch(branches)))
    _check_is_not_the_code(store, address, remote, branches.tips.get(remote.branch))
    _check_is_not_another_scope(store, remote)
    tip = remote.peek(remote.branch) if remote.branch in branches.tips else None
    try:
        if tip:
            check_is_vault(Objects(vault), tip, remote.label)
    except InvalidInputError:
        with vault.locked():
            vault.git.run("gc", "--quiet", "--prune=now", check=False)  # drops what was fetched
        raise
    return remote, tip


def _check_is_not_the_code(store: Store, address: Address, remote: Remote, tip: str | None) -> None:
    """The project's own repository may still be empty, or hold only a README, and so pass for a new vault."""
    if not store.checkout or not store.checkout.git_dir:
        return
    code, scope = Git(store.checkout.root), remote.vault.scope
    listing = code.run("config", "--get-regexp", r"^remote\..*\.url$", check=False)
    urls = [str(store.checkout.root), *(line.partition(" ")[2] for line in listing.splitlines())]
    is_own_repository = any(is_same_repository(url, address.url) for url in urls)
    if is_own_repository and scope != "team":
        raise InvalidInputError(
            f"whoever reads this project's code could read your {scope} vault: use another repository"
        )
    is_code_branch = not address.branch or remote.branch == store.checkout.branch
    if (is_own_repository and is_code_branch) or (tip and code.merge_base("HEAD", tip)):
        raise InvalidInputError(
            f"{address} holds this project's code: give memory a branch of its own with `--branch memvault`"
        )


def _check_is_not_another_scope(store: Store, remote: Remote) -> None:
    """Whoever can read one branch of a repository can read them all, so the team's is never a personal one."""
    for scope, other in store.vaults.items():
        theirs = Remote.of(other) if scope != remote.vault.scope else None
        is_shared = "team" in (scope, remote.vault.scope)
        if theirs and is_same_repository(theirs.url, remote.url) and (is_shared or theirs.branch == remote.branch):
            raise InvalidInputError(
                f"{remote.label} is the {scope} vault's remote, and would mix the two: use another repository"
            )
