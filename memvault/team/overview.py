"""How a project stands with its team, as far as this machine knows without asking a remote."""

from contextlib import suppress
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.team import background, pointer
from memvault.team.address import Address
from memvault.team.conflicts import conflicts
from memvault.team.pending import unreviewed
from memvault.team.remote import Remote
from memvault.vault.history.commits import changes_since
from memvault.vault.layout import is_memory_path
from memvault.vault.store import Store


class Overview(NamedTuple):
    """`remotes` and `unpushed` are by scope. `unjoined` is a remote that the checkout names and the vault lacks."""

    remotes: dict[str, str]
    unpushed: dict[str, int]  # memories that were added, changed or forgotten since the last push
    to_review: int
    disputes: int
    unjoined: str | None
    notice: str | None


def overview(store: Store) -> Overview:
    """The remotes, and how much is unpushed, unreviewed or disputed."""
    remotes = remotes_of(store)
    unjoined = None
    with suppress(InvalidInputError):
        unjoined = None if "team" in remotes else suggestion(store)
    return Overview(
        {scope: remote.label for scope, remote in remotes.items()},
        {scope: _unpushed(remote) for scope, remote in remotes.items()},
        len(unreviewed(store)) if store.record else 0,
        len(conflicts(store)),
        str(unjoined) if unjoined else None,
        background.notice(store),
    )


def remotes_of(store: Store) -> dict[str, Remote]:
    """The remote of each vault that has one, by scope."""
    return {scope: remote for scope, vault in store.vaults.items() if (remote := Remote.of(vault))}


def suggestion(store: Store) -> Address | None:
    """The remote that the checkout names."""
    return pointer.read(store.checkout.folder) if store.checkout else None


def _unpushed(remote: Remote) -> int:
    git = remote.vault.git
    committed = changes_since(git, git.merge_base("HEAD", remote.tracking_ref), "HEAD")
    return sum(map(is_memory_path, {change.path for change in committed} | git.uncommitted().keys()))
