"""A conversation's hand-off as a memory. Its file is the only copy, so a hand edit carries into the next version."""

from collections.abc import Sequence

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.keep import handoffs
from memvault.memory.record import Memory
from memvault.text import has_cjk, one_line

TAG = "handoff"
_LABELS = {
    "goal": ("**Goal:**", "**目标：**"),
    "state": ("**State:**", "**状态：**"),
    "next_steps": ("**Next steps:**", "**下一步：**"),
    "decisions": ("**Decisions:**", "**决定：**"),
    "details": ("**Details:**", "**细节：**"),
}
_TITLES = (f"{handoffs.UNTITLED}: {{}}", "交接：{}")


def title(handoff: Handoff) -> str:
    """The memory's title."""
    return _TITLES[has_cjk(handoff.goal)].format(one_line(handoff.goal, 70)) if handoff.goal else handoffs.UNTITLED


def render(handoff: Handoff) -> str:
    """The memory's body. What is needed first comes first."""
    is_chinese = has_cjk(handoff.goal or handoff.state)
    blocks = []
    for field, labels in _LABELS.items():
        value = getattr(handoff, field)
        if isinstance(value, str):
            lines = [line for line in value.split("\n") if line.strip()]
        else:
            lines = [f"- {item}" for item in value]
        gap = " " if isinstance(value, str) and len(lines) == 1 else "\n"
        if lines:
            blocks.append(labels[is_chinese] + gap + "\n".join(lines))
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


def is_wanted(turns: Sequence[Turn]) -> bool:
    """A document that was handed over is no work to pick up."""
    return any(turn.role == "user" and turn.kind != "note" for turn in turns)
