"""Commands about projects, their settings and their index."""

from typing import Any

import click

from memvault.api import settings
from memvault.api.project import Project
from memvault.cli.options import command, json_option, open_project, project_name, project_option
from memvault.cli.terminal import out, print_json, report_problems, result, say, stages, wants_json, warn
from memvault.errors import MemvaultError
from memvault.system.config import KEYS
from memvault.text import plural, printable


@command()
def projects(project: Project) -> None:
    """List your projects."""
    found = settings.list_projects(project)
    width = max((len(entry["name"]) for entry in found), default=0)
    lines = (
        f"{'*' if entry['current'] else ' '} {entry['name']:{width}}  "
        + (", ".join(entry["checkouts"]) or "(no checkout)")
        for entry in found
    )
    result(found, map(printable, lines), empty="There are no projects yet: run `memvault init` in one.")


@click.command()
@click.argument("name", required=False)
@project_option("The same as the argument.")
def switch(name: str | None) -> None:
    """Choose the project for commands typed outside any repository."""
    if not (chosen := name or project_name()):
        raise click.UsageError("name a project: `memvault projects` lists them")
    settings.switch(Project.open(name=chosen))
    say(f"Outside a repository, commands now use {chosen}. Hooks and MCP always go by their folder.")


def _complete_key(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in KEYS if key.startswith(typed)]


@click.command()
@click.argument("key", required=False, shell_complete=_complete_key)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@project_option("Read or set it for this project alone.")
@json_option
def config(key: str | None, value: str | None, unset: bool) -> None:
    """Show or change settings.

    A value is set for all projects, unless the current project has one of its own or you give --project.
    A switch takes true or false, and a list takes its items with commas between them.
    """
    project = open_project()
    if key is None:
        values = {key: settings.get(project, key) for key in KEYS}
        return result(values, (f"{key} = {_shown(value)}" for key, value in values.items()))
    if value is None and not unset:
        found = settings.get(project, key)
        return print_json(found) if wants_json() else out(_shown(found))
    alone = settings.put(project, key, None if unset else value, only_here=bool(project_name()))
    say(f"{'Unset' if unset else 'Set'} {key} for {project.name if alone else 'all projects'}.")
    if wants_json():
        print_json(settings.get(project, key))
    if key == "embeddings.model":
        fetch_model(open_project())
    return None


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return printable(", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value))


@command()
@click.option("--background", is_flag=True, hidden=True)
def reindex(project: Project, background: bool) -> None:
    """Rebuild the search index, fetching the embedding model if needed.

    The index keeps itself up to date, so this is rarely needed.
    """
    if background:
        return project.catch_up()
    fetch_model(project)
    with stages() as report:
        count = project.reindex(report)
    report_problems(project)
    return result({"memories": count}, empty=f"Indexed {plural(count, 'memory')}.")


def fetch_model(project: Project) -> None:
    """Download the embedding model if it is wanted and missing. Without it, search goes by keywords."""
    if project.model_state() == "not-downloaded":
        say(f"Fetching the embedding model {settings.get(project, 'embeddings.model')}.")
        try:
            with stages() as report:
                project.download_model(report)
        except MemvaultError as error:
            warn(f"{error}. Search goes by keywords until `memvault reindex` fetches it.")
