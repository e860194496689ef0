"""Whether two statements are likely to contradict each other.

`similarity` must be sure before a correction hides a memory. `lint` only asks a person to look, so it goes further.
"""

from itertools import groupby

from memvault.similarity import Relation, compare, words

_CLAUSE_END, _NOT, _BECAUSE = words("; not because")
_EMPTY_WORDS = frozenset(words("use is to for with must :"))
_SAME_MATTER = 0.75  # the share of a statement's words that the one denying it must have too


def claim(text: str) -> tuple[str, ...]:
    """A statement's words without its reason, which may be far longer than the part that can be contradicted."""
    said = words(text)
    return said[: said.index(_BECAUSE, 1)] if _BECAUSE in said[1:] else said


def relation(one: str, other: str) -> Relation:
    """How two statements stand to each other, whichever is the newer."""
    forward = compare(one, other)
    if forward in (Relation.SAME, Relation.CORRECTION):
        return forward
    disagree = compare(other, one) == Relation.CORRECTION or _denies(one, other) or _denies(other, one)
    return Relation.CORRECTION if disagree else forward


def _denies(denial: str, statement: str) -> bool:
    """Whether one rules out just what the other asks for: "never use npm; use pnpm" and "always use npm"."""
    asked, said = set(claim(statement)) - _EMPTY_WORDS - {_CLAUSE_END}, claim(denial)
    if _NOT in asked or len(asked.intersection(said)) < _SAME_MATTER * len(asked):
        return False
    if any(text.endswith(("?", "？")) for text in (denial, statement)):
        return False
    clauses = [list(clause) for is_end, clause in groupby(said, _CLAUSE_END.__eq__) if not is_end]
    ruled_out = [set(clause[clause.index(_NOT) + 1 :]) - _EMPTY_WORDS for clause in clauses if _NOT in clause]
    return any(what and what <= asked for what in ruled_out)
