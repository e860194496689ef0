"""The words by which purged memories are recognised elsewhere, and their removal from state, logs and caches."""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memvault.memory.record import Memory
from memvault.system import files, projects
from memvault.team.privacy import pictures_of
from memvault.vault.archive import Archive, plain, strings_in
from memvault.vault.curation.forgotten import ForgottenMarks
from memvault.vault.repository import Vault
from memvault.vault.store import Store

# In bytes. A shorter text is found elsewhere by accident, and a teammate's purge must not wipe out unrelated things.
_SHORTEST_ASKED, _SHORTEST = 10, 20
_OPENING = 40  # characters; a title or a hand-off may cut a text short


class Traces:
    """What gives some memories away. `is_asked` says that this user wants them purged, rather than a teammate."""

    def __init__(self, memories: Iterable[Memory], *, is_asked: bool = False) -> None:
        self.memories = list(memories)
        self.is_asked = is_asked
        self.ids = {memory.id for memory in self.memories}
        self.pictures = {path for memory in self.memories for path in pictures_of(memory)}
        self.texts = {plain(memory.body or memory.title) for memory in self.memories}
        titles = {plain(memory.title.removesuffix("…")) for memory in self.memories}
        shortest = _SHORTEST_ASKED if is_asked else _SHORTEST
        self._pieces = {text for text in self.texts if len(text.encode()) >= shortest}
        self._pieces |= {text[:_OPENING] for text in self.texts | titles if len(text.encode()) >= _SHORTEST}

    def are_in(self, text: str) -> bool:
        """Whether a text holds one of the memories, its opening or its title."""
        return any(map(plain(text).__contains__, self._pieces))

    def are_in_data(self, content: bytes) -> bool:
        """Whether a file or a line holds them, as text or inside JSON."""
        with suppress(ValueError):
            return any(map(self.are_in, strings_in(json.loads(content))))
        return self.are_in(content.decode(errors="replace"))


def stores_that_read(store: Store, vault: Vault) -> list[Store]:
    """The projects that may hold traces of a vault's memories. Every one reads the global vault."""
    others = [None, *projects.records(store.home)] if vault.scope == "global" else []
    return [store, *(Store(store.home, record) for record in others if record != store.record)]


def erase_traces(store: Store, vault: Vault, traces: Traces) -> None:
    """Clear the dialogue archive, the sightings, the caches, and the lines of every log and journal."""
    names = [name.encode() for memory in traces.memories for name in (memory.id, memory.title)]
    for project in stores_that_read(store, vault):
        for memory in traces.memories:
            if trace := memory if traces.is_asked else _own_trace(project, memory):
                ForgottenMarks(project).note(trace)
                Archive(project).erase(trace)
        project.close()
        shutil.rmtree(project.cache, ignore_errors=True)
        for file in filter(_is_made_of_lines, state_files(project)):
            lines = file.read_bytes().splitlines(keepends=True)
            words = names if ".log" in file.suffixes else []
            kept = [line for line in lines if not traces.are_in_data(line) and not any(map(line.__contains__, words))]
            if kept != lines:
                files.write_atomic(file, b"".join(kept))


def state_files(store: Store) -> list[Path]:
    """The files in a project's state. Locks are left out, as closing one would release it."""
    return [file for file in sorted(store.state.rglob("*")) if file.is_file() and file.suffix != ".lock"]


def _is_made_of_lines(file: Path) -> bool:
    return not {".log", ".jsonl", ".md"}.isdisjoint(file.suffixes)


def _own_trace(store: Store, memory: Memory) -> Memory | None:
    """What a teammate's purge may erase here. Their memory could name any conversation, or be one common word."""
    if Archive(store).evidence(memory.id):
        return memory
    return memory._replace(source={}) if Traces([memory]).are_in(memory.body or memory.title) else None
