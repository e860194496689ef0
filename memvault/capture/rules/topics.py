"""What a sentence is about: its content words, and the tools in it of which a project picks only one."""

import re
from functools import lru_cache

from memvault.index.terms import is_unspaced, normalise, stem, token_terms, tokens
from memvault.index.vocabulary import CHINESE_PARTICLES, ENGLISH_STOPWORDS

# Each job in English and Chinese, and tools that compete for it. Names that are also common words are left out.
_RIVALS = {
    ("package manager", "包管理器"): "npm pnpm yarn bun",
    ("Python package manager", "包管理器"): "pip poetry uv pipenv conda pdm",
    ("database", "数据库"): "postgres mysql mariadb sqlite mongodb dynamodb cockroachdb",
    ("cache", "缓存"): "redis memcached valkey",
    ("message queue", "消息队列"): "kafka rabbitmq sqs nats pulsar rocketmq",
    ("test framework", "测试框架"): "pytest unittest jest vitest mocha",
    ("browser tests", "端到端测试"): "playwright cypress selenium",
    ("web framework", "后端框架"): "django flask fastapi fastify nestjs",
    ("UI framework", "前端框架"): "react vue svelte angular",
    ("bundler", "打包工具"): "vite webpack esbuild rollup",
    ("build tool", "构建工具"): "maven gradle bazel",
    ("linter", "代码检查"): "ruff flake8 pylint eslint biome",
    ("indentation", "缩进"): "tabs spaces",
    ("API style", "接口风格"): "graphql grpc trpc",
    ("cloud", "云平台"): "aws gcp azure",
    ("payment provider", "支付"): "stripe paypal adyen braintree",
}
_JOBS = {name: job for job, names in _RIVALS.items() for name in names.split()}
_ALIASES = {"postgresql": "postgres", "mongo": "mongodb"}
_NAME = re.compile(r"[a-z][a-z0-9]*")
_EMPTY_WORDS = (
    "use using go going let lets don't dont do not no never always instead rather decided decide agreed switch "
    "stick keep "
    "prefer want like actually make need please yes ok here there now just also one thing stuff way it's that's again "
    "everywhere forget remember said change mind back option first second last anymore more longer but work fine"
)
_EMPTY_CHARACTERS = frozenset(CHINESE_PARTICLES + "用使改换不别吧们咱以后决定统一样么啊呢吗好行可因")
_EMPTY_PAIRS = frozenset(["记住", "忘记", "忘掉", "算了", "永远", "喜欢", "东西", "方案"])


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """The stems, identifiers and pairs of Chinese characters that carry a text's meaning."""
    words: set[str] = set()
    for match in tokens(normalise(text)):
        token = match[0]
        if is_unspaced(token):
            pairs = (term for term in token_terms(token) if len(term) == 2)
            words.update(pair for pair in pairs if _EMPTY_CHARACTERS.isdisjoint(pair) and pair not in _EMPTY_PAIRS)
        else:
            words.update(token_terms(_ALIASES.get(token.lower(), token))[:1])
    return frozenset(words - _empty_stems())


def tools(text: str) -> dict[str, tuple[str, str]]:
    """The competing tools that a text names, each with its job."""
    names = (_ALIASES.get(name, name) for name in _NAME.findall(text.lower()))
    return {name: _JOBS[name] for name in names if name in _JOBS}


def keywords(text: str) -> tuple[str, ...]:
    """Words that someone would search for and the text lacks: "database" for a text about Postgres."""
    jobs = (word for job in tools(text).values() for word in job)
    return tuple(word for word in dict.fromkeys(jobs) if word.lower() not in text.lower())


@lru_cache(maxsize=1)
def _empty_stems() -> frozenset[str]:
    words = [*_EMPTY_WORDS.split(), *ENGLISH_STOPWORDS.split()]
    return frozenset(term for word in words for term in (stem(word), *token_terms(word)[:1]))
