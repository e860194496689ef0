"""Whether two statements are alike, or seem to disagree. They are aligned word by word and the difference is read."""

from collections.abc import Container, Sequence
from itertools import groupby

from memvault.text.similarity.framing import claim
from memvault.text.similarity.replacing import mentions_change, replaces
from memvault.text.similarity.tokeniser import CLAUSE_END, Words, stem, words

_ALIKE = 0.6  # the overlap from which two statements are worth pointing out
_SAME_MATTER = 0.75  # the share of a statement's words that the one denying it must have too
_LONGEST_VALUE = 3  # words


def _stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


_GRAMMAR = frozenset({CLAUSE_END, "is", "now", "also", ":"})
_FILLER = _GRAMMAR | _stems("use to for with must may can")
_CONDITIONS = _stems("if when unless 如 果")
# Swapping what stands on each side of one of these reverses the statement.
_ORDERING = _stems("not over before after then than > <")
# A thing can do these to many objects at once, so a second object contradicts nothing.
_MANY_VALUED = _stems(
    "not support open expose allow accept block include add fix test handle like know try learn upgrade remove drop "
    "was had took saw got"
)
# A thing has one of each.
_SETTINGS = _stems(
    "port timeout version limit size ttl threshold interval maximum max minimum min length width depth level quota "
    "budget retention default region owner maintainer lead url host hostname timezone deadline due prefix licence "
    "license name editor manager"
)
_BEFORE_AMOUNT = _SETTINGS | _stems(
    "is = to at every after within has hold use keep need require most least target pin"
)
_BEFORE_VERSION = _stems("use target pin require need")
_UNITS = _stems(
    "ms s sec second min minute h hour d day week month year byte kb mb gb tb kib mib gib k % percent px time 个 "
    "space character char line token am pm port"
)
_OPPOSITES = {
    _stems(pair)
    for pair in """enable disable, on off, true false, required optional, allowed forbidden, public private, sync async,
    synchronous asynchronous, ascending descending, tab space, light dark, chinese english""".split(",")
}


def is_similar(one: str, other: str) -> bool:
    """Whether two texts share most of their words, or one tells of a change to something that the other names."""
    return _overlap(claim(one), claim(other)) >= _ALIKE or mentions_change(one, other) or mentions_change(other, one)


def contradicts(one: str, other: str) -> bool:
    """Whether one seems to be the other with a value changed, negated or reversed. Both may still be true."""
    first, second = claim(one), claim(other)
    if first == second or one.endswith(("?", "？")) or other.endswith(("?", "？")):
        return False
    if replaces(one, other) or replaces(other, one) or _denies(first, second) or _denies(second, first):
        return True
    if len(set(first).symmetric_difference(second) - _GRAMMAR) > 2 * _LONGEST_VALUE:
        return False
    return _reverses(first, second) or _changes_value(first, second, f"{one} {other}")


def overlap(first: str, second: str) -> float:
    """The share of words that two texts have in common, from 0 to 1, whatever their order."""
    return _overlap(words(first), words(second))


def shared_ends(first: Sequence[str], second: Sequence[str]) -> tuple[int, int]:
    """How many words two sequences share at their start, and how many of the rest at their end."""
    shorter = min(len(first), len(second))
    start = next((at for at in range(shorter) if first[at] != second[at]), shorter)
    return start, next((at for at in range(shorter - start) if first[-1 - at] != second[-1 - at]), shorter - start)


def _overlap(first: Words, second: Words) -> float:
    one, other = set(first) - _GRAMMAR, set(second) - _GRAMMAR
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def _denies(denial: Words, statement: Words) -> bool:
    """Whether one rules out just what the other asks for: "never use npm; use pnpm" and "always use npm".

    A "not" inside a condition rules out nothing: "retry if it is idempotent" and "retry if it is not" are two cases.
    """
    if denial.count("not") != statement.count("not") + 1:
        return False
    asked = set(statement) - _FILLER
    if len(asked.intersection(denial)) < _SAME_MATTER * len(asked):
        return False
    asked -= set().union(*_ruled_out(statement))
    return any(what and what <= asked for what in _ruled_out(denial))


