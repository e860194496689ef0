"""Cut a memory into pieces short enough to embed."""

import re
from collections.abc import Iterator

from memvault.memory.record import Memory
from memvault.text import count_tokens

VERSION = 2  # raise it when a memory's chunks change

_CHUNK_TOKENS = 150
_MOST_CHUNKS = 64  # the rest of a longer memory is found by keywords alone
_HEADING_CHARACTERS = 200
_SENTENCE = r"(?s)(?:[ -~]{1,400}?|.{1,150}?)(?:[.!?]\s+|[。！？；]|\n+|$)|.{1,150}\s|.{1,150}"


def chunks(memory: Memory) -> list[str]:
    """Runs of whole sentences, each under the memory's title. Its keywords make one more."""
    title = f"{memory.title[:_HEADING_CHARACTERS]}\n" if memory.text != memory.body else ""
    found = [f"{title}{piece}".strip() for piece, _ in zip(_pieces(memory.body), range(_MOST_CHUNKS), strict=False)]
    if memory.keywords:
        found.append(f"{memory.title}\n{', '.join(memory.keywords)}"[: 2 * _HEADING_CHARACTERS])
    return found


def _pieces(body: str) -> Iterator[str]:
    piece = ""
    for sentence in re.finditer(_SENTENCE, body):
        if piece and count_tokens(piece + sentence[0]) > _CHUNK_TOKENS:
            yield piece
            piece = ""
        piece += sentence[0]
    yield piece
