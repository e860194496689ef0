"""`project.team`: reviewing, sharing, syncing and settling disagreements."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.team import background, conflicts, offers, pending, resolving, sharing
from memvault.team.address import Address
from memvault.team.conflicts import Conflict
from memvault.team.offers import Offer, Selection
from memvault.team.overview import Overview, overview, remotes_of, suggestion
from memvault.vault.archive import Archive, Evidence, Said
from memvault.vault.feature import Feature
from memvault.vault.layout import WORKFLOW, template_folder

if TYPE_CHECKING:  # syncing, joining and purging are imported where they are used, so that a review starts quickly
    from memvault.team.joining import Joined
    from memvault.team.purge.erasing import Purged
    from memvault.team.syncing import Confirm, OnMerge, Synced


class Team(Feature):
    """Memory shared over git. Only `sync` and `forget_for_good` push the team vault, if `confirm` agrees."""

    def join(self, url: str, branch: str | None = None, scope: str = "team") -> "Joined":
        """Give a vault its remote and merge what that holds. `sync` then publishes what is here.

        For the team vault, an https or ssh remote is also written to `.memvault.toml` in the checkout.
        """
        from memvault.team.joining import join

        return join(self.store, self.store.vault(scope), url, branch)

    def join_personal(self, url: str | None = None) -> dict[str, "Joined"]:
        """Join the global and private vaults to one repository of the user's own. By default, the one in use."""
        from memvault.team.joining import join_personal

        return join_personal(self.store, url)

    def overview(self) -> Overview:
        """The remotes, and how much is unpushed, unreviewed or disputed. Asks no remote."""
        return overview(self.store)

    def suggested_remote(self) -> Address | None:
        """The remote that the checkout suggests, unless the team vault has one. Show it and ask before joining.

        Raises InvalidInputError if the suggestion is broken, or is not an https or ssh address.
        """
        return None if "team" in self.remotes() else suggestion(self.store)

    def add_workflow(self) -> None:
        """Give the team vault the GitHub Actions workflow that scans and lints it and builds its site."""
        with self.store.vault("team").change("Add the workflow for GitHub Actions", "init") as change:
            change.write(WORKFLOW, (template_folder() / WORKFLOW).read_text(encoding="utf-8"))

    def remotes(self) -> dict[str, Address]:
        """The vaults that have a remote, by scope. The URLs hold no credentials."""
        return {scope: Address(remote.label, remote.branch) for scope, remote in remotes_of(self.store).items()}

    def sync(
        self,
        confirm: "Confirm | bool" = False,
        *,
        scopes: Sequence[str] = (),
        branch: str | None = None,
        on_merge: "OnMerge" = lambda scope, incoming: None,
    ) -> list["Synced"]:
        """Commit hand edits, fetch and merge, in every vault that has a remote or in those of `scopes`.

        What is about to leave is passed to `confirm`, and pushed only if that gives True. With `branch`, the team
        vault alone is synced, and pushed to that branch for a pull request; "" names one after the user.
        `on_merge` is told what arrived, before any question.
        If a vault fails the others are still synced, and the SyncError raised at the end has all `results`.
        """
        from memvault.team.syncing import sync

        return sync(self.store, confirm if callable(confirm) else lambda outgoing: confirm, scopes, branch, on_merge)

    def fetch(self) -> None:
        """Fetch without prompting, and merge what is clean. What isn't is left for `sync`, and shows in `notice`.

        With `sync.personal`, the private and global vaults are also pushed.
        """
        self._sync_unattended("private", "team", "global")

    def sync_personal(self) -> None:
        """With `sync.personal`, do what `fetch` does for the private and global vaults alone."""
        if self.store.settings.push_personal:
            self._sync_unattended("private", "global")

    def fetch_in_background(self) -> None:
        """Run `fetch` in a process of its own."""
        background.fetch_in_background(self.store)

    def notice(self) -> str | None:
        """What the user should know about the last `fetch`, if anything."""
        return background.notice(self.store)

    def unreviewed(self) -> list[Memory]:
        """The private memories that agents saved and nobody has yet shared or kept private, oldest first."""
        self.store.require_project()
        return pending.unreviewed(self.store)

    def evidence(self, id: str) -> Evidence | None:
        """The words that a memory was drawn from, if it was captured on this machine."""
        return Archive(self.store).evidence(self.store.get(id).id)

    def exchange(self, id: str) -> list[Said]:
        """The turns around the one that a memory was drawn from, if it was captured on this machine."""
        return Archive(self.store).exchange(self.store.get(id).id)

    def offers(self) -> list[Offer]:
        """The `offer` of each unreviewed memory."""
        return offers.offers_for(self.store, self.unreviewed())

    def select(self, filter: Filter, *, force: bool = False) -> Selection:
        """The unreviewed memories that pass a filter and may be shared in bulk, and why the others may not."""
        return offers.select(self.store, filter, force=force)

    def describe(self, offer: Offer) -> str:
        """An offer in plain text: what the team would get, and the words it was drawn from."""
        return offers.describe(self.store, offer)

    def offer(self, id: str) -> Offer:
        """What sharing a private memory would do, and any reasons to look at it first."""
        return offers.offers_for(self.store, [self.store.get(id)])[0]

    def share(self, *ids: str, force: bool = False) -> list[Offer]:
        """Move private memories to the team vault: all, or none if one has concerns and `force` isn't set."""
        return sharing.share(self.store, ids, force=force)

    def keep_private(self, id: str) -> None:
        """Take a memory, and whatever later replaces it, out of review."""
        sharing.keep_private(self.store, self.store.get(id))

    def conflicts(self) -> list[Conflict]:
        """The open disagreements."""
        return conflicts.conflicts(self.store)

    def describe_sides(self, conflict: Conflict) -> list[tuple[str, str, str]]:
        """Each side's id or path, who wrote it or forgot the memory, and its text with the keys that differ."""
        return resolving.describe_sides(self.store, conflict)

    def resolve(self, side: str, *, both: bool = False, text: str | None = None) -> Conflict:
        """Settle a disagreement for the side with this id (or path, for a file that is no memory).

        `text` replaces that side's body. With `both`, all sides stay as separate memories.
        """
        return resolving.resolve(self.store, side, both=both, text=text)

    def purgeable(self, id: str) -> str:
        """The whole id of a memory that can be purged: one that is present, forgotten, or held back for a secret."""
        from memvault.team.purge.erasing import purgeable

        return purgeable(self.store, id)

    def forget_for_good(self, ids: Sequence[str], confirm: Callable[[str], bool]) -> list["Purged"]:
        """Erase memories from history too. `confirm` gets a remote's name, and says whether to force a push to it."""
        from memvault.team.purge.erasing import forget_for_good

        return forget_for_good(self.store, ids, confirm)

    def _sync_unattended(self, *scopes: str) -> None:
        from memvault.team.syncing import sync_unattended

        for scope, remote in remotes_of(self.store).items():
            if scope in scopes:
                sync_unattended(self.store, remote)
