"""How two statements stand to each other, as far as their wording tells.

Only `is_repeat` and `replaces` are sure enough to act on. "Nginx listens on port 80" and "on port 443" may both be
true, so the rest only point a pair out to a person or a model.

`neighbours` and `likely_pairs` choose what is worth comparing among many texts. For one text against a vault, see
`vault/curation/lookalikes.py`.
"""

from memvault.text.similarity.conflicts import contradicts, is_similar, overlap, shared_ends
from memvault.text.similarity.neighbours import likely_pairs, neighbours
from memvault.text.similarity.repeats import is_repeat, repeat_key
from memvault.text.similarity.replacing import replaces
from memvault.text.similarity.tokeniser import CLAUSE_END, words

__all__ = [
    "CLAUSE_END",
    "contradicts",
    "is_repeat",
    "is_similar",
    "likely_pairs",
    "neighbours",
    "overlap",
    "repeat_key",
    "replaces",
    "shared_ends",
    "words",
]
