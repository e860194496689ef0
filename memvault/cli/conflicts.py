"""Commands about the disagreements that merging leaves."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import command, id_argument
from memvault.cli.terminal import asking, is_interactive, out, plain, result, say, wants_json
from memvault.text import one_line, plural, printable

if TYPE_CHECKING:
    from memvault.team.conflicts import Conflict

_KINDS = {
    "text": "changed both ways",
    "deletion": "edited by one person and forgotten by another",
    "replacement": "each replaces the same memory",
    "file": "a file changed both ways",
}


@command()
def conflicts(project: Project) -> None:
    """List the disagreements that merges kept both sides of."""
    found = project.team.conflicts()
    if wants_json() or not found:
        return result(found, empty="No disagreements.")
    out("\n\n".join(_described(project, conflict) for conflict in found))
    return say("\nKeep a side with `memvault resolve ID`, or all with --both.")


def _described(project: Project, conflict: "Conflict") -> str:
    """The sides, with only the keys on which they differ."""
    lines = [click.style(f"{conflict.kind}, in the {conflict.scope} vault: {_KINDS[conflict.kind]}", bold=True)]
    for number, (name, author, text) in enumerate(project.team.describe_sides(conflict), start=1):
        lines.append(f"{number}. {click.style(plain(name), fg='yellow')}  {plain(author)}".rstrip())
        lines += [f"     {line}".rstrip() for line in printable(text).splitlines()]
    return "\n".join(lines)


@command(waits=True)
@id_argument("side", metavar="[ID]", required=False)
@click.option("--keep", metavar="ID", help="The same as the argument.")
@click.option("--both", is_flag=True, help="Keep all sides, as separate memories.")
@click.option("--text", metavar="TEXT", help="Give the kept side this text.")
def resolve(project: Project, side: str | None, keep: str | None, both: bool, text: str | None) -> None:
    """Settle a disagreement by keeping the side with this id.

    Without an id, goes through the open disagreements and asks. What is dropped stays in git's history.
    """
    if both and text is not None:
        raise click.UsageError("give --both or --text, not the two")
    if chosen := keep or side:
        settled = [project.team.resolve(chosen, both=both, text=text)]
    elif is_interactive() and not both and text is None:
        settled = [conflict for conflict in project.team.conflicts() if _ask_and_resolve(project, conflict)]
    else:
        raise click.UsageError("give the id of the side to keep: `memvault conflicts` lists them")
    result(settled)
    say(f"Settled {plural(len(settled), 'disagreement')}." + " `memvault sync` tells the others." * bool(settled))


def _ask_and_resolve(project: Project, conflict: "Conflict") -> bool:
    sides = {str(number): name for number, name in enumerate(conflict.ids or conflict.paths, start=1)}
    click.echo(f"\n{_described(project, conflict)}", err=True)
    choices = click.Choice([*sides, *["both"] * bool(conflict.ids), "skip"], case_sensitive=False)
    with asking("the id of the side to keep"):
        answer = click.prompt("Keep", type=choices, default="skip", err=True)
    if answer != "skip":
        project.team.resolve(sides.get(answer, sides["1"]), both=answer == "both")
    return bool(answer != "skip")


@click.command("merge-driver", hidden=True)
@click.argument("versions", nargs=3, type=click.Path(exists=True, path_type=Path))
@click.argument("path")
def merge_driver(versions: tuple[Path, Path, Path], path: str) -> None:
    """Merge one memory for a plain `git pull`, given git's base, ours and theirs."""
    from memvault.team.merge.files import merge_for_git

    if not merge_for_git(*versions, path):
        say(f"memvault: the two versions of {one_line(path)} disagree: run `memvault sync` to keep both")
        sys.exit(1)
