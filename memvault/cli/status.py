"""status, and the table of Claude Code's own memory that `status --layers` prints."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from memvault.api.project import Project
from memvault.cli.options import command
from memvault.cli.terminal import local_path, report_problems, result
from memvault.system.claude.layers import AUTO_CHARACTERS, AUTO_INDEX, AUTO_LINES, Layers
from memvault.text import plural, printable

_LOADS = {"start": "at start", "paths": "by paths", "demand": "on demand", "never": "not loaded"}


@command()
@click.option("--layers", is_flag=True, help="Show what Claude Code itself loads from this folder, and at what cost.")
def status(project: Project, layers: bool) -> None:
    """Show the project, its vaults and remotes, and what waits."""
    if layers:
        found = project.exchange.layers()
        return result(found, _layer_lines(found))
    report = project.status()
    report_problems(project)
    return result(report, (printable(f"{name:10}{text}") for name, text in _rows(report).items() if text))


def _rows(report: dict[str, Any]) -> dict[str, str]:
    rows = {"project": report["project"] or "none here: run `memvault init`", "checkout": report["checkout"]}
    for scope, count in report["memories"].items():
        state = "missing: run `memvault init`" if scope in report["missing"] else plural(count, "memory")
        rows[scope] = f"{report['vaults'][scope]} ({state})"
    rows |= _team_state(report["team"]) if report["project"] else {}
    rows["reads"] = _lines(map(_read_only_state, report["read_only"].values()))
    rows |= {"search": _search_state(report["search"]), "paused": " and ".join(report["paused"])}
    return rows | (_capture_state(report["capture"]) if report["project"] else {})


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


def _layer_lines(found: Layers) -> Iterator[str]:
    if found.files:
        yield click.style(f"{'LAYER':11}  {'LOADS':10}  {'TOKENS':>6}  FILE", dim=True)
    for file in found.files:
        importer = f"imported by {local_path(file.imported_by)}" if file.imported_by else ""
        remark = printable("; ".join(filter(None, [importer, ", ".join(file.paths), file.note])))
        tokens = f"{file.tokens:,}" if file.text else "-"
        line = f"{file.layer.replace('-', ' '):11}  {_LOADS[file.when]:10}  {tokens:>6}  {local_path(file.file)}"
        yield line + (click.style(f"  ({remark})", dim=True) if remark else "")
    total = f"\nEvery conversation here starts with about {found.tokens_at_start:,} tokens of these."
    yield total if found.files else "Claude Code loads no instructions or memory here."
    limit = f"{AUTO_LINES} lines or {AUTO_CHARACTERS:,} characters"
    state = f"on, and {AUTO_INDEX} is past its limit of {limit}" if found.auto_memory_over_limit else "on"
    yield f"Auto Memory is {state if found.auto_memory_on else 'off'}: {local_path(found.auto_memory_folder)}"
