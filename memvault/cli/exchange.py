"""import and export."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import PATH, SCOPE, command, filter_options, id_argument
from memvault.cli.terminal import local_path, memory_line, out, print_json, result, say, wants_json, warn
from memvault.exchange.bundle import FORMATS as BUNDLE_FORMATS
from memvault.exchange.compiling import FORMATS as COMPILED_FORMATS
from memvault.exchange.compiling import Compiled
from memvault.index.filter import Filter
from memvault.text import plural, printable

if TYPE_CHECKING:
    from memvault.exchange.batch import ImportReport

_MOST_LINES = 40
_WRITES = ("added", "updated", "archived")


@command("import")
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--scope", type=SCOPE, help="Put everything in this scope.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--revive", is_flag=True, help="Also bring back memories that were forgotten.")
@click.option("--force", is_flag=True, help="Import a file even if its version here is unmerged, or behind the team's.")
def import_(
    project: Project, paths: tuple[Path, ...], scope: str | None, dry_run: bool, revive: bool, force: bool
) -> None:
    """Import CLAUDE.md, rules, Auto Memory, ADRs, notes or an export.

    Each of PATHS is a file or a folder. With none, all that Claude Code loads for this project is imported.
    Instruction files are split into separate memories, secrets are masked, and the files stay as they are.
    Run it again to bring what was added, edited or removed since.

    Files that the project tracks go to team, your own CLAUDE.md and rules to global, and the rest to private.
    An export keeps its scopes.
    """
    report = project.exchange.import_(*paths, scope=scope, dry_run=dry_run, revive=revive, force=force)
    for skipped in report.skipped:
        warn(f"skipped {skipped.file}: {skipped.reason}")
    for left in report.left_out:
        say(f"Left out {left.file}: {left.reason}.")
    for name, count in report.redacted.items():
        warn(f"masked {plural(count, 'secret')} from {name}, which still holds {'it' if count == 1 else 'them'}")
    if wants_json():
        print_json(report.memories)
        return
    changed = [imported for imported in report.memories if imported.outcome in _WRITES]
    for imported in changed if dry_run else changed[:_MOST_LINES]:
        out(f"{imported.outcome:8}  {memory_line(imported.memory)}")
    if not dry_run and len(changed) > _MOST_LINES:
        out(f"and {len(changed) - _MOST_LINES} more")
    _summarise(report, dry_run)


def _summarise(report: "ImportReport", dry_run: bool) -> None:
    counts = Counter(imported.outcome for imported in report.memories)
    summary = ", ".join(f"{counts[outcome]} {outcome}" for outcome in (*_WRITES, "unchanged") if counts[outcome])
    say(f"{summary or 'Nothing to import'}{' (a dry run: nothing was written)' if dry_run else ''}.")
    if counts["archived"]:
        say("The archived ones are no longer in their files. To keep one, `memvault edit` its status.")
    if counts["forgotten"]:
        say(f"Left out {plural(counts['forgotten'], 'forgotten memory')}: --revive brings them back.")
    if counts["kept"]:
        say(f"Kept your version of {plural(counts['kept'], 'memory')}, since the export's is no later.")


@command()
@id_argument("ids", nargs=-1)
@click.option(
    "--format",
    type=click.Choice([*BUNDLE_FORMATS, *COMPILED_FORMATS], case_sensitive=False),
    help="What to write.  [default: the extension of --out, or md]",
)
@click.option("--out", "-o", "target", type=PATH, help="The file to write; for rules, the folder.")
@filter_options("scopes", "types", "tags", "since", "pinned")
def export(project: Project, ids: tuple[str, ...], format: str | None, target: Path | None, filter: Filter) -> None:
    """Export the team's memories, or those of --scope, or with these IDS.

    md, json and jsonl go to standard output or --out, and `import` reads them back without loss.

    rules, claude-md and agents-md compile the decisions, preferences, gotchas and facts in force into the project's
    .claude/rules, CLAUDE.md or AGENTS.md, for teammates who don't run memvault. They go inside a marked block, which
    the next export replaces.
    """
    filter = filter._replace(statuses=())
    if format in COMPILED_FORMATS:
        if str(target) == "-":
            raise click.UsageError(f"{format} is written into files: give --out a path, or leave it out")
        _report_compiled(project.exchange.compile(format, filter, ids, target))
        return
    extension = target.suffix[1:].lower() if target else ""
    format = format or (extension if extension in BUNDLE_FORMATS else "json" if wants_json() else "md")
    file = None if str(target) == "-" else target
    text = project.exchange.export(format, filter, ids, file)
    if file:
        say(f"Wrote {file}.")
    else:
        click.echo(printable(text) if sys.stdout.isatty() else text, nl=False, color=True)


def _report_compiled(compiled: list[Compiled]) -> None:
    for file in compiled:
        if file.note:
            warn(f"{local_path(file.path)}: {file.note}")
    nothing = (
        "Nothing to export: the team has no such memories, apart from any that the instruction files hold already."
    )
    result(compiled, map(_compiled_line, compiled), empty=nothing)


def _compiled_line(file: Compiled) -> str:
    size = f"  ({plural(len(file.ids), 'memory')}, about {file.tokens:,} tokens)" if file.ids else ""
    return f"{file.outcome:9}  {local_path(file.path)}{size}"
