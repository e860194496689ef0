"""What a sentence is about: the words that are left when those of every conversation are taken out."""

from functools import cache, lru_cache

from memvault.index.terms import is_unspaced, normalise, stem, token_terms, tokens
from memvault.index.vocabulary import CHINESE_PARTICLES, ENGLISH_STOPWORDS

_EMPTY_WORDS = """
use using go going let lets dont no never always instead rather decided decide agreed switch stick keep prefer want
like actually make need please yes ok here there now just also one thing stuff way again everywhere forget remember
said change mind back option first second last anymore more longer but work fine
"""
_EMPTY_CHARACTERS = frozenset(
    CHINESE_PARTICLES + "用使改换換不别別吧们們咱以后後决決定统統一样樣么麼啊呢吗嗎好行可因這個為"
)
_EMPTY_PAIRS = frozenset("记住 記住 忘记 忘記 忘掉 算了 永远 永遠 喜欢 喜歡 东西 東西 方案".split())


@lru_cache(maxsize=4096)
def content_words(text: str, empty_characters: frozenset[str] = _EMPTY_CHARACTERS) -> frozenset[str]:
    """The stems, identifiers and pairs of Chinese characters that carry a text's meaning.

    A pair with one of the `empty_characters` is left out: most such pairs straddle two words.
    """
    words: set[str] = set()
    for match in tokens(normalise(text)):
        if is_unspaced(token := match[0]):
            pairs = (term for term in token_terms(token) if len(term) == 2)
            words.update(pair for pair in pairs if empty_characters.isdisjoint(pair) and pair not in _EMPTY_PAIRS)
        else:
            words.update(token_terms(token)[:1])
    return frozenset(words - _empty_stems())


def is_about(text: str, subject: str) -> bool:
    """Whether a text has every content word of a subject. Chinese words may stand apart, as with 的 between."""
    words = content_words(text)
    return all(word in words or (is_unspaced(word) and set(word) <= set(text)) for word in content_words(subject))


def overlap(first: str, second: str) -> float:
    """The share of the shorter text's content words that the other has too."""
    one, other = content_words(first), content_words(second)
    return len(one & other) / max(min(len(one), len(other)), 1)


@cache
def _empty_stems() -> frozenset[str]:
    words = [*_EMPTY_WORDS.split(), *ENGLISH_STOPWORDS.split()]
    return frozenset(term for word in words for term in (stem(word), *token_terms(word)[:1]))
