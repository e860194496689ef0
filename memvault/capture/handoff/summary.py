"""The hand-off that can be put together without a model."""

import re
from collections.abc import Iterable, Iterator, Sequence

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.memory.record import Memory
from memvault.text import count_tokens, has_cjk, one_line
from memvault.text.sentences import sentences

_LINE = 200
_ANSWER = 400
_MOST_ITEMS = 6
_MOST_FILES = 10
_FILES_LABEL = ("Files changed: ", "改动的文件：")
_STATE = ("Last request: {}\nLast answer: {}", "最后的请求：{}\n最后的回答：{}")
_UNANSWERED = ("none yet", "尚未回答")
_LIST_ITEM = re.compile(r"(?:[-*•+]|\d+[.)、])\s+(?:\[.\] )?")
_MARKUP = re.compile(r"\*\*|\A#+ ")
_NEXT_STEP = re.compile(
    r"(?:(?:the )?next steps?(?: (?:is|are)(?: to)?|:|\Z)|next(?: up)?:|remaining(?: work)?:|still to do:|todo:"
    r"|(?:下一步|接下[来來]|[后後][续續]步[骤驟]|待[办辦])(?:是|需要|要)?[：:，]?)\s*(.*)",
    re.IGNORECASE,
)


def summarise(previous: Handoff | None, turns: Sequence[Turn], saved: Sequence[Memory]) -> Handoff | None:
    """The hand-off after these turns, which gave the `saved` memories. There is none until something was asked."""
    requests = [turn for turn in turns if turn.role == "user" and turn.kind != "note" and turn.words]
    known = previous or Handoff()
    goal = known.goal or _goal(requests)
    if not goal:
        return None
    language = int(has_cjk(goal))
    lines: dict[str, list[str]] = {"decision": [], "detail": [], "todo": []}
    for memory in saved:
        group = {"decision": "decision", "preference": "decision", "todo": "todo"}.get(memory.type, "detail")
        lines[group].append(_line(memory.body))
    return Handoff(
        goal=goal,
        decisions=_latest([*known.decisions, *lines["decision"]]),
        details=_details([*known.details, *lines["detail"]], turns, language),
        state=_state(requests[-1], turns, language) if requests else known.state,
        next_steps=tuple(dict.fromkeys([*lines["todo"], *_next_steps(turns, known)]))[:_MOST_ITEMS],
    )


def _goal(requests: Sequence[Turn]) -> str:
    """The first message that says something, as "hi" and "continue" don't."""
    for turn in requests:
        heading = next((line for line in turn.text.splitlines() if "# " in line[:12]), "")
        words = f"{turn.words.partition(chr(10))[0]} {heading.partition('# ')[2]}" if heading else turn.words
        if count_tokens(words) > 3:
            return _line(words)
    return ""


def _details(lines: list[str], turns: Sequence[Turn], language: int) -> tuple[str, ...]:
    label = _FILES_LABEL[language]
    listed = [path for line in lines if line.startswith(label) for path in line.removeprefix(label).split(", ")]
    changed = [path for turn in turns for path in turn.files if not _is_outside(path)]
    files = _latest([*listed, *changed], _MOST_FILES)
    others = _latest(line for line in lines if not line.startswith(label))
    return (*others, label + ", ".join(files)) if files else others


def _is_outside(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:2] == ":"


def _state(request: Turn, turns: Sequence[Turn], language: int) -> str:
    since = turns[max(position for position, turn in enumerate(turns) if turn is request) + 1 :]
    answer = next((turn for turn in reversed(since) if turn.kind in ("reply", "recap")), None)
    told = " ".join(map(_plain, sentences(answer.text[: 4 * _ANSWER]))) if answer else _UNANSWERED[language]
    return _STATE[language].format(_line(f"{request.about} {request.words}"), one_line(told, _ANSWER))


def _next_steps(turns: Sequence[Turn], known: Handoff) -> list[str]:
    """The agent's open tasks, and what its last answer says comes next."""
    task_list = next((turn for turn in reversed(turns) if turn.kind == "todos"), None)
    answer = next((turn for turn in reversed(turns) if turn.kind in ("reply", "recap")), None)
    if task_list is None and answer is None:
        return list(known.next_steps)
    return [*(task_list.text.splitlines() if task_list else ()), *(_announced(answer.text) if answer else ())]


def _announced(answer: str) -> Iterator[str]:
    in_list = False
    for sentence in sentences(answer):
        claim = _plain(sentence[:_ANSWER])
        if step := _NEXT_STEP.match(claim):
            in_list = not step[1]
            if step[1] and not claim.endswith(("?", "？")):
                yield _line(step[1])
        elif in_list and _LIST_ITEM.match(sentence):
            yield _line(claim)
        else:
            in_list = False


def _plain(sentence: str) -> str:
    item = _LIST_ITEM.match(sentence)
    return _MARKUP.sub("", sentence[item.end() :] if item else sentence).strip()


def _line(text: str) -> str:
    return one_line(text, _LINE)


def _latest(lines: Iterable[str], count: int = _MOST_ITEMS) -> tuple[str, ...]:
    """The last few distinct lines, in the order of their last mention."""
    return tuple(reversed(list(dict.fromkeys(reversed(list(lines))))[:count]))
