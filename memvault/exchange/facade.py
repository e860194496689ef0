"""Import, export, and what Claude Code's own memory holds."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from memvault.claude import layers
from memvault.errors import InvalidInputError
from memvault.exchange import bundle, compiling, restoring
from memvault.exchange.batch import Batch, ImportReport
from memvault.exchange.compiling import Compiled
from memvault.exchange.importing import import_documents
from memvault.exchange.reading import Reader
from memvault.exchange.sources import SUFFIXES, Sources, layer_paths
from memvault.index.filter import EVERYTHING, Filter
from memvault.memory import codec
from memvault.memory.record import SCOPES, Memory, now
from memvault.store import Store
from memvault.vault import MARKER

_STANDING_TYPES = ("decision", "preference", "gotcha", "fact")
_ANY = Filter(statuses=())


class Exchange:
    """Memories to and from files that other tools read and write."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def layers(self, folder: str | PathLike[str] | None = None) -> layers.Layers:
        """What Claude Code loads when it is launched in a folder: by default this one, if it is the project's."""
        checkout, here = self._store.checkout, Path.cwd()
        return layers.find_layers(Path(folder or (checkout.root if checkout and not checkout.relative(here) else here)))

    def import_(
        self, *paths: str | PathLike[str], scope: str | None = None, dry_run: bool = False, revive: bool = False
    ) -> ImportReport:
        """Import files and folders, or with no path all that Claude Code loads for the project.

        Files that the project tracks go to `team`, the user's own CLAUDE.md and rules to `global`, and the rest to
        `private`; our exports keep their scopes. `scope` overrides that. `revive` brings back forgotten memories.
        """
        if scope is not None and scope not in SCOPES:
            raise InvalidInputError(f"{scope!r} is not a scope: use one of {', '.join(SCOPES)}")
        chosen = [Path(path) for path in paths] or layer_paths(self._store.require_checkout().root)
        if not chosen:
            raise InvalidInputError("Claude Code has no instructions or memory for this project: give a path to import")
        found = [Sources(path, self._store.checkout) for path in chosen]
        batch, reader = Batch(self._store, dry_run=dry_run, revive=revive), Reader(self._store.scanner)
        with batch.committed(", ".join(dict.fromkeys(sources.path.name for sources in found))):
            for sources in found:
                self._import(batch, reader, sources, scope, is_named=bool(paths))
        if not dry_run:
            restoring.date_files(batch)
        return batch.report

    def export(self, format: str = "md", filter: Filter = _ANY, ids: Sequence[str] = ()) -> str:
        """Memories as `md`, `json` or `jsonl`, which `import_` reads without loss.

        That is the team's, whatever their status, unless `filter` or `ids` says otherwise.
        """
        if format not in bundle.FORMATS:
            raise InvalidInputError(f"{format!r} is not a format: use one of {', '.join(bundle.FORMATS)}")
        if not ids and not filter.scopes:
            self._store.require_project()
            filter = filter._replace(scopes=("team",))
        memories = sorted(self._chosen(filter, ids), key=lambda memory: (memory.created, memory.id))
        title = f"Memories of {self._store.name}" if self._store.name else "Memories"
        return bundle.write_bundle(format, title, [(memory, self._text(memory)) for memory in memories])

    def compile(
        self, format: str, filter: Filter = _ANY, ids: Sequence[str] = (), out: str | PathLike[str] | None = None
    ) -> list[Compiled]:
        """Write team memories into the checkout's `rules`, `claude-md` or `agents-md`, inside a marked block.

        Unless chosen by id or type, that is the standing ones which the instruction files don't hold already.
        """
        if format not in compiling.FORMATS:
            raise InvalidInputError(f"{format!r} is not a format: use one of {', '.join(compiling.FORMATS)}")
        self._store.require_project()
        root = self._store.require_checkout().root
        named = [self._store.get(id) for id in ids]
        if {*filter.scopes, *(memory.scope for memory in named)} - {"team"}:
            raise InvalidInputError("only team memories go into the project's files: run `memvault share` first")
        in_force = self._team_view()
        if ids:
            memories = [memory for memory in in_force if memory.id in {chosen.id for chosen in named}]
            if gone := {memory.id for memory in named} - {memory.id for memory in memories}:
                raise InvalidInputError(f"{min(gone)} is no longer in force, or is disputed: leave it out")
        else:
            wanted = filter._replace(types=filter.types or _STANDING_TYPES, statuses=())
            loaded = self._loaded_files(format, root)
            memories = [m for m in in_force if wanted.accepts(m) and str(m.source.get("file")) not in loaded]
        return compiling.compile_memories(format, root, memories, Path(out).absolute() if out else None)

    def _import(self, batch: Batch, reader: Reader, sources: Sources, scope: str | None, *, is_named: bool) -> None:
        path = sources.path
        if any(path.is_relative_to(vault.resolve()) for vault in self._store.paths.values()):
            raise InvalidInputError(f"{path} is in one of this project's vaults: its memories are there already")
        if is_named and (path / MARKER).is_file():
            entries = restoring.entries_of_vault(batch, sources)
            return restoring.import_entries(batch, path.name, entries, scope or "private")
        if is_named and path.is_file() and bundle.is_bundle(path):
            # An export that came with a clone has no say over the user's own vaults.
            fixed = "team" if next(iter(sources)).scope == "team" else None
            return restoring.import_entries(batch, path.name, bundle.read_bundle(path), scope or fixed)
        if not path.is_dir() and not (path.is_file() and path.name.lower().endswith((*SUFFIXES, ".txt"))):
            raise InvalidInputError(f"{path.name} is neither Markdown nor an export: give a .md file or a folder")
        documents = reader.read(sources)
        if is_named and documents and path.is_file() and documents[0].problem:
            raise InvalidInputError(
                f"{path.name} can't be imported: {self._store.scanner.redact(documents[0].problem)}"
            )
        return import_documents(batch, sources.identity, documents, scope)

    def _chosen(self, filter: Filter, ids: Sequence[str]) -> list[Memory]:
        if ids:
            with self._store.steady():
                return list({memory.id: memory for memory in map(self._store.get, ids)}.values())
        return self._store.memories(filter._replace(statuses=filter.statuses or EVERYTHING.statuses))

    def _text(self, memory: Memory) -> str:
        return self._store.vaults[memory.scope].read(memory.path)

    def _team_view(self) -> list[Memory]:
        """The memories in force for a teammate, for whom this user's private corrections hide nothing."""
        team = self._store.memories(EVERYTHING._replace(scopes=("team",)))
        replaced = {id for memory in team for id in memory.supersedes if id != memory.id}
        hidden_here = [memory for memory in team if memory.status == "superseded" and memory.id not in replaced]
        stored = [memory for memory in hidden_here if codec.parse(self._text(memory), memory.path).status == "active"]
        unexpired = [
            memory for memory in stored if not memory.expires or memory.expires >= now()[: len(memory.expires)]
        ]
        active = [memory for memory in team if memory.status == "active"]
        return [memory for memory in (*active, *unexpired) if not memory.disputed]

    def _loaded_files(self, format: str, root: Path) -> set[str]:
        """The files that the export's readers load anyway."""
        found = [file for file in layers.find_layers(root).files if file.file.is_relative_to(root)]
        if format == compiling.AGENTS_MD:
            found = [file for file in found if file.file.name == "AGENTS.md"]
            return {"AGENTS.md", *(file.file.relative_to(root).as_posix() for file in found)}
        return {file.file.relative_to(root).as_posix() for file in found if file.when != layers.NEVER}
