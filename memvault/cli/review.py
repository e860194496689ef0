"""review: going through what agents saved, one question at a time."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import terminal
from memvault.cli.memories import edit_file
from memvault.cli.options import command
from memvault.cli.share import NEXT_STEP, offer_line
from memvault.cli.terminal import asking, memory_line, out, print_json, say, wants_json, warn
from memvault.errors import MemvaultError
from memvault.memory.record import Memory
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.team.offers import Offer
    from memvault.vault.curation.pairs import Pair


@command(waits=True)
def review(project: Project) -> None:
    """Go through what agents saved: share, keep private, edit or drop.

    Each memory is shown with the words it was drawn from. It first asks about memories whose branch was deleted
    unmerged, and about pairs that are alike. Without a terminal, they are only listed.
    """
    with project.at_once():
        pending = project.team.unreviewed()
        stranded, pairs = project.stranded(), project.similar_pairs(pending)
        if wants_json():
            return print_json([_with_details(project, offer, stranded, pairs) for offer in project.team.offers()])
        if not pending and not stranded:
            return say("Nothing to review.")
        if not terminal.is_interactive():
            return _list(project.team.offers(), stranded, pairs)
    answers: Counter[str] = Counter()
    with asking("the ids to `memvault share`"):
        for answer in _questions(project, stranded):
            answers[answer] += 1
            if answer == "quit":
                break
    done = f"Shared {answers['share']}, kept {answers['keep private']} private, dropped {answers['drop']}."
    return say(f"\n{done} {NEXT_STEP * bool(answers['share'])}".rstrip())


def _list(offers: "list[Offer]", stranded: list[Memory], pairs: "list[Pair]") -> None:
    for offer in offers:
        out(offer_line(offer))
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
    for pair in project.similar_pairs(project.team.unreviewed()):
        if all(project.get(memory.id).status == "active" for memory in (pair.older, pair.newer)):  # not settled since
            yield _ask_about_pair(project, pair)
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


def _ask_about_pair(project: Project, pair: "Pair") -> str:
    say(f"\nThese two {'seem to disagree' if pair.conflicts else 'are alike'}:")
    _show(pair.older)
    _show(pair.newer)
    answer = _choose("second replaces first", "first replaces second", "both are true")
    if answer == "both are true":
        project.keep(pair.older.id, pair.newer.id)
    elif "replaces" in answer:
        gone, kept = (pair.older, pair.newer) if answer.startswith("second") else (pair.newer, pair.older)
        project.replace(gone.id, by=kept.id)
    return answer


def _ask_about_sharing(project: Project, id: str) -> str:
    while True:
        offer = project.team.offer(id)
        _show(offer.memory, project.team.describe(offer))
        answer = _choose("share", "keep private", "edit", "drop")
        if answer == "edit":
            edit_file(project, id)
        elif answer != "share":
            break
        elif not offer.concerns or click.confirm("Share it all the same?", err=True):
            if project.team.offer(id) == offer:
                break
            say("It changed while it was shown:")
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
