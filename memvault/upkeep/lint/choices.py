"""Read a statement as the answer to a question, so that two answers can be compared however they are worded.

"Always use pnpm" and "Dependencies are installed with npm" both answer which package manager, with nothing to narrow
the question. "Tests use SQLite" narrows its question, so it doesn't answer that of "The database is Postgres".
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from memvault.similarity import vocabulary, words

Words = tuple[str, ...]


def _bag(listed: str) -> frozenset[str]:
    return frozenset(word for each in listed.split() for word in words(each))


CLAUSE_END, NOT, BECAUSE, USE = words("; not because use")
# Tools that rule each other out, by one of their names, and the words that only say what such tools are for.
_PURPOSES = {
    "npm": "package manager management manage install dependency node javascript js 包管理器 工具 安装依赖",
    "pip": "package manager management manage install dependency python 包管理器 工具 安装依赖",
    "mysql": "main primary database db data store storage 主数据库 存储",
    "jest": "unit test framework runner run write written 单元测试 框架",
    "pytest": "unit test framework runner run write written 单元测试 框架",
    "react": "frontend ui framework built build written 前端 框架",
    "django": "backend web api framework built build written 后端 框架",
    "webpack": "bundler bundle build tool 打包 构建 工具",
    "maven": "build tool 构建 工具",
    "tab": "indent indentation code 缩进 代码",
    "chinese": "answer reply respond response language 回答 回复",
    "redis": "cache layer 缓存",
    "rest": "api",
    "single": "quote string 引号",
    "aws": "cloud provider deploy host run 部署",
}
_GROUPS = [*map(" ".join, vocabulary.RIVALS), "redis memcached", "rest graphql grpc", "aws gcp azure", "single double"]
_RIVALS = [
    (_bag(group), _bag(about)) for group in _GROUPS for name, about in _PURPOSES.items() if name in group.split()
]
_FILLER = _bag(
    "use is to for with in on as by of must : ; all only now prefer decide project repo everywhere 进行 作为"
)
_MEASURING = _bag("max maximum limit most at set keep version require target character char indent indentation 缩进")
_BEFORE_AMOUNT = _bag("is to at : = python node java go ruby php").union(*(names for names, _ in _RIVALS))
_UNITS = _bag(" ".join(vocabulary.UNITS)) - _FILLER
_OPEN_ENDED = _bag(" ".join(vocabulary.MANY_VALUED - {"test"})) | _bag("and or also may can if when")
_FOR = _bag("for as")
_NUMBER = re.compile(r"v?(\d+(?:\.\d+)*)")
_LONGEST = 16  # words; a longer statement is unlikely to be reworded and keep just the same ones


class Choice(NamedTuple):
    """A question, as the kind of its answers and the words that narrow it, and one statement's answer."""

    question: tuple[object, frozenset[str]]
    answer: str

    def rules_out(self, other: "Choice") -> bool:
        """Whether both can't hold. Version 3 doesn't rule out 3.12."""
        shorter, longer = sorted((f"{self.answer}.", f"{other.answer}."), key=len)
        return self.question == other.question and not longer.startswith(shorter)


def clauses(statement: Words) -> list[Words]:
    """A statement cut at its commas and full stops."""
    return [tuple(clause) for is_end, clause in groupby(statement, CLAUSE_END.__eq__) if not is_end]


def choices(claim: Words) -> list[Choice]:
    """What a statement settles. Clauses that only say what not to do are left out."""
    if len(claim) > _LONGEST:
        return []
    said = tuple(word for clause in clauses(claim) if NOT not in clause for word in clause)
    return [] if _OPEN_ENDED.intersection(said) else [*_among_rivals(said), *_amount(said), *_for_a_purpose(said)]


def _among_rivals(said: Words) -> Iterator[Choice]:
    for names, purpose in _RIVALS:
        if len(named := names.intersection(said)) == 1:
            narrowing = frozenset(word for word in said if not _NUMBER.fullmatch(word)) - names - purpose - _FILLER
            is_subject = said[0] in names and narrowing  # "MySQL needs a restart"
            if not is_subject and len(said) > 1:
                yield Choice((names, narrowing), min(named))


def _amount(said: Words) -> Iterator[Choice]:
    """A number that measures something or is a version. One that labels something ("worker 3") settles nothing."""
    numbers = [(at, match[1]) for at, word in enumerate(said) if (match := _NUMBER.fullmatch(word))]
    if len(numbers) == 1:
        ((at, number),) = numbers
        narrowing = frozenset(said) - {said[at]} - _FILLER - _MEASURING
        is_amount = at and (said[at - 1] in _BEFORE_AMOUNT or _UNITS.intersection(said[at + 1 : at + 2]))
        if is_amount and narrowing and said[0] not in _BEFORE_AMOUNT - _FILLER:  # not "Python 3.12 is quicker"
            yield Choice(("amount", narrowing), number)


def _for_a_purpose(said: Words) -> Iterator[Choice]:
    """Any two names can be rivals in "use NAME for PURPOSE"."""
    if len(said) > 3 and said[0] == USE and said[2] in _FOR and (purpose := frozenset(said[3:]) - _FILLER):
        yield Choice(("purpose", purpose), said[1])
