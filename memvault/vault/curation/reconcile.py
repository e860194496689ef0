"""Saving a memory beside those already there: a repeat is counted, a stated change replaces, and the rest all stay."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from memvault.memory import codec, in_force
from memvault.memory.record import Memory
from memvault.text.similarity import is_repeat, replaces
from memvault.vault.curation import changes, handoffs, pairs, replacements, unmerged
from memvault.vault.curation.lookalikes import lookalikes
from memvault.vault.store import Store

_MOST_COMPARED = 12
_MOST_SIMILAR = 3


class Saved(NamedTuple):
    """What became of a draft. `similar` memories may clash with it and stay in force. `replaced` ones no longer are.

    `outcome` is "new", "corrected" (its text says what it changes), "seen" (`memory` is the existing one) or
    "outdated" (a later memory says that this has changed, so it was saved as archived).
    """

    memory: Memory
    outcome: str = "new"
    similar: tuple[Memory, ...] = ()
    replaced: tuple[Memory, ...] = ()


def remember(
    store: Store,
    drafts: Sequence[Memory],
    origin: str,
    *,
    by_agent: bool = False,
    may_correct: bool = True,
    cleared: Collection[str] = (),
) -> list[Saved]:
    """Save drafts, each in its own `scope` and commit. A draft's `created` says when it was said, if not now.

    A replacement inherits the keys that it leaves empty, apart from those `cleared` on purpose.
    """
    saved = []
    for given in map(codec.complete, drafts):
        changes.check_stop(given, by_agent=by_agent)
        draft = unmerged.placed(store, given) if by_agent else given
        with store.vault(draft.scope).about_to_change():  # or two processes would both find it new
            result = _save(store, draft, origin, by_agent, may_correct, cleared)
        if result.replaced:
            replacements.hide_the_rest(store, result.memory, changes.chain(result.replaced), origin)
            handoffs.withdraw(store, result.replaced, origin)
        saved.append(result)
    if by_agent:
        unmerged.update_marks(store, origin)
    return saved


def _save(
    store: Store, draft: Memory, origin: str, by_agent: bool, may_correct: bool, cleared: Collection[str]
) -> Saved:
    """`named` memories are in the draft's `supersedes`, and `stated` ones are those that its text says it changes."""
    named = store.catalogue.with_ids(draft.supersedes) if draft.supersedes else []
    stops = [old for old in named if by_agent and old.stop]
    # Only a person replaces a memory that stops a command, or another package's.
    refused = {old.id for old in named if by_agent and (old.stop or pairs.in_other_packages(old, draft))}
    ids = tuple(id for id in draft.supersedes if id not in refused)
    is_compared = draft.type != "summary" and draft.status == "active"
    found = lookalikes(store, f"{draft.title} {draft.body}") if is_compared else []
    others = [memory for memory in found if memory.id not in ids]
    stated = [old for old in others if may_correct and not (by_agent and old.stop) and _is_changed_by(old, draft)]
    if len({(old.paths, old.origin("package")) for old in stated}) > 1:  # it isn't plain which is meant
        stated = []
    replaced = (*(old for old in named if old.id in ids and old.status != "superseded"), *stated)
    draft = draft._replace(supersedes=replacements.nameable(store, _joined(ids, changes.chain(stated)), draft.scope))
    if twin := next((old for old in others if _is_twin(old, draft, by_agent)), None):
        store.usage.seen([twin.id])
        return Saved(_strengthen(store, twin, draft, origin, by_agent), "seen", replaced=replaced)
    if replaced:
        passed_on = replacements.inherited(replaced[0], draft.scope)
        draft = draft._replace(**{key: getattr(draft, key) or passed_on[key] for key in passed_on.keys() - {*cleared}})
    is_outdated = bool(draft.created) and any(_is_changed_by(draft, later) for later in others)
    verb = "Correct" if draft.supersedes else "Add"
    with store.vault(draft.scope).change(f"{verb} {draft.type}: {draft.title}", origin) as change:
        memory = change.add(draft._replace(status="archived") if is_outdated else draft)
    if is_outdated:
        return Saved(memory, "outdated", replaced=replaced)
    similar = _similar(memory, [old for old in others[:_MOST_COMPARED] if old not in stated], stops)
    return Saved(memory, "corrected" if stated else "new", similar, replaced)


