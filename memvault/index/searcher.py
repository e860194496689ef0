"""Search over the catalogue: by keywords, and by meaning too when an embedding model is at hand."""

import heapq
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.errors import BusyError, InvalidInputError, MemvaultError
from memvault.index import dates, gate
from memvault.index import model_files as models
from memvault.index.catalogue import Catalogue
from memvault.index.filter import ACTIVE, Filter
from memvault.index.keywords import DamagedIndexError, KeywordIndex
from memvault.index.matching import Match
from memvault.index.parts import Progress
from memvault.index.query import Query, parse
from memvault.index.questions import questions
from memvault.index.ranking import Hit, Scored, Signals
from memvault.memory.record import Memory
from memvault.memory.usage import Usage
from memvault.system import files
from memvault.system.config import Settings
from memvault.text.clock import now

if TYPE_CHECKING:
    from memvault.index.embedder import Embedder
    from memvault.index.vectors import VectorIndex

__all__ = ["Hit", "Searcher"]

_ATTEMPTS = 20  # each finds one more damaged part, or one that a writer has just replaced
_RUNNERS_UP = 5  # scored in full besides those asked for, as they may overtake
_FEWEST_SCORED = 15
_EMBEDDED_QUESTIONS = 6
_MOST_IDS = 20
_SHORTEST_ID = 6
_PATIENT_EMBEDDING_SECONDS = 1.0  # what a search spends on new memories before it leaves them to the background
_HURRIED_EMBEDDING_SECONDS = 0.02
_SECONDS_BETWEEN_CALLS_FOR_HELP = 30


