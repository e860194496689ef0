"""Dialogue as the model reads it, cut into parts at turn boundaries."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from memvault.capture.dialogue import ShellStep, Turn
from memvault.capture.sources.pastes import shorten
from memvault.llm.backend import is_local
from memvault.system.config import Settings
from memvault.text import count_tokens, one_line
from memvault.text.commands import simple_commands, start_of
from memvault.text.markdown import with_code_blocks

CONTEXT_TOKENS = 700  # of earlier turns, repeated before each part
SMALL_PART_TOKENS = 3000  # for local models, whose context is small
_HOSTED_PART_TOKENS = 16_000  # with the instructions and the reply, fits a context of 32,000
_PART_TOKENS = 60_000
_TRIVIAL_TURNS = 5
_TRIVIAL_TOKENS = 600
_LONGEST_REPLY = 4000  # characters
_LONGEST_CODE = 300
_LONGEST_COMMAND = 160
_STEPS_AFTER_FAILURE = 3
_MOST_NAMED = 12
_OUR_TAGS = re.compile(
    r"<(?=/?(?:user|assistant|commit|tools|(?:new|earlier)_dialogue|known_memories|handoff_so_far|shell|repeated)\b)"
)


def is_trivial(turns: Sequence[Turn]) -> bool:
    """Whether a conversation is too slight to be worth a paid call."""
    said_by_person = sum(turn.role == "user" for turn in turns)
    return said_by_person < _TRIVIAL_TURNS and sum(count_tokens(turn.text) for turn in turns) < _TRIVIAL_TOKENS


def part_tokens(settings: Settings) -> int:
    """How much dialogue goes into one call."""
    if settings.extractor != "openai-compatible":
        return _PART_TOKENS
    return SMALL_PART_TOKENS if is_local(settings.base_url) else _HOSTED_PART_TOKENS


def render(turns: Sequence[Turn]) -> str:
    """The turns as text for the model."""
    passages = (passage for passage, _ in groupby(_passages(turns)))  # clients log some twice
    blocks = []
    for tag, run in groupby(passages, itemgetter(0)):
        texts = [escape(text) for _, text in run]
        blocks += [f"<{tag}>{text}</{tag}>" for text in (texts if tag in ("user", "commit") else ["\n".join(texts)])]
    return "\n".join(blocks)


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
        kept.append(turn._replace(text=end, files=(), errors=(), steps=()))
        room -= cost
    return kept[::-1]


def _passages(turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """Each thing said or done, with the tag that it is shown under."""
    actions = _Actions()
    for turn in turns:
        if text := _said(turn):
            yield "commit" if turn.kind == "commit" else turn.role, text
        yield from (("tools", note) for note in actions.notes(turn))


def _said(turn: Turn) -> str:
    text = "" if turn.kind == "task" else turn.text
    if turn.role == "assistant":
        text = shorten(with_code_blocks(text, lambda code: shorten(code, _LONGEST_CODE)), _LONGEST_REPLY)
    setting = {
        "refusal": f"(refusing the tool call: {turn.about}) ",
        "answer": f"(answering: {turn.about}) ",
        "note": "(a document handed over) ",
        "commit": "" if turn.about == "commit" else f"({turn.about}) ",
        "recap": "(recap) ",
        "todos": "(open tasks)\n",
    }.get(turn.kind, "")
    return setting + text if text else ""


class _Actions:
    """Notes on what the agent did. A failure and the steps after it are spelled out; all else is named once."""

    def __init__(self) -> None:
        self._named: set[str] = set()
        self._failed: set[str] = set()  # the starts of the commands in the last step that failed
        self._steps_to_show = 0

    def notes(self, turn: Turn) -> Iterator[str]:
        ran: list[str] = []
        for step in turn.steps:
            starts = [start_of(words) for words in simple_commands(step.command)]
            if step.error or self._steps_to_show:
                yield self._spelled_out(step, starts)
            else:
                ran += (start for start in starts if " " in start)
        told = {step.error for step in turn.steps}
        yield from (f"failed: {error}" for error in turn.errors if error not in told)
        for verb, names in (("ran", ran), ("changed", turn.files)):
            if new := [name for name in dict.fromkeys(names) if name not in self._named][:_MOST_NAMED]:
                self._named.update(new)
                yield f"{verb} {', '.join(new)}"

    def _spelled_out(self, step: ShellStep, starts: Sequence[str]) -> str:
        edited = f"(after changing {', '.join(step.edited[:3])}) " if step.edited and self._steps_to_show else ""
        if step.error:
            self._failed, self._steps_to_show = set(starts), _STEPS_AFTER_FAILURE
        else:
            self._steps_to_show = 0 if self._failed <= set(starts) else self._steps_to_show - 1
        outcome = f"\nfailed: {step.error}" if step.error else ""
        return f"{edited}$ {one_line(step.command, _LONGEST_COMMAND)}{outcome}"
