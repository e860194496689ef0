"""What one conversation has been told, when and why: so that nothing is said twice, and the user can see it all."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from memvault.errors import BusyError
from memvault.memory.record import Memory
from memvault.recall.block import Block
from memvault.system import files
from memvault.text import count_tokens
from memvault.text.clock import now

KEPT_DAYS = 30  # as long as Claude Code keeps a transcript
MOMENTS = ("start", "prompt", "file", "command", "error", "stop", "subagent")
_EMPTIED = "-"  # the line that says that the context is empty again
_STARTED = "{}"  # the line that says that the client has read its instruction files again
_SAME_BATCH_SECONDS = 10


class Told(NamedTuple):
    """One memory as it was given at one of the `MOMENTS`. `tokens` includes its share of the block's frame."""

    id: str
    moment: str = "start"
    reason: str = ""
    tokens: int = 0
    time: str = ""
    shortened: bool = False


class Conversation:
    """A conversation's context window. A subagent has one of its own. Without an id, nothing is noted."""

    def __init__(
        self, state: Path, id: str = "", instructions_from: Path | None = None, reading: Path | None = None
    ) -> None:
        self.id = id
        self._folder = state / "conversations"
        self._file = self._folder / re.sub(r"[^\w+-]", "_", id, flags=re.ASCII)[:150] if id else None
        self._instructions_from = instructions_from  # the folder whose CLAUDE.md and rules the client has loaded
        self._reading = reading  # a file that the agent has just opened, which loads further rules
        self._turn: ExitStack | None = None
        self._has_turn = False

    def told(self) -> list[Told]:
        """All that it was told, oldest first."""
        return _read(self._lines())

    def ids_told(self, moment: str) -> set[str]:
        """The ids of the memories that it was given at one kind of moment."""
        return {told.id for told in _read(line for line in self._lines() if moment in line) if told.moment == moment}

    def unheard(self, memories: Sequence[Memory], *, fuller: bool = False) -> list[Memory]:
        """Those that neither we nor the client's instruction files have given it.

        With `fuller`, also those of which the briefing gave only a line.
        """
        if not memories:
            return []
        heard = {told.id for told in self._in_context() if not (fuller and told.shortened and told.moment == "start")}
        return [memory for memory in memories if memory.id not in heard and not self._is_in_instructions(memory)]

    def unheard_at(self, moments: Sequence[str], memories: Sequence[Memory]) -> list[Memory]:
        """Those that it wasn't given at one of these moments, whatever it knows from others."""
        heard = {told.id for told in self._in_context() if told.moment in moments} if memories else set()
        return [memory for memory in memories if memory.id not in heard]

    def was_briefed(self) -> bool:
        """Whether it was given a briefing."""
        return any(told.moment == "start" for told in self._in_context())

    def can_note(self) -> bool:
        """Whether what it is told will be remembered."""
        return self._append("")

    def note(self, block: Block) -> None:
        """Record that a block was delivered."""
        sizes = [count_tokens(line) for line in block.lines]
        scale = count_tokens(block.text) / (sum(sizes) or 1)
        told = [
            Told(memory.id, block.moment, reason, round(size * scale), now(), memory.id in block.shortened)
            for memory, reason, size in zip(block.memories, block.reasons, sizes, strict=True)
        ]
        if told:
            self._append("\n".join(map(json.dumps, told)))

    def hand_on(self, memories: Iterable[Memory]) -> None:
        """Leave memories for the subagent that is about to start, whose own event doesn't say what its task is."""
        self._append(json.dumps({"time": time.time(), "ids": [memory.id for memory in memories]}))

    def handed_on(self) -> list[str]:
        """The ids left for the latest subagents. Those that start together can't be told apart."""
        tasks = []
        for line in self._lines():
            with suppress(ValueError, LookupError, TypeError):
                if line.startswith("{"):
                    task = json.loads(line)
                    tasks.append((float(task["time"]), list(task["ids"])))
        latest = (ids for started, ids in reversed(tasks) if tasks[-1][0] - started < _SAME_BATCH_SECONDS)
        return list(dict.fromkeys(id for ids in latest for id in ids))

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Take turns with this conversation's other hooks, which run side by side when it reads several files.

        The turn begins at the first look at what it was told, which a hook with nothing to say never takes.
        """
        with ExitStack() as self._turn:
            yield
        self._turn, self._has_turn = None, False

    def start(self, *, resumes: bool = False) -> None:
        """It starts with an empty context, unless it `resumes`. Notes on long-ended conversations go."""
        self._append(_STARTED if resumes or not self._lines() else f"{_EMPTIED}\n{_STARTED}")
        with suppress(OSError):
            for file in self._folder.iterdir():
                if time.time() - file.stat().st_mtime > KEPT_DAYS * 86_400:
                    file.unlink(missing_ok=True)

    def _in_context(self) -> list[Told]:
        if self._file and self._turn and not self._has_turn:
            self._has_turn = True
            with suppress(OSError, BusyError):
                self._turn.enter_context(files.lock(self._file.with_suffix(".lock"), 0.5))
        lines = self._lines()
        return _read(lines[len(lines) - lines[::-1].index(_EMPTIED) :] if _EMPTIED in lines else lines)

    def _lines(self) -> list[str]:
        with suppress(OSError):
            return self._file.read_text(encoding="utf-8", errors="replace").splitlines() if self._file else []
        return []

    def _append(self, line: str) -> bool:
        with suppress(OSError):
            if self._file:
                files.append_text(self._file, f"{line}\n")
                return True
        return False

    def _is_in_instructions(self, memory: Memory) -> bool:
        if not self._loaded:
            return False
        heading = f"{memory.source.get('section')}: "  # which import puts before a rule
        said = bare_sentences((memory.body or memory.title).removeprefix(heading))
        return bool(said) and said <= self._loaded

    @cached_property
    def _loaded(self) -> set[str]:
        """The client reads its instruction files when the context starts, so a server needn't read them again."""
        if self._instructions_from is None:
            return set()
        if self._reading or not self.id:
            return _instructions(self._instructions_from, self._reading)
        return _instructions_of_context(self._instructions_from, (self.id, self._lines().count(_STARTED)))


