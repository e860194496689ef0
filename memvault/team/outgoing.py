"""What a push would send, and making sure that it sends nothing else."""

from typing import NamedTuple

from memvault.errors import SecretError
from memvault.secrets import Scanner, Secret
from memvault.team import proposals
from memvault.team.differences import differences
from memvault.team.incoming import Incoming
from memvault.team.objects import File, Objects, Tree, changed
from memvault.team.privacy import Flag, personal_details
from memvault.team.publishing import Publication, adopt, drop_traces_of_drafts
from memvault.team.purge import cleanup
from memvault.team.remote import Remote, RemoteBranches
from memvault.text import plural, printable
from memvault.vault.guard.scanning import scan_outgoing
from memvault.vault.history.drafts import FORMER
from memvault.vault.history.edits import Difference
from memvault.vault.history.points import catalogued
from memvault.vault.history.purged import purged_at
from memvault.vault.store import Store


class Outgoing(NamedTuple):
    """What is about to leave, for a person to confirm. Each change has its `patch`."""

    scope: str
    remote: str
    branch: str
    commit: str
    changes: tuple[Difference, ...]
    flags: tuple[Flag, ...]  # personal details in what leaves
    withheld: tuple[str, ...]  # ids forgotten before they were ever pushed, which stay behind
    is_forced: bool  # it replaces the remote's history, to finish a purge
    messages: tuple[str, ...] = ()  # of commits made with plain git
    earlier_commits: int = 0  # that the vault's previous remote had, and that go to this one as they are

    def describe(self) -> str:
        """All of it in plain text."""
        lines = [f"To leave the {self.scope} vault for {self.remote} (branch {self.branch}):"]
        lines += [change.describe() for change in self.changes] or ["  only the record of a purge"]
        lines += ["  message  " + message.replace("\n", "\n" + " " * 11) for message in self.messages]
        if self.earlier_commits:
            lines.append(f"The {plural(self.earlier_commits, 'commit')} that its previous remote had will go too.")
        if self.withheld:
            lines.append(f"{plural(len(self.withheld), 'memory')} forgotten before any push won't leave.")
        lines += [f"warning: {flag}" for flag in self.flags]
        if self.is_forced:
            lines.append("warning: this finishes a purge, and so overwrites the remote's history")
        return printable("\n".join(lines))

    def is_within(self, confirmed: "Outgoing") -> bool:
        """Whether confirming that covers this too, as after a lost race."""
        return self._said() <= confirmed._said() and self.is_forced <= confirmed.is_forced

    def _said(self) -> set[object]:
        lines = ((change, line) for change in self.changes for line in ("+", *(change.patch or "").split("\n")))
        added = {(change.id, change.path, change.action, line) for change, line in lines if line.startswith("+")}
        return {*added, *self.flags, *self.messages}


