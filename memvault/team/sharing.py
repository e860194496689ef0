"""Moving private memories to the team. Each arrives as a new file, so none of its private history comes along."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.system.home import MEMORIES
from memvault.team.conflicts import tidy
from memvault.team.offers import Offer, offers_for
from memvault.team.pending import KEPT, KEPT_KEY, found
from memvault.team.privacy import pictures_of
from memvault.text import plural
from memvault.vault.change import Change
from memvault.vault.curation import changes
from memvault.vault.curation.replacements import hide_the_rest
from memvault.vault.history.undoing import SHARE_ORIGIN
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_SETTABLE = (
    *("type", "status", "tags", "keywords", "paths", "commands", "errors", "cites"),
    *("pinned", "priority", "expires", "due"),
)


def share(store: Store, ids: Iterable[str], *, force: bool = False) -> list[Offer]:
    """Share all of these or none. Without `force`, one that has concerns is refused."""
    private, team = store.vault("private"), store.vault("team")
    with private.locked():
        offers = offers_for(store, {memory.id: memory for memory in map(store.get, ids)}.values())
        if not force and (concerns := [concern for one in offers for concern in one.concerns]):
            raise InvalidInputError(f"nothing was shared, as {concerns[0]}: edit it, or share it with --force")
        moving = [one for one in offers if one.action != "forget"]
        # The team's copy is committed first, so a crash in between leaves two copies and never none.
        if moving:
            with team.change(_subject("Share", [one.draft for one in moving]), SHARE_ORIGIN) as change:
                # An earlier share may have been killed after it wrote the team's copies.
                endings = tuple(f"-{one.draft.id}.md" for one in moving)
                twins = [file for file in (team.path / MEMORIES).rglob("*.md") if file.name.endswith(endings)]
                for one in moving:
                    _give(change, one, twins)
                    _give_pictures(change, one.draft, private)
        if forgotten := [memory for one in offers if one.action == "forget" for memory in (*one.affects, one.memory)]:
            changes.forget(store, forgotten, SHARE_ORIGIN)
        if moving:
            for one in moving:
                if hidden := [memory.id for memory in found(store, one.memory.supersedes, "global")]:
                    hide_the_rest(store, one.draft, hidden, SHARE_ORIGIN)
            _withdraw(store, [one.memory for one in moving])
    tidy(store, team)
    return offers


def keep_private(store: Store, memory: Memory) -> None:
    """Take a memory out of review. The mark is in its file, so it holds on the user's other machines too."""
    if memory.scope != "private":
        raise InvalidInputError(f"{memory.id} is in the {memory.scope} vault, not the private one")
    vault = store.vault("private")
    with vault.change(_subject("Keep private", [memory]), SHARE_ORIGIN) as change:
        text = codec.revise(vault.read(memory.path), **{KEPT_KEY: KEPT})
        change.write(memory.path, codec.stamp(text, memory), memory.id)


def _give(change: Change, one: Offer, twins: list[Path]) -> None:
    if one.action == "update":
        keys = {key: getattr(one.draft, key) for key in _SETTABLE}
        change.update(one.affects[0], **keys | ({"status": "active"} if keys["status"] == "expired" else {}))
        return
    twin = next((file for file in twins if file.name.endswith(f"-{one.draft.id}.md")), None)
    if twin is None:
        change.add(one.draft)
        return
    path = twin.relative_to(change.vault.path).as_posix()
    if codec.parse(change.vault.read(path), path).text != one.draft.text:
        raise InvalidInputError(f"the team already has another text for {one.draft.id}: see {twin}, and delete one")


def _give_pictures(change: Change, draft: Memory, private: Vault) -> None:
    for path in pictures_of(draft):
        if private.file(path).is_file() and not change.vault.file(path).exists():
            change.attach(path, private.file(path).read_bytes())


def _withdraw(store: Store, shared: Sequence[Memory]) -> None:
    """Remove the private copies, and archive the private drafts that they were hiding."""
    drafts = found(store, [id for memory in shared for id in memory.supersedes], "private")
    what = shared[0].id if len(shared) == 1 else plural(len(shared), "memory")
    with store.vault("private").change(f"Move {what} to the team", SHARE_ORIGIN) as change:
        for draft in drafts:
            change.update(draft, status="archived")
        for memory in shared:
            change.remove(memory.path, memory.id)


def _subject(verb: str, memories: Sequence[Memory]) -> str:
    first = memories[0]
    return f"{verb} {first.type}: {first.title}" if len(memories) == 1 else f"{verb} {plural(len(memories), 'memory')}"
