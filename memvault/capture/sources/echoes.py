"""Telling when the agent only repeats a memory that memvault gave it."""

import re

from memvault.text.sentences import sentences

_WORD = re.compile(r"[a-z0-9]+|[^\W\x00-\x7f]")
_LABEL = re.compile(r"\[[^\[\]\n]{1,40}\]|\bm(?=[a-z]*\d)[a-z0-9]{9}\b|\(\w+, [^()\n]{1,40}\)|\d{4}-\d\d-\d\d")
_FRAMING = frozenset(
    _WORD.findall(
        "a according already also an and are as based be before by conversation decided decision earlier fact for "
        "from gotcha had has have here i in is it last memories memory memvault my note noted notes of on our per "
        "preference previous previously project recall recalled recorded remember s saved say says session shows so "
        "stored that the this time to told ve was we were you your 根据记忆录之前我们你的了是已经决定项目上次得提到过"
    )
)
_ENOUGH_WORDS = 3


class Echoes:
    """The memories recalled into one transcript so far."""

    def __init__(self) -> None:
        self._lines: set[frozenset[str]] = set()
        self._vocabulary: set[str] = set()

    def hear(self, recalled: str) -> None:
        """Note text that memvault injected or returned."""
        for line in recalled.splitlines():
            if words := _content_words(line):
                self._lines.add(words)
                self._vocabulary |= words

    def remove(self, reply: str) -> str:
        """The reply without sentences that add nothing to a recalled line. One new word keeps a sentence."""
        if not self._lines:
            return reply
        for sentence in filter(self._repeats, sentences(reply)):
            before, _, after = reply.partition(sentence)
            reply = before + after.lstrip(" ").removeprefix("\n" if not before or before.endswith("\n") else "")
        return reply

    def _repeats(self, sentence: str) -> bool:
        words = _content_words(sentence)
        if len(words) < _ENOUGH_WORDS:
            return words in self._lines
        return words <= self._vocabulary and any(words <= line for line in self._lines)


def _content_words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_LABEL.sub(" ", text.lower()))) - _FRAMING
