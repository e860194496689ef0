"""How fast a large transcript is read, and in how much memory.

    python -m benchmarks.transcript_reading DATA [--megabytes 200] [--pad 6000]

DATA is a folder of Claude Code transcripts. They are repeated, with new ids, up to the size asked for. The public
samples had their long tool text cut, which leaves them over twice as dense in prose as real transcripts. `--pad`
puts that bulk back, by adding as many bytes of source code to each tool result.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from memvault.capture import rules
from memvault.capture.sources import read_file
from memvault.capture.sources.streams import MEGABYTE
from memvault.secrets import Scanner


def write_transcript(data: Path, path: Path, size: int, pad: int) -> None:
    """One long conversation made of the sample transcripts."""
    records = [json.loads(line) for sample in sorted(data.glob("*.jsonl")) for line in sample.read_bytes().splitlines()]
    if not records:
        sys.exit(f"no transcripts in {data}")
    source = Path(argparse.__file__).read_text(encoding="utf-8")[:pad]
    for record in records:
        content = record["message"]["content"] if record["type"] == "user" else []
        for block in content if isinstance(content, list) else []:
            if isinstance(block.get("content"), str) and not block.get("is_error"):
                block["content"] += source
    with path.open("wb") as file:
        for number in count():
            record = records[number % len(records)] | {"uuid": f"record-{number}", "sessionId": "large"}
            file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
            if file.tell() >= size:
                return


def main() -> None:
    """Read the transcript whole, resume at its end, and extract from it."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--pad", type=int, default=0, metavar="BYTES")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.jsonl"
        write_transcript(arguments.data, path, arguments.megabytes * MEGABYTE, arguments.pad)
        started = time.process_time()
        reading = read_file(path, Scanner())
        read = time.process_time()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MEGABYTE if sys.platform == "darwin" else 1024)
        read_file(path, Scanner(), reading.offset)
        resumed = time.process_time()
    turns = [turn for conversation in reading.conversations for turn in conversation.turns]
    rules.extract(turns)
    extracted = time.process_time()
    prose = sum(len(turn.text.encode()) for turn in turns)
    print(f"read {arguments.megabytes} MB at {arguments.megabytes / (read - started):.0f} MB per CPU second")
    print(f"peak memory {peak:.0f} MB; {len(turns)} turns, {prose / reading.offset:.1%} of the bytes")
    print(f"resuming at the end {resumed - read:.2f} s; rules on every turn {extracted - resumed:.1f} s")


if __name__ == "__main__":
    main()
