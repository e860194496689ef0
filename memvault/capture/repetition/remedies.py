"""What the agent did after a command failed, told by the starts of commands and never by their output."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from memvault.capture.dialogue import ShellStep, Turn
from memvault.capture.subjects import content_words
from memvault.capture.wording import as_statement, cue, in_language_of, is_question, plain
from memvault.text.commands import only_shows, simple_commands, without_folder_options
from memvault.text.sentences import sentences

_PLAIN = re.compile(r"(?:-{0,2}|\.)[A-Za-z][\w:@.-]{0,30}(?:=[\w,-]{1,20})?|--|\.")  # no path, address or quoted text
_VARIABLE = re.compile(r"(?<![\w-])([A-Z][A-Z0-9_]+)=(\w{1,8}(?= ))?")
_NARRATES = cue(r"\b(?:let me|let's|i'll|i need|i will)\b|\A(?:now|wait)\b|:\Z|\bline \d|\A(?:我|[让讓]我|[现現]在)")
_MOST_STEPS = 8  # after that the agent has moved on
_MOST_TURNS = 4
_MOST_WORDS = 6
_LONGEST_SAID = 140


class Attempt(NamedTuple):
    """A step, with its simple commands and the agent's next words."""

    step: ShellStep
    turn: Turn
    commands: list[list[str]]
    replies: list[str]

    @property
    def acting(self) -> list[list[str]]:
        """The commands that do more than look."""
        return [words for words in self.commands if not only_shows(words)]

    @property
    def suspects(self) -> list[list[str]]:
        """The commands of `a && b` that may have failed: those that the error names, or else any."""
        named = [words for words in self.acting if re.search(rf"\b{re.escape(words[0])}\b", self.step.error)]
        return named or self.acting

    @property
    def main(self) -> list[str]:
        """The command that the step was for."""
        return next(iter(self.suspects[-1:] or self.commands[:1]), [])


def attempts(turns: Sequence[Turn]) -> list[Attempt]:
    """The steps of these turns, in order."""
    found = []
    for position, turn in enumerate(turns, 1):
        replies = [later.text for later in turns[position : position + _MOST_TURNS] if later.kind == "reply"][:2]
        for step in turn.steps:
            commands = [list(without_folder_options(words)) for words in simple_commands(step.command)]
            found.append(Attempt(step, turn, commands, replies))
    return found


def remedy(tried: Sequence[Attempt], position: int) -> dict[str, str]:
    """What the agent `said` of a failure, and what was `done` until the command passed without an edit."""
    failed, following = tried[position], tried[position + 1 : position + 1 + _MOST_STEPS]
    between = following[: _steps_to_success(failed, following)]
    edited = any(one.step.edited for one in between)
    done = _quoting(failed, following[:1]) or ("" if edited or not between else _done(failed, between))
    form = in_language_of(failed.turn.text, "What worked: {}.", "解决办法：{}。", "解決辦法：{}。")
    return {"said": _explanation(failed), "done": form.format(done) if done else ""}


def shown(words: Sequence[str], known_from: Sequence[str] = ()) -> str:
    """A command's start, as far as it is plain words and options. An option also in `known_from` loses its value."""
    known = {_name(word) for word in known_from if word.startswith("-")}
    named = (_name(word) if _name(word) in known else word for word in words[:_MOST_WORDS])
    return " ".join(takewhile(_PLAIN.fullmatch, named))


def _steps_to_success(failed: Attempt, following: Sequence[Attempt]) -> int:
    """How many steps later the command passed: the same one, or another form of it that was the first to pass."""
    arguments = {_name(word) for word in failed.main[1:]} - {"--"}
    options = {word for word in arguments if word.startswith("--")}
    passed = [(count, one) for count, one in enumerate(following, 1) if not one.step.error]
    for count, attempt in passed[:1]:
        for words in attempt.acting:
            names = set(map(_name, words))
            if (arguments and arguments <= names) or (options & names and words[0:2] != failed.main[0:2]):
                return count
    again = (count for count, one in passed if failed.main in one.commands or _changed_option(failed.main, one.main))
    return next(again, 0)


def _done(failed: Attempt, between: Sequence[Attempt]) -> str:
    """What was new since the failure: a variable, or else commands, the value of an option, or the folder."""
    text, retry = failed.turn.text, between[-1]
    variables = [found for one in between for found in _VARIABLE.finditer(one.step.command)]
    if new := [f"`{found[1]}={found[2] or '…'}`" for found in variables if found[0] not in failed.step.command]:
        return in_language_of(text, "setting {}", "设置 {}", "設定 {}").format(new[-1])
    if option := _changed_option(failed.main, retry.main):
        return in_language_of(text, "another value for `{}`", "换一个 `{}`", "換一個 `{}`").format(option)
    before = {shown(words, words) for words in failed.commands}
    ran = [words for one in between if not one.step.error for words in one.acting]
    if new := [_with_object(words, failed) for words in ran if shown(words, words) not in before and shown(words)]:
        return ", ".join(f"`{command}`" for command in list(dict.fromkeys(new))[-2:])
    if any(words[0] == "cd" and words not in failed.commands for words in retry.commands):
        return in_language_of(text, "`cd` to the right folder first", "先 `cd` 到对的目录", "先 `cd` 到對的目錄")
    return ""


def _changed_option(before: Sequence[str], after: Sequence[str]) -> str:
    """The option whose value is all that differs between two commands."""
    places = [at for at, words in enumerate(zip(before, after, strict=False)) if at and words[0] != words[1]]
    option = before[places[0] - 1] if len(places) == 1 and len(before) == len(after) and before[0] == after[0] else ""
    return option if option.startswith("-") and _PLAIN.fullmatch(option) else ""


def _with_object(words: Sequence[str], failed: Attempt) -> str:
    """A command's start, with the last name in the path that it acts on: `rm …/index.lock`."""
    start = shown(words, failed.main)
    rest = [word for word in words[len(start.split()) :] if word not in failed.main]
    name = rest[0].rstrip("/").rpartition("/")[2] if len(rest) == 1 else ""
    return (
        f"{start} …/{name}" if name and "/" in rest[0] and _PLAIN.fullmatch(name) else f"{start} …" if rest else start
    )


def _quoting(failed: Attempt, following: Sequence[Attempt]) -> str:
    """The remedy, if the next step put quotes around a pattern that the shell had refused."""
    patterns = [word for word in failed.main if {"*", "?", "["} & set(word) and word in failed.step.error]
    if any(re.search(f"[\"']{re.escape(word)}", one.step.command) for word in patterns for one in following):
        return in_language_of(failed.turn.text, "quoting the glob", "给通配符加引号", "給萬用字元加引號")
    return ""


def _name(word: str) -> str:
    return word.partition("=")[0] if word.startswith("-") else word


def _explanation(failed: Attempt) -> str:
    """The first thing that the agent stated about the error."""
    subject = content_words(re.sub(r"[/.]", " ", failed.step.error))
    for sentence in (plain(first) for reply in failed.replies for first in sentences(reply[:1000])[:1]):
        is_statement = len(sentence) <= _LONGEST_SAID and not (is_question(sentence) or _NARRATES.search(sentence))
        if is_statement and len(content_words(sentence) & subject) > 1:
            return as_statement(sentence)
    return ""
