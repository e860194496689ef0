"""Commands that find memories and serve them to agents."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli.options import USUAL_FILTERS, command, filter_options
from memvault.cli.terminal import memory_line, report_problems, result
from memvault.index.filter import Filter
from memvault.text import printable

if TYPE_CHECKING:
    from memvault.index.searcher import Hit
    from memvault.vault.archive import Passage


@command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(0), default=10, show_default=True, help="At most this many.")
@click.option("--explain", is_flag=True, help="Show why each hit ranked where it did.")
@click.option("--dialogue", is_flag=True, help="Search the archived conversations instead.")
@filter_options(*USUAL_FILTERS)
def search(project: Project, query: tuple[str, ...], filter: Filter, limit: int, explain: bool, dialogue: bool) -> None:
    """Find memories by plain text, in English or Chinese."""
    if dialogue:
        passages = project.capture.search(" ".join(query), limit)
        return result(passages, map(_passage_text, passages), empty="No archived dialogue matches.")
    hits = project.search(" ".join(query), filter, limit)
    report_problems(project)
    lines = (line for hit in hits for line in _hit_lines(hit, explain))
    return result([_hit_json(hit, explain) for hit in hits], lines, empty="No memories match.")


def _hit_json(hit: "Hit", explain: bool) -> dict[str, object]:
    found = hit.memory.to_json() | {"score": round(hit.score, 4), "snippet": hit.snippet.text}
    return found | ({"explanation": hit.explanation} if explain else {})


def _hit_lines(hit: "Hit", explain: bool) -> Iterator[str]:
    yield memory_line(hit.memory)
    if snippet := hit.snippet.marked(lambda match: click.style(match, fg="green", bold=True)):
        yield f"    {snippet}"
    if explain:
        lowered = "; lowered, since its cited code has changed" if hit.memory.stale else ""
        yield "    " + click.style(printable(f"score {hit.score:.2f}: {hit.explanation}{lowered}"), dim=True)


def _passage_text(passage: "Passage") -> str:
    where = printable(f"{passage.time[:16].replace('T', ' ')}  {passage.role}  {passage.agent}".strip())
    heading = f"{click.style(printable(passage.conversation), fg='yellow')}  {click.style(where, dim=True)}"
    return f"{heading}\n    {printable(passage.snippet)}"


@command()
@click.option("--query", help="Give what fits this text instead.")
@click.option("--top-k", type=click.IntRange(0), help="At most this many memories.")
def inject(project: Project, query: str | None, top_k: int | None) -> None:
    """Print the context that a new conversation is given."""
    recall, here = project.recall, Path.cwd()
    if query is None:
        block = recall.briefing(recall.conversation(instructions_from=here), limit=top_k, folder=here)
    else:
        block = recall.for_query(query, top_k)
    report_problems(project)
    data = {"text": block.text, "memories": block.memories, "left_out": block.left_out}
    result(data, [block.text], empty="Nothing to inject.")
