"""Find the few memories worth comparing with one text.

`similarity.likely_pairs` does that for all against all, but has to read every memory. `add` can't wait for that, nor
for the search index to open, so this asks the catalogue's full-text table.
"""

import re

from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.text.similarity import is_repeat, words
from memvault.vault.store import Store

_MOST_WORDS = 12  # the query takes time for each
_MOST_LETTERS = 24  # of other scripts, which the table holds one by one
_MOST_MEMORIES = 30


def lookalikes(store: Store, text: str, filter: Filter = ACTIVE) -> list[Memory]:
    """The memories that share most of the rarer words of `text`, best first. Summaries are left out."""
    return store.catalogue.worded_like(_pieces(text[:2000]), filter, _MOST_MEMORIES)


def repeats(store: Store, text: str) -> list[Memory]:
    """The memories whose body is this text, whatever their status."""
    return [memory for memory in lookalikes(store, text, EVERYTHING) if is_repeat(memory.body, text)]


def _pieces(text: str) -> list[str]:
    """Numbers, the longest words, and letters of other scripts."""
    found = list(dict.fromkeys(re.findall("[0-9A-Za-z]+", text)))
    telling = [word for word in found if not _is_common(word)] or found
    telling.sort(key=lambda word: (not word.isdigit(), -len(word)))
    letters = [letter for letter in dict.fromkeys(text) if not letter.isascii() and letter.isprintable()]
    return telling[:_MOST_WORDS] + ([letter for letter in letters if words(letter)] or letters)[:_MOST_LETTERS]


def _is_common(word: str) -> bool:
    return (len(word) <= 2 and word.isalpha() and word.islower()) or word in ("and", "for") or not words(word)
