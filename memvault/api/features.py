"""The wiring of each feature to a project's store. A feature is imported at its first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from memvault.vault.feature import Feature

if TYPE_CHECKING:
    from memvault.agents.setup.facade import Setup
    from memvault.capture.facade import Capture
    from memvault.exchange.facade import Exchange
    from memvault.recall.facade import Recall
    from memvault.site.facade import Site
    from memvault.team.facade import Team
    from memvault.upkeep.facade import Upkeep
    from memvault.vault.guard.facade import Guard
    from memvault.vault.history.facade import History


class Features(Feature):
    """The parts of a `Project` that have methods of their own."""

    @cached_property
    def recall(self) -> "Recall":
        """Blocks of memories for a model to read."""
        from memvault.recall.facade import Recall

        return Recall(self.store)

    @cached_property
    def capture(self) -> "Capture":
        """Turning conversations into memories."""
        from memvault.capture.facade import Capture

        return Capture(self.store, lambda folder, skip: self.exchange.import_(folder, scope="private", skip=skip))

    @cached_property
    def team(self) -> "Team":
        """Reviewing, sharing and syncing."""
        from memvault.team.facade import Team

        return Team(self.store)

    @cached_property
    def guard(self) -> "Guard":
        """Scanning for secrets."""
        from memvault.vault.guard.facade import Guard

        return Guard(self.store)

    @cached_property
    def history(self) -> "History":
        """What changed, when and why."""
        from memvault.vault.history.facade import History

        return History(self.store)

    @cached_property
    def upkeep(self) -> "Upkeep":
        """Verifying, tidying and backing up."""
        from memvault.upkeep.facade import Upkeep

        return Upkeep(self.store)

    @cached_property
    def exchange(self) -> "Exchange":
        """Importing and exporting."""
        from memvault.exchange.facade import Exchange

        return Exchange(self.store)

    @cached_property
    def site(self) -> "Site":
        """The documentation site."""
        from memvault.site.facade import Site

        return Site(self.store)

    @cached_property
    def setup(self) -> "Setup":
        """Installing into agents."""
        from memvault.agents.setup.facade import Setup

        return Setup(self.store.home)
