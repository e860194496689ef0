"""Undo a commit or a memory's latest change, with a new commit."""

from collections.abc import Mapping

from memvault.errors import InvalidInputError, NotFoundError
from memvault.text import plural
from memvault.vault.history.commits import read_log
from memvault.vault.history.edits import CommitTexts, Edit, Event, step_at, steps_of
from memvault.vault.history.states import files_at, find_commit, point_of
from memvault.vault.history.tracing import current, refuse_read_only, trace
from memvault.vault.history.versions import version_on_disk, versions_in
from memvault.vault.repository import ORIGIN_TRAILER, Vault
from memvault.vault.store import Store

SHARE_ORIGIN = "share"


def revert(store: Store, vaults: Mapping[str, Vault], target: str, to: str | None, origin: str) -> Event:
    """Undo the commit or the memory that `target` names in one of `vaults`."""
    for vault in vaults.values():
        vault.commit_hand_edits()
    if to is None and (found := find_commit(vaults, target)):
        step = step_at(*found)
        if step is None:
            raise InvalidInputError(f"commit {found[1][:10]} changed no memory: `memvault log` shows those that did")
    else:
        step = _latest_step(store, vaults, target, to)
    event = _undo(store, step.vault, step.edits, origin)
    if step.origin == SHARE_ORIGIN and (withdrawn := _withdrawn(store, step)):
        restored = _undo(store, store.vault("private"), withdrawn, origin)
        event = event._replace(changes=event.changes + restored.changes)
    return event


def _latest_step(store: Store, vaults: Mapping[str, Vault], prefix: str, to: str | None) -> CommitTexts:
    """The step that left a memory as it is. With `to`, its edit starts from the version of that time."""
    id, steps = trace(store, prefix)
    refuse_read_only(store, id)
    present = current(store, id)
    steps = [
        step for step in steps if step.vault.scope in vaults and (not present or step.vault.scope == present.scope)
    ]
    if not steps:
        raise NotFoundError(f"{id} has no history in that vault: leave out --scope")
    was_moved = steps[0].origin == SHARE_ORIGIN  # and perhaps forgotten by the team within the same second
    vault = next((step.vault for step in steps if was_moved and step.vault.scope == "team"), steps[0].vault)
    steps = [step for step in steps if step.vault is vault]
    latest = next((step for step in steps if _is_in_place(vault, step.edits[0])), steps[0])
    if to is None:
        return latest
    paths = {path for step in steps for path in step.edits[0].paths}
    files = files_at(vault, point_of({vault.scope: vault}, to))
    for version in versions_in(vault, {path: files[path] for path in sorted(paths & files.keys())}):
        if version.id == id:
            return latest._replace(edits=[latest.edits[0]._replace(before=version)])
    raise NotFoundError(f"{id} was not in the {vault.scope} vault then: see `memvault log {id}`")


def _withdrawn(store: Store, share: CommitTexts) -> list[Edit]:
    """The removals of the private copies of what a share added. Undoing only the share would leave no copy at all."""
    private, shared = store.vault("private"), {edit.id for edit in share.edits if edit.before is None}
    commits = read_log(private, options=("--fixed-strings", f"--grep={ORIGIN_TRAILER}: {SHARE_ORIGIN}"))
    edits = (edit for step in reversed(steps_of(private, commits)) for edit in step.edits)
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
        before = vault.git.run("rev-parse", "HEAD")
    step = step_at(vault, "HEAD")
    if step is None or step.commit.hash == before:
        raise InvalidInputError(f"{what} is already as it was then: nothing was changed")
    return step.shown(store.scanner, patch=True)


def _is_in_place(vault: Vault, edit: Edit) -> bool:
    """Whether the files are still as an edit left them."""
    vacated = edit.before and edit.before.path != (edit.after and edit.after.path)
    if edit.before and vacated and (vault.path / edit.before.path).exists():
        return False
    return edit.after is None or version_on_disk(vault, edit.after.path) == edit.after
