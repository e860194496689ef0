"""Dialogue as the model reads it, cut into parts at turn boundaries."""

import re
from collections.abc import Sequence
from itertools import groupby

from memvault.capture.dialogue import Turn
from memvault.capture.sources.pastes import shorten
from memvault.config import Settings
from memvault.text import count_tokens

CONTEXT_TOKENS = 700  # of earlier turns, repeated before each part
SMALL_PART_TOKENS = 3000  # for local models, whose context is small
_PART_TOKENS = 60_000
_TRIVIAL_TURNS = 5
_TRIVIAL_TOKENS = 600
_LONGEST_REPLY = 4000  # characters
_LONGEST_CODE = 300
_MOST_FILES = 12
_CODE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
_OUR_TAGS = re.compile(
    r"<(?=/?(?:user|assistant|tools|new_dialogue|earlier_dialogue|known_memories|handoff_so_far|shell)\b)"
)


def is_trivial(turns: Sequence[Turn]) -> bool:
    """Whether a conversation is too slight to be worth a paid call."""
    said_by_person = sum(turn.role == "user" for turn in turns)
    return said_by_person < _TRIVIAL_TURNS and sum(count_tokens(turn.text) for turn in turns) < _TRIVIAL_TOKENS


def part_tokens(settings: Settings) -> int:
    """How much dialogue goes into one call."""
    return SMALL_PART_TOKENS if settings.extractor == "openai-compatible" else _PART_TOKENS


def render(turns: Sequence[Turn]) -> str:
    """The turns as text for the model."""
    return "\n".join(text for text, _ in groupby(filter(None, map(_rendered, turns))))  # clients log some twice


def size(turns: Sequence[Turn]) -> int:
    """The tokens that these turns cost."""
    return count_tokens(render(turns))


def escape(text: str) -> str:
    """Text that can't pose as another speaker or section."""
    return _OUR_TAGS.sub("&lt;", text)


def split(turns: Sequence[Turn], tokens: int) -> list[list[Turn]]:
    """Parts of about `tokens`. Each ends before one of the person's messages, unless an exchange is itself too long."""
    parts: list[list[Turn]] = [[]]
    sizes: list[int] = []
    for turn in turns:
        part, cost = parts[-1], size([turn])
        if part and sum(sizes) + cost > tokens:
            starts = [at for at, earlier in enumerate((*part, turn)) if earlier.role == "user" and at > len(part) / 2]
            cut = starts[-1] if starts else len(part)
            parts[-1:] = part[:cut], part[cut:]
            sizes = sizes[cut:]
        parts[-1].append(turn)
        sizes.append(cost)
    return parts if turns else []


def context(earlier: Sequence[Turn]) -> list[Turn]:
    """The last earlier turns, so that a "yes" can be read with what it answers."""
    kept: list[Turn] = []
    room = CONTEXT_TOKENS
    for turn in reversed(earlier):
        if not turn.text or turn.kind in ("task", "todos"):
            continue
        cost = count_tokens(turn.text)
        if cost > room and kept:
            break
        end = turn.text if cost <= room else "[…]" + turn.text[-len(turn.text) * room // cost :]
        kept.append(turn._replace(text=end, files=(), errors=()))
        room -= cost
    return kept[::-1]


def _rendered(turn: Turn) -> str:
    text = "" if turn.kind == "task" else turn.text
    if turn.role == "assistant":
        text = shorten(_CODE.sub(lambda code: shorten(code[0], _LONGEST_CODE), text), _LONGEST_REPLY)
    setting = {
        "refusal": f"(refusing the tool call: {turn.about}) ",
        "answer": f"(answering: {turn.about}) ",
        "note": "(a document handed over) ",
        "recap": "(recap) ",
        "todos": "(open tasks)\n",
    }.get(turn.kind, "")
    notes = [f"changed {', '.join(turn.files[:_MOST_FILES])}"] if turn.files else []
    notes += [f"error: {error}" for error in turn.errors]
    lines = [f"<{turn.role}>{escape(setting + text)}</{turn.role}>"] if text else []
    return "\n".join(lines + ([f"<tools>{escape('; '.join(notes))}</tools>"] if notes else []))
