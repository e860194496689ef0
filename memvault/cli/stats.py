"""The command that shows what recall has done."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import command
from memvault.cli.terminal import plain, result
from memvault.memory.record import Memory
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.recall.stats import Stats

_TITLE_WIDTH = 60


@command()
@click.option("--limit", "-n", type=click.IntRange(0), default=5, show_default=True, help="Memories in each list.")
def stats(project: Project, limit: int) -> None:
    """Show what was recalled, what is still repeated, and what is never used."""
    found = project.recall.stats()
    result(found, _lines(found, limit))


def _lines(found: "Stats", limit: int) -> Iterator[str]:
    if found.conversations:
        counted, each = plural(found.conversations, "conversation"), found.tokens // found.conversations
        yield f"In the last {found.days} days: {counted}, {found.tokens:,} tokens ({each:,} each)."
        yield f"\n  {'moment':10}{'memories':>9}{'tokens':>9}"
        yield from (f"  {name:10}{count:9,}{tokens:9,}" for name, (count, tokens) in found.moments.items() if count)
    else:
        yield f"Nothing was recalled in the last {found.days} days."
    recalled = [
        (one.memory, ", ".join(f"{name} {count}" for name, count in one.moments.items())) for one in found.recalled
    ]
    repeated = [
        (one.memory, f"{plural(one.use.times_seen, 'time')}, last {one.use.last_seen[:10]}; recalled {one.times}")
        for one in found.repeated
    ]
    unused = [(memory, f"saved {memory.date}") for memory in found.unused]
    yield from _section("Recalled most", recalled, limit)
    yield from _section("Said or hit again, although in memory", repeated, limit)
    if repeated and limit:
        yield "  To make one stick: `memvault edit ID --pin`, or `--command WORDS --stop`."
    yield from _section("Never used", unused, limit)


def _section(heading: str, rows: Sequence[tuple[Memory, str]], limit: int) -> Iterator[str]:
    if rows:
        yield click.style(f"\n{heading} ({len(rows):,})", bold=True)
    for memory, remark in rows[:limit]:
        yield f"  {memory.id}  {plain(memory.title, _TITLE_WIDTH)}  {click.style(f'({remark})', dim=True)}"
