"""Compare one query's vector with those of every memory."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memvault.index.embedder import Embedding, Vector, unit

_RAREST_WEIGHT = 1.2  # in the query's vector, where a stopword has 1 and a word in every memory has 0
_SCALE = 127
_NEAR = 0.15


def packed(vectors: Sequence[Vector]) -> bytes:
    """Vectors of length 1 in a byte for each number. That moves a cosine by about 0.002."""
    return np.rint(np.array(vectors) * _SCALE).astype(np.int8).tobytes()


class Table(NamedTuple):
    """The vectors of memories."""

    matrix: NDArray[np.int8]  # a line for each chunk, as `packed` makes it
    owners: NDArray[np.int64]  # the row of each line
    spans: dict[int, tuple[int, int]]  # the lines of each row


class Similarities:
    """How alike a query and each memory's best chunk are: about 0 if they are unrelated, 1 if they are the same.

    `words` has the start, end and rarity (0 to 1) of the query's words. The query's vector leans to the rare ones.
    """

    def __init__(
        self, table: Table, query: Embedding, words: Sequence[tuple[int, int, float]], baseline: float, trust: float
    ) -> None:
        self.trust = trust
        self._table = table
        self._baseline = baseline
        starts, ends, rarities = np.array(words).reshape(-1, 3).T
        # For each word, which tokens are part of it.
        inside = (query.spans[:, 0] < ends[:, None]) & (query.spans[:, 1] > starts[:, None])
        rarity = (inside * rarities[:, None]).max(axis=0, initial=0)
        emphasis = np.where(inside.any(axis=0), _RAREST_WEIGHT * rarity, 1)
        if rarities.max(initial=0) < 0.5:  # no word is rare, so all count alike
            emphasis[:] = 1
        vector = query._replace(weights=query.weights * emphasis.astype(np.float32)).vector
        self._words = unit(inside.astype(np.float32) @ query.tokens) / _SCALE
        cosines = np.einsum("ij,j->i", table.matrix, vector / _SCALE)  # unlike BLAS, einsum starts no threads
        self._values = self._scaled(cosines)

    def of(self, row: int) -> float | None:
        """None for a memory without vectors."""
        start, end = self._table.spans.get(row, (0, 0))
        return max(self._values[start:end].tolist(), default=None)

    def of_words(self, row: int) -> list[float]:
        """How alike each word, as the query uses it, and a memory are."""
        start, end = self._table.spans.get(row, (0, 0))
        cosines = (self._table.matrix[start:end] @ self._words.T).max(axis=0, initial=self._baseline)
        return list(self._scaled(cosines).tolist())

    def nearest(self, allowed: Container[int], count: int) -> dict[int, float]:
        """The most similar of the allowed rows, best first, with their similarities."""
        rows: dict[int, float] = {}
        for least, most in ((_NEAR, np.inf), (0, _NEAR)):  # sorting only the near ones is nearly always enough
            places = np.flatnonzero((self._values >= least) & (self._values < most))
            for place in places[np.argsort(-self._values[places])]:
                if len(rows) == count:
                    return rows
                if (row := int(self._table.owners[place])) in allowed:
                    rows.setdefault(row, float(self._values[place]))
            if len(rows) == count:
                break
        return rows

    def _scaled(self, cosines: Vector) -> Vector:
        return (cosines - np.float32(self._baseline)) / np.float32(1 - self._baseline)
