"""install and uninstall."""

from itertools import groupby
from pathlib import Path

import click

from memvault.api.project import Project
from memvault.cli.common import json_option, print_json, say
from memvault.config import default_home
from memvault.setup.agents import AGENTS, CLAUDE_CODE, find_agent
from memvault.setup.facade import Setup, Step


def _agent_name(typed: str) -> str:
    return CLAUDE_CODE if typed.lower() == "claude" else typed.lower()


@click.command()
@click.option(
    "--agent",
    metavar="NAME",
    type=_agent_name,
    default=CLAUDE_CODE,
    show_default=True,
    help=f"{' or '.join(AGENTS)}. Any other name prints the configuration to paste into that MCP client.",
)
@json_option
def install(agent: str, as_json: bool) -> None:
    """Add memvault's hooks and MCP server to an agent.

    They go in your own settings, for all projects, and nothing else there changes. `init` does this for Claude Code.
    Run it again after moving or reinstalling memvault.
    """
    setup = Setup(default_home())
    if agent not in AGENTS:
        print_json(setup.snippet())
        say(f"Nothing was changed, since memvault edits only the settings of {' and '.join(AGENTS)}.")
        say("Paste this into your client's MCP settings. It must start in the project's folder.")
    elif as_json:
        print_json(setup.install(agent))
    else:
        _report_install(agent, setup.install(agent))


@click.command()
@click.option("--agent", metavar="NAME", type=_agent_name, help=f"Only out of {' or '.join(AGENTS)}.  [default: both]")
@json_option
def uninstall(agent: str | None, as_json: bool) -> None:
    """Take memvault's hooks and MCP server out of your agents.

    Their settings go back to how they were. Your memories stay.
    """
    home = default_home()
    removed = {name: Setup(home).uninstall(name) for name in ([agent] if agent else AGENTS)}
    if as_json:
        print_json([step for steps in removed.values() for step in steps])
        return
    lines = [line for name, steps in removed.items() for line in _changes(name, "removed", "from", steps)]
    say("\n".join(lines) or "memvault is not in your agents' settings.")
    if lines:
        say(f"Your memories stay in {short_path(home)}.")


def install_agent(project: Project, agent: str) -> None:
    """Set an agent up, and say what was done."""
    _report_install(agent, project.setup.install(agent))


def _report_install(agent: str, steps: list[Step]) -> None:
    found = find_agent(agent)
    lines = _changes(agent, "set up", "in", steps)
    say("\n".join([*lines, found.next_step]) if lines else f"{found.title} is already set up.")


def _changes(agent: str, verb: str, preposition: str, steps: list[Step]) -> list[str]:
    changed = sorted((step for step in steps if step.changed), key=lambda step: step.file)
    title = find_agent(agent).title
    return [
        f"{title}: {verb} {' and '.join(step.part for step in group)} {preposition} {short_path(file)}"
        for file, group in groupby(changed, key=lambda step: step.file)
    ]


def short_path(path: Path) -> str:
    """A path with `~` for the home folder."""
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
