"""Find the texts that are most alike among many, in time that grows with their number and not its square."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter

from memvault.text.similarity.tokeniser import claim, words

_PARTNERS = 3
_REACH = 5
_LEAST_SHARED = 1 / 3  # of two texts' words
_WEIGHT = itemgetter(1)


def neighbours(texts: Iterable[Iterable[str]], limit: int, reach: int = 16) -> list[list[tuple[int, float]]]:
    """For each text, given as its terms, the positions of up to `limit` others, closest first, with scores up to 1.

    A text is known by its `reach` most telling terms, and a term leads to the `reach` texts that it tells most about.
    """
    counts = list(map(Counter, texts))
    spread = Counter(chain.from_iterable(counts))
    rarity = {term: math.log((len(counts) + 1) / found_in) for term, found_in in spread.items()}
    vectors = []
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for at, counted in enumerate(counts):
        weights = [(term, rarity[term] * (1 + math.log(count) if count > 1 else 1)) for term, count in counted.items()]
        length = math.hypot(*map(_WEIGHT, weights))
        strongest = sorted([pair for pair in weights if spread[pair[0]] > 1], key=_WEIGHT, reverse=True)[:reach]
        vectors.append([(term, weight / length) for term, weight in strongest])
        for term, weight in vectors[-1]:
            holders[term].append((at, weight))
    best_holders = {term: heapq.nlargest(reach, held, key=_WEIGHT) for term, held in holders.items()}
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

    A rewording keeps the rare words. A changed value may be the only rare word, but leaves one end of the text alike.
    """
    owners, texts = [], []
    for at, item in enumerate(items):
        for text in dict.fromkeys(claim(words(text)) for text in item):
            owners.append(at)
            texts.append(text)
    firsts = [at for at, owner in enumerate(owners) if not at or owners[at - 1] != owner]
    closest = neighbours((texts[at] for at in firsts), _PARTNERS, _REACH)
    near = {(firsts[one], firsts[other]) for one, found in enumerate(closest) for other, _ in found}
    bags = list(map(frozenset, texts))
    pairs = {
        (min(owners[one], owners[other]), max(owners[one], owners[other]))
        for one, other in near.union(_side_by_side(texts))
        if 2 * len(bags[one] & bags[other]) >= _LEAST_SHARED * (len(bags[one]) + len(bags[other]))
    }
    return sorted(pair for pair in pairs if pair[0] != pair[1])


def _side_by_side(texts: Sequence[tuple[str, ...]]) -> Iterator[tuple[int, int]]:
    """Texts that are next to each other when sorted from either end. Copies count as one, or they would hide it."""
    copies = defaultdict(list)
    for at, text in enumerate(texts):
        copies[text].append(at)
    for held in copies.values():
        yield from pairwise(held)
    for order in (sorted(copies), sorted(copies, key=lambda text: text[::-1])):
        for one, other in pairwise(map(copies.__getitem__, order)):
            yield from {(one[0], other[0]), (one[0], other[-1]), (one[-1], other[0]), (one[-1], other[-1])}
