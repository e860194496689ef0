"""Follow one memory through history, reading only the commits that concern it."""

import heapq
from collections.abc import Iterable

from memvault.errors import NotFoundError
from memvault.memory.record import Memory
from memvault.text import one_line, printable
from memvault.vault.history.commits import Commit, commits_touching
from memvault.vault.history.drafts import DRAFTS
from memvault.vault.history.edits import CommitEdits, edits_by_commit, read_edits
from memvault.vault.history.versions import Version, Versions
from memvault.vault.layout import ID_TRAILER
from memvault.vault.repository import Vault
from memvault.vault.store import Store


def trace(store: Store, prefix: str, *, drafts: bool = True) -> tuple[str, list[CommitEdits]]:
    """The whole id of the one memory, present or past, whose id starts so, and the commits that edited it.

    They are newest first, and include this machine's drafts. Merges that only joined what others wrote are left out.
    """
    id, paths = locate(store, prefix)
    histories: list[list[CommitEdits]] = []
    for vault in filter(Vault.exists, [foreign] if (foreign := read_only_home(store, id)) else store.vaults.values()):
        versions = Versions(vault)
        earlier = _follow(versions, id, paths, DRAFTS, "^HEAD") if drafts and vault.git.commit_at(DRAFTS) else []
        histories += _with_drafts(_follow(versions, id, paths, "HEAD"), earlier)
    return id, list(newest_first(histories))


def locate(store: Store, prefix: str) -> tuple[str, set[str]]:
    """The whole id, and paths that it is known to have had. A prefix means a present memory before a forgotten one."""
    start = one_line(printable(prefix)).strip("[]").lower()
    found = present = {(memory.id, memory.path) for memory in store.catalogue.with_id_prefix(start) if start}
    if start and all(id != start for id, _ in present):
        found = present | _places(store, start, "--fixed-strings", f"--grep={ID_TRAILER}: {start}")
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
    return next(iter(store.catalogue.with_ids([id])), None)


def read_only_home(store: Store, id: str) -> Vault | None:
    """The vault that has the memory with this id, if the project only reads it."""
    memory = current(store, id) if store.read_only else None
    return store.vault_to_read(memory.scope) if memory and memory.scope in store.read_only else None


def refuse_read_only(store: Store, id: str) -> None:
    """Raise InvalidInputError if the memory with this id can't be changed from here."""
    if foreign := read_only_home(store, id):
        store.vault(foreign.scope)


def newest_first(histories: Iterable[Iterable[CommitEdits]]) -> Iterable[CommitEdits]:
    """Interleave the vaults' histories by time. Each keeps its own order, whatever its authors' clocks said."""
    return heapq.merge(*histories, key=lambda one: one.commit.time, reverse=True)


def _places(store: Store, start: str, *filters: str) -> set[tuple[str, str]]:
    """The ids that start so in the commits that pass the filters, each with a path that it had."""
    vaults = filter(Vault.exists, store.vaults.values())
    commits = (one for vault in vaults for one in read_edits(vault, "--ignore-missing", *filters, "HEAD", DRAFTS))
    edits = (edit for one in commits for edit in one.edits if edit.id.startswith(start))
    return {(edit.id, path) for edit in edits for path in edit.paths}


def _follow(versions: Versions, id: str, paths: set[str], *revisions: str) -> list[CommitEdits]:
    """Its edits at these paths, at any path named for the id, and at any other that it was moved from or to."""
    ending = f"-{id}.md"

    def narrowed(commit: Commit) -> Commit:
        """An import may change thousands of files. The others are read only if the memory may have moved to one."""
        own = tuple(change for change in commit.changes if change.path in paths or change.path.endswith(ending))
        is_in_place = all(change.old and change.new for change in own) or all(change.new for change in commit.changes)
        return commit._replace(changes=own) if is_in_place else commit

    touching = commits_touching(versions.git, [ending, *paths], "--ignore-missing", *revisions)
    commits = {commit.hash: commit for commit in touching}
    found = [
        one._replace(commit=commits[one.commit.hash], edits=[edit for edit in one.edits if edit.id == id])
        for one in edits_by_commit(versions, list(map(narrowed, touching)))
    ]
    found = [one for one in found if one.edits and not one.only_merges]
    seen = {path for one in found for edit in one.edits for path in edit.paths if not path.endswith(ending)}
    return found if seen <= paths else _follow(versions, id, paths | seen, *revisions)


def _with_drafts(commits: list[CommitEdits], drafts: list[CommitEdits]) -> tuple[list[CommitEdits], list[CommitEdits]]:
    """The published commits and the drafts, with no edit in both.

    A published commit stands for the draft that it was made from, and so starts from where that one did.
    """
    drafts = [one._replace(is_draft=True) for one in drafts if _text(one.edits[0].before) != _text(one.edits[0].after)]
    published = []
    for one in commits:
        edit = one.edits[0]
        twins = [draft for draft in drafts if _text(draft.edits[0].after) == _text(edit.after)]
        twins = [twin for twin in twins if twin.commit.time == twins[0].commit.time <= one.commit.time]
        before = next((twin.edits[0].before for twin in twins if twin.edits[0].before != edit.before), edit.before)
        published.append(one._replace(edits=[edit._replace(before=before)]) if twins else one)
        drafts = [draft for draft in drafts if draft not in twins]
    return published, drafts


def _text(version: Version | None) -> str | None:
    return version.text if version else None
