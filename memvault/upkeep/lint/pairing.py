"""Choose which statements to compare, a few for each, so that the work grows with their number and not its square."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

Words = tuple[str, ...]

_RARE_WORDS = 4  # of each statement
_NEIGHBOURS = 5  # among the statements that share a rare word
_BEST = 2  # partners kept for each statement
_LEAST_SHARED = 0.45


def likely_pairs(statements: Sequence[Words]) -> list[tuple[int, int]]:
    """Positions of statements that may repeat or contradict each other, the lower first.

    A correction changes one stretch of a statement, so sorting from either end puts the two side by side. A
    rewording keeps the rare words.
    """
    bags = [frozenset(statement) for statement in statements]

    def shared(one: int, other: int) -> float:
        return 2 * len(bags[one] & bags[other]) / (len(bags[one]) + len(bags[other]) or 1)

    forward = sorted(range(len(statements)), key=statements.__getitem__)
    backward = sorted(forward, key=lambda at: statements[at][::-1])
    pairs = {pair for order in (forward, backward) for pair in _near(order, 1) if shared(*pair) >= _LEAST_SHARED}
    partners: dict[int, list[tuple[float, tuple[int, int]]]] = defaultdict(list)
    for pair in {pair for holders in _by_rare_word(bags, forward) for pair in _near(holders, _NEIGHBOURS)}:
        if (score := shared(*pair)) >= _LEAST_SHARED:
            for at in pair:
                partners[at].append((score, pair))
    pairs.update(pair for scored in partners.values() for _, pair in heapq.nlargest(_BEST, scored))
    return sorted(pairs)


def _near(order: Sequence[int], reach: int) -> Iterator[tuple[int, int]]:
    for distance in range(1, reach + 1):
        for one, other in zip(order, order[distance:], strict=False):
            yield (one, other) if one < other else (other, one)


def _by_rare_word(bags: Sequence[frozenset[str]], order: Sequence[int]) -> list[list[int]]:
    spread = Counter(word for bag in bags for word in bag)
    holders = defaultdict(list)
    for at in order:
        for _, word in sorted((spread[word], word) for word in bags[at] if spread[word] > 1)[:_RARE_WORDS]:
            holders[word].append(at)
    return list(holders.values())
