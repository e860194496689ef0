"""Decide whether a memory is relevant enough to a prompt to be shown unasked.

Scores only order the hits of one query, so the gate has a measure of its own that means the same for every query.
"""

import math

from memvault.index.matching import Match
from memvault.index.ranking import Evidence, Scored
from memvault.index.terms import is_unspaced
from memvault.text import count_tokens, has_cjk

THRESHOLD = 0.65

_WORDS_BESIDE_MEANING = 1.2
_WORDS_ALONE = 2.3  # so that one threshold serves with and without a vector
_MEANING_ALONE = 1.4  # across languages, where words can't be expected to match
_DOUBT = 1.5  # counted as so many more rare words that failed to match: a short question matches by chance too easily
_TERMS_PER_CHINESE_WORD = 2.5
_CHINESE_DISCOUNT = 0.17  # characters match by chance more often than words do
_SHORT_TOKENS = 30
_LENGTH_POWER = 0.05
_SMALL_VAULT_TERMS = 300
_SMALL_VAULT_BONUS = 0.5  # little matches by chance there, and much of any question is bound to be missing
_ALLOWANCE = 0.11  # once one memory has passed, the question is on topic, and others may fall short by this much
_SHARE_OF_BEST = 0.6


def contenders(evidence: Evidence, threshold: float) -> list[int]:
    """The rows that could pass, so that the others needn't be loaded."""
    match = evidence.match
    at_best = {
        row: _relevance(match, evidence.similarity(row), match.coverage(row), other_language=True)
        for row in evidence.rows
    }
    if max(at_best.values(), default=0) < threshold:
        return []
    return [row for row in evidence.rows if at_best[row] >= threshold - _ALLOWANCE]


def admit(match: Match, ranked: list[Scored], threshold: float) -> list[Scored]:
    """Those that pass, in the same order."""
    relevances = [
        _relevance(
            match,
            explanation.similarity,
            explanation.coverage * _brevity(memory.body),
            other_language=has_cjk(memory.text) != has_cjk(match.query.text),
        )
        for _, memory, explanation in ranked
    ]
    best = max(relevances, default=0)
    if best < threshold:
        return []
    least = max(threshold - _ALLOWANCE, _SHARE_OF_BEST * best)
    return [found for found, relevance in zip(ranked, relevances, strict=True) if relevance >= least]


def _brevity(text: str) -> float:
    """1 for a short text, and a little less for a long one, which has more places to match by chance."""
    return math.pow(_SHORT_TOKENS / max(count_tokens(text), _SHORT_TOKENS), _LENGTH_POWER)


def _relevance(match: Match, similarity: float | None, coverage: float, *, other_language: bool) -> float:
    chinese = sum(is_unspaced(clue.word.term) for clue in match.clues) / len(match.clues)
    doubt = _DOUBT * match.rarity(1) * (1 + (_TERMS_PER_CHINESE_WORD - 1) * chinese)
    words = coverage * match.weight / (match.weight + doubt) * (1 - _CHINESE_DISCOUNT * chinese)
    words *= 1 + _SMALL_VAULT_BONUS * _SMALL_VAULT_TERMS / (_SMALL_VAULT_TERMS + match.searched_terms)
    if similarity is None:
        return _WORDS_ALONE * words
    return max(similarity + _WORDS_BESIDE_MEANING * words, _MEANING_ALONE * similarity if other_language else 0)
