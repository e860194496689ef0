"""The dialogs that start a project's memory. Nothing is captured, fetched or spent before the person accepts."""

import shutil
from collections.abc import Generator
from typing import Any

from memvault.agents.server.dialog import Answer, Dialog, Question, ask, choice, tick
from memvault.api import settings
from memvault.api.project import Project
from memvault.api.warm import WarmProject
from memvault.errors import MemvaultError
from memvault.system import files
from memvault.text import one_line, plural

_Step = Generator[Question, Answer, list[str]]

_ABOUT = """\
Keep a memory for {name}? It stays here until you share it.
Rules keep only what is asked for or repeated; a model, several times
as much. It reads the dialogue without secrets and counts against your
plan, up to ${cap:.2f} a day at list prices."""
_EXTRACTORS = {"rules": "Rules: free", "claude-cli": "A model, through your Claude Code login"}


def set_up(warm: WarmProject) -> Dialog:
    """Bind the project and choose its extractor, then offer the team's memory and earlier conversations."""
    with warm.apart() as before:
        name, answer = before.name, (yield from _first_question(before, warm))
    if answer is None:
        return "The user closed the dialog, so nothing was changed."
    clone_of = str(answer.get("project", "")).partition(":")[2]
    chosen = answer.get("extractor")
    with Project.init(warm.folder, name or clone_of or None, extractor=chosen, home=warm.home, origin="mcp") as project:
        report = [f"Project {project.name} is set up, and captured by {settings.get(project, 'capture.extractor')}."]
        if answer.get("status_line"):
            project.setup.add_status_line()
            report.append("The status line shows memvault.")
        report += yield from _join(project)
        if project.model_state() == "not-downloaded" and answer.get("embeddings"):
            files.spawn("reindex", home=warm.home, cwd=warm.folder)
        report += yield from _backfill(project, warm)
    return " ".join(report)


def _first_question(project: Project, warm: WarmProject) -> Generator[Question, Answer, Answer]:
    fields: dict[str, Any] = {}
    if clones := Project.likely_projects(warm.folder, home=warm.home):
        options = {f"clone:{record.name}": f"Those of {record.name}, which this looks like" for record in clones}
        fields["project"] = choice("Memories", options | {"new": "New ones"})
    present = settings.get(project, "capture.extractor")
    usable = {key: label for key, label in _EXTRACTORS.items() if key == "rules" or shutil.which("claude")}
    hint = "→ shows the choices" if len(usable) > 1 else "A model needs the claude command on your PATH"
    fields["extractor"] = choice("Capture by", {present: _EXTRACTORS.get(present, present)} | usable, hint)
    if project.model_state() == "not-downloaded":
        about = "Downloads a small model from Hugging Face"
        fields["embeddings"] = tick("Search by meaning", about, default=True)
    if project.setup.can_add_status_line():
        fields["status_line"] = tick("Status line", "Adds a count of recalled memories to yours", default=False)
    about = _ABOUT.format(
        name=one_line(project.name or warm.folder.name, 20), cap=settings.get(project, "capture.daily_cap")
    )
    return ask(about, fields)


def _join(project: Project) -> _Step:
    try:
        remote = project.team.suggested_remote()
        if remote is None:
            return []
        if (yield from ask(f"This project's team memory is at {remote}\nJoin it? Nothing of yours is sent.")) is None:
            return ["The user didn't join the team's memory."]
        joined = project.team.join(remote.url, remote.branch)
    except MemvaultError as error:
        return [f"The team's memory wasn't joined: {error}."]
    return [f"Joined the team's memory, with {plural(len(joined.incoming.changes), 'change')}."]


def _backfill(project: Project, warm: WarmProject) -> _Step:
    ahead = project.capture.plan_backfill().estimate
    if not ahead.turns:
        return []
    conversations = plural(ahead.conversations, "conversation")
    cost = f"{plural(ahead.calls, 'model call')}, about ${ahead.dollars:.2f}" if ahead.calls else "no model calls"
    if (yield from ask(f"Also learn from the {conversations} that you have had here?\nThat takes {cost}.")) is None:
        return ["Earlier conversations were left out."]
    files.spawn("ingest", "--source=claude-code", "--yes", home=warm.home, cwd=warm.folder)
    return [f"Reading {conversations} in the background."]
