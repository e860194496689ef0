"""Commands that keep memories true and tidy."""

import math
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api import settings
from memvault.api.project import Project
from memvault.cli import terminal
from memvault.cli.options import (
    PATH,
    SCOPE,
    command,
    id_argument,
    json_option,
    project_name,
    project_option,
    yes_option,
)
from memvault.cli.terminal import memory_line, out, plain, result, say, wants_json
from memvault.text import plural, printable
from memvault.upkeep.facade import COMPACT_AFTER_DAYS, Upkeep

if TYPE_CHECKING:
    from memvault.upkeep.compact import Fold
    from memvault.upkeep.lint import Finding
    from memvault.upkeep.verify import Verdict

_STATE_COLOURS = {"fresh": "green", "moved": "cyan", "changed": "red", "gone": "red"}
_MOST_LISTED = 10


@command(vault=True)
@id_argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--since", metavar="REF", help="Only the memories that the changes since this branch or commit touch.")
def verify(project: Project, ids: tuple[str, ...], since: str | None) -> None:
    """Check memories against the code that they cite.

    Each is fresh, moved (the same text is elsewhere), changed, or gone (so is its file). Exits 1 if any is changed or
    gone.
    """
    verdicts = project.upkeep.verify(*ids, since=since)
    failed = [verdict for verdict in verdicts if not verdict.holds]
    terminal.report_problems(project)
    nothing = (
        "These changes touch no memory." if since else "No memory cites code: `memvault add --cite FILE:A-B` does."
    )
    result(verdicts, (line for verdict in verdicts for line in _verdict_lines(verdict)), empty=nothing)
    if verdicts and not wants_json():
        counts = Counter(verdict.state for verdict in verdicts)
        say(", ".join(f"{counts[state]} {state}" for state in _STATE_COLOURS if counts[state]) + ".")
        if len(failed) > _MOST_LISTED:
            say("To see what became of a memory's code: memvault verify ID")
        if failed:
            id = failed[0].memory.id if len(failed) == 1 else "ID"
            say(f"Still true: memvault confirm {id}\nNo longer:  memvault add TEXT --cite FILE:A-B --supersedes {id}")
    sys.exit(1 if failed else 0)


def _verdict_lines(verdict: "Verdict") -> Iterator[str]:
    yield f"{click.style(verdict.state.ljust(7), fg=_STATE_COLOURS[verdict.state])}  {memory_line(verdict.memory)}"
    for cite, state, now, diff in verdict.citations:
        if state != "fresh":
            outcome = f"moved to {now}" if state == "moved" else state + (f"; in its place is {now}" if now else "")
            yield " " * 9 + plain(f"{cite.place} {outcome}")
        yield from (terminal.diff_line(line, " " * 11) for line in diff)


@command()
@id_argument("id")
@click.option("--cite", "cites", multiple=True, metavar="FILE:A-B", help="Cite this instead. Repeatable.")
def confirm(project: Project, id: str, cites: tuple[str, ...]) -> None:
    """Say that a memory is still true of today's code.

    Each citation follows its code to where that moved, or to the lines that `verify` shows in its place.
    """
    memory = project.upkeep.confirm(id, cites, origin=project.origin)
    result(memory, [memory_line(memory)])
    say(f"It cites {', '.join(cite.place for cite in memory.cites)}.")


@command(vault=True)
@click.option("--fix", is_flag=True, help="Merge exact duplicates and complete supersede chains. Deletes nothing.")
def lint(project: Project, fix: bool) -> None:
    """Find duplicates, contradictions, broken links and more.

    Also finds contradictions with CLAUDE.md and Claude Code's other layers, broken supersede chains, overdue to-dos
    and unreadable files. Exits 1 if any remain.
    """
    findings = project.upkeep.lint(fix=fix)
    failing = [finding for finding in findings if finding.fails]
    if wants_json():
        terminal.print_json(findings)
    else:
        similar = [finding for finding in findings if finding.kind == "similar"]
        for finding in findings[: len(findings) - len(similar[_MOST_LISTED:])]:
            _print_finding(finding)
        if similar[_MOST_LISTED:]:
            say(f"{plural(len(similar) - _MOST_LISTED, 'more similar pair')}: --json lists them all.")
        fixable = sum(finding.repair is not None for finding in failing)
        hint = f"; `memvault lint --fix` repairs {fixable}" if fixable else ""
        say(f"{plural(len(failing), 'problem')}{hint}." if failing else "No problems.")
    sys.exit(1 if failing else 0)


