"""Score every memory against a query's words with BM25."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memvault.index.keywords import KeywordIndex
from memvault.index.query import Query, Word
from memvault.index.terms import is_unspaced

_OTHER_NAME_CREDIT = 0.6  # "db" for "database"
_COMPLETION_CREDIT = 0.5  # "authentication" for "authent", and "webhook" for "webhok"
_SHORTEST_PREFIX = 4
_MOST_COMPLETIONS = 8
_SHORTEST_TYPO = 5
_MOST_COMPARED = 20_000
_UNSEEN_PAIR_WEIGHT = 0.3  # two Chinese characters that no memory has together are seldom a word
_LEADERS = 5
_IMAGINED_MEMORIES = 30  # added to the real ones, so that in a tiny vault a word that matches isn't thought common


class Clue(NamedTuple):
    """One word of a query, and the memories that answer to it."""

    word: Word
    weight: float  # its weight in the query times its rarity
    forms: dict[str, float]  # the terms that count as this word, and how much
    strengths: dict[int, float]  # BM25 by row
    exact: dict[int, float]  # those rows that hold the word itself

    def credit(self, row: int) -> float:
        """How surely a memory mentions the word."""
        return 1.0 if row in self.exact else _OTHER_NAME_CREDIT if row in self.strengths else 0.0


class Match:
    """The keyword evidence for one query. `scores` is BM25 over the query's weight: about 1 for a full match."""

    def __init__(self, query: Query, index: KeywordIndex, periods: Iterable[set[int]] = ()) -> None:
        self.query = query
        self._index = index
        self.searched_terms = index.total_length
        self.clues = [self._clue(word) for word in query.words]
        self.weight = sum(clue.weight for clue in self.clues) or 1.0
        self.periods = [(self.rarity(len(rows)) / self.weight, rows) for rows in periods if rows]
        self.scores: dict[int, float] = {}
        self._coverage: dict[int, float] = {}
        for clue in self.clues:
            self._add(clue.weight / self.weight, clue.strengths)
        for share, rows in self.periods:
            self._add(share, dict.fromkeys(rows, 1.0))

    def coverage(self, row: int) -> float:
        """The share of the query's weight that a memory mentions."""
        if row not in self._coverage:
            mentioned = (clue.weight * clue.credit(row) for clue in self.clues if row in clue.strengths)
            self._coverage[row] = sum(mentioned) / self.weight
        return self._coverage[row]

    def rescored(self, rows: Sequence[int]) -> dict[int, float]:
        """The scores of rows, given best first, with less made of how often each says what all the leaders say.

        A long name is many terms but one fact, and would otherwise drown the word that tells its memories apart.
        """
        leaders = rows[:_LEADERS]
        shared = [clue for clue in self.clues if all(row in clue.exact for row in leaders)]
        if len(shared) < 2:
            return {row: self.scores.get(row, 0.0) for row in rows}
        damping = (1 - 1 / math.sqrt(len(shared))) / self.weight
        return {
            row: self.scores.get(row, 0.0)
            - damping * sum(clue.weight * (clue.exact.get(row, 1) - 1) for clue in shared)
            for row in rows
        }

    def dated(self, row: int) -> bool:
        """Whether a memory was created in a period that the query mentions."""
        return any(row in rows for _, rows in self.periods)

    def rarities(self) -> list[tuple[int, int, float]]:
        """Where each clue stands in the query, and how rare it is: near 0 if every memory has it, 1 if one does."""
        rarest = self.rarity(1)
        return [(clue.word.start, clue.word.end, min(self.rarity(len(clue.exact)) / rarest, 1)) for clue in self.clues]

    def rarity(self, holders: float) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (len(self._index) + _IMAGINED_MEMORIES - holders + 0.5) / (holders + 0.5))

    def _add(self, share: float, strengths: dict[int, float]) -> None:
        scores, so_far = self.scores, self.scores.get
        for row, strength in strengths.items():
            scores[row] = so_far(row, 0.0) + share * strength

    def _completions(self, term: str) -> list[str]:
        words = self._index.starting_with(term, _MOST_COMPLETIONS + 1)
        return [word for word in words if word != term][:_MOST_COMPLETIONS]

    def _meant_by(self, term: str) -> list[str]:
        """The words that one slip of the fingers would turn into this one."""
        sure = self.query.sure_letters
        if len(term) < max(_SHORTEST_TYPO, 2 * sure) or is_unspaced(term):
            return []
        return [word for word in self._index.starting_with(term[:sure], _MOST_COMPARED) if _is_one_slip(term, word)]

    def _clue(self, word: Word) -> Clue:
        term, exact = word.term, self._index.strengths(word.term)
        names = dict.fromkeys(word.other_names, _OTHER_NAME_CREDIT)
        if len(term) >= _SHORTEST_PREFIX and term.isalpha() and word.weight == 1:
            names = dict.fromkeys(self._completions(term), _COMPLETION_CREDIT) | names
            if not (exact or any(map(self._index.strengths, names))):
                names |= dict.fromkeys(self._meant_by(term), _COMPLETION_CREDIT)
        forms, others = {term: 1.0}, dict[int, float]()
        for name, credit in names.items():
            pairs = [name[start : start + 2] for start in range(len(name) - 1)] if is_unspaced(name) else [name]
            first, *rest = map(self._index.strengths, pairs)
            for row in set(first).intersection(*rest).difference(exact):
                others[row] = max(others.get(row, 0.0), credit * min(first[row], 1.0))
            forms = dict.fromkeys(pairs, credit) | forms
        weight = word.weight * self.rarity(len(exact) + len(others) * _COMPLETION_CREDIT)
        if len(term) == 2 and is_unspaced(term) and not exact and not others:
            weight *= _UNSEEN_PAIR_WEIGHT
        return Clue(word, weight, forms, others | exact if others else exact, exact)


def _is_one_slip(one: str, other: str) -> bool:
    """Whether two words differ by one letter added, dropped or changed, or by two neighbours swapped."""
    if abs(len(one) - len(other)) > 1:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]
