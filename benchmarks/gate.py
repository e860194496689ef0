"""How often the prompt hook's relevance gate speaks when it should, and when it shouldn't.

    python -m benchmarks.gate DATA [--model NAME] [--home DIR]

DATA is as for benchmarks.retrieval. The columns:

    kept       of the relevant memories in a search's top five, those that the gate lets through
    in prompt  the same, with the question between sentences of small talk
    tiny       questions whose memory is let through from a vault of three
    off-topic  other sets' queries that bring any memory (sets with the same first word share their topics)
    sibling    the same for the queries of the set's other groups, which are closer in kind and language
    empty      content-free prompts that bring any memory

The content-free prompts and the small talk in gate_prompts.json are model-written. The gate's rules and word lists were
made with the first 130 content-free prompts in view; the last 48 were written after them, as a check.
"""

import argparse
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks.retrieval import Group, arguments, groups, ids, modes, searcher_for
from memvault.system import files

PROMPTS = files.read_json(Path(__file__).with_name("gate_prompts.json"))
OFF_TOPIC_SAMPLE = 150
TINY_VAULTS = 15
COLUMNS = ("kept", "in prompt", "tiny", "off-topic", "sibling", "empty")


def inside_a_prompt(question: str, chance: random.Random) -> str:
    """The question with two sentences before it and one after."""
    before, also_before, after = chance.sample(PROMPTS["small talk"], 3)
    return f"{before} {also_before} {question}{'' if question[-1] in '?？.。' else '.'} {after}"


def off_topic(group: Group, everything: Sequence[Group]) -> list[str]:
    """A fixed sample of the queries of unrelated sets."""
    family = group.set.split("_")[0]
    others = sorted({text for other in everything if other.set.split("_")[0] != family for text, _ in other.queries})
    return random.Random(group.name).sample(others, min(len(others), OFF_TOPIC_SAMPLE))


def measure(
    group: Group, everything: Sequence[Group], semantic: bool, scratch: Path, options: argparse.Namespace
) -> dict[str, list[bool]]:
    """The outcome of each trial, by column."""
    chance = random.Random(group.name)
    trials: dict[str, list[bool]] = {column: [] for column in COLUMNS}
    for text, relevant in group.queries:
        found = ids(group.searcher.search(text, limit=5, semantic=semantic)) & relevant
        for column, prompt in (("kept", text), ("in prompt", inside_a_prompt(text, chance))):
            shown = ids(group.searcher.relevant(prompt, semantic=semantic))
            trials[column] += [id in shown for id in found]
    siblings = [
        text for other in everything if other.set == group.set and other is not group for text, _ in other.queries
    ]
    silent = {"off-topic": off_topic(group, everything), "sibling": siblings[::2], "empty": PROMPTS["content-free"]}
    for column, prompts in silent.items():
        trials[column] = [bool(group.searcher.relevant(prompt, semantic=semantic)) for prompt in prompts]
    for text, relevant in chance.sample(group.queries, min(len(group.queries), TINY_VAULTS)):
        wanted = [memory for memory in group.memories if memory.id in relevant][:1]
        unwanted = chance.sample([memory for memory in group.memories if memory.id not in relevant], 2)
        tiny = searcher_for(wanted + unwanted, scratch, options)
        trials["tiny"].append(bool(ids(tiny.relevant(text, semantic=semantic)) & relevant))
        tiny.close()
    return trials


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        everything = list(groups(options, Path(folder)))
        print(f"{'':25}", *(f"{column:>10}" for column in COLUMNS))
        for label, semantic in modes(options).items():
            results: dict[str, list[dict[str, list[bool]]]] = {}
            for group in everything:
                trials = measure(group, everything, semantic, Path(folder), options)
                results.setdefault(group.set, []).append(trials)
            results["all"] = [trials for of_set in results.values() for trials in of_set]
            for name, of_set in results.items():
                columns = ([trial for trials in of_set for trial in trials[column]] for column in COLUMNS)
                print(
                    f"{label:9} {name:15}",
                    *(f"{mean(found):10.1%}" if found else f"{'-':>10}" for found in columns),
                    flush=True,
                )


if __name__ == "__main__":
    main()
