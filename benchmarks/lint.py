"""Time `lint` on a large vault, and count how many planted contradictions and repeats it finds.

    python -m benchmarks.lint FOLDER [--memories 10000]

The vault is made of sentences from the `corpus.jsonl` files under FOLDER (a `text` on each line). Among them are the
model-labelled pairs of `benchmarks.corrections`, so this measures whether `lint` brings a pair together in a crowd.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.corrections import BOTH_TRUE, CORRECTIONS, REPEATS
from memvault import Project
from memvault.files import read_text, write_atomic
from memvault.memory.codec import complete, file_name, render
from memvault.memory.record import Memory, derived_id
from memvault.upkeep.prose import sentences

PLANTED = {"corrections": CORRECTIONS, "repeats": REPEATS, "both true": BOTH_TRUE}


def crowd(folder: Path, count: int) -> list[str]:
    """Distinct texts of one to three sentences."""
    lines = (line for file in sorted(folder.rglob("corpus.jsonl")) for line in read_text(file).split("\n") if line)
    found = (sentence.text for line in lines for sentence in sentences(json.loads(line)["text"]))
    pool, rng = list(dict.fromkeys(text for text in found if len(text) > 25)), random.Random(0)
    spare = max(0, len(pool) - count)
    texts = []
    while pool and len(texts) < count:
        extra = min(rng.randint(0, 2), spare)
        spare -= extra
        texts.append(" ".join(pool.pop() for _ in range(1 + extra)))
    return texts


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--memories", type=int, default=10_000)
    options = parser.parse_args()
    planted = {text for pairs in PLANTED.values() for pair in pairs for text in pair}
    texts = [*planted, *crowd(options.folder, options.memories - len(planted))]
    with tempfile.TemporaryDirectory() as vault:
        for text in texts:
            memory = complete(Memory(derived_id(text), body=text))
            write_atomic(Path(vault, file_name(memory)), render(memory), durable=False)
        with Project.of_vault(vault) as project:
            count = len(project.memories())
            start = time.process_time()
            findings = project.upkeep.lint()
            print(f"lint took {time.process_time() - start:.1f} s of CPU for {count} memories")
    kinds = {frozenset(memory.id for memory in finding.memories): finding.kind for finding in findings}
    for name, pairs in PLANTED.items():
        print(name, dict(Counter(kinds.get(frozenset(map(derived_id, pair)), "nothing") for pair in pairs)))
    others = (finding for finding in findings if not any(memory.body in planted for memory in finding.memories))
    print("the crowd", dict(Counter(finding.kind for finding in others)))


if __name__ == "__main__":
    main()
