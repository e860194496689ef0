"""Commands that keep memories true and tidy."""

import math
import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import json_option, memory_line, out, pass_project, pass_project_or_vault, print_json, say
from memvault.text import plural, printable
from memvault.upkeep.facade import COMPACT_AFTER_DAYS, Upkeep

if TYPE_CHECKING:
    from memvault.upkeep.compact import Fold
    from memvault.upkeep.lint import Finding
    from memvault.upkeep.verify import Verdict

_STATE_COLOURS = {"fresh": "green", "moved": "cyan", "changed": "red", "gone": "red"}
_DIFF_COLOURS = {"-": "red", "+": "green"}
_MOST_LISTED = 10


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=common.complete_id)
@click.option("--since", metavar="REF", help="Only the memories that the changes since this branch or commit touch.")
@json_option
@pass_project_or_vault
def verify(project: Project, ids: tuple[str, ...], since: str | None, as_json: bool) -> None:
    """Check memories against the code that they cite.

    Each is fresh, moved (the same text is elsewhere), changed, or gone (so is its file). Exits 1 if any is changed or
    gone.
    """
    verdicts = project.upkeep.verify(*ids, since=since)
    failed = [verdict for verdict in verdicts if not verdict.holds]
    common.report_problems(project)
    if as_json:
        print_json(verdicts)
    elif verdicts:
        for verdict in verdicts:
            _print_verdict(verdict)
        counts = Counter(verdict.state for verdict in verdicts)
        say(", ".join(f"{counts[state]} {state}" for state in _STATE_COLOURS if counts[state]) + ".")
    else:
        say("These changes touch no memory." if since else "No memory cites code: `memvault add --cite FILE:A-B` does.")
    if failed and not as_json:
        id = failed[0].memory.id if len(failed) == 1 else "ID"
        if len(failed) > _MOST_LISTED:
            say("To see what became of a memory's code: memvault verify ID")
        say(f"Still true: memvault confirm {id}\nNo longer:  memvault add TEXT --cite FILE:A-B --supersedes {id}")
    sys.exit(1 if failed else 0)


def _print_verdict(verdict: "Verdict") -> None:
    from memvault.upkeep.verify import place

    out(f"{click.style(verdict.state.ljust(7), fg=_STATE_COLOURS[verdict.state])}  {memory_line(verdict.memory)}")
    for cite, state, now, diff in verdict.citations:
        if state != "fresh":
            outcome = f"moved to {now}" if state == "moved" else state + (f"; in its place is {now}" if now else "")
            out(printable(f"         {place(cite.path, cite.lines)} {outcome}").replace("\n", " "))
        for line in diff:
            out(click.style(f"           {line}", fg=_DIFF_COLOURS.get(line[:1])))


@click.command()
@click.argument("id", shell_complete=common.complete_id)
@click.option("--cite", "cites", multiple=True, metavar="FILE:A-B", help="Cite this instead. Repeatable.")
@json_option
@pass_project
def confirm(project: Project, id: str, cites: tuple[str, ...], as_json: bool) -> None:
    """Say that a memory is still true of today's code.

    Each citation follows its code to where that moved, or to the lines that `verify` shows in its place.
    """
    from memvault.upkeep.verify import place

    memory = project.upkeep.confirm(id, cites, origin=project.origin)
    print_json(memory) if as_json else out(memory_line(memory))
    say(f"It cites {', '.join(place(cite.path, cite.lines) for cite in memory.cites)}.")


@click.command()
@click.option("--fix", is_flag=True, help="Merge exact duplicates and complete supersede chains. Deletes nothing.")
@json_option
@pass_project_or_vault
def lint(project: Project, fix: bool, as_json: bool) -> None:
    """Find duplicates, contradictions, broken links and more.

    Also finds contradictions with CLAUDE.md and Claude Code's other layers, broken supersede chains, overdue to-dos
    and unreadable files. Exits 1 if any remain.
    """
    findings = project.upkeep.lint(fix=fix)
    failing = [finding for finding in findings if finding.fails]
    if as_json:
        print_json(findings)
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


