"""What a rule is, and how a set of rules is run in linear time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

Check = Callable[[str], bool]
Span = tuple[int, int, str]
"""Start, end and the name of the rule."""


class Rule(NamedTuple):
    """A pattern that is tried only where one of its lower-case `triggers` stands.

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


def positions(text: str, word: str) -> Iterator[int]:
    """Where `word` stands in `text`."""
    position = text.find(word)
    while position >= 0:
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
        for trigger in filter(excerpt.__contains__, self._by_trigger):
            places = list(positions(lowered, trigger))
            for rule in self._by_trigger[trigger]:
                yield from _matches(rule, text, places)


def _matches(rule: Rule, text: str, places: list[int]) -> Iterator[Span]:
    pattern = compiled(rule.pattern)
    covered = 0
    for place in places:
        if place < covered:
            continue
        if rule.reach:
            match = pattern.search(text, max(place - rule.reach, covered), place + rule.reach)
        else:
            match = pattern.match(text, place)
        if match is None:
            continue
        group = match.lastindex or 0
        if rule.accepts(match[group]):
            start, covered = match.span(group)
            yield start, covered, rule.name
