"""What one conversation has already been told, so that nothing is said twice."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from memvault import files
from memvault.errors import BusyError
from memvault.memory.record import Memory
from memvault.recall.block import Block

_KEPT_SECONDS = 30 * 86_400  # as long as Claude Code keeps a transcript
_SHORTENED = "~"


class Conversation:
    """A conversation's context window. A subagent has one of its own. Without an id, nothing is noted."""

    def __init__(
        self, state: Path, id: str = "", instructions_from: Path | None = None, reading: Path | None = None
    ) -> None:
        self._folder = state / "conversations"
        self._file = self._folder / re.sub(r"[^\w-]", "_", id, flags=re.ASCII)[:150] if id else None
        self._instructions_from = instructions_from  # the folder whose CLAUDE.md and rules the client has loaded
        self._reading = reading  # a file that the agent has just opened, which loads further rules

    def unheard(self, memories: Sequence[Memory], *, fuller: bool = False) -> list[Memory]:
        """Those that neither we nor the client's instruction files have given it.

        With `fuller`, also those of which the briefing gave only a line.
        """
        told = self._told()
        fresh = [m for m in memories if m.id not in told and (fuller or _SHORTENED + m.id not in told)]
        return [memory for memory in fresh if not self._is_in_instructions(memory)]

    def note(self, block: Block, *, briefing: bool = False) -> None:
        """Record that a block was delivered."""
        if self._file and block.memories:
            ids = (_SHORTENED * (briefing and m.id in block.shortened) + m.id for m in block.memories)
            with suppress(OSError):
                files.append_text(self._file, " ".join(ids) + "\n")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Take turns with this conversation's other hooks, which run side by side when it reads several files."""
        with ExitStack() as stack:
            if self._file:
                with suppress(OSError, BusyError):
                    stack.enter_context(files.lock(self._file.with_suffix(".lock"), 0.5))
            yield

    def restart(self) -> None:
        """Its context is empty again. Notes on long-ended conversations go too."""
        with suppress(OSError):
            for file in self._folder.iterdir():
                if file == self._file or time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink(missing_ok=True)

    def _is_in_instructions(self, memory: Memory) -> bool:
        if not self._loaded:
            return False
        said = _sentences((memory.body or memory.title).removeprefix(f"{memory.source.get('section')}: "))
        return bool(said) and said <= self._loaded  # an imported rule starts with its section's heading

    def _told(self) -> set[str]:
        with suppress(OSError):
            return set(self._file.read_text(encoding="utf-8", errors="replace").split()) if self._file else set()
        return set()

    @cached_property
    def _loaded(self) -> set[str]:
        if self._instructions_from is None:
            return set()
        from memvault.claude import layers

        if self._reading:
            return _sentences(layers.text_loaded_with(self._instructions_from, self._reading))
        return _sentences(layers.text_loaded_at_start(self._instructions_from))


def _sentences(text: str) -> set[str]:
    """Whole sentences, without their punctuation: "use npm" must not count as said by "never use npm"."""
    pieces = re.split(r"[.!?](?:\s|$)|[。！？\n]", text.lower())
    return {sentence for piece in pieces if (sentence := " ".join(re.findall(r"\w[\w+#]*", piece)))}
