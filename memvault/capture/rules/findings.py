"""What the agent concluded at the end of an exchange: a cause, a trap, a changed behaviour, the project's checks.

The agent's words may come from a tool or a web page, so they only ever become facts, gotchas and to-dos.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    as_statement,
    bare,
    candidate,
    cue,
    is_question,
    sentences,
    span,
)
from memvault.capture.rules.topics import content_words

_CAUSE = cue(
    r"\A(?:the )?(?:root |real |actual |underlying )?(?:cause|culprit|bug|problem|issue)(?: (?:is|was)(?: that)?|:) "
    r"(?!not\b|the same\b|still\b)",
    r"\b(?:was|were|is|are) caused by\b|\b(?:failed|was failing|were failing|broke|crashed|hung) because\b",
    r"\A(?:it )?turn(?:s|ed) out\b",
    r"\A(?:根本原因|根因|原因|问题的?原因|问题的?根源)(?:是|在于|[：:])|问题出在|"
    r"是(?:由于|因为|由).{4,80}(?:导致|引起|造成)的",
)
_SETTLED_CAUSE = cue(r"\broot cause\b|\Athe bug:|根本原因|根因|根源")
_FIX = cue(
    r"\A(?:the )?(?:fix|solution|workaround)(?: is| was|:)(?: still)?(?: the same(?: idea)?)?(?: to\b)?",
    r"\A(?:i )?fixed (?:it|this) by\b|\A(?:修复|解决)(?:方法|办法|方案)是?",
)
_EXPLAINED = cue(r"\b(?:instead of|rather than|because|so that|so \S+ (?:never|doesn't|no longer))\b")
_TRAP = cue(
    r"\A(?:one |a |the )?(?:gotcha|caveat|pitfall|hiccup|catch|lesson(?: learned)?|known (?:issue|limitation))\s*:",
    r"(?:doesn't|does not|don't|do not) (?:provide|support|expose|fire|honou?r)\b.*`",
    r"\b(?:to work around|as a workaround|to (?:suppress|silence) .+ (?:false|incorrect|spurious))\b|\bsilently \w+s\b",
    r"\A(?:有个坑|坑点|已知问题)[：:]|不支持.*`",
)
_BEHAVIOUR = cue(
    r"\A(?:changed|switched)\b.+\b(?:instead of|rather than|by default)\b",
    r"\bnow\b.+\b(?:instead of|rather than|by default|no longer)\b|\bnow defaults to\b",
    r"\A(?:now `[^`]+`|`[^`]+` now) (?!pass|show|ha|work|look|compil|build)\w+s\b",
    r"现在.{2,60}(?:而不是|不再|默认)",
)
_LOCATION = cue(
    r"\A(?!it\b|th(?:at|is|ey)\b)[\w -]{3,40} (?:go(?:es)?|lives?|belongs?) (?:in|under) `?[\w.-]+/[\w./-]*`?\.?\Z"
)
_NARRATION = cue(
    r"\b(?:let me|i'll|i will|i need to|i'm going to|you(?:'ll| can| should)|likely|could|would|may be)\b",
    r"让我|我来|我将",
)
_LEAD_IN = cue(r"\A(?:(?:added|fixed|updated) [\w -]{3,40}:|unfortunately,|however,) ")
_CHECK = re.compile(
    r"`((?:make|just|mise run|task|tox|nox|rake|(?:npm|pnpm|yarn|bun) run) [^`\n]{0,40}(?:test|lint|"
    r"check)[^`\n]{0,40})`"
)
_PASSED = cue(r"\bpass(?:ed|es|ing)?\b|通过")
_SPECIFIC = re.compile(r"`[^`]+`|\w[_./]\w|[a-z][A-Z]|\d")
_ENOUGH_WORDS = 5
_FEW_TASKS = 3


class _Told(NamedTuple):
    sentence: str  # as written
    claim: str  # bare


def findings(replies: Sequence[Turn]) -> Iterator[Candidate]:
    """The conclusions of one exchange. Earlier replies are work in progress, so only the last is read."""
    reply = next((turn for turn in reversed(replies) if turn.kind == "reply"), None)
    if reply is None:
        return
    told = [
        _Told(sentence, _LEAD_IN.sub("", bare(sentence)))
        for sentence in sentences(reply.text)
        if len(sentence) <= LONGEST_SENTENCE and not sentence.startswith(("|", ">", "#"))
    ]
    firm = [each for each in told if _is_firm(each.claim)]
    changed_files = any(turn.files for turn in replies)
    main = (
        _diagnosis(firm, reply, fixed=changed_files)
        or _first(firm, _TRAP, "gotcha", reply)
        or (changed_files and _first(firm, _BEHAVIOUR, "fact", reply))
        or (len(told) == 1 and _first(told, _LOCATION, "fact", reply))
    )
    if main:
        yield main
    yield from _checks(told, reply)


def open_tasks(task_list: Turn) -> list[Candidate]:
    """The few tasks that the agent left undone. A long list is work in progress, and belongs in the hand-off."""
    tasks = task_list.text.splitlines()
    if len(tasks) > _FEW_TASKS:
        return []
    return [candidate("todo", task, task, task_list) for task in tasks if len(content_words(task)) > _FEW_TASKS]


def _is_firm(claim: str) -> bool:
    if is_question(claim) or claim.endswith((":", "：")) or cues.UNSURE.search(claim) or _NARRATION.search(claim):
        return False
    return len(content_words(claim)) >= _ENOUGH_WORDS


def _first(told: list[_Told], pattern: re.Pattern[str], kind: str, reply: Turn) -> Candidate | None:
    """The first sentence with this cue that names something in the project."""
    for sentence, claim in told:
        if pattern.search(claim) and _SPECIFIC.search(claim) and not cues.DANGLING.match(claim):
            return candidate(kind, claim, sentence, reply)
    return None


def _diagnosis(firm: list[_Told], reply: Turn, *, fixed: bool) -> Candidate | None:
    """A stated cause, with its fix. A cause that was neither fixed nor called the root cause is still a guess."""
    fixes = [each for each in firm if _FIX.match(each.claim) and _SPECIFIC.search(each.claim)]
    for position, (sentence, claim) in enumerate(firm):
        if not _CAUSE.search(claim):
            continue
        if fix := next((each for each in fixes if each in firm[position + 1 :]), None):
            quote = span(reply, sentence, fix.sentence)[: 2 * LONGEST_SENTENCE]
            return candidate("gotcha", f"{as_statement(claim)} {fix.claim}", quote, reply)
        if fixed or _SETTLED_CAUSE.search(claim):
            return candidate("gotcha", claim, sentence, reply)
    for sentence, claim in fixes:  # a fix that gives its reason explains the trap by itself
        if _EXPLAINED.search(claim):
            return candidate("gotcha", f"Fix: {_FIX.sub('', claim).lstrip(' :')}", sentence, reply)
    return None


def _checks(told: list[_Told], reply: Turn) -> Iterator[Candidate]:
    """The project's own task-runner commands, once the agent has seen them pass."""
    passed = {command: each for each in told if _PASSED.search(each.claim) for command in _CHECK.findall(each.claim)}
    if passed:
        commands = " and ".join(f"`{command}`" for command in passed)
        yield candidate("fact", f"Changes are checked with {commands}", next(iter(passed.values())).sentence, reply)
