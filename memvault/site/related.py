"""Find each memory's nearest neighbours by their rarest shared terms, in time linear in the vault's size."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from operator import itemgetter

from memvault.index.terms import terms
from memvault.index.vocabulary import ENGLISH_STOPWORDS

TERMS_PER_TEXT = 16
TEXTS_PER_TERM = 16
LEAST_SIMILARITY = 0.07
_WEIGHT = itemgetter(1)


def neighbours(texts: Mapping[str, str], limit: int) -> dict[str, list[str]]:
    """For each key, up to `limit` other keys whose texts are alike, the closest first."""
    dull = set(terms(ENGLISH_STOPWORDS))
    counts = {
        key: Counter(term for term in terms(text) if len(term) > 1 and term not in dull) for key, text in texts.items()
    }
    spread = Counter(term for counted in counts.values() for term in counted)
    rarity = {term: math.log((len(texts) + 1) / found_in) for term, found_in in spread.items()}
    vectors = {key: _strongest(counted, rarity, spread) for key, counted in counts.items()}
    holders: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for key, vector in vectors.items():
        for term, weight in vector:
            holders[term].append((key, weight))
    best_holders = {term: heapq.nlargest(TEXTS_PER_TERM, held, key=_WEIGHT) for term, held in holders.items()}
    found = {}
    for key, vector in vectors.items():
        scores: dict[str, float] = defaultdict(float)
        for term, weight in vector:
            for other, other_weight in best_holders[term]:
                scores[other] += weight * other_weight
        scores.pop(key, None)
        closest = heapq.nlargest(limit, scores.items(), key=_WEIGHT)
        found[key] = [other for other, score in closest if score >= LEAST_SIMILARITY]
    return found


def _strongest(counted: Counter[str], rarity: dict[str, float], spread: Counter[str]) -> list[tuple[str, float]]:
    """The heaviest entries of a text's unit TF-IDF vector, among terms that some other text has too."""
    weights = {term: (1 + math.log(count)) * rarity[term] for term, count in counted.items()}
    length = math.hypot(*weights.values())
    shared = ((term, weight / length) for term, weight in weights.items() if spread[term] > 1)
    return heapq.nlargest(TERMS_PER_TEXT, shared, key=_WEIGHT)
