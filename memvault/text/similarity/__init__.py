"""How two statements stand to each other, as far as their wording tells.

Only `is_repeat` and `replaces` are sure enough to act on. "Nginx listens on port 80" and "on port 443" may both be
true, so the rest only point a pair out to a person or a model.
"""

from memvault.text.similarity.conflicts import contradicts, is_similar, overlap
from memvault.text.similarity.neighbours import likely_pairs, neighbours
from memvault.text.similarity.repeats import is_repeat, repeat_key
from memvault.text.similarity.replacing import replaces
from memvault.text.similarity.tokeniser import words

__all__ = [
    "contradicts",
    "is_repeat",
    "is_similar",
    "likely_pairs",
    "neighbours",
    "overlap",
    "repeat_key",
    "replaces",
    "words",
]
