"""What extraction by a model would send for some transcripts, and cost. A stand-in answers, so nothing is sent.

    python -m benchmarks.capture_cost FOLDER_OF_TRANSCRIPTS

Each transcript is ingested as it grows, in `--steps` steps, and then once more unchanged.
"""

import argparse
import json
import tempfile
from pathlib import Path
from unittest.mock import patch

from memvault import Project, config
from memvault.model import Reply, Request
from memvault.model.anthropic_api import AnthropicApi
from memvault.model.budget import price
from memvault.text import count_tokens

HANDOFF = {"goal": "A goal", "decisions": [], "details": [], "state": "word " * 140, "next_steps": []}
ASSUMED_REPLY_TOKENS = 1000


def requests_for(transcript: Path, steps: int) -> tuple[list[Request], int]:
    """Every request that a transcript causes, and how many of them ingesting it again caused."""
    requests = []

    def answer(_: AnthropicApi, request: Request) -> Reply:
        requests.append(request)
        return Reply(json.dumps({"memories": [], "handoff": HANDOFF}))

    lines = transcript.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch, patch.object(AnthropicApi, "send", answer):
        home, folder, growing = Path(scratch, "home"), Path(scratch, "project"), Path(scratch, "talk.jsonl")
        folder.mkdir()
        config.save(home, "embeddings.model", "none")
        config.save(home, "capture.daily_cap", 1000)
        with Project.init(folder, extractor="anthropic", home=home) as project:
            for step in range(1, steps + 1):
                growing.write_bytes(b"".join(lines[: len(lines) * step // steps]))
                project.capture.ingest(growing)
            before = len(requests)
            project.capture.ingest(growing)
    return requests, len(requests) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=1)
    arguments = parser.parse_args()
    transcripts = sorted(arguments.folder.glob("*.jsonl"))
    results = [requests_for(transcript, arguments.steps) for transcript in transcripts]
    requests = [request for found, _ in results for request in found]

    size = sum(transcript.stat().st_size for transcript in transcripts)
    dialogue = sum(len(request.text.partition("<new_dialogue>")[2].encode()) for request in requests)
    whole = "".join(request.system + json.dumps(request.schema) + request.text for request in requests)
    dollars = price(config.Settings().model, count_tokens(whole), ASSUMED_REPLY_TOKENS * len(requests))
    free = sum(not found for found, _ in results)
    print(f"{len(transcripts)} transcripts, {size:,} bytes; {free} needed no call")
    print(f"{len(requests)} calls, of which {sum(again for _, again in results)} on ingesting again")
    print(f"new dialogue sent: {dialogue:,} bytes ({dialogue / size:.1%})")
    print(f"with instructions and context: {len(whole.encode()):,} bytes ({len(whole.encode()) / size:.1%})")
    print(f"about ${dollars / len(transcripts):.3f} a transcript, at {ASSUMED_REPLY_TOKENS} tokens a reply")


if __name__ == "__main__":
    main()
