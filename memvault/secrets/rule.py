"""What a rule is, and how a set of rules is run in linear time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

_REREAD = 200
# Compiling a trigger's rules takes milliseconds, and every memory's front matter would ask for it.
_ORDINARY = ("author:", "keyword", "keyboard", "passed", "passes", "passing", "tokeni", "credit")

Check = Callable[[str], bool]
Span = tuple[int, int, str]
"""Start, end and the name of the rule."""


class Rule(NamedTuple):
    """A pattern that is tried only where one of its `triggers` stands.

    The pattern matches from the trigger, or from at most `reach` characters before it. The last group that took part
    is the secret, if `accepts` agrees. A repeat is either bounded or skipped once it has matched, so a rule's cost is
    linear in the text.
    """

    name: str
    triggers: tuple[str, ...]
    pattern: str
    accepts: Check = bool
    reach: int = 0


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use. `re.ASCII` makes the edge between a key and Chinese text a word boundary."""
    return re.compile(pattern, re.ASCII)


def has(pattern: str, text: str) -> bool:
    """Whether a pattern is found anywhere in a text."""
    return compiled(pattern).search(text) is not None


def positions(text: str, word: str) -> Iterator[int]:
    """Where `word` stands in `text`, except as the start of an ordinary word."""
    position = text.find(word)
    while position >= 0:
        if not text.startswith(_ORDINARY, position):
            yield position
        position = text.find(word, position + len(word))


class RuleSet:
    """Rules grouped by trigger, so that each trigger is looked for once."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_trigger: dict[str, list[Rule]] = {}
        for rule in rules:
            for trigger in rule.triggers:
                self._by_trigger.setdefault(trigger, []).append(rule)

    def spans(self, text: str, lowered: str, excerpt: str) -> Iterator[Span]:
        """Every match in `text` of the rules that have a trigger in `excerpt`, a part of `lowered`."""
        for trigger in filter(excerpt.__contains__, self._by_trigger) if excerpt else ():
            places = list(positions(lowered, trigger))
            for rule in self._by_trigger[trigger] if places else ():
                yield from _matches(rule, text, places)


def _matches(rule: Rule, text: str, places: list[int]) -> Iterator[Span]:
    pattern = compiled(rule.pattern)
    covered = 0
    for place in places:
        if place < covered:
            continue
        matches: Iterable[re.Match[str]]
        if rule.reach:  # one search also serves the triggers that follow closely
            matches = pattern.finditer(text, max(place - rule.reach, 0), place + 2 * rule.reach)
            covered = place + rule.reach
        else:
            matches = filter(None, [pattern.match(text, place)])
        for match in matches:
            start, end = match.span(match.lastindex or 0)
            if rule.accepts(text[start:end]):
                covered = max(covered, end)
                yield start, end, rule.name
            else:  # a rejected value may hold another match, but only its end is read again
                covered = max(covered, end - _REREAD)
