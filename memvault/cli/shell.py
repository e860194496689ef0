"""The opt-in shell hook."""

import sys
from pathlib import Path

import click

from memvault.api.project import Project
from memvault.cli.options import PATH
from memvault.cli.terminal import out


@click.command("shell-init")
@click.argument("name", metavar="bash|zsh", type=click.Choice(["bash", "zsh"], case_sensitive=False))
def shell_init(name: str) -> None:
    """Print a hook that notes your shell commands for capture.

    Inside registered projects, each command and its exit code become context for the next extraction. Secrets are
    removed first, and output is never read. Put this at the end of ~/.bashrc, or its zsh form in ~/.zshrc:

    \b
        eval "$(memvault shell-init bash)"
    """
    out(Project.open(Path.home()).capture.shell_hook(name))  # a shell may start in a folder that is gone


@click.command("shell-note", hidden=True)
@click.option("--status", type=int, required=True, help="The command's exit code.")
@click.option("--finished", type=float, help="When it ended, in seconds since 1970.")
@click.argument("folder", type=PATH)
def shell_note(status: int, finished: float | None, folder: Path) -> None:
    """Note the command on standard input. The shell hook runs this in the background."""
    command = sys.stdin.buffer.read().decode(errors="replace")
    Project.open(folder, origin="cli").capture.note_command(command, status, folder, finished)
