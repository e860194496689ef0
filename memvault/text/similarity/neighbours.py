"""Find the texts that are most alike among many, in time that grows with their number and not its square."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, product
from operator import itemgetter

from memvault.text.similarity.framing import claim

_PARTNERS = 3
_REACH = 5
_LEAST_SHARED = 1 / 3  # of two texts' words
_WEIGHT = itemgetter(1)


def neighbours(texts: Iterable[Iterable[str]], limit: int, reach: int = 16) -> list[list[tuple[int, float]]]:
    """For each text, given as its terms, the positions of up to `limit` others, closest first, with scores up to 1.

    The score is the cosine of terms weighted by their count and rarity. To keep the time linear, only a text's `reach`
    heaviest terms count, and a term leads only to the `reach` texts in which it weighs most.
    """
    counts = list(map(Counter, texts))
    spread = Counter(chain.from_iterable(counts))
    rarity = {term: math.log((len(counts) + 1) / found_in) for term, found_in in spread.items()}
    shared = {term for term, found_in in spread.items() if found_in > 1}
    vectors = []
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for at, counted in enumerate(counts):
        weights = {term: rarity[term] * (1 + math.log(count) if count > 1 else 1) for term, count in counted.items()}
        length = math.hypot(*weights.values())
        heaviest = sorted(filter(shared.__contains__, weights), key=weights.__getitem__, reverse=True)[:reach]
        vectors.append([(term, weights[term] / length) for term in heaviest])
        for term, weight in vectors[-1]:
            holders[term].append((at, weight))
    best_holders = {term: sorted(held, key=_WEIGHT, reverse=True)[:reach] for term, held in holders.items()}
    found = []
    for at, vector in enumerate(vectors):
        scores: dict[int, float] = defaultdict(float)
        for term, weight in vector:
            for other, other_weight in best_holders[term]:
                scores[other] += weight * other_weight
        scores.pop(at, None)
        found.append(sorted(scores.items(), key=_WEIGHT, reverse=True)[:limit])
    return found


def likely_pairs(items: Sequence[Sequence[str]]) -> list[tuple[int, int]]:
    """Positions of items that may repeat or contradict each other, the lower first. Each is a text, then its title.

    A rewording keeps the rare words. A changed value may be the only rare word, but leaves one end of the text alike,
    so that the two are next to each other when the texts are sorted from that end.
    """
    claims = [list(map(claim, item)) for item in items]
    holders = defaultdict(list)
    for at, own in enumerate(claims):
        for text in dict.fromkeys(own):
            holders[text].append(at)
    bags = {text: frozenset(text) for text in holders}
    firsts = [bags[own[0]] for own in claims]
    closest = neighbours((own[0] for own in claims), _PARTNERS, _REACH)
    pairs = [(one, other) for one, found in enumerate(closest) for other, _ in found]
    pairs = [(one, other) for one, other in pairs if _share_enough(firsts[one], firsts[other])]
    for copies in holders.values():
        pairs += pairwise(copies)
    for order in (sorted(holders), sorted(holders, key=lambda text: text[::-1])):
        for text, following in pairwise(order):
            if _share_enough(bags[text], bags[following]):
                pairs += product(_ends(holders[text]), _ends(holders[following]))
    return sorted({(one, other) if one < other else (other, one) for one, other in pairs if one != other})


def _ends(copies: list[int]) -> set[int]:
    """Two stand for any number of copies, or the pairs would grow with the square of that number."""
    return {copies[0], copies[-1]}


def _share_enough(one: frozenset[str], other: frozenset[str]) -> bool:
    return 2 * len(one & other) >= _LEAST_SHARED * (len(one) + len(other))
