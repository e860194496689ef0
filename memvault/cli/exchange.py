"""import, export, and the table that `status --layers` prints."""

import sys
from collections import Counter
from pathlib import Path

import click

from memvault.api.project import Project
from memvault.cli.common import (
    SCOPE,
    TYPE,
    complete_id,
    json_option,
    memory_line,
    moment,
    out,
    pass_project,
    print_json,
    say,
    warn,
)
from memvault.cli.install import short_path
from memvault.errors import InvalidInputError
from memvault.exchange import batch, bundle, compiling
from memvault.index.filter import Filter
from memvault.memory import codec
from memvault.system import files
from memvault.system.claude import layers
from memvault.text import plural, printable

_MOST_LINES = 40
_LAYER_NAMES = {layers.POLICY: "policy", layers.AUTO: "auto memory"}
_WHEN = {
    layers.START: "at start",
    layers.BY_PATHS: "by paths",
    layers.ON_DEMAND: "on demand",
    layers.NEVER: "not loaded",
}


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--scope", type=SCOPE, help="Put everything in this scope.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--revive", is_flag=True, help="Also bring back memories that were forgotten.")
@click.option("--force", is_flag=True, help="Import a file even if its version here is unmerged, or behind the team's.")
@json_option
@pass_project
def import_(
    project: Project,
    paths: tuple[Path, ...],
    scope: str | None,
    dry_run: bool,
    revive: bool,
    force: bool,
    as_json: bool,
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
    if as_json:
        print_json(report.memories)
        return
    changed = [imported for imported in report.memories if imported.outcome in batch.WRITES]
    for imported in changed if dry_run else changed[:_MOST_LINES]:
        out(f"{imported.outcome:8}  {memory_line(imported.memory)}")
    if not dry_run and len(changed) > _MOST_LINES:
        out(f"and {len(changed) - _MOST_LINES} more")
    _summarise(report, dry_run)


def _summarise(report: batch.ImportReport, dry_run: bool) -> None:
    counts = Counter(imported.outcome for imported in report.memories)
    summary = ", ".join(
        f"{counts[outcome]} {outcome}" for outcome in (*batch.WRITES, batch.UNCHANGED) if counts[outcome]
    )
    say(f"{summary or 'Nothing to import'}{' (a dry run: nothing was written)' if dry_run else ''}.")
    if counts[batch.ARCHIVED]:
        say("The archived ones are no longer in their files. To keep one, `memvault edit` its status.")
    if counts[batch.FORGOTTEN]:
        say(f"Left out {plural(counts[batch.FORGOTTEN], 'forgotten memory')}: --revive brings them back.")
    if counts[batch.KEPT]:
        say(f"Kept your version of {plural(counts[batch.KEPT], 'memory')}, since the export's is no later.")


@click.command()
@click.argument("ids", nargs=-1, shell_complete=complete_id)
@click.option(
    "--format",
    type=click.Choice([*bundle.FORMATS, *compiling.FORMATS], case_sensitive=False),
    help="What to write.  [default: the extension of --out, or md]",
)
@click.option(
    "--out", "-o", "target", type=click.Path(path_type=Path), help="The file to write; for rules, the folder."
)
@click.option("--scope", "scopes", type=SCOPE, multiple=True, help="This scope, not team. Repeatable.")
@click.option("--type", "types", type=TYPE, multiple=True, help="Only this type. Repeatable.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeatable.")
@click.option("--since", metavar="WHEN", callback=moment, help="Created on or after a date, or a span such as 30d.")
@click.option("--pinned", is_flag=True, help="Only pinned memories.")
@json_option
@pass_project
def export(
    project: Project,
    ids: tuple[str, ...],
    format: str | None,
    target: Path | None,
    scopes: tuple[str, ...],
    types: tuple[str, ...],
    tags: tuple[str, ...],
    since: str,
    pinned: bool,
    as_json: bool,
) -> None:
    """Export the team's memories, or those with these IDS.

    md, json and jsonl go to standard output or --out, and `import` reads them back without loss.

    rules, claude-md and agents-md compile the decisions, preferences, gotchas and facts in force into the project's
    .claude/rules, CLAUDE.md or AGENTS.md, for teammates who don't run memvault. They go inside a marked block, which
    the next export replaces.
    """
    filter = Filter(types, codec.clean(tags=",".join(tags))["tags"], scopes, (), since, pinned=pinned or None)
    if format in compiling.FORMATS:
        if str(target) == "-":
            raise click.UsageError(f"{format} is written into files: give --out a path, or leave it out")
        _report_compiled(project.exchange.compile(format, filter, ids, target), as_json)
        return
    extension = target.suffix[1:].lower() if target else ""
    format = format or (extension if extension in bundle.FORMATS else "json" if as_json else "md")
    text = project.exchange.export(format, filter, ids)
    if target is None or str(target) == "-":
        click.echo(printable(text) if sys.stdout.isatty() else text, nl=False, color=True)
        return
    if target.is_dir() or (target.is_file() and target.stat().st_size and not bundle.is_bundle(target)):
        raise InvalidInputError(f"{target} exists and is not an export: choose another name, or remove it")
    files.write_atomic(target.resolve(), text)
    say(f"Wrote {target}.")


def _report_compiled(compiled: list[compiling.Compiled], as_json: bool) -> None:
    for file in compiled:
        if file.note:
            warn(f"{_name(file.path)}: {file.note}")
    if as_json:
        print_json(compiled)
        return
    for file in compiled:
        size = f"  ({plural(len(file.ids), 'memory')}, about {file.tokens:,} tokens)" if file.ids else ""
        out(f"{file.outcome:9}  {_name(file.path)}{size}")
    if not compiled:
        say("Nothing to export: the team has no such memories, apart from any that the instruction files hold already.")


def print_layers(project: Project, as_json: bool = False) -> None:
    """Print what Claude Code loads in this folder, when, and at what cost."""
    found = project.exchange.layers()
    if as_json:
        print_json(found)
        return
    if found.files:
        out(click.style(f"{'LAYER':11}  {'LOADS':10}  {'TOKENS':>6}  FILE", dim=True))
    for file in found.files:
        remarks = [
            f"imported by {_name(file.imported_by)}" if file.imported_by else "",
            ", ".join(file.paths),
            file.note,
        ]
        remark = printable("; ".join(filter(None, remarks)))
        tokens = f"{file.tokens:,}" if file.text else "-"
        line = f"{_LAYER_NAMES.get(file.layer, file.layer):11}  {_WHEN[file.when]:10}  {tokens:>6}  {_name(file.file)}"
        out(line + (click.style(f"  ({remark})", dim=True) if remark else ""))
    total = f"\nEvery conversation here starts with about {found.tokens_at_start:,} tokens of these."
    out(total if found.files else "Claude Code loads no instructions or memory here.")
    limit = f"{layers.AUTO_LINES} lines or {layers.AUTO_CHARACTERS:,} characters"
    state = f"on, and {layers.AUTO_INDEX} is past its limit of {limit}" if found.auto_memory_over_limit else "on"
    out(f"Auto Memory is {state if found.auto_memory_on else 'off'}: {_name(found.auto_memory_folder)}")


def _name(path: Path) -> str:
    here = Path.cwd()
    return printable(path.relative_to(here).as_posix() if path.is_relative_to(here) else short_path(path))
