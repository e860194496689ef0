"""How likely a new conversation is to need each memory.

What came up lately and often tends to come up again. Age is counted in memories, not in days, so a project that rested
for a month starts where it stopped. Only peers count: those of the same vault that are rules or aren't, and came up
again or didn't. So no flood of new captures can crowd out what the team agreed, or what has proved itself.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memvault.index.catalogue import BY_PRIORITY
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.memory.usage import Use
from memvault.recall.block import AGREED, vouched_by
from memvault.recall.conversation import latest
from memvault.text import plural
from memvault.vault.store import Store

_ANY_TASK = 2  # for a rule or a gotcha, which may bear on any task, while a fact bears on few
_AGREED = 2
_FITS = 3
_ROUTINE = 10  # for a memory that a routine command keeps calling up, where it arrives only after the command has run
_ROUTINE_SHARE = 1 / 3
_CONVERSATIONS_READ = 50
_HALVING_AGE = 5  # a memory with so many newer peers counts half
_MOST_STEPS = 4  # of priority, each of which doubles or halves


class Contender(NamedTuple):
    """A memory, its chance of being needed beside the others', and the main reason for that."""

    memory: Memory
    weight: float
    reason: str


def is_rule(memory: Memory) -> bool:
    """Whether a memory says how to work, whatever the task."""
    return memory.type == "preference" or "rule" in memory.tags


def contenders(store: Store, filter: Filter, most: int, package: str) -> list[Memory]:
    """The memories that have a chance: so many of each kind in each vault, and those needed most or last."""
    catalogue, uses = store.catalogue, store.usage.many()
    kinds = [*(filter._replace(types=(type,)) for type in filter.types), filter._replace(tags=("rule",))]
    found = [
        memory
        for kind in kinds
        for scope in store.readable
        for memory in catalogue.memories(kind._replace(scopes=(scope,)), most, BY_PRIORITY)
    ]
    needed = heapq.nlargest(2 * most, uses, key=lambda id: uses[id].latest)
    needed += heapq.nlargest(most, uses, key=lambda id: uses[id].needs)
    found += catalogue.with_ids(needed, filter)
    return found + (catalogue.linked("package", [package], filter, most) if package else [])


def weighed(store: Store, memories: Iterable[Memory], fitting: dict[str, str], package: str) -> list[Contender]:
    """Each memory once, the last to come up first. `fitting` has the reason why some fit the work in hand."""
    distinct = {memory.id: memory for memory in memories}
    uses, routine = store.usage.many(distinct), _routine(store)
    candidates, newer = [], Counter[object]()
    for memory in sorted(distinct.values(), key=lambda m: max(m.created, uses[m.id].latest), reverse=True):
        use, home = uses[memory.id], memory.origin("package")
        fit = fitting.get(memory.id) or (f"about {package}" if package and home == package else "")
        if not (fit or use.needs or memory.priority > 0) and _has_its_own_moment(memory):
            continue
        peers = (memory.scope, is_rule(memory), bool(use.needs))
        age = 0 if memory.id in fitting or memory.priority > 0 or memory.due else newer[peers]
        newer[peers] += 1
        weight = _ANY_TASK if is_rule(memory) or memory.type == "gotcha" else 1.0
        weight *= math.sqrt(1 + use.needs) / (_HALVING_AGE + age)
        weight *= _FITS if fit else 1 / _FITS if package and home else 1
        is_routine = memory.id in routine and not memory.commands  # with `commands`, its author chose when it comes
        weight *= _ROUTINE if is_routine else 1
        weight *= _AGREED if vouched_by(memory) == AGREED else 1
        weight *= 2.0 ** max(-_MOST_STEPS, min(memory.priority, _MOST_STEPS))
        reason = "about a routine command" if is_routine else _reason(memory, use)
        candidates.append(Contender(memory, weight, fit or reason))
    return candidates


def _routine(store: Store) -> set[str]:
    """The ids that a command called up again and again, in the conversations whose briefing lacked them."""
    called, chances = Counter[str](), Counter[str]()
    for conversation in latest(store.state, _CONVERSATIONS_READ):
        called.update(conversation.ids_told("command"))
        chances.update(called.keys() - conversation.ids_told("start") if called else ())
    return {id for id, count in called.items() if count > 1 and count >= _ROUTINE_SHARE * chances[id]}


def _has_its_own_moment(memory: Memory) -> bool:
    """A person who ties a fact or a gotcha to a file, a command or an error has said when it is needed."""
    tied = bool(memory.paths or memory.commands or memory.errors)
    return tied and memory.type in ("fact", "gotcha") and not (is_rule(memory) or memory.source.get("agent"))


def _reason(memory: Memory, use: Use) -> str:
    if use.needs:
        return f"came up {plural(use.needs, 'more time')}"
    return "has priority" if memory.priority > 0 else "a standing rule" if is_rule(memory) else "recent"
