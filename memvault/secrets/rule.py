"""What a rule is, and how it is run in linear time."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

_REREAD = 200  # characters at the end of a rejected value in which another match may start

Check = Callable[[str], bool]
Span = tuple[int, int, str]
"""Start, end and the name of the rule."""


class Rule(NamedTuple):
    """A pattern that is tried only where one of its `triggers` stands.

    The pattern matches from the trigger, or from at most `reach` characters before it, or after `noun`. The last group
    that took part is the secret, if `accepts` agrees. A repeat is either bounded or skipped once it has matched, so a
    rule's cost is linear in the text.
    """

    name: str
    triggers: tuple[str, ...]
    pattern: str
    accepts: Check = bool
    reach: int = 0
    noun: str = ""  # the start of the pattern, kept apart so that the rest is compiled only once this has matched

    def spans(self, text: str, places: list[int]) -> Iterator[Span]:
        """The secrets at these places of one trigger."""
        covered = 0
        for place in places:
            if place < covered:
                continue
            covered = place + self.reach  # one search also serves the triggers that follow closely
            for match in self._matches(text, place):
                start, end = match.span(match.lastindex or 0)
                if self.accepts(text[start:end]):
                    covered = max(covered, end)
                    yield start, end, self.name
                else:
                    covered = max(covered, end - _REREAD)

    def _matches(self, text: str, place: int) -> list[re.Match[str]]:
        if self.reach:
            return list(compiled(self.pattern).finditer(text, max(place - self.reach, 0), place + 2 * self.reach))
        if self.noun:
            if not (noun := compiled(self.noun).match(text, place)):
                return []
            place = noun.end()
        match = compiled(self.pattern).match(text, place)
        return [match] if match else []


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use. `re.ASCII` makes the edge between a key and Chinese text a word boundary."""
    return re.compile(pattern, re.ASCII)


def has(pattern: str, text: str) -> bool:
    """Whether a pattern is found anywhere in a text."""
    return compiled(pattern).search(text) is not None


def words(listed: str) -> tuple[str, ...]:
    """The triggers in a list that spaces part. A `+` stands for a space within one."""
    return tuple(word.replace("+", " ") for word in listed.split())
