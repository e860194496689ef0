"""What the user forgot, kept as hashes only, so that capture doesn't bring it back."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

from memvault.memory.record import Memory
from memvault.system import files
from memvault.text.clock import now
from memvault.text.similarity import CLAUSE_END, words
from memvault.vault.archive import Archive
from memvault.vault.curation import handoffs
from memvault.vault.store import Store


class ForgottenMarks:
    """The record of one project, and that of the global vault."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._own = store.state / "forgotten.json"
        self._global = store.home / "forgotten.json"

    def note(self, *memories: Memory) -> None:
        """Record memories as forgotten, and take them out of their conversations' hand-offs."""
        for file, is_global in ((self._own, False), (self._global, True)):
            own = (memory for memory in memories if (memory.scope == "global") == is_global)
            if marks := [mark for memory in own for mark in self._marks_of(memory)]:
                with files.lock(file.with_suffix(".lock")):
                    files.write_json(file, files.read_json(file) | dict.fromkeys(marks, now()))
        self.__dict__.pop("_marks", None)
        handoffs.withdraw(self._store, memories, "forget")

    def when(self, *texts: str) -> str:
        """When a memory that said one of these things was last forgotten; empty if none was."""
        marks = _text_marks(*texts) if self._marks else ()
        return max((self._marks.get(mark, "") for mark in marks), default="")

    def has_id(self, id: str) -> bool:
        """Whether the memory with this id was forgotten."""
        return _hash("id", id) in self._marks

    def has_turn(self, conversation: str, turn: str) -> bool:
        """Whether a forgotten memory was drawn from this turn."""
        return _hash("turn", f"{conversation} {turn}") in self._marks

    def _marks_of(self, memory: Memory) -> Iterator[str]:
        yield _hash("id", memory.id)
        if memory.type != "summary":
            evidence = Archive(self._store).evidence(memory.id)
            yield from _text_marks(memory.title, memory.body, evidence.quote if evidence else "")
            if turn := memory.source.get("turn"):
                yield _hash("turn", f"{memory.source.get('conversation')} {turn}")

    @cached_property
    def _marks(self) -> dict[str, str]:
        return files.read_json(self._global) | files.read_json(self._own)


def _text_marks(*texts: str) -> Iterator[str]:
    """A hash of each text's words. A single word, such as the "yes" that a decision quotes, identifies nothing."""
    for text in texts:
        said = [word for word in words(text) if word != CLAUSE_END]
        if len(said) > 1:
            yield _hash("text", " ".join(said))


def _hash(kind: str, text: str) -> str:
    return hashlib.sha256(f"{kind} {text}".encode(errors="replace")).hexdigest()[:16]
