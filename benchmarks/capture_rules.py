"""How many of the facts worth keeping the `rules` extractor finds, and how much of what it keeps is junk.

    python -m benchmarks.capture_rules [DATA] [--set development] [--conversations FILE...] [--verbose]

DATA holds the public transcripts. The labels in capture_facts.tsv are model-labelled. Junk is every memory that
states no labelled fact, true or not. Hand-offs are not counted.

A FILE is a JSON array of conversations, each with a `name`, `turns` and `facts`. A turn has a `text` and a `role`:
user, assistant, refusal, or answer (with its `question`). A fact has a `paraphrase`, and the `words` that a memory
must hold to state it. Only totals are printed without --verbose, so a file can be scored without being seen.
"""

import argparse
import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from memvault.capture import rules
from memvault.capture.dialogue import Turn
from memvault.capture.sources import read_file
from memvault.secrets import Scanner
from tests.support.transcripts import Transcript

LABELS = Path(__file__).with_name("capture_facts.tsv")


def load_labels() -> dict[str, dict[str, list[dict[str, str]]]]:
    """The facts of each file in each set."""
    lines = [line for line in LABELS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    labels: dict[str, dict[str, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        labels[row["set"]][row["file"]] += [row] if row["fact"] else []
    return labels


def states(memory: str, fact: dict[str, str]) -> bool:
    """Whether a memory has all of a fact's key words."""
    return all(re.search(pattern, memory, re.IGNORECASE) for pattern in fact["patterns"].split(" & "))


def score(name: str, dialogues: Sequence[Sequence[Turn]], facts: list[dict[str, str]], verbose: bool) -> Counter[str]:
    """Count one transcript's facts, finds, memories and junk."""
    memories = [found.body for turns in dialogues for found in rules.extract(turns).candidates]
    missed = [fact["fact"] for fact in facts if not any(states(memory, fact) for memory in memories)]
    junk = [memory for memory in memories if not any(states(memory, fact) for fact in facts)]
    if verbose:
        for memory in memories:
            print(f"  {name[:8]} {'junk  ' if memory in junk else 'kept  '} {memory}")
        for fact in missed:
            print(f"  {name[:8]} missed {fact}")
    return Counter(facts=len(facts), found=len(facts) - len(missed), memories=len(memories), junk=len(junk))


def as_dialogue(turns: list[dict[str, str]]) -> list[Turn]:
    """Written turns as the Claude Code reader gives them, from a transcript that holds them."""
    transcript = Transcript()
    for turn in turns:
        if turn["role"] == "refusal":
            transcript.refusal("", turn["text"])
        elif turn["role"] == "answer":
            transcript.answer(turn["question"], turn["text"])
        else:
            {"user": transcript.user, "assistant": transcript.assistant}[turn["role"]](turn["text"])
    return list(transcript.turns())


def score_conversations(path: Path, verbose: bool) -> Counter[str]:
    """The counts for a file of written conversations."""
    counts: Counter[str] = Counter()
    for conversation in json.loads(path.read_text(encoding="utf-8")):
        facts = [
            {"fact": fact["paraphrase"], "patterns": " & ".join(map(re.escape, fact["words"]))}
            for fact in conversation["facts"]
        ]
        counts += score(conversation["name"], [as_dialogue(conversation["turns"])], facts, verbose)
    return counts


def report(name: str, counts: Counter[str]) -> None:
    """Print one line of figures."""
    print(
        f"{name}: found {counts['found']} of {counts['facts']} facts ({counts['found'] / counts['facts']:.0%}), "
        f"junk {counts['junk']} of {counts['memories']} memories ({counts['junk'] / max(counts['memories'], 1):.0%})"
    )


def main() -> None:
    """Score each set of transcripts and each file of conversations, then all together."""
    labels = load_labels()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--set", choices=list(labels), help="score only this set of DATA")
    parser.add_argument("--conversations", type=Path, nargs="+", default=[], metavar="FILE")
    parser.add_argument("--verbose", action="store_true", help="list every memory and missed fact")
    arguments = parser.parse_args()
    if not arguments.data and not arguments.conversations:
        parser.error("give DATA, --conversations or both")
    results: dict[str, Counter[str]] = defaultdict(Counter)
    for name in labels if arguments.data else ():
        for prefix, facts in labels[name].items() if arguments.set in (None, name) else ():
            path = next(arguments.data.rglob(f"{prefix}*.json*"), None)
            if path is None:
                parser.error(f"no transcript named {prefix}… under {arguments.data}")
            dialogues = [conversation.turns for conversation in read_file(path, Scanner()).conversations]
            results[name] += score(path.name, dialogues, facts, arguments.verbose)
    for path in arguments.conversations:
        results[str(path)] = score_conversations(path, arguments.verbose)
    for name, counts in results.items():
        report(name, counts)
    if len(results) > 1:
        report("all", sum(results.values(), Counter()))


if __name__ == "__main__":
    main()
