"""What a push would send, and making sure that it sends nothing else."""

from typing import NamedTuple

from memvault.errors import GitError, SecretError
from memvault.guard.scanning import scan_outgoing
from memvault.team import purge
from memvault.team.conflicts import role
from memvault.team.differences import Difference, differences
from memvault.team.incoming import Incoming
from memvault.team.objects import File, Objects, Tree
from memvault.team.privacy import Flag, personal_details
from memvault.team.remote import Remote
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
        paths = {change.path for change in confirmed.changes}
        is_listed = all(change.path in paths for change in self.changes)
        return is_listed and set(self.flags) <= set(confirmed.flags) and self.is_forced <= confirmed.is_forced


def plan(vault: Vault, remote: Remote, incoming: Incoming, branch: str | None) -> Outgoing | None:
    """What a push to the remote's branch, or to `branch`, would send after this pull; None if nothing."""
    head = vault.git.run("rev-parse", "HEAD")
    if head == incoming.tip or (branch and head == remote._replace(branch=branch).tip()):
        return None
    published = _published(remote, incoming)
    with Objects(vault.git, vault.scope) as objects:
        theirs, ours = objects.tree(incoming.merged), objects.tree(head)
        if branch and theirs == ours:
            return None  # as after the pull request was squashed
        changes = differences(objects, theirs, ours)
        versions = objects.versions(head, *(f"^{commit}" for commit in published))
        withheld = _never_published(objects, versions, {change.id for change in changes}, ours, published)
        flags = _flags(vault, objects, versions, theirs, withheld)
    shown = tuple(change._replace(title=vault.scanner().redact(change.title)) for change in changes)
    is_forced = incoming.merged != incoming.tip
    return Outgoing(
        vault.scope, remote.label, branch or remote.branch, head, shown, flags, tuple(sorted(withheld)), is_forced
    )


def make_ready(vault: Vault, remote: Remote, incoming: Incoming, outgoing: Outgoing) -> str | None:
    """The commit to push, without the withheld memories and free of secrets; None if the vault has moved on."""
    commit, published = outgoing.commit, _published(remote, incoming)
    if outgoing.withheld:
        with vault.locked():
            if vault.git.run("rev-parse", "HEAD") != commit:
                return None
            purge.rewrite(vault, outgoing.withheld, published=published)
            commit = vault.git.run("rev-parse", "HEAD")
        if vault.git.run("diff-tree", "--name-only", outgoing.commit, commit):
            raise GitError(f"dropping forgotten memories changed others: run `git reset --keep {outgoing.commit}`")
    if leaks := scan_outgoing(vault.git, vault.scanner(), commit, published):
        raise SecretError(
            f"nothing was pushed, because a commit holds a secret ({leaks[0].describe()}): remove the memory with "
            f"`memvault forget`, or if it is none run `memvault scan --allow {leaks[0].fingerprint}`"
        )
    return commit


def _published(remote: Remote, incoming: Incoming) -> list[str]:
    return list(dict.fromkeys([*remote.published(), *([incoming.merged] if incoming.merged else [])]))


def _never_published(
    objects: Objects, versions: set[tuple[str, File]], listed: set[str], ours: Tree, published: list[str]
) -> set[str]:
    """The ids of memories that exist only in unpushed commits."""
    gone = []
    for path, file in versions:
        memory, current = objects.memory(path, file), objects.memory(path, ours.get(path))
        is_present = memory and (memory.id in listed or (current and current.id == memory.id))
        if memory and not is_present and not role(memory):  # a disagreement's second side was settled, not forgotten
            gone.append(memory)
    known_paths = {path for path, _ in objects.versions(*published)} if gone and published else set()
    names = "\n".join(known_paths)
    known = {memory.id for memory in gone if memory.path in known_paths or f"-{memory.id}.md" in names}
    return {memory.id for memory in gone} - known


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
