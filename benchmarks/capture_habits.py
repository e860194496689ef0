"""What capture without a model keeps of short conversations with planted habits, rules and corrections.

    python -m benchmarks.capture_habits [FILE] [--verbose]

FILE is JSON: `projects`, each with `conversations` (lists of the person's messages) and `keep` (each a `kind` and the
patterns that a memory must `match`). The two files here are model-written and model-labelled. The rules were tuned on
the default, capture_habits.json, in English and Chinese, and not on capture_habits_unseen.json, in Chinese.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from io import BytesIO
from pathlib import Path

from memvault import Project
from memvault.system import config
from tests.support.capturing import bodies
from tests.support.transcripts import Transcript


def captured(conversations: list[list[str]]) -> list[str]:
    """The memories that a new project has after these conversations."""
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "project")
        folder.mkdir()
        config.save(home, "embeddings.model", "none")
        with Project.init(folder, home=home) as project:
            for messages in conversations:
                transcript = Transcript(folder)
                for message in messages:
                    transcript.user(message).assistant("Done.")
                project.capture.ingest(BytesIO(transcript.to_bytes()))
            return bodies(project)


def states(memory: str, wanted: dict) -> bool:
    return all(re.search(pattern, memory, re.IGNORECASE) for pattern in wanted["match"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_suffix(".json"))
    parser.add_argument("--verbose", action="store_true", help="print what is missed and what else is kept")
    arguments = parser.parse_args()
    found, planted = Counter(), Counter()
    for project in json.loads(arguments.file.read_text(encoding="utf-8"))["projects"]:
        memories = captured(project["conversations"])
        missed = [wanted for wanted in project["keep"] if not any(states(memory, wanted) for memory in memories)]
        others = [memory for memory in memories if not any(states(memory, wanted) for wanted in project["keep"])]
        planted.update([wanted["kind"] for wanted in project["keep"]] + ["memories that were planted"] * len(memories))
        found.update(wanted["kind"] for wanted in project["keep"] if wanted not in missed)
        found["memories that were planted"] += len(memories) - len(others)
        if arguments.verbose:
            print(*(f"missed: {one['text']}" for one in missed), *(f"also kept: {one}" for one in others), sep="\n")
    for kind, count in planted.items():
        print(f"{kind}: {found[kind]} of {count}")


if __name__ == "__main__":
    main()
