"""Commands that talk to a remote, and those that settle what merging it left open."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import json_option, out, pass_project, print_json, say, warn
from memvault.errors import InvalidInputError
from memvault.text import one_line, plural, printable

if TYPE_CHECKING:
    from memvault.team.conflicts import Conflict
    from memvault.team.incoming import Incoming
    from memvault.team.joining import Joined
    from memvault.team.outgoing import Outgoing
    from memvault.team.syncing import Confirm, Synced
    from memvault.vault.history.edits import Difference

_MOST_ARRIVALS = 20
_MOST_SCREENS = 5
_KINDS = {
    "text": "changed both ways",
    "deletion": "edited by one person and forgotten by another",
    "replacement": "each replaces the same memory",
    "file": "a file changed both ways",
}


@click.command()
@common.yes_option
@click.option("--dry-run", is_flag=True, help="Fetch and merge, and only list what would leave.")
@click.option("--scope", "scopes", type=common.SCOPE, multiple=True, help="Only this vault. Repeatable.")
@click.option(
    "--branch",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Push the team vault to this branch, for a pull request. The default is memories-YOUR-NAME.",
)
@json_option
@pass_project
def sync(
    project: Project, yes: bool, dry_run: bool, scopes: tuple[str, ...], branch: str | None, as_json: bool
) -> None:
    """Merge the remote's memories, then push yours.

    Commits hand edits, shows all the text that is about to leave, and asks before pushing. Where two changes
    disagree, both are kept: see `memvault conflicts`.
    """

    def confirm(outgoing: "Outgoing") -> bool:
        _show(outgoing, is_asking=not yes)
        return not dry_run and (yes or _ask(outgoing))

    results = _sync(project, confirm, scopes, branch, as_json)
    if branch is not None and (pushed := next((result.outgoing for result in results if result.pushed), None)):
        say(f"Now open a pull request for the branch {pushed.branch}.")
    if not dry_run and any(result.outgoing and not result.pushed for result in results):
        advice = "run `memvault sync` when you are ready" if common.is_interactive() else "add --yes to push"
        raise InvalidInputError(f"not everything was pushed, as it wasn't confirmed: {advice}")


def join(project: Project, url: str, branch: str | None = None, scope: str = "team", yes: bool = False) -> None:
    """`init --remote`: follow a remote, merge what it holds, and offer to publish what is here."""
    _publish(project, {scope: project.team.join(url, branch, scope)}, yes)


def join_personal(project: Project, url: str, yes: bool = False) -> None:
    """`init --personal`: the same for the global and private vaults, in one repository."""
    _publish(project, project.team.join_personal(url or None), yes)
    say("`memvault sync` now covers both. With `memvault config sync.personal true` they are synced unasked.")


def _publish(project: Project, joins: dict[str, "Joined"], yes: bool) -> None:
    def confirm(outgoing: "Outgoing") -> bool:
        _show(outgoing, is_asking=not yes)
        return yes or _ask(outgoing)

    for scope, joined in joins.items():
        say(f"The {scope} vault follows {joined.remote} (branch {joined.branch}).")
        _report_incoming(scope, joined.incoming)
        if joined.pointer:
            say(f"Commit {joined.pointer.name}, and a teammate's `memvault init` will offer this remote.")
    if any(result.outgoing and not result.pushed for result in _sync(project, confirm, list(joins))):
        advice = "`memvault sync` when you are ready" if common.is_interactive() else "`memvault sync --yes` to do so"
        say(f"What is here was not published: run {advice}.")


def _sync(
    project: Project, confirm: "Confirm", scopes: Sequence[str], branch: str | None = None, as_json: bool = False
) -> list["Synced"]:
    from memvault.team.syncing import SyncError

    results: list[Synced] = []
    try:
        results = project.team.sync(confirm, scopes=scopes, branch=branch, on_merge=_report_incoming)
    except SyncError as error:
        results = error.results
        raise
    finally:
        for result in results:
            _report(result)
        if as_json and results:
            print_json(results)
    if open_count := len(project.team.conflicts()):
        say(f"{plural(open_count, 'disagreement')} to settle, with both sides kept: see `memvault conflicts`.")
    return results


def _ask(outgoing: "Outgoing") -> bool:
    question = "Overwrite the remote's history?" if outgoing.is_forced else "Push?"
    with common.asking("--yes"):
        return common.is_interactive() and click.confirm(question, err=True)


def _show(outgoing: "Outgoing", *, is_asking: bool) -> None:
    """A text too long for the screen is paged before the question, so that none of it scrolls by unread."""
    import shutil

    text = outgoing.describe()
    is_long = text.count("\n") >= _MOST_SCREENS * shutil.get_terminal_size().lines
    if is_long and is_asking and common.is_interactive() and sys.stdout.isatty():
        click.echo_via_pager(text)
        text = "\n".join(line for line in text.split("\n") if not line.startswith(" "))
    say(text)


def _report(result: "Synced") -> None:
    if result.pushed and result.outgoing:
        say(f"Pushed the {result.scope} vault to {result.remote}{_counts(result.outgoing.changes)}.")
    elif not result.error and not result.outgoing:
        say(f"The {result.scope} vault is up to date.")


def _report_incoming(scope: str, incoming: "Incoming") -> None:
    from memvault.team.differences import describe

    if incoming.renamed_from:
        say(f"The remote's branch {incoming.renamed_from} has a successor, which the {scope} vault now follows.")
    if incoming.finished:
        say(f"Finished the {incoming.finished} that git had left halfway in the {scope} vault.")
    if incoming.changes:
        say(f"Merged into the {scope} vault{_counts(incoming.changes)}.")
    for change in incoming.changes[:_MOST_ARRIVALS]:
        say(describe(change))
    if len(incoming.changes) > _MOST_ARRIVALS:
        say(f"  and {len(incoming.changes) - _MOST_ARRIVALS} more: see `memvault log`")
    if incoming.withdrawn:
        names = one_line(", ".join(change.id or change.path for change in incoming.withdrawn), 1000)
        warn(f"the changes to {names} were undone on the remote, and now here: `memvault revert ID` brings one back")
    if incoming.returned:
        names = one_line(", ".join(change.id or change.path for change in incoming.returned), 1000)
        warn(
            f"a forced push had removed the changes to {names}, and they were pushed again, as an older memvault or "
            "plain git does unasked: `memvault revert ID` undoes one in every clone, and "
            "`memvault forget ID --purge` erases a memory from their histories too"
        )
    if incoming.purged:
        say(f"A teammate purged {', '.join(incoming.purged)}: erased from the history here too.")
    for path in incoming.left_out:
        warn(f"{one_line(path)} on the remote is a link or otherwise can't be a note, and was left out")
    if incoming.tooling:
        names = one_line(", ".join(incoming.tooling), 1000)
        warn(f"the remote changed {names}: read the change before you run mkdocs, pre-commit or other tools there")


def _counts(changes: Sequence["Difference"]) -> str:
    counts = Counter(change.action for change in changes if change.id)
    return ": " + ", ".join(f"{plural(count, 'memory')} {action}" for action, count in counts.items()) if counts else ""


@click.command()
@json_option
@pass_project
def conflicts(project: Project, as_json: bool) -> None:
    """List the disagreements that merges kept both sides of."""
    found = project.team.conflicts()
    if as_json:
        return print_json(found)
    if not found:
        return say("No disagreements.")
    out("\n\n".join(_described(project, conflict) for conflict in found))
    return say("\nKeep a side with `memvault resolve ID`, or all with --both.")


def _described(project: Project, conflict: "Conflict") -> str:
    """The sides, with only the keys on which they differ."""
    from memvault.team.conflicts import compared

    lines = [click.style(f"{conflict.kind}, in the {conflict.scope} vault: {_KINDS[conflict.kind]}", bold=True)]
    names = conflict.ids or [one_line(printable(path)) for path in conflict.paths]
    authors = project.team.authors(conflict) or [""] * len(names)
    for number, (name, author, text) in enumerate(zip(names, authors, compared(conflict), strict=True), start=1):
        lines.append(f"{number}. {click.style(name, fg='yellow')}  {one_line(printable(author))}".rstrip())
        lines += [f"     {line}".rstrip() for line in printable(text).splitlines()]
    return "\n".join(lines)


@click.command()
@click.argument("side", metavar="[ID]", required=False, shell_complete=common.complete_id)
@click.option("--keep", metavar="ID", help="The same as the argument.")
@click.option("--both", is_flag=True, help="Keep all sides, as separate memories.")
@click.option("--text", metavar="TEXT", help="Give the kept side this text.")
@json_option
@pass_project
def resolve(project: Project, side: str | None, keep: str | None, both: bool, text: str | None, as_json: bool) -> None:
    """Settle a disagreement by keeping the side with this id.

    Without an id, goes through the open disagreements and asks. What is dropped stays in git's history.
    """
    if both and text is not None:
        raise click.UsageError("give --both or --text, not the two")
    if chosen := keep or side:
        settled = [project.team.resolve(chosen, both=both, text=text)]
    elif common.is_interactive() and not both and text is None:
        settled = [conflict for conflict in project.team.conflicts() if _ask_and_resolve(project, conflict)]
    else:
        raise click.UsageError("give the id of the side to keep: `memvault conflicts` lists them")
    if as_json:
        print_json(settled)
    say(f"Settled {plural(len(settled), 'disagreement')}." + " `memvault sync` tells the others." * bool(settled))


def _ask_and_resolve(project: Project, conflict: "Conflict") -> bool:
    sides = {str(number): name for number, name in enumerate(conflict.ids or conflict.paths, start=1)}
    click.echo(f"\n{_described(project, conflict)}", err=True)
    choices = click.Choice([*sides, *["both"] * bool(conflict.ids), "skip"], case_sensitive=False)
    with common.asking("the id of the side to keep"):
        answer = click.prompt("Keep", type=choices, default="skip", err=True)
    if answer != "skip":
        project.team.resolve(sides.get(answer, sides["1"]), both=answer == "both")
    return bool(answer != "skip")


@click.command(hidden=True)
@pass_project
def fetch(project: Project) -> None:
    """Fetch without prompting, and merge what is clean. A conversation's start runs this."""
    project.team.fetch()


@click.command("merge-driver", hidden=True)
@click.argument("versions", nargs=3, type=click.Path(exists=True, path_type=Path))
@click.argument("path")
def merge_driver(versions: tuple[Path, Path, Path], path: str) -> None:
    """Merge one memory for a plain `git pull`, given git's base, ours and theirs."""
    from memvault.team.merge.files import merge_for_git

    if not merge_for_git(*versions, path):
        say(f"memvault: the two versions of {one_line(path)} disagree: run `memvault sync` to keep both")
        sys.exit(1)
