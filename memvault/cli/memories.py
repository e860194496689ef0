"""Commands that add, show and change memories."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import click

from memvault.api.project import Project
from memvault.cli import options, terminal
from memvault.cli.options import USUAL_FILTERS, command, filter_options, id_argument
from memvault.cli.terminal import memory_line, result, say
from memvault.errors import InvalidInputError, MemvaultError
from memvault.index.filter import Filter
from memvault.memory.record import MAX_BYTES, STORED_STATUSES, Memory
from memvault.text import plural, printable

Result = TypeVar("Result")

_as_of_option = click.option("--as-of", metavar="DATE|REF", help="As things stood then.")
_ids_argument = id_argument("ids", metavar="ID...", nargs=-1, required=True)
_key_options = options.together(
    click.option("--type", type=options.TYPE, help="What kind of memory it is. A new one is a fact."),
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
    options.moment_option("--due", "When a to-do is overdue."),
    options.moment_option("--expires", "The last day to recall it."),
    click.option("--redact", is_flag=True, help="Mask secrets instead of refusing the text."),
)


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in keys.items() if value not in (None, ())}
    return given | {key: ",".join(given[key]) for key in ("tags", "keywords") if key in given}


@command()
@click.argument("text", nargs=-1)
@click.option("--scope", type=options.SCOPE, help="The default is team, or private for a preference.")
@_key_options
def add(project: Project, text: tuple[str, ...], **keys: Any) -> None:
    """Save a memory.

    The text comes from the arguments, from standard input, or from your editor.
    """
    if keys["scope"] != "global":
        project.require_project()  # before anything is typed
    piped = text == ("-",) or not (text or terminal.is_interactive())
    body = sys.stdin.read(MAX_BYTES + 1) if piped else " ".join(text)
    if not (text or body or keys["title"]) and _has_editor():
        saved = _until_saved(project, "", lambda typed: project.remember(typed, **_given(keys)))
    else:
        saved = project.remember(body, **_given(keys))
    memory = saved.memory
    result(memory, [memory_line(memory)])
    if saved.outcome == "seen":
        say("That was already known, so no new memory was made.")
        is_wider = keys["paths"] and not memory.paths
        if is_wider or keys["expires"] not in (None, "", memory.expires):
            option = "--path GLOB" if is_wider else "--expires WHEN"
            say(f"A repeat doesn't limit it. To do that: memvault edit {memory.id} {option}")
    for old in saved.replaced:
        say(f"It replaces {old.id}: {old.title}\nIf both are true: memvault keep {old.id}")
    asks = terminal.is_interactive() and not terminal.wants_json()
    for other in saved.similar:
        say(f"Similar: {other.id}  {other.title}")
        if asks:
            _ask_about(project, other, memory)
    if saved.similar and not asks:
        say(f"Both are kept. If this replaces one of them: memvault edit {memory.id} --supersedes ID")


def _ask_about(project: Project, old: Memory, new: Memory) -> None:
    """The new memory is saved already, so leaving the question unanswered keeps both."""
    if terminal.agrees("Does the new memory replace it?", instead=f"--supersedes {old.id} to `memvault edit {new.id}`"):
        project.replace(old.id, by=new.id)
        say(f"Replaced. To undo: memvault keep {old.id}")
    else:
        project.keep(old.id, new.id)


@command()
@id_argument("id")
@click.option("--text", "body", help="The new body.")
@click.option("--status", type=click.Choice(STORED_STATUSES), help="Archived and done ones aren't recalled.")
@_key_options
def edit(project: Project, id: str, redact: bool, **keys: Any) -> None:
    """Change a memory, by options or in your editor.

    An option that takes a list replaces the whole list. An empty value, as in --due "", clears the key.
    """
    given = _given(keys)
    memory = project.update(id, redact=redact, **given) if given else edit_file(project, id, redact=redact)
    result(memory, [memory_line(memory)])


def edit_file(project: Project, id: str, *, redact: bool = False) -> Memory:
    """Have the user change a memory's whole file in their editor."""
    if not _has_editor():
        raise InvalidInputError("there is no terminal for an editor: say what to change, as with --text or --tag")
    old = project.file_text(id)
    return _until_saved(project, old, lambda typed: project.rewrite(id, old, typed, redact=redact))


def _has_editor() -> bool:
    """Without a terminal, the system's default editor would wait for ever."""
    return terminal.is_interactive() or bool(os.environ.get("VISUAL") or os.environ.get("EDITOR"))


def _until_saved(project: Project, text: str, save: Callable[[str], Result]) -> Result:
    """Open the editor until what was typed can be saved. If the user gives up, it is kept, with secrets masked."""
    while True:
        text = click.edit(text, extension=".md", require_save=False) or ""
        try:
            return save(text)
        except MemvaultError as error:
            if not text.strip():
                raise
            if not (terminal.is_interactive() and click.confirm(f"{error}. Edit it again?", default=True, err=True)):
                raise InvalidInputError(f"{error} (what you typed is in {project.keep_unsaved(text)})") from None


@command()
@id_argument("id")
@_as_of_option
def show(project: Project, id: str, as_of: str | None) -> None:
    """Show one memory. A unique start of its id is enough."""
    memory = project.read(id) if as_of is None else project.get(id, as_of=as_of)
    result(memory, _whole(project, memory))


def _whole(project: Project, memory: Memory) -> Iterator[str]:
    yield click.style(printable(memory.title), bold=True)
    for key, value in (project.recall.details(memory) | {"file": memory.file}).items():
        yield click.style(f"{key}:".ljust(12), dim=True) + printable(value)
    if memory.body:
        yield f"\n{printable(memory.body)}"


@command("list")
@click.option("--limit", "-n", type=click.IntRange(0), help="At most this many.")
@_as_of_option
@filter_options("pinned", *USUAL_FILTERS)
def list_(project: Project, filter: Filter, limit: int | None, as_of: str | None) -> None:
    """List memories, newest first.

    Hand-offs are listed only with --type summary, --branch, --conversation, --all or --json.
    """
    shown = filter._replace(handoffs=terminal.wants_json() or _asks_for_handoffs(filter))
    memories = project.memories(shown, limit, as_of=as_of)
    tells_of_rest = not (as_of or shown.handoffs or (limit is not None and memories))
    left_out = project.count(filter) - project.count(shown) if tells_of_rest else 0
    terminal.report_problems(project)
    nothing = "No memories match." if project.name else "This folder belongs to no project: run `memvault init`."
    result(memories, map(memory_line, memories), empty="" if left_out else nothing)
    if left_out:
        say(f"{plural(left_out, 'hand-off')} not shown: memvault list --type summary")


def _asks_for_handoffs(filter: Filter) -> bool:
    is_named = "summary" in filter.types or "handoff" in filter.tags
    return bool(is_named or filter.pinned or filter.branch or filter.conversation or filter.statuses != ("active",))


@command()
@_ids_argument
def done(project: Project, ids: tuple[str, ...]) -> None:
    """Mark to-dos as done."""
    found = [project.get(id) for id in ids]  # a wrong id stops the command before anything has changed
    finished = [project.done(memory.id) for memory in found]
    result(finished if len(ids) > 1 else finished[0], map(memory_line, finished))


@command()
@_ids_argument
def keep(project: Project, ids: tuple[str, ...]) -> None:
    """Keep memories in force, or undo their replacement.

    A replaced, archived or expired memory comes back, and one from an unmerged branch holds everywhere. Given two
    similar memories, it notes that both are true, and `review` and `lint` stop listing them.
    """
    kept = project.keep(*ids)
    result(kept, map(memory_line, kept))