class Push:
    """One attempt to push a vault to its remote's branch or, for a pull request, to another."""

    def __init__(self, store: Store, remote: Remote, incoming: Incoming, branch: str | None = None) -> None:
        self._store, self._remote, self._incoming, self._branch = store, remote, incoming, branch or remote.branch
        self._objects = Objects(remote.vault)
        self._scanner = _OnceScanner(remote.vault.scanner())
        self._is_forced = incoming.merged != incoming.tip

    def plan(self, branches: RemoteBranches) -> Outgoing | None:
        """What would leave; None if nothing. Drafts that came to nothing are then set aside."""
        objects, remote, branch, merged = self._objects, self._remote, self._branch, self._incoming.merged
        vault, git, theirs = remote.vault, remote.vault.git, objects.tree(merged)
        if not theirs:  # a first push sends every memory
            objects.take(catalogued(self._store, vault), with_text=True)
        drop_traces_of_drafts(objects, theirs)
        head = git.run("rev-parse", "HEAD")
        ours = objects.tree(head)
        if merged and ours == theirs and not self._is_forced:
            adopt(vault, head, merged)
            return None
        former = git.commit_at(FORMER)
        parents = [merged, former if former and git.contains(head, former) else None]
        if branch != remote.branch:
            proposed = proposals.open_proposals(remote, head, merged)
            if branch in proposed and objects.tree(proposed[branch]) == ours:
                return None
            parents = [proposals.tip_to_build_on(remote, branch, branches), *parents, *proposed.values()]
        self._publication = Publication(objects, head, list(filter(None, parents)))
        earlier = "0"
        if former in self._publication.parents:
            earlier = git.run("rev-list", "--count", former, "--not", *filter(None, [merged]))
        paths = changed(theirs, ours)
        # The scan for personal details comes first, since a text that passes it needs no other.
        flags = self._personal(ours, paths) - self._personal(theirs, paths) if vault.scope == "team" else set()
        return Outgoing(
            *(vault.scope, remote.label, branch, head),
            changes=differences(objects, self._scanner, theirs, ours, patch=True),
            flags=tuple(sorted(flags)),
            withheld=self._withheld(theirs, ours),
            is_forced=self._is_forced,
            messages=tuple(map(self._scanner.redact, self._publication.typed_messages)),
            earlier_commits=int(earlier),
        )

    def send(self) -> bool:
        """Push what was planned, whose commits become the vault's own. False if the plan no longer holds."""
        remote, vault, commit = self._remote, self._remote.vault, self._publication.build()
        published = [*remote.known().values(), *filter(None, [self._incoming.merged])]
        for leak in scan_outgoing(vault.git, self._scanner, commit, published):
            raise SecretError(
                f"nothing was pushed, because a commit holds a secret ({leak.describe()}): {leak.cure()}, "
                f"or for a false alarm run `memvault scan --allow {leak.fingerprint}`"
            )
        if not adopt(vault, self._publication.head, commit):
            return False
        if self._is_forced and self._branch == remote.branch:
            remote.push(commit, replacing=self._incoming.tip)
            cleanup.begin(vault, purged_at(vault, commit))  # our record of the remote's branch held the old commits
            cleanup.finish(self._store, vault)
        elif commit != self._incoming.tip:
            remote.push(commit, branch=self._branch)
        return True

    def _withheld(self, theirs: Tree, ours: Tree) -> tuple[str, ...]:
        """The memories that were added and forgotten since the last push.

        The second side of a settled disagreement doesn't count, and neither does a memory that moved to the team.
        """
        changes = [change for commit in self._publication.commits for change in commit.changes if not change.link]
        added = {change.path for change in changes if not change.old} - ours.keys()
        gone = {change.path: File(change.old) for change in changes if change.path in added and change.old}
        ids = {memory.id for memory in self._objects.memories(gone, gone).values() if not memory.conflict}
        if ids:
            ids -= {memory.id for memory in self._objects.memories(theirs, changed(theirs, ours)).values()}
        return tuple(sorted(ids - {memory.id for memory in self._store.catalogue.with_ids(ids)}))

    def _personal(self, tree: Tree, paths: list[str]) -> set[Flag]:
        """The personal details in some files. A file is rendered for that only if a quick look finds anything."""
        suspects = (
            version.memory
            for version in self._objects.versions(tree, paths)
            if version.memory and (self._scanner.scan(version.text, personal=True) or "<" in version.text)
        )
        return {flag for memory in suspects for flag in personal_details(self._scanner, memory)}


class _OnceScanner(Scanner):
    """A push asks several things about each text and name. One that is clean is scanned once."""

    def __init__(self, scanner: Scanner) -> None:
        super().__init__(scanner.terms, scanner.allowed)
        self._clean: dict[str, bool] = {}  # each clean text, and whether it is also free of personal details

    def scan(self, text: str, personal: bool = False, *, after: str = "") -> list[Secret]:
        if not after and text in self._clean and self._clean[text] >= personal:
            return []
        findings = super().scan(text, personal, after=after)
        if not findings and not after:
            self._clean[text] = personal
        return findings

    def redact(self, text: str, *, after: str = "") -> str:
        return super().redact(text, after=after) if self.scan(text, after=after) else text
