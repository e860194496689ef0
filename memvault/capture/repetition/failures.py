"""Failed commands, and the gotcha that one becomes when it returns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.repetition.remedies import Attempt, attempts, remedy, shown
from memvault.capture.subjects import content_words
from memvault.capture.wording import in_language_of
from memvault.memory.record import Memory
from memvault.text import one_line
from memvault.text.commands import start_of
from memvault.text.failures import LOCATION
from memvault.vault.sightings import Sighting

_PLACE = re.compile(rf"\A(?:(?:vet: )?{LOCATION}|\d+:\d+ |E )\s*")
_IN_A_FILE = re.compile(r"\A\S+\.\w+[:(]\d|\A\d+:\d+ ")
_LINTER = re.compile(r"lint|ruff|clippy|flake8|rubocop|prettier|\bvet\b")
_LINTERS_RULE = re.compile(r"[(\[](?!typecheck)[\w-]+[)\]]\Z| [\w@/]+-[\w/-]+\Z|\b[A-Z]{1,4}\d{3}\b|…\Z")
_PART_OF_THE_WORK = re.compile(r"(?i:merge conflict|could not apply|no such file or directory)|\A\W*\Z|\A\[?[{\"]")
_FROM_THE_CODE = re.compile(r"FAIL|(?:Assertion|Type|Syntax|Name|Attribute|Key|Index|Value|Reference)Error|xpect|panic")
_MISSING = re.compile(r"(?i)command \S* ?not found")  # which needs no remedy to be of use
_FROM_THE_SHELL = re.compile(r"no matches found|command not found|\Afatal:")  # a failure even of `ls` or `git log`
# What differs from one run to the next: paths, hashes, quoted names, and numbers other than codes such as 404.
_PATH_OR_HASH = re.compile(r"(?<![^\s'\"])(?![A-Z]+\d+/)[^\s'\"]*[/\\]\S*[/\\*-][^\s'\"]*|\b(?=[a-f]*\d)[\da-f]{7,}\b")
_NAME_OR_NUMBER = re.compile(r"""`[^`]*`|(?<!\w)'[^']*'|"[^"]*"|\b(?![45]\d\d\b)\d+\b""")
_WORDS_PER_DIFFERENCE = 5  # of the shorter signature
_SHORTEST_PIECE = 12  # bytes of error text; less would match unrelated output
_LONGEST_ERROR = 110
_CLAIM = ("{} sometimes fails with “{}”.", "{} 有时报错：“{}”。", "{} 有時報錯：“{}”。")
_HOOK_CLAIM = (
    "A hook of {} checks the files, and can refuse with “{}”.",
    "{} 的钩子可能报错：“{}”。",
    "{} 的 hook 可能報錯：“{}”。",
)


class Failure(NamedTuple):
    """A command that failed.

    The `details` of its sighting are the `commands` that may have failed, what was `said` and `done` about it, and the
    `cause`: the "setting" that it ran in, a "linter", a git "hook", or the "code" being worked on.
    """

    turn: Turn
    sighting: Sighting
    terms: frozenset[str]

    def is_known_from(self, memory: Memory) -> bool:
        """Whether a memory names this error."""
        line = self.sighting.text.casefold()
        if memory.errors:
            return any(piece.casefold() in line for piece in memory.errors)
        return memory.type == "gotcha" and len(self.terms) > 2 and self.terms <= content_words(memory.text)

    def repeats(self, earlier: Sighting) -> bool:
        """Whether an earlier error is the same apart from paths, names and numbers, or came from the same git hook."""
        theirs = _signature(earlier)
        if "hook" in (self.sighting.details["cause"], earlier.details.get("cause")):
            return self.terms == theirs
        smaller, larger = sorted((self.terms, theirs), key=len)
        is_alike = len(smaller - larger) <= len(smaller) // _WORDS_PER_DIFFERENCE and 2 * len(smaller) >= len(larger)
        return is_alike and bool(_common_piece(self.sighting.text, earlier.text))

    def lesson(self, earlier: Sequence[Sighting]) -> Candidate | None:
        """A gotcha. An error in the code at hand teaches something only if the same thing mended it each time."""
        every = [*earlier, self.sighting]
        cause = self.sighting.details["cause"]
        cures = [done for done, count in Counter(_told(every, "done")).items() if count > 1]
        if cause == "setting":
            cures += _told(every, "done")
        said = _told(every, "said")[:1] if cause != "hook" else []
        is_useful = cause in ("linter", "hook") or (
            cause == "setting" and (said or _MISSING.search(self.sighting.text))
        )
        if not (cures or is_useful):
            return None
        commands = [command for command in every[0].details["commands"] if all(_ran(command, one) for one in every)]
        claim = _claim(self.turn, " && ".join(commands), cause, _error(every))
        piece = _common_piece(self.sighting.text, earlier[-1].text)
        return Candidate(
            "gotcha",
            one_line(claim.rstrip(".。"), 160),
            " ".join([claim, *cures[:1], *said]),
            self.sighting.text,
            self.turn,
            commands=tuple(start_of(command.split()) for command in commands),
            errors=(piece,) if piece else (),
        )

    def completes(self, known: Sequence[Memory]) -> bool:
        """Whether it brings a remedy for a gotcha that was learned without one, and that nobody has touched."""
        has_remedy = bool(self.sighting.details.get("done")) and self.sighting.details["cause"] == "setting"
        ours = (old for old in known if old.scope == "private" and old.origin("turn"))
        return has_remedy and any(old.body.endswith(("”.", "”。")) and not (old.updated or old.pinned) for old in ours)


def failures_in(turns: Sequence[Turn], earlier: Sequence[Turn]) -> Iterator[Failure]:
    """Each distinct failure of the new turns, and of the turn before, whose remedy may only now be seen."""
    found: dict[frozenset[str], Failure] = {}
    tried = attempts([*earlier[-1:], *turns])
    for position, attempt in enumerate(tried):
        line, turn = one_line(_PLACE.sub("", attempt.step.error)), attempt.turn
        if _PART_OF_THE_WORK.search(line) or not (attempt.acting or _FROM_THE_SHELL.search(line)):
            continue
        details = {**_blame(attempt), **remedy(tried, position)}
        sighting = Sighting("failed", line, turn.conversation, turn.id, turn.said_at, details)
        terms = _signature(sighting)
        if terms:  # of one conversation's failures, the first counts, with a remedy from whichever had one
            known = found.setdefault(terms, Failure(turn, sighting, terms)).sighting.details
            known.update({key: value for key, value in details.items() if not known.get(key)})
    yield from found.values()


def _blame(attempt: Attempt) -> dict[str, Any]:
    """The commands that may have failed, and the cause."""
    error, suspects = attempt.step.error, attempt.suspects
    linters = [words for words in suspects if _LINTER.search(" ".join(words[:3]))]
    if not _IN_A_FILE.match(error):
        cause = "code" if _FROM_THE_CODE.search(error) else "setting"
    elif (last := " ".join(attempt.main[:2])) in ("git commit", "git push"):
        return {"commands": [last], "cause": "hook", "file": re.split(r"[:(]", error)[0].rpartition(".")[2]}
    elif linters and _LINTERS_RULE.search(error):
        suspects, cause = linters, "linter"
    else:
        cause = "code"
    starts = (" ".join(words[:2]) if words[0] == "git" else shown(words, words) for words in suspects)
    return {"commands": list(dict.fromkeys(filter(None, starts))), "cause": cause}


def _ran(command: str, sighting: Sighting) -> bool:
    return any(other.split()[:2] == command.split()[:2] for other in sighting.details.get("commands", ()))


def _signature(sighting: Sighting) -> frozenset[str]:
    """What stays the same when a failure returns. For a git hook, that is only the command and the kind of file."""
    if sighting.details.get("cause") == "hook":
        return frozenset([f"{sighting.details['commands'][0]} {sighting.details['file']}"])
    return content_words(_NAME_OR_NUMBER.sub(" ", _PATH_OR_HASH.sub(" ", sighting.text)))


def _told(every: Sequence[Sighting], key: str) -> list[str]:
    """One detail of each sighting that has it, latest first."""
    return [one.details[key] for one in reversed(every) if one.details.get(key)]


def _claim(turn: Turn, command: str, cause: str, error: str) -> str:
    subject = f"`{command}`" if command else in_language_of(turn.text, "A command", "命令", "指令")
    return in_language_of(turn.text, *_HOOK_CLAIM if cause == "hook" else _CLAIM).format(subject, error)


def _error(every: Sequence[Sighting]) -> str:
    """The shortest of the error lines. Of a path, only a file name that is in all of them stays."""

    def elided(found: re.Match[str]) -> str:
        name = found[0].rpartition("/")[2]
        return f"…/{name}" if "/" in found[0] and name and all(name in one.text for one in every) else "…"

    return one_line(min((_PATH_OR_HASH.sub(elided, one.text) for one in every), key=len), _LONGEST_ERROR)


def _common_piece(first: str, second: str) -> str:
    """The longest run of whole words in both lines, by which the error is known when it comes again."""
    words, others = _PATH_OR_HASH.sub("…", first).split(), second.split()
    match = SequenceMatcher(None, words, others, autojunk=False).find_longest_match()
    piece = " ".join(words[match.a : match.a + match.size])[:_LONGEST_ERROR].strip(" :…")
    return piece if len(piece.encode()) >= _SHORTEST_PIECE else ""