def _print_finding(finding: "Finding") -> None:
    label = f"fixed {finding.kind}" if finding.fixed else finding.kind
    out(f"{click.style(label, fg='red' if finding.fails else 'green')}: {printable(finding.message)}")
    for line in map(memory_line, finding.memories) if finding.memories else [printable(finding.file)]:
        out(f"  {line}")


@command()
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(0),
    default=COMPACT_AFTER_DAYS,
    show_default=True,
    metavar="DAYS",
    help="Leave what changed more recently.",
)
@click.option("--scope", "scopes", type=SCOPE, multiple=True, help="Only this scope. Repeatable.")
@click.option("--no-model", is_flag=True, help="Choose sentences from the originals, even if a model is set up.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@yes_option
def compact(project: Project, days: int, scopes: tuple[str, ...], no_model: bool, dry_run: bool, yes: bool) -> None:
    """Fold old hand-offs and finished to-dos into digests.

    Shows a preview first. The originals are archived, in one commit for each vault that `memvault revert` undoes.
    Pinned memories, decisions and preferences are never touched.
    """
    folds = project.upkeep.plan_compaction(days, scopes)
    _preview(folds)
    if not folds:
        say(f"Nothing to fold: no hand-off or finished memory is over {plural(days, 'day')} old.")
    elif not no_model and (cost := project.upkeep.compaction_cost(folds)) is not None:
        model = settings.get(project, "model")
        say(f"{model} would write the digests" + (f", for about ${cost:.2f}." if cost else "."))
    if folds and (dry_run or not (yes or terminal.is_interactive())):
        say("Nothing was changed: `memvault compact --yes` goes ahead.")
    elif folds:
        terminal.confirm(f"Write {plural(len(folds), 'digest')} and archive the originals?", yes)
        with terminal.progress(folds, "Writing digests") as shown:
            folds = project.upkeep.compact(shown, use_model=not no_model)
        for (scope, commit), count in Counter((fold.scope, fold.commit) for fold in folds).items():
            say(f"Wrote {plural(count, 'digest')} in {scope}. To undo: memvault revert {commit}")
    result(folds)


def _preview(folds: list["Fold"]) -> None:
    show = say if wants_json() else out
    for fold in folds:
        show(f"{fold.title}, {fold.scope}, from {plural(len(fold.originals), 'memory')}:")
        for memory in fold.originals:
            show(f"  {memory_line(memory)}")


@command()
@click.argument("file", type=PATH, required=False)
@click.option("--out", "-o", "named", type=PATH, metavar="FILE", help="The same as FILE.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(project: Project, file: Path | None, named: Path | None, force: bool) -> None:
    """Pack the project, with its history, into one file.

    It holds your private and global memories and the redacted dialogue too, so keep it to yourself. FILE may be a
    folder; without it the file goes in the backups folder of memvault's home.
    """
    made = project.upkeep.backup(file or named, overwrite=force)
    result(made, [printable(str(made.path))])
    say(f"Backed up {plural(made.memories, 'memory')} of {made.project} in {math.ceil(made.bytes / 1000):,} kB.")


@click.command()
@click.argument("file", type=PATH)
@project_option("Restore under this name, not the one in the backup.")
@click.option("--force", is_flag=True, help="Replace a project of that name, which is put aside and not deleted.")
@click.option("--no-global", is_flag=True, help="Leave out the backup's global memories.")
@json_option
def restore(file: Path, force: bool, no_global: bool) -> None:
    """Bring a project back from a backup.

    Your global memories only gain those that they lack. Afterwards, `init` binds a checkout and sets the remote.
    """
    back = Upkeep.restore(file, project_name(), replace=force, with_global=not no_global)
    summary = f"Restored {back.project}: {plural(back.memories, 'memory')}, and {back.global_memories} global."
    result(back, [summary])
    if back.replaced:
        say(f"The project that had this name is now in {back.replaced}.")
    init = f"memvault init --project {shlex.quote(back.project)}"
    if back.has_checkout:
        say(f"If the team syncs, set the remote again: {init} --remote URL")
    else:
        say(f"Next, in the project's checkout: {init}  (add --remote URL if the team syncs)")
