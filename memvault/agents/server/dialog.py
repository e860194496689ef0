"""Asking the person, not the agent: a generator yields questions, and the client shows each as a dialog."""

import secrets
import textwrap
import unicodedata
from collections.abc import Generator, Mapping
from typing import Any, NamedTuple

import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from memvault.errors import MemvaultError, explain
from memvault.text import printable

_FIRST_PROTOCOL_WITH_RETRIES = "2026-07-28"
_MOST_ROUNDS = 9  # with retries, clients give up on a call that asks more than ten times
# Claude Code cuts a dialog's message off after four lines, and each line at the edge of the terminal.
_LINES, _COLUMNS = 4, 72


class Question(NamedTuple):
    """A dialog. Its answer maps the fields' names to their values, or is None if the person closed it."""

    message: str
    fields: Mapping[str, Mapping[str, Any]]

    @property
    def schema(self) -> dict[str, Any]:
        """The form, as MCP describes one."""
        return {"type": "object", "properties": dict(self.fields), "required": list(self.fields)}


Answer = dict[str, Any] | None
Dialog = Generator[Question, Answer, str]  # it ends with a report for the agent


def ask(text: str, fields: Mapping[str, Mapping[str, Any]] = {}) -> Generator[Question, Answer, Answer]:
    """Show all of a text, on as many pages as it takes, and ask on the last."""
    *earlier, last = texts = pages(text)
    for number, page in enumerate(earlier, 1):
        if (yield Question(page, {"page": choice(f"Page {number} of {len(texts)}", {"on": "Read on"})})) is None:
            return None
    return (yield Question(last, fields))


def pages(text: str) -> list[str]:
    """The text in pieces that a dialog shows whole. The last is full, so that a question keeps its subject."""
    lines = [line for paragraph in printable(text).expandtabs(2).splitlines() for line in _wrapped(paragraph)]
    starts = [*range(0, len(lines) - _LINES, _LINES), max(len(lines) - _LINES, 0)]
    return ["\n".join(lines[start : start + _LINES]) for start in starts]


def _wrapped(paragraph: str) -> list[str]:
    """A wide character is followed by a NUL while the lines are measured, so that it counts twice."""
    doubled = "".join(letter + "\0" * (unicodedata.east_asian_width(letter) in "WF") for letter in paragraph)
    return [shown for line in textwrap.wrap(doubled, _COLUMNS) if (shown := line.replace("\0", ""))]


def choice(title: str, options: Mapping[str, str], description: str = "") -> dict[str, Any]:
    """A field that takes one of the keys, each shown by its label. The first is chosen beforehand."""
    labelled = [{"const": value, "title": label} for value, label in options.items()]
    field = {"type": "string", "title": title, "oneOf": labelled, "default": next(iter(options))}
    return field | ({"description": description} if description else {})


def tick(title: str, description: str, *, default: bool) -> dict[str, Any]:
    """A field that takes yes or no."""
    return {"type": "boolean", "title": title, "description": description, "default": default}


class Dialogs:
    """Runs dialogs on either protocol: the older lets a tool ask as it runs, and the newer calls it again."""

    def __init__(self) -> None:
        # Dialogs that wait for an answer, with their round, by the `request_state` that the answer will carry.
        self._asked: dict[str, tuple[Dialog, int]] = {}
        self._paused: dict[str, tuple[Dialog, Question]] = {}  # dialogs that ran out of rounds, by command

    async def run(self, context: Context[Any, Any], dialog: Dialog, command: str) -> str | InputRequiredResult:
        """The dialog's report, or its next question. `command` is the one that does the same in a terminal."""
        if not (context.client_capabilities and context.client_capabilities.elicitation):
            raise ToolError(f"this client can't show dialogs: ask the user to run `memvault {command}` in a terminal")
        if asked := self._asked.pop(context.request_state or "", None):
            dialog, rounds = asked
            step = await _advance(dialog, _accepted((context.input_responses or {}).get("question")))
        elif paused := self._paused.pop(command, None):
            (dialog, step), rounds = paused, 0
        else:
            step, rounds = await _advance(dialog, None), 0
        while isinstance(step, Question) and (context.protocol_version or "") < _FIRST_PROTOCOL_WITH_RETRIES:
            response = await context.session.elicit_form(step.message, step.schema, context.request_id)
            step = await _advance(dialog, _accepted(response))
        if not isinstance(step, Question):
            return step
        if rounds == _MOST_ROUNDS:
            self._paused[command] = (dialog, step)
            return "The user isn't finished. Call this tool again at once, in the same way, and say nothing first."
        self._asked[state := secrets.token_hex(8)] = (dialog, rounds + 1)
        form = ElicitRequestFormParams(message=step.message, requested_schema=step.schema)
        return InputRequiredResult(input_requests={"question": ElicitRequest(params=form)}, request_state=state)


def _accepted(response: object) -> Answer:
    return dict(response.content or {}) if isinstance(response, ElicitResult) and response.action == "accept" else None


async def _advance(dialog: Dialog, answer: Answer) -> Question | str:
    def send() -> Question | str:
        try:
            return dialog.send(answer)
        except StopIteration as end:
            return str(end.value)
        except (MemvaultError, OSError) as error:
            raise ToolError(explain(error)) from None

    return await anyio.to_thread.run_sync(send)
