"""A statement as the sequence of words that carry its meaning."""

import re
import unicodedata
from functools import lru_cache

from memvault.similarity import vocabulary

CLAUSE_END = ","

_TOKEN = re.compile(
    r"(?<![\w.-])-\d[\d.]*(?<!\.)"  # a negative number
    r"|\d+(?:\.\d+)?(?=[a-z]{1,3}(?![\w./-]))"  # the number of "10mb"
    r"|(?:(?<![\w.-])(?:--?|[.~]?/|[.@$]))?\w+(?:[-./:@]+\w+)*[+#]*"  # a word, flag, path, version or "c++"
    r"|[<>!=]=|[<>=%:,;+^~]|[.!?](?!\S)",
    re.ASCII | re.IGNORECASE,
)
_PHRASES = (
    (re.compile(r"\b(?:can|won)'t\b|n't\b|\bno longer\b", re.IGNORECASE), " not "),
    (re.compile(r"(?:\bnot|(?<=不)是?)\s*(?:always\b|总是|一定|都)", re.IGNORECASE), " sometimes "),
    (re.compile(r"\b(?:make sure|be sure|remember) to\b|\bin order\b(?= to\b)|\bnote that\b", re.IGNORECASE), ""),
    (re.compile(r"\bprior to\b", re.IGNORECASE), "before"),
    (re.compile(r"\b(?:needs?|ha(?:s|ve)) to\b", re.IGNORECASE), "must"),
    (re.compile(r"\b(?:instead of|rather than)\b", re.IGNORECASE), ", not "),
    (re.compile(r"\b(?:switched|changed|moved) to\b", re.IGNORECASE), " now use "),
    (re.compile(r"\bwill (?=use\b|not\b)|\bha(?:s|ve) (?=decided|agreed|chosen)", re.IGNORECASE), ""),
    (re.compile(r"\b(?:in|for) this (?:project|repo|repository|codebase)\b", re.IGNORECASE), ""),
    (re.compile(r"(?:(?<=localhost)|(?<=127\.0\.0\.1)):(?=\d)"), " port "),
    (re.compile(r"'(?:s|re|ve|ll)\b|^\s*(?:[-*+>]|#+)\s", re.MULTILINE), " "),
    (re.compile(r"(?<=\d),(?=\d{3}\b)"), ""),
)
_BRITISH = re.compile(r"(?<=\w{3})(?:our(?=s?$)|is(?=(?:e[ds]?|ing|ations?)$))")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_NAMING = ("name", "call", "tabl", "column", "branch", "folder", "directory")  # as stems
_LONGEST_CHINESE_WORD = 4
_MARKS = str.maketrans({"’": "'", "。": ",", "、": ","})


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """The words of `text` in order, without case, inflection or filler. `CLAUSE_END` stands between clauses."""
    text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    found: list[str] = []
    position = 0
    for token in _TOKEN.finditer(text):
        if between := text[position : token.start()].strip():
            found += _other_scripts(between)
        found += _english(token.group(), found[-1] if found else CLAUSE_END, text[token.end() : token.end() + 1])
        position = token.end()
    return (*found, *_other_scripts(text[position:]))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """`word` without a plain English ending. Identifiers and numbers stay as they are."""
    if not word.isalpha() or word in ("https", "has", "was"):
        return word
    word = _BRITISH.sub(lambda found: "or" if found.group() == "our" else "iz", word)
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    for ending in ("ing", "ed", "es", "e"):
        base = word.removesuffix(ending)
        if base != word and len(base) > 1:
            return base + "e" if _SHORT_SYLLABLE.fullmatch(base) else base  # "note" is not "not", nor "Jane" "Jan"
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def _english(token: str, previous: str, following: str) -> list[str]:
    if token in ",;.!?":
        return [CLAUSE_END]
    if token in ("A", "US", "IT") and previous != CLAUSE_END:  # "service A" is a name
        return [token]
    if token[0].islower() and not token.islower():  # userId isn't userID
        return [token]
    word = token.lower()
    word = vocabulary.ENGLISH.get(word, word)
    is_name = following in ("`", '"') or previous in _NAMING  # the table `user` isn't `users`
    return [word if is_name and word.endswith("s") else stem(word)] if word else []


def _other_scripts(text: str) -> list[str]:
    """Known Chinese words in their English form, and every other letter or symbol by itself."""
    found: list[str] = []
    position = 0
    while position < len(text):
        pieces = (text[position : position + size] for size in range(_LONGEST_CHINESE_WORD, 1, -1))
        piece = next((p for p in pieces if p in vocabulary.CHINESE or p in vocabulary.CHINESE_WHOLE), text[position])
        if piece in vocabulary.CHINESE:
            found += map(stem, vocabulary.CHINESE[piece].split())
        elif piece.isalnum() or unicodedata.category(piece) in ("So", "Sc"):
            found.append(piece.lower())
        position += len(piece)
    return found
