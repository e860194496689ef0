"""Whether two statements are alike, or seem to disagree. They are aligned word by word and the difference is read."""

from collections.abc import Iterable
from itertools import dropwhile, groupby
from typing import NamedTuple

from memvault.text.similarity import vocabulary
from memvault.text.similarity.framing import unframed
from memvault.text.similarity.replacing import mentions_change, replaces
from memvault.text.similarity.tokeniser import BECAUSE, CLAUSE_END, claim, stem, words

Words = tuple[str, ...]

_ALIKE = 0.6  # the overlap from which two statements are worth pointing out
_SAME_MATTER = 0.75  # the share of a statement's words that the one denying it must have too
_LONGEST_VALUE = 3  # words


def _stems(listed: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, listed))


_LINKS = _stems(vocabulary.LINKS)
_MANY_VALUED = _stems(vocabulary.MANY_VALUED)
_SETTINGS = _stems(vocabulary.SETTINGS)
_BEFORE_AMOUNT = _stems(vocabulary.BEFORE_AMOUNT)
_BEFORE_VERSION = _stems(vocabulary.BEFORE_VERSION)
_UNITS = _stems(vocabulary.UNITS)
_ORDERING = _stems(vocabulary.ORDERING)
_OPPOSITES = tuple(map(_stems, vocabulary.OPPOSITES))
_USE = stem("use")
_GRAMMAR = frozenset({CLAUSE_END, "is", "now", "also", ":"})
_NEGATABLE = _GRAMMAR | {"not", "must", "may", "can"}
_CONDITIONS = frozenset({"if", "when", "unless", "如", "果"})
_EMPTY = _GRAMMAR | {_USE, "to", "for", "with", "must"}


class _Change(NamedTuple):
    """The one stretch in which two statements differ, with what they share on each side."""

    before: Words
    old: Words
    new: Words
    after: Words


def is_similar(one: str, other: str) -> bool:
    """Whether two texts share most of their words, or one tells of a change to something that the other names."""
    first, second = words(unframed(one)), words(unframed(other))
    has_reason = BECAUSE in first or BECAUSE in second
    if _overlap(first, second) >= _ALIKE or (has_reason and _overlap(claim(first), claim(second)) >= _ALIKE):
        return True
    return mentions_change(one, other) or mentions_change(other, one)


def contradicts(one: str, other: str) -> bool:
    """Whether one seems to be the other with a value changed, negated or reversed. Both may still be true."""
    first, second = claim(words(unframed(one))), claim(words(unframed(other)))
    if first == second or one.endswith(("?", "？")) or other.endswith(("?", "？")):
        return False
    if replaces(one, other) or replaces(other, one) or _denies(first, second) or _denies(second, first):
        return True
    if len(set(first).symmetric_difference(second) - _NEGATABLE) > 2 * _LONGEST_VALUE:
        return False
    return _negates(first, second) or _reverses(first, second) or _changes_value(first, second, f"{one} {other}")


def overlap(first: str, second: str) -> float:
    """The share of words that two texts have in common, from 0 to 1, whatever their order."""
    return _overlap(words(first), words(second))


def _overlap(first: Words, second: Words) -> float:
    one, other = set(first) - _GRAMMAR, set(second) - _GRAMMAR
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def _without(statement: Words, unwanted: Iterable[str]) -> Words:
    return tuple(word for word in statement if word not in unwanted)


def _negations(statement: Words) -> list[bool]:
    """Whether each "not" ends its clause: "no, use npm" isn't "not use npm"."""
    return [statement[at + 1 : at + 2] == (CLAUSE_END,) for at, word in enumerate(statement) if word == "not"]


def _negates(old: Words, new: Words) -> bool:
    if "not" not in old and "not" not in new:
        return False
    flipped = abs(_negations(old).count(False) - _negations(new).count(False)) == 1
    if not flipped or _without(old, _NEGATABLE) != _without(new, _NEGATABLE):
        return False
    # "Retry if it is idempotent" and "retry if it is not" name two cases, not two answers.
    shared = _change(_without(old, _GRAMMAR), _without(new, _GRAMMAR)).before
    return _CONDITIONS.isdisjoint(_last_clause(shared))


def _reverses(old: Words, new: Words) -> bool:
    """Whether two things changed places around a word such as "not" or "before"."""
    old, new = _without(old, _GRAMMAR), _without(new, _GRAMMAR)
    return sorted(old) == sorted(new) and bool(_ORDERING.intersection(_change(old, new).old[1:-1]))


