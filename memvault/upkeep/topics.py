"""Sort finished work into topics."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from memvault.index.terms import is_unspaced, stem, tokens
from memvault.index.vocabulary import CHINESE_PARTICLES, ENGLISH_STOPWORDS
from memvault.memory.record import Memory

_WORK_WORDS = """
add added fix fixed update updated remove removed finish finished work worked working make write check use new next todo
hand-off handoff summary session conversation digest main master trunk develop head goal
change implement create run look help need want try get follow plan file code issue error problem
"""
_CHINESE_FILLER = re.compile(f"修复|添加|更新|完成|实现|删除|交接|总结|问题|处理|增加|修改|[{CHINESE_PARTICLES}]")
_CHINESE_LENGTHS = range(2, 7)
_NO_TOPIC = frozenset(map(stem, (ENGLISH_STOPWORDS + _WORK_WORDS).split()))
_TAG, _BRANCH, _WORD = range(3)  # from the most telling


def by_topic(memories: Sequence[Memory]) -> list[tuple[str, list[Memory]]]:
    """Each memory under one topic: a tag, or else a branch or a word of its title that it shares with another.

    Of several, the one that most memories have is taken. Those left over go under "", a month at a time.
    """
    subjects = [{(rank, stem(label.lower())): label for rank, label in _subjects(memory)} for memory in memories]
    holders = Counter(subject for own in subjects for subject in own if subject[1] not in _NO_TOPIC)
    order = sorted(holders, key=lambda subject: (subject[0], -holders[subject], -len(subject[1]), subject[1]))
    places = {subject: place for place, subject in enumerate(order) if subject[0] == _TAG or holders[subject] > 1}
    chosen = [min(filter(places.__contains__, own), key=places.__getitem__, default=None) for own in subjects]
    sizes = Counter(chosen)
    topics: dict[object, tuple[str, list[Memory]]] = {}
    for memory, own, subject in zip(memories, subjects, chosen, strict=True):
        if subject and (subject[0] == _TAG or sizes[subject] > 1):
            topics.setdefault(subject, (own[subject], []))[1].append(memory)
        else:
            topics.setdefault(memory.date[:7], ("", []))[1].append(memory)
    return sorted(topics.values(), key=lambda topic: (not topic[0], -len(topic[1])))


def _subjects(memory: Memory) -> Iterator[tuple[int, str]]:
    yield from ((_TAG, tag) for tag in memory.tags)
    if branch := memory.source.get("branch"):
        yield _BRANCH, str(branch)
    for token in (match[0] for match in tokens(memory.title)):
        if is_unspaced(token):
            # Words aren't marked, so every stretch is tried, and the longest that titles share names the topic.
            for run, size in product(_CHINESE_FILLER.split(token), _CHINESE_LENGTHS):
                yield from ((_WORD, run[at : at + size]) for at in range(len(run) - size + 1))
        elif len(token) > 2 and not token[0].isdigit():
            yield _WORD, token
