"""Time `lint` on a large vault, and count how many planted contradictions and repeats it finds.

    python -m benchmarks.lint [--memories 10000]

Among the memories of `benchmarks.vaults` are the model-labelled pairs of `benchmarks.corrections`, so this measures
whether `lint` brings a pair together in a crowd.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.corrections import BOTH_TRUE, CORRECTIONS, REPEATS
from benchmarks.vaults import fill
from memvault import Project
from memvault.memory.record import Memory, derived_id
from memvault.vault.repository import Vault

PLANTED = {"corrections": CORRECTIONS, "rewordings": REPEATS, "both true": BOTH_TRUE}


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=10_000)
    planted = {text for pairs in PLANTED.values() for pair in pairs for text in pair}
    size = parser.parse_args().memories - len(planted)
    with tempfile.TemporaryDirectory() as folder:
        vault = Vault(Path(folder))
        vault.create()
        fill(vault, size, most_commits=100)
        with vault.change("Plant the pairs") as change:
            for text in planted:
                change.add(Memory(derived_id(text), body=text))
        with Project.of_vault(folder) as project:
            count = len(project.memories())
            start = time.process_time()
            findings = project.upkeep.lint()
            print(f"lint took {time.process_time() - start:.1f} s of CPU for {count} active memories")
    kinds = {frozenset(memory.id for memory in finding.memories): finding.kind for finding in findings}
    for name, pairs in PLANTED.items():
        print(name, dict(Counter(kinds.get(frozenset(map(derived_id, pair)), "nothing") for pair in pairs)))
    others = (finding for finding in findings if not any(memory.body in planted for memory in finding.memories))
    print("the crowd", dict(Counter(finding.kind for finding in others)))


if __name__ == "__main__":
    main()
