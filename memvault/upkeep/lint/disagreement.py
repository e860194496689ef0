"""Whether two statements are likely to contradict each other.

`similarity` must be sure before a correction hides a memory. `lint` only asks a person to look, so it goes further.
"""

from memvault.similarity import Relation, compare, words
from memvault.upkeep.lint.choices import BECAUSE, CLAUSE_END, NOT, choices, clauses

_EMPTY_WORDS = frozenset(words("use is to for with must :"))
_SAME_MATTER = 0.75  # the share of a statement's words that the one denying it must have too


def claim(text: str) -> tuple[str, ...]:
    """A statement's words without its reason, which may be far longer than the part that can be contradicted."""
    said = words(text)
    return said[: said.index(BECAUSE, 1)] if BECAUSE in said[1:] else said


def relation(one: str, other: str) -> Relation:
    """How two statements stand to each other, whichever is the newer."""
    forward = compare(one, other)
    if forward in (Relation.SAME, Relation.CORRECTION):
        return forward
    if any(text.endswith(("?", "？")) for text in (one, other)):
        return forward
    disagree = compare(other, one) == Relation.CORRECTION or _denies(one, other) or _denies(other, one)
    chosen = (mine.rules_out(theirs) for mine in choices(claim(one)) for theirs in choices(claim(other)))
    return Relation.CORRECTION if disagree or any(chosen) else forward


def _denies(denial: str, statement: str) -> bool:
    """Whether one rules out just what the other asks for: "never use npm; use pnpm" and "always use npm"."""
    asked, said = set(claim(statement)) - _EMPTY_WORDS - {CLAUSE_END}, claim(denial)
    if NOT in asked or len(asked.intersection(said)) < _SAME_MATTER * len(asked):
        return False
    ruled_out = [set(clause[clause.index(NOT) + 1 :]) - _EMPTY_WORDS for clause in clauses(said) if NOT in clause]
    return any(what and what <= asked for what in ruled_out)
