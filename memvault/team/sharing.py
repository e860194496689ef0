"""Moving private memories to the team. Each arrives as a new file, so none of its private history comes along."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memvault import projects
from memvault.errors import InvalidInputError
from memvault.history.undoing import SHARE_ORIGIN
from memvault.index.filter import EVERYTHING
from memvault.keep import changes
from memvault.memory import codec
from memvault.memory.record import FOLDER, Memory
from memvault.store import Store
from memvault.team.conflicts import tidy
from memvault.team.privacy import KEPT_KEY, for_others, personal_details
from memvault.text import plural
from memvault.vault import Change

_KEPT = "never"
_SETTABLE = ("type", "status", "tags", "keywords", "paths", "cites", "pinned", "priority", "expires", "due")


class Offer(NamedTuple):
    """What sharing a private memory would do.

    `action` is "add", "replace" (it supersedes `affects`), "update" (it changes their keys but not their text) or
    "forget" (an agent forgot them). `concerns` are reasons to look at it first.
    """

    memory: Memory
    draft: Memory  # as the team would see it
    action: str
    affects: tuple[Memory, ...]
    concerns: tuple[str, ...]


def unreviewed(store: Store) -> list[Memory]:
    """What agents saved or changed and nobody has yet shared or kept private, oldest first. Hand-offs stay private."""
    with store.steady():
        private = store.memories(EVERYTHING._replace(scopes=("private",)))
        kept = {memory.id for memory in private if memory.extra.get(KEPT_KEY) == _KEPT}
        return [
            memory
            for memory in reversed(private)
            if set(memory.source) - {"note"}
            and kept.isdisjoint((memory.id, *memory.supersedes))
            and memory.status != "superseded"
            and ((memory.status == "active" and memory.type != "summary") or _team_memories(store, memory.supersedes))
        ]


def offer(store: Store, memory: Memory) -> Offer:
    """What sharing this memory would do. Raises InvalidInputError if it can't be shared."""
    if memory.scope != "private":
        raise InvalidInputError(f"{memory.id} is in the {memory.scope} vault: only private memories are shared")
    if memory.status == "superseded":
        raise InvalidInputError(f"{memory.id} has been replaced: share the newer one, which `memvault why` names")
    chain = _team_memories(store, memory.supersedes)
    older = {id for replaced in chain for id in replaced.supersedes}
    affects = tuple(replaced for replaced in chain if replaced.id not in older)
    known = older | {other.id for other in _found(store, memory.supersedes) if other.scope != "private"}
    draft = for_others(memory, _roots(store))._replace(
        scope="team", disputes=(), supersedes=tuple(id for id in memory.supersedes if id in known)
    )
    concerns = [str(flag) for flag in personal_details(store.scanner, draft)]
    concerns += [
        f"{memory.id} was written before the team last changed {replaced.id}, and would undo that"
        for replaced in affects
        if replaced.updated > memory.created
    ]
    action = "replace" if affects else "add"
    if affects and memory.status == "archived":
        action = "forget"
    elif len(affects) == 1 and (affects[0].title, affects[0].body) == (memory.title, memory.body):
        action = "update"
    return Offer(memory, draft, action, affects, tuple(concerns))


def share(store: Store, ids: Iterable[str], *, force: bool = False) -> list[Offer]:
    """Share all of these or none. Without `force`, one that has concerns is refused."""
    private, team = store.vault("private"), store.vault("team")
    with private.locked():
        with store.steady():
            offers = [offer(store, memory) for memory in {found.id: found for found in map(store.get, ids)}.values()]
        if not force and (concerns := [concern for one in offers for concern in one.concerns]):
            raise InvalidInputError(f"nothing was shared, as {concerns[0]}: edit it, or share it with --force")
        moving = [one for one in offers if one.action != "forget"]
        # The team's copy is committed first, so a crash in between leaves two copies and never none.
        if moving:
            with team.change(_subject("Share", [one.draft for one in moving]), SHARE_ORIGIN) as change:
                for one in moving:
                    _give(change, one)
        if forgotten := [memory for one in offers if one.action == "forget" for memory in (*one.affects, one.memory)]:
            changes.forget(store, forgotten, SHARE_ORIGIN)
        if moving:
            _withdraw(store, [one.memory for one in moving])
    tidy(store, team)
    return offers


def keep_private(store: Store, memory: Memory) -> None:
    """Take a memory out of review. The mark is in its file, so it holds on the user's other machines too."""
    if memory.scope != "private":
        raise InvalidInputError(f"{memory.id} is in the {memory.scope} vault, not the private one")
    vault = store.vault("private")
    with vault.change(_subject("Keep private", [memory]), SHARE_ORIGIN) as change:
        text = codec.revise(vault.read(memory.path), **{KEPT_KEY: _KEPT})
        change.write(memory.path, codec.stamp(text, memory), memory.id)


def _give(change: Change, one: Offer) -> None:
    if one.action == "update":
        keys = {key: getattr(one.draft, key) for key in _SETTABLE}
        change.update(one.affects[0], **keys | ({"status": "active"} if keys["status"] == "expired" else {}))
        return
    twin = next((change.vault.path / FOLDER).rglob(f"*-{one.draft.id}.md"), None)
    if twin is None:
        change.add(one.draft)
        return
    path = twin.relative_to(change.vault.path).as_posix()
    if codec.parse(change.vault.read(path), path).text != one.draft.text:
        raise InvalidInputError(f"the team already has another text for {one.draft.id}: see {twin}, and delete one")


def _withdraw(store: Store, shared: Sequence[Memory]) -> None:
    """Remove the private copies, and archive the private drafts that they were hiding."""
    with store.steady():
        drafts = _found(store, (id for memory in shared for id in memory.supersedes))
    what = shared[0].id if len(shared) == 1 else plural(len(shared), "memory")
    with store.vault("private").change(f"Move {what} to the team", SHARE_ORIGIN) as change:
        for draft in drafts:
            if draft.scope == "private":
                change.update(draft, status="archived")
        for memory in shared:
            change.remove(memory.path, memory.id)


def _subject(verb: str, memories: Sequence[Memory]) -> str:
    first = memories[0]
    return f"{verb} {first.type}: {first.title}" if len(memories) == 1 else f"{verb} {plural(len(memories), 'memory')}"


def _found(store: Store, ids: Iterable[str]) -> list[Memory]:
    return [memory for id in dict.fromkeys(ids) for memory in store.catalogue.with_id_prefix(id) if memory.id == id]


def _team_memories(store: Store, ids: Iterable[str]) -> list[Memory]:
    return [memory for memory in _found(store, ids) if memory.scope == "team"]


def _roots(store: Store) -> list[Path]:
    checkouts = [*projects.checkouts(store.require_project()), *filter(None, [store.checkout])]
    return list({checkout.root for checkout in checkouts})
