"""How many of the facts worth keeping the `rules` extractor finds, and how much of what it keeps is junk.

    python -m benchmarks.capture_rules DATA [--set development] [--show]

DATA holds the public transcripts. The labels in capture_facts.tsv are model-labelled. Junk is every memory that
states no labelled fact, true or not. Hand-offs are not counted.
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

from memvault.capture import rules
from memvault.capture.sources import read_file
from memvault.secrets import Scanner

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


def score(path: Path, facts: list[dict[str, str]], show: bool) -> Counter[str]:
    """Count one transcript's facts, finds, memories and junk."""
    conversations = read_file(path, Scanner()).conversations
    memories = [found.body for each in conversations for found in rules.extract(each.turns).candidates]
    missed = [fact["fact"] for fact in facts if not any(states(memory, fact) for memory in memories)]
    junk = [memory for memory in memories if not any(states(memory, fact) for fact in facts)]
    if show:
        for memory in memories:
            print(f"  {path.name[:8]} {'junk  ' if memory in junk else 'kept  '} {memory}")
        for fact in missed:
            print(f"  {path.name[:8]} missed {fact}")
    return Counter(facts=len(facts), found=len(facts) - len(missed), memories=len(memories), junk=len(junk))


def report(name: str, counts: Counter[str]) -> None:
    """Print one line of figures."""
    print(
        f"{name}: found {counts['found']} of {counts['facts']} facts ({counts['found'] / counts['facts']:.0%}), "
        f"junk {counts['junk']} of {counts['memories']} memories ({counts['junk'] / max(counts['memories'], 1):.0%})"
    )


def main() -> None:
    """Score each set of transcripts, then all together."""
    labels = load_labels()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=list(labels), help="score only this set")
    parser.add_argument("--show", action="store_true", help="list every memory and missed fact")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for name in [arguments.set] if arguments.set else labels:
        counts: Counter[str] = Counter()
        for prefix, facts in labels[name].items():
            path = next(arguments.data.rglob(f"{prefix}*.json*"), None)
            if path is None:
                parser.error(f"no transcript named {prefix}… under {arguments.data}")
            counts += score(path, facts, arguments.show)
        report(name, counts)
        total += counts
    if not arguments.set:
        report("all", total)


if __name__ == "__main__":
    main()
