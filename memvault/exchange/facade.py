"""Import, export, and what Claude Code's own memory holds. Each part is imported at its first use."""

from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.errors import InvalidInputError
from memvault.exchange import bundle
from memvault.index.filter import EVERYTHING, Filter
from memvault.memory.record import SCOPES
from memvault.system.claude import layers
from memvault.vault.feature import Feature

if TYPE_CHECKING:
    from memvault.exchange.batch import ImportReport
    from memvault.exchange.compiling import Compiled

_ANY = Filter(statuses=())


class Exchange(Feature):
    """Memories to and from files that other tools read and write."""

    def layers(self, folder: str | PathLike[str] | None = None) -> layers.Layers:
        """What Claude Code loads when it is launched in a folder: by default this one, if it is the project's."""
        checkout, here = self.store.checkout, Path.cwd()
        usual = checkout.folder if checkout and not checkout.relative(here) else here
        return layers.find_layers(Path(folder or usual))

    def import_(
        self,
        *paths: str | PathLike[str],
        scope: str | None = None,
        dry_run: bool = False,
        revive: bool = False,
        force: bool = False,
        skip: Collection[Path] = (),
    ) -> "ImportReport":
        """Import files and folders, or with no path all that Claude Code loads for the project.

        Files that the project tracks go to `team`, the user's own CLAUDE.md and rules to `global`, and the rest to
        `private`; our exports keep their scopes. `scope` overrides that. `revive` brings back forgotten memories.
        `force` also imports a file that an unmerged branch has changed, or of which the team has imported a later
        version. Files in `skip` are not read.
        """
        from memvault.exchange.batch import Batch
        from memvault.exchange.importing import import_paths

        if scope is not None:
            _check_choice(scope, "scope", SCOPES)
        batch = Batch(self.store, scope, dry_run=dry_run, revive=revive, force=force)
        import_paths(batch, list(map(Path, paths)), skip)
        return batch.report

    def export(
        self, format: str = "md", filter: Filter = _ANY, ids: Sequence[str] = (), out: str | PathLike[str] | None = None
    ) -> str:
        """Memories as `md`, `json` or `jsonl`, which `import_` reads without loss.

        That is the team's, whatever their status, unless `filter` or `ids` says otherwise. The text is also written to
        `out`, which may be a new file or an earlier export.
        """
        _check_choice(format, "format", bundle.FORMATS)
        store = self.store
        if not ids and not filter.scopes:
            store.require_project()
        wanted = filter._replace(scopes=filter.scopes or ("team",), statuses=filter.statuses or EVERYTHING.statuses)
        chosen = {memory.id: memory for memory in map(store.get, ids)}.values() or store.memories(wanted)
        memories = sorted(chosen, key=lambda memory: (memory.created, memory.id))
        texts = ((memory, store.vault_to_read(memory.scope).read(memory.path)) for memory in memories)
        text = bundle.write_bundle(format, f"Memories of {store.name}" if store.name else "Memories", texts)
        if out:
            bundle.save_bundle(Path(out), text)
        return text

    def compile(
        self, format: str, filter: Filter = _ANY, ids: Sequence[str] = (), out: str | PathLike[str] | None = None
    ) -> list["Compiled"]:
        """Write team memories into the checkout's `rules`, `claude-md` or `agents-md`, inside a marked block.

        Unless chosen by id or type, that is the standing ones which the instruction files don't hold already.
        """
        from memvault.exchange import compiling

        _check_choice(format, "format", compiling.FORMATS)
        self.store.require_project()
        memories = compiling.choose(self.store, format, filter, ids)
        return compiling.write(format, self.store.require_checkout(), memories, Path(out).absolute() if out else None)


def _check_choice(given: str, kind: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise InvalidInputError(f"{given!r} is not a {kind}: use one of {', '.join(choices)}")
