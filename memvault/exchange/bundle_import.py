"""Put the memories of one of our own exports back, file for file."""

import os
from collections.abc import Sequence
from pathlib import PurePosixPath

from memvault.errors import InvalidInputError
from memvault.exchange.batch import ADDED, FORGOTTEN, KEPT, UNCHANGED, UPDATED, Batch
from memvault.exchange.bundle import BundleEntry
from memvault.exchange.reading import modified, read_markdown
from memvault.exchange.sources import Sources
from memvault.memory import codec
from memvault.memory.record import Memory, derived_id
from memvault.vault.layout import is_memory_path


def import_entries(batch: Batch, name: str, entries: Sequence[BundleEntry], scope: str | None) -> None:
    """Add the memories that are missing, and update those of which the export has a later version."""
    for entry in entries:
        memory, text = entry.memory, batch.store.scanner.redact(entry.text)
        if text != entry.text:
            batch.report.redacted[name] += text.count("[REDACTED:") - entry.text.count("[REDACTED:")
            memory = codec.parse(text, memory.path, memory.scope)
        is_dated = bool(memory.created)
        id = memory.id if memory.path or codec.has_value(text, "id") else derived_id(text)
        memory = memory._replace(id=id, scope=scope or memory.scope, created=memory.created or entry.created)
        old = batch.known.get(id)
        if memory.stop and not (old and old.stop):  # only a person makes a memory refuse commands
            memory, text = memory._replace(stop=False), codec.revise(text, stop=False)
            batch.leave_out(f"`stop` of {id}", "set it with `memvault edit` if you want it")
        if old:
            _compare(batch, old, memory, text)
        elif batch.was_forgotten(memory):
            batch.note(FORGOTTEN, memory)
        else:
            written = _write(batch, memory._replace(path=_free_path(batch, memory)), text, ADDED)
            batch.undated += [written] if written.created and not is_dated else []


def entries_of_vault(batch: Batch, sources: Sources) -> list[BundleEntry]:
    """The memories in another vault's folder, which is as good as an export of it."""
    entries = []
    for source in sources:
        path = source.file.relative_to(sources.path).as_posix()
        if is_memory_path(path) and sources.may_read(source.file):
            try:
                text = read_markdown(source.file)
                entries.append(BundleEntry(codec.parse(text, path), text, modified(source.file)))
            except InvalidInputError as error:
                batch.skip(path, str(error))
    return entries


def _compare(batch: Batch, old: Memory, memory: Memory, text: str) -> None:
    """A hand edit leaves no `updated`, so the copy here wins unless the export is plainly later."""
    is_from_this_import = not os.path.exists(old.file)
    here = text if is_from_this_import else batch.store.vaults[old.scope].read(old.path)
    if here == text or codec.revise(here, id="") == codec.revise(text, id=""):
        batch.note(UNCHANGED, old)
    elif memory.updated > old.updated and (old.scope != "team" or memory.scope == "team"):
        _write(batch, memory._replace(scope=old.scope, path=old.path), text, UPDATED)
    else:
        batch.note(KEPT, old)


def _free_path(batch: Batch, memory: Memory) -> str:
    """The path that it had, if that is a safe and vacant one."""
    change, path = batch.change(memory.scope), memory.path
    is_plain = is_memory_path(path) and PurePosixPath(path).as_posix() == path and path.isprintable()
    if not is_plain or "\\" in path or batch.store.scanner.scan(path):
        return codec.file_name(memory)
    return codec.file_name(memory) if path in change.texts or os.path.lexists(f"{change.vault.path}/{path}") else path


def _write(batch: Batch, memory: Memory, text: str, outcome: str) -> Memory:
    if not codec.has_value(text, "id") and codec.parse(text, memory.path, memory.scope).id != memory.id:
        text = codec.revise(text, id=memory.id)  # it was derived from the old place
    change = batch.change(memory.scope)
    change.write(memory.path, text, memory.id)
    return batch.note(outcome, memory._replace(file=str(change.vault.path / memory.path)))
