"""Find the few memories worth comparing with one text.

`similarity.likely_pairs` does that for all against all, but has to read every memory. `add` can't wait for that, nor
for the search index to open, so this asks the catalogue's full-text table.
"""

import re

from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.text.similarity import is_repeat, words
from memvault.vault.store import Store

_MOST_PIECES = 24
_MOST_MEMORIES = 30


def lookalikes(store: Store, text: str, filter: Filter = ACTIVE) -> list[Memory]:
    """The memories that share most of the rarer words of `text`, best first. Summaries are left out."""
    return store.catalogue.worded_like(_pieces(text), filter, _MOST_MEMORIES)


def repeats(store: Store, text: str) -> list[Memory]:
    """The memories whose body is this text, whatever their status."""
    return [memory for memory in lookalikes(store, text, EVERYTHING) if is_repeat(memory.body, text)]


def _pieces(text: str) -> list[str]:
    """Numbers, the longest words, and letters of other scripts, as the catalogue's table splits them."""
    found = list(dict.fromkeys(re.findall(r"[0-9A-Za-z]+|[^\s\x00-\x7f\ud800-\udfff]", text[:2000])))
    telling = [piece for piece in found if not _is_common(piece)]
    return sorted(telling or found, key=lambda piece: (not piece.isdigit(), -len(piece)))[:_MOST_PIECES]


def _is_common(piece: str) -> bool:
    is_short = len(piece) <= 2 and piece.isalpha() and piece.islower() and piece.isascii()
    return is_short or piece in ("and", "for") or not words(piece)
