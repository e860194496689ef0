"""Run every rule on a text, each only where one of its triggers stands."""

from collections.abc import Iterable, Iterator

from memvault.secrets import answers, nearby
from memvault.secrets.context import CONTEXT_RULES
from memvault.secrets.personal import PERSONAL_RULES, number_spans
from memvault.secrets.rule import Rule, Span
from memvault.secrets.triggers import Places, Triggers, places_of
from memvault.secrets.vendors import VENDOR_RULES


def _by_trigger(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    table: dict[str, list[Rule]] = {}
    for rule in rules:
        for trigger in rule.triggers:
            table.setdefault(trigger, []).append(rule)
    return table


_SECRET = _by_trigger([*VENDOR_RULES, *CONTEXT_RULES])  # of findings that start together, the first gives its name
_PERSONAL = _by_trigger(PERSONAL_RULES)
_TRIGGERS = Triggers([*_SECRET, *nearby.TRIGGERS, *answers.TRIGGERS])


def find(text: str, lowered: str, *, personal: bool, after: str) -> list[Span]:
    """Where the secrets stand, in no order and perhaps overlapping. `lowered` is `text` in lower case."""
    spans: list[Span] = []
    if places := _TRIGGERS.find(lowered):
        spans += _run(_SECRET, text, places)
        spans += nearby.spans(text, lowered, _merged(places, nearby.TRIGGERS))
        spans += answers.layout_spans(text, lowered, _merged(places, answers.TRIGGERS))
    if after:
        spans += answers.answer_spans(after, text)
    if personal:
        spans += [*number_spans(text), *_run(_PERSONAL, text, places_of(_PERSONAL, lowered))]
    return spans


def _run(rules: dict[str, list[Rule]], text: str, places: Places) -> Iterator[Span]:
    for trigger, where in places.items():
        for rule in rules.get(trigger, ()):
            yield from rule.spans(text, where)


def _merged(places: Places, triggers: frozenset[str]) -> list[int]:
    return sorted([place for trigger in triggers.intersection(places) for place in places[trigger]])
