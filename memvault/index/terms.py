"""Turn English, Chinese and code into the terms that are indexed and searched for."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from memvault.index.vocabulary import IRREGULAR_FORMS
from memvault.text import has_cjk

_LONGEST_TOKEN = 1000
_LONGEST_TERM = 80
# Kana, Han and Hangul: scripts written without spaces between words, or with particles joined to them.
_UNSPACED = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_JOINERS = r"(?:[-./\\@'’]|::)"
_SIGN = r"(?:(?<=(?<![A-Za-z])[CcFfg])(?:\+\+|#))?"  # C++, C#, F#, g++
_SPACED_TOKEN = re.compile(rf"\w+(?:{_JOINERS}\.?\w+)*{_SIGN}")
_PART = re.compile(r"\d+(?:\.\d+)*|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")
_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d|m)$", re.IGNORECASE)


def terms(text: str) -> list[str]:
    """Every term of `text` in order, with repeats and stopwords.

    Words are folded and stemmed. An identifier or path gives itself and its parts, and a run of Chinese gives
    each character and each pair of neighbours.
    """
    text = normalise(text)
    return [term for token in _token_pattern(text).findall(text) for term in token_terms(token)]


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Each word, identifier, path or run of Chinese in `text`, with its place."""
    return _token_pattern(text).finditer(text)


def normalise(text: str) -> str:
    """`text` with full-width letters, ligatures and decomposed accents in their usual form."""
    return unicodedata.normalize("NFKC", text)


def is_unspaced(token: str) -> bool:
    """Whether a token or term is in a script that doesn't mark the ends of its words."""
    first = token[0]
    return "\u3041" <= first <= "\u9fff" or "\uac00" <= first <= "\ud7a3" or "\U00020000" <= first <= "\U0003134f"


def unspaced_spans(run: str) -> Iterator[tuple[int, int]]:
    """The start and end of each character and each pair in a run of Chinese, in reading order."""
    return ((start, end) for start in range(len(run)) for end in (start + 1, start + 2) if end <= len(run))


def token_terms(token: str) -> tuple[str, ...]:
    """The terms of one token. For a word, identifier or path, the first stands for the whole of it."""
    if is_unspaced(token):
        return (*token, *(token[start : start + 2] for start in range(len(token) - 1)))
    return _word_terms(token[:_LONGEST_TOKEN])


@lru_cache(maxsize=10_000)
def _word_terms(token: str) -> tuple[str, ...]:
    if token.isascii() and token.isalpha() and token[1:].islower():
        return (stem(token[:_LONGEST_TERM].lower()),)
    word = _CLITIC.sub("", _without_accents(token)).replace("'", "").replace("’", "").replace("\\", "/")
    minor_versions = re.findall(r"(?<![\d.])\d+\.\d+(?=\.\d)", word)  # 3.11 finds 3.11.4
    pieces = [word, *word.split("/"), *re.split(r"[/@:]+|\.(?!\d)", word), *_PART.findall(word), *minor_versions]
    # getUserById, get_user_by_id and get-user-by-id are one term.
    joined = (piece.replace("_", "").replace("-", "").casefold()[:_LONGEST_TERM] for piece in pieces)
    return tuple(dict.fromkeys(stem(piece) for piece in joined if piece))


def plain_words(texts: Iterable[Iterable[str]]) -> list[str]:
    """Those terms of some texts that a word typed in part or with a slip could mean, in alphabetical order."""
    return sorted(term for term in set[str]().union(*texts) if term.isalpha() and not is_unspaced(term))


def stem(word: str) -> str:
    """The stem of a lower-case word: "chose", "chosen" and "chooses" share one."""
    return _stemmer()(IRREGULAR_FORMS.get(word, word)) if word.isalpha() else word


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))


def _token_pattern(text: str) -> re.Pattern[str]:
    return _mixed_token() if has_cjk(text) else _SPACED_TOKEN


@cache
def _mixed_token() -> re.Pattern[str]:
    """Compiled on demand, because each of these wide ranges costs a millisecond of start-up."""
    letter = rf"[^\W{_UNSPACED}]"
    return re.compile(rf"(?:{letter}+(?:{_JOINERS}\.?(?={letter}))?)++{_SIGN}|[{_UNSPACED}]+")


@cache
def _stemmer() -> Callable[[str], str]:
    import Stemmer

    return Stemmer.Stemmer("english", 0).stemWord  # type: ignore[no-any-return]
