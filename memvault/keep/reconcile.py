"""Saving a memory beside those already there: a repeat is counted, a correction replaces, and a doubt keeps both."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from memvault.keep import changes, handoffs
from memvault.keep.lookalikes import lookalikes
from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.similarity import Relation, compare, words
from memvault.store import Store

_MOST_SIMILAR = 3
_LONGEST_COMPARED = 20_000  # characters; a longer text repeats only its exact copy


class Saved(NamedTuple):
    """What became of a draft. `similar` are memories that it may clash with, and that were left as they are.

    `outcome` is "new", "corrected" (it replaces what it contradicts), "seen" (`memory` is the existing one) or
    "outdated" (`memory` is the later correction, and nothing was saved).
    """

    memory: Memory
    outcome: str = "new"
    similar: tuple[Memory, ...] = ()


def remember(
    store: Store, drafts: Sequence[Memory], origin: str, *, by_agent: bool = False, may_correct: bool = True
) -> list[Saved]:
    """Save drafts, each in its own `scope` and commit. A draft's `created` says when it was said, if not now.

    A person's draft is a repeat only within its scope, since saying it for the team is an act of its own.
    """
    saved = []
    for draft in map(codec.complete, drafts):
        changes.check_stop(draft, by_agent=by_agent)
        with store.vault(draft.scope).locked(), store.steady():  # or two processes would both find it new
            related = _related(store, draft, by_agent)
            if not may_correct:
                related[Relation.UNCERTAIN] += related.pop(Relation.CORRECTION)
            result = _save(store, draft, related, origin, by_agent)
        if result.outcome in ("new", "corrected"):
            handoffs.withdraw(store, _replaced(store, result.memory), origin)
        saved.append(result)
    return saved


def _related(store: Store, draft: Memory, by_agent: bool) -> dict[Relation, list[Memory]]:
    related: dict[Relation, list[Memory]] = {relation: [] for relation in Relation}
    if draft.type != "summary" and draft.status == "active":
        for memory in lookalikes(store, f"{draft.title} {draft.body}"):
            if memory.id not in draft.supersedes:
                related[_relation(memory, draft, by_agent)].append(memory)
    return related


def _relation(old: Memory, draft: Memory, by_agent: bool) -> Relation:
    if max(len(old.body), len(draft.body)) > _LONGEST_COMPARED:
        relation = Relation.SAME if old.text == draft.text else Relation.DIFFERENT
    else:
        relation = compare(_statement(old), _statement(draft))
        if relation is not Relation.SAME and _only_retitles(old, draft):
            relation = Relation.SAME
    if relation is Relation.DIFFERENT:
        return relation
    other_files = bool(old.paths and draft.paths) and set(old.paths).isdisjoint(draft.paths)
    other_kind = (old.type == "todo") != (draft.type == "todo")
    if relation is Relation.SAME:
        stands_apart = old.scope != draft.scope and (not by_agent or draft.scope == "global")
    else:  # a global memory hides nothing of one project's, and a second to-do is a second task
        stands_apart = (draft.scope == "global" and old.scope != "global") or draft.type == "todo"
    return Relation.UNCERTAIN if other_files or other_kind or stands_apart else relation


def _only_retitles(old: Memory, draft: Memory) -> bool:
    """Whether the body is the same, under a title that names nothing new."""
    is_derived = draft.title == codec.title_from(draft.body)
    names_nothing = is_derived or set(words(draft.title)) <= set(words(old.text))
    return bool(draft.body) and names_nothing and compare(old.body, draft.body) is Relation.SAME


def _statement(memory: Memory) -> str:
    """A captured body stands alone. A person's title may be what names the subject."""
    return memory.body if memory.source.get("turn") and memory.body else memory.text


def _save(store: Store, draft: Memory, related: dict[Relation, list[Memory]], origin: str, by_agent: bool) -> Saved:
    similar = tuple(related[Relation.UNCERTAIN][:_MOST_SIMILAR])
    contradicted = related.get(Relation.CORRECTION, [])
    if later := [memory for memory in contradicted if draft.created and draft.created < memory.created]:
        return Saved(later[0], "outdated")
    draft = _as_correction(draft, contradicted)
    twin = next(iter(related[Relation.SAME]), None)
    if twin and twin.scope != draft.scope and draft.supersedes:
        twin = None  # what it replaces must be recorded, and another vault's file isn't ours to change
    if twin:
        store.usage.seen([twin.id])
        if twin.scope == draft.scope:
            twin = changes.update(store, twin, origin, **_additions(twin, draft, by_agent))
        return Saved(twin, "seen")
    verb = "Correct" if draft.supersedes else "Add"
    with store.vault(draft.scope).change(f"{verb} {draft.type}: {draft.title}", origin) as change:
        memory = change.add(draft)
    return Saved(memory, "corrected" if contradicted else "new", similar)


def _as_correction(draft: Memory, contradicted: list[Memory]) -> Memory:
    """A correction takes the place of what it corrects, so a pinned rule stays pinned."""
    if not contradicted:
        return draft
    old = contradicted[0]
    return draft._replace(
        supersedes=_joined(changes.chain(contradicted), draft.supersedes),
        pinned=draft.pinned or old.pinned,
        priority=draft.priority or old.priority,
        tags=draft.tags or (old.tags if old.scope == draft.scope or old.scope == "team" else ()),
        paths=draft.paths or old.paths,
    )


def _additions(twin: Memory, draft: Memory, by_agent: bool) -> dict[str, Any]:
    """What a repeat adds on purpose, as `add --pin` of a known text does."""
    lists = ["supersedes", "errors"]
    lists += [] if by_agent and twin.stop else ["commands"]  # or the agent would widen what a person stops
    lists += [] if by_agent else ["tags", "keywords", "paths", "cites"]
    values = ("pinned",) if by_agent else ("pinned", "priority", "expires", "due", "stop")
    keys = {key: _joined(getattr(twin, key), getattr(draft, key)) for key in lists if getattr(draft, key)}
    retyped = {} if by_agent or draft.type == "fact" else {"type": draft.type}
    return keys | {key: getattr(draft, key) for key in values if getattr(draft, key)} | retyped


def _joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(first + second))


def _replaced(store: Store, memory: Memory) -> list[Memory]:
    return [old for id in memory.supersedes for old in store.catalogue.with_id_prefix(id) if old.id == id]
