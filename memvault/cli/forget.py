"""forget, with or without --purge."""

import sys

import click

from memvault.api.project import Project
from memvault.cli.options import USUAL_FILTERS, command, filter_options, id_argument, yes_option
from memvault.cli.terminal import agrees, confirm, memory_line, result, say, warn
from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.text import plural


@command()
@id_argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--id", "more_ids", multiple=True, metavar="ID", help="The same as the argument.")
@click.option("--purge", is_flag=True, help="Also erase it from git's history, the caches and the dialogue archive.")
@click.option("--dry-run", is_flag=True, help="Only show what would be forgotten.")
@filter_options(*USUAL_FILTERS)
@yes_option
def forget(
    project: Project,
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    filter: Filter,
    purge: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Delete memories, by id or by filter.

    A filter shows what it matches and asks first. Git's history keeps the text unless you purge it.
    """
    ids += more_ids
    is_filtered = filter not in (ACTIVE, EVERYTHING)
    if bool(ids) == is_filtered:
        raise click.UsageError("give either ids or a filter such as --tag")
    if is_filtered or dry_run:
        matched = project.memories(filter) if is_filtered else list(map(project.get, ids))
        if dry_run or not matched:
            result(matched, map(memory_line, matched))
            return say(f"{plural(len(matched), 'memory')} would be forgotten.")
        say("\n".join(map(memory_line, matched)))
        confirm(f"Forget {plural(len(matched), 'memory')}?", yes)
        ids = tuple(memory.id for memory in matched)
    return _purge(project, ids, yes) if purge else _forget(project, ids)


def _forget(project: Project, ids: tuple[str, ...]) -> None:
    gone = project.forget(*ids)
    result(gone.memories, (memory_line(memory, "forgotten") for memory in gone.memories))
    for memory in gone.archived:
        say(f"Archived {memory.id}, which it replaced, so that it doesn't return.")
    for memory in gone.returned:
        say(f"{memory.id} in the {memory.scope} vault is recalled again: {memory.title}")
    say(f"Git's history keeps the text. To erase it there too: memvault forget --purge {gone.memories[0].id}")


def _purge(project: Project, ids: tuple[str, ...], yes: bool) -> None:
    """Erase memories from all history, asking first, and again before each forced push."""
    whole = [project.team.purgeable(id) for id in ids]
    named = ", ".join(whole)
    confirm(f"Erase {named} from all history, with its conversation and forgotten copies? This can't be undone.", yes)
    vaults = project.team.forget_for_good(
        whole, lambda remote: yes or agrees(f"Overwrite the history of {remote} with a forced push?")
    )
    result(vaults)
    for vault in vaults:
        say(f"Purged {plural(len(vault.ids), 'memory')} from the {vault.scope} vault: {', '.join(vault.ids)}")
        if vault.remote_state == "rewritten":
            say(f"Rewrote the history of {vault.remote}. Other clones drop it at their next `memvault sync`.")
        elif vault.remote_state == "waiting":
            reason = f" ({vault.error})" if vault.error else ""
            say(f"{vault.remote} may still hold it{reason}. `memvault sync` will offer the forced push.")
        for place in vault.remaining:
            warn(f"the text is still in {place}")
    say("If it held a secret, replace that secret: backups, forks and a forge's caches may keep the old commits.")
    if any(vault.error or vault.remaining for vault in vaults):
        sys.exit(1)
