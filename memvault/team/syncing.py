"""A sync: pull, show what would leave, and push, starting over if someone else pushed first."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memvault.errors import BusyError, GitError, InvalidInputError, MemvaultError, SecretError
from memvault.system import files
from memvault.team import background
from memvault.team.address import check_branch
from memvault.team.conflicts import tidy
from memvault.team.following import GoneError, catch_up
from memvault.team.incoming import Incoming, NeedsSyncError, merge_fetched, merge_if_clean, prepare, pull
from memvault.team.joining import slug
from memvault.team.outgoing import Outgoing, Push
from memvault.team.purge import cleanup
from memvault.team.remote import Remote, RemoteError
from memvault.vault.history.changelists import has_cache
from memvault.vault.history.commits import changes_in
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_ATTEMPTS = 10

Confirm = Callable[[Outgoing], bool]
OnMerge = Callable[[str, Incoming], None]  # given the scope


class Synced(NamedTuple):
    """What a sync did to one vault. `outgoing` is what was to leave, whether or not it was `pushed`."""

    scope: str
    remote: str
    incoming: Incoming = Incoming()
    outgoing: Outgoing | None = None
    pushed: bool = False
    error: str | None = None  # why it stopped; what arrived before that is merged all the same


class SyncError(GitError):
    """A vault couldn't be synced. `results` says what happened to each."""

    def __init__(self, results: list[Synced]) -> None:
        failed = [result for result in results if result.error]
        named = [f"{result.scope} vault: {result.error}" for result in failed]
        super().__init__("; ".join(named) if len(results) > 1 else failed[0].error)
        self.results = results


def sync(store: Store, confirm: Confirm, scopes: Sequence[str], branch: str | None, on_merge: OnMerge) -> list[Synced]:
    """Sync the vaults of `scopes`, or all. One that fails doesn't stop the others."""
    if branch is not None:
        scopes = scopes or ["team"]
        # The default name stays the same, so that a later push updates an open pull request.
        branch = check_branch(branch or slug(f"memories {store.vault(scopes[0]).identity[0]}"))
    results = []
    for vault in [store.vault(scope) for scope in scopes] or filter(Vault.exists, store.vaults.values()):
        if remote := Remote.of(vault):
            try:
                results.append(_sync_vault(store, remote, confirm, branch, on_merge))
            except MemvaultError as error:
                results.append(Synced(vault.scope, remote.label, error=str(error)))
        else:
            prepare(vault)
    if not results:
        if not scopes:
            store.require_project()
        option = f" --scope {scopes[0]}" if scopes and scopes[0] != "team" else ""
        raise InvalidInputError(f"there is no remote to sync with: run `memvault init --remote URL{option}`")
    if any(result.error for result in results):
        raise SyncError(results)
    return results


def sync_unattended(store: Store, remote: Remote) -> None:
    """Fetch, and merge if that is clean. Otherwise leave a notice for the next conversation's start.

    With `sync.personal`, a vault other than the team's is also pushed.
    """
    vault = remote.vault
    with suppress(BusyError), files.lock(vault.path / ".git" / "memvault-fetch-lock", timeout=0):
        notice: str | None = "the remote couldn't be reached"
        try:
            remote, branches = catch_up(remote._replace(unattended=True))
            notice = "what was fetched couldn't be merged"
            incoming = merge_if_clean(remote)
            if vault.scope == "team":
                added = store.catalogue.with_ids(change.id for change in incoming.changes if change.action == "added")
                background.add_arrivals(vault.path, (one.id for one in added if one.author != vault.identity[0]))
            elif store.settings.push_personal:
                notice = "it couldn't be pushed"
                vault.commit_hand_edits()
                if (push := Push(store, remote, incoming)).plan(branches):
                    push.send()
            notice = None
            if not has_cache(vault.git):  # fill it while nobody waits, rather than at the first `log` or `why`
                changes_in(vault.git, "HEAD")
        except NeedsSyncError as error:
            notice = str(error)
        except GoneError:
            notice = "its branch is gone from the remote"
        except (MemvaultError, OSError) as error:
            store.log(f"background fetch of the {vault.scope} vault: {error}")
        background.set_notice(vault.path, notice)


def _sync_vault(store: Store, remote: Remote, confirm: Confirm, branch: str | None, on_merge: OnMerge) -> Synced:
    """Merge the remote's changes and, if `confirm` agrees, push ours to its branch or to `branch`."""
    vault = remote.vault
    if not vault.unfinished():
        cleanup.finish(store, vault)
    remote, branches, incoming = pull(store, remote)
    background.set_notice(vault.path, None)
    on_merge(vault.scope, incoming)
    confirmed = None
    for attempt in range(_ATTEMPTS):
        cleanup.finish(store, vault)
        tidy(store, vault)
        push = Push(store, remote, incoming, branch)
        leaving = push.plan(branches)
        result = Synced(vault.scope, remote.label, incoming, leaving)
        if leaving is None or not ((confirmed and leaving.is_within(confirmed)) or confirm(leaving)):
            return result
        confirmed = leaving
        try:
            if push.send():
                return result._replace(pushed=True)
        except (RemoteError, SecretError) as error:
            if isinstance(error, SecretError) or branch or not _has_moved(remote, incoming.tip):
                return result._replace(error=str(error))
            time.sleep(random.uniform(0, 0.05 * attempt))
        latest = merge_fetched(store, remote)
        on_merge(vault.scope, latest)
        incoming = _both(incoming, latest)
    return result._replace(incoming=incoming, error="others kept pushing first: run `memvault sync` again")


def _has_moved(remote: Remote, tip: str | None) -> bool:
    """Whether a failed push lost a race. Servers word that in too many ways to tell from the message."""
    try:
        return remote.fetch() != tip
    except RemoteError:
        return False


def _both(first: Incoming, second: Incoming) -> Incoming:
    """What two pulls did together."""
    lists = ("changes", "left_out", "purged", "withdrawn", "returned")
    joined: dict[str, Any] = {key: tuple(dict.fromkeys(getattr(first, key) + getattr(second, key))) for key in lists}
    return first._replace(tip=second.tip, merged=second.merged, **joined)
