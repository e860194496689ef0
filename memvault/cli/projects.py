"""Commands about projects, their settings and their state."""

from collections.abc import Iterable
from typing import Any

import click

from memvault.api import settings
from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import json_option, out, pass_project, print_json, say
from memvault.system.config import KEYS
from memvault.text import plural, printable


@click.command()
@json_option
@pass_project
def projects(project: Project, as_json: bool) -> None:
    """List your projects."""
    found = settings.list_projects(project)
    if as_json:
        return print_json(found)
    width = max((len(entry["name"]) for entry in found), default=0)
    for entry in found:
        places = ", ".join(entry["checkouts"]) or "(no checkout)"
        out(printable(f"{'*' if entry['current'] else ' '} {entry['name']:{width}}  {places}"))
    return None if found else say("There are no projects yet: run `memvault init` in one.")


@click.command()
@click.argument("name", required=False)
@click.option("--project", "named", metavar="NAME", help="The same as the argument.")
def switch(name: str | None, named: str | None) -> None:
    """Choose the project for commands typed outside any repository."""
    if not (chosen := name or common.project_name(named)):
        raise click.UsageError("name a project: `memvault projects` lists them")
    settings.switch(Project.open(name=chosen))
    say(f"Outside a repository, commands now use {chosen}. Hooks and MCP always go by their folder.")


def _complete_key(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in KEYS if key.startswith(typed)]


@click.command()
@click.argument("key", required=False, shell_complete=_complete_key)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--project", "name", metavar="NAME", help="Read or set it for this project alone.")
@json_option
def config(key: str | None, value: str | None, unset: bool, name: str | None, as_json: bool) -> None:
    """Show or change settings.

    A value is set for all projects, unless the current project has one of its own or you give --project.
    A switch takes true or false, and a list takes its items with commas between them.
    """
    project = common.open_project(name)
    if key is None:
        values = {key: settings.get(project, key) for key in KEYS}
        return print_json(values) if as_json else out("\n".join(f"{k} = {_shown(v)}" for k, v in values.items()))
    if value is None and not unset:
        found = settings.get(project, key)
        return print_json(found) if as_json else out(_shown(found))
    alone = settings.put(project, key, None if unset else value, only_here=bool(common.project_name(name)))
    say(f"{'Unset' if unset else 'Set'} {key} for {project.name if alone else 'all projects'}.")
    if as_json:
        print_json(settings.get(project, key))
    if key == "embeddings.model":
        from memvault.cli.init import fetch_model

        fetch_model(common.open_project(name))
    return None


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return printable(", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value))


@click.command()
@click.option("--layers", is_flag=True, help="Show what Claude Code itself loads from this folder, and at what cost.")
@json_option
@pass_project
def status(project: Project, layers: bool, as_json: bool) -> None:
    """Show the project, its vaults and remotes, and what waits."""
    if layers:
        from memvault.cli.exchange import print_layers

        return print_layers(project, as_json)
    report = project.status()
    common.report_problems(project)
    if as_json:
        return print_json(report)
    rows = {"project": report["project"] or "none here: run `memvault init`", "checkout": report["checkout"]}
    for scope, count in report["memories"].items():
        state = "missing: run `memvault init`" if scope in report["missing"] else plural(count, "memory")
        rows[scope] = f"{report['vaults'][scope]} ({state})"
    rows |= _team_state(report["team"]) if report["project"] else {}
    rows["reads"] = _lines(map(_read_only_state, report["read_only"].values()))
    rows |= {"search": _search_state(report["search"]), "paused": " and ".join(report["paused"])}
    rows |= _capture_state(report["capture"]) if report["project"] else {}
    return out("\n".join(printable(f"{name:10}{text}") for name, text in rows.items() if text))


def _lines(texts: Iterable[str]) -> str:
    return f"\n{'':10}".join(texts)


def _team_state(team: dict[str, Any]) -> dict[str, str]:
    remotes = [
        f"{scope}: {label} ({plural(count, 'memory') if (count := team['unpushed'][scope]) else 'nothing'} to push)"
        for scope, label in team["remotes"].items()
    ]
    if team["unjoined"]:
        remotes.append(f"this project names {team['unjoined']}: run `memvault init` to join it")
    elif not remotes:
        remotes.append("none: `memvault init --remote URL` shares the team vault")
    return {
        "remote": _lines(filter(None, (*remotes, team["notice"]))),
        "review": f"{plural(team['to_review'], 'memory')}: run `memvault review`" if team["to_review"] else "nothing",
        "disputes": f"{team['disputes']}: run `memvault conflicts`" if team["disputes"] else "none",
    }


def _read_only_state(vault: dict[str, Any]) -> str:
    state = "missing: fix `memvault config vaults.read`" if vault["missing"] else plural(vault["memories"], "memory")
    return f"{vault['path']} ({state})"


def _search_state(search: dict[str, Any]) -> str:
    backlog = f" ({plural(search['vectors_pending'], 'memory')} to embed)" if search["vectors_pending"] else ""
    return {
        "ready": f"keywords and {search['model']}{backlog}",
        "off": "keywords",
        "no-extra": "keywords (install memvault[semantic] to search by meaning too)",
    }.get(search["model_state"], f"keywords (`memvault reindex` fetches {search['model']})")


def _capture_state(capture: dict[str, Any]) -> dict[str, str]:
    spent = capture["spending"]
    paid = capture["extractor"] != "rules"
    usage = f"${spent['dollars']:.2f} of ${spent['cap']:.2f} today, in {plural(spent['calls'], 'call')}"
    return {
        "capture": capture["extractor"] + (f" with {capture['model']}" if paid else ""),
        "spending": usage if paid or spent["calls"] else "",
        "pending": _lines([plural(capture["pending"], "job"), *capture["problems"]]),
    }


@click.command()
@click.option("--background", is_flag=True, hidden=True)
@json_option
@pass_project
def reindex(project: Project, background: bool, as_json: bool) -> None:
    """Rebuild the search index, fetching the embedding model if needed.

    The index keeps itself up to date, so this is rarely needed.
    """
    if background:
        return project.catch_up()
    from memvault.cli.init import fetch_model

    fetch_model(project)
    with common.stages() as report:
        count = project.reindex(report)
    common.report_problems(project)
    return print_json({"memories": count}) if as_json else say(f"Indexed {plural(count, 'memory')}.")
