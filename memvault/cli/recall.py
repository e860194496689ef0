"""Commands that find memories and serve them to agents."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memvault.api.project import Project
from memvault.cli import common
from memvault.cli.common import filter_options, json_option, memory_line, out, pass_project, print_json, say
from memvault.index.filter import Filter
from memvault.text import printable

if TYPE_CHECKING:
    from memvault.index.searcher import Hit


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(0), default=10, show_default=True, help="At most this many.")
@click.option("--explain", is_flag=True, help="Show why each hit ranked where it did.")
@click.option("--dialogue", is_flag=True, help="Search the archived conversations instead.")
@filter_options
@json_option
@pass_project
def search(
    project: Project, query: tuple[str, ...], filter: Filter, limit: int, explain: bool, dialogue: bool, as_json: bool
) -> None:
    """Find memories by plain text, in English or Chinese."""
    if dialogue:
        from memvault.cli.capture import print_dialogue

        return print_dialogue(project, " ".join(query), limit, as_json)
    with project.store.one_call():
        hits = project.search(" ".join(query), filter, limit)
        common.report_problems(project)
    if as_json:
        return print_json([_as_json(hit, explain) for hit in hits])
    return out("\n".join(_as_text(hit, explain) for hit in hits)) if hits else say("No memories match.")


def _as_json(hit: "Hit", explain: bool) -> dict[str, object]:
    found = hit.memory.to_json() | {"score": round(hit.score, 4), "snippet": hit.snippet.text}
    return found | ({"explanation": hit.explanation._asdict()} if explain else {})


def _as_text(hit: "Hit", explain: bool) -> str:
    lines = [hit.snippet.marked(lambda match: click.style(match, fg="green", bold=True))]
    if explain:
        lowered = "; lowered, since its cited code has changed" if hit.memory.stale else ""
        lines.append(click.style(printable(f"score {hit.score:.2f}: {hit.explanation}{lowered}"), dim=True))
    return "\n".join([memory_line(hit.memory), *(f"    {line}" for line in lines if line)])


@click.command()
@click.option("--query", help="Give what fits this text instead.")
@click.option("--top-k", type=click.IntRange(0), help="At most this many memories.")
@json_option
@pass_project
def inject(project: Project, query: str | None, top_k: int | None, as_json: bool) -> None:
    """Print the context that a new conversation is given."""
    from memvault.recall.conversation import Conversation

    here = Conversation(project.store.state, instructions_from=Path.cwd())
    block = (
        project.recall.briefing(here, limit=top_k, folder=Path.cwd())
        if query is None
        else project.recall.for_query(query, top_k)
    )
    common.report_problems(project)
    if as_json:
        print_json({"text": block.text, "memories": block.memories, "left_out": block.left_out})
    elif block.text:
        out(block.text)
    else:
        say("Nothing to inject.")
