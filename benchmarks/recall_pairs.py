"""How often a task or question in other words brings its memory.

    python -m benchmarks.recall_pairs [DATA] [--model NAME] [--home DIR]

DATA is JSON with `pairs` (each a `memory`, its `type` and a `prompt`) and `quiet` prompts that no memory concerns.
All the memories go into one vault. The default is recall_pairs.json beside this script, which a model wrote.
"""

import tempfile
from pathlib import Path

from benchmarks.retrieval import arguments, modes, searcher_for
from memvault.index.searcher import Searcher
from memvault.memory import codec
from memvault.memory.record import Memory, derived_id
from memvault.recall.prompts import subject
from memvault.system import files


def figures(searcher: Searcher, pairs: list[dict[str, str]], quiet: list[str], semantic: bool) -> str:
    """One row of results."""

    def brought(prompt: str) -> list[str]:
        return [hit.memory.body for hit in searcher.relevant(subject(prompt), semantic=semantic)]

    answers = [(pair["memory"], brought(pair["prompt"])) for pair in pairs]
    best = [(pair["memory"], searcher.search(pair["prompt"], limit=1, semantic=semantic)) for pair in pairs]
    return (
        f"brought {sum(memory in found for memory, found in answers)}/{len(pairs)}, "
        f"first in a search {sum(hit.memory.body == memory for memory, hits in best for hit in hits)}, "
        f"others brought {sum(len(set(found) - {memory}) for memory, found in answers)}, "
        f"quiet {sum(not brought(prompt) for prompt in quiet)}/{len(quiet)}"
    )


def main() -> None:
    options = arguments(__doc__, default=Path(__file__).with_suffix(".json"))
    data = files.read_json(options.data)
    texts = {pair["memory"]: pair["type"] for pair in data["pairs"]}
    memories = [Memory(derived_id(text), type, codec.title_from(text), text) for text, type in texts.items()]
    with tempfile.TemporaryDirectory() as scratch:
        searcher = searcher_for(memories, Path(scratch), options)
        for label, semantic in modes(options).items():
            print(f"{label:9}", figures(searcher, data["pairs"], data["quiet"], semantic))


if __name__ == "__main__":
    main()
