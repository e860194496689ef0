"""The person's instructions, and the habit that one becomes when it returns.

A chore ("commit this") has only routine words. A task has the words of its conversation's topic. What is left is how
the work should be done: a clause that rides along with other requests, or says in what order or manner.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.repetition.clauses import (
    ADDS_TESTS,
    ERRAND,
    IMPERATIVE,
    IN_ENGLISH,
    MANNER,
    SEQUENCE,
    clauses_of,
    forbids,
    says_order,
)
from memvault.capture.repetition.routine import ERRANDS, PRODUCTS, Words, weight, words_of
from memvault.capture.wording import ONLY_THIS_TIME, UNSURE, in_language_of, is_chinese
from memvault.memory.record import Memory
from memvault.text import has_cjk, one_line
from memvault.text.sentences import sentences
from memvault.vault.sightings import Sighting

TAG = "habit"

_KINDS = ("prompt", "mid-turn", "refusal")
_LONGEST_MESSAGE = 1500  # characters; a longer one is a specification
_MOST_WORDS = 8
_LONGEST_REPLY = 5000
_LONG_WORD = 8  # letters of its stem
_TYPO_LIKENESS = 0.8


class Instruction(NamedTuple):
    """One clause. The `details` of its sighting say what its conversation showed about it:

    topic     those of its words that the conversation was already about
    beside    a checksum of the rest of its message
    orders    it has the form of an order
    reminds   it is something that the agent has to be reminded of
    rides     it comes after another clause, or while the agent works
    """

    turn: Turn
    sighting: Sighting
    terms: frozenset[str]

    def is_known_from(self, memory: Memory) -> bool:
        """Whether a memory has this clause's words, and forbids if the clause does."""
        own, theirs = words_of(self.sighting.text), words_of(memory.text[:_LONGEST_MESSAGE])
        shared = weight(_shared(own.all, theirs.all))
        is_covered = shared >= max(2, 0.75 * weight(own.all), weight(theirs.all) / 4)
        says_how = bool(own.particular) or bool(SEQUENCE.search(self.sighting.text))
        return is_covered and says_how and forbids(self.sighting.text) == forbids(memory.title)

    def repeats(self, earlier: Sighting) -> bool:
        """Whether an earlier clause asks for the same way of working."""
        this = self.sighting
        if forbids(this.text) != forbids(earlier.text) or _is_same_request(this, earlier):
            return False
        own, theirs = words_of(this.text), words_of(earlier.text)
        particular, workflow = _shared(own.particular, theirs.particular), own.workflow & theirs.workflow
        is_ordered = all(says_order(one.text) or one.details.get("reminds") for one in (this, earlier))
        if not particular:  # only the order of the same steps can make a habit then: "lint before you push"
            differing = weight(own.workflow ^ theirs.workflow) + 2 * weight(own.particular | theirs.particular)
            is_chore = workflow == {"commit"} and not forbids(this.text)  # "commit first" names no other step
            return is_ordered and bool(workflow) and differing <= len(workflow) and not is_chore
        topics = [set(one.details.get("topic", ())) for one in (this, earlier)]
        particular -= set.intersection(*topics) if workflow else set.union(*topics)
        # Among Chinese, a Latin word is a name, and enough to go by: "字串放 arb".
        if has_cjk(this.text) and any(map(str.isascii, particular)) and weight(own.all | theirs.all) <= _MOST_WORDS:
            return all(one.details.get("orders") or _says_how(one) for one in (this, earlier))
        smaller, larger = sorted(map(weight, (own.all, theirs.all)))
        shared = weight(particular | workflow)
        is_alike = bool(particular) and shared >= smaller / 2 and shared >= larger / 4
        is_telling = shared > 1 or is_ordered or any(_is_name(word, this.text + earlier.text) for word in particular)
        # Two tasks, such as "document the…", share their verb and may share a word of their subjects by chance.
        fewest = min(weight(own.particular), weight(theirs.particular))
        is_same_product = bool(workflow & PRODUCTS) and weight(particular) > fewest / 2
        return is_alike and is_telling and (is_same_product or all(map(_says_how, (this, earlier))))

    def lesson(self, earlier: Sequence[Sighting]) -> Candidate | None:
        """A preference, in the wording that has most in common with the others and least besides."""
        every = [*earlier, self.sighting]
        if not (orders := [one for one in every if one.details.get("orders")]):
            return None
        counts = Counter(word for one in every for word in words_of(one.text).all)

        def merit(one: Sighting) -> tuple[float, int]:
            words = words_of(one.text)
            agreement = sum(1 if counts[word] > 1 else -0.5 for word in words.particular)
            return agreement + len(words.workflow), len(one.text)

        wording = max(orders, key=merit).text.rstrip(".。!！ ")
        form = in_language_of(self.turn.words, "By default, when it applies: {}.", "默认做法：{}。", "預設做法：{}。")
        body = form.format(wording)
        title = one_line(body.rstrip(".。"), 100)
        return Candidate("preference", title, body, self.sighting.text, self.turn, tags=(TAG,))


