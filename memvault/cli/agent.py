"""The commands that agents run: hook, mcp and status-line."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout

import click

from memvault.api.project import Project
from memvault.cli.options import project_name, project_option

_home_option = click.option("--home", metavar="DIR", help="Use this memvault home.")


@click.command()
@click.option("--agent", metavar="NAME", help="The event is in this agent's form, not Claude Code's.")
@_home_option
def hook(agent: str | None, home: str | None) -> None:
    """Answer an agent's hook event on standard input.

    `init` and `install` register it. It always exits 0.
    """
    from memvault.agents.hook.client import run

    run(agent, home)


@click.command()
@project_option()
def mcp() -> None:
    """Serve memories to an agent over MCP on stdio.

    `init` and `install` register it. While it runs, it also answers hooks and `search` with the index warm.
    """
    from memvault.agents.server.main import serve

    serve(project_name(), _run_captured)


def _run_captured(project: Project, words: list[str]) -> bytes:
    """What a command prints on its two streams; nothing if it fails. The first word says whether to colour it."""
    from memvault.cli import cli

    results, messages = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(results), redirect_stderr(messages):
            cli.main(words[1:], "memvault", standalone_mode=False, obj=project, color=words[0] == "1")
    except (click.ClickException, SystemExit):
        return b""
    return f"{results.getvalue()}\0{messages.getvalue()}".encode(errors="replace")


@click.command("status-line")
@_home_option
@click.argument("theirs", metavar="[COMMAND]", required=False)
def status_line(home: str | None, theirs: str | None) -> None:
    """Print Claude Code's status line: that of COMMAND, and then memvault's.

    `install --status-line` registers it.
    """
    from memvault.agents.hook.status_line import compose

    sys.stdout.buffer.write(compose(sys.stdin.buffer.read(), theirs, home))
