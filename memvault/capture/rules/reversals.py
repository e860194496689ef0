"""Which of a conversation's decisions still stand at its end."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues, signs
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    bare,
    candidate,
    cue,
    is_question,
    sentences,
    without_reason,
)
from memvault.capture.rules.statements import type_of
from memvault.capture.rules.topics import content_words, tools
from memvault.text import has_cjk

_REJECTED = cue(
    r"(?:\binstead of|\brather than|\bover|(?:,| and| but) (?:not|never)|"
    r"\b(?:don't|do not|never|not|no longer|won't|stop|avoid) "
    r"(?:use|using|go with|going with)|\b(?:drop|dropping|ditch|remove|replace)|"
    r"\b(?:switch|migrat|mov)\w* (?:away )?from) "
    r"(?P<what>[^,;]+?)(?= (?:for|in|to|with|and|here|anymore|after all)\b|[,;]|\.?\Z)",
    r"(?:而不是|不要再?(?:用|使用)|别再?用|不再?(?:用|使用)|放弃|代替|替代|弃用|"
    r"从(?=.+(?:迁移|换|改)))(?P<zh>[^，。；]+?)(?=[，。；了]|迁移|换|改|\Z)",
    r"\A(?:we )?(?:never|don't|do not) (?!use\b|go with)(?P<action>[^,;.]+)",
    r"把(?P<replaced>[^，。；]+?)(?=[换改][成为])",
)
_PURPOSE = cue(
    r" (?:for|as) (?P<what>[^,;.]+?)(?= instead\b| rather\b|[,;.]|\Z)",
    r"\A(?P<zh>[^，。用]{2,12}?)(?:还是|就|改|换|使)*用",
)
_UNDO_IT = cue(
    r"\b(?:revert|undo|roll|put|change|switch|rip|take|back|scrap|ditch|of) (?:it|that|this)\b(?= back| out| and|\W*\Z)"
)
_KEEPS = cue(r"\bback to\b|\b(?:don't|do not|not|never)\b|别|不要|不用|还是|[改换退]回\s*\w")
_CLAUSE_END = cue(r"[,;，；]")
_WINDOW = 200  # memories compared with each new one; keeps a very long document linear
_JUST_SAID = 2  # the person's turns within which "actually…" can refer to a decision without naming it


class _Stance(NamedTuple):
    chosen: frozenset[str]  # content words, apart from the two below
    rejected: frozenset[str]
    purpose: frozenset[str]
    purpose_text: str
    tools: dict[str, tuple[str, str]]


class _Entry(NamedTuple):
    memory: Candidate
    turn_number: int


class Ledger:
    """The memories of a conversation in order. Each new one removes those that it overturns."""

    def __init__(self, new_turns: set[str]) -> None:
        self._new_turns = new_turns
        self._entries: list[_Entry] = []
        self._turn_number = 0
        self.overturned: list[Candidate] = []

    def standing(self) -> list[Candidate]:
        """Everything that still holds, from earlier turns too."""
        return [entry.memory for entry in self._entries if entry.memory.action != "forget"]

    def new(self) -> list[Candidate]:
        """What the new turns add, change or withdraw."""
        return [entry.memory for entry in self._entries if self._is_new(entry.memory)]

    def hear(self, turn: Turn, memories: list[Candidate]) -> None:
        """Enter the memories of one of the person's turns, and apply any "scratch that" between them."""
        self._turn_number += 1
        pending = list(memories)
        changed_mind = False
        for sentence in sentences(turn.words):
            position = turn.text.find(sentence)
            while pending and turn.text.find(pending[0].quote) < position:
                self._enter(pending.pop(0), changed_mind=changed_mind)
            changed_mind = changed_mind or cues.CHANGE_OF_MIND.search(sentence) is not None
            is_replaced = changed_mind and any(map(_is_choice, pending))  # the replacement will overturn it
            self._undo(sentence, turn, is_replaced=is_replaced)
            self._take_up(sentence, turn)
            if not is_replaced and not any(sentence in memory.quote for memory in memories):
                self._withdraw(sentence, turn)
        for memory in pending:
            self._enter(memory, changed_mind=changed_mind)

    def enter_all(self, memories: Iterable[Candidate]) -> None:
        """Enter the agent's conclusions."""
        for memory in memories:
            self._enter(memory, changed_mind=False)

    def replace_tasks(self, task_list: Turn, tasks: list[Candidate]) -> None:
        """Enter the agent's open tasks, and withdraw those that it no longer lists."""
        listed = [entry for entry in self._entries if _is_todo_from(entry.memory, "todos")]
        still_open = task_list.text.splitlines()
        self._retract([entry for entry in listed if entry.memory.quote not in still_open], task_list.text, task_list)
        self.enter_all(tasks)

    def _enter(self, memory: Candidate, *, changed_mind: bool) -> None:
        recent = self._entries[-_WINDOW:]
        if not memory.explicit and any(_repeats(memory, entry.memory) for entry in recent):
            return
        just_said = self._latest_choice(within=_JUST_SAID)
        beaten = [
            entry
            for entry in recent
            if _overturns(memory, entry.memory, changed_mind=changed_mind, just_said=entry is just_said)
        ]
        if beaten and memory.action != "forget":
            memory = _with_purpose(memory, beaten[-1].memory)
        stored = tuple(body for body in self._remove(beaten) if body != memory.body)
        self._entries.append(_Entry(memory._replace(reverses=stored), self._turn_number))

    def _withdraw(self, sentence: str, turn: Turn) -> None:
        """Act on a sentence that takes a decision back without being a memory itself."""
        claim = bare(sentence)
        if is_question(claim) or cues.UNSURE.search(claim) or len(sentence) > LONGEST_SENTENCE:
            return
        choices = [entry for entry in self._entries[-_WINDOW:] if _is_choice(entry.memory)]
        if cues.RETRACTION.search(sentence):
            beaten = [latest] if (latest := self._latest_choice(within=1)) else []
        else:
            dropped = _stance(claim).rejected
            beaten = [entry for entry in choices if dropped and dropped == _stance(entry.memory.body).chosen]
        self._retract(beaten, sentence, turn)

    def _undo(self, sentence: str, turn: Turn, *, is_replaced: bool) -> None:
        """Withdraw a decision that the person turns against once they see its result: "worse, put it back"."""
        earlier = (entry for entry in reversed(self._entries[-_WINDOW:]) if entry.memory.turn is not turn)
        latest = next((entry for entry in earlier if _is_choice(entry.memory)), None)
        if not latest or latest.memory.type != "decision" or latest.memory.explicit:
            return
        age = self._turn_number - latest.turn_number
        if age > _JUST_SAID or (is_replaced and not _was_a_response(latest.memory)):
            return
        if _undoes(sentence, latest.memory, just_done=age == 1):
            self._retract([latest], sentence, turn)

    def _take_up(self, sentence: str, turn: Turn) -> None:
        """Withdraw what the agent left open, once the person tells it to do that."""
        if not cues.ERRAND.match(bare(sentence)) or signs.POSTPONED.search(sentence):
            return
        asked = content_words(sentence)
        left_open = [entry for entry in self._entries[-_WINDOW:] if _is_todo_from(entry.memory, "reply")]
        if asked:
            taken = [entry for entry in left_open if 2 * len(asked & content_words(entry.memory.quote)) > len(asked)]
        else:  # "do that"
            taken = [entry for entry in left_open if entry.turn_number == self._turn_number - 1]
        self._retract(taken if asked or cues.DANGLING.search(bare(sentence).lower()) else [], sentence, turn)

    def _retract(self, entries: list[_Entry], quote: str, turn: Turn) -> None:
        for body in self._remove(entries):
            forget = Candidate("decision", body, body, quote, turn, action="forget", reverses=(body,))
            asked = turn.role == "user" and "forget" in quote.lower()
            self._entries.append(_Entry(forget._replace(explicit=asked), self._turn_number))

    def _remove(self, beaten: list[_Entry]) -> tuple[str, ...]:
        """Drop entries. Returns the bodies among them, and behind them, that an earlier extraction has stored."""
        stored: list[str] = []
        for entry in beaten:
            self._entries.remove(entry)
            self.overturned.append(entry.memory)
            stored += entry.memory.reverses if self._is_new(entry.memory) else [entry.memory.body]
        return tuple(stored)

    def _is_new(self, memory: Candidate) -> bool:
        return memory.turn is not None and memory.turn.id in self._new_turns

    def _latest_choice(self, within: int) -> _Entry | None:
        latest = next((entry for entry in reversed(self._entries) if _is_choice(entry.memory)), None)
        return latest if latest and self._turn_number - latest.turn_number <= within else None


