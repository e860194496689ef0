"""Search over the catalogue: by keywords, and by meaning too when an embedding model is at hand."""

import heapq
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.errors import BusyError, InvalidInputError, MemvaultError
from memvault.index import Progress, dates, gate
from memvault.index import model_files as models
from memvault.index.catalogue import Catalogue
from memvault.index.filter import ACTIVE, Filter
from memvault.index.keywords import DamagedIndexError, KeywordIndex
from memvault.index.matching import Match
from memvault.index.query import Query, parse
from memvault.index.questions import questions
from memvault.index.ranking import Hit, Scored, Signals
from memvault.memory.record import Memory
from memvault.memory.usage import Usage
from memvault.system import files
from memvault.system.config import Settings

if TYPE_CHECKING:
    from memvault.index.embedder import Embedder
    from memvault.index.similarities import Similarities
    from memvault.index.vectors import VectorIndex

__all__ = ["Hit", "Searcher"]

_ATTEMPTS = 20  # a match is tried again for each part that is damaged, or that a writer has just replaced
_EMBEDDED_QUESTIONS = 6
_MOST_IDS = 20
_SHORTEST_ID = 6
_EMBEDDING_SECONDS = 1.0  # what a search spends on new memories before it leaves them to the background
_HURRIED_EMBEDDING_SECONDS = 0.02
_SECONDS_BETWEEN_CALLS_FOR_HELP = 30


