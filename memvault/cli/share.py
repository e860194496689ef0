"""share: moving private memories to the team."""

from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import command, filter_options, id_argument, yes_option
from memvault.cli.terminal import confirm, memory_line, result, say, warn
from memvault.errors import MemvaultError
from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.team.offers import Offer

NEXT_STEP = "`memvault sync` sends the team vault's changes to the team."
_MOST_NAMED = 10


@command()
@id_argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="The unreviewed ones. It says what it leaves out.")
@filter_options("types", "tags", "branch", "conversation")
@click.option("--force", is_flag=True, help="Also share those with personal details, or that undo a newer team edit.")
@yes_option
def share(project: Project, ids: tuple[str, ...], everything: bool, filter: Filter, force: bool, yes: bool) -> None:
    """Move private memories to the team vault, by id or in bulk.

    A filter chooses among the unreviewed ones. Their private history, evidence and this machine's paths stay behind.
    Nothing leaves until `memvault sync`.
    """
    if bool(ids) == (everything or filter != ACTIVE):
        raise click.UsageError("give either ids, or --all, --type, --tag, --branch or --conversation")
    if ids:
        return _share(project, ids, force)
    chosen, left_out, held = project.team.select(filter, force=force)
    if chosen and not yes:
        say("\n".join(map(offer_line, chosen)))
        confirm(f"Share {plural(len(chosen), 'memory')}?", yes)
    _share(project, tuple(offer.memory.id for offer in chosen), force)
    for reason, offers in left_out.items():
        named = ", ".join(offer.memory.id for offer in offers[:_MOST_NAMED]) + ", …" * (len(offers) > _MOST_NAMED)
        say(f"Left out {plural(len(offers), 'memory')} ({named}): {reason}.")
    for concern in (concern for offer in held for concern in offer.concerns):
        warn(concern)
    if held:
        raise MemvaultError(f"{plural(len(held), 'memory')} stayed private: use `memvault review`, or add --force")
    return None


def offer_line(offer: "Offer") -> str:
    """A memory in one line, with what sharing it would do to the team's."""
    return memory_line(offer.memory, *offer.effects)


def _share(project: Project, ids: tuple[str, ...], force: bool) -> None:
    shared = [(_as_the_team_has_it(project, offer), offer.action) for offer in project.team.share(*ids, force=force)]
    lines = (memory_line(memory, *["forgotten"] * (action == "forget")) for memory, action in shared)
    result([memory for memory, _ in shared], lines)
    say(f"Shared {plural(len(shared), 'memory')}. {NEXT_STEP}" if shared else "Nothing was shared.")


def _as_the_team_has_it(project: Project, offer: "Offer") -> Memory:
    if offer.action == "forget":
        return offer.affects[0]
    return project.get(offer.affects[0].id if offer.action == "update" else offer.memory.id)
