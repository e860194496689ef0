"""Commands that add, show, change and forget memories."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import filter_options, json_option, memory_line, out, pass_project, print_json, say
from memvault.errors import InvalidInputError, MemvaultError, NotFoundError
from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import MAX_BYTES, STORED_STATUSES, Memory
from memvault.secrets import drop_private
from memvault.system import files
from memvault.text import plural, printable

if TYPE_CHECKING:
    from memvault.vault.curation.changes import Forgotten

Result = TypeVar("Result")
_id_argument = click.argument("id", shell_complete=common.complete_id)
_as_of_option = click.option("--as-of", metavar="DATE|REF", help="As things stood then.")


def _key_options(command: common.Command) -> common.Command:
    """The options that set a memory's keys."""
    options = [
        click.option("--type", type=common.TYPE, help="What kind of memory it is. A new one is a fact."),
        click.option("--title", help="A new one takes its first sentence."),
        click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable, or comma-separated."),
        click.option("--keyword", "keywords", multiple=True, metavar="WORD", help="Another word to find it by."),
        click.option("--pin/--unpin", "pinned", default=None, help="Inject it at the start of every conversation."),
        click.option("--priority", type=int, help="Higher comes first."),
        click.option("--path", "paths", multiple=True, metavar="GLOB", help="Recall it with these files."),
        click.option("--command", "commands", multiple=True, metavar="WORDS", help="Recall it at this shell command."),
        click.option("--error", "errors", multiple=True, metavar="TEXT", help="Recall it when a command fails so."),
        click.option("--stop/--no-stop", default=None, help="Refuse its commands once in a conversation."),
        click.option("--cite", "cites", multiple=True, metavar="FILE:A-B", help="The code that it rests on."),
        click.option("--supersedes", multiple=True, metavar="ID", help="A memory that this one replaces."),
        click.option("--due", metavar="WHEN", callback=common.moment, help="When a to-do is overdue."),
        click.option("--expires", metavar="WHEN", callback=common.moment, help="The last day to recall it."),
        click.option("--redact", is_flag=True, help="Mask secrets instead of refusing the text."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in keys.items() if value not in (None, ())}
    return given | {key: ",".join(given[key]) for key in ("tags", "keywords") if key in given}


@click.command()
@click.argument("text", nargs=-1)
@click.option("--scope", type=common.SCOPE, help="The default is team, or private for a preference.")
@_key_options
@json_option
@pass_project
def add(project: Project, text: tuple[str, ...], as_json: bool, **keys: Any) -> None:
    """Save a memory.

    The text comes from the arguments, from standard input, or from your editor.
    """
    project.store.vault(keys["scope"] or "team")  # fail before anything is typed
    piped = text == ("-",) or not (text or common.is_interactive())
    body = sys.stdin.read(MAX_BYTES + 1) if piped else " ".join(text)
    if not (text or body or keys["title"]) and _has_editor():
        saved = _until_saved(project, "", lambda typed: project.remember(typed, **_given(keys)))
    else:
        saved = project.remember(body, **_given(keys))
    print_json(saved.memory) if as_json else out(memory_line(saved.memory))
    if saved.outcome == "seen":
        say("That was already known, so no new memory was made.")
        is_wider = keys["paths"] and not saved.memory.paths
        if is_wider or keys["expires"] not in (None, "", saved.memory.expires):
            option = "--path GLOB" if is_wider else "--expires WHEN"
            say(f"A repeat doesn't limit it. To do that: memvault edit {saved.memory.id} {option}")
    for old in saved.replaced:
        say(f"It replaces {old.id}: {old.title}\nIf both are true: memvault keep {old.id}")
    for other in saved.similar:
        say(f"Similar: {other.id}  {other.title}")
        if common.is_interactive() and not as_json:
            _ask_about(project, other, saved.memory)
    if saved.similar and (as_json or not common.is_interactive()):
        say(f"Both are kept. If this replaces one of them: memvault edit {saved.memory.id} --supersedes ID")


def _ask_about(project: Project, old: Memory, new: Memory) -> None:
    """The new memory is saved already, so leaving the question unanswered keeps both."""
    with common.asking(f"--supersedes {old.id} to `memvault edit {new.id}`"):
        is_replaced = click.confirm("Does the new memory replace it?", err=True)
    if is_replaced:
        project.replace(old.id, by=new.id)
        say(f"Replaced. To undo: memvault keep {old.id}")
    else:
        project.keep(old.id, new.id)


def _has_editor() -> bool:
    """Without a terminal, the system's default editor would wait for ever."""
    return common.is_interactive() or bool(os.environ.get("VISUAL") or os.environ.get("EDITOR"))


def _until_saved(project: Project, text: str, save: Callable[[str], Result]) -> Result:
    """Open the editor until what was typed can be saved. If the user gives up, it is kept, with secrets masked."""
    while True:
        text = click.edit(text, extension=".md", require_save=False) or ""
        try:
            return save(text)
        except MemvaultError as error:
            if not text.strip():
                raise
            if not (common.is_interactive() and click.confirm(f"{error}. Edit it again?", default=True, err=True)):
                draft = project.store.state / "unsaved.md"
                files.write_atomic(draft, project.store.scanner.redact(drop_private(text)))
                raise InvalidInputError(f"{error} (what you typed is in {draft})") from None


@click.command()
@_id_argument
@_as_of_option
@json_option
@pass_project
def show(project: Project, id: str, as_of: str | None, as_json: bool) -> None:
    """Show one memory. A unique start of its id is enough."""
    memory = project.read(id) if as_of is None else _as_it_was(project, id, as_of)
    if as_json:
        return print_json(memory)
    out(click.style(printable(memory.title), bold=True))
    for key, value in project.recall.details(memory).items():
        out(f"{click.style(f'{key}:'.ljust(12), dim=True)}{printable(value)}")
    out(f"{click.style('file:'.ljust(12), dim=True)}{printable(memory.file)}")
    return out(f"\n{printable(memory.body)}") if memory.body else None


def _as_it_was(project: Project, id: str, as_of: str) -> Memory:
    found = [memory for memory in project.memories(EVERYTHING, as_of=as_of) if memory.id.startswith(id.lower())]
    if len(found) != 1:
        raise NotFoundError(f"{plural(len(found), 'memory')} had an id like {id!r} then: try `list --as-of`")
    return found[0]


@click.command("list")
@click.option("--limit", "-n", type=click.IntRange(0), help="At most this many.")
@click.option("--pinned", is_flag=True, help="Only pinned ones.")
@_as_of_option
@filter_options
@json_option
@pass_project
def list_(project: Project, filter: Filter, limit: int | None, pinned: bool, as_of: str | None, as_json: bool) -> None:
    """List memories, newest first.

    Hand-offs are listed only with --type summary, --branch, --conversation, --all or --json.
    """
    filter = filter._replace(pinned=pinned or None)
    shown = filter if as_json or pinned else common.without_handoffs(filter)
    with project.store.one_call():
        memories = project.memories(shown, limit, as_of=as_of)
        left_out = 0 if as_of or shown == filter else project.count(filter) - project.count(shown)
        common.report_problems(project)
    if as_json:
        print_json(memories)
    elif memories:
        out("\n".join(map(memory_line, memories)))
    elif not left_out:
        say("No memories match." if project.name else "This folder belongs to no project: run `memvault init`.")
    if left_out and (limit is None or not memories):
        say(f"{plural(left_out, 'hand-off')} not shown: memvault list --type summary")


@click.command()
@_id_argument
@click.option("--text", "body", help="The new body.")
@click.option("--status", type=click.Choice(STORED_STATUSES), help="Archived and done ones aren't recalled.")
@_key_options
@json_option
@pass_project
def edit(project: Project, id: str, as_json: bool, redact: bool, **keys: Any) -> None:
    """Change a memory, by options or in your editor.

    An option that takes a list replaces the whole list. An empty value, as in --due "", clears the key.
    """
    if given := _given(keys):
        memory = project.update(id, redact=redact, **given)
    elif not _has_editor():
        raise InvalidInputError("there is no terminal for an editor: say what to change, as with --text or --tag")
    else:
        old = project.file_text(id)
        memory = _until_saved(project, old, lambda typed: project.rewrite(id, old, typed, redact=redact))
    print_json(memory) if as_json else out(memory_line(memory))


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=common.complete_id)
@json_option
@pass_project
def done(project: Project, ids: tuple[str, ...], as_json: bool) -> None:
    """Mark to-dos as done."""
    finished = [project.done(memory.id) for memory in list(map(project.get, ids))]
    print_json(finished if len(ids) > 1 else finished[0]) if as_json else out("\n".join(map(memory_line, finished)))


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=common.complete_id)
@json_option
@pass_project
def keep(project: Project, ids: tuple[str, ...], as_json: bool) -> None:
    """Keep memories in force, or undo their replacement.

    A replaced, archived or expired memory comes back, and one from an unmerged branch holds everywhere. Given two
    similar memories, it notes that both are true, and `review` and `lint` stop listing them.
    """
    kept = project.keep(*ids)
    print_json(kept) if as_json else out("\n".join(map(memory_line, kept)))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=common.complete_id)
