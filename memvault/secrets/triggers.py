"""Find where any of a few hundred short strings stands in a text, far quicker than by looking for each in turn.

The text is cut into words of ASCII letters and digits. Which triggers a word may be part of is worked out once and
remembered, and only those are then looked for.
"""

from collections.abc import Iterable
from itertools import pairwise

Places = dict[str, list[int]]  # where each trigger stands

# Common words that start with a trigger and never lead to a secret. Some are in every memory's front matter.
_ORDINARY = ("author:", "keyword", "keyboard", "passed", "passes", "passing", "tokeni", "credit")
_ASCII = bytes(range(128))
_TO_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_LONGEST_REMEMBERED = 16
_MOST_REMEMBERED = 100_000


class Triggers:
    """A set of triggers, in lower case."""

    def __init__(self, triggers: Iterable[str]) -> None:
        self._order = {trigger: number for number, trigger in enumerate(dict.fromkeys(triggers))}
        self._chinese = [trigger for trigger in self._order if not trigger.isascii()]
        self._signs = [trigger for trigger in self._order if trigger.isascii() and not _key(trigger)]
        self._in_word = _InWord(self._order)

    def find(self, lowered: str) -> Places:
        """The places of each trigger that is in a text, with the triggers in the order that they were given."""
        encoded = lowered.encode(errors="replace")
        likely = set(self._signs).union(
            *filter(None, map(self._in_word.__getitem__, encoded.translate(_TO_WORDS).split()))
        )
        if not lowered.isascii():
            likely.update(filter(encoded.translate(None, _ASCII).decode().__contains__, self._chinese))
        return places_of(sorted(likely, key=self._order.__getitem__), lowered)


def places_of(triggers: Iterable[str], lowered: str) -> Places:
    """The places of each of a few triggers, except where one starts an ordinary word."""
    places: Places = {}
    for trigger in triggers:
        position = lowered.find(trigger)
        while position >= 0:
            if not lowered.startswith(_ORDINARY, position):
                places.setdefault(trigger, []).append(position)
            position = lowered.find(trigger, position + len(trigger))
    return places


class _InWord(dict[bytes, tuple[str, ...]]):
    """The triggers that a word may be part of."""

    def __init__(self, triggers: Iterable[str]) -> None:
        self._by_start: dict[tuple[int, int], list[tuple[bytes, str]]] = {}  # by the first two bytes of a key
        for trigger in triggers:
            if key := _key(trigger):
                self._by_start.setdefault((key[0], key[1]), []).append((key, trigger))

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        spaced = b" %b " % word
        starts = self._by_start.keys() & pairwise(spaced)
        found = tuple([trigger for start in starts for key, trigger in self._by_start[start] if key in spaced])
        if len(word) <= _LONGEST_REMEMBERED and len(self) < _MOST_REMEMBERED:
            self[word] = found
        return found


def _key(trigger: str) -> bytes:
    """A trigger's longest word, with a space on each side where the trigger goes on: `sk-ant-` gives " ant "."""
    spaced = trigger.encode().translate(_TO_WORDS)
    word = max(spaced.split(), key=len, default=b"")
    start = spaced.find(word)
    return word and spaced[max(start - 1, 0) : start + len(word) + 1]