def _is_choice(memory: Candidate) -> bool:
    return (
        memory.action != "forget" and memory.type != "todo" and memory.turn is not None and memory.turn.role == "user"
    )


def _is_todo_from(memory: Candidate, kind: str) -> bool:
    return memory.type == "todo" and memory.turn is not None and memory.turn.kind == kind


def _was_a_response(decision: Candidate) -> bool:
    """Whether the person only picked or accepted it. Such a decision is in the agent's words, and held more lightly."""
    return decision.turn is not None and (decision.turn.kind == "answer" or decision.title[1:12] not in decision.quote)


def _undoes(sentence: str, decision: Candidate, *, just_done: bool) -> bool:
    if is_question(bare(sentence)) or cues.UNSURE.search(sentence):
        return False
    responded = _was_a_response(decision)
    for clause in _CLAUSE_END.split(sentence):
        if not cues.UNDOING.search(clause) or _KEEPS.search(clause):
            continue
        if just_done and (_UNDO_IT.search(clause) or (responded and has_cjk(clause))):
            return True
        named = content_words(clause) & _stance(decision.body).chosen
        if 2 * len(named) >= len(content_words(cues.UNDOING.sub(" ", clause))) > 0:
            return True
    shared = content_words(sentence) & content_words(decision.body)
    return responded and len(shared) > 1 and cues.CHANGE_OF_MIND.search(sentence) is not None


