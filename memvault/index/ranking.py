"""Fuse keyword and vector evidence into one score, then weigh freshness, priority, scope and use."""

import heapq
import math
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memvault.index.matching import Match
from memvault.index.passages import Locator, Snippet, merged
from memvault.index.terms import is_unspaced
from memvault.memory.record import Memory
from memvault.memory.usage import Use
from memvault.text.clock import now

if TYPE_CHECKING:
    from memvault.index.similarities import Similarities

RUNNERS_UP = 5  # scored in full besides those asked for, as they may overtake
FEWEST_SCORED = 15
KEYWORD_SHARE = 0.4  # beside a similarity, which counts in full
PASSAGE_SHARE = 0.3  # of the keyword score; the rest is BM25
NEAR_WORD_SHARE = 0.6  # for the query's words that a memory lacks, but is close to in meaning
NEAR_WORD_FLOOR = 0.15
CONTEXT_SHARE = 0.15  # how far a memory is drawn towards the best one of its conversation, or else of its day
SIMILARITY_PER_COVERAGE = 0.7  # a guess at the similarity of a memory that has no vector
LEAST_SIMILARITY = 0.15  # for a hit that shares no word with the query
LEAST_CHARACTER_COVERAGE = 0.3  # for a hit that shares only single Chinese characters
BACKGROUND_PLACE = 5  # the fifth nearest memory shows how similar one gets by chance
MOST_BACKGROUND = 0.3  # a cap, since a higher background means that many memories are on the subject
BACKGROUND_VAULT = 200  # memories. The cap rises by BACKGROUND_GROWTH for each tenfold beyond this.
BACKGROUND_GROWTH = 0.05


# Each is the most that it can add to a score, as a share of that score.
FRESHNESS = 0.04
PRIORITY = 0.06
USE = 0.04
SCOPE = {"private": 0.02, "team": 0.01, "global": 0.0}
HALF_LIFE_DAYS = 60


class Explanation(NamedTuple):
    """Why a hit has its score: `relevance` times one plus the last four figures."""

    matched: tuple[str, ...]  # the query's words that the memory answers to
    keywords: float
    coverage: float
    similarity: float | None  # None without a vector
    dated: bool  # created in a period that the query mentions
    context: float  # the part of `relevance` that it owes to a better hit from the same conversation or day
    relevance: float
    freshness: float
    priority: float
    scope: float
    use: float

    @property
    def score(self) -> float:
        """The figure that hits are sorted by."""
        return self.relevance * (1 + self.freshness + self.priority + self.scope + self.use)

    def __str__(self) -> str:
        evidence = [f"keywords {self.keywords:.2f}"]
        if self.matched:
            evidence[0] += f" ({', '.join(self.matched)}: {self.coverage:.0%} of the query)"
        if self.similarity is not None:
            evidence.append(f"meaning {self.similarity:.2f}")
        if self.dated:
            evidence.append("the date")
        if self.context >= 0.005:
            evidence.append(f"{self.context:.2f} for being saved with a better hit")
        weights = {"freshness": self.freshness, "priority": self.priority, "scope": self.scope, "use": self.use}
        weighed = ", ".join(f"{name} {weight:+.1%}" for name, weight in weights.items() if abs(weight) >= 0.0005)
        return f"relevance {self.relevance:.2f} from {', '.join(evidence)}" + (f"; {weighed}" if weighed else "")


class Hit(NamedTuple):
    """A memory that a search found."""

    memory: Memory
    score: float
    snippet: Snippet
    explanation: Explanation


class Scored(NamedTuple):
    """A memory that was scored in full."""

    row: int
    memory: Memory
    explanation: Explanation


