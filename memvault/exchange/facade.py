"""Import, export, and what Claude Code's own memory holds."""

from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.exchange import bundle, bundle_import, compiling
from memvault.exchange.batch import Batch, ImportReport, Skipped
from memvault.exchange.compiling import Compiled
from memvault.exchange.drafting import is_conversation
from memvault.exchange.reading import DocumentReader
from memvault.exchange.sources import Sources, is_markdown, layer_paths, other_paths
from memvault.exchange.updating import import_documents
from memvault.index.filter import EVERYTHING, Filter
from memvault.memory import codec
from memvault.memory.record import SCOPES, Memory
from memvault.memory.standing import with_statuses
from memvault.system.checkout import Checkout
from memvault.system.claude import layers
from memvault.text.clock import now
from memvault.vault.feature import Feature
from memvault.vault.repository import MARKER

_STANDING_TYPES = ("decision", "preference", "gotcha", "fact")
_ANY = Filter(statuses=())


class Exchange(Feature):
    """Memories to and from files that other tools read and write."""

    def layers(self, folder: str | PathLike[str] | None = None) -> layers.Layers:
        """What Claude Code loads when it is launched in a folder: by default this one, if it is the project's."""
        checkout, here = self.store.checkout, Path.cwd()
        return layers.find_layers(
            Path(folder or (checkout.folder if checkout and not checkout.relative(here) else here))
        )

    def import_(
        self,
        *paths: str | PathLike[str],
        scope: str | None = None,
        dry_run: bool = False,
        revive: bool = False,
        force: bool = False,
        skip: Collection[Path] = (),
    ) -> ImportReport:
        """Import files and folders, or with no path all that Claude Code loads for the project.

        Files that the project tracks go to `team`, the user's own CLAUDE.md and rules to `global`, and the rest to
        `private`; our exports keep their scopes. `scope` overrides that. `revive` brings back forgotten memories.
        `force` also imports a file that an unmerged branch has changed, or of which the team has imported a later
        version. Files in `skip` are not read.
        """
        if scope is not None and scope not in SCOPES:
            raise InvalidInputError(f"{scope!r} is not a scope: use one of {', '.join(SCOPES)}")
        chosen, others = [Path(path) for path in paths], []
        if not chosen:
            folder = self.store.require_checkout().folder
            chosen = layer_paths(folder)
            others = [name for name in other_paths(folder) if folder / name not in chosen]
        if not chosen:
            example = f", such as {' '.join(others)}" if others else ""
            raise InvalidInputError(
                f"Claude Code has no instructions or memory for this project: give a path to import{example}"
            )
        found = [Sources(path, self.store.checkout) for path in chosen]
        batch = Batch(self.store, dry_run=dry_run, revive=revive, force=force)
        reader = DocumentReader(self.store.scanner, skip)
        with batch.committed(", ".join(dict.fromkeys(sources.path.name for sources in found))):
            for sources in found:
                self._import(batch, reader, sources, scope, is_named=bool(paths))
        if not dry_run:
            bundle_import.date_files(batch)
        imported = {memory.source.get("file") for _, memory in batch.report.memories}
        if others := [name for name in others if name not in imported]:
            batch.report.left_out.append(Skipped(", ".join(others), "not loaded by Claude Code, so give the path"))
        return batch.report

    def export(self, format: str = "md", filter: Filter = _ANY, ids: Sequence[str] = ()) -> str:
        """Memories as `md`, `json` or `jsonl`, which `import_` reads without loss.

        That is the team's, whatever their status, unless `filter` or `ids` says otherwise.
        """
        if format not in bundle.FORMATS:
            raise InvalidInputError(f"{format!r} is not a format: use one of {', '.join(bundle.FORMATS)}")
        if not ids and not filter.scopes:
            self.store.require_project()
            filter = filter._replace(scopes=("team",))
        memories = sorted(self._chosen(filter, ids), key=lambda memory: (memory.created, memory.id))
        title = f"Memories of {self.store.name}" if self.store.name else "Memories"
        return bundle.write_bundle(format, title, [(memory, self._text(memory)) for memory in memories])

    def compile(
        self, format: str, filter: Filter = _ANY, ids: Sequence[str] = (), out: str | PathLike[str] | None = None
    ) -> list[Compiled]:
        """Write team memories into the checkout's `rules`, `claude-md` or `agents-md`, inside a marked block.

        Unless chosen by id or type, that is the standing ones which the instruction files don't hold already.
        """
        if format not in compiling.FORMATS:
            raise InvalidInputError(f"{format!r} is not a format: use one of {', '.join(compiling.FORMATS)}")
        self.store.require_project()
        checkout = self.store.require_checkout()
        named = [self.store.get(id) for id in ids]
        if foreign := next((memory.id for memory in named if memory.scope in self.store.read_only), None):
            raise InvalidInputError(f"{foreign} is in a vault that this project only reads: export it as md or json")
        if {*filter.scopes, *(memory.scope for memory in named)} - {"team"}:
            raise InvalidInputError("only team memories go into the project's files: run `memvault share` first")
        in_force = self._team_view()
        if ids:
            memories = [memory for memory in in_force if memory.id in {chosen.id for chosen in named}]
            if gone := {memory.id for memory in named} - {memory.id for memory in memories}:
                raise InvalidInputError(f"{min(gone)} is no longer in force, or is disputed: leave it out")
        else:
            wanted = filter._replace(types=filter.types or _STANDING_TYPES, statuses=())
            loaded = _loaded_files(format, checkout)
            memories = [m for m in in_force if wanted.accepts(m) and str(m.source.get("file")) not in loaded]
        if checkout.subfolder:
            memories = [_seen_from(checkout.subfolder, memory) for memory in memories]
        return compiling.compile_memories(format, checkout.folder, memories, Path(out).absolute() if out else None)

    def _import(
        self, batch: Batch, reader: DocumentReader, sources: Sources, scope: str | None, *, is_named: bool
    ) -> None:
        path = sources.path
        if any(path.is_relative_to(vault.resolve()) for vault in self.store.paths.values()):
            raise InvalidInputError(f"{path} is in one of this project's vaults: its memories are there already")
        if is_named and (path / MARKER).is_file():
            entries = bundle_import.entries_of_vault(batch, sources)
            return bundle_import.import_entries(batch, path.name, entries, scope or "private")
        if is_named and path.is_file() and bundle.is_bundle(path):
            # An export that came with a clone has no say over the user's own vaults.
            fixed = "team" if next(iter(sources)).scope == "team" else None
            return bundle_import.import_entries(batch, path.name, bundle.read_bundle(path), scope or fixed)
        if not path.is_dir() and not (path.is_file() and (is_markdown(path) or path.suffix.lower() == ".txt")):
            advice = (
                "a conversation goes to `memvault ingest`" if is_conversation(path) else "give a .md file or a folder"
            )
            raise InvalidInputError(f"{path.name} is neither Markdown nor an export: {advice}")
        documents = reader.read(sources)
        if is_named and documents and path.is_file() and documents[0].problem:
            raise InvalidInputError(f"{path.name} can't be imported: {self.store.scanner.redact(documents[0].problem)}")
        return import_documents(batch, sources, documents, scope)

    def _chosen(self, filter: Filter, ids: Sequence[str]) -> list[Memory]:
        if ids:
            return list({memory.id: memory for memory in map(self.store.get, ids)}.values())
        return self.store.memories(filter._replace(statuses=filter.statuses or EVERYTHING.statuses))

    def _text(self, memory: Memory) -> str:
        return self.store.vault_to_read(memory.scope).read(memory.path)

    def _team_view(self) -> list[Memory]:
        """The memories in force for a teammate, for whom this user's private corrections hide nothing."""
        team = self.store.memories(EVERYTHING._replace(scopes=("team",)))
        stored = (
            m._replace(status=codec.parse(self._text(m), m.path).status) if m.status == "superseded" else m
            for m in team
        )
        return [memory for memory in with_statuses(stored, now()) if memory.status == "active" and not memory.disputed]


def _loaded_files(format: str, checkout: Checkout) -> set[str]:
    """The files that the export's readers load anyway."""
    found = layers.find_layers(checkout.folder).files
    if format == compiling.AGENTS_MD:
        loaded = [checkout.folder / "AGENTS.md", *(file.file for file in found if file.file.name == "AGENTS.md")]
    else:
        loaded = [file.file for file in found if file.when != layers.NEVER]
    return {file.relative_to(checkout.root).as_posix() for file in loaded if file.is_relative_to(checkout.root)}


def _seen_from(subfolder: str, memory: Memory) -> Memory:
    """A subfolder's rules give their paths and packages from there."""
    *paths, package = (path.removeprefix(f"{subfolder}/") for path in (*memory.paths, memory.origin("package")))
    source = {**memory.source, "package": "" if memory.origin("package") == subfolder else package}
    return memory._replace(paths=tuple(paths), source=source)
