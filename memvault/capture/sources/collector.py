"""Where every reader puts its turns, so that all text is cleaned in one way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN, Dialogue, Kind, Reading, Role, ShellStep, Turn
from memvault.capture.sources.commits import written_texts
from memvault.capture.sources.echoes import Echoes
from memvault.capture.sources.fields import digest, utc_time
from memvault.capture.sources.markup import inside, split_elements, without
from memvault.capture.sources.pastes import mark_pastes, shorten
from memvault.capture.sources.streams import Record
from memvault.secrets import Masker, Scanner, drop_private
from memvault.text import one_line, printable
from memvault.text.commands import only_shows, simple_commands, without_heredocs
from memvault.text.failures import failure_line

TURN_LENGTH = 20_000
_ERROR_LENGTH = 200
_ERRORS_PER_TURN = 2
_FILES_PER_TURN = 50
_STEPS_PER_TURN = 40  # further ones go into a turn of their own
_COMMAND_LENGTH = 300
_QUESTION_LENGTH = 300
_EDITED_PER_STEP = 10
_SHORTEST_PRIVATE = 8  # a shorter private text, such as "yes", would match all over the conversation
_PERSON: tuple[Kind, ...] = ("prompt", "mid-turn", "refusal", "answer", "note", "command")
_SAFE_ID = re.compile(r"\w[\w.:-]{0,99}", re.ASCII)
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Place(NamedTuple):
    """Where and when the record being read was written."""

    agent: str
    conversation: str
    id: str = ""
    line: int = 0
    time: Any = None
    cwd: str = ""
    branch: str = ""
    scripted: bool = False


class Collector:
    """Gathers turns by conversation. A reader sets `place`, then reports what the record there holds."""

    def __init__(self, scanner: Scanner, masked: Iterable[str] = ()) -> None:
        self.place = Place("", "")
        self.muted = False  # while lines from before the offset are replayed for their context
        self.needs_whole = False  # a new line may undo turns from before the offset, so all must be read again
        self.scanner = scanner
        self.masker = Masker(scanner, masked)
        self._asked = ""  # how the agent's last reply ended, which may show the answer to be a secret
        self._echoes = Echoes()
        self._private: set[str] = set()
        self._turns: dict[str, dict[str, Turn]] = {}  # by conversation, then by id
        self._undone: dict[str, list[Turn]] = {}
        self._todo_turns: dict[str, str] = {}  # by conversation, the id of the turn that holds its open tasks
        self._labels: dict[str, str] = {}  # the results of `_label`
        self._edited: dict[str, None] = {}  # since the last step
        self._written: set[str] = set()  # commit messages and pull request texts

    def say(self, kind: Kind, text: str, about: str = "", part: str = "") -> None:
        """Add a message. `part` tells several messages of one record apart."""
        if not text:
            return
        self.learn(text, from_person=kind in _PERSON)
        after = (about if kind == "answer" else self._asked) if kind in _PERSON else ""
        if kind == "reply" or kind in _PERSON:
            self._asked = text[-_QUESTION_LENGTH:] if kind == "reply" else ""
        if self.muted:
            return
        text = self.clean(text, after)
        if kind in _PERSON:
            text = mark_pastes(text)
        elif kind not in ("task", "commit"):
            text = self._echoes.remove(text)
        self.say_cleaned(kind, text, about and one_line(self.clean(about), _ERROR_LENGTH), part)

    def say_cleaned(self, kind: Kind, text: str, about: str = "", part: str = "") -> None:
        """Add a message that has been through `clean`."""
        if text := _limit(text.strip()):
            self._add(kind, text, about, part)

    def todos(self, items: Iterable[str]) -> None:
        """Replace the agent's list of open tasks."""
        if self.muted:
            return
        conversation = _safe_id(self.place.conversation)
        turns = self._turns.get(conversation, {})
        if outdated := turns.pop(self._todo_turns.get(conversation, ""), None):
            self._attach(outdated.files, outdated.errors, outdated.steps)
        text = "\n".join(filter(None, (one_line(self._label(item), _ERROR_LENGTH) for item in items)))
        self._todo_turns[conversation] = self._add("todos", _limit(text), part="todos").id

    def changed(self, path: str) -> None:
        """Note a file that a tool call wrote."""
        if not path:
            return
        path, folder = path.replace("\\", "/"), self.place.cwd.replace("\\", "/").rstrip("/")
        path = self._label(path.removeprefix(folder + "/") if folder else path)
        self._edited[path] = None
        if not self.muted:
            self._attach(files=(path,))

    def ran(self, command: str, output: str, *, failed: bool, part: str = "") -> None:
        """Note a shell command, and the commit message or pull request text in it.

        A pipe hides the exit status, so the output of a command that "succeeded" is checked too.
        """
        edited, self._edited = tuple(self._edited)[-_EDITED_PER_STEP:], {}
        if not self.muted:
            has_failed = failed or bool(failure_line(output) and not _only_shows(command))
            error = self._error(output) if has_failed else ""
            line = self.clean(without_heredocs(command)).strip()
            line = line if len(line) <= _COMMAND_LENGTH else line[: _COMMAND_LENGTH - 1] + "…"
            self._attach(errors=(error,) if error else (), steps=(ShellStep(line, error, edited),) if line else ())
        for index, (about, text) in enumerate(written_texts(command)):
            if text not in self._written:  # a commit that a git hook turned down is made again
                self._written.add(text)
                self.say("commit", text, about, part=f"{part}c{index}")

    def failed(self, tool: str, output: str) -> None:
        """Keep one line of the failure of a tool other than the shell."""
        if not self.muted and (error := self._error(output)):
            self._attach(errors=(f"{self._label(tool)}: {error}" if tool else error,))

    def undo(self, first_line: int) -> None:
        """Take back the turns from this line on."""
        conversation = _safe_id(self.place.conversation)
        turns = self._turns.get(conversation, {})
        while turns and next(reversed(turns.values())).line >= first_line:
            self._undone.setdefault(conversation, []).append(turns.popitem()[1])

    def recalled(self, text: str) -> None:
        """Note text that came from memvault, so that the agent repeating it isn't captured again."""
        self._echoes.hear(text)

    def learn(self, text: str, *, from_person: bool = False) -> None:
        """Note the recalled and the private spans in a text, to drop them where they are repeated."""
        for block in inside(text, "memvault"):
            self.recalled(block)
        if from_person and "<private" in text:
            self._labels.clear()  # they were cleaned before this span was known
            spans = (span.strip() for span in inside(text, "private"))
            self._private.update(span for span in spans if len(span) >= _SHORTEST_PRIVATE)

    def clean(self, text: str, after: str = "") -> str:
        """Text without private spans, our injections, terminal codes and secrets. Cut it only after this."""
        if not text:
            return text
        if not text.replace("\n", "").replace("\t", "").isprintable():
            text = printable(_CONTROL_SEQUENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
        text = without(drop_private(text), "memvault", "system-reminder")
        for private in sorted(self._private, key=len, reverse=True):
            text = text.replace(private, "")
        return self.masker.redact(text.replace(PASTE_OPEN, "").replace(PASTE_CLOSE, ""), after)

    def reading(self, offset: int = 0, skipped: Iterable[int] = ()) -> Reading:
        """Everything gathered."""
        conversations = []
        for name, turns in self._turns.items():
            said = tuple(turns.values())
            if self.masker.known:  # a value may stand in a turn before the one that showed it to be a secret
                said = tuple(turn.through(self.masker.again) for turn in said)
            undone = tuple(self._undone.get(name, ()))
            if said or undone:
                conversations.append(Dialogue(name, said, undone))
        return Reading(tuple(conversations), offset, tuple(skipped), self.masker.known)

    def _add(self, kind: Kind, text: str, about: str = "", part: str = "") -> Turn:
        place = self.place
        role: Role = "user" if kind in _PERSON else "assistant"
        conversation = _safe_id(place.conversation)
        record_id = _safe_id(place.id or digest(str(place.time or place.line), role, text))
        turn = Turn(
            id=f"{record_id}:{part}" if part else record_id,
            role=role,
            kind=kind,
            text=text,
            time=utc_time(place.time),
            conversation=conversation,
            agent=place.agent,
            line=place.line,
            cwd=self._label(place.cwd),
            branch=self._label(place.branch),
            about=about,
            scripted=place.scripted,
        )
        self._turns.setdefault(conversation, {})[turn.id] = turn  # a repeated id is a newer version of the message
        return turn

    def _attach(
        self, files: tuple[str, ...] = (), errors: tuple[str, ...] = (), steps: tuple[ShellStep, ...] = ()
    ) -> None:
        """Add tool activity to the agent's last turn, or to a new one if the person spoke last."""
        if not (files or errors or steps):
            return
        turn = next(reversed(self._turns.get(_safe_id(self.place.conversation), {}).values()), None)
        if turn is None or turn.role == "user":
            turn = self._add("activity", "", part="tools")
        elif len(turn.steps) + len(steps) > _STEPS_PER_TURN:
            turn = self._add("activity", "", part=f"tools-{digest(turn.id)[:8]}")
        self._turns[turn.conversation][turn.id] = turn._replace(
            files=tuple(dict.fromkeys(turn.files + files))[:_FILES_PER_TURN],
            errors=tuple(dict.fromkeys(turn.errors + errors))[:_ERRORS_PER_TURN],
            steps=turn.steps + steps,
        )

    def _error(self, output: str) -> str:
        """The line that says why a tool failed."""
        line = failure_line(self.clean(output), failed=True) or "failed without a message"
        return one_line(line[: 4 * _ERROR_LENGTH], _ERROR_LENGTH)

    def _label(self, text: str) -> str:
        """A path, branch or task, cleaned once however often it recurs."""
        if text not in self._labels:
            self._labels[text] = self.clean(text).replace("\n", " ")[:1000]
        return self._labels[text]


class TranscriptReader(ABC):
    """Knows the records of one program."""

    appends: ClassVar[bool] = False  # the program only ever adds lines, so reading can resume at an offset
    context_marks: ClassVar[tuple[bytes, ...]] = ()  # a line with one of these may change how later lines are read

    def __init__(self, collector: Collector) -> None:
        self.out = collector
        self.awaited: dict[str, tuple[str, str]] = {}  # by id, calls without a result yet: the tool, and its target

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether this program wrote the record."""

    @abstractmethod
    def feed(self, record: Record, line: int) -> None:
        """Report the record's dialogue to the collector."""

    def can_skip(self, line: bytes) -> bool:
        """Whether a line that was read before has no bearing on later ones."""
        marks = (b"memvault", b"<private", *self.context_marks, *(id.encode(errors="replace") for id in self.awaited))
        return self.appends and not any(map(line.__contains__, marks))


@lru_cache(maxsize=64)
def _safe_id(text: str) -> str:
    """Ids end up in file names and commit trailers."""
    return text if _SAFE_ID.fullmatch(text) else digest(text)


def _only_shows(command: str) -> bool:
    """Whether a command only prints files, logs or history, so that an error in its output is not its own."""
    commands = simple_commands(command)
    return bool(commands) and all(map(only_shows, commands))


def _limit(text: str) -> str:
    """Shorten a very long turn without leaving part of a paste outside its marks."""
    if len(text) <= TURN_LENGTH:
        return text
    parts = split_elements(text, "pasted")
    if len(parts) == 1:
        return shorten(text, TURN_LENGTH)
    own, pasted = "\n".join(parts[::2]), "\n".join(parts[1::2])
    return f"{shorten(own, TURN_LENGTH // 2)}\n{PASTE_OPEN}{shorten(pasted, TURN_LENGTH // 3)}{PASTE_CLOSE}"
