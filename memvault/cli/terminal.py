"""How commands print and ask. Results go to standard output; messages and questions to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from memvault.api.project import Project
from memvault.errors import InvalidInputError
from memvault.memory.record import Memory
from memvault.text import one_line, plural, printable

Item = TypeVar("Item")

AFTER_WAITING = "after waiting"  # in click's `meta`: what to call once a question is answered
_MOST_PROBLEMS = 10


def out(text: str = "") -> None:
    """Print a result. Text from memories must have been through `printable` if `text` is also styled."""
    click.echo(text)


def say(text: str = "") -> None:
    """Print a message on standard error."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    """Print a warning."""
    say(f"warning: {text}")


def wants_json() -> bool:
    """Whether the command was given `--json`."""
    return bool(click.get_current_context().meta.get("json"))


def result(data: Any, lines: Iterable[str] = (), *, empty: str = "") -> None:
    """Print `data` under `--json`, and otherwise the lines, or if there are none the message `empty`."""
    if wants_json():
        print_json(data)
    elif text := "\n".join(lines):
        out(text)
    elif empty:
        say(empty)


def print_json(data: Any) -> None:
    """Print a result as JSON, with each record in its documented form."""
    import orjson

    with suppress(orjson.JSONEncodeError):  # a huge number, or a file's name that is no text
        text = orjson.dumps(data, _fields, orjson.OPT_INDENT_2 | orjson.OPT_PASSTHROUGH_DATETIME).decode()
        if printable(text) == text:
            return out(text)
    return out(json.dumps(_plain(data), indent=2))  # which escapes all that could steer a terminal


def _fields(record: Any) -> Any:
    if hasattr(record, "to_json"):
        return record.to_json()
    return record._asdict() if hasattr(record, "_asdict") else str(record)


def _plain(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _plain(value) for key, value in data.items()}
    if type(data) in (list, tuple):
        return [_plain(item) for item in data]
    return data if isinstance(data, str | int | float | None) else _plain(_fields(data))


def memory_line(memory: Memory, *marks: str) -> str:
    """A memory in one line: id, date, type, scope, title, and whatever sets it apart."""
    flags = ", ".join([*["pinned"] * memory.pinned, *memory.marks, *marks])
    details = click.style(f"{memory.date:10}  {memory.type:10}  {memory.scope:7}", dim=True)
    title = plain(memory.title, 120)
    return f"{click.style(memory.id, fg='yellow')}  {details}  {title}" + (f"  ({flags})" if flags else "")


def plain(text: str, width: int | None = None) -> str:
    """People's text on one line, safe to print and to style."""
    return one_line(printable(text), width)


def diff_line(line: str, indent: str = "") -> str:
    """A line of a unified diff, in its colour."""
    return click.style(indent + line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def short_path(path: Path) -> str:
    """A path with `~` for the home folder."""
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)


def local_path(path: Path) -> str:
    """A path from the current folder, if it is in there."""
    return printable(path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else short_path(path))


def report_problems(project: Project) -> None:
    """Name the files that are skipped or share an id."""
    problems = project.problems()
    for problem in problems[:_MOST_PROBLEMS]:
        warn(str(problem))
    if len(problems) > _MOST_PROBLEMS:
        warn(f"{plural(len(problems) - _MOST_PROBLEMS, 'more file')} too: `memvault lint` lists them all")


def is_interactive() -> bool:
    """Whether a person can answer questions."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def confirm(question: str, yes: bool) -> None:
    """Go on only with `--yes` or a person's yes."""
    if yes:
        return
    if not is_interactive():
        raise InvalidInputError("nothing was changed, since there is no terminal to ask on: add --yes to go ahead")
    if not agrees(question):
        raise click.Abort


def agrees(question: str, default: bool = False, *, instead: str = "--yes") -> bool:
    """A person's yes or no. `instead` is the option that gives the answer without a question."""
    with asking(instead):
        return click.confirm(question, default, err=True)


@contextmanager
def asking(instead: str) -> Iterator[None]:
    """Around a question: if the input ends there, say which option gives the answer."""
    try:
        yield
    except click.Abort as stop:
        if not isinstance(stop.__context__, EOFError):
            raise
        say()
        raise InvalidInputError(f"the input ended before the question was answered: pass {instead} instead") from None
    if (context := click.get_current_context(silent=True)) and (look_again := context.meta.get(AFTER_WAITING)):
        look_again()  # the person may have edited a memory meanwhile


def progress(items: Iterable[Item], label: str) -> AbstractContextManager[Iterable[Item]]:
    """The items, with a progress bar if standard error is a terminal."""
    return click.progressbar(items, label=label, file=sys.stderr, hidden=not sys.stderr.isatty())


@contextmanager
def stages() -> Iterator[Callable[[str, int, int], None]]:
    """A callback that takes a stage's name, how much of it is done and its total, and draws a bar on a terminal."""
    bars: dict[str, Any] = {}
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            if total and sys.stderr.isatty():
                if stage not in bars:
                    stack.close()
                    bars[stage] = stack.enter_context(click.progressbar(length=total, label=stage, file=sys.stderr))
                bars[stage].update(done - bars[stage].pos)

        yield report
