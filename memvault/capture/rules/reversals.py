"""What a conversation has settled so far, so that only where a choice ended up is kept."""

import re
from collections.abc import Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues
from memvault.capture.rules.statements import without_retraction
from memvault.capture.subjects import content_words, overlap
from memvault.capture.wording import UNSURE, bare, candidate, is_question
from memvault.text.sentences import sentences

_REACH = 2  # messages of the person's that "scratch that" can reach back
_SAME_POINT = 0.6  # the overlap at which a pull request repeats a commit's reason
_PURPOSE = re.compile(r" for [\w -]{3,40}?(?=[.,;]|$| because)")


class Settled:
    """The candidates that still stand. If a withdrawn one was saved earlier, a new one `reverses` it."""

    def __init__(self, new_turns: Sequence[Turn]) -> None:
        self._new = {turn.id for turn in new_turns}
        self._standing: list[
            tuple[int, Candidate]
        ] = []  # each with the number of its message, or 0 if a commit gave it
        self._messages = 0
        self._floated = ""  # the last choice that was named without a reason

    def new(self) -> list[Candidate]:
        """What the new turns gave."""
        return [found for _, found in self._standing if found.turn and found.turn.id in self._new]

    def add_reason(self, found: Candidate) -> None:
        """Add a commit's reason, unless an earlier message gave it."""
        if all(overlap(found.body, other.body) < _SAME_POINT for _, other in self._standing):
            self._standing.append((0, found))

    def hear(self, turn: Turn, found: Sequence[Candidate]) -> None:
        """Take in a message of the person's and what was found in it, sentence by sentence."""
        self._messages += 1
        waiting = list(found)
        withdrawn: list[Candidate] = []
        for sentence in sentences(turn.words):
            own = [one for one in waiting if one.quote.startswith(sentence)]
            waiting = [one for one in waiting if one not in own]
            withdrawn += self._withdraw(sentence, own)
            if not own and (withdrawn or (self._floated and _retracts(sentence))):
                own = self._replacement(sentence, turn, withdrawn[-1].body if withdrawn else self._floated)
            for one in own:
                self._standing.append((self._messages, one._replace(reverses=self._saved(withdrawn))))
                withdrawn = []
            self._floated = sentence if not own and cues.NAMES_A_CHOICE.match(bare(sentence)) else self._floated
        self._standing += [(self._messages, one) for one in waiting]
        if saved := self._saved(withdrawn):
            gone = Candidate("fact", saved[0], saved[0], turn.words[:200], turn, action="forget", reverses=saved)
            self._standing.append((self._messages, gone))

    def _withdraw(self, sentence: str, own: Sequence[Candidate]) -> list[Candidate]:
        """Take out the candidate that a sentence retracts, or that it changes the person's mind about."""
        open_to_change = [entry for entry in self._standing if entry[0] > 0 and entry[1].action == "new"]
        replaces_last = cues.NAMES_A_CHOICE.match(bare(sentence)) and re.search(r"\binstead\W*\Z", sentence)
        if replaces_last or _retracts(sentence):
            gone = [entry for entry in open_to_change[-1:] if self._messages - entry[0] < _REACH]
        elif cues.CHANGE_OF_MIND.search(sentence) and (own or cues.NAMES_A_CHOICE.match(bare(sentence))):
            subject = content_words(sentence)
            gone = [entry for entry in open_to_change if subject & content_words(entry[1].title)][-1:]
            gone = [
                entry
                for entry in gone
                if self._messages - entry[0] <= _REACH or overlap(sentence, entry[1].title) >= 0.5
            ]
        else:
            gone = []
        self._standing = [entry for entry in self._standing if entry not in gone]
        return [found for _, found in gone]

    def _replacement(self, sentence: str, turn: Turn, dropped: str) -> list[Candidate]:
        """The choice that takes a dropped one's place, with the purpose that only the dropped one named."""
        claim = without_retraction(sentence)
        choice = cues.NAMES_A_CHOICE.match(claim)
        if not choice or is_question(claim) or UNSURE.search(claim) or cues.DANGLING.search(claim):
            return []
        chosen = re.sub(r"(?: instead|吧)?\W*\Z", "", choice[choice.lastgroup or 0])
        purpose = _PURPOSE.search(dropped) if " for " not in chosen else None
        body = f"用{chosen}" if choice["zh"] else f"Use {chosen}{purpose[0] if purpose else ''}"
        return [candidate("decision", body, sentence, turn)] if content_words(chosen) else []

    def _saved(self, withdrawn: Sequence[Candidate]) -> tuple[str, ...]:
        """The texts under which an earlier extraction saved these, or what they had themselves replaced."""
        bodies = (one.reverses if one.turn and one.turn.id in self._new else (one.body,) for one in withdrawn)
        return tuple(body for some in bodies for body in some)


def _retracts(sentence: str) -> bool:
    return any(map(cues.RETRACTION.search, (sentence, bare(sentence))))
