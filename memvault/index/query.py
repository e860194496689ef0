"""Read plain text as a query. There is no syntax, so there is nothing to get wrong."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.index.glossary import other_names
from memvault.index.terms import is_unspaced, normalise, token_terms, tokens, unspaced_spans
from memvault.index.vocabulary import CHINESE_STOP_PHRASES, ENGLISH_STOPWORDS, THIS_PROJECT

MAX_CHARACTERS = 4000  # the rest of a longer query is ignored
MAX_TERMS = 128

_PART_WEIGHT = 0.5  # "user" in getUserById
_LONGEST_KNOWN_WORD = 4
_STOPWORDS = frozenset(ENGLISH_STOPWORDS.split())
_CHINESE_STOPS = "|".join(sorted(CHINESE_STOP_PHRASES.split(), key=len, reverse=True))


class Word(NamedTuple):
    """A term to search for, and where it stands in the query."""

    term: str
    weight: float
    start: int
    end: int
    other_names: tuple[str, ...] = ()


class Query(NamedTuple):
    """Normalised text, and its distinct terms in order."""

    text: str
    words: tuple[Word, ...]
    is_whole: bool = True  # all that was asked, and not one part of a prompt
    sure_letters: int = 1  # at the start of each word, which are taken to be typed right


def parse(text: str, *, keep_stopwords: bool = True) -> Query:
    """The query for a text. Stopwords are left out, unless there is nothing else and `keep_stopwords` is set."""
    text = normalise(text[:MAX_CHARACTERS].encode(errors="replace").decode())[:MAX_CHARACTERS]
    found = list(_content_words(text))
    if not found and keep_stopwords:
        found = [Word(term, 1, *token.span()) for token in tokens(text) for term in token_terms(token[0])]
    distinct: dict[str, Word] = {}
    for word in found:
        if word.term not in distinct or word.weight > distinct[word.term].weight:
            distinct[word.term] = word
    return Query(text, tuple(distinct.values())[:MAX_TERMS])


def _content_words(text: str) -> Iterator[Word]:
    """The terms of normalised text that aren't stopwords."""
    for phrases in (THIS_PROJECT,) if text.isascii() else (THIS_PROJECT, _CHINESE_STOPS):
        text = re.sub(phrases, lambda phrase: " " * len(phrase[0]), text)
    for token in tokens(text):
        if is_unspaced(token[0]):
            yield from _chinese_words(token[0], token.start())
        elif not _is_stopword(token[0]):
            for place, term in enumerate(token_terms(token[0])):
                if not place or (term not in _STOPWORDS and len(term) > 1):
                    yield Word(term, _PART_WEIGHT if place else 1, *token.span(), other_names(term))


def _is_stopword(word: str) -> bool:
    lower = word.lower().replace("’", "'")
    return lower.replace("'", "") in _STOPWORDS or lower.partition("'")[0] in _STOPWORDS


def _chinese_words(run: str, offset: int) -> Iterator[Word]:
    """Characters and pairs. In a word from the glossary, the pairs take the weight of the characters too."""
    known = [
        (start, start + length, names)
        for length in range(_LONGEST_KNOWN_WORD, 1, -1)
        for start in range(len(run) - length + 1)
        if (names := other_names(run[start : start + length]))
    ]
    for start, end in unspaced_spans(run):
        term, place = run[start:end], (offset + start, offset + end)
        word = next((word for word in known if word[0] <= start and end <= word[1]), None)
        if word and len(term) == 2:
            yield Word(term, 2 + 1 / (word[1] - word[0] - 1), *place, word[2])
        elif not word:
            yield Word(term, 1, *place)