def _instructions(folder: Path, reading: Path | None = None) -> set[str]:
    from memvault.system.claude import layers

    return bare_sentences(layers.text_loaded_with(folder, reading) if reading else layers.text_loaded_at_start(folder))


@lru_cache(maxsize=8)
def _instructions_of_context(folder: Path, context: tuple[str, int]) -> set[str]:
    return _instructions(folder)


def of_subagent(conversation: str, agent: str) -> str:
    """The id of a subagent's own conversation."""
    return f"{conversation}+{agent}"


def everything_told(state: Path) -> dict[str, list[Told]]:
    """What each recent conversation was told, together with its subagents."""
    told: dict[str, list[Told]] = {}
    for file in sorted((state / "conversations").glob("*")):
        if not file.suffix:
            told.setdefault(file.name.partition("+")[0], []).extend(Conversation(state, file.name).told())
    return told


def latest(state: Path, count: int) -> list[Conversation]:
    """The latest conversations, without their subagents. The last comes last."""
    times = {}
    for file in (state / "conversations").glob("*"):
        if not file.suffix and "+" not in file.name:
            with suppress(OSError):
                times[file.name] = file.stat().st_mtime_ns
    return [Conversation(state, id) for id in sorted(times, key=times.__getitem__)[-count:]]


def _read(lines: Iterable[str]) -> list[Told]:
    return [told for line in lines for told in _told_in(line)]


@lru_cache(maxsize=1000)
def _told_in(line: str) -> list[Told]:
    if line.startswith("["):
        with suppress(ValueError, TypeError):  # cut short by a crash, or damaged
            told = Told(*json.loads(line))
            return [told] if list(map(type, told)) == [str, str, str, int, str, bool] else []
    elif line[:1] not in ("{", _EMPTIED):  # version 0.1 wrote only ids, with ~ before a shortened one
        return [Told(id.lstrip("~"), shortened=id[0] == "~") for id in line.split()]
    return []


def bare_sentences(text: str) -> set[str]:
    """Whole sentences, without their punctuation: "use npm" must not count as said by "never use npm"."""
    from memvault.text.sentences import sentences

    pieces = sentences(text.replace("```", "").replace("~~~", ""))  # without the fences, code is compared too
    return {sentence for piece in pieces if (sentence := " ".join(re.findall(r"\w[\w+#]*", piece.lower())))}
