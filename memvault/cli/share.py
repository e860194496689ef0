"""Commands that move private memories to the team."""

from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import json_option, memory_line, out, pass_project, print_json, say, warn
from memvault.errors import MemvaultError
from memvault.index.filter import Filter
from memvault.memory.record import STATUSES, Memory
from memvault.text import one_line, plural

if TYPE_CHECKING:
    from memvault.team.sharing import Offer

_EFFECTS = {"replace": "replaces", "update": "changes the keys of", "forget": "forgets"}
_ANSWERS = {"s": "share", "k": "keep private", "e": "edit", "d": "drop", "n": "next", "q": "quit"}
_NEXT_STEP = "`memvault sync` sends the team vault's changes to the team."


@click.command()
@json_option
@pass_project
def review(project: Project, as_json: bool) -> None:
    """Go through what agents saved: share, keep private, edit or drop.

    Each memory is shown with the words it was drawn from. Without a terminal, they are only listed.
    """
    project.store.require_project()
    with project.store.steady():
        offers = [project.team.offer(memory.id) for memory in project.team.unreviewed()]
        if as_json:
            return print_json([_with_details(project, offer) for offer in offers])
        if not offers:
            return say("Nothing to review.")
        if not common.is_interactive():
            out("\n".join(map(_line, offers)))
            return say(f"{plural(len(offers), 'memory')} to review: do that on a terminal, or use `memvault share ID`.")
    answers = []
    for number, offer in enumerate(offers, start=1):
        say(f"\n[{number}/{len(offers)}]")
        answers.append(_review(project, offer.memory.id))
        if answers[-1] == "q":
            break
    done = f"Shared {answers.count('s')}, kept {answers.count('k')} private, dropped {answers.count('d')}."
    return say(f"\n{done} {_NEXT_STEP * ('s' in answers)}".rstrip())


def _review(project: Project, id: str) -> str:
    """Ask until something is decided, and give the answer. A failure leaves the memory for next time."""
    question = ", ".join(f"[{word[0]}]{word[1:]}" for word in _ANSWERS.values())
    choices = click.Choice([*_ANSWERS, *(word.split()[0] for word in _ANSWERS.values())], case_sensitive=False)
    try:
        while True:
            offer = project.team.offer(id)
            _show(project, offer)
            answer: str = click.prompt(question, "n", type=choices, show_choices=False, err=True)[0]
            if answer == "e":
                _edit(project, id)
            elif answer != "s" or not offer.concerns or click.confirm("Share it all the same?", err=True):
                break
        if answer == "s":
            project.team.share(id, force=bool(offer.concerns))
        elif answer == "k":
            project.team.keep_private(id)
        elif answer == "d":
            project.forget(id)
    except MemvaultError as error:
        warn(str(error))
        return "n"
    return answer


def _edit(project: Project, id: str) -> None:
    from memvault.cli.keep import edit

    click.get_current_context().invoke(edit, id=id, name=project.name)


def _show(project: Project, offer: "Offer") -> None:
    click.echo(_line(offer), err=True)
    say(_indented(offer.draft.text))
    for memory in offer.affects:
        say(f"Sharing it {_EFFECTS[offer.action]} the team's {memory.id}:\n{_indented(memory.text)}")
    if evidence := project.team.evidence(offer.memory.id):
        said = ", ".join(filter(None, (evidence.role, evidence.agent, evidence.time[:10])))
        say(f"Evidence ({said}), which stays on this machine:\n{_indented(one_line(evidence.quote, 800))}")
    for concern in offer.concerns:
        warn(concern)


def _indented(text: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in text.splitlines())


def _with_details(project: Project, offer: "Offer") -> dict[str, object]:
    details = {"action": offer.action, "affects": [memory.id for memory in offer.affects], "concerns": offer.concerns}
    return offer.memory.to_json() | details | {"evidence": project.team.evidence(offer.memory.id)}


def _line(offer: "Offer") -> str:
    return memory_line(offer.memory, *(f"{_EFFECTS[offer.action]} {memory.id}" for memory in offer.affects))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=common.complete_id)
@click.option("--all", "everything", is_flag=True, help="All unreviewed memories, except preferences.")
@click.option("--type", "types", type=common.TYPE, multiple=True, help="The unreviewed ones of this type. Repeatable.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="The unreviewed ones with this tag. Repeatable.")
@click.option("--force", is_flag=True, help="Also share those with personal details, or that undo a newer team edit.")
@common.yes_option
@json_option
@pass_project
def share(
    project: Project,
    ids: tuple[str, ...],
    everything: bool,
    types: tuple[str, ...],
    tags: tuple[str, ...],
    force: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Move private memories to the team vault, by id or in bulk.

    Their private history, evidence and this machine's paths stay behind. Nothing leaves until `memvault sync`.
    """
    if bool(ids) == bool(everything or types or tags):
        raise click.UsageError("give either ids, or --all, --type or --tag")
    held: list[Offer] = []
    if not ids:
        offers = _unreviewed(project, Filter(types, tuple(tag.lstrip("#").lower() for tag in tags), statuses=STATUSES))
        held = [offer for offer in offers if offer.concerns and not force]
        chosen = [offer for offer in offers if force or not offer.concerns]
        if chosen and not yes:
            say("\n".join(click.unstyle(_line(offer)) for offer in chosen))
            common.confirm(f"Share {plural(len(chosen), 'memory')}?", yes)
        ids = tuple(offer.memory.id for offer in chosen)
    shared = project.team.share(*ids, force=force)
    with project.store.steady():
        results = [_as_the_team_has_it(project, offer) for offer in shared]
    if as_json:
        print_json(results)
    else:
        for memory, offer in zip(results, shared, strict=True):
            out(memory_line(memory, *["forgotten"] * (offer.action == "forget")))
    say(f"Shared {plural(len(shared), 'memory')}. {_NEXT_STEP}" if shared else "Nothing was shared.")
    for concern in (concern for offer in held for concern in offer.concerns):
        warn(concern)
    if held:
        raise MemvaultError(f"{plural(len(held), 'memory')} stayed private: use `memvault review`, or add --force")


def _unreviewed(project: Project, filter: Filter) -> list["Offer"]:
    """Preferences are a person's own, so they are shared in bulk only when asked for by type."""
    with project.store.steady():
        matching = [memory for memory in project.team.unreviewed() if filter.accepts(memory)]
        return [project.team.offer(memory.id) for memory in matching if filter.types or memory.type != "preference"]


def _as_the_team_has_it(project: Project, offer: "Offer") -> Memory:
    if offer.action == "forget":
        return offer.affects[0]
    return project.get(offer.affects[0].id if offer.action == "update" else offer.memory.id)
