"""Commands that talk to a remote."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import SCOPE, command, yes_option
from memvault.cli.terminal import agrees, is_interactive, print_json, say, wants_json, warn
from memvault.errors import InvalidInputError
from memvault.text import one_line, plural

if TYPE_CHECKING:
    from memvault.team.incoming import Incoming
    from memvault.team.joining import Joined
    from memvault.team.outgoing import Outgoing
    from memvault.team.syncing import Synced
    from memvault.vault.history.edits import Difference

_MOST_ARRIVALS = 20
_MOST_SCREENS = 5


@command()
@yes_option
@click.option("--dry-run", is_flag=True, help="Fetch and merge, and only list what would leave.")
@click.option("--scope", "scopes", type=SCOPE, multiple=True, help="Only this vault. Repeatable.")
@click.option(
    "--branch",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Push the team vault to this branch, for a pull request. The default is memories-YOUR-NAME.",
)
def sync(project: Project, yes: bool, dry_run: bool, scopes: tuple[str, ...], branch: str | None) -> None:
    """Merge the remote's memories, then push yours.

    Commits hand edits, shows all the text that is about to leave, and asks before pushing. Where two changes
    disagree, both are kept: see `memvault conflicts`.
    """
    results = _sync(project, scopes, branch, yes=yes, dry_run=dry_run)
    if branch is not None and (pushed := next((result.outgoing for result in results if result.pushed), None)):
        say(f"Now open a pull request for the branch {pushed.branch}.")
    if not dry_run and any(result.outgoing and not result.pushed for result in results):
        advice = "run `memvault sync` when you are ready" if is_interactive() else "add --yes to push"
        raise InvalidInputError(f"not everything was pushed, as it wasn't confirmed: {advice}")


def join(project: Project, url: str, branch: str | None, scope: str, yes: bool) -> None:
    """`init --remote`: follow a remote, merge what it holds, and offer to publish what is here."""
    _publish(project, {scope: project.team.join(url, branch, scope)}, yes)


def join_personal(project: Project, url: str, yes: bool) -> None:
    """`init --personal`: the same for the global and private vaults, in one repository."""
    _publish(project, project.team.join_personal(url or None), yes)
    say("`memvault sync` now covers both. With `memvault config sync.personal true` they are synced unasked.")


def _publish(project: Project, joins: dict[str, "Joined"], yes: bool) -> None:
    for scope, joined in joins.items():
        say(f"The {scope} vault follows {joined.remote} (branch {joined.branch}).")
        _report_incoming(scope, joined.incoming)
        if joined.pointer:
            say(f"Commit {joined.pointer.name}, and a teammate's `memvault init` will offer this remote.")
    if any(result.outgoing and not result.pushed for result in _sync(project, list(joins), yes=yes)):
        advice = "`memvault sync` when you are ready" if is_interactive() else "`memvault sync --yes` to do so"
        say(f"What is here was not published: run {advice}.")


def _sync(
    project: Project, scopes: Sequence[str], branch: str | None = None, *, yes: bool, dry_run: bool = False
) -> list["Synced"]:
    from memvault.team.syncing import SyncError

    def may_push(outgoing: "Outgoing") -> bool:
        _show(outgoing, is_asking=not yes)
        question = "Overwrite the remote's history?" if outgoing.is_forced else "Push?"
        return not dry_run and (yes or (is_interactive() and agrees(question)))

    results: list[Synced] = []
    try:
        results = project.team.sync(may_push, scopes=scopes, branch=branch, on_merge=_report_incoming)
    except SyncError as error:
        results = error.results
        raise
    finally:
        for result in results:
            _report(result)
        if wants_json() and results:
            print_json(results)
    if open_count := len(project.team.conflicts()):
        say(f"{plural(open_count, 'disagreement')} to settle, with both sides kept: see `memvault conflicts`.")
    return results


def _show(outgoing: "Outgoing", *, is_asking: bool) -> None:
    """A text too long for the screen is paged before the question, so that none of it scrolls by unread."""
    import shutil

    text = outgoing.describe()
    is_long = text.count("\n") >= _MOST_SCREENS * shutil.get_terminal_size().lines
    if is_long and is_asking and is_interactive() and sys.stdout.isatty():
        click.echo_via_pager(text)
        text = "\n".join(line for line in text.split("\n") if not line.startswith(" "))
    say(text)


def _report(result: "Synced") -> None:
    if result.pushed and result.outgoing:
        say(f"Pushed the {result.scope} vault to {result.remote}{_counts(result.outgoing.changes)}.")
    elif not result.error and not result.outgoing:
        say(f"The {result.scope} vault is up to date.")


def _report_incoming(scope: str, incoming: "Incoming") -> None:
    if incoming.renamed_from:
        say(f"The remote's branch {incoming.renamed_from} has a successor, which the {scope} vault now follows.")
    if incoming.finished:
        say(f"Finished the {incoming.finished} that git had left halfway in the {scope} vault.")
    if incoming.changes:
        say(f"Merged into the {scope} vault{_counts(incoming.changes)}.")
    for change in incoming.changes[:_MOST_ARRIVALS]:
        say(change.describe())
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


@command(hidden=True, json=False)
def fetch(project: Project) -> None:
    """Fetch without prompting, and merge what is clean. A conversation's start runs this."""
    project.team.fetch()
