"""install and uninstall."""

from itertools import groupby

import click

from memvault.agents.setup.agents import AGENTS, CLAUDE_CODE, Agent
from memvault.agents.setup.facade import Setup, Step
from memvault.api.project import Project
from memvault.cli.options import json_option
from memvault.cli.terminal import print_json, say, short_path, wants_json

_OTHER_NAMES = {"claude": CLAUDE_CODE, "gemini-cli": "gemini"}


def _agent_name(typed: str) -> str:
    return _OTHER_NAMES.get(typed.lower(), typed.lower())


@click.command()
@click.option(
    "--agent",
    metavar="NAME",
    type=_agent_name,
    default=CLAUDE_CODE,
    show_default=True,
    help=f"{', '.join(AGENTS)}. Any other name prints the configuration to paste into that MCP client.",
)
@click.option("--status-line", is_flag=True, help="Also add memvault to Claude Code's status line, after your own.")
@json_option
def install(agent: str, status_line: bool) -> None:
    """Add memvault's hooks, MCP server and skills to an agent.

    They go in your own settings, for all projects, and nothing else there changes. `init` does this for Claude Code,
    unless the plugin connects it. Run it again after moving, reinstalling or upgrading memvault.
    """
    if status_line and agent != CLAUDE_CODE:
        raise click.UsageError("--status-line is for Claude Code")
    setup = Setup()
    if agent not in AGENTS:
        print_json(setup.snippet())
        say(f"Nothing was changed, since memvault edits only the settings of {', '.join(AGENTS)}.")
        return say("Paste this into your client's MCP settings. It must start in the project's folder.")
    steps = setup.install(agent) + ([setup.add_status_line()] if status_line else [])
    return print_json(steps) if wants_json() else _report_install(setup.agent(agent), steps)


@click.command()
@click.option("--agent", metavar="NAME", type=_agent_name, help="Only out of this agent.  [default: all]")
@json_option
def uninstall(agent: str | None) -> None:
    """Take memvault out of your agents' settings.

    They go back to how they were. Your memories stay.
    """
    setup = Setup()
    removed = {name: setup.uninstall(name) for name in ([agent] if agent else AGENTS)}
    if wants_json():
        print_json([step for steps in removed.values() for step in steps])
        return
    lines = [line for name, steps in removed.items() for line in _changes(setup.agent(name), "removed", "from", steps)]
    say("\n".join(lines) or "memvault is not in your agents' settings.")
    if lines:
        say(f"Your memories stay in {short_path(setup.home)}.")


def connect_claude_code(project: Project) -> None:
    """Set Claude Code up, and say what was done."""
    _report_install(project.setup.agent(), project.setup.install())


def _report_install(agent: Agent, steps: list[Step]) -> None:
    if lines := _changes(agent, "set up", "in", steps):
        say("\n".join([*lines, agent.next_step]))
    else:
        say(f"{agent.title} is already set up{'' if steps else ', by the plugin'}.")


def _changes(agent: Agent, verb: str, preposition: str, steps: list[Step]) -> list[str]:
    changed = sorted((step for step in steps if step.changed), key=lambda step: step.file)
    return [
        f"{agent.title}: {verb} {' and '.join(step.part for step in group)} {preposition} {short_path(file)}"
        for file, group in groupby(changed, key=lambda step: step.file)
    ]
