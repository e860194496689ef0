"""The dialogs in which a person reviews captures. Only their answer shares or pushes, and only what they were shown."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

from memvault.agents.server.dialog import Answer, Dialog, Question, ask, choice, pages
from memvault.api.project import Project
from memvault.api.warm import WarmProject
from memvault.errors import MemvaultError
from memvault.memory.record import Memory
from memvault.text import one_line, plural

if TYPE_CHECKING:
    from memvault.vault.curation.pairs import Pair

Decision = Generator[Question, Answer, str | None]  # what was done, or None if the person closed the dialog

_LATER = {"left for later": "Decide later"}
_ACTIONS = _LATER | {
    "shared": "Share with the team",
    "kept private": "Keep private",
    "reworded": "Reword",
    "dropped": "Drop",
    "shown": "Show the exchange that it came from",
}
_MOST_PAGES = 12


def review(warm: WarmProject, ids: Sequence[str]) -> Dialog:
    """Ask about these memories, or about all that waits, and then about pushing."""
    with warm.apart() as project:
        outcomes, report, shared = Counter[str](), list[str](), set[str]()
        for decision in _decisions(project, ids, shared):
            try:
                outcome = yield from decision
            except MemvaultError as error:
                report.append(f"One stays as it was: {error}.")
                continue
            if outcome is None:
                report.append("The user closed the dialog.")
                break
            outcomes[outcome] += 1
        if outcomes:
            report.insert(0, f"By the user's choice: {', '.join(f'{n} {what}' for what, n in outcomes.items())}.")
        report.append(f"Still to review: {len(project.team.unreviewed())}.")
        try:
            report.append((yield from _push(project, shared)))
        except MemvaultError as error:
            report.append(f"Nothing was pushed: {error}.")
    return " ".join(report).strip()


def _decisions(project: Project, ids: Sequence[str], shared: set[str]) -> Iterator[Decision]:
    """Each is looked for when its turn comes, since an earlier answer may have settled it."""
    if not ids:
        yield from (_decide_stranded(project, memory) for memory in project.stranded())
        for pair in project.similar_pairs(project.team.unreviewed()):
            if all(project.get(memory.id).status == "active" for memory in (pair.older, pair.newer)):
                yield _decide_pair(project, pair)
    waiting = [project.get(id) for id in ids] or project.team.unreviewed()
    for number, memory in enumerate(waiting, 1):
        yield _decide_capture(project, memory.id, f"{number} of {len(waiting)}", shared)


def _decide_stranded(project: Project, memory: Memory) -> Decision:
    text = f"{memory.text}\nIts branch, {memory.origin('branch')}, is gone with no sign of a merge."
    action = yield from _choose(text, "Do", _LATER | {"kept": "Keep: it holds everywhere", "dropped": "Drop"})
    if action == "kept":
        project.keep(memory.id)
    elif action == "dropped":
        project.forget(memory.id)
    return action


def _decide_pair(project: Project, pair: "Pair") -> Decision:
    options = _LATER | {"replaced": "The newer replaces the older", "kept as both true": "Both are true"}
    action = yield from _choose(f"Older: {pair.older.text}\nNewer: {pair.newer.text}", "These are alike", options)
    if action == "replaced":
        project.replace(pair.older.id, by=pair.newer.id)
    elif action == "kept as both true":
        project.keep(pair.older.id, pair.newer.id)
    return action


def _decide_capture(project: Project, id: str, place: str, shared: set[str]) -> Decision:
    while True:
        offer = project.team.offer(id)
        action = yield from _choose(
            project.team.describe(offer), f"{offer.memory.type.capitalize()}, {place}", _ACTIONS
        )
        if action == "reworded":
            field = {"type": "string", "title": "Text", "default": offer.memory.body}
            if (answer := (yield from ask("Reword this memory.", {"text": field}))) and answer.get("text", "").strip():
                project.update(id, body=answer["text"], redact=True)
        elif action == "shown":
            said = [f"{turn.role}: {one_line(turn.text, 560)}" for turn in project.team.exchange(id)]
            yield from ask("\n".join(said) or "No exchange is kept for it.", {"then": choice("Then", {"back": "Back"})})
        elif action != "shared" or project.team.offer(id) == offer:  # otherwise it changed while it was shown
            break
    if action == "shared":
        project.team.share(id, force=bool(offer.concerns))
        shared.add(id)
    elif action == "kept private":
        project.team.keep_private(id)
    elif action == "dropped":
        project.forget(id)
    return action


def _choose(text: str, title: str, options: dict[str, str]) -> Decision:
    answer = yield from ask(text, {"action": choice(title, options)})
    return answer["action"] if answer and answer.get("action") in options else None


def _push(project: Project, shared: set[str]) -> Dialog:
    """Memories that were read a moment ago aren't shown again. Anything else that would leave is shown whole."""
    if "team" not in project.team.remotes():
        return "The team vault has no remote yet: `memvault init --remote URL` gives it one." if shared else ""
    (outgoing,) = (result.outgoing for result in project.team.sync(False, scopes=["team"]))
    if outgoing is None:
        return ""
    text = outgoing.describe()
    is_plain = not (outgoing.messages or outgoing.flags or outgoing.is_forced or outgoing.earlier_commits)
    if is_plain and outgoing.changes and all(one.id in shared and one.action == "added" for one in outgoing.changes):
        text = f"Push the {plural(len(outgoing.changes), 'memory')} that you just shared to {outgoing.remote}?"
    if len(pages(text)) > _MOST_PAGES:
        return "Too much would leave to show here: the user can push it with `memvault sync` in a terminal."
    if (yield from _choose(text, "Push", {"later": "Later", "now": "Now"})) != "now":
        return "Nothing was pushed. Another review, or `memvault sync`, will offer it again."
    (result,) = project.team.sync(lambda now: now.is_within(outgoing), scopes=["team"])
    return f"Pushed to {result.remote}." if result.pushed else "Nothing was pushed, as it changed after it was shown."
