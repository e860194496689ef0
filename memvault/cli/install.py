"""install and uninstall."""

import json
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.config import default_home
from memvault.setup.agents import AGENTS, CLAUDE_CODE, find_agent
from memvault.setup.facade import Setup, Step

if TYPE_CHECKING:
    from memvault.api import Project

OTHER = "other"


@click.command()
@click.option(
    "--agent",
    type=click.Choice([*AGENTS, OTHER], case_sensitive=False),
    default=CLAUDE_CODE,
    show_default=True,
    help="The agent to set up. `other` prints the configuration to paste into any MCP client.",
)
@click.option("--json", "as_json", is_flag=True, help="Print what was done as JSON.")
def install(agent: str, as_json: bool) -> None:
    """Add memvault's hooks and MCP server to an agent.

    They go in your own settings, for all projects, and nothing else there changes. `init` does this for Claude Code.
    Run it again after moving or reinstalling memvault.
    """
    setup = Setup(default_home())
    if agent == OTHER:
        click.echo(json.dumps(setup.snippet(), indent=2, ensure_ascii=False))
        click.echo(
            "Paste this into your client's MCP configuration, and have it start in the project's folder.", err=True
        )
    elif as_json:
        _print_json(setup.install(agent))
    else:
        _report_install(agent, setup.install(agent))


@click.command()
@click.option(
    "--agent", type=click.Choice(AGENTS, case_sensitive=False), help="The one agent to take it out of.  [default: all]"
)
@click.option("--json", "as_json", is_flag=True, help="Print what was done as JSON.")
def uninstall(agent: str | None, as_json: bool) -> None:
    """Take memvault's hooks and MCP server out of your agents.

    Their settings go back to how they were. Your memories stay.
    """
    home = default_home()
    removed = {name: Setup(home).uninstall(name) for name in ([agent] if agent else AGENTS)}
    if as_json:
        _print_json([step for steps in removed.values() for step in steps])
        return
    lines = [line for name, steps in removed.items() for line in _changes(name, "removed", "from", steps)]
    click.echo("\n".join(lines) or "memvault is not in your agents' settings.", err=True)
    if lines:
        click.echo(f"Your memories stay in {_short(home)}.", err=True)


def install_agent(project: "Project", agent: str) -> None:
    """Set an agent up, and say what was done."""
    _report_install(agent, project.setup.install(agent))


def _report_install(agent: str, steps: list[Step]) -> None:
    found = find_agent(agent)
    lines = _changes(agent, "set up", "in", steps)
    click.echo("\n".join([*lines, found.next_step]) if lines else f"{found.title} is already set up.", err=True)


def _changes(agent: str, verb: str, preposition: str, steps: list[Step]) -> list[str]:
    changed = sorted((step for step in steps if step.changed), key=lambda step: step.file)
    return [
        f"{find_agent(agent).title}: {verb} {' and '.join(step.part for step in group)} {preposition} {_short(file)}"
        for file, group in groupby(changed, key=lambda step: step.file)
    ]


def _short(path: Path) -> str:
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)


def _print_json(steps: list[Step]) -> None:
    click.echo(json.dumps([step.to_json() for step in steps], indent=2, ensure_ascii=False))