class Searcher:
    """Searches what the catalogue holds; the caller refreshes that. Calls must not overlap.

    It indexes a backlog of keywords before it answers, unless it is `hurried`.
    `on_backlog` should start another process that calls `catch_up`. `embedder` replaces the model in the settings,
    and `open_embedder` the way in which that one is loaded from its folder.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        cache: Path,
        settings: Settings,
        home: Path,
        *,
        usage: Usage | None = None,
        on_backlog: Callable[[], None] | None = None,
        hurried: bool = False,
        embedder: "Embedder | None" = None,
        open_embedder: "Callable[[Path], Embedder] | None" = None,
    ) -> None:
        self.settings = settings
        self.hurried = hurried
        self._catalogue = catalogue
        self._cache = cache
        self._home = home
        self._usage = usage
        self._on_backlog = on_backlog
        self._embedder = embedder
        self._open_embedder = open_embedder
        self._keywords = KeywordIndex(cache / "keywords", catalogue)
        self._vectors: VectorIndex | None = None

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10, semantic: bool = True) -> list[Hit]:
        """The memories that best answer a plain-text query, best first. One whose id is in it comes first."""
        return next(self.search_each(query, [filter], limit, semantic))

    def search_each(
        self, query: str, filters: Iterable[Filter], limit: int, semantic: bool = True
    ) -> Iterator[list[Hit]]:
        """The same under each filter in turn. The query is matched and embedded only once."""
        parsed = parse(query)
        compared = self._compare([parsed], semantic) if parsed.words and limit > 0 else []
        for filter in filters:
            yield self._best(*compared[0], filter, limit) if compared else []

    def holding(self, name: str, filter: Filter, most: int) -> list[Memory]:
        """The memories that have this very word or identifier, or none if more than so many have one like it."""
        ((match, _),) = self._compare([parse(name)._replace(sure_letters=len(name))], semantic=False)
        rows = match.clues[0].exact
        found = self._catalogue.load(rows, filter).values() if 0 < len(rows) <= most else ()
        return [memory for memory in found if re.search(rf"(?a)\b{re.escape(name)}\b", memory.text)]

    def relevant(self, prompt: str, filter: Filter = ACTIVE, limit: int = 5, semantic: bool = True) -> list[Hit]:
        """The memories worth showing unasked for a prompt, best first and without snippets: usually none."""
        asked = questions(prompt)
        if not asked or limit <= 0:
            return []
        threshold = gate.THRESHOLD if self.settings.similarity_threshold is None else self.settings.similarity_threshold
        compared, allowed = self._compare(asked, semantic), self._catalogue.row_set(filter)
        passed = [
            (found, evidence)
            for evidence in (Signals(*one, allowed, limit) for one in compared)
            for found in gate.admit(evidence, self._rank(evidence, gate.contenders(evidence, threshold)), threshold)
        ]
        hits: dict[int, Hit] = {}
        for found, evidence in sorted(passed, key=lambda pair: -pair[0].explanation.score):
            if len(hits) < limit and found.row not in hits:
                hits[found.row] = evidence.hit(found, with_snippet=False)
        return list(hits.values())

    def catch_up(self, progress: Progress | None = None) -> None:
        """Write the keyword backlog to disk, and embed every memory that has no vector yet."""
        self._keywords.parts.flush(progress, discard=self._keywords.damaged)
        self._keywords.refresh(hurried=False)
        if vectors := self._open_vectors():
            with files.lock(self._cache / "vectors.lock", 3600):
                vectors.catch_up(self._keywords.live, progress)
        (self._cache / "backlog").unlink(missing_ok=True)

    def rebuild(self, progress: Progress | None = None) -> None:
        """Make the keyword index anew, then catch up. Vectors of unchanged text are kept."""
        self._keywords.damaged.update(part.name for part in self._keywords.parts.listed())
        self.catch_up(progress)

    def status(self) -> dict[str, Any]:
        """The model, whether it can be used, and how many memories each index has yet to take in."""
        self._keywords.refresh(hurried=True)
        state: str = "ready" if self._embedder else models.state(self.settings.embeddings_model, self._home)
        vectors = self._usable_vectors(seconds=0)
        return {
            "model": self.settings.embeddings_model,
            "model_state": "broken" if state == "ready" and not vectors else state,
            "keywords_pending": len(self._keywords.pending),
            "vectors_pending": len(vectors.pending) if vectors else 0,
        }

    def close(self) -> None:
        """Let go of the index's files."""
        self._keywords.close()
        if self._vectors:
            self._vectors.close()

    def _best(self, match: Match, similarities: "Similarities | None", filter: Filter, limit: int) -> list[Hit]:
        allowed = self._catalogue.row_set(filter)
        named = [row for row in self._named_by_id(match.query.text) if row in allowed]
        evidence = Signals(match, similarities, allowed, limit, named)
        ranked = self._rank(evidence, evidence.rows)
        above_all = 1 + 2 * max((found.explanation.score for found in ranked), default=0)
        first = [f._replace(explanation=f.explanation._replace(relevance=above_all)) for f in ranked if f.row in named]
        return [evidence.hit(found) for found in (*first, *(f for f in ranked if f.row not in named))[:limit]]

    def _compare(self, queries: Sequence[Query], semantic: bool) -> "list[tuple[Match, Similarities | None]]":
        """Each query's keyword scores, and its similarities if there is a model."""
        self._keywords.refresh(hurried=self.hurried)
        seconds = _HURRIED_EMBEDDING_SECONDS if self.hurried else _EMBEDDING_SECONDS
        vectors = self._usable_vectors(seconds) if semantic and self._keywords.live else None
        if self._keywords.behind or (vectors and vectors.pending):
            self._call_for_help()
        if not vectors:
            return [(match, None) for match in self._match(queries)]
        if len(queries) > _EMBEDDED_QUESTIONS:
            matches = heapq.nlargest(_EMBEDDED_QUESTIONS, self._match(queries), key=_best_score)
            embeddings = [vectors.embed_ahead(match.query.text) for match in matches]
        else:
            embeddings = [vectors.embed_ahead(query.text) for query in queries]
            matches = self._match(queries)
        return [
            (match, vectors.compare(match.query.text, embedding.result(), match.rarities()) if embedding else None)
            for match, embedding in zip(matches, embeddings, strict=True)
        ]

    def _match(self, queries: Sequence[Query]) -> list[Match]:
        periods = [[self._created_on(days) for days in dates.periods(query.text)] for query in queries]
        for _ in range(_ATTEMPTS):
            with suppress(DamagedIndexError):
                return [Match(query, self._keywords, rows) for query, rows in zip(queries, periods, strict=True)]
            self._keywords.refresh(hurried=self.hurried)
        raise MemvaultError(f"the search index can't be read: delete {self._cache}")

    def _rank(self, evidence: Signals, rows: list[int]) -> list[Scored]:
        memories = self._catalogue.load(rows) if rows else {}
        return evidence.rank(
            memories, self._usage.many(memory.id for memory in memories.values()) if self._usage else {}
        )

    def _named_by_id(self, query: str) -> list[int]:
        """The rows whose id is a word of the query, or starts with the whole of it."""
        words = re.findall(r"[\w-]+", query.lower())[:_MOST_IDS]
        end = "~" if len(words) == 1 and len(words[0]) >= _SHORTEST_ID else ""
        sql = "SELECT row FROM memory WHERE id BETWEEN ? AND ? LIMIT 10"
        return [row for word in words for (row,) in self._catalogue.query(sql, (word, word + end))]

    def _created_on(self, days: Sequence[str]) -> set[int]:
        condition = " OR ".join(["created GLOB ?"] * len(days))
        return {
            row
            for (row,) in self._catalogue.query(
                f"SELECT row FROM memory WHERE {condition}", [f"{day}*" for day in days]
            )
        }

    def _usable_vectors(self, seconds: float) -> "VectorIndex | None":
        try:
            vectors = self._open_vectors()
        except InvalidInputError:  # a broken model leaves keywords working; `status` and `catch_up` report it
            return None
        if vectors:
            vectors.refresh(self._keywords.live, seconds)
        return vectors

    def _open_vectors(self) -> "VectorIndex | None":
        name = self.settings.embeddings_model
        if self._vectors is None and (self._embedder or models.state(name, self._home) == "ready"):
            from memvault.index.embedder import OnnxEmbedder
            from memvault.index.vectors import VectorIndex

            open_embedder = self._open_embedder or OnnxEmbedder
            embedder = self._embedder or open_embedder(models.locate(name, self._home) or Path(name))
            self._vectors = VectorIndex(self._cache, self._catalogue, embedder)
        return self._vectors

    def _call_for_help(self) -> None:
        """Ask for a `catch_up`, unless one is running or was asked for just now."""
        stamp = self._cache / "backlog"
        with suppress(OSError, BusyError):
            if not self._on_backlog or (
                stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _SECONDS_BETWEEN_CALLS_FOR_HELP
            ):
                return
            with files.lock(self._keywords.parts.lock_file, 0), files.lock(self._cache / "vectors.lock", 0):
                stamp.touch()
            self._on_backlog()


def _best_score(match: Match) -> float:
    return max(match.scores.values(), default=0)
