"""Telling when the agent only repeats a memory that memvault gave it."""

import re

from memvault.text.sentences import sentences
from memvault.text.similarity import words

_LABEL = re.compile(r"\[[^\[\]\n]{1,40}\]|\bm(?=[a-z]*\d)[a-z0-9]{9}\b|\(\w+, [^()\n]{1,40}\)|\d{4}-\d\d-\d\d")
# The words and marks that the agent puts around a memory that it repeats.
_FRAMING = """
according already also and as based before by conversation decided decision earlier fact for from gotcha had has have
here i in it last memories memvault my note of on our per preference previous previously project recall recorded
remember saved says session shows so stored that this time to told was we were you your , :
根据 记忆 记录 之前 我们 你 的 了 是 已经 决定 项目 上次 记得 提到 过
"""
_ENOUGH_WORDS = 3


class Echoes:
    """The memories recalled into one transcript so far."""

    def __init__(self) -> None:
        self._lines: set[frozenset[str]] = set()

    def hear(self, recalled: str) -> None:
        """Note text that memvault injected or returned."""
        self._lines.update(filter(None, map(_claimed, recalled.splitlines())))

    def remove(self, reply: str) -> str:
        """The reply without sentences that add nothing to a recalled line. One new word keeps a sentence."""
        if not self._lines:
            return reply
        for sentence in filter(self._repeats, sentences(reply)):
            before, _, after = reply.partition(sentence)
            reply = before + after.lstrip(" ").removeprefix("\n" if not before or before.endswith("\n") else "")
        return reply

    def _repeats(self, sentence: str) -> bool:
        claimed = _claimed(sentence)
        return claimed in self._lines if len(claimed) < _ENOUGH_WORDS else any(map(claimed.issubset, self._lines))


def _claimed(text: str) -> frozenset[str]:
    return frozenset(words(_LABEL.sub(" ", text))).difference(words(_FRAMING))
