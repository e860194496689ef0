"""What a conversation or a subagent is told at its start: the memories most likely to be needed, for their length."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from memvault.index.catalogue import BY_PRIORITY
from memvault.index.filter import Filter
from memvault.memory.record import TYPES, Memory
from memvault.recall import conflicts, likelihood, work
from memvault.recall.block import AGREED, OWN, UNREVIEWED, Block, BlockEntry, Layout, least_tokens, vouched_by
from memvault.recall.conversation import bare_sentences
from memvault.recall.likelihood import Contender
from memvault.vault.store import Store

Sift = Callable[[Sequence[Memory]], list[Memory]]

KNOWLEDGE = Filter(types=tuple(type for type in TYPES if type != "summary"), here=True)
_PINS = Filter(pinned=True, here=True)

_PINNED, _CONFLICTS, _HANDOFF = "Pinned:", "Possibly in conflict:", "Where the last conversation stopped:"
_SECTIONS = {
    AGREED: "Agreed by the team, newest first:",
    OWN: "Saved by the user, newest first:",
    UNREVIEWED: "Captured and not yet reviewed, newest first:",
}
_PINS_FIRST = 0.6  # the share of the budget that pins may fill before the hand-off has its turn
_PINS_AT_MOST = 0.8
_HANDOFF_SHARE = 0.15
_MOST_RIVALS = 3
_SHORTEST_LINE = 12  # the fewest tokens that a line counts as
_LABEL = r"\A\W*[^:：.。]{1,20}(?::\**(?: |\Z)|：\**)"  # of a hand-off's line, such as "**Goal:** "


def for_conversation(store: Store, sift: Sift, package: str, limit: int | None, after: str) -> Block:
    """Pins, the last hand-off, and then whatever is likeliest."""
    briefing = _Briefing(store, sift, package, limit)
    fitting = work.fitting(store, KNOWLEDGE)
    memories = likelihood.contenders(store, KNOWLEDGE, briefing.most, package)
    handoffs = (after and work.handoff_of(store, after)) or work.last_handoff(store)
    briefing.fill(memories, fitting, handoffs)
    return briefing.finish("start", store.catalogue.count(KNOWLEDGE) + len(handoffs))


def for_subagent(store: Store, sift: Sift, package: str, task: Sequence[str]) -> Block:
    """Pins, the standing rules, and the memories with these ids, which fit its task."""
    briefing = _Briefing(store, sift, package, None)
    fitting = [(memory, "fits its task") for memory in store.catalogue.with_ids(task, KNOWLEDGE)]
    memories = likelihood.contenders(store, KNOWLEDGE, briefing.most, package)
    briefing.fill(list(filter(likelihood.is_rule, memories)), fitting, [])
    return briefing.finish("subagent", 0)


class _Briefing:
    def __init__(self, store: Store, sift: Sift, package: str, limit: int | None) -> None:
        self._store, self._sift, self._package = store, sift, package
        self._budget = store.settings.max_memory_tokens
        self.most = min(self._budget // _SHORTEST_LINE, 200)
        self._room = self.most if limit is None else limit
        self._layout = Layout(self._budget, [_PINNED, *_SECTIONS.values(), _CONFLICTS, _HANDOFF], ids=False)
        self._pool: list[Memory] = []  # all that could be placed
        self._rivals: dict[str, list[Memory]] = {}
        self._order: list[Memory] = []  # pins and rivals, which keep their order. The rest are shown newest first.
        self._said: set[str] = set()
        self._known: set[str] = set()  # ids of those that the conversation already has, or that other lines say

    def fill(self, memories: list[Memory], fitting: list[tuple[Memory, str]], handoffs: list[Memory]) -> None:
        pins = self._unheard(self._store.catalogue.memories(_PINS, self.most, BY_PRIORITY))
        reasons = {memory.id: reason for memory, reason in fitting}
        memories = [memory for memory in (*memories, *(memory for memory, _ in fitting)) if not memory.pinned]
        candidates = likelihood.weighed(self._store, memories, reasons, self._package)
        candidates = sorted(candidates, key=_worth, reverse=True)[: 2 * self.most]
        unheard = _filling(self._unheard([found.memory for found in candidates]), 2 * self._budget)
        self._pool = conflicts.with_rivals(self._store, [*pins, *unheard.values()])
        self._rivals = conflicts.rivalries(self._pool)

        for place, pin in enumerate(pins):
            self._place(pin, "pinned", _PINS_FIRST if place else 1)
        handoffs = self._unheard(handoffs)
        for handoff in handoffs:
            self._place_handoff(handoff)
        for pin in pins:
            self._place(pin, "pinned", _PINS_AT_MOST)
        for pin in pins:
            self._layout.expand(pin, self._budget / 3, _PINS_AT_MOST)
        for memory, _, reason in candidates:
            if memory.id in unheard:
                self._place(unheard[memory.id], reason)
        for handoff in handoffs:  # drop from the hand-off the lines that the memories just placed say too
            if handoff in self._layout and _without_repeats(handoff, self._said) != _without_repeats(handoff, set()):
                self._layout.remove(handoff)
                self._place_handoff(handoff)
        for pin in pins:
            self._place(pin, "pinned")

    def finish(self, moment: str, total: int) -> Block:
        newest = sorted(self._pool, key=lambda memory: memory.created, reverse=True)
        here_first = sorted(newest, key=lambda m: not (self._package and m.origin("package") == self._package))
        return self._layout.finish(total - len(self._known), moment, [*self._order, *here_first])

    def _unheard(self, memories: list[Memory]) -> list[Memory]:
        unheard = self._sift(memories)
        self._known |= {memory.id for memory in memories} - {memory.id for memory in unheard}
        return unheard

    def _place_handoff(self, handoff: Memory) -> None:
        if not (news := _without_repeats(handoff, self._said)).body:
            self._known.add(handoff.id)
        elif len(self._layout) < self._room and self._layout.place(BlockEntry(news, "the last hand-off", _HANDOFF)):
            self._layout.expand(news, _HANDOFF_SHARE * self._budget)

    def _place(self, memory: Memory, reason: str, share: float = 1.0) -> None:
        if memory in self._layout or len(self._layout) >= self._room or not self._layout.has_room_for(memory, share):
            return
        if (said := bare_sentences(memory.text)) and said <= self._said:
            self._known.add(memory.id)
            return
        rivals = conflicts.newer_first([rival for rival in self._rivals[memory.id] if rival not in self._layout])
        group = conflicts.newer_first([memory, *rivals[:_MOST_RIVALS]])
        entries = [self._entry(one, reason if one is memory else conflicts.REASON, group) for one in group]
        if self._layout.place(*entries, share=share):
            self._order += group if rivals or memory.pinned else []
            self._said |= said

    def _entry(self, memory: Memory, reason: str, group: list[Memory]) -> BlockEntry:
        package, vouched = memory.origin("package"), vouched_by(memory)
        notes = [f"in {package}"] if package and package != self._package else []
        if len(group) > 1:
            return BlockEntry(memory, reason, _CONFLICTS, (vouched, *notes, *conflicts.notes(memory, group)))
        if memory.pinned:
            return BlockEntry(memory, reason, _PINNED, (*[vouched] * (vouched == UNREVIEWED), *notes))
        return BlockEntry(memory, reason, _SECTIONS[vouched], tuple(notes))


def _without_repeats(handoff: Memory, said: set[str]) -> Memory:
    """A hand-off without the lines that were said already, in it or outside it, and the headings left empty by that."""
    said, kept, heading = set(said), list[str](), list[str]()
    for line in filter(str.strip, (handoff.body or handoff.title).splitlines()):
        content = bare_sentences(re.sub(_LABEL, "", line))
        if line.startswith("#") or (line.startswith("**") and not content):
            heading = [line]
        elif not (content and (content <= said or bare_sentences(line) <= said)):
            kept += [line] if line.startswith("**") else [*heading, line]
            said, heading = said | content, []
    # If not, the title would repeat a dropped line.
    has_opening = handoff.body.lstrip().startswith(kept[0]) if kept else False
    return handoff._replace(body="\n".join(kept), title=handoff.title if has_opening else "".join(kept[:1]))


def _filling(memories: list[Memory], tokens: int) -> dict[str, Memory]:
    """The first of these memories, up to the one with which they take so many tokens."""
    before = accumulate(map(least_tokens, memories), initial=0)
    return {memory.id: memory for memory, spent in zip(memories, before, strict=False) if spent < tokens}


def _worth(candidate: Contender) -> float:
    return candidate.weight / max(least_tokens(candidate.memory), _SHORTEST_LINE)
