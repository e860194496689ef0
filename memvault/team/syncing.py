"""One vault's sync: pull, show what would leave, and push, starting over if someone else pushed first."""

import random
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memvault.errors import BusyError, GitError, MemvaultError, SecretError
from memvault.system import files
from memvault.team import background
from memvault.team.conflicts import tidy
from memvault.team.following import GoneError, catch_up
from memvault.team.incoming import Incoming, NeedsSyncError, merge_fetched, merge_if_clean, pull
from memvault.team.objects import Objects
from memvault.team.outgoing import Outgoing, Push
from memvault.team.purge import sweeping
from memvault.team.remote import Remote, RemoteError
from memvault.vault.history.purged import purged_at
from memvault.vault.history.tracing import current
from memvault.vault.repository import Vault
from memvault.vault.store import Store

ATTEMPTS = 10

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


def personal_branch(vault: Vault) -> str:
    """The branch for this user's pull requests. It stays the same, so a later push updates an open request."""
    return "-".join(["memories", *re.findall(r"[^\W_]+", vault.identity[0].lower())])


def sync(store: Store, vault: Vault, remote: Remote, confirm: Confirm, on_merge: OnMerge, branch: str | None) -> Synced:
    """Merge the remote's changes and, if `confirm` agrees, push ours to its branch or to `branch`."""
    if not vault.unfinished():
        sweeping.finish(store, vault)
    remote, branches, incoming = pull(store, vault, remote)
    background.set_notice(vault.path, None)
    on_merge(vault.scope, incoming)
    confirmed = None
    for attempt in range(ATTEMPTS):
        sweeping.finish(store, vault)
        tidy(store, vault)
        with Objects(vault) as objects:
            push = Push(store, vault, objects, remote, incoming)
            leaving = push.plan(branch or remote.branch, branches)
            result = Synced(vault.scope, remote.label, incoming, leaving)
            if leaving is None or not ((confirmed and leaving.is_within(confirmed)) or confirm(leaving)):
                return result
            confirmed = leaving
            try:
                if commit := push.make_ready():
                    _send(store, vault, remote, commit, leaving, incoming)
                    return result._replace(pushed=True)
            except (RemoteError, SecretError) as error:
                if isinstance(error, SecretError) or branch or not _has_moved(remote, incoming.tip):
                    return result._replace(error=str(error))
                time.sleep(random.uniform(0, 0.05 * attempt))
        latest = merge_fetched(store, vault, remote)
        on_merge(vault.scope, latest)
        incoming = _both(incoming, latest)
    return result._replace(incoming=incoming, error="others kept pushing first: run `memvault sync` again")


def sync_unattended(store: Store, vault: Vault, remote: Remote) -> None:
    """Fetch, and merge if that is clean. Otherwise leave a notice for the next conversation's start.

    With `sync.personal`, a vault other than the team's is also pushed.
    """
    with suppress(BusyError), files.lock(vault.path / ".git" / "memvault-fetch-lock", timeout=0):
        reason = "the remote couldn't be reached"
        try:
            remote, branches = catch_up(vault, remote._replace(unattended=True))
            reason = "what was fetched couldn't be merged"
            incoming = merge_if_clean(vault, remote)
            if vault.scope == "team":
                _note_arrivals(store, vault, incoming)
            elif store.settings.push_personal:
                reason = "it couldn't be pushed"
                vault.commit_hand_edits()
                with Objects(vault) as objects:
                    push = Push(store, vault, objects, remote, incoming)
                    if push.plan(remote.branch, branches) and (commit := push.make_ready()):
                        remote.push(commit)
        except NeedsSyncError as error:
            background.set_notice(vault.path, str(error))
        except GoneError:
            background.set_notice(vault.path, "its branch is gone from the remote")
        except (MemvaultError, OSError) as error:
            store.log(f"background fetch of the {vault.scope} vault: {error}")
            background.set_notice(vault.path, reason)
        else:
            background.set_notice(vault.path, None)


def _note_arrivals(store: Store, vault: Vault, incoming: Incoming) -> None:
    added = (current(store, change.id) for change in incoming.changes if change.id and change.action == "added")
    theirs = [memory.id for memory in added if memory and memory.author != vault.identity[0]]
    background.add_arrivals(vault.path, theirs)


def _send(store: Store, vault: Vault, remote: Remote, commit: str, leaving: Outgoing, incoming: Incoming) -> None:
    if leaving.is_forced and leaving.branch == remote.branch:
        remote.push(commit, replacing=incoming.tip)
        sweeping.begin(vault, purged_at(vault, commit))
        sweeping.finish(store, vault)
    elif commit != incoming.tip:
        remote.push(commit, branch=leaving.branch)


def _has_moved(remote: Remote, tip: str | None) -> bool:
    """Whether a failed push lost a race. Servers word that in too many ways to tell from the message."""
    try:
        return remote.fetch() != tip
    except RemoteError:
        return False


def _both(first: Incoming, second: Incoming) -> Incoming:
    return second._replace(
        changes=tuple(dict.fromkeys(first.changes + second.changes)),
        left_out=tuple(dict.fromkeys(first.left_out + second.left_out)),
        purged=first.purged + second.purged,
        finished=first.finished,
        withdrawn=first.withdrawn + second.withdrawn,
        returned=first.returned + second.returned,
        renamed_from=first.renamed_from,
    )
