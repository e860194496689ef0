"""share and review: the commands that move private memories to the team."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import json_option, memory_line, out, pass_project, print_json, say, warn
from memvault.errors import MemvaultError
from memvault.index.filter import EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.team.offers import Offer
    from memvault.vault.curation.pairs import Pair

_NEXT_STEP = "`memvault sync` sends the team vault's changes to the team."
_MOST_NAMED = 10


def _line(offer: "Offer") -> str:
    """A memory in one line, with what sharing it would do to the team's."""
    from memvault.team.offers import EFFECTS

    return memory_line(offer.memory, *(f"{EFFECTS[offer.action]} {memory.id}" for memory in offer.affects))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=common.complete_id)
@click.option("--all", "everything", is_flag=True, help="The unreviewed ones. It says what it leaves out.")
@click.option("--type", "types", type=common.TYPE, multiple=True, help="The unreviewed ones of this type. Repeatable.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="The unreviewed ones with this tag. Repeatable.")
@common.origin_options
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
    branch: str,
    conversation: str,
    force: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Move private memories to the team vault, by id or in bulk.

    Their private history, evidence and this machine's paths stay behind. Nothing leaves until `memvault sync`.
    """
    if bool(ids) == bool(everything or types or tags or branch or conversation):
        raise click.UsageError("give either ids, or --all, --type, --tag, --branch or --conversation")
    held: list[Offer] = []
    left_out: dict[str, list[Offer]] = {}
    if not ids:
        wanted = Filter(types, tags, branch=branch, conversation=conversation)
        chosen, left_out, held = project.team.select(wanted, force=force)
        if chosen and not yes:
            say("\n".join(click.unstyle(_line(offer)) for offer in chosen))
            common.confirm(f"Share {plural(len(chosen), 'memory')}?", yes)
        ids = tuple(offer.memory.id for offer in chosen)
    shared = project.team.share(*ids, force=force)
    team = {memory.id: memory for memory in project.memories(EVERYTHING._replace(scopes=("team",)))} if shared else {}
    results = [_as_the_team_has_it(offer, team) for offer in shared]
    if as_json:
        print_json(results)
    else:
        for memory, offer in zip(results, shared, strict=True):
            out(memory_line(memory, *["forgotten"] * (offer.action == "forget")))
    say(f"Shared {plural(len(shared), 'memory')}. {_NEXT_STEP}" if shared else "Nothing was shared.")
    for reason, offers in left_out.items():
        named = ", ".join(offer.memory.id for offer in offers[:_MOST_NAMED]) + ", …" * (len(offers) > _MOST_NAMED)
        say(f"Left out {plural(len(offers), 'memory')} ({named}): {reason}.")
    for concern in (concern for offer in held for concern in offer.concerns):
        warn(concern)
    if held:
        raise MemvaultError(f"{plural(len(held), 'memory')} stayed private: use `memvault review`, or add --force")


def _as_the_team_has_it(offer: "Offer", team: dict[str, Memory]) -> Memory:
    if offer.action == "forget":
        return offer.affects[0]
    return team[offer.affects[0].id if offer.action == "update" else offer.memory.id]


@click.command()
@json_option
@pass_project
def review(project: Project, as_json: bool) -> None:
    """Go through what agents saved: share, keep private, edit or drop.

    Each memory is shown with the words it was drawn from. It first asks about memories whose branch was deleted
    unmerged, and about pairs that are alike. Without a terminal, they are only listed.
    """
    pending = project.team.unreviewed()
    stranded, pairs = project.stranded(), project.similar_pairs(pending)
    if as_json:
        return print_json([_with_details(project, offer, stranded, pairs) for offer in project.team.offers()])
    if not pending and not stranded:
        return say("Nothing to review.")
    if not common.is_interactive():
        return _list(project.team.offers(), stranded, pairs)
    answers: Counter[str] = Counter()
    with common.asking("the ids to `memvault share`"):
        for answer in _questions(project, stranded):
            answers[answer] += 1
            if answer == "quit":
                break
    done = f"Shared {answers['share']}, kept {answers['keep private']} private, dropped {answers['drop']}."
    return say(f"\n{done} {_NEXT_STEP * bool(answers['share'])}".rstrip())


def _list(offers: "list[Offer]", stranded: list[Memory], pairs: "list[Pair]") -> None:
    for offer in offers:
        out(_line(offer))
    if offers:
        say(f"{plural(len(offers), 'memory')} to review: do that on a terminal, or use `memvault share ID`.")
    for memory in stranded:
        say(f"The branch of {memory.id} is gone with no sign of a merge: `memvault keep` or `forget` it.")
    for older, newer, _ in pairs:
        replace, keep = f"memvault edit {newer.id} --supersedes {older.id}", f"memvault keep {older.id} {newer.id}"
        say(f"{newer.id} is like {older.id} ({older.title}): `{replace}`, or for both `{keep}`.")


def _with_details(project: Project, offer: "Offer", stranded: list[Memory], pairs: "list[Pair]") -> dict[str, object]:
    id = offer.memory.id
    alike = [(pair.older.id, pair.newer.id) for pair in pairs]
    return offer.memory.to_json() | {
        "action": offer.action,
        "affects": [memory.id for memory in offer.affects],
        "concerns": offer.concerns,
        "evidence": project.team.evidence(id),
        "similar": [other for pair in alike if id in pair for other in pair if other != id],
        "stranded": any(memory.id == id for memory in stranded),
    }


def _questions(project: Project, stranded: list[Memory]) -> Iterator[str]:
    """Ask one question after another, and give each answer. A failure leaves its memory for next time."""
    for memory in stranded:
        yield _ask_about_branch(project, memory)
    replaced: set[str] = set()
    for pair in project.similar_pairs(project.team.unreviewed()):
        if replaced.isdisjoint((pair.older.id, pair.newer.id)):
            yield _ask_about_pair(project, pair, replaced)
    pending = project.team.unreviewed()
    for number, memory in enumerate(pending, start=1):
        say(f"\n[{number}/{len(pending)}]")
        try:
            yield _ask_about_sharing(project, memory.id)
        except MemvaultError as error:
            warn(str(error))


def _ask_about_branch(project: Project, memory: Memory) -> str:
    say(f"\nThe branch {memory.origin('branch')} is gone, with no sign of a merge. Does this still hold?")
    _show(memory)
    answer = _choose("holds everywhere", "drop")
    if answer == "holds everywhere":
        project.keep(memory.id)
    elif answer == "drop":
        project.forget(memory.id)
    return answer


def _ask_about_pair(project: Project, pair: "Pair", replaced: set[str]) -> str:
    say(f"\nThese two {'seem to disagree' if pair.conflicts else 'are alike'}:")
    _show(pair.older)
    _show(pair.newer)
    answer = _choose("second replaces first", "first replaces second", "both are true")
    if answer == "both are true":
        project.keep(pair.older.id, pair.newer.id)
    elif "replaces" in answer:
        gone, kept = (pair.older, pair.newer) if answer.startswith("second") else (pair.newer, pair.older)
        project.replace(gone.id, by=kept.id)
        replaced.add(gone.id)
    return answer


def _ask_about_sharing(project: Project, id: str) -> str:
    from memvault.cli.memories import edit

    while True:
        offer = project.team.offer(id)
        _show(offer.memory, project.team.describe(offer))
        answer = _choose("share", "keep private", "edit", "drop")
        if answer == "edit":
            click.get_current_context().invoke(edit, id=id, name=project.name)
        elif answer != "share" or not offer.concerns or click.confirm("Share it all the same?", err=True):
            break
    if answer == "share":
        project.team.share(id, force=bool(offer.concerns))
    elif answer == "keep private":
        project.team.keep_private(id)
    elif answer == "drop":
        project.forget(id)
    return answer


def _show(memory: Memory, text: str | None = None) -> None:
    """The text holds the title, so the line above it doesn't."""
    click.echo(memory_line(memory._replace(title="")).rstrip(), err=True)
    say("\n".join(f"    {line}".rstrip() for line in (memory.text if text is None else text).splitlines()))


def _choose(*answers: str) -> str:
    """One of these, "next" or "quit", chosen by its first letter or word."""
    named = {name: answer for answer in (*answers, "next", "quit") for name in (answer[0], answer.split()[0])}
    question = ", ".join(f"[{answer[0]}]{answer[1:]}" for answer in dict.fromkeys(named.values()))
    typed = click.prompt(question, "n", type=click.Choice(list(named), False), show_choices=False, err=True)
    return named[typed]