@click.option("--id", "more_ids", multiple=True, metavar="ID", help="The same as the argument.")
@click.option("--purge", is_flag=True, help="Also erase it from git's history, the caches and the dialogue archive.")
@click.option("--dry-run", is_flag=True, help="Only show what would be forgotten.")
@filter_options
@common.yes_option
@json_option
@pass_project
def forget(
    project: Project,
    ids: tuple[str, ...],
    more_ids: tuple[str, ...],
    filter: Filter,
    purge: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Delete memories, by id or by filter.

    A filter shows what it matches and asks first. Git's history keeps the text unless you purge it.
    """
    ids += more_ids
    is_filtered = filter not in (ACTIVE, EVERYTHING)
    if bool(ids) == is_filtered:
        raise click.UsageError("give either ids or a filter such as --tag")
    if is_filtered or dry_run:
        matched = project.memories(filter) if is_filtered else list(map(project.get, ids))
        if dry_run or not matched:
            print_json(matched) if as_json else out("\n".join(map(memory_line, matched)))
            return say(f"{plural(len(matched), 'memory')} would be forgotten.")
        say("\n".join(click.unstyle(memory_line(memory)) for memory in matched))
        common.confirm(f"Forget {plural(len(matched), 'memory')}?", yes)
        ids = tuple(memory.id for memory in matched)
    if purge:
        from memvault.cli.history import purge as purge_memories

        return purge_memories(project, ids, yes, as_json)
    return report_forgotten(project.forget(*ids), as_json)


def report_forgotten(result: "Forgotten", as_json: bool) -> None:
    """Say what forgetting did, and what it didn't."""
    print_json(result.memories) if as_json else out("\n".join(memory_line(m, "forgotten") for m in result.memories))
    for memory in result.archived:
        say(f"Archived {memory.id}, which it replaced, so that it doesn't return.")
    for memory in result.returned:
        say(f"{memory.id} in the {memory.scope} vault is recalled again: {memory.title}")
    say(f"Git's history keeps the text. To erase it there too: memvault forget --purge {result.memories[0].id}")
