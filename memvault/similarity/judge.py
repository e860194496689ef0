"""Judge the difference between two statements."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import dropwhile
from typing import NamedTuple

from memvault.similarity import vocabulary
from memvault.similarity.reading import CLAUSE_END, stem, words
from memvault.similarity.typos import respelled

Words = tuple[str, ...]

RELATED = 0.6  # the overlap from which two statements are worth pointing out
_WORDS_TO_A_PADDING = 4  # more padding than one word to this many is no near copy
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
_RIVALS = tuple(map(_stems, vocabulary.RIVALS))
_PADDING = _stems(vocabulary.PADDING)
_SYNONYMS = {stem(word): group[0] for group in vocabulary.SYNONYMS for word in group}
_USE, _BECAUSE = stem("use"), stem("because")
_GRAMMAR = frozenset({CLAUSE_END, "is", "now", "also", ":"})
_NEGATABLE = _GRAMMAR | {"not", "must", "may", "can"}


class Relation(StrEnum):
    """How a new statement stands to an old one."""

    SAME = "same"
    CORRECTION = "correction"
    UNCERTAIN = "uncertain"
    DIFFERENT = "different"


class _Change(NamedTuple):
    """The one stretch in which two statements differ, with what they share on each side."""

    before: Words
    old: Words
    new: Words
    after: Words


def compare(old_text: str, new_text: str) -> Relation:
    """Say whether `new_text` repeats `old_text`, replaces it, may clash with it, or is about something else."""
    old, new = words(old_text), words(new_text)
    if not _without(old, _GRAMMAR) or not _without(new, _GRAMMAR):
        return Relation.SAME if old_text.strip() == new_text.strip() else Relation.DIFFERENT
    if _repeats(old, new) or _is_near_copy(old_text, new_text):
        return Relation.SAME
    if _corrects(_claim(old), _claim(new)):
        return Relation.CORRECTION
    closeness = max(_overlap(old, new), _overlap(_claim(old), _claim(new)))
    return Relation.UNCERTAIN if closeness >= RELATED else Relation.DIFFERENT


def overlap(first: str, second: str) -> float:
    """The share of words that two texts have in common, from 0 to 1, whatever their order."""
    return _overlap(words(first), words(second))


def _overlap(first: Words, second: Words) -> float:
    one, other = set(first) - _GRAMMAR, set(second) - _GRAMMAR
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def _without(statement: Words, unwanted: Iterable[str]) -> Words:
    return tuple(word for word in statement if word not in unwanted)


def _repeats(old: Words, new: Words) -> bool:
    """Whether they differ only in filler, inflection and punctuation."""
    return _negations(old) == _negations(new) and _without(old, _GRAMMAR) == _without(new, _GRAMMAR)


def _is_near_copy(old_text: str, new_text: str) -> bool:
    """Whether they differ only in typing slips, synonyms and a little padding. Any other word may be a name."""
    new_text = respelled(new_text, old_text)
    old, new = words(respelled(old_text, new_text)), words(new_text)
    short, long = sorted((_reworded(old), _reworded(new)), key=len)
    is_near = (len(long) - len(short)) * _WORDS_TO_A_PADDING <= len(short)
    return is_near and _negations(old) == _negations(new) and _is_padded(short, long)


def _reworded(statement: Words) -> Words:
    return tuple(_SYNONYMS.get(word, word) for word in _without(statement, _GRAMMAR))


def _is_padded(short: Words, long: Words) -> bool:
    """Whether one is the other with padding put in."""
    matched = 0
    for at, word in enumerate(long):
        if short[matched : matched + 1] == (word,):
            matched += 1
        elif not _is_padding(word, long[:at]):
            return False
    return matched == len(short)


def _is_padding(word: str, before: Words) -> bool:
    """Such words do count in "don't retry all errors" and "3 workers each"."""
    if word in ("every", "both") and ("not" in before or any(map(_is_number, before[-2:]))):
        return False
    return word in _PADDING and before[-1:] != ("not",)


def _negations(statement: Words) -> list[bool]:
    """Whether each "not" ends its clause: "no, use npm" isn't "not use npm"."""
    return [statement[at + 1 : at + 2] == (CLAUSE_END,) for at, word in enumerate(statement) if word == "not"]


def _claim(statement: Words) -> Words:
    """The statement without the reason that ends it."""
    if _BECAUSE in statement[1:]:
        reason = statement.index(_BECAUSE, 1)
        if CLAUSE_END not in statement[reason:-1]:
            statement = statement[:reason]
    while statement and statement[-1] == CLAUSE_END:
        statement = statement[:-1]
    return statement


def _corrects(old: Words, new: Words) -> bool:
    return _negates(old, new) or _reverses(old, new) or _replaces_value(old, new)


def _negates(old: Words, new: Words) -> bool:
    flipped = abs(_negations(old).count(False) - _negations(new).count(False)) == 1
    if not flipped or _without(old, _NEGATABLE) != _without(new, _NEGATABLE):
        return False
    # "Retry if it is idempotent" and "retry if it is not" name two cases, not two answers.
    shared = _change(_without(old, _GRAMMAR), _without(new, _GRAMMAR)).before
    return not {"if", "when", "unless", "如", "果"} & set(_last_clause(shared))


def _reverses(old: Words, new: Words) -> bool:
    """Whether two things changed places around a word such as "not" or "before"."""
    old, new = _without(old, _GRAMMAR), _without(new, _GRAMMAR)
    change = _change(old, new)
    return sorted(old) == sorted(new) and bool(_ORDERING.intersection(change.old[1:-1]))


def _replaces_value(old: Words, new: Words) -> bool:
    (old, _), (new, rejected) = _split_rejected(old), _split_rejected(new)
    if new.count("also") > old.count("also"):
        return False
    change = _change(_unannounced(old), _unannounced(new))
    if not change.old or not change.new or max(len(change.old), len(change.new)) > _LONGEST_VALUE:
        return False
    return change.old == rejected or _is_single_value(change, announced="now" in new)


def _unannounced(statement: Words) -> Words:
    """The statement without "now" or an opening "actually,"."""
    return tuple(dropwhile(_GRAMMAR.__contains__, _without(statement, ("now",))))


def _is_single_value(change: _Change, *, announced: bool) -> bool:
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
    if any({*change.old, *change.new} <= rivals for rivals in _RIVALS):
        names_a_case = clause[-1:] == ("on",) and not _LINKS.intersection(clause)  # "tests fail on MySQL"
        return bool(clause) and clause[-1] not in ("for", "in", "from") and not names_a_case
    is_setting = clause[-1:] in (("is",), ("=",), (":",)) and bool(_SETTINGS.intersection(clause[-3:]))
    return (is_setting and not change.after) or (announced and clause[-1:] in (("is",), (_USE,)))


def _split_rejected(statement: Words) -> tuple[Words, Words]:
    """Take the alternative off "use pnpm, not npm"."""
    for at in range(1, len(statement) - 1):
        if statement[at] == "not" and statement[at - 1] == CLAUSE_END:
            rejected = _without(statement[at + 1 :], (_USE, "is"))
            if len(rejected) <= _LONGEST_VALUE:
                return statement[: at - 1], rejected
    return statement, ()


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
