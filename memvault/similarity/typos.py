"""Typing slips. There is no dictionary here, so only slips that seldom make another word count."""

import re
from collections.abc import Iterator
from itertools import pairwise

_QUOTED_OR_WORD = re.compile(r"`[^`]*`|\"[^\"]*\"|[\w./@:-]*\w", re.ASCII)
_MOST_UNSHARED = 8  # words
_SHORTEST_DOUBLED = 5  # letters
_SHORTEST_MISSING = 6
_SHORTEST_WRONG = 8


def respelled(text: str, model: str) -> str:
    """`text` with `model`'s spelling of each plain word that is a slip or a space away. Names and code stay."""
    known = set(_plain_words(model))
    unshared = set(_plain_words(text)) - known
    if len(unshared) > _MOST_UNSHARED:
        return text
    alike = ((word, other) for other in sorted(known) for word in unshared if word[0] == other[0])
    spellings = {word: other for word, other in alike if _is_slip(word, other)}
    spellings |= {word: word.replace("-", " ") for word in unshared if word.replace("-", " ") in model}
    compounds = (pair for pair in pairwise(model.split()) if min(map(len, pair)) > 2)  # not "a synchronous"
    spellings |= {first + second: f"{first} {second}" for first, second in compounds if first + second in unshared}
    return _QUOTED_OR_WORD.sub(lambda found: spellings.get(found[0], found[0]), text)


def _plain_words(text: str) -> Iterator[str]:
    return (word for word in _QUOTED_OR_WORD.findall(text) if word.replace("-", "").isalpha() and word.islower())


def _is_slip(one: str, other: str) -> bool:
    """Whether words that start alike differ by a hyphen, or by two letters swapped or one doubled, missing or wrong.

    A change at either end makes a new word too often: "synchronous" and "asynchronous", "consume" and "consumer".
    """
    if one.replace("-", "") == other.replace("-", ""):
        return True
    short, long = sorted((one, other), key=len)
    at = next((at for at, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    is_inside = at < len(long) - 1
    if short[at:] == long[at + 1 :]:
        is_doubled = long[at] == long[at - 1]
        return len(long) >= _SHORTEST_DOUBLED if is_doubled else is_inside and len(long) >= _SHORTEST_MISSING
    if short[at + 1 :] == long[at + 1 :]:
        return is_inside and len(short) == len(long) >= _SHORTEST_WRONG
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
