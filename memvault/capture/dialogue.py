"""What was said in a conversation, in one shape whichever program recorded it.

The readers in `sources/` produce these records. Every text in them is already redacted, and free of `<private>` spans
and of what memvault itself injected.
"""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from memvault.text.clock import now

Role = Literal["user", "assistant"]
Kind = Literal[
    "prompt",  # the person's message
    "mid-turn",  # the person's message, typed while the agent worked
    "refusal",  # the reason the person gave for refusing a tool call; `about` names the call
    "answer",  # the person's answer to a question of the agent's; `about` is the question
    "note",  # a passage of a plain text or Markdown document, handed over by the person
    "command",  # a slash command that the person ran, with its arguments: "/review 12"
    "commit",  # a commit message or pull request text that the agent wrote; `about` is "commit" or "pull request"
    "reply",  # the agent's prose
    "recap",  # the client's summary of where the work stands
    "todos",  # the open items of the agent's task list, one a line; no text when none is left
    "task",  # a prompt that one agent wrote for another; its role is "assistant"
    "activity",  # no text, only `files`, `errors` and `steps` that had no reply to attach to
]

PASTE_OPEN, PASTE_CLOSE = "<pasted>", "</pasted>"
_PASTE = re.compile(f"{PASTE_OPEN}.*?{PASTE_CLOSE}", re.DOTALL)


class ShellStep(NamedTuple):
    """A shell command that the agent ran."""

    command: str  # without here-documents, and shortened
    error: str = ""  # if it failed, also behind a pipe: the line that says why. Tool output, not anyone's words.
    edited: tuple[str, ...] = ()  # the files that the agent changed between the step before and this one


class Turn(NamedTuple):
    """One message. Its `id` is the same in a fork, a re-export and a second reading.

    Pastes and logs are shortened and stand in `text` between `<pasted>` and `</pasted>`; `words` leaves them out.
    """

    id: str
    role: Role
    kind: Kind
    text: str
    time: str = ""  # UTC, as 2027-01-04T09:12:00Z; empty when the source has none
    conversation: str = ""
    agent: str = ""  # claude-code, codex, gemini-cli, claude.ai, chatgpt or text
    line: int = 0  # from 1; in a JSON export, the message's position in its conversation
    cwd: str = ""
    branch: str = ""
    about: str = ""
    files: tuple[str, ...] = ()  # changed by the tool calls that followed; relative to `cwd` when inside it
    errors: tuple[str, ...] = ()  # short excerpts of tool failures that followed: tool output, not anyone's words
    steps: tuple[ShellStep, ...] = ()  # the commands that followed, in order
    scripted: bool = False  # part of a run that a program started, such as `claude -p`

    @property
    def words(self) -> str:
        """The speaker's own words, without what was pasted."""
        return _PASTE.sub("\n", self.text).strip()

    @property
    def said_at(self) -> str:
        """Its time, or else the present. A wrong clock can't put it in the future, where nothing could correct it."""
        return min(self.time or now(), now())

    def through(self, change: Callable[[str], str]) -> "Turn":
        """The turn with each of its texts changed, as by masking."""
        steps = tuple(step._replace(command=change(step.command), error=change(step.error)) for step in self.steps)
        errors = tuple(map(change, self.errors))
        return self._replace(text=change(self.text), about=change(self.about), errors=errors, steps=steps)

    def to_json(self) -> dict[str, Any]:
        """The fields that are set, for one line of JSONL."""
        return {key: value for key, value in self._asdict().items() if value or key == "text"}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Turn":
        """The inverse of `to_json`."""
        turn = cls(**fields)
        steps = tuple(ShellStep(command, error, tuple(edited)) for command, error, edited in turn.steps)
        return turn._replace(files=tuple(turn.files), errors=tuple(turn.errors), steps=steps)


class Dialogue(NamedTuple):
    """The turns of one conversation, oldest first."""

    id: str
    turns: tuple[Turn, ...]
    undone: tuple[Turn, ...] = ()  # taken back with /rewind, and so not among `turns`


class Reading(NamedTuple):
    """Everything read from one file. Conversations without a turn are left out.

    Pass `offset` to the next `read_file` to get only what was appended since. It never passes a half-written last
    line, and it is 0 for a source that must be read whole again (there, tell new turns by their ids).
    """

    conversations: tuple[Dialogue, ...]
    offset: int = 0
    skipped: tuple[int, ...] = ()  # numbers of the lines that were malformed or too long
    masked: tuple[str, ...] = ()  # fingerprints of the secrets met, for the next `read_file` to mask if they return
