"""doctor: printing each check as it finishes."""

import sys

import click

from memvault.api.doctor import FAILED, OK, WARNING, diagnose
from memvault.api.project import Project
from memvault.cli.options import command
from memvault.cli.terminal import out, print_json, say, wants_json
from memvault.text import plural, printable

_COLOURS = {OK: "green", WARNING: "yellow", FAILED: "red"}


@command(waits=True)
@click.option("--fix", is_flag=True, help="Mend what is safe to: hooks, the MCP server, the index and git hooks.")
def doctor(project: Project, fix: bool) -> None:
    """Check that the whole loop works, and say how to fix what doesn't.

    It runs the installed hook, shakes hands with the MCP server, and checks the extractor, the queue, the index, the
    git hooks and the remote. It calls no model and pushes nothing. Exits 1 if a check fails.
    """
    checks = []
    for check in diagnose(project, fix=fix):
        checks.append(check)
        if not wants_json():
            state = click.style(f"{'fixed' if check.fixed else check.state:7}", fg=_COLOURS[check.state])
            out(f"{state}  {check.name:11}  {printable(check.detail)}")
    if wants_json():
        print_json(checks)
    elif fixable := sum(check.fixable for check in checks):
        say(f"`memvault doctor --fix` can mend {plural(fixable, 'check')}.")
    if any(check.state == FAILED for check in checks):
        sys.exit(1)