def _ruled_out(statement: Words) -> list[set[str]]:
    negated = ((clause, clause.index("not")) for clause in _clauses(statement) if "not" in clause)
    return [set(clause[at + 1 :]) - _FILLER for clause, at in negated if _CONDITIONS.isdisjoint(clause[:at])]


def _reverses(first: Words, second: Words) -> bool:
    """Whether two things changed places around a word such as "not" or "before"."""
    first, second = _without(first, _GRAMMAR), _without(second, _GRAMMAR)
    return sorted(first) == sorted(second) and not _ORDERING.isdisjoint(_difference(first, second)[1][1:-1])


def _changes_value(first: Words, second: Words, typed: str) -> bool:
    """Whether they differ only in a few words, which fill a place that holds one thing at a time."""
    before, old, new, after = _difference(_unannounced(first), _unannounced(second))
    clause = _clauses(before)[-1] if before and before[-1] != CLAUSE_END else ()
    if not (clause and old and new) or max(len(old), len(new)) > _LONGEST_VALUE or _MANY_VALUED.intersection(clause):
        return False
    if any(map(_is_number, old + new)):
        return _is_amount(clause, old, new, after)
    link = clause[-1]
    if _is_number(link) and _UNITS.issuperset(old + new):
        return True
    if frozenset(old + new) in _OPPOSITES:
        return link not in ("for", "in", "from")
    if link in ("is", "=", ":") and not after and _SETTINGS.intersection(clause[-3:]):
        return True
    if link in ("is", "use") and "now" in first + second:
        return True
    # "The API is stateless" and "is public" agree, as do "use Redis" and "use Docker". A name for one job is single.
    is_name = all(word not in typed or not word.isalpha() for word in (old[0], new[0]))
    has_job = link == "with" or (link == "use" and after[:1] in (("for",), ("as",), ("to",)))
    return len(old) == len(new) == 1 and (has_job or (link == "is" and is_name))


def _is_amount(clause: Words, old: Words, new: Words, after: Words) -> bool:
    """Whether a changed number measures something. One that labels something, as in "worker 3", changes nothing."""
    if clause[-1] == "#" or not all(_is_number(value[0]) and _UNITS.issuperset(value[1:]) for value in (old, new)):
        return False
    unit, following = (*new, *after, "", "")[1:3]
    if unit in _UNITS and not (_is_number(following) or following == ":"):  # not "service 2 port 80"
        return True
    if len(clause) == 1 and clause[0] in _SETTINGS and unit not in ("", CLAUSE_END, "for", "in", "on"):
        return False  # the number is the subject: "port 8080 is taken"
    label = (_without(clause, ":") or clause)[-1]
    return label in _BEFORE_AMOUNT or not _BEFORE_VERSION.isdisjoint(clause if "." in new[0] else clause[-2:])


def _difference(first: Words, second: Words) -> tuple[Words, Words, Words, Words]:
    """What both start with, the stretch in which they differ as each has it, and what both end with."""
    start, end = shared_ends(first, second)
    return first[:start], first[start : len(first) - end], second[start : len(second) - end], first[len(first) - end :]


def _unannounced(statement: Words) -> Words:
    """The statement without "now" or an opening "actually,"."""
    rest = _without(statement, ["now"])
    return rest[1:] if rest[:1] == (CLAUSE_END,) else rest


def _clauses(statement: Words) -> list[Words]:
    return [tuple(clause) for is_end, clause in groupby(statement, CLAUSE_END.__eq__) if not is_end]


def _without(statement: Words, unwanted: Container[str]) -> Words:
    return tuple(word for word in statement if word not in unwanted)


def _is_number(word: str) -> bool:
    return word.lstrip("v-").replace(".", "").replace(":", "").isdigit()
