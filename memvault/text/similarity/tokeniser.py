"""A statement as the sequence of words that carry its meaning.

`forgotten.json` holds hashes of these words. If they change for any text, what users forgot can be captured again.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from memvault.text.similarity import vocabulary

CLAUSE_END = ","

Words = tuple[str, ...]
# Some literal pieces, a pattern that can match only a text with one of them, and what takes the match's place.
Phrase = tuple[Iterable[str], str, str]

_TOKEN = re.compile(
    r"(?<![\w.-])-\d[\d.]*(?<!\.)"  # a negative number
    r"|\d+(?:\.\d+)?(?=[a-z]{1,3}(?![\w./-]))"  # the number of "10mb"
    r"|(?:(?<![\w.-])(?:--?|[.~]?/|[.@$]))?\w+(?:[-./:@]+\w+)*[+#]*"  # a word, flag, path, version or "c++"
    r"|[<>!=]=|[<>=%:,;+^~]|[.!?](?!\S)",
    re.ASCII | re.IGNORECASE,
)
_PHRASES = (
    (("n't", "no longer"), r"(?i)\b(?:can|won)'t\b|n't\b|\bno longer\b", " not "),
    (("always", "不", "总是", "一定", "都"), r"(?i)(?:\bnot|(?<=不)是?)\s*(?:always\b|总是|一定|都)", " sometimes "),
    (
        ("sure to", "remember to", "in order to", "note that"),
        r"(?i)\b(?:make sure|be sure|remember) to\b|\bin order\b(?= to\b)|\bnote that\b",
        "",
    ),
    (("prior to",), r"(?i)\bprior to\b", "before"),
    (("need", "has to", "have to"), r"(?i)\b(?:needs?|ha(?:s|ve)) to\b", "must"),
    (("instead of", "rather than"), r"(?i)\b(?:instead of|rather than)\b", ", not "),
    (("ed to",), r"(?i)\b(?:switched|changed|moved) to\b", " now use "),
    (
        ("will use", "will not", "decided", "agreed", "chosen"),
        r"(?i)\bwill (?=use\b|not\b)|\bha(?:s|ve) (?=decided|agreed|chosen)",
        "",
    ),
    (("in this", "for this"), r"(?i)\b(?:in|for) this (?:project|repo|repository|codebase)\b", ""),
    (("localhost:", "127.0.0.1:"), r"(?:(?<=localhost)|(?<=127\.0\.0\.1)):(?=\d)", " port "),
    (("'", "-", "*", "+", ">", "#"), r"(?m)'(?:s|re|ve|ll)\b|^\s*(?:[-*+>]|#+)\s", " "),
    ((",",), r",(?<=\d,)(?=\d{3}\b)", ""),
)
_BRITISH = r"(?<=\w{3})(?:our(?=s?$)|is(?=(?:e[ds]?|ing|ations?)$))"
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_NAMING = ("name", "call", "tabl", "column", "branch", "folder", "directory")  # as stems
_TELLING_PREVIOUS = frozenset((CLAUSE_END, *_NAMING))  # the words after which `_english` reads the next differently
_LONGEST_CHINESE_WORD = 4
_MARKS = str.maketrans({"’": "'", "。": ",", "、": ","})


@lru_cache(maxsize=4096)
def words(text: str) -> Words:
    """The words of `text` in order, without case, inflection or filler. `CLAUSE_END` stands between clauses."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    found = [CLAUSE_END]
    for run in rephrased(text, _PHRASES).split(" "):
        found += _run_words(run, found[-1] if found[-1] in _TELLING_PREVIOUS else "")
    return tuple(found[1:])


def rephrased(text: str, phrases: Iterable[Phrase]) -> str:
    """The text with each phrase replaced. Looking for its pieces first spares most commands compiling the pattern."""
    lowered = text.lower()
    for pieces, pattern, replacement in phrases:
        for piece in pieces:
            if piece in lowered:
                text = re.sub(pattern, replacement, text)
                lowered = text.lower()
                break
    return text


@lru_cache(maxsize=65_536)
def _run_words(run: str, previous: str) -> Words:
    """The words of a stretch without spaces. Most stretches recur, so this is the part that is remembered."""
    if run.isascii() and run.isalpha():
        return tuple(_english(run, previous, ""))
    found = [previous]
    position = 0
    for token in _TOKEN.finditer(run):
        if between := run[position : token.start()].strip():
            found += _other_scripts(between)
        found += _english(token.group(), found[-1], run[token.end() : token.end() + 1])
        position = token.end()
    return (*found[1:], *_other_scripts(run[position:]))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """`word` without a plain English ending. Identifiers and numbers stay as they are."""
    if not word.isalpha() or word in ("https", "has", "was"):
        return word
    if "our" in word or "is" in word:
        word = re.sub(_BRITISH, lambda found: "or" if found.group() == "our" else "iz", word)
    if word[-1] not in "degs":  # most words, which no ending below can match
        return word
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
