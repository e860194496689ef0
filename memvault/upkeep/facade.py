"""The Python API for keeping memories true and tidy. Each part is imported at its first use."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.memory.record import Memory
from memvault.system import config
from memvault.vault.feature import Feature

if TYPE_CHECKING:
    from memvault.upkeep.backup import Backup
    from memvault.upkeep.compact import Fold
    from memvault.upkeep.lint import Finding
    from memvault.upkeep.restore import Restored
    from memvault.upkeep.verify import Verdict

COMPACT_AFTER_DAYS = 30


class Upkeep(Feature):
    """Verify, confirm, lint, compact, back up and restore one project's memories."""

    def verify(self, *ids: str, since: str | None = None) -> list["Verdict"]:
        """Compare the citations of these memories, or the project's active ones, with the working tree. Worst first.

        `since` is a git ref: only memories whose cited files or `paths` changed since this branch left it are given.
        The first ten verdicts, or all that were named, say what became of changed code.
        """
        from memvault.upkeep.verify import verify

        return verify(self.store, ids, since)

    def confirm(self, id: str, cites: Sequence[str] = (), *, by_agent: bool = False, origin: str = "confirm") -> Memory:
        """Say that a memory is still true: tie it to its code as that now is, or to `cites` (each FILE:A-B) instead.

        An agent's confirmation of a team memory is written as a private replacement, which is what is returned.
        """
        from memvault.upkeep.verify import anchor_again
        from memvault.vault.curation import changes

        memory = self.store.get(id)
        anchors = anchor_again(self.store, memory, [cites] if isinstance(cites, str) else cites)
        return changes.update(self.store, memory, origin, by_agent=by_agent, cites=anchors)

    def lint(self, *, fix: bool = False) -> list["Finding"]:
        """Duplicates, contradictions, broken links and chains, overdue to-dos and unreadable files.

        `fix` repairs what is safe, in one commit for each vault, and deletes nothing.
        """
        from memvault.upkeep.lint import lint

        return lint(self.store, fix=fix)

    def plan_compaction(self, days: int = COMPACT_AFTER_DAYS, scopes: Iterable[str] = ()) -> list["Fold"]:
        """The hand-offs and finished memories untouched for `days`, by scope and topic. Writes and spends nothing."""
        from memvault.upkeep.compact import plan

        return plan(self.store, days, scopes)

    def compaction_cost(self, folds: Iterable["Fold"]) -> float | None:
        """About how many US dollars the model would charge for a plan; None if the project uses no model."""
        from memvault.upkeep.compact import cost

        return cost(self.store, folds)

    def compact(self, folds: Iterable["Fold"] | None = None, *, use_model: bool = True) -> list["Fold"]:
        """Carry out a plan, or the default one: write its digests and archive their originals, a commit to a vault."""
        from memvault.upkeep.compact import apply

        return apply(self.store, self.plan_compaction() if folds is None else folds, use_model=use_model)

    def backup(self, target: str | PathLike[str] | None = None, *, overwrite: bool = False) -> "Backup":
        """Pack the three vaults, with their history and hand edits, and the state into one file.

        `target` is the file, or a folder for it. The default is `backups` in the home, where no commit can pick it up.
        """
        from memvault.upkeep.backup import backup

        return backup(self.store, Path(target) if target else None, overwrite=overwrite)

    @staticmethod
    def restore(
        archive: str | PathLike[str],
        name: str | None = None,
        *,
        home: str | PathLike[str] | None = None,
        replace: bool = False,
        with_global: bool = True,
    ) -> "Restored":
        """Bring a backup back as the project `name`, or under its own. Open it afterwards with `Project.open`.

        A project of that name that has memories is refused unless `replace` is set, and is then put aside, not deleted.
        The user's global memories only gain those that they lack. No checkout is bound and no remote is set.
        """
        from memvault.upkeep.restore import restore

        root = Path(home).absolute() if home else config.default_home()
        return restore(Path(archive), root, name, replace=replace, with_global=with_global)
