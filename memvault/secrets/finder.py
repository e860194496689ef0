"""Run every rule on a text, each only where one of its triggers stands."""

from collections.abc import Iterable, Iterator

from memvault.secrets import answers, nearby
from memvault.secrets.context import CONTEXT_RULES
from memvault.secrets.personal import PERSONAL_RULES, number_spans
from memvault.secrets.rule import Rule, Span, compiled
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
_SHORT_WORDS = ("pw", "psk", "otp", "2fa", "mfa", "ssh")  # about one id in a hundred has one of these by chance
_MEMORY_ID = r"m(?<!\wm)(?=[a-z0-9]{0,8}\d[a-z]|fa\d)[a-z0-9]{9}\b"


def find(text: str, lowered: str, *, personal: bool, after: str) -> list[Span]:
    """Where the secrets stand, in no order and perhaps overlapping. `lowered` is `text` in lower case."""
    spans: list[Span] = []
    if places := _TRIGGERS.find(lowered):
        if not places.keys().isdisjoint(_SHORT_WORDS):
            text, lowered = _without_words_in_ids(text), _without_words_in_ids(lowered)
        spans += _run(_SECRET, text, places)
        spans += nearby.spans(text, lowered, _merged(places, nearby.TRIGGERS))
        spans += answers.layout_spans(text, lowered, _merged(places, answers.TRIGGERS))
    if after:
        spans += answers.answer_spans(after, text)
    if personal:
        spans += [*number_spans(text), *_run(_PERSONAL, text, places_of(_PERSONAL, lowered))]
    return spans


def _without_words_in_ids(text: str) -> str:
    """Spoil the "pw" of an id such as m47mmab5pw, so that the id after it isn't taken for a password."""
    short_word = compiled("|".join(_SHORT_WORDS))
    return compiled(_MEMORY_ID).sub(lambda id: short_word.sub(lambda word: word[0][:-1] + "j", id[0]), text)


def _run(rules: dict[str, list[Rule]], text: str, places: Places) -> Iterator[Span]:
    for trigger, where in places.items():
        for rule in rules.get(trigger, ()):
            yield from rule.spans(text, where)


def _merged(places: Places, triggers: frozenset[str]) -> list[int]:
    return sorted([place for trigger in triggers.intersection(places) for place in places[trigger]])
