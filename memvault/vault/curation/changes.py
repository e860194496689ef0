"""Changing and forgetting memories. Only a person's own act changes the team's."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError, NotFoundError
from memvault.index.filter import EVERYTHING
from memvault.memory import codec, in_force
from memvault.memory.record import MAX_BYTES, Memory
from memvault.text import plural
from memvault.vault.curation import unmerged
from memvault.vault.store import Store

_ONLY_A_PERSON_STOPS = "only a person sets `stop`: ask them to run `memvault edit ID --stop` or `--no-stop`"
_WHAT_A_STOP_DOES = {"title", "body", "commands", "status", "expires"}  # the keys that say what it refuses, and when


class Forgotten(NamedTuple):
    """What forgetting did."""

    memories: list[Memory]
    archived: list[Memory]  # replaced by a forgotten one in the same vault, and kept from returning
    returned: list[Memory]  # replaced by a forgotten one from another vault, and now recalled again
    hidden: list[Memory]  # not deleted, since an agent asked: a team memory is hidden for this user or this branch


def reach(store: Store, id: str) -> Memory:
    """Like `store.get`, but also finds a memory whose file is skipped: by its whole id, and without its text."""
    try:
        return store.get(id)
    except NotFoundError:
        for problem in store.problems():
            with suppress(InvalidInputError, OSError):
                if problem.kind == "unreadable":
                    with store.vault(problem.scope).file(problem.path).open(errors="replace", encoding="utf-8") as file:
                        memory = codec.without_text(file.read(MAX_BYTES), problem.path, problem.scope)
                    if memory.id == id.strip().lower():
                        return memory._replace(file=problem.file)
        raise


def scope_for(store: Store, type: str, *, by_agent: bool) -> str:
    """Where a new memory goes when nobody says."""
    if type == "preference" or (by_agent and type == "summary"):
        return "private"
    return store.settings.capture_scope if by_agent else "team"


def chain(replaced: Iterable[Memory]) -> tuple[str, ...]:
    """The `supersedes` of a memory that replaces these: their ids and all that they replaced."""
    return tuple(dict.fromkeys(id for memory in replaced for id in (memory.id, *memory.supersedes)))


def needs_review(store: Store, memory: Memory, *, by_agent: bool) -> bool:
    """Whether a change to this memory must be written as a private replacement."""
    return by_agent and memory.scope == "team" and scope_for(store, memory.type, by_agent=True) != "team"


def check_stop(memory: Memory, *, by_agent: bool) -> None:
    """Refuse a `stop` that an agent gave, or that has no command to stop."""
    if memory.stop and by_agent:
        raise InvalidInputError(_ONLY_A_PERSON_STOPS)
    if memory.stop and not memory.commands:
        raise InvalidInputError("`stop` needs a command to refuse: add one, as in --command 'git push --force'")


def refuse_if_any_stops(memories: Iterable[Memory]) -> None:
    """Refuse an agent's act that would lift, alter or bring back the `stop` of one of these."""
    if id := next((memory.id for memory in memories if memory.stop), None):
        raise InvalidInputError(
            f"{id} stops a command, so only a person changes, replaces or forgets it: "
            f"ask them to run `memvault edit {id}` or `memvault forget {id}`"
        )


def replacement(memory: Memory, agent: str, branch: str = "", **keys: Any) -> Memory:
    """A private draft that stands in for a memory, with some keys changed.

    If the text is the same, it is in force only while the original is unchanged, so that the team's edits get through.
    """
    fresh: dict[str, Any] = {"id": "", "created": "", "updated": "", "author": "", "disputes": ()}
    source = {"agent": agent, **({"package": package} if (package := memory.origin("package")) else {})}
    fresh.update(scope="private", supersedes=(memory.id, *keys.pop("supersedes", memory.supersedes)))
    draft = memory._replace(**(fresh | keys))
    if (draft.title, draft.body, draft.status) != (memory.title, memory.body, memory.status):
        source |= {"branch": branch} if branch else {}
    elif draft.status == "active":
        source[in_force.AMENDS] = in_force.version(memory)
    return draft._replace(source=source)


