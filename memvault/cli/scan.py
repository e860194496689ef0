"""scan, and the command that the git hooks run."""

import os
import sys

import click

from memvault.api.project import Project
from memvault.cli.options import command
from memvault.cli.terminal import result, say, wants_json
from memvault.text import plural


@command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--staged", is_flag=True, help="Scan what is staged for the next commit.")
@click.option("--history", is_flag=True, help="Scan every commit: contents, file names and messages.")
@click.option("--personal", is_flag=True, help="Also flag e-mail addresses, phones, private hosts and home paths.")
@click.option("--allow", "allowed", metavar="FINGERPRINT", multiple=True, help="Stop flagging one false alarm.")
def scan(
    project: Project, paths: tuple[str, ...], staged: bool, history: bool, personal: bool, allowed: tuple[str, ...]
) -> None:
    """Look for secrets in files, staged content or all history.

    Without PATH it scans the vault that you are in, or else the project's vaults, or outside any project the current
    folder. `-` is standard input. It exits with 1 if it finds anything, and never prints the secret.
    """
    guard = project.guard
    for fingerprint in allowed:
        shared = guard.allow(fingerprint)
        where = f"in every clone of the {' and '.join(shared)} vault" if shared else "here, and shared once it is saved"
        say(f"Allowed {where}.")
    if allowed and not (paths or staged or history or wants_json()):
        return
    leaks = guard.scan_staged(*paths, index_file=os.environ.get("GIT_INDEX_FILE"), personal=personal) if staged else []
    if history:
        leaks += guard.scan_history(*paths, personal=personal)
    if not (staged or history):
        named = [path for path in paths if path != "-"]
        leaks = guard.scan(*named, personal=personal) if named or not paths else []
        leaks += guard.scan_bytes(sys.stdin.buffer.read(), personal=personal) if "-" in paths else []
    result(leaks, (leak.describe() for leak in leaks))
    if not wants_json():
        say(f"{plural(len(leaks), 'finding')}. {guard.advice(leaks)}" if leaks else "No secrets found.")
    if leaks:
        sys.exit(1)


@command("git-hook", hidden=True, json=False)
@click.argument("hook", type=click.Choice(["pre-commit", "pre-push"]))
@click.argument("remote", default="")
def git_hook(project: Project, hook: str, remote: str) -> None:
    """What a vault's git hooks run. Any failure stops the commit or the push."""
    if hook == "pre-commit":
        leaks = project.guard.check_commit(".", os.environ.get("GIT_INDEX_FILE"))
    else:
        leaks = project.guard.check_push(".", remote, sys.stdin.buffer.read().decode(errors="replace"))
    if leaks:
        say("\n".join(leak.describe() for leak in leaks))
        say(f"memvault stopped this {hook.removeprefix('pre-')}. {project.guard.advice(leaks)}")
        sys.exit(1)
