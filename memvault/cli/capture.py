"""Commands that capture conversations, and that turn capture and recall off and on."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import terminal
from memvault.cli.options import command, together, yes_option
from memvault.cli.terminal import memory_line, out, plain, result, say, wants_json, warn
from memvault.system.projects import SWITCHES
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.capture.ingest import Report
    from memvault.capture.plan import Plan

_MOST_SHOWN = 12
_LATER = "To learn from them, run `memvault ingest --source history`."
_STILL_OFF = {
    "everywhere": "paused for every project: run `memvault resume --all`",
    "here": "paused for {}: run `memvault resume`",
    "environment": "off in this shell: unset MEMVAULT_DISABLE",
}
_OUTCOMES = {
    "new": "new",
    "corrected": "corrected",
    "seen": "already known",
    "closed": "done",
    "forgotten": "forgotten",
    "handoff": "hand-off",
}


@command()
@click.argument("files", nargs=-1, metavar="[FILE...|-]", type=click.Path(allow_dash=True))
@click.option(
    "--source",
    type=click.Choice(["history", "claude-code", "codex", "archive"], case_sensitive=False),
    help="history: this project's past conversations; claude-code, codex: those with one agent. "
    "archive: extract again, from all or the given ids.",
)
@click.option("--dry-run", is_flag=True, help="Show the estimate and what `rules` finds. Saves and sends nothing.")
@yes_option
def ingest(project: Project, files: tuple[str, ...], source: str | None, dry_run: bool, yes: bool) -> None:
    """Capture memories from conversations or text.

    Reads Claude Code, Codex and Gemini CLI transcripts, claude.ai and ChatGPT exports, and plain text or Markdown.
    Only what is new is added. With no FILE, it tries again whatever is queued.
    """
    if source not in (None, "archive") and not files and not dry_run and not project.is_on("capture"):
        say("Capture is off, so nothing was read.")  # no failure, since cron may be the caller
        return result({"kept": [], "pending": 0, "problems": []})
    plan = _plan(project, files, source)
    _describe(project, plan, always=dry_run or source is not None)
    if dry_run:
        return _preview(project, plan)
    if plan.estimate.dollars and plan.estimate.conversations > 1 and terminal.is_interactive():
        terminal.confirm("Go ahead?", yes)
    return _report(project.capture.run(plan, terminal.progress), plan)


def offer_backfill(project: Project, *, asks: bool, yes: bool) -> None:
    """Offer, for `init`, to learn from the project's past conversations. Only a person's answer spends money."""
    if not (project.is_on("capture") and project.capture.has_history()):
        return None
    if not (asks or yes):
        return say(f"This project has past conversations. {_LATER}")
    plan = project.capture.plan_backfill(terminal.progress)
    if not plan.estimate.conversations:
        return None
    say(f"This project has {plural(plan.estimate.conversations, 'past conversation')} to learn from.")
    if plan.estimate.calls:
        _describe(project, plan, always=True)
        ways = click.Choice(["model", "rules", "no"])
        question = "Read them with the model, or for free with the rules?"
        with terminal.asking("--yes"):
            way = click.prompt(question, "rules", type=ways, err=True) if asks else "no"
    else:
        way = "rules" if yes or terminal.agrees("Read them now? It is free and stays on this machine", True) else "no"
    if way == "no":
        return say(_LATER)
    return _show_learned(project, project.capture.run(plan, terminal.progress, by_rules=way == "rules"))


def _show_learned(project: Project, report: "Report") -> None:
    ids = {item.memory.id for item in report.kept if item.outcome != "handoff"}
    met = {one.memory.id: one.use.times_seen for one in project.recall.stats().repeated}
    learned = sorted((memory for memory in project.memories() if memory.id in ids), key=lambda m: -met.get(m.id, 0))
    say(f"Learned {plural(len(learned), 'memory')}:" if learned else "They held nothing worth keeping.")
    for memory in learned[:_MOST_SHOWN]:
        say(f"  {memory_line(memory)}")
    if learned:
        say("`memvault list` shows all, `memvault why ID` where one came from, and `memvault forget ID` drops one.")
    for problem in report.problems:
        warn(problem)
    if report.pending:
        say(f"Still queued: {plural(report.pending, 'conversation')}. `memvault ingest` tries again.")


def _plan(project: Project, files: tuple[str, ...], source: str | None) -> "Plan":
    if source == "archive":
        return project.capture.plan_again(*files)
    if source == "history" and not files:
        return project.capture.plan_backfill(terminal.progress)
    if source and not files:
        return project.capture.plan_backfill(terminal.progress, [source])
    if not files and sys.stdin and not sys.stdin.isatty():
        files = ("-",)
    given = (sys.stdin.buffer if name == "-" else name for name in files)
    return project.capture.plan(*given, progress=terminal.progress)


def _describe(project: Project, plan: "Plan", *, always: bool) -> None:
    for source in plan.sources:
        if source.skipped:
            lines = plural(len(source.skipped), "malformed line")
            warn(f"{source.path or 'standard input'}: skipped {lines}, the first at line {source.skipped[0]}")
    ahead = plan.estimate
    if ahead.withheld:
        say(f"Left out {plural(ahead.withheld, 'turn')} said while capture was paused.")
    if not ahead.conversations or not (always or ahead.calls):
        return
    cost = "no model calls"
    if ahead.calls:
        spending = project.capture.status()["spending"]
        cost = f"{plural(ahead.calls, 'model call')}, {ahead.input_tokens:,} tokens, about ${ahead.dollars:.2f}"
        if ahead.dollars > spending["cap"] - spending["dollars"]:
            cost += f". What passes the daily cap of ${spending['cap']:.2f} waits for the following days"
    say(f"Estimate: {plural(ahead.turns, 'turn')} in {plural(ahead.conversations, 'conversation')}; {cost}.")


def _preview(project: Project, plan: "Plan") -> None:
    found = project.capture.preview(plan)
    lines = (f"{memory.type:10}  {plain(memory.body, 160)}" for memory in found)
    result({"estimate": plan.estimate, "memories": found, "problems": plan.problems}, lines)
    by_rules = " The list is what `rules` finds; the model would choose for itself." if plan.estimate.calls else ""
    say(f"This was a dry run: nothing was saved or sent.{by_rules}")
    _fail_on(plan.problems)


def _report(report: "Report", plan: "Plan") -> None:
    if wants_json():
        terminal.print_json(report._asdict() | {"estimate": plan.estimate})
    else:
        for item in report.kept:
            out(memory_line(item.memory, _OUTCOMES[item.outcome]))
            for other in item.similar:
                say(f"  similar, and also kept: {other.id}  {other.title}")
    counts = Counter(_OUTCOMES[item.outcome] for item in report.kept)
    if counts:
        say(", ".join(plural(n, name) if name == "hand-off" else f"{n} {name}" for name, n in counts.items()) + ".")
    elif not report.problems:
        say("Nothing worth keeping." if plan.estimate.turns else "Nothing new.")
    if report.pending:
        say(f"Still queued: {plural(report.pending, 'conversation')}. `memvault ingest` tries again.")
    _fail_on(report.problems)


def _fail_on(problems: Sequence[str]) -> None:
    for problem in problems:
        say(f"memvault: {problem}")
    if problems:
        sys.exit(1)


_switch_options = together(
    click.argument("kinds", nargs=-1, type=click.Choice(SWITCHES, case_sensitive=False)),
    click.option("--all", "everywhere", is_flag=True, help="For every project, not only this one."),
)


@command(json=False)
@_switch_options
def pause(project: Project, kinds: tuple[str, ...], everywhere: bool) -> None:
    """Turn capture, recall or both off.

    What is said while capture is off is never captured, not by a later backfill either. For one conversation, start
    it with MEMVAULT_DISABLE set to capture, recall or all.
    """
    project.capture.pause(*kinds, everywhere=everywhere)
    where = project.name if project.name and not everywhere else "every project"
    undo = " ".join(["memvault resume", *kinds, *["--all"] * everywhere])
    say(f"Paused {' and '.join(kinds or SWITCHES)} for {where}. Undo it with `{undo}`.")


@command(json=False)
@_switch_options
def resume(project: Project, kinds: tuple[str, ...], everywhere: bool) -> None:
    """Turn capture, recall or both on again."""
    project.capture.resume(*kinds, everywhere=everywhere)
    for kind in kinds or SWITCHES:
        if cause := project.capture.why_off(kind):
            warn(f"{kind} is still {_STILL_OFF[cause].format(project.name)}")
        else:
            say(f"{kind.capitalize()} is on.")


@command(hidden=True, json=False)
def work(project: Project) -> None:
    """Deal with what hooks have queued. Hooks start this in the background."""
    project.capture.work()
    project.team.sync_personal()
