"""What the agent did after a command failed, told by the starts of commands and never by their output."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memvault.capture.dialogue import Step, Turn
from memvault.capture.subjects import content_words
from memvault.capture.wording import as_statement, cue, in_language_of, is_question, plain
from memvault.text.commands import simple_commands, start_of, without_folder_options
from memvault.text.sentences import sentences

# These only look or move about. They mend nothing, and an error in what they print is not theirs.
_LOOKING = re.compile(
    r"(?:cd|ls|pwd|cat|head|tail|less|grep|rg|find|wc|sort|uniq|cut|tr|sed|awk|tee|jq|echo|printf|sleep|true|which|xxd|"
    r"git (?:log|diff|show|blame|branch|rev-parse|add|commit)|"
    r"\S+ (?:\S+ )?(?:status|ps|ls|list|logs|view|checks|--version|--help))(?: |\Z)"
)
_LINTER = re.compile(r"lint|ruff|clippy|flake8|rubocop|prettier|\bvet\b")
_RULE = re.compile(
    r"[(\[](?!typecheck)[\w-]+[)\]]\Z| [\w@/]+-[\w/-]+\Z| [A-Z]{1,4}\d{3} |…\Z"
)  # as linters name theirs
_PLAIN = re.compile(r"-{0,2}[A-Za-z][\w:@.-]{0,30}(?:=[\w,-]{1,20})?")  # no path, address or quoted text
_NARRATES = cue(r"\A(?:let me|let's|now|i'll|i need|i will|wait)\b|:\Z|\d|\A(?:我|[让讓]我|[现現]在)")
_MOST_STEPS = 8  # after that the agent has moved on
_MOST_REPLIES = 2
_MOST_WORDS = 6
_LONGEST_SAID = 140


class Attempt(NamedTuple):
    """A step, with its simple commands and the agent's next words."""

    step: Step
    turn: Turn
    commands: list[list[str]]
    replies: list[str]


def attempts(turns: Sequence[Turn]) -> list[Attempt]:
    """The steps of these turns, in order."""
    found = []
    for position, turn in enumerate(turns, 1):
        replies = [later.text for later in turns[position : position + _MOST_REPLIES] if later.kind == "reply"]
        for step in turn.steps:
            commands = [list(without_folder_options(words)) for words in simple_commands(step.command)]
            found.append(Attempt(step, turn, commands, replies))
    return found


def failing_command(attempt: Attempt) -> str:
    """The start of the command that failed: of `a && b`, the linter if one complained, or else the last."""
    starts = _starts(attempt)
    if not starts:  # the shell itself may have refused the line
        is_own = re.search(r"no matches found|command not found|\Afatal:", attempt.step.error) and attempt.commands
        return start_of(attempt.commands[0]) if is_own else ""
    linters = [start for start in starts if _LINTER.search(start) and re.search(r":\d+", attempt.step.error)]
    return (linters or starts)[-1]


def remedy(tried: Sequence[Attempt], position: int) -> dict[str, str]:
    """What followed a failure, and what the agent `said` of it.

    That is what was `done` until the command passed, or the one file `edited` until then, or else what came `next`.
    """
    failed = tried[position]
    start = failing_command(failed)
    found = {"said": _explanation(failed)}
    if _RULE.search(failed.step.error) and any(map(_LINTER.search, _starts(failed))):
        return found | {"linter": start}
    following = tried[position + 1 : position + 1 + _MOST_STEPS]
    words = _words(failed, start)
    passed = (count for count, one in enumerate(following, 1) if not one.step.error and _retries(one, words, count))
    between = following[: next(passed, 0)]
    if edited := {path for one in between for path in one.step.edited}:
        is_forgotten_file = len(edited) == 1 and edited.isdisjoint(failed.step.edited)
        return found | {"edited": edited.pop() if is_forgotten_file and "FAIL" not in failed.step.error else ""}
    return found | (
        {"done": _done(failed, between, start)} if between else {"next": _done(failed, following[:1], start)}
    )


def _starts(attempt: Attempt) -> list[str]:
    return [start for start in map(start_of, attempt.commands) if not _LOOKING.match(start)]


def _retries(attempt: Attempt, failed: list[str], steps_later: int) -> bool:
    """Whether a step runs the failed command again or, at once, with more options or through another program."""
    if failed in attempt.commands or steps_later > 1 or len(failed) < 2:
        return failed in attempt.commands
    return any(set(failed[1:]) <= set(words) and not _LOOKING.match(" ".join(words)) for words in attempt.commands)


def _words(attempt: Attempt, start: str) -> list[str]:
    return next((words for words in attempt.commands if start_of(words) == start), [])


def _done(failed: Attempt, between: Sequence[Attempt], start: str) -> str:
    """The commands that were new since the failure, or the retry's new options."""
    form = in_language_of(failed.turn.text, "What worked: {}.", "解决办法：{}。", "解決辦法：{}。")
    before = {_shown(words) for words in failed.commands}
    ran = (_shown(words) for one in between if not one.step.error for words in one.commands)
    new = [shown for shown in dict.fromkeys(ran) if shown not in before and not _LOOKING.match(shown)]
    if others := [shown for shown in new if not shown.startswith(start)] or new:
        return form.format(", ".join(f"`{shown}`" for shown in others[-2:]))
    pattern = next((word for word in _words(failed, start) if {"*", "?", "["} & set(word) and " " not in word), "")
    if pattern and any(re.search(f"[\"']{re.escape(pattern)}", one.step.command) for one in between):
        return form.format(in_language_of(failed.turn.text, "quoting the glob", "给通配符加引号", "給萬用字元加引號"))
    return ""


def _shown(words: Sequence[str]) -> str:
    """A command as far as it is plain words and options."""
    plain_words = next((at for at, word in enumerate(words) if at and not _PLAIN.fullmatch(word)), len(words))
    return " ".join(words[: min(plain_words, _MOST_WORDS)])


def _explanation(failed: Attempt) -> str:
    """The first thing that the agent stated about the error."""
    for sentence in (plain(first) for reply in failed.replies for first in sentences(reply[:1000])[:1]):
        is_about_it = len(content_words(sentence) & content_words(failed.step.error)) > 1
        if is_about_it and len(sentence) <= _LONGEST_SAID and not (is_question(sentence) or _NARRATES.search(sentence)):
            return as_statement(sentence)
    return ""
