"""Fuse keyword and vector evidence into one score, then weigh freshness, priority, scope and use."""

import heapq
import math
from collections.abc import Container
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memvault.index.matching import Match
from memvault.index.passages import Locator, Snippet, merged
from memvault.index.terms import is_unspaced
from memvault.memory.record import Memory, now
from memvault.usage import Use

if TYPE_CHECKING:
    from memvault.index.vectors import Similarities

KEYWORD_SHARE = 0.4  # beside a similarity, which counts in full
PASSAGE_SHARE = 0.3  # of the keyword score; the rest is BM25
PHRASE_BONUS = 0.1
SIMILARITY_PER_COVERAGE = 0.7  # a guess at the similarity of a memory that has no vector
LEAST_SIMILARITY = 0.2  # for a hit that shares no word with the query
LEAST_CHARACTER_COVERAGE = 0.3  # for a hit that shares only single Chinese characters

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
        weights = {"freshness": self.freshness, "priority": self.priority, "scope": self.scope, "use": self.use}
        weighed = ", ".join(f"{name} {weight:+.1%}" for name, weight in weights.items() if abs(weight) >= 0.0005)
        return f"relevance {self.relevance:.2f} from {', '.join(evidence)}" + (f"; {weighed}" if weighed else "")


class Hit(NamedTuple):
    """A memory that a search found."""

    memory: Memory
    score: float
    snippet: Snippet
    explanation: Explanation


class Evidence:
    """All that is known about how memories answer one query."""

    def __init__(self, match: Match, similarities: "Similarities | None" = None) -> None:
        self.match = match
        self.similarities = similarities
        self.locator = Locator(match)

    def candidates(self, allowed: Container[int], count: int) -> list[int]:
        """The most promising rows, best first, judged without loading them."""
        scores = self.match.scores
        pool = count * (4 if self.similarities else 2)
        rows = heapq.nlargest(pool, filter(allowed.__contains__, reversed(scores)), key=scores.__getitem__)
        rows = [row for row in rows if self._shares_a_word(row)]
        if self.similarities:
            rows += self.similarities.nearest(allowed, pool, LEAST_SIMILARITY)
        fused = {row: self._fuse(row, scores.get(row, 0.0), self.match.coverage(row)) for row in rows}
        return sorted(fused, key=fused.__getitem__, reverse=True)[:count]

    def similarity(self, row: int) -> float | None:
        """How alike a memory and the query are in meaning, if both have vectors."""
        return self.similarities.of(row) if self.similarities else None

    def explain(self, row: int, memory: Memory, use: Use) -> Explanation:
        """Score one memory in full."""
        passage = self.locator.passage(row, memory)
        bm25 = self.match.scores.get(row, 0.0)
        keywords = (1 - PASSAGE_SHARE) * bm25 + PASSAGE_SHARE * passage.coverage + PHRASE_BONUS * passage.phrase
        latest = max(memory.created, memory.updated, use.last_seen)
        return Explanation(
            matched=self._matched(row),
            keywords=keywords,
            coverage=passage.coverage,
            similarity=self.similarity(row),
            dated=self.match.dated(row),
            relevance=self._fuse(row, keywords, passage.coverage),
            freshness=FRESHNESS * 0.5 ** (_age_in_days(latest) / HALF_LIFE_DAYS),
            priority=PRIORITY * math.tanh((max(-100, min(memory.priority, 100)) + memory.pinned) / 3),
            scope=SCOPE[memory.scope],
            use=USE * math.tanh((use.uses + use.times_seen) / 5),
        )

    def hit(self, memory: Memory, explanation: Explanation) -> Hit:
        """A scored memory with its snippet."""
        return Hit(memory, round(explanation.score, 4), self.locator.snippet(memory), explanation)

    def _fuse(self, row: int, keywords: float, coverage: float) -> float:
        if not self.similarities:
            return keywords
        similarity = self.similarities.of(row)
        return KEYWORD_SHARE * keywords + (
            SIMILARITY_PER_COVERAGE * coverage if similarity is None else max(similarity, 0)
        )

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


def _age_in_days(time: str) -> float:
    try:
        return max((date.fromisoformat(now()[:10]) - date.fromisoformat(time[:10])).days, 0)
    except ValueError:
        return math.inf
