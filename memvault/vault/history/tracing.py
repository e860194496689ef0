"""Follow one memory through history, reading only the commits that concern it."""

import heapq
from collections.abc import Iterable, Iterator

from memvault.errors import NotFoundError
from memvault.memory.record import Memory
from memvault.text import one_line, printable
from memvault.vault.history.commits import commit_at, read_log
from memvault.vault.history.drafts import DRAFTS
from memvault.vault.history.edits import CommitTexts, steps_of
from memvault.vault.history.versions import Version
from memvault.vault.repository import ID_TRAILER, Vault
from memvault.vault.store import Store

Places = set[tuple[str, str]]  # ids, each with a path at which it is or was


def trace(store: Store, prefix: str, *, drafts: bool = True) -> tuple[str, list[CommitTexts]]:
    """The whole id of the one memory, present or past, whose id starts so, and its steps, newest first.

    The steps include this machine's drafts. Those of merges that only joined what others wrote are left out.
    """
    id, paths = locate(store, prefix)
    histories: list[list[CommitTexts]] = []
    for vault in filter(Vault.exists, [foreign] if (foreign := read_only_home(store, id)) else store.vaults.values()):
        steps = _follow(vault, id, paths, "HEAD")
        earlier = _follow(vault, id, paths, DRAFTS, "^HEAD") if drafts and commit_at(vault.git, DRAFTS) else []
        histories += _with_drafts(steps, earlier)
    return id, list(newest_first(histories))


def locate(store: Store, prefix: str) -> tuple[str, set[str]]:
    """The whole id, and paths that it is known to have had. A prefix means a present memory before a forgotten one."""
    start = one_line(printable(prefix)).strip("[]").lower()
    present: Places = set()
    found: Places = set()
    if start:
        present = {(memory.id, memory.path) for memory in store.catalogue.with_id_prefix(start)}
        is_whole = any(id == start for id, _ in present)
        found = (
            present if is_whole else present | _places(store, start, "--fixed-strings", f"--grep={ID_TRAILER}: {start}")
        )
        found = found or _places(store, start)  # no trailer names a file that was added and deleted by hand
    ids = {id for id, _ in found if id == start} or {id for id, _ in present or found}
    if len(ids) > 1:
        raise NotFoundError(f"{start!r} could be {', '.join(sorted(ids)[:5])}: give more of the id")
    if not ids:
        shown = store.scanner.redact(prefix.strip())[:70]
        raise NotFoundError(f"no memory has or had the id {shown!r}: `memvault log` shows the ids and commits")
    return min(ids), {path for id, path in found if id in ids}


def current(store: Store, id: str) -> Memory | None:
    """The memory with exactly this id, unless it is gone."""
    return next((memory for memory in store.catalogue.with_id_prefix(id) if memory.id == id), None)


def read_only_home(store: Store, id: str) -> Vault | None:
    """The vault that has the memory with this id, if the project only reads it."""
    memory = current(store, id) if store.read_only else None
    return store.vault_to_read(memory.scope) if memory and memory.scope in store.read_only else None


def refuse_read_only(store: Store, id: str) -> None:
    """Raise InvalidInputError if the memory with this id can't be changed from here."""
    if foreign := read_only_home(store, id):
        store.vault(foreign.scope)


def newest_first(vaults_steps: Iterable[Iterable[CommitTexts]]) -> Iterator[CommitTexts]:
    """Interleave the vaults by time. Each keeps its own order, whatever its authors' clocks said."""
    return iter(heapq.merge(*vaults_steps, key=lambda step: step.commit.time, reverse=True))


def _places(store: Store, start: str, *filters: str) -> Places:
    vaults = filter(Vault.exists, store.vaults.values())
    steps = (
        step
        for vault in vaults
        for step in steps_of(vault, read_log(vault, "HEAD", DRAFTS, options=["--ignore-missing", *filters]))
    )
    return {
        (edit.id, path) for step in steps for edit in step.edits if edit.id.startswith(start) for path in edit.paths
    }


def _follow(vault: Vault, id: str, paths: set[str], *revisions: str) -> list[CommitTexts]:
    """The steps at these paths, at any named for the id, and at any other that the memory was moved from or to."""
    commits = read_log(vault, *revisions, options=["--ignore-missing"], paths=[f"-{id}.md", *paths])
    steps = []
    for commit in commits:
        own = [change for change in commit.changes if change.path in paths or change.path.endswith(f"-{id}.md")]
        is_in_place = all(change.old and change.new for change in own) or all(change.new for change in commit.changes)
        steps.append(commit._replace(changes=tuple(own)) if is_in_place else commit)  # else it may have moved
    found = [
        step._replace(commit=commit).about(id) for step, commit in zip(steps_of(vault, steps), commits, strict=True)
    ]
    found = [step for step in found if step.edits and not step.only_merges]
    seen = {path for step in found for edit in step.edits for path in edit.paths if not path.endswith(f"-{id}.md")}
    return found if seen <= paths else _follow(vault, id, paths | seen, *revisions)


def _with_drafts(steps: list[CommitTexts], drafts: list[CommitTexts]) -> tuple[list[CommitTexts], list[CommitTexts]]:
    """A published step stands for the draft that it was made from, and so starts from where that one did."""
    drafts = [
        step._replace(is_draft=True) for step in drafts if _text(step.edits[0].before) != _text(step.edits[0].after)
    ]
    published = []
    for step in steps:
        edit = step.edits[0]
        twins = [draft for draft in drafts if _text(draft.edits[0].after) == _text(edit.after)]
        twins = [twin for twin in twins if twin.commit.time == twins[0].commit.time <= step.commit.time]
        before = next((twin.edits[0].before for twin in twins if twin.edits[0].before != edit.before), edit.before)
        published.append(step._replace(edits=[edit._replace(before=before)]) if twins else step)
        drafts = [draft for draft in drafts if draft not in twins]
    return published, drafts


def _text(version: Version | None) -> str | None:
    return version.text if version else None
