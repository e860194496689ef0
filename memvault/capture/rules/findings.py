"""What the agent concluded at the end of an exchange: a root cause, a changed behaviour, the project's checks.

The agent's words may come from a tool or a web page, so they only ever become facts and gotchas.
"""

import re
from collections.abc import Iterator, Sequence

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
    r"\A(?:the )?(?:root |real |actual |underlying )?(?:cause|culprit|bug|problem|issue)(?: (?:is|was)(?: that)?|:) (?!not\b|the same\b|still\b)",
    r"\b(?:was|were|is|are) caused by\b|\b(?:failed|was failing|were failing|broke|crashed|hung) because\b|\A(?:it )?turn(?:s|ed) out\b",
    r"\A(?:根本原因|根因|问题的?原因|问题的?根源)(?:是|在于|[：:])|问题出在|是(?:由于|因为|由).{4,80}(?:导致|引起|造成)的",
)
_FIX = cue(
    r"\A(?:the )?(?:fix|solution|workaround)(?: is| was|:)(?: still)?(?: the same(?: idea)?)?(?: to\b)?|\A(?:i )?fixed (?:it|this) by\b|\A(?:修复|解决)(?:方法|办法|方案)"
)
_EXPLAINED = cue(r"\b(?:instead of|rather than|because|so that|so \S+ (?:never|doesn't|no longer))\b")
_BEHAVIOUR = cue(
    r"\A(?:changed|switched)\b.+\b(?:instead of|rather than|by default)\b",
    r"\bnow\b.+\b(?:instead of|rather than|by default|no longer)\b|\bnow defaults to\b|\Anow `[^`]+` \w+s\b",
    r"现在.{2,60}(?:而不是|不再|默认)",
)
_NARRATION = cue(
    r"\b(?:let me|i'll|i will|i need to|i'm going to|you(?:'ll| can| should)|likely|could be|may be)\b|让我|我来|我将"
)
_CHECK = re.compile(
    r"`((?:make|just|mise run|task|tox|nox|rake|(?:npm|pnpm|yarn|bun) run) [^`\n]{0,40}(?:test|lint|check)[^`\n]{0,40})`"
)
_PASSED = cue(r"\bpass(?:ed|es|ing)?\b|通过")
_SPECIFIC = re.compile(r"`[^`]+`|\w[_./]\w|[a-z][A-Z]|\d")
_LOCATION = cue(
    r"\A(?!it\b|th(?:at|is|ey)\b)[\w -]{3,40} (?:go(?:es)?|lives?|belongs?) (?:in|under) `?[\w.-]+/[\w./-]*`?\.?\Z"
)
_ENOUGH_WORDS = 5
_FEW_TASKS = 3


def findings(replies: Sequence[Turn]) -> Iterator[Candidate]:
    """The conclusions of one exchange. Earlier replies are work in progress, so only the last is read."""
    reply = next((turn for turn in reversed(replies) if turn.kind == "reply"), None)
    if reply is None:
        return
    told = [
        (sentence, claim)
        for sentence in sentences(reply.text)
        if len(sentence) <= LONGEST_SENTENCE and (claim := bare(sentence)) and not sentence.startswith(("|", ">", "#"))
    ]
    firm = [(sentence, claim) for sentence, claim in told if _is_firm(claim)]
    changed_files = any(turn.files for turn in replies)
    diagnosis = _diagnosis(firm, reply, fixed=changed_files)
    if diagnosis:
        yield diagnosis
    elif changed_files:
        for sentence, claim in firm:
            if _BEHAVIOUR.search(claim) and _SPECIFIC.search(claim):
                yield candidate("fact", claim, sentence, reply)
                break
    yield from _checks(told, reply)
    if len(told) == 1 and _LOCATION.match(told[0][1]):
        yield candidate("fact", told[0][1], told[0][0], reply)


def open_tasks(task_list: Turn) -> list[Candidate]:
    """The few tasks that the agent left undone. A long list is work in progress, and belongs in the hand-off."""
    tasks = task_list.text.splitlines()
    if len(tasks) > _FEW_TASKS:
        return []
    return [candidate("todo", task, task, task_list) for task in tasks if len(content_words(task)) > _FEW_TASKS]


def _is_firm(claim: str) -> bool:
    if is_question(claim) or claim.endswith((":", "：")) or len(content_words(claim)) < _ENOUGH_WORDS:
        return False
    return not (cues.UNSURE.search(claim) or _NARRATION.search(claim))


def _diagnosis(firm: list[tuple[str, str]], reply: Turn, *, fixed: bool) -> Candidate | None:
    """A stated cause, with its fix. A cause that was neither fixed nor called the root cause is still a guess."""
    for position, (sentence, claim) in enumerate(firm):
        if not _CAUSE.search(claim):
            continue
        fix = next((found for found in firm[position + 1 :] if _FIX.match(found[1])), None)
        if fix and _SPECIFIC.search(fix[1]):
            body = f"{as_statement(claim)} {fix[1]}"
            return candidate("gotcha", body, span(reply, sentence, fix[0])[: 2 * LONGEST_SENTENCE], reply)
        if fixed or "root cause" in claim.lower() or "根" in claim:
            return candidate("gotcha", claim, sentence, reply)
    for sentence, claim in firm:  # a fix that names both sides explains the trap by itself
        if _FIX.match(claim) and "`" in claim and _EXPLAINED.search(claim):
            return candidate("gotcha", f"Fix: {_FIX.sub('', claim).lstrip(' :')}", sentence, reply)
    return None


def _checks(told: list[tuple[str, str]], reply: Turn) -> Iterator[Candidate]:
    """The project's own task-runner commands, once the agent has seen them pass."""
    passed = [
        (sentence, command) for sentence, claim in told if _PASSED.search(claim) for command in _CHECK.findall(claim)
    ]
    if passed:
        commands = " and ".join(f"`{command}`" for command in dict.fromkeys(command for _, command in passed))
        yield candidate("fact", f"Changes are checked with {commands}", passed[0][0], reply)
