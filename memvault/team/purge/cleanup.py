"""Destroy what a vault's repository holds of purged memories. A clean-up that was killed is finished later."""

import posixpath
from collections.abc import Collection
from urllib.parse import quote, unquote

from memvault.memory.record import Memory
from memvault.system import files
from memvault.team.background import PURGING
from memvault.team.purge.remains import STASH, remains
from memvault.team.purge.rewrite import rewrite
from memvault.team.purge.traces import Traces, erase_traces
from memvault.vault import spare
from memvault.vault.history.changelists import discard_cache
from memvault.vault.history.commits import EVERY_COMMIT, changes_in
from memvault.vault.history.drafts import DRAFTS, FORMER
from memvault.vault.history.versions import Versions
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "MERGE_MSG", "AUTO_MERGE", "REBASE_HEAD")


def begin(vault: Vault, ids: Collection[str]) -> None:
    """Note, before history is rewritten, that these memories are to be cleaned up."""
    files.write_json(vault.path / PURGING, {"ids": sorted({*ids, *pending(vault)})})


def pending(vault: Vault) -> set[str]:
    """The ids whose clean-up has begun and not ended."""
    return set(files.read_json(vault.path / PURGING).get("ids", ()))


def finish(store: Store, vault: Vault) -> None:
    """Do any clean-up that is due, and warn of the places that still hold the text."""
    if ids := pending(vault):
        traces = Traces(every_version(vault, ids))
        clean_up(store, vault, traces)
        for place in remains(store, vault, traces):
            store.warn(f"what was purged is still in {place}")


def every_version(vault: Vault, ids: Collection[str]) -> list[Memory]:
    """The versions of these memories in any commit that the vault can still reach."""
    return [version.memory for version in Versions(vault).ever(*EVERY_COMMIT) if version.memory and version.id in ids]


def clean_up(store: Store, vault: Vault, traces: Traces) -> None:
    """Take the pending memories out of every local ref, and destroy old objects, leftovers and traces."""
    erase_traces(store, vault, traces)
    git, git_dir = vault.git, vault.path / ".git"
    with vault.locked():
        ids, branch = pending(vault), git.run("symbolic-ref", "HEAD")
        pictures = _own_pictures(vault, traces)
        for ref in git.refs():
            if ref.startswith(("refs/heads/", "refs/tags/")) or ref in (DRAFTS, FORMER):
                rewrite(vault, ids, ref="HEAD" if ref == branch else ref, pictures=pictures)
            elif ref.startswith("refs/memvault/"):  # left by a process that was killed
                git.run("update-ref", "-d", ref)
        # The stash's reflog stays, since its entries are the user's stashes.
        logged = [ref for ref in ("HEAD", *git.refs()) if ref != STASH and (git_dir / "logs" / ref).is_file()]
        git.run("reflog", "expire", "--expire=now", "--expire-unreachable=now", *logged)
        for name in _LEFTOVERS:
            (git_dir / name).unlink(missing_ok=True)
        git.clear_scratch()
        git.run("read-tree", "--reset", "HEAD")  # the index remembers both sides of resolved conflicts
        git.run("gc", "--quiet", "--prune=now")
        discard_cache(git)
        if vault.spare:
            spare.discard(vault.spare)  # it is made anew as the lock is released
        (vault.path / PURGING).unlink(missing_ok=True)


def _own_pictures(vault: Vault, traces: Traces) -> set[str]:
    """The pictures of these memories that no other memory shows or once showed, and that no remote has.

    Clones must all rewrite published commits alike, and they differ in which other memories they know.
    """
    git = vault.git
    if not traces.pictures:
        return set()
    shown = traces.pictures - {change.path for change in changes_in(git, "--ignore-missing", "--remotes", FORMER)}
    others = [unquote(version.text) for version in Versions(vault).ever("--all") if version.id not in traces.ids]

    def is_shown_elsewhere(name: str) -> bool:
        search = ("grep", "--untracked", "--no-exclude-standard", "-lIF", "-e", name, "-e", quote(name))
        return any(name in text for text in others) or bool(git.run(*search, check=False))

    return {path for path in shown if not is_shown_elsewhere(posixpath.basename(path))}
