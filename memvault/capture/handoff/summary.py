"""The hand-off that can be put together without a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from memvault.capture.candidates import Handoff
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import is_relative
from memvault.capture.wording import is_list_item, is_question, plain
from memvault.memory.record import Memory
from memvault.text import one_line
from memvault.text.sentences import sentences

_LINE = 200
_ANSWER = 400
_MOST_ITEMS = 6
_MOST_FILES = 10
_FULL_ANSWER = 120  # bytes; a shorter one, such as "Pushed.", follows the answer before it
_LONGEST_COURTESY = 300  # bytes of an answer to thanks or a goodbye
_LEADS_TO_A_CALL = (":", "：")
_FILES_LABEL = ("Files changed: ", "改动的文件：", "改動的檔案：")
_STATE = ("Last request: {}\nLast answer: {}", "最后的请求：{}\n最后的回答：{}", "最後的請求：{}\n最後的回答：{}")
_UNANSWERED = ("none yet", "尚未回答", "尚未回答")
_WORD = re.compile(r"[A-Za-z0-9][^\s\u3000-\uffff]*|[\u3040-\ud7af]{1,2}|\w+")  # two Chinese characters count as one
_COURTESY = re.compile(
    r"\b(?:thanks?|thx|ty|cheers|bye|good ?night|that'?s (?:all|it)|for (?:today|now)|lgtm|looks good)\b"
    r"|[谢謝]|辛苦|再[见見]|晚安|先到|收工|就[这這][样樣]",
    re.IGNORECASE,
)
_NEXT_STEP = re.compile(
    r"(?:(?:the )?next steps?(?: (?:is|are)(?: to)?|:|\Z)|next(?: up)?:|remaining(?: work)?:|still to do:|todo:"
    r"|(?:下一步|接下[来來]|[后後][续續]步[骤驟]|待[办辦])(?:是|需要|要)?[：:，]?)\s*(.*)",
    re.IGNORECASE,
)


def summarise(known: Handoff, turns: Sequence[Turn], saved: Sequence[Memory], language: int) -> Handoff:
    """The `known` hand-off after these turns, which gave the `saved` memories. It is empty until something is asked."""
    turns = _without_farewell(turns)
    requests = list(filter(_is_request, turns))
    goal = known.goal or _goal(requests)
    if not goal:
        return Handoff()
    lines: dict[str, list[str]] = {"decision": [], "detail": [], "todo": []}
    for memory in saved:
        group = {"decision": "decision", "preference": "decision", "todo": "todo"}.get(memory.type, "detail")
        lines[group].append(_line(memory.body))
    request, answers = _last_exchanges(turns) if requests else (None, [])
    next_steps = _next_steps(turns, answers) if answers or not known.next_steps else known.next_steps
    return Handoff(
        goal=goal,
        decisions=_latest([*known.decisions, *lines["decision"]]),
        details=_details([*known.details, *lines["detail"]], turns, language),
        state=_state(request, answers, language) if request else known.state,
        next_steps=tuple(dict.fromkeys([*lines["todo"], *next_steps]))[:_MOST_ITEMS],
    )


def _is_request(turn: Turn) -> bool:
    return turn.role == "user" and turn.kind != "note" and bool(turn.words)


def _says_little(words: str) -> bool:
    """Whether a message, such as "continue" or "great, thanks", tells a later reader nothing."""
    count = len(_WORD.findall(words[:_LINE]))
    return count < 3 or (count < 9 and _COURTESY.search(words[:_LINE]) is not None)


def _without_farewell(turns: Sequence[Turn]) -> Sequence[Turn]:
    """The turns without closing exchanges in which nothing was asked, done or explained."""
    end = len(turns)
    for start in reversed([at for at, turn in enumerate(turns) if _is_request(turn)][1:]):
        rest = turns[start + 1 : end]
        has_result = any(turn.files or turn.steps or len(turn.text.encode()) > _LONGEST_COURTESY for turn in rest)
        if has_result or not _says_little(turns[start].words):
            break
        end = start
    return turns[:end]


def _goal(requests: Sequence[Turn]) -> str:
    """The first message that says something, as "hi" and "continue" don't."""
    openings = []
    for turn in requests:
        heading = next((line for line in turn.text.splitlines() if "# " in line[:12]), "")
        openings.append(f"{turn.words.partition(chr(10))[0]} {heading.partition('# ')[2]}" if heading else turn.words)
    telling = (words for words in openings if words.startswith("/") or not _says_little(words))
    brief = (words for words in openings if len(_WORD.findall(words)) > 1 and not _COURTESY.search(words))
    return _line(next(telling, "") or next(brief, ""))


def _details(lines: list[str], turns: Sequence[Turn], language: int) -> tuple[str, ...]:
    label = _FILES_LABEL[language]
    listed = [path for line in lines if line.startswith(label) for path in line.removeprefix(label).split(", ")]
    changed = [path for turn in turns for path in turn.files if is_relative(path)]
    files = _latest([*listed, *changed], _MOST_FILES)
    others = _latest(line for line in lines if not line.startswith(label))
    return (*others, label + ", ".join(files)) if files else others


def _last_exchanges(turns: Sequence[Turn]) -> tuple[Turn, list[str]]:
    """The last request that says something, and the last answers since then that together say something too."""
    starts = [at for at, turn in enumerate(turns) if _is_request(turn)]
    telling = (at for at in reversed(starts) if turns[at].kind == "prompt" and not _says_little(turns[at].words))
    first = next(telling, starts[-1])
    answers: list[str] = []
    for start, end in reversed(list(pairwise([*starts[starts.index(first) :], len(turns)]))):
        if len("".join(answers).encode()) < _FULL_ANSWER:
            said = [turn.text for turn in turns[start:end] if turn.kind in ("reply", "recap")]
            answers[:0] = ([text for text in said if not text.endswith(_LEADS_TO_A_CALL)] or said)[-1:]
    return turns[first], answers


def _state(request: Turn, answers: Sequence[str], language: int) -> str:
    prose = (" ".join(map(plain, sentences(answer[: 4 * _ANSWER]))) for answer in answers)
    told = " ".join(one_line(text, _ANSWER) for text in prose).strip()
    return _STATE[language].format(_line(f"{request.about} {request.words}"), told or _UNANSWERED[language])


def _next_steps(turns: Sequence[Turn], answers: Sequence[str]) -> list[str]:
    """The agent's open tasks, and what its last answers say comes next."""
    task_list = next((turn.text for turn in reversed(turns) if turn.kind == "todos"), "")
    return [*task_list.splitlines(), *(step for answer in answers for step in _announced(answer))]


def _announced(answer: str) -> Iterator[str]:
    in_list = False
    for sentence in sentences(answer):
        claim = plain(sentence[:_ANSWER])
        if step := _NEXT_STEP.match(claim):
            in_list = not step[1]
            if step[1] and not is_question(step[1]):
                yield _line(step[1])
        elif in_list and is_list_item(sentence) and not sentence.startswith("#"):
            yield _line(claim)
        else:
            in_list = False


def _line(text: str) -> str:
    return one_line(text, _LINE)


def _latest(lines: Iterable[str], count: int = _MOST_ITEMS) -> tuple[str, ...]:
    """The last few distinct lines, in the order of their last mention."""
    return tuple(reversed(list(dict.fromkeys(reversed(list(lines))))[:count]))
