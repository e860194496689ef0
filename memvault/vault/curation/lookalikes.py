"""Find the few memories worth comparing with a text. `add` does this, so it asks the catalogue and opens no index."""

import re

from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.text.similarity import words
from memvault.vault.store import Store

_MOST_PIECES = 24
_MOST_MEMORIES = 30
_SHORT_WORD = "[a-z]{1,2}|and|for"  # these are in most memories


def lookalikes(store: Store, text: str, filter: Filter = ACTIVE) -> list[Memory]:
    """The memories that share most of the rarer words of `text`, best first. Summaries are left out."""
    return store.catalogue.worded_like(_pieces(text), filter, _MOST_MEMORIES)


def _pieces(text: str) -> list[str]:
    """Numbers, the longest words, and letters of other scripts."""
    found = list(dict.fromkeys(re.findall(r"[0-9A-Za-z]+|[^\s\x00-\x7f\ud800-\udfff]", text[:2000])))
    telling = [piece for piece in found if words(piece) and not re.fullmatch(_SHORT_WORD, piece)]
    return sorted(telling or found, key=lambda piece: (not piece.isdigit(), -len(piece)))[:_MOST_PIECES]