@click.command()
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(0),
    default=COMPACT_AFTER_DAYS,
    show_default=True,
    metavar="DAYS",
    help="Leave what changed more recently.",
)
@click.option("--scope", "scopes", type=common.SCOPE, multiple=True, help="Only this scope. Repeatable.")
@click.option("--no-model", is_flag=True, help="Choose sentences from the originals, even if a model is set up.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@common.yes_option
@json_option
@pass_project
def compact(
    project: Project, days: int, scopes: tuple[str, ...], no_model: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Fold old hand-offs and finished to-dos into digests.

    Shows a preview first. The originals are archived, in one commit for each vault that `memvault revert` undoes.
    Pinned memories, decisions and preferences are never touched.
    """
    folds = project.upkeep.plan_compaction(days, scopes)
    _preview(folds, as_json)
    if not folds:
        say(f"Nothing to fold: no hand-off or finished memory is over {plural(days, 'day')} old.")
    elif not no_model and (cost := project.upkeep.compaction_cost(folds)) is not None:
        say(f"{project.store.settings.model} would write the digests" + (f", for about ${cost:.2f}." if cost else "."))
    if folds and (dry_run or not (yes or common.is_interactive())):
        say("Nothing was changed: `memvault compact --yes` goes ahead.")
    elif folds:
        common.confirm(f"Write {plural(len(folds), 'digest')} and archive the originals?", yes)
        with common.progress(folds, "Writing digests") as shown:
            folds = project.upkeep.compact(shown, use_model=not no_model)
        for (scope, commit), count in Counter((fold.scope, fold.commit) for fold in folds).items():
            say(f"Wrote {plural(count, 'digest')} in {scope}. To undo: memvault revert {commit}")
    if as_json:
        print_json(folds)


def _preview(folds: list["Fold"], as_json: bool) -> None:
    show = say if as_json else out
    for fold in folds:
        show(f"{fold.title}, {fold.scope}, from {plural(len(fold.originals), 'memory')}:")
        for memory in fold.originals:
            line = memory_line(memory)
            show(f"  {click.unstyle(line) if as_json else line}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--out", "-o", "named", type=click.Path(path_type=Path), metavar="FILE", help="The same as FILE.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
@pass_project
def backup(project: Project, file: Path | None, named: Path | None, force: bool, as_json: bool) -> None:
    """Pack the project, with its history, into one file.

    It holds your private and global memories and the redacted dialogue too, so keep it to yourself. FILE may be a
    folder; without it the file goes in the backups folder of memvault's home.
    """
    made = project.upkeep.backup(file or named, overwrite=force)
    print_json(made) if as_json else out(printable(str(made.path)))
    say(f"Backed up {plural(made.memories, 'memory')} of {made.project} in {math.ceil(made.bytes / 1000):,} kB.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--project", "name", metavar="NAME", help="Restore under this name, not the one in the backup.")
@click.option("--force", is_flag=True, help="Replace a project of that name, which is put aside and not deleted.")
@click.option("--no-global", is_flag=True, help="Leave out the backup's global memories.")
@json_option
def restore(file: Path, name: str | None, force: bool, no_global: bool, as_json: bool) -> None:
    """Bring a project back from a backup.

    Your global memories only gain those that they lack. Afterwards, `init` binds a checkout and sets the remote.
    """
    back = Upkeep.restore(file, common.project_name(name), replace=force, with_global=not no_global)
    summary = f"Restored {back.project}: {plural(back.memories, 'memory')}, and {back.global_memories} global."
    print_json(back) if as_json else out(summary)
    if back.replaced:
        say(f"The project that had this name is now in {back.replaced}.")
    init = f"memvault init --project {shlex.quote(back.project)}"
    if back.has_checkout:
        say(f"If the team syncs, set the remote again: {init} --remote URL")
    else:
        say(f"Next, in the project's checkout: {init}  (add --remote URL if the team syncs)")
