"""log, diff, revert and why."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from memvault.api.project import Project
from memvault.cli.options import SCOPE, command, id_argument, together
from memvault.cli.terminal import diff_line, memory_line, out, plain, print_json, result, say, wants_json
from memvault.text import plural, printable

if TYPE_CHECKING:
    from memvault.vault.archive import Evidence
    from memvault.vault.history.edits import Difference, Event
    from memvault.vault.history.facade import Story
    from memvault.vault.sightings import Sighting

_DATE_LIKE = r"\d+[-/.年]\d+[-/.月]"  # even a mistyped date gets the message for a date
_TERMINAL_LIMIT = 20
_SIGHTINGS = 10
_TITLE_START = 40  # a subject may cut a title short
_scope_option = click.option("--scope", type=SCOPE, help="Only this vault.")
_selection = together(
    id_argument("words", metavar="[ID] [FROM[..TO]]", nargs=-1),
    click.option("--author", metavar="NAME", help="Only changes by this author: part of a name or an address."),
    click.option("--since", metavar="DATE|REF", help="From this date or span (2w), or after this commit."),
    click.option("--until", metavar="DATE|REF", help="Up to and including this date or commit."),
    _scope_option,
)


def _chosen(project: Project, words: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
    """Sort the arguments into an id and the ends of a span."""
    ids, points = [], []
    for word in words:
        if ".." in word:
            points += [end.strip(".") or None for end in word.split("..", 1)]
        elif re.match(_DATE_LIKE, word) or project.history.is_point(word):
            points.append(word)
        else:
            ids.append(word)
    ends = {key: point for key, point in zip(("since", "until"), points, strict=False) if point}
    if len(ids) > 1 or len(points) > 2 or any(given[key] for key in ends):
        raise click.UsageError("give at most one id and one span; `memvault log` shows the ids and commits")
    return given | ends | {"id": ids[0] if ids else None}


@command()
@_selection
@click.option("--limit", "-n", type=click.IntRange(0), help="At most this many commits.")
@click.option("--patch", "-p", is_flag=True, help="Also show the lines that changed.")
def log(project: Project, words: tuple[str, ...], **options: Any) -> None:
    """Show who changed which memories, newest first.

    It covers all three vaults. ID may be a forgotten memory's. FROM and TO are dates or git refs.
    On a terminal, with nothing to narrow it, it shows the latest 20 commits.
    """
    is_narrowed = words or any(options[key] is not None for key in ("author", "since", "until", "limit"))
    is_brief = sys.stdout.isatty() and not wants_json() and not is_narrowed
    events = project.history.log(**_chosen(project, words, options | ({"limit": _TERMINAL_LIMIT} if is_brief else {})))
    _page(events, (line for event in events for line in _event_lines(event)))
    if is_brief and len(events) == _TERMINAL_LIMIT:
        say(f"These are the latest {_TERMINAL_LIMIT} commits: -n or --since shows more.")


@command()
@_selection
@click.option(
    "--branch",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Instead, what this branch of the code decided, as Markdown for its pull request.",
)
def diff(project: Project, words: tuple[str, ...], branch: str | None, **options: Any) -> None:
    """Show the lines that changed in memories.

    Alone or with an ID, it shows uncommitted hand edits, or else the latest change. With FROM, it shows the net change
    from that date or git ref to TO, or to now. A ref such as HEAD~3 is the team vault's unless you give --scope.
    """
    if branch is not None:
        if words or any(options.values()):
            raise click.UsageError("--branch goes with no id, span, author or scope")
        notes = project.branch_notes(branch or None)
        return result({"markdown": notes}, [printable(notes)], empty="No memories.")
    differences = project.history.diff(**_chosen(project, words, options))
    return _page(differences, (line for difference in differences for line in _difference_lines(difference)))


@command()
@id_argument("target", metavar="ID|COMMIT")
@click.option("--to", metavar="DATE|REF", help="Put the memory back as it was then.")
@_scope_option
def revert(project: Project, target: str, to: str | None, scope: str | None) -> None:
    """Undo a memory's latest change, or a whole commit.

    It also brings back a forgotten memory, and makes a shared one private again. The undoing is a new commit, so it
    can be reverted in turn.
    """
    event = project.history.revert(target, to=to, scope=scope, origin=project.origin)
    result(event, ["\n".join(_event_lines(event)).rstrip()])
    for change in event.changes:
        if change.scope != event.scope:
            say(f"{change.id} is back in the {change.scope} vault.")


@command()
@id_argument("id")
def why(project: Project, id: str) -> None:
    """Show where a memory came from and what it replaced."""
    story = project.history.why(id)
    result(story, _story_lines(story))


def _story_lines(story: "Story") -> Iterator[str]:
    memory, first = story.memory, story.events[-1] if story.events else None
    author, time = memory.author or (first and first.author), memory.created or (first and first.time)
    source = ", ".join(f"{key} {value}" for key, value in memory.source.items())
    sections = {
        "Written": [plain(f"{time or 'at an unknown time'} by {author or 'an unknown author'}")],
        "Source": [plain(source)] if source else [],
        "Evidence": _evidence_lines(story.evidence, has_conversation="conversation" in memory.source),
        "Came up": _sighting_lines(story.sightings),
        "Rests on": [plain(cite.place) for cite in memory.cites],
        "Replaced": [memory_line(older) for older in story.replaced],
        "Replaced by": [memory_line(newer) for newer in story.replaced_by],
        "History": [_event_line(event) for event in story.events] or ["not committed yet"],
    }
    yield memory_line(memory)
    for heading, lines in sections.items():
        if lines:
            yield "\n  ".join([click.style(f"\n{heading}", bold=True), *lines])


def _evidence_lines(evidence: "Evidence | None", *, has_conversation: bool) -> list[str]:
    if not evidence:
        return ["none on this machine: quotes stay where the conversation took place"] if has_conversation else []
    speaker = plain(f"{evidence.role or 'said'} {evidence.time}")
    return [f"{speaker}:", *(f"> {line}" for line in printable(evidence.quote).splitlines())]


def _sighting_lines(sightings: "list[Sighting]") -> list[str]:
    conversations = {one.conversation for one in sightings}
    if len(sightings) < 2:
        return []
    latest = [f"{one.time[:10]}  {one.kind:6}  {plain(one.text, 100)}" for one in sightings[-_SIGHTINGS:]]
    return [f"{plural(len(sightings), 'time')} in {plural(len(conversations), 'conversation')}", *latest]


def _event_line(event: "Event", *ids: str) -> str:
    details = click.style(f"{event.time[:16].replace('T', ' ')}  {event.scope:7}", dim=True)
    marks = ", ".join(filter(None, [event.origin, "draft" * event.is_draft]))
    author = plain(event.author + (f" ({marks})" if marks else ""))
    return "  ".join([click.style(event.commit[:10], fg="blue"), details, author, *map(_id, ids), plain(event.subject)])


def _event_lines(event: "Event") -> Iterator[str]:
    """A commit and its changes. One whose subject already tells its only change takes one line."""
    if len(event.changes) == 1 and event.changes[0].title[:_TITLE_START] in event.subject:
        yield _event_line(event, event.changes[0].id)
        details = _patch_lines(event.changes[0])
    else:
        yield _event_line(event)
        details = [line for change in event.changes for line in _difference_lines(change)]
    yield from (f"    {line}" if line else "" for line in details)


def _difference_lines(difference: "Difference") -> list[str]:
    return [f"{difference.action:7}  {_id(difference.id)}  {plain(difference.title)}", *_patch_lines(difference)]


def _patch_lines(difference: "Difference") -> list[str]:
    if not difference.patch:
        return []
    return [*map(diff_line, printable(difference.patch).split("\n")), ""]


def _id(id: str) -> str:
    return click.style(plain(id), fg="yellow")


def _page(data: object, lines: Iterable[str]) -> None:
    """Like `result`, through the pager if the lines don't fit on the screen."""
    if wants_json():
        return print_json(data)
    import shutil

    text = "\n".join(lines).rstrip("\n")
    if sys.stdout.isatty() and text.count("\n") >= shutil.get_terminal_size().lines:
        return click.echo_via_pager(text)
    return out(text) if text else say("No changes.")
