"""What the commands share in parsing: the decorator that makes one, and the common arguments and options."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from memvault.api.project import Project
from memvault.cli.terminal import AFTER_WAITING, warn
from memvault.errors import InvalidInputError, MemvaultError
from memvault.index.filter import Filter
from memvault.memory.record import SCOPES, STATUSES, TYPES

Function = Callable[..., None]
Decorator = Callable[[Any], Any]

TYPE = click.Choice(TYPES, case_sensitive=False)
SCOPE = click.Choice(SCOPES, case_sensitive=False)
PATH = click.Path(path_type=Path)


def _note(context: click.Context, parameter: click.Parameter, value: object) -> None:
    """Keep an option's value in the context, where `project_name` and `terminal.wants_json` find it."""
    context.meta[str(parameter.name)] = value


def project_option(help: str = "Use this project, not the current folder's.") -> Decorator:
    """`--project`, which `project_name` then gives."""
    return click.option("--project", metavar="NAME", expose_value=False, callback=_note, help=help)


json_option = click.option("--json", is_flag=True, expose_value=False, callback=_note, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")
_vault_option = click.option("--vault", type=PATH, metavar="DIR", help="Use this vault alone, as in CI.")


def project_name() -> str | None:
    """The `--project` given after the command, or else before it."""
    context = click.get_current_context()
    return context.meta.get("project") or context.find_root().params.get("project")


def open_project(name: str | None = None) -> Project:
    """The project that the command is about. Warnings go to standard error, once each."""
    if served := click.get_current_context().find_object(Project):  # a running server answers with its own
        return served
    return Project.open(name=name or project_name(), origin="cli", warn=functools.cache(warn))


def command(
    name: str | None = None, *, json: bool = True, vault: bool = False, waits: bool = False, hidden: bool = False
) -> Callable[[Function], click.Command]:
    """Make a command of a function whose first argument is the Project. It takes `--project`, and `--json` or `--vault`
    as asked. It checks the files for hand edits once, and again after `terminal.asking`. One that `waits` in other
    ways checks them at each call.
    """

    def make(function: Function) -> click.Command:
        @functools.wraps(function)
        def run(vault: Path | None = None, **arguments: Any) -> None:
            project = Project.of_vault(vault, origin="cli") if vault else open_project()
            with nullcontext() if waits else project.at_once() as look_again:
                click.get_current_context().meta[AFTER_WAITING] = look_again
                function(project, **arguments)

        made = click.command(name, hidden=hidden)(run)
        for option in [json_option] * json + [project_option()] + [_vault_option] * vault:
            option(made)
        return made

    return make


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, in this order."""
    return lambda function: functools.reduce(lambda made, option: option(made), reversed(decorators), function)


def _complete_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    try:
        return [CompletionItem(memory.id, help=memory.title) for memory in Project.open().with_id_prefix(typed, 50)]
    except (MemvaultError, OSError):
        return []


id_argument = functools.partial(click.argument, shell_complete=_complete_id)


def _read_moment(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if not value:
        return value
    from memvault.memory.dates import read_moment

    try:
        return read_moment(value, ahead=parameter.name in ("due", "expires"))
    except InvalidInputError as error:
        raise click.BadParameter(str(error)) from None


def moment_option(name: str, help: str) -> Decorator:
    """An option that takes a date or a span. Spans count back, or ahead for a deadline."""
    return click.option(name, metavar="WHEN", callback=_read_moment, help=help)


_FILTER_OPTIONS = {
    "types": click.option("--type", "types", type=TYPE, multiple=True, help="Only this type. Repeatable."),
    "tags": click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeatable."),
    "scopes": click.option("--scope", "scopes", type=SCOPE, multiple=True, help="Only this scope. Repeatable."),
    "since": moment_option("--since", "Created on or after a date, or a span such as 30d."),
    "until": moment_option("--until", "Created on or before."),
    "statuses": together(
        click.option("--status", "statuses", type=click.Choice(STATUSES), multiple=True, help="This one, not active."),
        click.option("--all", "any_status", is_flag=True, help="Also superseded, done, archived and expired ones."),
    ),
    "branch": click.option("--branch", metavar="NAME", help="Only what was said on this branch."),
    "conversation": click.option("--conversation", metavar="ID", help="Only what was said in this one."),
    "pinned": click.option("--pinned", is_flag=True, help="Only pinned ones."),
}
USUAL_FILTERS = ("types", "tags", "scopes", "since", "until", "statuses", "branch", "conversation")


def filter_options(*fields: str) -> Decorator:
    """Add the options for these fields of a Filter, and pass them together as `filter`."""

    def add(function: Function) -> Any:
        @functools.wraps(function)
        def filtered(project: Project, any_status: bool = False, **arguments: Any) -> None:
            given = {field: value for field in fields if (value := arguments.pop(field))}
            base = Filter(statuses=STATUSES) if any_status else Filter()
            function(project, filter=base._replace(**given).normal(), **arguments)

        return together(*(_FILTER_OPTIONS[field] for field in fields))(filtered)

    return add
