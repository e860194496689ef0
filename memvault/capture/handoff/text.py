"""A conversation's hand-off as a memory. Its file is the only copy, so a hand edit carries into the next version."""

from collections.abc import Sequence

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.capture.wording import ENGLISH, is_chinese, language_of_text
from memvault.memory.record import Memory
from memvault.text import one_line
from memvault.vault.curation import handoffs

TAG = "handoff"
_LABELS = {
    "goal": ("**Goal:**", "**目标：**", "**目標：**"),
    "state": ("**State:**", "**状态：**", "**狀態：**"),
    "next_steps": ("**Next steps:**", "**下一步：**", "**下一步：**"),
    "decisions": ("**Decisions:**", "**决定：**", "**決定：**"),
    "details": ("**Details:**", "**细节：**", "**細節：**"),
}
_TITLES = (f"{handoffs.UNTITLED}: {{}}", "交接：{}", "交接：{}")


def language_of(turns: Sequence[Turn]) -> int:
    """The labels that suit what the person writes. Those who write Chinese also type English commands and names."""
    said = [words for turn in turns if turn.kind in ("prompt", "mid-turn") and (words := turn.words)]
    chinese = list(filter(is_chinese, said))
    mostly = [words for words in chinese if 6 * len(words.encode("ascii", errors="ignore")) <= 5 * len(words)]
    return language_of_text("".join(chinese)) if 3 * len(mostly) > len(said) else ENGLISH


def title(handoff: Handoff, language: int) -> str:
    """The memory's title."""
    return _TITLES[language].format(one_line(handoff.goal, 70)) if handoff.goal else handoffs.UNTITLED


def render(handoff: Handoff, language: int) -> str:
    """The memory's body. What is needed first comes first."""
    blocks = []
    for field, labels in _LABELS.items():
        value = getattr(handoff, field)
        if isinstance(value, str):
            lines = [line for line in value.split("\n") if line.strip()]
        else:
            lines = [f"- {item}" for item in value]
        gap = " " if isinstance(value, str) and len(lines) == 1 else "\n"
        if lines:
            blocks.append(labels[language] + gap + "\n".join(lines))
    return "\n\n".join(blocks)


def parse(memory: Memory) -> Handoff:
    """The inverse of `render`. Text under no label counts as details."""
    found: dict[str, list[str]] = {field: [] for field in _LABELS}
    for block in memory.body.split("\n\n"):
        opening = ((field, label) for field, labels in _LABELS.items() for label in labels if block.startswith(label))
        field, label = next(opening, ("details", ""))
        found[field] += [line.strip().removeprefix("- ") for line in block.removeprefix(label).strip().splitlines()]
    decisions, details, next_steps = (tuple(found[field]) for field in ("decisions", "details", "next_steps"))
    return Handoff(" ".join(found["goal"]), decisions, details, "\n".join(found["state"]), next_steps)