def _denies(denial: Words, statement: Words) -> bool:
    """Whether one rules out just what the other asks for: "never use npm; use pnpm" and "always use npm"."""
    if "not" not in denial or "not" in statement:
        return False
    asked = set(statement) - _EMPTY
    clauses = filter(_CONDITIONS.isdisjoint, (tuple(clause) for _, clause in groupby(denial, CLAUSE_END.__eq__)))
    ruled_out = (set(clause[clause.index("not") + 1 :]) - _EMPTY for clause in clauses if "not" in clause)
    is_same_matter = len(asked.intersection(denial)) >= _SAME_MATTER * len(asked)
    return is_same_matter and any(what and what <= asked for what in ruled_out)


def _changes_value(old: Words, new: Words, typed: str) -> bool:
    if new.count("also") != old.count("also"):
        return False
    change = _change(_unannounced(old), _unannounced(new))
    if not change.old or not change.new or max(len(change.old), len(change.new)) > _LONGEST_VALUE:
        return False
    return _is_single_value(change, typed, announced="now" in old + new)


def _unannounced(statement: Words) -> Words:
    """The statement without "now" or an opening "actually,"."""
    return tuple(dropwhile(_GRAMMAR.__contains__, _without(statement, ("now",))))


def _is_single_value(change: _Change, typed: str, *, announced: bool) -> bool:
    """Whether the changed words fill a place that holds one thing at a time."""
    clause = _last_clause(change.before)
    if (
        _is_subject(clause, change.after)
        or _MANY_VALUED.intersection(clause)
        or "and" in change.after[:1] + clause[-1:]
    ):
        return False
    if any(_is_number(word) for word in change.old + change.new):
        return _is_amount(clause, change)
    if clause and _is_number(clause[-1]) and _UNITS.issuperset(change.old + change.new):
        return True
    link = clause[-1] if clause else ""
    if any({*change.old, *change.new} <= group for group in _OPPOSITES):
        return link not in ("", "for", "in", "from")
    if link in ("is", "=", ":") and not change.after and _SETTINGS.intersection(clause[-3:]):
        return True
    if link in ("is", _USE) and announced:
        return True
    # "The API is stateless" and "is public" agree, as do "use Redis" and "use Docker". A name for one job is single.
    is_name = all(word not in typed or not word.isalpha() for word in (change.old[0], change.new[0]))
    has_job = link == "with" or (link == _USE and change.after[:1] in (("for",), ("as",), ("to",)))
    return len(change.old) == len(change.new) == 1 and (has_job or (link == "is" and is_name))


def _change(old: Words, new: Words) -> _Change:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return _Change(old[:start], old[start : len(old) - end], new[start : len(new) - end], old[len(old) - end :])


def _shared_start(one: Words, other: Words) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _last_clause(statement: Words) -> Words:
    start = max((at + 1 for at, word in enumerate(statement) if word == CLAUSE_END), default=0)
    return statement[start:]


def _is_subject(clause: Words, after: Words) -> bool:
    """Whether the changed words name what is spoken of: "port 8080 is taken"."""
    rest = after[: after.index(CLAUSE_END)] if CLAUSE_END in after else after
    if len(clause) == 1 and clause[0] in _SETTINGS and rest and rest[0] not in _UNITS | {"for", "in", "on"}:
        return True
    return not _LINKS.intersection(clause) and bool(_LINKS.intersection(rest))


def _is_number(word: str) -> bool:
    return word.lstrip("v-").replace(".", "").replace(":", "").isdigit()


def _is_amount(clause: Words, change: _Change) -> bool:
    """Whether a changed number measures something. One that labels something ("worker 3") replaces nothing."""
    if not clause or clause[-1] == "#":
        return False
    for side in (change.old, change.new):
        if not _is_number(side[0]) or not _UNITS.issuperset(side[1:]):
            return False
    unit, following = (*change.new, *change.after, "", "")[1:3]
    has_unit = unit in _UNITS and not (_is_number(following) or following == ":")  # not "service 2 port 80"
    reach = clause if "." in change.new[0] else clause[-2:]
    label = (_without(clause, (":",)) or clause)[-1]
    return label in _SETTINGS | _BEFORE_AMOUNT or has_unit or bool(_BEFORE_VERSION.intersection(reach))
