"""The turns that were written while a hook found capture off, and that must never be read."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from memvault.capture import queue
from memvault.capture.dialogue import Turn
from memvault.capture.ledger import Ledger
from memvault.capture.sources import read_file
from memvault.errors import MemvaultError
from memvault.vault.store import Store

_READERS_VERSION = 2  # raised when the readers find more turns, which must be withheld too
_BLOCK = 1 << 20
_GONE_FOR_GOOD = 30 * 86400  # seconds


def withheld_turns(store: Store, ledger: Ledger, paths: Iterable[str]) -> Iterator[tuple[str, str, list[Turn]]]:
    """Turns written while a hook found capture off, which the ledger hasn't heard of.

    Each list comes with its transcript and the stamp to record once it is in the ledger. `paths` are about to be
    captured, so a damaged record of theirs is mended first.
    """
    for path in filter(None, paths):
        queue.withheld(store, path)
    for file in (store.state / "withheld").glob("*.json"):
        if not (record := queue.read_withheld(file)):
            continue
        transcript, size = record["transcript"], queue.size_of(record["transcript"])
        spans = [(start, end) for start, end in record["spans"]]
        if record["rest"]:
            spans[-1] = spans[-1][0], size
        if not size and file.stat().st_mtime < time.time() - _GONE_FOR_GOOD:
            file.unlink(missing_ok=True)
        stamp = f"{_READERS_VERSION} {spans}"
        if size and ledger.stamp("withheld", transcript) != stamp:
            yield transcript, stamp, _turns_within(store, Path(transcript), spans)


def _turns_within(store: Store, transcript: Path, spans: list[tuple[int, int]]) -> list[Turn]:
    try:
        reading = read_file(transcript, store.scanner)
    except MemvaultError:
        return []  # then it can't be captured either
    lines = [(_lines_before(transcript, start), _lines_before(transcript, end)) for start, end in spans]
    turns = (turn for conversation in reading.conversations for turn in (*conversation.turns, *conversation.undone))
    return [turn for turn in turns if any(first < turn.line <= last for first, last in lines)]


def _lines_before(transcript: Path, offset: int) -> int:
    """How many lines begin before an offset."""
    count, block = 0, b"\n"
    with transcript.open("rb") as stream:
        for start in range(0, offset, _BLOCK):
            block = stream.read(min(_BLOCK, offset - start))
            count += block.count(b"\n")
    return count + (not block.endswith(b"\n"))
