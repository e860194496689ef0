"""Describing a disagreement's sides, and settling it. What is dropped stays in git's history."""

from collections.abc import Sequence

from memvault.errors import InvalidInputError, NotFoundError
from memvault.memory import codec
from memvault.memory.record import CONFLICT_KEY, DELETION, SECOND_TEXT, Memory
from memvault.team.conflicts import FILE, REPLACEMENT, Conflict, conflicts
from memvault.team.offers import in_words
from memvault.vault.change import Change
from memvault.vault.curation.changes import chain
from memvault.vault.history.tracing import trace
from memvault.vault.store import Store

_ORIGIN = "resolve"
_NOT_COMPARED = ("id", "title", "body", "path", "disputes", "disputed", "updated", "source", "author", CONFLICT_KEY)


def describe_sides(store: Store, conflict: Conflict) -> list[tuple[str, str, str]]:
    """Each side's id or path, its author, and its text with the keys on which the sides differ."""
    if conflict.kind == FILE:
        return [(conflict.paths[0], "", "as it was published"), (conflict.paths[1], "", "as it was changed meanwhile")]
    keys = [side.to_json() for side in conflict.sides if side.conflict != DELETION]
    names = dict.fromkeys(name for side in keys for name in side if name not in _NOT_COMPARED)
    differing = [name for name in names if any(side.get(name) != keys[0].get(name) for side in keys)]
    described = []
    for side in conflict.sides:
        values = [f"{name}: {in_words(side.to_json().get(name))}" for name in differing]
        text = f"Forget {side.disputes[0]}." if side.conflict == DELETION else "\n".join([side.text, *values])
        is_signed = side.conflict or conflict.kind == REPLACEMENT
        described.append((side.id, side.author if is_signed else _last_editor(store, side, conflict.sides), text))
    return described


def resolve(store: Store, side: str, *, both: bool = False, text: str | None = None) -> Conflict:
    """Keep one side, with a new `text` if given, or keep all as separate memories. Gives what was settled."""
    vault = store.vault(_find(store, side)[0].scope)
    with vault.change("", _ORIGIN) as change:
        conflict, path = _find(store, side)  # as it is now that nobody else can write
        if conflict.kind == FILE:
            _keep_file(change, conflict, path, is_plain=not both and text is None)
            return conflict
        kept = conflict.sides[conflict.paths.index(path)]
        change.subject = f"Resolve the disagreement over {conflict.sides[0].id}"
        if both:
            _keep_all(change, conflict.sides)
        elif kept.conflict != DELETION:
            _keep_one(change, conflict.sides, kept, text)
        elif text is None:
            _keep_deletion(change, conflict.sides, kept)
        else:
            raise InvalidInputError(f"{kept.id} stands for a deletion and has no text: give {kept.disputes[0]}")
    return conflict


def _find(store: Store, side: str) -> tuple[Conflict, str]:
    """The disagreement that has this id, id prefix or file as a side, and the side's path."""
    open_conflicts = conflicts(store)
    for conflict in open_conflicts:
        if conflict.kind == FILE and side in conflict.paths:
            return conflict, side
    memory = store.get(side)
    for conflict in open_conflicts:
        if memory.id in conflict.ids:
            return conflict, memory.path
    raise NotFoundError(f"{memory.id} is in no disagreement: `memvault conflicts` lists those that are open")


def _last_editor(store: Store, first: Memory, sides: Sequence[Memory]) -> str:
    """Who wrote the side that kept the id. The second text's commit, and merges, edited the same file too."""
    copies = [side for side in sides if side.conflict == SECOND_TEXT]
    paths, texts = {copy.path for copy in copies}, {copy.text for copy in copies} - {first.text}
    for _, commit, edits, _ in trace(store, first.id, drafts=False)[1]:
        after = edits[0].after
        is_second = not paths.isdisjoint(change.path for change in commit.changes)
        if after and after.memory and after.memory.text not in texts and not is_second and commit.origin != "sync":
            return commit.author
    return first.author


def _keep_one(change: Change, sides: Sequence[Memory], kept: Memory, text: str | None) -> None:
    """The kept text takes the id that others know the memory by. Rival memories are superseded, not deleted."""
    original = _original(sides, kept)
    others = [side for side in sides if not side.conflict and side.id != original.id]
    file = codec.revise(change.vault.read(kept.path), id=original.id, disputes=(), **{CONFLICT_KEY: None})
    if others:
        file = codec.revise(file, supersedes=tuple(dict.fromkeys((*chain(others), *kept.supersedes))))
    if text is not None:
        body = codec.clean(body=text)["body"]
        if not body:
            raise InvalidInputError("the new text is empty: write some, or choose a side")
        # A title that was never chosen, or that the sides disagree on, would go on stating an old text.
        titles = {original.title, *(side.title for side in sides if side.conflict == SECOND_TEXT)}
        is_stale = len(titles) > 1 or kept.title == codec.title_from(kept.body)
        file = codec.revise(file, body=body, **({"title": codec.title_from(body)} if is_stale else {}))
    if file != change.vault.read(original.path):
        change.write(original.path, codec.stamp(file, original), original.id)
    for side in sides:
        if side.conflict and side.id != original.id:
            change.remove(side.path, side.id)
    for other in others:
        change.update(other, disputes=())


def _keep_all(change: Change, sides: Sequence[Memory]) -> None:
    """Only the first goes on replacing what several did, so that they are rivals no more."""
    replaced: set[str] = set()
    for side in sides:
        if side.conflict == DELETION:
            change.remove(side.path, side.id)
            continue
        if side.conflict:
            change.write(side.path, codec.revise(change.vault.read(side.path), **{CONFLICT_KEY: None}), side.id)
        change.update(side, disputes=(), supersedes=[id for id in side.supersedes if id not in replaced])
        replaced.update(side.supersedes)


def _keep_deletion(change: Change, sides: Sequence[Memory], note: Memory) -> None:
    """Forget the memory with all its second texts. The person who first forgot it archived what it replaced."""
    gone = {note.id, *note.disputes}
    for side in sides:  # originals come before their copies
        if side.id in gone or (side.conflict and gone.intersection(side.disputes)):
            gone.add(side.id)
            change.remove(side.path, side.id)


def _keep_file(change: Change, conflict: Conflict, path: str, *, is_plain: bool) -> None:
    original, copy = conflict.paths
    if not is_plain:
        raise InvalidInputError(f"{original} is no memory: edit it by hand, then run `memvault resolve {original}`")
    change.subject = f"Resolve the disagreement over {original}"
    if path == copy:
        change.write(original, change.vault.read(copy))
    change.remove(copy)


def _original(sides: Sequence[Memory], memory: Memory) -> Memory:
    """The memory that this side is a second text of, or else itself."""
    by_id = {side.id: side for side in sides}
    while memory.conflict == SECOND_TEXT and memory.disputes[0] in by_id:
        memory = by_id.pop(memory.disputes[0])
    return memory
