"""How a project stands with its team, as far as this machine knows without asking a remote."""

from contextlib import suppress
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.team import background, pointer
from memvault.team.address import Address
from memvault.team.conflicts import conflicts
from memvault.team.pending import unreviewed
from memvault.team.remote import Remote
from memvault.vault.history.commits import empty_tree, read_changes
from memvault.vault.repository import Vault, is_memory_path
from memvault.vault.store import Store


class Standing(NamedTuple):
    """`remotes` and `unpushed` are by scope. `unjoined` is a remote that the checkout names and the vault lacks."""

    remotes: dict[str, str]
    unpushed: dict[str, int]  # memories that were added, changed or forgotten since the last push
    to_review: int
    disputes: int
    unjoined: str | None
    notice: str | None


def standing(store: Store) -> Standing:
    """The answers to a team's questions."""
    remotes = {vault: remote for vault in store.vaults.values() if (remote := Remote.of(vault))}
    labels = {vault.scope: remote.label for vault, remote in remotes.items()}
    unjoined = None
    with suppress(InvalidInputError):
        unjoined = None if "team" in labels else suggestion(store)
    return Standing(
        labels,
        {vault.scope: _unpushed(vault, remote) for vault, remote in remotes.items()},
        len(unreviewed(store)) if store.record else 0,
        len(conflicts(store)),
        str(unjoined) if unjoined else None,
        background.notice(store),
    )


def suggestion(store: Store) -> Address | None:
    """The remote that the checkout names."""
    return pointer.read(store.checkout.folder) if store.checkout else None


def _unpushed(vault: Vault, remote: Remote) -> int:
    base = vault.git.run("merge-base", "HEAD", remote.tracking_ref, check=False) or empty_tree(vault.git)
    paths = {change.path for change in read_changes(vault.git, base, "HEAD")} | vault.git.uncommitted().keys()
    return sum(map(is_memory_path, paths))
