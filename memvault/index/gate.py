"""Decide whether a memory is relevant enough to a prompt to be shown unasked.

Scores only order the hits of one query, so the gate has a measure of its own that means the same for every query. In
one project everything is somewhat alike, so meaning counts by how far a memory stands out from the next best ones.
"""

from memvault.index.matching import Match
from memvault.index.ranking import Scored, Signals
from memvault.index.terms import is_unspaced

THRESHOLD = 0.65

_LEAD = 1.8
_WORDS_BESIDE_MEANING = 1.2
_WORDS_ALONE = 2.1  # the weight of words without a vector, chosen so that one threshold serves both cases
_SOLE_LEAD = 4.3  # the weight of the lead when the memory closest to a whole prompt passes on meaning alone
_SOLE_SIMILARITY = 0.25  # the least similarity, times the model's trust, for passing on meaning alone
_DOUBT = 1.5  # unmatched rare words added to every question, since a short one matches by chance too easily
_TERMS_PER_CHINESE_WORD = 2.5
_CHINESE_DISCOUNT = 0.17  # characters match by chance more often than words do
_SMALL_VAULT_TERMS = 300
_SMALL_VAULT_BONUS = 0.5  # in a small vault little matches by chance, and most of a question's words are missing


def contenders(evidence: Signals, threshold: float) -> list[int]:
    """The rows that could pass, so that the others needn't be loaded."""
    return [row for row in evidence.rows if _relevance(evidence, row, evidence.match.coverage(row)) >= threshold]


def admit(evidence: Signals, ranked: list[Scored], threshold: float) -> list[Scored]:
    """Those that pass with the words that stand together in one passage, in the same order."""
    return [found for found in ranked if _relevance(evidence, found.row, found.explanation.coverage) >= threshold]


def _relevance(evidence: Signals, row: int, coverage: float) -> float:
    words, similarity = _words(evidence.match, coverage), evidence.similarity(row)
    if similarity is None:
        return _WORDS_ALONE * words
    lead = similarity - evidence.background
    is_close = similarity * evidence.trust >= _SOLE_SIMILARITY
    is_sole = is_close and evidence.match.query.is_whole and row == evidence.nearest
    return max(_LEAD * lead + _WORDS_BESIDE_MEANING * words, _SOLE_LEAD * lead if is_sole else 0)


def _words(match: Match, coverage: float) -> float:
    chinese = sum(is_unspaced(clue.word.term) for clue in match.clues) / len(match.clues)
    doubt = _DOUBT * match.rarity(1) * (1 + (_TERMS_PER_CHINESE_WORD - 1) * chinese)
    words = coverage * match.weight / (match.weight + doubt) * (1 - _CHINESE_DISCOUNT * chinese)
    return words * (1 + _SMALL_VAULT_BONUS * _SMALL_VAULT_TERMS / (_SMALL_VAULT_TERMS + match.searched_terms))
