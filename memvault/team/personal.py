"""One repository of the user's own for all their machines: a branch for the global vault, and one for each project."""

import re

from memvault.errors import InvalidInputError
from memvault.team.address import check_url, without_credentials
from memvault.team.joining import Joined, join
from memvault.team.remote import Remote, list_branches
from memvault.vault.store import Store

_GLOBAL, _PRIVATE = "global", "private/"
_ROOT_LENGTH = 8


def join_personal(store: Store, url: str | None) -> dict[str, Joined]:
    """Join the global vault and this project's private one. Without a URL, the global vault's is used."""
    vault = store.vault("global")
    known = Remote.of(vault)
    if not url and not (known and known.branch == _GLOBAL):
        raise InvalidInputError("this machine has no repository for personal vaults yet: give --personal its URL")
    url = check_url(url or (known.url if known else ""))
    branches = {"global": _GLOBAL}
    if store.record:
        existing = list_branches(vault.git, url, without_credentials(url)).tips
        branches["private"] = _private_branch(store, [name for name in existing if name.startswith(_PRIVATE)])
    return {scope: join(store, store.vault(scope), url, branch) for scope, branch in branches.items()}


def _private_branch(store: Store, existing: list[str]) -> str:
    """A project may have another name on another machine, so its branch also bears its first commit."""
    record = store.require_project()
    subfolder = _slug(store.checkout.subfolder) if store.checkout else ""
    endings = ["-".join(filter(None, [root[:_ROOT_LENGTH], subfolder])) for root in record.identity]
    name = f"{_PRIVATE}{_slug(record.name)}"
    same_code = (branch for branch in existing if branch.endswith(tuple(f"-{ending}" for ending in endings)))
    return next(same_code, name if name in existing or not endings else f"{name}-{endings[0]}")


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))
