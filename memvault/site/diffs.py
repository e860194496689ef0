"""Word diffs between versions of a memory, and the rule that keeps removed text off a published site.

No scanner can tell that a name was edited out for privacy. So an old version shows only the passages that the memory
still has today and corrections that can name nobody, such as Tuesday to Friday, with a gap for each other one.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from markupsafe import Markup, escape

from memvault.text import CJK
from memvault.text.similarity import shared_ends

GAP = "\ue000"
_CONTEXT_WORDS = 12
_MOST_COMPARED = 2_000  # words; the comparison is quadratic at worst
_SHORTEST_PASSAGE = 4  # characters; shorter matches are chance, and together could spell a removed name

_WORD = re.compile(rf"(?:[^\W{CJK}]+(?:[-.,:/'’][^\W{CJK}]+)*|\S)\s*")
_UNIT = r"(%|x|ms|[smhd]|[kmgt]i?b|[ap]m|(second|minute|hour|day|week|month|year)s?|毫?秒|分钟|小时|[天周年]|个月)"
_NUMERAL = r"one|two|three|four|five|six|seven|eight|nine|ten|[一二两三四五六七八九十]"
_NUMBER = rf"(v?\d{{1,3}}(\.\d{{1,3}}){{0,2}}|\d\d?:\d\d|{_NUMERAL})"
_SLIGHT = re.compile(
    r"a|[Tt]he|is|are|was|no|not|never|always|only|must|should|can|cannot|and|or|before|after"
    r"|[不没的了.,;:，。；：、`*-]"
)
_KINDS = [  # each is matched against lower-case words, joined without spaces
    re.compile(kind)
    for kind in (
        rf"{_NUMBER}{_UNIT}?|{_UNIT}|once|twice|hourly|daily|nightly|weekly|monthly|yearly",
        r"(mon|tues|wednes|thurs|fri|satur|sun)days?",
        r"true|false|yes|no|on|off|enabled|disabled|required|optional|allowed|forbidden",
    )
]
GAP_HTML = Markup('<i class="mv-withheld">removed text</i>')

# Whether a stretch is the same in both texts, with its words in the old one and in the new.
Span = tuple[bool, list[str], list[str]]


def surviving(old: str, current: str, keep_corrections: bool) -> str:
    """`old` with a GAP for all that `current` lacks, or with `keep_corrections` for all but the harmless."""
    kept = []
    for same, before, after in _spans(old, current):
        if same or (keep_corrections and _is_correction(before, after)):
            kept += before
        elif before:
            kept += [GAP, before[-1][len(before[-1].rstrip()) :]]
    return "".join(kept)


def diff_html(old: str, new: str) -> Markup:
    """What changed, amid a little context. It is empty if nothing did."""
    spans = list(_spans(old, new))
    if all(same for same, _, _ in spans):
        return Markup()
    pieces = []
    for position, (same, before, after) in enumerate(spans):
        if same:
            head = _CONTEXT_WORDS if position else 0
            tail = _CONTEXT_WORDS if position < len(spans) - 1 else 0
            is_long = len(after) > head + tail + _CONTEXT_WORDS // 2
            pieces.append(escape("".join([*after[:head], "… ", *after[len(after) - tail :]] if is_long else after)))
        else:
            pieces += [_wrapped(tag, "".join(words)) for tag, words in (("del", before), ("ins", after)) if words]
    gap_alone = Markup("<del>{}</del>").format(GAP)
    return Markup().join(pieces).replace(gap_alone, GAP).replace(GAP, GAP_HTML)


def _is_correction(before: list[str], after: list[str]) -> bool:
    """Whether a value became another of its kind, a small word went, or only the case and spacing changed."""
    old, new = ("".join(map(str.rstrip, words)).casefold() for words in (before, after))
    if old == new or (len(before) <= 3 and all(_SLIGHT.fullmatch(word.rstrip()) for word in before)):
        return True
    return any(kind.fullmatch(old) and kind.fullmatch(new) for kind in _KINDS)


def _wrapped(tag: str, text: str) -> Markup:
    words = text.rstrip()
    return Markup("<{0}>{1}</{0}>{2}").format(tag, words, text[len(words) :])


def _spans(old: str, new: str) -> Iterator[Span]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    old_at = new_at = 0
    for old_start, new_start, size in _matches([word.rstrip() for word in before], [word.rstrip() for word in after]):
        if (old_at, new_at) != (old_start, new_start):
            yield False, before[old_at:old_start], after[new_at:new_start]
        old_at, new_at = old_start + size, new_start + size
        if size:
            yield True, before[old_start:old_at], after[new_start:new_at]


def _matches(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int]]:
    """Where each shared passage starts in both lists, and its length. The last one ends both, and may be empty."""
    head, tail = shared_ends(before, after)
    old_middle, new_middle = before[head : len(before) - tail], after[head : len(after) - tail]
    yield 0, 0, head
    if max(len(old_middle), len(new_middle)) <= _MOST_COMPARED:
        for old_start, new_start, size in SequenceMatcher(None, old_middle, new_middle).get_matching_blocks():
            if sum(map(len, old_middle[old_start : old_start + size])) >= _SHORTEST_PASSAGE:
                yield head + old_start, head + new_start, size
    yield len(before) - tail, len(after) - tail, tail
