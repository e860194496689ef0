"""An import from start to end: which paths it takes, and how each is read.

An export of ours, or another vault, comes back file for file (bundle_import.py). Any other Markdown is found
(sources.py), read into drafts (reading.py), stamped (drafting.py) and compared with the last import (updating.py).
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.exchange import bundle, bundle_import
from memvault.exchange.batch import Batch
from memvault.exchange.reading import DocumentReader
from memvault.exchange.sources import Sources, is_conversation, is_markdown, layer_paths, other_paths
from memvault.exchange.updating import import_documents
from memvault.vault.layout import MARKER


def import_paths(batch: Batch, paths: Sequence[Path], skip: Collection[Path]) -> None:
    """Import these paths, or else all that Claude Code loads, and commit."""
    store, chosen, others = batch.store, paths, []
    if not paths:
        folder = store.require_checkout().folder
        chosen = layer_paths(folder)
        others = [name for name in other_paths(folder) if folder / name not in chosen]
    if not chosen:
        example = f", such as {' '.join(others)}" if others else ""
        raise InvalidInputError(
            f"Claude Code has no instructions or memory for this project: give a path to import{example}"
        )
    found = [Sources(path, store.checkout, batch.scope) for path in chosen]
    reader = DocumentReader(store.scanner, skip)
    with batch.committed(", ".join(dict.fromkeys(sources.path.name for sources in found))):
        for sources in found:
            _import(batch, reader, sources, is_named=bool(paths))
    imported = {memory.source.get("file") for _, memory in batch.report.memories}
    if others := [name for name in others if name not in imported]:
        batch.leave_out(", ".join(others), "not loaded by Claude Code, so give the path")


def _import(batch: Batch, reader: DocumentReader, sources: Sources, *, is_named: bool) -> None:
    path = sources.path
    if any(path.is_relative_to(vault.resolve()) for vault in batch.store.paths.values()):
        raise InvalidInputError(f"{path} is in one of this project's vaults: its memories are there already")
    if is_named and (path / MARKER).is_file():
        entries = bundle_import.entries_of_vault(batch, sources)
        return bundle_import.import_entries(batch, path.name, entries, batch.scope or "private")
    if is_named and path.is_file() and bundle.is_bundle(path):
        # An export that came with a clone has no say over the user's own vaults.
        scope = batch.scope or ("team" if sources.is_tracked(path) else None)
        return bundle_import.import_entries(batch, path.name, bundle.read_bundle(path), scope)
    if not path.is_dir() and not (path.is_file() and (is_markdown(path) or path.suffix.lower() == ".txt")):
        advice = "a conversation goes to `memvault ingest`" if is_conversation(path) else "give a .md file or a folder"
        raise InvalidInputError(f"{path.name} is neither Markdown nor an export: {advice}")
    documents = reader.read(sources)
    if is_named and documents and path.is_file() and documents[0].problem:
        raise InvalidInputError(f"{path.name} can't be imported: {batch.store.scanner.redact(documents[0].problem)}")
    return import_documents(batch, sources, documents)
