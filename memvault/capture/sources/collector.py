"""Where every reader puts its turns, so that all text is cleaned in one way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN, Conversation, Kind, Role, Turn
from memvault.capture.sources.echoes import Echoes
from memvault.capture.sources.fields import digest, utc_time
from memvault.capture.sources.markup import inside, split_elements, without
from memvault.capture.sources.pastes import mark_pastes, shorten
from memvault.capture.sources.streams import Record
from memvault.secrets import Scanner, drop_private
from memvault.text import one_line, printable
from memvault.text.failures import failure_line

TURN_LENGTH = 20_000
_ERROR_LENGTH = 200
_ERRORS_PER_TURN = 2
_FILES_PER_TURN = 50
_SHORTEST_PRIVATE = 8  # a shorter private text, such as "yes", would match all over the conversation
_PERSON: tuple[Kind, ...] = ("prompt", "mid-turn", "refusal", "answer", "note")
_SAFE_ID = re.compile(r"\w[\w.:-]{0,99}", re.ASCII)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Place(NamedTuple):
    """Where and when the record being read was written."""

    agent: str
    conversation: str
    id: str = ""
    line: int = 0
    time: Any = None
    cwd: str = ""
    branch: str = ""


class Collector:
    """Gathers turns by conversation. A reader sets `place`, then reports what the record there holds."""

    def __init__(self, scanner: Scanner) -> None:
        self.place = Place("", "")
        self.muted = False  # while lines from before the offset are replayed for their context
        self._scanner = scanner
        self._echoes = Echoes()
        self._private: set[str] = set()
        self._turns: dict[str, dict[str, Turn]] = {}
        self._titles: dict[str, str] = {}
        self._todo_turns: dict[str, str] = {}
        self._labels: dict[str, str] = {}

    def say(self, kind: Kind, text: str, about: str = "", part: str = "") -> None:
        """Add a message. `part` tells several messages of one record apart."""
        if not text:
            return
        self.learn(text, from_person=kind in _PERSON)
        if self.muted:
            return
        text = self.clean(text)
        if kind in _PERSON:
            text = mark_pastes(text)
        elif kind != "task":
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
            self._attach(outdated.files, outdated.errors)
        text = "\n".join(filter(None, (one_line(self._label(item), _ERROR_LENGTH) for item in items)))
        self._todo_turns[conversation] = self._add("todos", _limit(text), part="todos").id

    def changed(self, path: str) -> None:
        """Note a file that a tool call wrote."""
        if path and not self.muted:
            path, folder = path.replace("\\", "/"), self.place.cwd.replace("\\", "/").rstrip("/")
            self._attach(files=(self._label(path.removeprefix(folder + "/") if folder else path),))

    def command_output(self, output: str, *, failed: bool) -> None:
        """Keep one line of a failure. Clients miss many, so the output of a command that "succeeded" is checked too."""
        if self.muted or not (failed or failure_line(output)):
            return
        latest = self._latest()
        if latest and len(latest.errors) >= _ERRORS_PER_TURN:
            return
        output = self.clean(output)
        if excerpt := failure_line(output, failed=failed):
            self._attach(errors=(one_line(excerpt[: 4 * _ERROR_LENGTH], _ERROR_LENGTH),))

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

    def name(self, title: str) -> None:
        """Give the current conversation its title."""
        self._titles[_safe_id(self.place.conversation)] = self._label(title)

    def clean(self, text: str) -> str:
        """Text without private spans, our injections, terminal codes and secrets. Cut it only after this."""
        if not text:
            return text
        if not text.replace("\n", "").replace("\t", "").isprintable():
            text = printable(_COLOUR.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
        text = without(drop_private(text), "memvault", "system-reminder")
        for private in sorted(self._private, key=len, reverse=True):
            text = text.replace(private, "")
        return self._scanner.redact(text.replace(PASTE_OPEN, "").replace(PASTE_CLOSE, ""))

    def conversations(self) -> tuple[Conversation, ...]:
        """Everything gathered."""
        return tuple(
            Conversation(name, self.place.agent, tuple(turns.values()), self._titles.get(name, ""))
            for name, turns in self._turns.items()
            if turns
        )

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
        )
        self._turns.setdefault(conversation, {})[turn.id] = turn  # a repeated id is a newer version of the message
        return turn

    def _latest(self) -> Turn | None:
        """The last turn, if tool activity can be attached to it."""
        turn = next(reversed(self._turns.get(_safe_id(self.place.conversation), {}).values()), None)
        return turn if turn and turn.role == "assistant" else None

    def _attach(self, files: tuple[str, ...] = (), errors: tuple[str, ...] = ()) -> None:
        if files or errors:
            turn = self._latest() or self._add("activity", "", part="tools")
            self._turns[turn.conversation][turn.id] = turn._replace(
                files=tuple(dict.fromkeys(turn.files + files))[:_FILES_PER_TURN],
                errors=tuple(dict.fromkeys(turn.errors + errors))[:_ERRORS_PER_TURN],
            )

    def _label(self, text: str) -> str:
        """A path, branch, title or task, cleaned once however often it recurs."""
        if text not in self._labels:
            self._labels[text] = self.clean(text).replace("\n", " ")[:1000]
        return self._labels[text]


class Reader(ABC):
    """Knows the records of one program."""

    appends: ClassVar[bool] = False  # the program only ever adds lines, so reading can resume at an offset

    def __init__(self, collector: Collector) -> None:
        self.out = collector

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether this program wrote the record."""

    @abstractmethod
    def feed(self, record: Record, line: int) -> None:
        """Report the record's dialogue to the collector."""

    def has_context(self, line: bytes) -> bool:
        """Whether a line could change how later lines are read."""
        return b"memvault" in line or b"<private" in line


@lru_cache(maxsize=64)
def _safe_id(text: str) -> str:
    """Ids end up in file names and commit trailers."""
    return text if _SAFE_ID.fullmatch(text) else digest(text)


def _limit(text: str) -> str:
    """Shorten a very long turn without leaving part of a paste outside its marks."""
    if len(text) <= TURN_LENGTH:
        return text
    parts = split_elements(text, "pasted")
    if len(parts) == 1:
        return shorten(text, TURN_LENGTH)
    own, pasted = "\n".join(parts[::2]), "\n".join(parts[1::2])
    return f"{shorten(own, TURN_LENGTH // 2)}\n{PASTE_OPEN}{shorten(pasted, TURN_LENGTH // 3)}{PASTE_CLOSE}"