class Searcher:
    """Searches what the catalogue holds; the caller refreshes that. Calls must not overlap.

    A `patient` searcher indexes a backlog of keywords before it answers. Otherwise it answers with what it has.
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
        patient: bool = True,
        embedder: "Embedder | None" = None,
        open_embedder: "Callable[[Path], Embedder] | None" = None,
    ) -> None:
        self.settings = settings
        self.patient = patient
        self._catalogue = catalogue
        self._cache = cache
        self._home = home
        self._usage = usage
        self._on_backlog = on_backlog
        self._embedder = embedder
        self._open_embedder = open_embedder
        self._keywords = KeywordIndex(cache / "keywords", catalogue)
        self._vectors: VectorIndex | None = None
        self._allowed: tuple[object, frozenset[int]] = (None, frozenset())

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10, semantic: bool = True) -> list[Hit]:
        """The memories that best answer a plain-text query, best first. One whose id is in it comes first."""
        parsed = parse(query)
        if not parsed.words or limit <= 0:
            return []
        named = self._named_by_id(parsed.text, filter)
        evidence = self._gather([parsed], filter, limit, semantic, named)[0]
        ranked = self._rank(evidence, evidence.rows)
        above_all = 1 + 2 * max((found.explanation.score for found in ranked), default=0)
        first = [f._replace(explanation=f.explanation._replace(relevance=above_all)) for f in ranked if f.row in named]
        return [evidence.hit(found) for found in (*first, *(f for f in ranked if f.row not in named))[:limit]]

    def holding(self, name: str, filter: Filter, most: int) -> list[Memory]:
        """The memories that have this very word or identifier, or none if more than so many have one like it."""
        rows = self._match([parse(name)._replace(sure_letters=len(name))])[0].clues[0].exact
        found = self._catalogue.load(rows, filter).values() if 0 < len(rows) <= most else ()
        return [memory for memory in found if re.search(rf"(?a)\b{re.escape(name)}\b", memory.text)]

    def relevant(self, prompt: str, filter: Filter = ACTIVE, limit: int = 5, semantic: bool = True) -> list[Hit]:
        """The memories worth showing unasked for a prompt, best first: usually none."""
        asked = questions(prompt)
        if not asked or limit <= 0:
            return []
        threshold = gate.THRESHOLD if self.settings.similarity_threshold is None else self.settings.similarity_threshold
        passed = [
            (found, evidence)
            for evidence in self._gather(asked, filter, limit, semantic)
            for found in gate.admit(evidence, self._rank(evidence, gate.contenders(evidence, threshold)), threshold)
        ]
        hits: dict[int, Hit] = {}
        for found, evidence in sorted(passed, key=lambda pair: -pair[0].explanation.score):
            if len(hits) < limit and found.row not in hits:
                hits[found.row] = evidence.hit(found)
        return list(hits.values())

    def catch_up(self, progress: Progress | None = None) -> None:
        """Write the keyword backlog to disk, and embed every memory that has no vector yet."""
        self._keywords.parts.flush(progress, discard=self._keywords.damaged)
        self._keywords.refresh(patient=True)
        if vectors := self._open_vectors():
            with files.lock(self._cache / "vectors.lock", 3600):
                vectors.catch_up(self._keywords.live, progress)
        (self._cache / "backlog").unlink(missing_ok=True)

    def rebuild(self, progress: Progress | None = None) -> None:
        """Make the keyword index anew, then catch up. Vectors of unchanged text are kept."""
        self._keywords.damaged.update(part.name for part in self._keywords.parts.listed())
        self.catch_up(progress)

    def warm(self) -> None:
        """Load the index and the model now, so that the first search is as quick as the rest."""
        self._gather([parse("warm")], ACTIVE, 1, semantic=True)

    def status(self) -> dict[str, Any]:
        """The model, whether it can be used, and how many memories each index has yet to take in."""
        self._keywords.refresh(patient=False)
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

    def _gather(
        self, queries: Sequence[Query], filter: Filter, limit: int, semantic: bool, named: Sequence[int] = ()
    ) -> list[Signals]:
        matches = self._match(queries)
        seconds = _PATIENT_EMBEDDING_SECONDS if self.patient else _HURRIED_EMBEDDING_SECONDS
        vectors = self._usable_vectors(seconds) if semantic and self._keywords.live else None
        if self._keywords.behind or (vectors and vectors.pending):
            self._call_for_help()
        if vectors and len(matches) > _EMBEDDED_QUESTIONS:
            matches = heapq.nlargest(
                _EMBEDDED_QUESTIONS, matches, key=lambda match: max(match.scores.values(), default=0)
            )
        allowed, count = self._rows(filter), max(limit + _RUNNERS_UP, _FEWEST_SCORED)
        return [
            Signals(
                match, vectors.compare(match.query.text, match.rarities()) if vectors else None, allowed, count, named
            )
            for match in matches
        ]

    def _match(self, queries: Sequence[Query]) -> list[Match]:
        periods = [[self._created_on(days) for days in dates.periods(query.text)] for query in queries]
        for _ in range(_ATTEMPTS):
            self._keywords.refresh(patient=self.patient)
            with suppress(DamagedIndexError):
                return [Match(query, self._keywords, rows) for query, rows in zip(queries, periods, strict=True)]
        raise MemvaultError(f"the search index can't be read: delete {self._cache}")

    def _rank(self, evidence: Signals, rows: list[int]) -> list[Scored]:
        memories = self._catalogue.load(rows) if rows else {}
        return evidence.rank(
            memories, self._usage.many(memory.id for memory in memories.values()) if self._usage else {}
        )

    def _rows(self, filter: Filter) -> frozenset[int]:
        key = (filter, self._catalogue.view, now()[:16])  # memories expire as the minutes pass
        if self._allowed[0] != key:
            self._allowed = (key, frozenset(self._catalogue.rows(filter)))
        return self._allowed[1]

    def _named_by_id(self, query: str, filter: Filter) -> list[int]:
        """The rows whose id is a word of the query, or starts with the whole of it."""
        words = re.findall(r"[\w-]+", query.lower())[:_MOST_IDS]
        end = "~" if len(words) == 1 and len(words[0]) >= _SHORTEST_ID else ""
        sql = "SELECT row FROM memory WHERE id BETWEEN ? AND ? LIMIT 10"
        rows = [row for word in words for (row,) in self._catalogue.query(sql, (word, word + end))]
        return [row for row in rows if row in self._rows(filter)]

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
