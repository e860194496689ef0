"""Cut a memory into pieces short enough to embed."""

import re
from collections.abc import Iterator
from itertools import islice

from memvault.memory.record import Memory
from memvault.text import count_tokens
from memvault.text.sentences import pieces

VERSION = 3  # raise it when a memory's chunks change

_CHUNK_TOKENS = 150
_MOST_CHUNKS = 64  # the rest of a longer memory is found by keywords alone
_HEADING_CHARACTERS = 200
# A whole sentence, or a piece of a very long one.
_PART_OF_SENTENCE = r"(?s)[ -~\n]{1,400}\Z|.{1,150}(?:\Z|\s)|.{1,150}"


def chunks(memory: Memory) -> list[str]:
    """Runs of whole sentences, each under the memory's title. Its keywords make one more."""
    title = f"{memory.title[:_HEADING_CHARACTERS]}\n" if memory.text != memory.body else ""
    found = [f"{title}{passage}".strip() for passage in islice(_passages(memory.body), _MOST_CHUNKS)]
    if memory.keywords:
        found.append(f"{memory.title}\n{', '.join(memory.keywords)}"[: 2 * _HEADING_CHARACTERS])
    return found


def _passages(body: str) -> Iterator[str]:
    passage = ""
    for sentence in pieces(body):
        for part in re.findall(_PART_OF_SENTENCE, sentence):
            if passage and count_tokens(passage + part) > _CHUNK_TOKENS:
                yield passage
                passage = ""
            passage += part
    yield passage
