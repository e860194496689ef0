"""`project.team`: reviewing, sharing, syncing and settling disagreements."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.record import Memory
from memvault.store import Store
from memvault.team import background, conflicts, incoming, joining, pointer, purge, resolving, sharing, syncing
from memvault.team.address import Address, check_branch
from memvault.team.conflicts import Conflict
from memvault.team.joining import Joined
from memvault.team.remote import Remote
from memvault.team.sharing import Offer
from memvault.team.syncing import Confirm, OnMerge, Synced, SyncError
from memvault.vault import WORKFLOW, Vault, template_folder

if TYPE_CHECKING:
    from memvault.archive import Evidence


class Team:
    """Memory shared over git. Only `sync` and `forget_for_good` push, and only when `confirm` agrees."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def join(self, url: str, branch: str | None = None, scope: str = "team") -> Joined:
        """Give a vault its remote and merge what that holds. `sync` then publishes what is here.

        For the team vault, an https or ssh remote is also written to `.memvault.toml` in the checkout.
        """
        return joining.join(self.store, self.store.vault(scope), url, branch)

    def suggested_remote(self) -> Address | None:
        """The remote that the checkout suggests, unless the team vault has one. Show it and ask before joining.

        Raises InvalidInputError if the suggestion is broken, or is not an https or ssh address.
        """
        if self.store.checkout is None or "team" in self.remotes():
            return None
        return pointer.read(self.store.checkout.folder)

    def add_workflow(self) -> None:
        """Give the team vault the GitHub Actions workflow that scans and lints it and builds its site."""
        with self.store.vault("team").change("Add the workflow for GitHub Actions", "init") as change:
            change.write(WORKFLOW, (template_folder() / WORKFLOW).read_text(encoding="utf-8"))

    def remotes(self) -> dict[str, Address]:
        """The vaults that have a remote, by scope. The URLs hold no credentials."""
        return {vault.scope: Address(remote.label, remote.branch) for vault, remote in self._followed()}

    def sync(
        self,
        confirm: Confirm | bool = False,
        *,
        scopes: Sequence[str] = (),
        branch: str | None = None,
        on_merge: OnMerge = lambda scope, incoming: None,
    ) -> list[Synced]:
        """Commit hand edits, fetch and merge, in every vault that has a remote or in those of `scopes`.

        What is about to leave is passed to `confirm`, and pushed only if that gives True. With `branch`, the team
        vault alone is synced, and pushed to that branch for a pull request; "" names one after the user.
        `on_merge` is told what arrived, before any question.
        If a vault fails the others are still synced, and the SyncError raised at the end has all `results`.
        """
        if branch is not None:
            scopes = scopes or ["team"]
            branch = check_branch(branch or syncing.personal_branch(self.store.vault(scopes[0])))
        decide: Confirm = (lambda outgoing: confirm) if isinstance(confirm, bool) else confirm
        results = []
        for vault in [self.store.vault(scope) for scope in scopes] or filter(Vault.exists, self.store.vaults.values()):
            if remote := Remote.of(vault):
                try:
                    results.append(syncing.sync(self.store, vault, remote, decide, on_merge, branch))
                except MemvaultError as error:
                    results.append(Synced(vault.scope, remote.label, error=str(error)))
            else:
                incoming.prepare(vault)
        if not results:
            if not scopes:
                self.store.require_project()
            option = f" --scope {scopes[0]}" if scopes and scopes[0] != "team" else ""
            raise InvalidInputError(f"there is no remote to sync with: run `memvault init --remote URL{option}`")
        if any(result.error for result in results):
            raise SyncError(results)
        return results

    def fetch(self) -> None:
        """Fetch without prompting, and merge what is clean. What isn't is left for `sync`, and shows in `notice`."""
        for vault, remote in self._followed():
            syncing.fetch_unattended(self.store, vault, remote)

    def fetch_in_background(self) -> None:
        """Run `fetch` in a process of its own."""
        background.fetch_in_background(self.store)

    def notice(self) -> str | None:
        """What the user should know about the last `fetch`, if anything."""
        return background.notice(self.store)

    def unreviewed(self) -> list[Memory]:
        """The private memories that agents saved and nobody has yet shared or kept private, oldest first."""
        return sharing.unreviewed(self.store)

    def evidence(self, id: str) -> "Evidence | None":
        """The words that a memory was drawn from, if it was captured on this machine."""
        from memvault.archive import Archive

        return Archive(self.store).evidence(self.store.get(id).id)

    def offer(self, id: str) -> Offer:
        """What sharing a private memory would do, and any reasons to look at it first."""
        return sharing.offer(self.store, self.store.get(id))

    def share(self, *ids: str, force: bool = False) -> list[Offer]:
        """Move private memories to the team vault: all, or none if one has concerns and `force` isn't set."""
        return sharing.share(self.store, ids, force=force)

    def keep_private(self, id: str) -> None:
        """Take a memory, and whatever later replaces it, out of review."""
        sharing.keep_private(self.store, self.store.get(id))

    def conflicts(self) -> list[Conflict]:
        """The open disagreements."""
        return conflicts.conflicts(self.store)

    def resolve(self, side: str, *, both: bool = False, text: str | None = None) -> Conflict:
        """Settle a disagreement for the side with this id (or path, for a file that is no memory).

        `text` replaces that side's body. With `both`, all sides stay as separate memories.
        """
        return resolving.resolve(self.store, side, both=both, text=text)

    def purgeable(self, id: str) -> str:
        """The whole id of a memory that can be purged: one that is present, forgotten, or held back for a secret."""
        return purge.purgeable(self.store, id)

    def forget_for_good(self, ids: Sequence[str], confirm: Callable[[str], bool]) -> list[purge.Purged]:
        """Erase memories from history too. `confirm` gets a remote's name, and says whether to force a push to it."""
        return purge.forget_for_good(self.store, ids, confirm)

    def _followed(self) -> list[tuple[Vault, Remote]]:
        return [(vault, remote) for vault in self.store.vaults.values() if (remote := Remote.of(vault))]