def instructions_in(turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> Iterator[Instruction]:
    """The clauses of the person's new messages that could be about how to work."""
    topic = set(_changed_names([*earlier, *turns]))
    said = [turn.words[:_LONGEST_MESSAGE] for turn in (*earlier, *turns) if turn.role == "user"]
    is_english = any(IN_ENGLISH.search(words) for words in said)
    for position, turn in enumerate((*earlier, *turns)):
        if position >= len(earlier) and turn.kind in _KINDS and len(turn.words) <= _LONGEST_MESSAGE:
            yield from _instructions(turn, topic, is_chinese(turn.words) if has_cjk(turn.words) else is_english)
        topic |= words_of(turn.words[:_LONGEST_REPLY]).particular


def _instructions(turn: Turn, topic: set[str], knows_orders: bool) -> Iterator[Instruction]:
    """Unless it `knows_orders` in the turn's language, any clause may be one."""
    clauses = [clause for sentence in sentences(turn.words) for clause in clauses_of(sentence)]
    for position, (clause, is_request, is_reminder) in enumerate(clauses):
        words, rides = words_of(clause), turn.kind != "prompt" or position > 0
        reminds = is_reminder or (rides and bool(ADDS_TESTS.search(clause)))
        if is_request and _may_be_habit(clause, words, reminds):
            details = {
                "topic": sorted(topic & words.particular),
                "beside": _checksum(words_of(" ".join(text for text, *_ in clauses if text != clause)).particular),
                "orders": is_reminder or bool(IMPERATIVE.search(clause)) or not knows_orders,
                "reminds": reminds,
                "rides": rides,
            }
            sighting = Sighting("said", clause, turn.conversation, turn.id, turn.said_at, details)
            telling = words.all if reminds or says_order(clause) else words.particular
            yield Instruction(turn, sighting, frozenset(key for word in telling for key in _keys(word)))


def _may_be_habit(clause: str, words: Words, reminds: bool) -> bool:
    says_something = bool(words.particular or (words.workflow and (reminds or says_order(clause))))
    is_one_off = words.has_reference or ONLY_THIS_TIME.search(clause) or UNSURE.search(clause)
    is_errand = bool(words.workflow & ERRANDS and not words.workflow & PRODUCTS) or ERRAND.match(clause)
    if is_errand and not says_order(clause):
        return False
    return says_something and not is_one_off and weight(words.all) <= _MOST_WORDS


def _changed_names(turns: Sequence[Turn]) -> frozenset[str]:
    """The words in the names of the source files that were changed."""
    code = {path for turn in turns for path in turn.files if not path.lower().endswith((".md", ".txt", ".rst"))}
    return words_of(re.sub(r"[\W_\d]", " ", " ".join(code))).particular


def _is_name(word: str, said: str) -> bool:
    """Whether one word is enough to go by: an option, a long word, or a Latin one among Chinese."""
    return word.isascii() and (len(word) >= _LONG_WORD or has_cjk(said) or f" -{word}" in said.replace("--", "-"))


def _says_how(sighting: Sighting) -> bool:
    text = sighting.text
    return bool(sighting.details.get("rides") or says_order(text) or MANNER.search(text))


def _is_same_request(first: Sighting, second: Sighting) -> bool:
    """Whether both stand beside the same task, as when a prompt is typed again after a bad start."""
    return bool(first.details.get("beside")) and first.details["beside"] == second.details.get("beside")


def _checksum(words: frozenset[str]) -> int:
    """A number for a task's words, or 0 if they are too few to be one. A purge couldn't find the words themselves."""
    return zlib.crc32(" ".join(sorted(words)).encode(errors="replace")) if len(words) > 1 else 0


def _shared(own: frozenset[str], theirs: frozenset[str]) -> frozenset[str]:
    """The words that both have, with slips of the keyboard in longer ones."""
    alike = ((word, other) for word in own - theirs if len(word) > 4 for other in theirs if other[0] == word[0])
    return own & theirs | {word for word, other in alike if _is_typo(word, other)}


@lru_cache(maxsize=16_384)
def _is_typo(word: str, other: str) -> bool:
    return abs(len(other) - len(word)) < 2 and bool(get_close_matches(word, [other], 1, _TYPO_LIKENESS))


def _keys(word: str) -> tuple[str, ...]:
    """What a word is looked up by. A slip of the keyboard leaves its start or its set of letters as it was."""
    return (word[:3], "".join(sorted(set(word)))) if len(word) > 4 else (word,)