def _similar(memory: Memory, others: Sequence[Memory], stops: Sequence[Memory]) -> tuple[Memory, ...]:
    """What to point out: the `stops` that it may not replace, then likely conflicts, then the merely alike."""
    conflicts = {old.id: pair.conflicts for old in others if (pair := pairs.pair_of(old, memory))}
    alike = sorted((old for old in others if old.id in conflicts), key=lambda old: not conflicts[old.id])
    return (*(old for old in stops if old.status == "active" and old not in alike), *alike)[:_MOST_SIMILAR]


def _is_changed_by(old: Memory, new: Memory) -> bool:
    """Whether `new` says that it changes `old`, is the later, and speaks for all the places where `old` holds."""
    if not replaces(pairs.statement(new), pairs.statement(old)) or "todo" in (old.type, new.type):
        return False
    return (
        (not new.created or old.created <= new.created)
        and (new.scope != "global" or old.scope == "global")
        and new.origin("package") in ("", old.origin("package"))
        and (not new.paths or set(new.paths) == set(old.paths))
        and not pairs.differ(old.tags, new.tags)
        and not pairs.differ([cite.path for cite in old.cites], [cite.path for cite in new.cites])
    )


def _is_twin(old: Memory, draft: Memory, by_agent: bool) -> bool:
    """Whether the draft only repeats `old`. A person who says a private memory again for the team means to share it."""
    if (old.type == "todo") != (draft.type == "todo") or pairs.differ(old.paths, draft.paths):
        return False
    if old.scope != draft.scope and (not by_agent or draft.scope == "global" or draft.supersedes):
        return False
    if is_repeat(old.text, draft.text):
        return True
    # The same body is a repeat too, unless a title that someone chose names another subject.
    title_is_known = draft.source.get("turn") or draft.title == codec.title_from(draft.body) or draft.title in old.text
    return bool(draft.body and title_is_known) and is_repeat(old.body, draft.body)


def _strengthen(store: Store, twin: Memory, draft: Memory, origin: str, by_agent: bool) -> Memory:
    """Give a memory the keys that its repeat adds, as `add --pin` of a known text does, but none that limits it."""
    is_own = twin.scope == draft.scope
    if not is_own and (twin.scope != "team" or twin.stop):
        return twin
    lists = ["supersedes", "errors"]
    lists += [] if by_agent and twin.stop else ["commands"]  # or the agent would widen what a person stops
    lists += [] if by_agent else ["tags", "keywords", "cites", *["paths"] * bool(twin.paths)]
    values = ["pinned"] if is_own else []
    values += [] if by_agent else ["priority", "due", "stop", *["type"] * (draft.type != "fact")]
    keys: dict[str, Any] = {key: _joined(getattr(twin, key), getattr(draft, key)) for key in lists}
    keys |= {key: getattr(draft, key) for key in values if getattr(draft, key)}
    if is_own and "" < twin.expires < draft.expires and not (by_agent and twin.stop):
        keys["expires"] = draft.expires
    if is_own:
        keys["source"] = _widened(twin, draft, by_agent)
    return changes.update(store, twin, origin, by_agent=by_agent, **keys)


def _widened(twin: Memory, draft: Memory, by_agent: bool) -> dict[str, Any]:
    """A memory's `source` once it is said again on another branch or in another package, and so holds there too."""
    source = dict(twin.source)
    if pairs.in_other_packages(twin, draft):
        del source["package"]
    if (branch := in_force.branch_of(twin)) and (not by_agent or draft.origin("branch") not in ("", branch)):
        source[in_force.EVERYWHERE] = "true"
    return source


def _joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(first + second))
