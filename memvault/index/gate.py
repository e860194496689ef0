"""Decide whether a memory is relevant enough to a prompt to be shown unasked."""

import re
from functools import cache

from memvault.index.query import Query, content_words, parse
from memvault.index.terms import is_unspaced, normalise, stem
from memvault.index.vocabulary import CHORES, FILLER

THRESHOLD = 0.65
COVERAGE_SHARE = 0.5

_END_CHARACTERS = 3000  # of a longer prompt, this much of each end is read: the middle is most likely a paste
_MOST_SENTENCES = 16
_LONG_SENTENCE = 20  # terms; each clause of a longer one is tried too
_SENTENCE_END = r"(?<=[.!?;])\s+|\n+"
_QUESTION = r"(?i)\b(?:how|what|which|where|when|who|why)\b"
_POINTER = r"(?i)\b(?:it|this|that|these|those|you)\b"
_CHINESE_QUESTIONS = ("怎么", "如何", "什么", "哪", "谁", "多少")
_CHINESE_POINTERS = ("这", "那", "它", "你")


def questions(prompt: str) -> list[Query]:
    """The sentences of a prompt that are about something. Scoring each alone keeps the others from diluting it."""
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    spaced = prompt.replace("。", "。\n").replace("？", "?\n").replace("！", "!\n").replace("；", ";\n")
    sentences = list(dict.fromkeys(filter(None, map(str.strip, re.split(_SENTENCE_END, normalise(spaced))))))
    from_an_end = {sentence: min(place, len(sentences) - 1 - place) for place, sentence in enumerate(sentences)}
    found: list[Query] = []
    for sentence in sorted(sentences, key=lambda sentence: (not _asks(sentence), from_an_end[sentence])):
        if _has_content(sentence):
            found.append(parse(sentence))
        if len(found) >= _MOST_SENTENCES:
            break
    return found


def relevance(similarity: float | None, coverage: float) -> float:
    """The figure that is compared with the threshold."""
    return (0.7 * coverage if similarity is None else similarity) + COVERAGE_SHARE * coverage


def _asks(sentence: str) -> bool:
    return bool(re.search(_QUESTION, sentence)) or any(word in sentence for word in _CHINESE_QUESTIONS)


def _has_content(sentence: str) -> bool:
    points = bool(re.search(_POINTER, sentence)) or any(word in sentence for word in _CHINESE_POINTERS)
    stems, phrases = _empty_words(FILLER if _asks(sentence) and not points else FILLER + CHORES)
    return any(word.term not in stems for word in content_words(sentence))


@cache
def _empty_words(words: str) -> tuple[frozenset[str], list[str]]:
    return frozenset(map(stem, words.split())), [w for w in words.split() if is_unspaced(w)]
