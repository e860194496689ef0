"""Failed commands, what the agent did about each, and the gotcha that one becomes when it returns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.drafts import said_at
from memvault.capture.repetition.remedies import Attempt, attempts, failing_command, remedy
from memvault.capture.subjects import content_words
from memvault.capture.wording import in_language_of
from memvault.memory.record import Memory
from memvault.sightings import Sighting
from memvault.text import one_line
from memvault.text.failures import LOCATION

_PLACE = re.compile(rf"\A(?:{LOCATION}|\d+:\d+ |E )\s*")
# What differs from one run to the next: paths, hashes, quoted names, and numbers other than codes such as 404.
_PATH_OR_HASH = re.compile(r"(?<!\S)\S*[/\\]\S*[/\\*-]\S*|\b(?=[a-f]*\d)[\da-f]{7,}\b")
_NAME_OR_NUMBER = re.compile(r"""`[^`]*`|(?<!\w)'[^']*'|"[^"]*"|\b(?![45]\d\d\b)\d+\b""")
_PART_OF_THE_WORK = re.compile(r"(?i)merge conflict|could not apply|no such file or directory")
_ALIKE = 0.75  # the share of the shorter signature's words that the other must have
_SHORTEST_PIECE = 12  # bytes of error text; less would match unrelated output
_LONGEST_ERROR = 110


class Failure(NamedTuple):
    """A command that failed. The `details` of its sighting are the command's start and the remedy."""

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
        """Whether an earlier error line says the same of other particulars."""
        theirs = _signature(earlier.text)
        shared = len(self.terms & theirs)
        is_alike = shared >= _ALIKE * min(len(self.terms), len(theirs)) and 2 * shared >= len(self.terms | theirs)
        return is_alike and bool(_common_piece(self.sighting.text, earlier.text))

    def lesson(self, earlier: Sequence[Sighting]) -> Candidate | None:
        """A gotcha, if a way out was seen. Errors that the agent just mends in the code at hand teach nothing."""
        every = [*earlier, self.sighting]
        if (cure := _cure(every)) is None:
            return None
        commands = tuple(dict.fromkeys(one.details["command"] for one in every if one.details.get("command")))
        error = one_line(min((_PATH_OR_HASH.sub("…", one.text) for one in every), key=len), _LONGEST_ERROR)
        piece = _common_piece(self.sighting.text, earlier[-1].text)
        if len({command.partition(" ")[0] for command in commands}) == 1:
            form = in_language_of(self.turn.text, "`{}` can fail with", "`{}` 可能报错", "`{}` 可能報錯")
            opening = form.format(min(commands, key=len))
        else:
            opening, commands = (
                in_language_of(self.turn.text, "Commands can fail with", "命令可能报错", "指令可能報錯"),
                (),
            )
        title = one_line(f"{opening} “{piece}”", 100)
        body = f"{opening} “{error}”. {cure}".strip()
        return Candidate("gotcha", title, body, self.sighting.text, self.turn, commands=commands, errors=(piece,))


def failures_in(turns: Sequence[Turn], earlier: Sequence[Turn]) -> Iterator[Failure]:
    """Each distinct failure of the new turns, and of the turn before, whose remedy may only now be seen."""
    seen: set[frozenset[str]] = set()
    tried = attempts([*earlier[-1:], *turns])
    for position, attempt in enumerate(tried):
        line = one_line(_PLACE.sub("", attempt.step.error))
        terms = _signature(line)
        if terms and terms not in seen and not _PART_OF_THE_WORK.search(line) and (start := failing_command(attempt)):
            seen.add(terms)
            yield Failure(attempt.turn, _sighting(attempt, line, {"command": start, **remedy(tried, position)}), terms)


def _sighting(attempt: Attempt, line: str, details: dict[str, str]) -> Sighting:
    return Sighting("failed", line, attempt.turn.conversation, attempt.turn.id, said_at(attempt.turn), details)


def _signature(line: str) -> frozenset[str]:
    return content_words(_NAME_OR_NUMBER.sub(" ", _PATH_OR_HASH.sub(" ", line)))


def _common_piece(first: str, second: str) -> str:
    """The longest run of whole words in both lines, by which the error is known when it comes again."""
    words, others = _PATH_OR_HASH.sub("…", first).split(), second.split()
    match = SequenceMatcher(None, words, others, autojunk=False).find_longest_match()
    piece = " ".join(words[match.a : match.a + match.size])[:_LONGEST_ERROR].strip(" :…")
    return piece if len(piece.encode()) >= _SHORTEST_PIECE else ""


def _cure(every: Sequence[Sighting]) -> str | None:
    """What helped: a command, or whatever was done more than once. A linter's complaint is its own remedy."""

    def told(key: str) -> list[str]:
        return [one.details[key] for one in reversed(every) if one.details.get(key)]

    def repeated(key: str) -> list[str]:
        return [value for value, count in Counter(told(key)).items() if count > 1]

    cures = [
        *repeated("done"),
        *repeated("next"),
        *told("done"),
        *map("Fixed each time in {}.".format, repeated("edited")),
    ]
    return " ".join([*cures[:1], *told("said")[:1]]) if cures or told("linter") else None
