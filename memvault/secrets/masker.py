"""Redaction of a conversation as a whole."""

from collections.abc import Iterable

from memvault.secrets.allowed import fingerprint
from memvault.secrets.rule import compiled
from memvault.secrets.scanner import TERM_RULE, Scanner, masked

_SHORTEST = 5  # a shorter value, such as a PIN, is in too many other words and numbers
_LONGEST = 500


class Masker:
    """Redacts message after message. A value that was masked once is masked wherever it returns.

    It holds no value, only lengths and fingerprints, so `known` can be saved and given to the next reading.
    """

    def __init__(self, scanner: Scanner, known: Iterable[str] = ()) -> None:
        self._scanner = scanner
        self._rules: dict[int, dict[str, str]] = {}  # by a value's length, then by its fingerprint
        for entry in known:
            length, name, rule = entry.split(":")
            self._rules.setdefault(int(length), {})[name] = rule

    @property
    def known(self) -> tuple[str, ...]:
        """The values that were masked so far, each as LENGTH:FINGERPRINT:RULE."""
        return tuple(f"{length}:{name}:{rule}" for length, rules in self._rules.items() for name, rule in rules.items())

    def redact(self, text: str, after: str = "") -> str:
        """`text` without secrets. `after` is the message or question that it answers."""
        while findings := self._scanner.scan(text, after=after):
            for rule, start, end, _, name in findings:
                if rule != TERM_RULE and _SHORTEST <= end - start <= _LONGEST:
                    self._rules.setdefault(end - start, {}).setdefault(name, rule)
            text = masked(text, [(found.start, found.end, found.rule) for found in findings])
        return self.again(text)

    def again(self, text: str) -> str:
        """`text` without the known values. For a message that came before the one that showed them to be secrets."""
        if not self._rules:
            return text
        runs = rf"\[REDACTED:[a-z0-9-]{{1,30}}\]|((?:(?!\[REDACTED:)[!-~]){{{min(self._rules)},}})"
        spans = [
            (start, start + length, rule)
            for run in compiled(runs).finditer(text)
            if run[1]
            for length, rules in self._rules.items()
            for start in range(run.start(), run.end() - length + 1)
            if _may_start(text, start)
            and not text[start + length : start + length + 1].encode(errors="replace").isalnum()
            if (rule := rules.get(fingerprint(text[start : start + length])))
        ]
        return masked(text, spans)


def _may_start(text: str, start: int) -> bool:
    """At the start of a word, or joined to an option or an escape, as in `-pVALUE`."""
    before = text[max(start - 2, 0) : start]
    return not before[-1:].encode(errors="replace").isalnum() or before[0] in "-\\"
