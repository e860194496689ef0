"""What a push would send, and making sure that it sends nothing else."""

from typing import NamedTuple

from memvault.errors import GitError, SecretError
from memvault.guard.scanning import scan_outgoing
from memvault.history.edits import Difference
from memvault.history.purged import carried
from memvault.history.tracing import current
from memvault.store import Store
from memvault.team.conflicts import role
from memvault.team.differences import differences
from memvault.team.incoming import Incoming
from memvault.team.objects import File, Objects, Tree
from memvault.team.privacy import Flag, personal_details
from memvault.team.remote import Remote
from memvault.team.rewrite import rewrite
from memvault.vault import Vault


class Outgoing(NamedTuple):
    """What is about to leave, for a person to confirm."""

    scope: str
    remote: str
    branch: str
    commit: str
    changes: tuple[Difference, ...]
    flags: tuple[Flag, ...]  # personal details in any version that leaves
    withheld: tuple[str, ...]  # ids forgotten before they were ever pushed, whose commits stay behind
    is_forced: bool  # it replaces the remote's history, to finish a purge

    def is_within(self, confirmed: "Outgoing") -> bool:
        """Whether confirming that covers this too, as after a lost race."""
        listed = {(change.id, change.path) for change in confirmed.changes}
        is_listed = all((change.id, change.path) in listed for change in self.changes)
        return is_listed and set(self.flags) <= set(confirmed.flags) and self.is_forced <= confirmed.is_forced


def plan(store: Store, vault: Vault, remote: Remote, incoming: Incoming, branch: str | None) -> Outgoing | None:
    """What a push to the remote's branch, or to `branch`, would send after this pull; None if nothing."""
    head = vault.git.run("rev-parse", "HEAD")
    if head == incoming.tip or (branch and head == remote._replace(branch=branch).tip()):
        return None
    published = _published(remote, incoming)
    with Objects(vault.git, vault.scope) as objects:
        theirs, ours = objects.tree(incoming.merged), objects.tree(head)
        if branch and theirs == ours:
            return None  # as after the pull request was squashed
        changes = differences(vault, theirs, ours)
        versions = objects.versions(head, *(f"^{commit}" for commit in published))
        gone = _gone(objects, versions, ours) - {change.id for change in changes}
        if vault.scope == "private":  # what moved to the team wasn't forgotten
            with store.steady():
                gone = {id for id in gone if not current(store, id)}
        withheld = gone - carried(vault, gone, *published) if published else gone
        flags = _flags(vault, objects, versions, theirs, withheld)
    is_forced = incoming.merged != incoming.tip
    return Outgoing(
        vault.scope, remote.label, branch or remote.branch, head, changes, flags, tuple(sorted(withheld)), is_forced
    )


def make_ready(vault: Vault, remote: Remote, incoming: Incoming, outgoing: Outgoing) -> str | None:
    """The commit to push, without the withheld memories and free of secrets; None if the vault has moved on."""
    commit, published = outgoing.commit, _published(remote, incoming)
    if outgoing.withheld:
        with vault.locked():
            if vault.git.run("rev-parse", "HEAD") != commit:
                return None
            rewrite(vault, outgoing.withheld, published=published)
            commit = vault.git.run("rev-parse", "HEAD")
        if vault.git.run("diff-tree", "--name-only", outgoing.commit, commit):
            raise GitError(f"dropping forgotten memories changed others: run `git reset --keep {outgoing.commit}`")
    if leaks := scan_outgoing(vault.git, vault.scanner(), commit, published):
        raise SecretError(
            f"nothing was pushed, because a commit holds a secret ({leaks[0].describe()}): {leaks[0].cure()}, "
            f"or for a false alarm run `memvault scan --allow {leaks[0].fingerprint}`"
        )
    return commit


def _published(remote: Remote, incoming: Incoming) -> list[str]:
    return list(dict.fromkeys([*remote.published(), *([incoming.merged] if incoming.merged else [])]))


def _gone(objects: Objects, versions: set[tuple[str, File]], ours: Tree) -> set[str]:
    """The ids of those versions whose file has left our tree. A disagreement's second side was merely settled."""
    pairs = ((objects.memory(path, file), objects.memory(path, ours.get(path))) for path, file in versions)
    return {old.id for old, now in pairs if old and not role(old) and not (now and now.id == old.id)}


def _flags(
    vault: Vault, objects: Objects, versions: set[tuple[str, File]], theirs: Tree, withheld: set[str]
) -> tuple[Flag, ...]:
    if vault.scope != "team":
        return ()
    flags = set()
    for path, file in versions:
        memory = objects.memory(path, file)
        if memory and memory.id not in withheld and (found := personal_details(vault.scanner(), memory)):
            old = objects.memory(path, theirs.get(path))
            flags |= set(found) - set(personal_details(vault.scanner(), old) if old else ())
    return tuple(sorted(flags))
