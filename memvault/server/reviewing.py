"""The dialogs in which a person reviews captures. Only their answer shares or pushes, and only what they were shown."""

from collections import Counter
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from memvault.api.project import Project
from memvault.errors import MemvaultError
from memvault.server.dialog import Answer, Dialog, Question, choice
from memvault.server.warm import WarmProject

if TYPE_CHECKING:
    from memvault.team.sharing import Offer

_ACTIONS = {
    "left for later": "Decide later",
    "shared": "Share with the team",
    "kept private": "Keep private",
    "reworded": "Reword",
    "dropped": "Drop",
}


def review(warm: WarmProject, ids: Sequence[str]) -> Dialog:
    """Ask about these memories, or all that wait, and then about pushing what was shared."""
    with warm.apart() as project:
        waiting = [project.get(id) for id in ids] or project.team.unreviewed()
        outcomes: Counter[str] = Counter()
        report = []
        for number, memory in enumerate(waiting, 1):
            try:
                outcome = yield from _decide(project, memory.id, f"Memory {number} of {len(waiting)}")
            except MemvaultError as error:
                report.append(f"[{memory.id}] stays as it was: {error}.")
                continue
            if outcome is None:
                report.append("The user closed the dialog.")
                break
            outcomes[outcome] += 1
        if outcomes:
            report.insert(0, f"By the user's choice: {', '.join(f'{n} {what}' for what, n in outcomes.items())}.")
        report += [f"{len(project.team.unreviewed())} wait for review.", (yield from _push(project))]
    return " ".join(report).strip()


def _decide(project: Project, id: str, heading: str) -> Generator[Question, Answer, str | None]:
    while True:
        offer = project.team.offer(id)
        answer = yield Question(_describe(project, offer, heading), {"action": choice("Do", _ACTIONS)})
        if answer is None or (action := str(answer.get("action"))) not in _ACTIONS:
            return None
        if action == "reworded":
            field = {"type": "string", "title": "Text", "default": offer.memory.body}
            if (answer := (yield Question("Reword this memory.", {"text": field}))) and answer.get("text", "").strip():
                project.update(id, body=answer["text"], redact=True)
        elif action != "shared" or project.team.offer(id) == offer:  # otherwise it changed while it was shown
            break
    if action == "shared":
        project.team.share(id, force=bool(offer.concerns))
    elif action == "kept private":
        project.team.keep_private(id)
    elif action == "dropped":
        project.forget(id)
    return action


def _describe(project: Project, offer: "Offer", heading: str) -> str:
    lines = [f"{heading} ({offer.draft.type})", offer.draft.text]
    lines += [f"Sharing it would {offer.action} the team's: {other.text}" for other in offer.affects]
    lines += [f"Warning: {concern}" for concern in offer.concerns]
    return "\n".join(lines)


def _push(project: Project) -> Generator[Question, Answer, str]:
    return ""
    yield
