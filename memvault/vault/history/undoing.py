"""Undo a commit or a memory's latest change, with a new commit."""

from collections.abc import Mapping

from memvault.errors import InvalidInputError, NotFoundError
from memvault.text import plural
from memvault.vault.history.edits import CommitEdits, Edit, Event, read_edits
from memvault.vault.history.points import files_at, find_commit, point_of
from memvault.vault.history.tracing import current, refuse_read_only, trace
from memvault.vault.history.versions import Versions, version_on_disk
from memvault.vault.layout import ORIGIN_TRAILER
from memvault.vault.repository import Vault
from memvault.vault.store import Store

SHARE_ORIGIN = "share"


def revert(store: Store, vaults: Mapping[str, Vault], target: str, to: str | None, origin: str) -> Event:
    """Undo the commit or the memory that `target` names in one of `vaults`."""
    for vault in vaults.values():
        vault.commit_hand_edits()
    if to is None and (found := find_commit(vaults, target)):
        undone = next(iter(read_edits(found[0], "--no-walk", found[1])), None)
        if undone is None:
            raise InvalidInputError(f"commit {found[1][:10]} changed no memory: `memvault log` shows those that did")
    else:
        undone = _latest_change(store, vaults, target, to)
    event = _undo(store, undone.vault, undone.edits, origin)
    if undone.commit.origin == SHARE_ORIGIN and (withdrawn := _withdrawn(store, undone)):
        restored = _undo(store, store.vault("private"), withdrawn, origin)
        event = event._replace(changes=event.changes + restored.changes)
    return event


def _latest_change(store: Store, vaults: Mapping[str, Vault], prefix: str, to: str | None) -> CommitEdits:
    """The commit that left a memory as it is. With `to`, its edit starts from the version of that time."""
    id, commits = trace(store, prefix)
    refuse_read_only(store, id)
    scopes = vaults.keys() & {present.scope} if (present := current(store, id)) else vaults.keys()
    commits = [one for one in commits if one.vault.scope in scopes]
    if not commits:
        raise NotFoundError(f"{id} has no history in that vault: leave out --scope")
    # If its last trace is its move out of the private vault, the team forgot it within the same second.
    was_moved = commits[0].commit.origin == SHARE_ORIGIN
    vault = next((one.vault for one in commits if was_moved and one.vault.scope == "team"), commits[0].vault)
    commits = [one for one in commits if one.vault is vault]
    latest = next((one for one in commits if _is_in_place(vault, one.edits[0])), commits[0])
    if to is None:
        return latest
    paths = {path for one in commits for path in one.edits[0].paths}
    files = files_at(vault, point_of({vault.scope: vault}, to))
    for version in Versions(vault).load((path, files[path]) for path in sorted(paths & files.keys())).values():
        if version.id == id:
            return latest._replace(edits=[latest.edits[0]._replace(before=version)])
    raise NotFoundError(f"{id} was not in the {vault.scope} vault then: see `memvault log {id}`")


def _withdrawn(store: Store, share: CommitEdits) -> list[Edit]:
    """The removals of the private copies of what a share added. Undoing only the share would leave no copy at all."""
    shared = {edit.id for edit in share.edits if edit.before is None}
    moves = read_edits(store.vault("private"), "--fixed-strings", f"--grep={ORIGIN_TRAILER}: {SHARE_ORIGIN}", "HEAD")
    edits = (edit for one in reversed(moves) for edit in one.edits)
    return list({edit.id: edit for edit in edits if edit.id in shared and edit.after is None}.values())


def _undo(store: Store, vault: Vault, edits: list[Edit], origin: str) -> Event:
    what = edits[0].id if len(edits) == 1 else plural(len(edits), "memory")
    with vault.change(f"Revert {what}", origin) as change:
        for edit in edits:
            if not _is_in_place(vault, edit) or (edit.after is None and current(store, edit.id)):
                raise InvalidInputError(
                    f"{edit.id} has changed since, and that change would be lost: "
                    f"choose a version with `memvault revert {edit.id} --to DATE|REF`"
                )
            if edit.after:
                change.remove(edit.after.path, edit.id)
        for edit in edits:
            if edit.before:
                change.write(edit.before.path, edit.before.text, edit.id)
        before = vault.git.commit_at("HEAD")
    for done in read_edits(vault, "HEAD", f"^{before}")[-1:]:
        return done.shown(store.scanner, patch=True)
    raise InvalidInputError(f"{what} is already as it was then: nothing was changed")


def _is_in_place(vault: Vault, edit: Edit) -> bool:
    """Whether the files are still as an edit left them."""
    vacated = edit.before and edit.before.path != (edit.after and edit.after.path)
    if edit.before and vacated and (vault.path / edit.before.path).exists():
        return False
    return edit.after is None or version_on_disk(vault, edit.after.path) == edit.after
