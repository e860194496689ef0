"""Sort finished work into topics."""

import heapq
import re
from collections import defaultdict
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

    Those left over go under "", a month at a time.
    """
    holders: dict[tuple[int, str], set[int]] = defaultdict(set)
    labels: dict[tuple[int, str], str] = {}
    for at, memory in enumerate(memories):
        for rank, label in _subjects(memory):
            if (key := stem(label.lower())) not in _NO_TOPIC:
                holders[rank, key].add(at)
                labels.setdefault((rank, key), label)
    left = set(range(len(memories)))
    groups: list[tuple[str, set[int]]] = []
    queue = sorted((rank, -len(held), -len(key), key) for (rank, key), held in holders.items())
    while queue:
        rank, count, _, key = heapq.heappop(queue)
        held = holders[rank, key] & left
        if len(held) < (1 if rank == _TAG else 2):
            continue
        if len(held) < -count:  # a larger topic took some of its memories
            heapq.heappush(queue, (rank, -len(held), -len(key), key))
        else:
            groups.append((labels[rank, key], held))
            left -= held
    months = defaultdict(set)
    for at in sorted(left):
        months[memories[at].date[:7]].add(at)
    groups += [("", held) for held in months.values()]
    return [(label, [memories[at] for at in sorted(held)]) for label, held in groups]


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
