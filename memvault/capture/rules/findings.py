"""What the agent concluded in an exchange: a cause, a changed behaviour, a place, work left open, the project's checks.

The agent's words may come from a tool or a web page, so they only ever become facts, gotchas and to-dos.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues, signs
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    bare,
    candidate,
    cue,
    is_list_item,
    is_question,
    joined,
    sentences,
    span,
    with_task,
)
from memvault.capture.rules.topics import content_words
from memvault.text import has_cjk

_DISCOVERY = cue(
    r"\b(?:cause|culprit|bug|problem|issue|reason|gotcha|caveat|pitfall|catch)(?: (?:here )?(?:is|was)\b(?! not|"
    r" still| fixed)|:)",
    r"\b(?:root cause|caused by|turn(?:s|ed) out|found (?:it|the)|that explains|failing because|failed because)\b",
    r"原因|根因|根源|问题(?:出?在|是)|找到了|查到了|定位到|有个坑|是(?:由于|因为)",
)
_SETTLED = cue(r"\broot cause\b|根本原因|根因|根源")
_FIX = cue(
    r"\A(?:the )?(?:fix|solution|workaround)\b|\A(?:i(?:'ve| have)? )?(?:\w{2,}ed|set|made|put)\b(?! (?:it|by)\b\W*\Z)|"
    r"\bnow \w+s\b|\b(?:i|is|are) now \w|\bi(?:'ve| have)?(?: also)? (?:\w{2,}ed|set)\b",
    r"\A(?:修复|解决)|已经?[^，。]{0,24}[改加换设修]|改[成为用]|加[上了]",
)
_OWN_SLIP = cue(
    r"\bi (?:had |'d )?(?:forgot|missed|passed|left|used|wrote|introduced|mis\w+|accidentally|broke)\b|"
    r"\bmy (?:mistake|bad|change|edit|earlier|previous|last)\b|\btypo\b|\byou(?:'re|r| have| are| \w+ed)\b",
    r"我(?:刚才|之前)?(?:漏|忘|写错|的错)|拼写|笔误|[拼写打]错",
)
_CAUSE_WEIGHTS = {
    _DISCOVERY: 1.5,
    _SETTLED: 1.5,
    signs.CAUSAL: 1,
    signs.SURPRISE: 1,
    signs.TIMELESS: 1,
    signs.NAME: 1,
    signs.PRODUCT: 0.5,
    _OWN_SLIP: -2,
}
_ENOUGH = 4.5
_SHORT_REPLY = 700  # a longer one is a report or a discussion, and shows many signs by chance
_BEHAVIOUR = cue(
    r"\A(?:changed|switched)\b.+\b(?:instead of|rather than|by default)\b",
    r"\bnow\b.+\b(?:instead of|rather than|by default|no longer)\b|\bnow defaults to\b",
    r"\A(?:now `[^`]+`|`[^`]+` now) (?!pass|show|ha|work|look|compil|build)\w+s\b",
    r"现在.{2,60}(?:而不是|不再|默认)",
)
_TRAP = cue(
    r"\A(?:one |a |the )?(?:gotcha|caveat|pitfall|catch|lesson(?: learned)?|known (?:issue|limitation))\s*:",
    r"(?:doesn't|does not|don't|do not) (?:provide|support|expose|honou?r)\b.*`|\bwork.?around\b.*`|\bsilently \w+s\b",
    r"\A(?:the )?(?:fix|solution)(?: is| was|:).*\b(?:instead of|rather than|because|so)\b",
    r"\A(?:\w+: )?`[^`]+`[^.]+ but (?:doesn't|didn't|does not|did not|never)\b",
    r"\b(?:failed|was failing|were failing|broke|crashed|hung) because\b",
    r"\A(?:有个坑|坑点|已知问题)[：:]|不支持.*`",
)
_LOCATION = cue(r"\A(?!it\b|th(?:at|is|ey)\b)[\w -]{3,40} (?:go(?:es)?|lives?|belongs?) (?:in|under) `?[\w.-]+/\S*\Z")
_NARRATION = cue(
    r"\b(?:let me|let’s|i’d|i can|we need to|i’ll|i will|i need to|i'm going to|you(?:'ll| can| should)|likely|"
    r"could|would|may be)\b",
    r"让我|我来|我将|我先|建议",
)
_LEAD_IN = cue(r"\A(?:unfortunately,|however,|note:|(?:one|added|fixed|updated) [\w -]{3,40}:) |\A原因找到了[：:，]")
_CHECK = re.compile(
    r"`((?:make|just|mise run|task|tox|nox|rake|(?:npm|pnpm|yarn|bun) run) [^`\n]{0,40}(?:test|lint|"
    r"check)[^`\n]{0,40})`"
)
_PASSED = cue(r"\bpass(?:ed|es|ing)?\b|通过")
_ENOUGH_WORDS = 5
_EARLY_PROMPTS = 4
_FEW_TASKS = 3
_MOST_SENTENCES = 3


class _Told(NamedTuple):
    sentence: str  # as written
    claim: str  # bare


def findings(replies: Sequence[Turn], asked: Sequence[str], task: str) -> Iterator[Candidate]:
    """The conclusions in the replies to the last prompt `asked`. All but the last two are work in progress."""
    prose = [turn for turn in replies if turn.kind == "reply"][-2:]
    if not prose:
        return
    reply, told = prose[-1], _told(prose[-1])
    changed_files = any(turn.files for turn in replies)
    causes = [cause for turn in prose for cause in _causes(turn, _setting(asked, replies))]
    score, cause = max(causes, key=lambda scored: scored[0], default=(0, None))
    main = (
        (score >= _ENOUGH and cause)
        or _first(told, _TRAP, "gotcha", reply)
        or (len(told) == 1 and _LOCATION.match(told[0].claim) and _memory("fact", told, reply))
        or (changed_files and _first(told, _BEHAVIOUR, "fact", reply))
    )
    if main:
        yield main
    yield from (with_task(todo, task) for todo in _left_open(told, reply))
    yield from _checks(told, reply)


def open_tasks(task_list: Turn) -> list[Candidate]:
    """The few tasks that the agent left undone. A long list is work in progress, and belongs in the hand-off."""
    tasks = task_list.text.splitlines()
    if len(tasks) > _FEW_TASKS:
        return []
    return [candidate("todo", task, task, task_list) for task in tasks if len(content_words(task)) > _FEW_TASKS]


def _told(reply: Turn) -> list[_Told]:
    return [
        _Told(sentence, _LEAD_IN.sub("", bare(sentence)))
        for sentence in sentences(reply.text)
        if len(sentence) <= LONGEST_SENTENCE and not sentence.startswith(("|", ">", "#"))
    ]


def _is_firm(claim: str, fewest_words: int = _ENOUGH_WORDS) -> bool:
    if is_question(claim) or claim.endswith((":", "：")) or cues.UNSURE.search(claim) or _NARRATION.search(claim):
        return False
    return len(content_words(claim)) >= fewest_words


def _memory(kind: str, passage: Sequence[_Told], reply: Turn) -> Candidate:
    quote = span(reply, passage[0].sentence, passage[-1].sentence)[: 2 * LONGEST_SENTENCE]
    return candidate(kind, joined(each.claim for each in passage), quote, reply)


def _first(told: list[_Told], pattern: re.Pattern[str], kind: str, reply: Turn) -> Candidate | None:
    """The first firm sentence with this cue that names something in the project."""
    for each in told:
        claim = each.claim
        if pattern.search(claim) and _is_firm(claim) and signs.NAME.search(claim) and not cues.DANGLING.match(claim):
            return _memory(kind, [each], reply)
    return None


def _setting(asked: Sequence[str], replies: Sequence[Turn]) -> float:
    """How likely an exchange is to end in a diagnosis: the person reports something, and the agent looks into it."""
    request = bare(asked[-1][:LONGEST_SENTENCE]) if asked else ""
    changed_files = any(turn.files for turn in replies)
    looked = changed_files or len(replies) > 1
    if signs.TROUBLE.search(request):
        score = 1 + 0.5 * looked
    elif is_question(request):
        score = 0.5 if looked else -1.5  # answered from general knowledge
    else:
        score = 0.5 * looked + 0.5 * (not cues.ERRAND.match(request))
    is_hypothesis = len(asked) > _EARLY_PROMPTS and not changed_files  # a long hunt, and nothing mended yet
    return score - 2 * is_hypothesis


def _causes(reply: Turn, setting: float) -> Iterator[tuple[float, Candidate]]:
    """Each passage that may explain a fault, with its fix and its score."""
    told = _told(reply)
    setting -= (len(reply.text) > _SHORT_REPLY) + (len(reply.text) > 3 * _SHORT_REPLY)
    for start, first in enumerate(told):
        if cues.DANGLING.match(first.claim):
            continue
        passage = list(takewhile(_explains, told[start : start + _MOST_SENTENCES]))
        if not passage:
            continue
        announcement = told[start - 1].sentence if start and not _is_firm(told[start - 1].claim) else ""
        text = " ".join(each.sentence for each in passage)
        fixes = [
            each for each in told[start + len(passage) :][:2] if _FIX.search(each.claim) and _is_firm(each.claim, 2)
        ]
        score = setting + signs.weigh(text, _CAUSE_WEIGHTS) + bool(fixes)
        if _DISCOVERY.search(announcement) and not _DISCOVERY.search(text):
            score += _CAUSE_WEIGHTS[_DISCOVERY]
        yield score, _memory("gotcha", passage + fixes[:1], reply)


def _explains(told: _Told) -> bool:
    """Whether a sentence tells how things behave, and not what the agent did."""
    is_action = _FIX.search(told.claim[: 12 if has_cjk(told.claim) else 40])
    return _is_firm(told.claim, 3) and not is_action and not is_list_item(told.sentence)


def _left_open(told: list[_Told], reply: Turn) -> Iterator[Candidate]:
    """What the agent says, as it closes, that it has not done."""
    closing = told[-_MOST_SENTENCES:] if len(reply.text) <= 3 * _SHORT_REPLY else []
    for position, each in enumerate(closing):
        if (
            (gap := signs.UNFINISHED.search(each.claim))
            and _is_firm(each.claim[: gap.end()], 0)
            and not is_question(each.claim)
        ):
            start = position - (position > 0 and _explains(closing[position - 1]))
            passage = [*closing[start : position + 1], *takewhile(_explains, closing[position + 1 :])]
            if len(content_words(joined(each.claim for each in passage))) > _ENOUGH_WORDS:
                yield _memory("todo", passage, reply)
            return


def _checks(told: list[_Told], reply: Turn) -> Iterator[Candidate]:
    """The project's own task-runner commands, once the agent has seen them pass."""
    passed = {command: each for each in told if _PASSED.search(each.claim) for command in _CHECK.findall(each.claim)}
    if passed:
        commands = " and ".join(f"`{command}`" for command in passed)
        yield candidate("fact", f"Changes are checked with {commands}", next(iter(passed.values())).sentence, reply)
