"""Vaults of any size for the benchmarks, with natural text and a real history."""

import ast
import itertools
import random
import re
import sysconfig
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from memvault.memory import codec
from memvault.memory.record import TYPES, Memory, derived_id
from memvault.secrets import Scanner
from memvault.text.clock import now
from memvault.vault.layout import commit_message
from memvault.vault.repository import Vault

_SPAN_SECONDS = 365 * 86_400
_TYPE_WEIGHTS = (30, 35, 5, 15, 5, 10)


@cache
def sentences() -> list[str]:
    """Some tens of thousands of sentences by many authors: the docstrings of this Python's standard library."""
    found: dict[str, None] = {}
    for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if not {"site-packages", "test", "tests", "encodings"} & set(file.parts):
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                for node in ast.walk(ast.parse(file.read_bytes())):
                    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                        prose = " ".join((ast.get_docstring(node) or "").split())
                        found.update(dict.fromkeys(re.split(r"(?<=\.) (?=[A-Z])", prose)))
    scanner = Scanner()
    return [text for text in found if 30 < len(text) < 250 and text.isprintable() and not scanner.scan(text, True)]


def texts(chance: random.Random) -> Iterator[str]:
    """Notes of two to four sentences, about 35 words."""
    scanner = Scanner()
    while True:
        text = " ".join(chance.choices(sentences(), k=chance.randint(2, 4)))
        if not scanner.scan(f"{text} Checked again.", True):  # two harmless sentences can read as a password
            yield text


def _versions(size: int, chance: random.Random) -> Iterator[tuple[int, Memory]]:
    for number, text in enumerate(itertools.islice(texts(chance), size)):
        seconds = int(time.time() - _SPAN_SECONDS * (1 - number / size))
        earlier = derived_id(f"{size} {chance.randrange(number + 1)}")
        memory = Memory(
            id=derived_id(f"{size} {number}"),
            type=chance.choices(TYPES, _TYPE_WEIGHTS)[0],
            title=codec.title_from(text),
            body=text + (f" See [[{earlier}]]." if number % 4 == 0 else ""),
            tags=tuple(sorted({f"topic-{chance.randrange(40)}" for _ in range(2)})),
            paths=(f"src/module_{chance.randrange(size // 20 + 1)}.py",) if number % 3 == 0 else (),
            supersedes=(earlier,) if number % 10 == 9 else (),
            pinned=number < 3,
            created=now(seconds),
            author=f"Team {number % 8}",
        )
        yield seconds, memory
        if number % 5 == 0:
            yield seconds + 60, memory._replace(body=f"{memory.body} Checked again.", updated=now(seconds + 60))


def fill(vault: Vault, size: int, most_commits: int = 12_000) -> None:
    """Add memories with tags, links, paths and supersede chains, and edit one in five.

    Each change is a commit of its own, up to `most_commits`; beyond that, commits hold several.
    """
    versions = list(_versions(size, random.Random(size)))
    step = -(-len(versions) // most_commits)
    stream = []
    for start in range(0, len(versions), step):
        seconds, first = versions[start]
        message = commit_message(f"Save {first.type}: {first.title}", "cli", [first.id])
        stream.append(f"commit refs/heads/main\ncommitter {first.author} <team@example.com> {seconds} +0000\n")
        stream.append(_data(message) + ("" if start else "from refs/heads/main^0\n"))
        for _, memory in versions[start : start + step]:
            stream.append(f"M 644 inline {codec.file_name(memory)}\n{_data(codec.render(memory))}")
    vault.git.run("fast-import", "--quiet", stdin="".join(stream))
    vault.git.run("reset", "--hard", "--quiet")
    vault.git.run("pack-refs", "--all")


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
