"""The turns that were written while a hook found capture off, and that must never be read.

The hook records only which bytes of the transcript those were (see `queue`). The ledger needs them as turns, so that
it also knows their copies in a fork.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from memvault.capture import queue
from memvault.capture.dialogue import Turn
from memvault.capture.ledger import Ledger
from memvault.capture.sources import read_file
from memvault.capture.sources.streams import lines
from memvault.errors import MemvaultError
from memvault.vault.store import Store

_READERS_VERSION = 2  # raised when the readers find more turns, which must be withheld too
_GONE_FOR_GOOD = 30 * 86400  # seconds after which the record of a deleted transcript goes too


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
    with transcript.open("rb") as file:
        starts = enumerate(accumulate((size for _, size in lines(file)), initial=0), 1)
        withheld = {number for number, start in starts if any(first <= start < end for first, end in spans)}
    turns = (turn for conversation in reading.conversations for turn in (*conversation.turns, *conversation.undone))
    return [turn for turn in turns if turn.line in withheld]