def update(
    store: Store, memory: Memory, origin: str, *, by_agent: bool = False, said_on: str | None = None, **keys: Any
) -> Memory:
    """Change some keys, or `body`. Returns the memory, or the private replacement written instead.

    `said_on` is the branch on which an agent made the change, if that may not be the one checked out.
    """
    keys = codec.clean(**keys)
    if keys.get("title") == "":
        keys["title"] = codec.title_from(keys.get("body", memory.body))
    elif "body" in keys and "title" not in keys and (title := codec.title_after(memory, keys["body"])) != memory.title:
        keys["title"] = title
    if keys.get("title") == "":
        raise InvalidInputError("a memory needs some text: to remove it, use `memvault forget`")
    changed = {key for key, value in keys.items() if getattr(memory, key) != value}
    if not changed:
        return memory
    if keys.get("status") == "active" and memory.status == "superseded":
        raise InvalidInputError(f"another memory replaces {memory.id}: `memvault keep {memory.id}` brings it back")
    if by_agent and "stop" in changed:
        raise InvalidInputError(_ONLY_A_PERSON_STOPS)
    if by_agent and changed & _WHAT_A_STOP_DOES:
        refuse_if_any_stops([memory])
    if "stop" in changed:
        check_stop(memory._replace(**keys), by_agent=by_agent)
    verb = {"done": "Finish", "archived": "Archive"}.get(keys.get("status", ""), "Update")
    subject = f"{verb} {keys.get('type', memory.type)}: {keys.get('title', memory.title)}"
    branch = store.branches.name_for(said_on) if by_agent and changed & {"title", "body", "status"} else ""
    if needs_review(store, memory, by_agent=by_agent) or _holds_beyond(store, memory, branch):
        with store.vault("private").change(subject, origin) as change:
            return change.add(unmerged.marked(store, replacement(memory, origin, branch, **keys)))
    with store.vault(memory.scope).change(subject, origin) as change:
        return change.update(memory, **keys)


def _holds_beyond(store: Store, memory: Memory, branch: str) -> bool:
    """Whether a memory also holds on other branches, which need it unchanged until this branch is merged."""
    is_foreign = memory.status == "active" and branch != in_force.branch_of(memory)
    return is_foreign and unmerged.must_wait(store, memory, branch)


def rewrite(store: Store, memory: Memory, old_text: str, new_text: str, origin: str) -> Memory:
    """Replace a memory's whole file, unless it has changed since `old_text` was read."""
    edited = codec.parse(new_text, memory.path, memory.scope)
    if edited.warnings:
        raise InvalidInputError(edited.warnings[0])
    if edited.id != memory.id and codec.has_value(new_text, "id"):
        raise InvalidInputError(f"a memory keeps its id: put back `id: {memory.id}`")
    if edited.title == memory.title != (title := codec.title_after(memory, edited.body)) and edited.body != memory.body:
        new_text, edited = codec.revise(new_text, title=title), edited._replace(title=title)
    vault = store.vault(memory.scope)
    with vault.change(f"Edit {edited.type}: {edited.title}", origin) as change:
        if vault.read(memory.path) != old_text:
            raise InvalidInputError(f"{memory.id} changed while you were editing it: edit it again")
        if new_text != old_text:
            change.write(memory.path, codec.stamp(new_text, memory), memory.id)
    return store.get(memory.id)


def forget(store: Store, memories: Sequence[Memory], origin: str, *, by_agent: bool = False) -> Forgotten:
    """Delete memories, in one commit for each vault. Git's history keeps their text."""
    from memvault.vault.curation.forgotten import ForgottenMarks

    branch = store.branches.name_for(None) if by_agent else ""
    hidden = [m for m in memories if needs_review(store, m, by_agent=by_agent) or _holds_beyond(store, m, branch)]
    spared = {memory.id for memory in hidden}
    doomed = [memory for memory in memories if memory.id not in spared]
    freed = _freed_by(store, doomed)
    if by_agent:
        refuse_if_any_stops([*memories, *freed])
    for memory in hidden:
        with store.vault("private").change(f"Forget {memory.type}: {memory.title}", origin) as change:
            change.add(unmerged.marked(store, replacement(memory, origin, branch, status="archived")))
    result = Forgotten(doomed, [], [], hidden)
    for scope in dict.fromkeys(memory.scope for memory in doomed):
        own = [memory for memory in doomed if memory.scope == scope]
        replaced = {id for memory in own if not unmerged.is_waiting(store, memory) for id in memory.supersedes}
        # The subject names no title, since the reason to forget may be in it.
        what = f"{own[0].type} {own[0].id}" if len(own) == 1 else plural(len(own), "memory")
        with store.vault(scope).change(f"Forget {what}", origin) as change:
            for memory in own:
                change.remove(memory.path, memory.id)
            for old in freed:
                if old.scope == scope and old.id in replaced:
                    result.archived.append(change.update(old, status="archived"))
    archived = {memory.id for memory in result.archived}
    result.returned.extend(old._replace(status="active") for old in freed if old.id not in archived)
    ForgottenMarks(store).note(*memories)
    return result


def _freed_by(store: Store, doomed: Sequence[Memory]) -> list[Memory]:
    """The memories that only these keep from being recalled."""
    gone = {memory.id for memory in doomed}
    return [
        old
        for old in store.catalogue.with_ids(id for memory in doomed for id in memory.supersedes if id not in gone)
        if old.status == "superseded" and old.scope in store.vaults
        if all(newer.id in gone for newer in store.catalogue.linked("supersedes", [old.id], EVERYTHING))
        if codec.parse(store.vaults[old.scope].read(old.path), old.path).status == "active"
    ]
