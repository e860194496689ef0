"""Recall@5 of the real search on labelled sets, with one setting for all.

    python -m benchmarks.retrieval DATA [--model NAME] [--home DIR]

DATA holds SET/GROUP/corpus.jsonl (id, text, optional title and date) and queries.jsonl (text, relevant).
Each group becomes a vault of Markdown files and is searched on its own.
"""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from memvault.index import model_files as models
from memvault.index.catalogue import Catalogue
from memvault.index.searcher import Hit, Searcher
from memvault.memory import codec
from memvault.memory.record import Memory, derived_id
from memvault.secrets import Scanner
from memvault.system import config, files


class Group(NamedTuple):
    """One corpus, ready to search."""

    set: str
    name: str
    memories: list[Memory]
    queries: list[tuple[str, frozenset[str]]]  # each text with its relevant ids
    searcher: Searcher


def arguments(description: str | None, *paths: str, default: Path | None = None) -> argparse.Namespace:
    """The command line, with the model fetched."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in paths or ["data"]:
        parser.add_argument(name, type=Path, nargs="?" if default else None, default=default)
    parser.add_argument("--model", default=config.ENGLISH_MODEL, help="a hub name, a folder, or none")
    parser.add_argument("--home", type=Path, default=Path(".tools"), help="the model is kept in HOME/models")
    options = parser.parse_args()
    if options.model != "none":
        models.download(options.model, options.home)
    return options


def searcher_for(memories: Iterable[Memory], scratch: Path, options: argparse.Namespace) -> Searcher:
    """A searcher over a new vault of these memories."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for memory in memories:
        text = Scanner().redact(codec.render(memory))
        files.write_atomic(folder / "vault" / codec.file_name(memory), text, durable=False)
    catalogue = Catalogue(folder / "cache", {"team": folder / "vault"}, Scanner, "")
    catalogue.refresh()
    searcher = Searcher(catalogue, folder / "cache", config.Settings(embeddings_model=options.model), options.home)
    searcher.catch_up()
    return searcher


def groups(options: argparse.Namespace, scratch: Path) -> Iterator[Group]:
    """Every group of the data."""
    for corpus in sorted(options.data.glob("*/*/corpus.jsonl")):
        memories = [_memory(record) for record in _records(corpus)]
        queries = [
            (record["text"], frozenset(map(derived_id, record["relevant"])))
            for record in _records(corpus.with_name("queries.jsonl"))
        ]
        searcher = searcher_for(memories, scratch, options)
        yield Group(corpus.parent.parent.name, corpus.parent.name, memories, queries, searcher)


def modes(options: argparse.Namespace) -> dict[str, bool]:
    """Each row's label, and whether it searches by meaning."""
    return {"keywords": False} | ({} if options.model == "none" else {"hybrid": True})


def ids(hits: Iterable[Hit]) -> set[str]:
    """The ids of the memories found."""
    return {hit.memory.id for hit in hits}


def recalls(group: Group, semantic: bool) -> list[float]:
    """For each query, the share of its relevant memories in the top five."""
    return [
        len(ids(group.searcher.search(text, limit=5, semantic=semantic)) & relevant) / len(relevant)
        for text, relevant in group.queries
    ]


def _records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in files.read_text(path).split("\n") if line.strip()]


def _memory(record: dict[str, Any]) -> Memory:
    created = "2024-01-01"
    with suppress(ValueError):
        created = datetime.fromisoformat(record.get("date", "")).date().isoformat()
    with suppress(ValueError):
        created = datetime.strptime(record.get("date", ""), "%I:%M %p on %d %B, %Y").date().isoformat()
    title = record.get("title") or codec.title_from(record["text"])
    return Memory(id=derived_id(record["id"]), title=title, body=record["text"], created=created)


def main() -> None:
    options = arguments(__doc__)
    results: dict[tuple[str, str], dict[str, list[float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for group in groups(options, Path(scratch)):
            for label, semantic in modes(options).items():
                results.setdefault((label, group.set), {})[group.name] = recalls(group, semantic)
    for (label, name), by_group in sorted(results.items()):
        each = ", ".join(f"{group} {mean(found):.3f}" for group, found in by_group.items())
        print(f"{label:9} {name:15} {mean(recall for found in by_group.values() for recall in found):.3f}  ({each})")


if __name__ == "__main__":
    main()
