"""What the commands share: their common options, and the ways they print and ask."""

import functools
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from memvault.api.project import Project
from memvault.errors import InvalidInputError, MemvaultError
from memvault.index.filter import Filter
from memvault.memory.record import SCOPES, STATUSES, TYPES, Memory
from memvault.text import one_line, plural, printable

Command = Callable[..., None]
Item = TypeVar("Item")

TYPE = click.Choice(TYPES, case_sensitive=False)
SCOPE = click.Choice(SCOPES, case_sensitive=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")

_MOST_PROBLEMS = 10


def project_name(given: str | None) -> str | None:
    """The `--project` given after the command, or else before it."""
    return given or click.get_current_context().find_root().params.get("project")


def open_project(name: str | None = None) -> Project:
    """The project that the command is about. Warnings go to standard error, once each."""
    if served := click.get_current_context().find_object(Project):  # a running server answers with its own
        return served
    return Project.open(name=project_name(name), origin="cli", warn=functools.cache(warn))


def pass_project(command: Command) -> Command:
    """Add `--project`, and pass the Project as the first argument."""

    @click.option("--project", "name", metavar="NAME", help="Use this project, not the current folder's.")
    @functools.wraps(command)
    def opened(name: str | None, **arguments: Any) -> None:
        command(open_project(name), **arguments)

    return opened


def pass_project_or_vault(command: Command) -> Command:
    """Like `pass_project`, with `--vault` for a vault that belongs to no project, as in CI."""

    @click.option("--project", "name", metavar="NAME", help="Use this project, not the current folder's.")
    @click.option("--vault", type=click.Path(path_type=Path), metavar="DIR", help="Use this vault alone, as in CI.")
    @functools.wraps(command)
    def opened(name: str | None, vault: Path | None, **arguments: Any) -> None:
        command(Project.of_vault(vault, origin="cli") if vault else open_project(name), **arguments)

    return opened


def filter_options(command: Command) -> Command:
    """Add the options that choose memories, and pass them as `filter`."""

    @click.option("--type", "types", type=TYPE, multiple=True, help="Only this type. Repeatable.")
    @click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeatable.")
    @click.option("--scope", "scopes", type=SCOPE, multiple=True, help="Only this scope. Repeatable.")
    @click.option("--since", metavar="WHEN", callback=moment, help="Created on or after a date, or a span such as 30d.")
    @click.option("--until", metavar="WHEN", callback=moment, help="Created on or before.")
    @click.option("--status", "statuses", type=click.Choice(STATUSES), multiple=True, help="This status, not active.")
    @click.option("--all", "everything", is_flag=True, help="Also superseded, done, archived and expired ones.")
    @origin_options
    @functools.wraps(command)
    def filtered(*before: Any, everything: bool, **arguments: Any) -> None:
        chosen = {key: arguments.pop(key) for key in ("types", "tags", "scopes", "since", "until", "statuses")}
        chosen |= {key: arguments.pop(key) for key in ("branch", "conversation")}
        chosen["statuses"] = chosen["statuses"] or (STATUSES if everything else ("active",))
        command(*before, filter=Filter(**chosen).normal(), **arguments)

    return filtered


def origin_options(command: Command) -> Command:
    """Add `--branch` and `--conversation`, which are passed under those names, as a Filter takes them."""
    branch = click.option("--branch", default="", metavar="NAME", help="Only what was said on this branch.")
    conversation = click.option("--conversation", default="", metavar="ID", help="Only what was said in this one.")
    return branch(conversation(command))


def without_handoffs(filter: Filter) -> Filter:
    """The filter without hand-offs, which crowd out the rest, unless it names them, a branch or a conversation."""
    is_asked = "summary" in filter.types or "handoff" in filter.tags or filter.branch or filter.conversation
    return filter._replace(handoffs=bool(is_asked) or filter.statuses != ("active",))


def moment(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """The callback for an option that takes a date or a span. Spans count back, or ahead for a deadline."""
    if not value:
        return value
    from memvault.memory.dates import read_moment

    try:
        return read_moment(value, ahead=parameter.name in ("due", "expires"))
    except InvalidInputError as error:
        raise click.BadParameter(str(error)) from None


def complete_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """Shell completion of memory ids."""
    from click.shell_completion import CompletionItem

    try:
        found = Project.open().store.catalogue.with_id_prefix(typed, 50)
    except (MemvaultError, OSError):
        return []
    return [CompletionItem(memory.id, help=memory.title) for memory in found]


def out(text: str = "") -> None:
    """Print a result. Text from memories must have been through `printable` if `text` is also styled."""
    click.echo(text)


def say(text: str = "") -> None:
    """Print a message on standard error."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    """Print a warning."""
    say(f"warning: {text}")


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
    title = one_line(printable(memory.title), 120)
    return f"{click.style(memory.id, fg='yellow')}  {details}  {title}" + (f"  ({flags})" if flags else "")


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
    with asking("--yes"):
        agreed = click.confirm(question, err=True)
    if not agreed:
        raise click.Abort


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


@contextmanager
def progress(items: Iterable[Item], label: str, length: int | None = None) -> Iterator[Iterable[Item]]:
    """The items, with a progress bar if standard error is a terminal."""
    with click.progressbar(items, length, label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar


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
