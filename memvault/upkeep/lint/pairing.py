"""Choose which statements to compare, a few for each, so that the work grows with their number and not its square."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from memvault.upkeep.lint.choices import Words, choices

_RARE_WORDS = 4  # of each statement
_NEIGHBOURS = 5  # among the statements that share a rare word
_BEST = 2  # partners kept for each statement
_LEAST_SHARED = 0.45


def likely_pairs(statements: Sequence[Words]) -> list[tuple[int, int]]:
    """Positions of statements that may repeat or contradict each other, the lower first."""
    copies = defaultdict(list)  # these count as one, or an imported or exported rule would be its own best partner
    for at, statement in enumerate(statements):
        copies[statement].append(at)
    distinct, ends = list(copies), [{held[0], held[-1]} for held in copies.values()]
    pairs = {pair for held in copies.values() for pair in _near(held, _BEST)}
    for one, other in {*_alike(distinct), *_on_one_question(distinct)}:
        pairs.update((min(pair), max(pair)) for pair in product(ends[one], ends[other]))
    return sorted(pairs)


def _on_one_question(statements: Sequence[Words]) -> Iterator[tuple[int, int]]:
    """Each statement with the first and the last that answer its question, where their answers differ."""
    answers = defaultdict(list)
    for at, statement in enumerate(statements):
        for choice in choices(statement):
            answers[choice.question].append((at, choice))
    for given in answers.values():
        for (one, mine), (other, theirs) in product(given, (given[0], given[-1])):
            if mine.rules_out(theirs):
                yield one, other


def _alike(statements: Sequence[Words]) -> set[tuple[int, int]]:
    """A correction changes one stretch of a statement, so sorting from either end puts the two side by side.

    A rewording keeps the rare words.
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
    return pairs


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