class Signals:
    """The allowed memories that may answer one query, and all that is known about how well.

    `named` are rows that belong among them in any case. `background` is the similarity that a memory reaches by chance.
    """

    def __init__(
        self,
        match: Match,
        similarities: "Similarities | None",
        allowed: Collection[int],
        limit: int,
        named: Sequence[int] = (),
    ) -> None:
        self.match = match
        self._similarities = similarities
        self._locator = Locator(match)
        scores, count = match.scores, max(limit + RUNNERS_UP, FEWEST_SCORED)
        rows = heapq.nlargest(count * 3, filter(allowed.__contains__, reversed(scores)), key=scores.__getitem__)
        rows = [row for row in rows if self._shares_a_word(row)]
        # Keywords count for more when even the best memory matches few of them.
        self._keyword_share = KEYWORD_SHARE / math.sqrt(max(scores[rows[0]], 0.25)) if rows else 0.0
        closest = similarities.nearest(allowed, count * 3) if similarities else {}
        self.trust = similarities.trust if similarities else 0.0
        least = LEAST_SIMILARITY * self.trust
        rows += [row for row, similarity in closest.items() if similarity >= least]
        self.nearest = next(iter(closest), None)
        most = MOST_BACKGROUND + BACKGROUND_GROWTH * math.log10(max(len(allowed) / BACKGROUND_VAULT, 1))
        self.background = min([*closest.values(), *[0] * BACKGROUND_PLACE][BACKGROUND_PLACE - 1], most)
        self._bm25 = match.rescored([*rows, *named])
        fused = {row: self._fuse(row, self._bm25[row]) for row in dict.fromkeys(rows)}
        best = sorted(fused, key=fused.__getitem__, reverse=True)[:count]  # only these are loaded and scored in full
        self.rows = list(dict.fromkeys((*named, *best)))

    def similarity(self, row: int) -> float | None:
        """How alike a memory and the query are in meaning, if both have vectors."""
        return self._similarities.of(row) if self._similarities else None

    def rank(self, memories: Mapping[int, Memory], uses: Mapping[str, Use]) -> list[Scored]:
        """Score some of `rows` in full, best first."""
        scored = [
            Scored(row, memory, self._explain(row, memory, uses.get(memory.id, Use())))
            for row, memory in memories.items()
        ]
        best: dict[str, float] = {}
        for place, found in sorted(enumerate(scored), key=lambda pair: -pair[1].explanation.relevance):
            relevance = found.explanation.relevance
            context = CONTEXT_SHARE * (best.setdefault(_occasion(found.memory), relevance) - relevance)
            scored[place] = found._replace(
                explanation=found.explanation._replace(context=context, relevance=relevance + context)
            )
        return sorted(
            scored, key=lambda found: (found.explanation.score, found.memory.created, found.memory.id), reverse=True
        )

    def hit(self, found: Scored, *, with_snippet: bool = True) -> Hit:
        """A scored memory as a search gives it."""
        snippet = self._locator.snippet(found.memory) if with_snippet else Snippet("")
        return Hit(found.memory, round(found.explanation.score, 4), snippet, found.explanation)

    def _explain(self, row: int, memory: Memory, use: Use) -> Explanation:
        coverage = self._locator.coverage(row, memory)
        keywords = (1 - PASSAGE_SHARE) * self._bm25[row] + PASSAGE_SHARE * coverage
        latest = max(memory.created, memory.updated, use.last_seen)
        return Explanation(
            matched=self._matched(row),
            keywords=keywords,
            coverage=coverage,
            similarity=self.similarity(row),
            dated=self.match.dated(row),
            context=0.0,
            relevance=self._fuse(row, keywords, coverage) + NEAR_WORD_SHARE * self._near_words(row),
            freshness=FRESHNESS * 0.5 ** (_age_in_days(latest) / HALF_LIFE_DAYS),
            priority=PRIORITY * math.tanh((max(-100, min(memory.priority, 100)) + memory.pinned) / 3),
            scope=SCOPE.get(memory.scope, 0.0),
            use=USE * math.tanh((use.uses + use.times_seen) / 5),
        )

    def _fuse(self, row: int, keywords: float, coverage: float | None = None) -> float:
        if not self._similarities:
            return keywords
        if (similarity := self._similarities.of(row)) is None:
            similarity = SIMILARITY_PER_COVERAGE * (self.match.coverage(row) if coverage is None else coverage)
        return self._keyword_share * keywords + self.trust * max(similarity, 0)

    def _near_words(self, row: int) -> float:
        near = zip(self.match.clues, self._similarities.of_words(row), strict=True) if self._similarities else ()
        lacking = (clue.weight * (1 - clue.credit(row)) * max(value - NEAR_WORD_FLOOR, 0) for clue, value in near)
        return sum(lacking) / self.match.weight

    def _shares_a_word(self, row: int) -> bool:
        terms = (clue.word.term for clue in self.match.clues if row in clue.strengths)
        return (
            any(len(term) > 1 or not is_unspaced(term) for term in terms)
            or self.match.dated(row)
            or self.match.coverage(row) >= LEAST_CHARACTER_COVERAGE
        )

    def _matched(self, row: int) -> tuple[str, ...]:
        spans = merged((clue.word.start, clue.word.end) for clue in self.match.clues if row in clue.strengths)
        return tuple(self.match.query.text[start:end] for start, end in spans)


def _occasion(memory: Memory) -> str:
    return str(memory.source.get("conversation") or memory.date)


def _age_in_days(time: str) -> float:
    try:
        return max((date.fromisoformat(now()[:10]) - date.fromisoformat(time[:10])).days, 0)
    except ValueError:
        return math.inf
