"""Words that an edit took out of a memory's text, and the other places from which they could still be published."""

import re
from collections.abc import Sequence
from posixpath import basename, splitext

from memvault.index.terms import is_unspaced, normalise, terms, token_terms, tokens
from memvault.index.vocabulary import ENGLISH_STOPWORDS
from memvault.memory.codec import title_from
from memvault.memory.record import Memory
from memvault.secrets import Scanner
from memvault.text import CJK

_PUBLISHED_KEYS = ("title", "keywords", "tags", "paths", "commands", "errors")
_STOPWORDS = frozenset(ENGLISH_STOPWORDS.split())
_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")


def current_title(memory: Memory, earlier: Sequence[Memory]) -> str:
    """The title, cut again from the text if it was cut from an earlier text that an edit by hand has changed."""
    was_cut = any(old.title == memory.title == title_from(old.body) for old in earlier if old.body != memory.body)
    return (was_cut and set(terms(memory.title)) - set(terms(memory.body)) and title_from(memory.body)) or memory.title


def leftovers(memory: Memory, earlier: Sequence[Memory]) -> str:
    """Where the words are that were edited out of the body, such as `"Walrus" in its title`; empty if nowhere."""
    bodies = {old.body for old in earlier} - {memory.body}
    if not bodies:
        return ""
    removed = {term for body in bodies for term in terms(body) if len(term) > 1} - set(terms(memory.body))
    places = []
    for key in _PUBLISHED_KEYS:
        text = memory.title if key == "title" else " ".join(getattr(memory, key))
        words = [word for token in tokens(normalise(text)) for word in _among(token[0], removed)]
        if words:
            places.append(", ".join(f'"{word}"' for word in dict.fromkeys(words)) + f" in its {key}")
    return " and ".join(places)


def may_show_file_name(memory: Memory, earlier: Sequence[Memory], scanner: Scanner) -> bool:
    """Whether a file's name holds no removed word. A file keeps the name that its first title gave it."""
    stem = normalise(splitext(basename(memory.path))[0]).lower()
    text = normalise(memory.text).lower()
    kept = set(_WORD.findall(text))
    named = _WORD.findall(stem.removesuffix(memory.id))
    lost = [word for word in named if word not in (text if is_unspaced(word) else kept)]
    if lost and stem.endswith(memory.id):
        return False
    was_said = any(word in normalise(old.text).lower() for word in lost for old in earlier)
    return not was_said and not scanner.scan(memory.path)


def _among(token: str, removed: set[str]) -> list[str]:
    """A word if it was removed. In a run of Chinese, the pairs of characters that were."""
    found = [term for term in token_terms(token) if term in removed]
    return found if is_unspaced(token) else [token] * bool(found and token.lower() not in _STOPWORDS)
