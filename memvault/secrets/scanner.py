"""The scanner: run the rules, join what overlaps, leave out what was allowed."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memvault.secrets.allowed import LOCAL_FOLDER, SHARED_FOLDER, fingerprint, listed_in
from memvault.secrets.rule import Span, compiled

RULES_VERSION = 7
"""Raised whenever a rule changes, so that whatever was scanned before is scanned again."""

TERM_RULE = "privacy-term"
_MARKER = r"\[REDACTED:[a-z0-9-]{1,30}\]"


class Secret(NamedTuple):
    """Where a secret stands. It holds none of the secret's text."""

    rule: str
    start: int
    end: int
    line: int
    fingerprint: str


class Scanner:
    """Finds secrets and the user's private `terms`, except values whose fingerprints are `allowed`.

    A term can't be allowed: the terms are the user's own, while allowances also arrive with a pulled vault.
    """

    def __init__(self, terms: Iterable[str] = (), allowed: Iterable[str] = ()) -> None:
        self.terms = tuple(term.strip() for term in terms if term.strip())
        self.allowed = frozenset(allowed)
        self._term_patterns = [_term_pattern(term) for term in self.terms]

    def scan(self, text: str, personal: bool = False, *, after: str = "") -> list[Secret]:
        """The findings in order, never overlapping. `personal` adds what is only worth a look before sharing.

        `after` is the title that the text stands under, or the message that it answers.
        """
        findings = []
        line, counted = 1, 0
        for start, end, rule in self._spans(text, personal, after):
            line += text.count("\n", counted, start)
            counted = start
            findings.append(Secret(rule, start, end, line, fingerprint(text[start:end])))
        return findings

    def redact(self, text: str, *, after: str = "") -> str:
        """`text` with `[REDACTED:rule]` in place of each finding. Scanning the result finds nothing."""
        # Taking one secret out can bring another within reach of its keyword.
        while spans := self._spans(text, False, after):
            text = masked(text, spans)
        return text

    @cached_property
    def _find(self) -> Callable[..., list[Span]]:
        from memvault.secrets.finder import find  # a command that only reads never loads the rules

        return find

    def _spans(self, text: str, personal: bool, after: str) -> list[Span]:
        if "[REDACTED:" in text:
            text = compiled(_MARKER).sub(lambda marker: "\0" * len(marker[0]), text)
        text = text.replace("\u00a0", " ").replace("\u3000", " ")  # as pasted from a web page, or typed in Chinese
        lowered = _lower(text)
        spans = _joined(self._find(text, lowered, personal=personal, after=after))
        if self.allowed:
            spans = [span for span in spans if fingerprint(text[span[0] : span[1]]) not in self.allowed]
        for pattern in self._term_patterns:
            spans += [(*match.span(), TERM_RULE) for match in re.finditer(pattern, lowered)]
        return _joined(spans)


def masked(text: str, spans: list[Span]) -> str:
    """`text` with `[REDACTED:rule]` in place of each span."""
    pieces = []
    position = 0
    for start, end, rule in _joined(spans):
        pieces += [text[position:start], f"[REDACTED:{rule}]"]
        position = end
    return "".join(pieces) + text[position:]


def refusal(findings: list[Secret]) -> str:
    """Why a text was refused and what to do next, in one line that holds none of the text."""
    first = findings[0]
    if first.rule == TERM_RULE:
        return f"line {first.line} holds one of your privacy.terms: reword it, or change that setting"
    fingerprints = dict.fromkeys(finding.fingerprint for finding in findings[:5] if finding.rule != TERM_RULE)
    allow = " ".join(f"--allow {name}" for name in fingerprints)
    return (
        f"line {first.line} looks like a secret ({first.rule}): "
        f"say where it is kept instead, or for a false alarm run `memvault scan {allow}`"
    )


def _lower(text: str) -> str:
    # The dotted capital I is the one letter that grows when lowered, which would shift every later position.
    return text.replace("İ", "i").lower()


def _term_pattern(term: str) -> str:
    """Match a term as whole words, however they are joined: `Blue Heron` also finds `blue-heron` in a file name."""
    first, *rest = (re.escape(word) for word in re.split(r"(?<=\w)[\s_-]+(?=\w)", _lower(term)))
    # The left edge is checked after the first word, since a pattern that starts with a literal is far quicker.
    left = f"(?<![a-z0-9]{first})" if term[0].isascii() and term[0].isalnum() else ""
    right = "(?![a-z])" if term[-1].isascii() and term[-1].isalpha() else ""
    return r"[\s_-]{0,8}".join([first + left, *rest]) + right


def _joined(spans: list[Span]) -> list[Span]:
    """Spans in order, with overlapping ones made one under the name of the first."""
    joined: list[Span] = []
    for start, end, rule in sorted(spans, key=lambda span: span[0]):
        if joined and start < joined[-1][1]:
            first_start, first_end, first_rule = joined[-1]
            joined[-1] = (first_start, max(first_end, end), first_rule)
        else:
            joined.append((start, end, rule))
    return joined


def allowances_to_publish(vault_path: Path, text: str) -> list[str]:
    """The empty files to commit beside `text`, so that every clone allows what this machine allows in it."""
    waiting = listed_in(vault_path, LOCAL_FOLDER) - listed_in(vault_path, SHARED_FOLDER)
    if not waiting:
        return []
    found = {finding.fingerprint for finding in Scanner().scan(text)}
    return [f"{SHARED_FOLDER}/{name}" for name in sorted(waiting & found)]
