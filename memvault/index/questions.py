"""Pick out the parts of a prompt that a memory could answer. Most of what people say to an agent has none."""

import re
from collections.abc import Iterator
from functools import cache

from memvault.index.query import Query, Word, parse
from memvault.index.terms import is_unspaced, normalise, stem
from memvault.index.vocabulary import CHINESE_PARTICLES, CHORES, FILLER
from memvault.text import both_ends
from memvault.text.sentences import pieces

_END_CHARACTERS = 3000  # of a longer prompt, this much of each end is read: the middle is most likely a paste
_MOST_QUESTIONS = 12
_FEW_SENTENCES = 3  # so few are also read as one
_LONG_SENTENCE = 10  # terms; each clause of a longer one is tried too
_SHORT_CLAUSE = 3
_SURE_LETTERS = 3  # most words of a prompt are in no memory, so looking for their slips must be quick and strict
_CLAUSE_END = r"[,:;]\s|\s[-–—]+\s|\s(?:but|so|because|and then)\s"
_QUESTION = r"\b(?:how|what|which|where|when|who|why)\b"
_POINTER = r"\b(?:it|this|that|these|those|you)\b"
_PRONOUN = r"\b(?:it|them|everything|ones?)\b|\b(?:this|that|these|those)(?:\W*$| (?:is|was|so|too|up|out|back)\b)"
_CHINESE_QUESTIONS = ("怎么", "怎麼", "如何", "什么", "什麼", "哪", "谁", "誰", "多少")
_CHINESE_POINTERS = ("这", "這", "那", "它", "你")
_CHINESE_MARKS = str.maketrans({"，": ", ", "：": ": "})


def questions(prompt: str) -> list[Query]:
    """The parts of a prompt that are about something. Scoring each alone keeps the others from diluting it."""
    found: dict[str, Query] = {}
    sentences = list(_sentences(prompt))
    whole = sentences[-1] if 0 < len(sentences) <= _FEW_SENTENCES + 1 and sentences[0] in sentences[-1] else ""
    for sentence in sentences:
        if len(found) >= _MOST_QUESTIONS:
            break
        if not (question := _question(sentence)):
            continue
        found[sentence] = question
        for clause in re.split(_CLAUSE_END, sentence) if len(question.words) > _LONG_SENTENCE else ():
            if (part := _question(clause)) and len(part.words) >= _SHORT_CLAUSE:
                found[clause] = part
    marked = [part._replace(is_whole=text == whole, sure_letters=_SURE_LETTERS) for text, part in found.items()]
    return marked[:_MOST_QUESTIONS]


def _sentences(prompt: str) -> Iterator[str]:
    """Questions first, and then from both ends inwards."""
    prompt = both_ends(prompt, _END_CHARACTERS)
    typed = (normalise(piece.translate(_CHINESE_MARKS)).strip() for piece in pieces(prompt))
    sentences = list(dict.fromkeys(filter(None, typed)))
    depth = {sentence: min(place, len(sentences) - 1 - place) for place, sentence in enumerate(sentences)}
    yield from sorted(sentences, key=lambda sentence: (not _asks(sentence), depth[sentence]))
    if 1 < len(sentences) <= _FEW_SENTENCES:
        yield " ".join(sentences)


def _question(text: str) -> Query | None:
    """The query for a text, or None if it is about nothing in particular."""
    query = parse(text, keep_stopwords=False)
    points = re.search(_POINTER, text.lower()) or any(word in text for word in _CHINESE_POINTERS)
    empty = _among(query, FILLER if _asks(text) and not points else f"{FILLER} {CHORES}")
    naming = [word for word in query.words if word not in empty and _names_something(word.term)]
    if not naming or (len(naming) == 1 and _is_said_of_something_else(naming[0], query.text)):
        return None
    return query


def _names_something(term: str) -> bool:
    """A lone letter or character, or a small number, is more likely a choice from a list."""
    return len(term) > (2 if term.isdigit() else 1)


def _is_said_of_something_else(word: Word, text: str) -> bool:
    """In "rename it" or "why is that so slow", the subject is in the conversation. A name is a subject of its own."""
    typed = text[word.start : word.end]
    is_plain = typed.isalpha() and (typed.islower() or (word.start == 0 and typed.istitle()))
    return is_plain and bool(re.search(_PRONOUN, text.lower()))


def _asks(text: str) -> bool:
    return bool(re.search(_QUESTION, text.lower())) or any(word in text for word in _CHINESE_QUESTIONS)


def _among(query: Query, vocabulary: str) -> set[Word]:
    """The query's words that are in a vocabulary, or that overlap one of its Chinese words or a particle."""
    stems, chinese = _read(vocabulary)
    text = query.text
    for phrase in () if text.isascii() else chinese:
        text = text.replace(phrase, " " * len(phrase))
    return {word for word in query.words if word.term in stems or " " in text[word.start : word.end]}


@cache
def _read(vocabulary: str) -> tuple[frozenset[str], list[str]]:
    chinese = sorted(filter(is_unspaced, vocabulary.split()), key=len, reverse=True)
    return frozenset(map(stem, vocabulary.split())), [*chinese, *CHINESE_PARTICLES]