def _repeats(new: Candidate, old: Candidate) -> bool:
    return new.action == old.action and new.body.casefold() == old.body.casefold()


def _overturns(new: Candidate, old: Candidate, *, changed_mind: bool, just_said: bool) -> bool:
    if old.action == "forget":
        return False
    if new.action == "forget":
        return not new.targets and content_words(new.body) <= content_words(old.body)
    if _repeats(new, old):
        return True
    if not _is_choice(new):  # the agent revises its own diagnosis, and never the person's word
        return not _is_choice(old) and new.type == old.type != "todo" and _same_subject(new.body, old.body)
    just_said = just_said and new.type == old.type == "decision"
    return _is_choice(old) and _contradicts(_stance(new.body), _stance(old.body), changed_mind, just_said)


def _same_subject(new: str, old: str) -> bool:
    if new.startswith("`") and new.split("`")[1:2] == old.split("`")[1:2]:
        return True
    return 2 * len(content_words(new) & content_words(old)) > len(content_words(old))


def _contradicts(new: _Stance, old: _Stance, changed_mind: bool, just_said: bool) -> bool:
    if new.purpose and old.purpose and not new.purpose & old.purpose:
        return False  # Postgres for orders, SQLite for tests
    if new.purpose and not old.purpose and not changed_mind:
        return False  # an exception to a general choice
    if new.rejected and new.rejected <= old.chosen and not new.rejected <= old.rejected:
        return True
    if old.rejected and old.rejected <= new.chosen:
        return changed_mind or bool(new.tools)
    if new.tools and old.tools:
        rivals = not set(new.tools.values()).isdisjoint(old.tools.values()) and new.tools.keys().isdisjoint(old.tools)
        same_use = _without_tools(new) <= _without_tools(old) or bool(new.purpose & old.purpose)
        return rivals and (changed_mind or same_use)
    if not changed_mind or new.chosen <= old.chosen:
        return False
    same_subject = new.purpose & old.purpose or 2 * len(new.chosen & old.chosen) > len(old.chosen)
    return bool(same_subject) or (just_said and len(new.chosen) <= 2 and not new.purpose and not new.rejected)


def _without_tools(stance: _Stance) -> frozenset[str]:
    return stance.chosen - content_words(" ".join(stance.tools))


@lru_cache(maxsize=2 * _WINDOW)
def _stance(body: str) -> _Stance:
    claims = [without_reason(sentence) for sentence in sentences(body[:1000])]
    if len(claims) > 1 and not type_of(claims[0]) and (type_of(claims[1]) or tools(claims[1])) and not tools(claims[0]):
        del claims[0]  # background
    claims = claims[:2] if claims and cues.PROHIBITION.match(claims[0]) else claims[:1]
    rejected = " ".join(match[match.lastgroup or 0] for claim in claims for match in _REJECTED.finditer(claim))
    kept = ", ".join(_REJECTED.sub("", claim) for claim in claims)
    purpose = _PURPOSE.search(kept)
    aim = content_words(purpose[0]) if purpose and not tools(purpose[0]) else frozenset()
    return _Stance(
        content_words(kept) - aim, content_words(rejected), aim, purpose[0] if purpose and aim else "", tools(kept)
    )


def _with_purpose(memory: Candidate, replaced: Candidate) -> Candidate:
    """ "Use MySQL instead" can't stand alone, so it takes over the "for orders" of the decision that it replaces."""
    purpose = _stance(replaced.body).purpose_text
    claim = without_reason(memory.body)
    if not purpose or _stance(memory.body).purpose or has_cjk(purpose + claim) or memory.turn is None:
        return memory
    body = claim.removesuffix(" instead") + purpose + memory.body[len(claim) :]
    return candidate(memory.type, body, memory.quote, memory.turn, explicit=memory.explicit)
