"""What a push would send, and making sure that it sends nothing else."""

from collections.abc import Iterable
from typing import NamedTuple

from memvault.errors import SecretError
from memvault.secrets import Scanner, Secret
from memvault.team import proposals, publishing
from memvault.team.conflicts import role
from memvault.team.differences import describe, differences
from memvault.team.incoming import Incoming
from memvault.team.objects import REGULAR, File, Objects, Tree, changed
from memvault.team.privacy import Flag, personal_details
from memvault.team.remote import Remote, RemoteBranches
from memvault.text import plural, printable
from memvault.vault.guard.scanning import scan_outgoing
from memvault.vault.history.commits import commit_at
from memvault.vault.history.drafts import FORMER
from memvault.vault.history.edits import Difference
from memvault.vault.history.states import indexed_versions
from memvault.vault.repository import Vault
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
        lines += [describe(change) for change in self.changes] or ["  only the record of a purge"]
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

    def __init__(self, store: Store, vault: Vault, objects: Objects, remote: Remote, incoming: Incoming) -> None:
        self._store, self._vault, self._objects, self._remote = store, vault, objects, remote
        self._incoming = incoming
        self._scanner = _OnceScanner(vault.scanner())

    def plan(self, branch: str, branches: RemoteBranches) -> Outgoing | None:
        """What would leave; None if nothing. Drafts that came to nothing are then set aside."""
        vault, objects, remote, merged = self._vault, self._objects, self._remote, self._incoming.merged
        theirs, is_forced = objects.tree(merged), merged != self._incoming.tip
        if not theirs:  # a first push sends every memory
            objects.take_parsed(indexed_versions(self._store, vault))
        publishing.drop_traces_of_drafts(vault, objects, theirs)
        head = vault.git.run("rev-parse", "HEAD")
        ours = objects.tree(head)
        if merged and ours == theirs and not is_forced:
            publishing.adopt(vault, head, merged)
            return None
        former = commit_at(vault.git, FORMER)
        parents = [merged, former if former and vault.git.contains(head, former) else None]
        if branch != remote.branch:
            proposed = proposals.open_proposals(remote, head, merged)
            if branch in proposed and objects.tree(proposed[branch]) == ours:
                return None
            parents = [proposals.tip_to_build_on(remote, branch, branches), *parents, *proposed.values()]
        self._publication = publishing.arrange(vault, objects, head, list(filter(None, parents)))
        earlier = former in self._publication.parents and former != merged
        count = vault.git.run("rev-list", "--count", former, *([f"^{merged}"] if merged else [])) if earlier else "0"
        flags = self._flags(theirs, ours)  # first, since its scan answers for the others too
        return Outgoing(
            *(vault.scope, remote.label, branch, head, differences(objects, self._scanner, theirs, ours, patch=True)),
            flags,
            self._withheld(theirs, ours),
            is_forced,
            tuple(map(self._scanner.redact, self._publication.typed_messages)),
            int(count),
        )

    def make_ready(self) -> str | None:
        """The commit to push, which is the vault's own from now on; None if the plan no longer holds."""
        commit = publishing.build(self._vault, self._objects, self._publication)
        published = [*self._remote.published(), *filter(None, [self._incoming.merged])]
        if leaks := scan_outgoing(self._vault.git, self._scanner, commit, published):
            leak = leaks[0]
            raise SecretError(
                f"nothing was pushed, because a commit holds a secret ({leak.describe()}): {leak.cure()}, "
                f"or for a false alarm run `memvault scan --allow {leak.fingerprint}`"
            )
        return commit if publishing.adopt(self._vault, self._publication.head, commit) else None

    def _withheld(self, theirs: Tree, ours: Tree) -> tuple[str, ...]:
        """A disagreement's second side was merely settled, and what moved to the team wasn't forgotten either."""
        changes = [change for commit in self._publication.commits for change in commit.changes if not change.link]
        added = {change.path for change in changes if not change.old}
        gone = {c.path: File(REGULAR, c.old) for c in changes if c.path in added and c.path not in ours and c.old}
        ids = {memory.id for memory in self._objects.memories(gone, gone) if not role(memory)}
        if ids:
            ids -= {memory.id for memory in self._objects.memories(theirs, changed(theirs, ours))}
        return tuple(sorted(id for id in ids if not self._store.catalogue.with_id_prefix(id)))

    def _flags(self, theirs: Tree, ours: Tree) -> tuple[Flag, ...]:
        if self._vault.scope != "team":
            return ()
        paths = changed(theirs, ours)
        return tuple(sorted(self._details(ours, paths) - self._details(theirs, paths)))

    def _details(self, tree: Tree, paths: Iterable[str]) -> set[Flag]:
        flags: set[Flag] = set()
        for memory in self._objects.memories(tree, paths):
            text = self._objects.version(memory.path, tree[memory.path]).text
            if "<" in text or self._scanner.scan(text, personal=True):
                flags.update(personal_details(self._scanner, memory))
        return flags


class _OnceScanner(Scanner):
    """A push asks several things about each text and name. One that is clean is scanned once."""

    def __init__(self, scanner: Scanner) -> None:
        super().__init__(scanner.terms, scanner.allowed)
        self._clean: dict[str, bool] = {}  # and whether of personal details too

    def scan(self, text: str, personal: bool = False, *, after: str = "") -> list[Secret]:
        if not after and text in self._clean and self._clean[text] >= personal:
            return []
        findings = super().scan(text, personal, after=after)
        if not findings and not after:
            self._clean[text] = personal
        return findings

    def redact(self, text: str, *, after: str = "") -> str:
        return super().redact(text, after=after) if self.scan(text, after=after) else text
