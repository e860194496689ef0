"""Taking in what the remote has: fetch, check, merge, and only then move the work tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError
from memvault.system.home import MEMORIES
from memvault.team import plain_git
from memvault.team.advance import advance, resume
from memvault.team.differences import differences
from memvault.team.following import catch_up
from memvault.team.merge.trees import merge_commits
from memvault.team.objects import Objects, Tree, blob_at
from memvault.team.proposals import Proposal, fetch_proposals, has_landed, net_changes
from memvault.team.publishing import Publication, adopt
from memvault.team.purge import cleanup
from memvault.team.purge.rewrite import rewrite, without
from memvault.team.remote import Remote, RemoteBranches
from memvault.vault.history.commits import FileChange
from memvault.vault.history.edits import Difference
from memvault.vault.history.purged import carried, purged_at
from memvault.vault.history.rewinds import dropped_earlier, rewound
from memvault.vault.layout import MARKER, check_format
from memvault.vault.repository import Vault
from memvault.vault.store import Store

_FORGE_FILES = re.compile(r"(?i)(readme|licen[cs]e|copying)[^/]*|\.git(ignore|attributes|keep)")
_ONLY_READ = re.compile(r"(?i).*\.(md|txt|png|jpe?g|gif|webp)")


class NeedsSyncError(MemvaultError):
    """An unattended pull met something that a person should see."""


class Incoming(NamedTuple):
    """What a pull did."""

    tip: str | None = None  # the remote's commit
    merged: str | None = None  # the same, or its copy without memories that were purged here but not yet there
    changes: tuple[Difference, ...] = ()
    left_out: tuple[str, ...] = ()  # links and the like, which were not taken
    purged: tuple[str, ...] = ()  # ids that a teammate purged, now gone from here too
    finished: str | None = None  # what plain git had left halfway
    withdrawn: tuple[Difference, ...] = ()  # undone here because a reviewer or a forced push undid it on the remote
    renamed_from: str | None = None  # the remote's branch, before the vault followed it to another name
    returned: tuple[Difference, ...] = ()  # the changes that a forced push had removed, and someone pushed again

    @property
    def tooling(self) -> list[str]:
        """The files that arrived which some tool might run or obey: mkdocs.yml, pre-commit's and CI's, and so on."""
        others = [change.path for change in self.changes if not change.id and change.action != "removed"]
        return [path for path in others if path.startswith(".") or not _ONLY_READ.fullmatch(path)]


def pull(store: Store, remote: Remote) -> tuple[Remote, RemoteBranches, Incoming]:
    """Commit hand edits, fetch and merge. Gives the remote as it now is, with its branches."""
    finished = prepare(remote.vault)
    before = Remote.of(remote.vault) or remote  # during a rebase there was no branch to ask
    remote, branches = catch_up(before)
    incoming = merge_fetched(store, remote, fetch_proposals(remote, branches))
    renamed_from = before.branch if before.branch != remote.branch else None
    return remote, branches, incoming._replace(finished=finished, renamed_from=renamed_from)


def prepare(vault: Vault) -> str | None:
    """Finish whatever was interrupted, naming it if it was plain git's, and commit hand edits."""
    with vault.locked():
        resume(vault)
        finished = plain_git.finish(vault)
        vault.commit_hand_edits()
    return finished


def merge_fetched(store: Store, remote: Remote, proposals: Sequence[Proposal] = ()) -> Incoming:
    """Merge what was fetched, keeping both sides of each disagreement and honouring purges and removals."""
    vault, objects = remote.vault, Objects(remote.vault)
    with vault.locked():
        tip = merged = remote.tip()
        purged: set[str] = set()
        if tip:
            check_is_vault(objects, tip, remote.label)
            merged, purged = _honour_purges(remote, tip)
        merger = _Merger(objects, remote, merged)
        merger.take_in(proposals, [problem.path for problem in store.problems() if problem.scope == vault.scope])
        return merger.report()._replace(tip=tip, purged=tuple(sorted(purged)))


def merge_if_clean(remote: Remote) -> Incoming:
    """Merge the last fetched commit if nobody need know. Otherwise raises NeedsSyncError, having changed nothing."""
    vault, git, objects = remote.vault, remote.vault.git, Objects(remote.vault)
    with vault.locked():
        resume(vault)
        vault.check_format()
        if step := vault.unfinished():
            raise NeedsSyncError(f"git left it in the middle of a {step}")
        if cleanup.pending(vault):
            raise NeedsSyncError("a purge was interrupted")
        tip, head = remote.tip(), git.run("rev-parse", "HEAD")
        if not tip or tip == head:
            return Incoming(tip, tip)
        check_is_vault(objects, tip, remote.label)
        purged = purged_at(vault, head)
        if purged_at(vault, tip) - purged or carried(vault, purged, tip, f"^{head}"):
            raise NeedsSyncError("a memory was purged")
        if rewound(git, remote.tracking_ref, head, tip):
            raise NeedsSyncError("a forced push changed the remote's history")
        if git.contains(head, tip):
            return Incoming(tip, tip)
        if not git.merge_base(head, tip):
            raise NeedsSyncError("the remote has another history")
        merger = _Merger(objects, remote, tip)
        merger.merge(tip, {})
        incoming = merger.report()
        if merger.is_disputed:
            raise NeedsSyncError("a change on the remote disagrees with one here")
        if incoming.returned:
            raise NeedsSyncError("what a forced push removed is back on the remote")
        if incoming.left_out or incoming.tooling:
            raise NeedsSyncError("files other than memories changed on the remote")
        advance(objects, head, merger.head)
    return incoming


def check_is_vault(objects: Objects, commit: str, label: str) -> None:
    """Refuse a commit of a newer format, or one that is somebody's code. A forge's starter files are welcome."""
    tree = objects.tree(commit)
    if MARKER in tree and tree[MARKER].is_regular:
        check_format(objects.read(tree[MARKER]).decode("utf-8-sig", errors="replace"), label)
        return
    is_foreign = any(not path.startswith(f"{MEMORIES}/") and not _FORGE_FILES.fullmatch(path) for path in tree)
    if is_foreign and not objects.git.merge_base("HEAD", commit):
        raise InvalidInputError(
            f"{label} holds files that are no vault: use an empty repository, or a new branch with `--branch memvault`"
        )


class _Merger:
    """Merges the remote's commits into `head`, which starts as the vault's. `tip` is that of the remote's branch."""

    def __init__(self, objects: Objects, remote: Remote, tip: str | None) -> None:
        self.objects, self.git, self.remote, self.tip = objects, objects.git, remote, tip
        self.start = self.head = self.git.run("rev-parse", "HEAD")
        self.is_disputed = False
        self.left_out: list[str] = []
        self.withdrawn: list[Difference] = []

    def take_in(self, proposals: Sequence[Proposal], unreadable: list[str]) -> None:
        """Merge reviewers' commits, then the team's branch, and move the work tree once.

        Our commits that the remote has dropped, by a forced push or by closing a proposal, become drafts. Their changes
        are `settled`: whatever the remote made of them stands.
        """
        git, tip, bases = self.git, self.tip, [self.tip] if self.tip else []
        proposals = [proposal for proposal in proposals if git.contains(self.head, proposal.pushed)]
        dropped = rewound(git, self.remote.tracking_ref, self.head, tip) if tip else []
        settled = {path: change for commit in dropped for path, change in net_changes(git, commit, *bases).items()}
        still_open = []
        for _, pushed, now in proposals:
            latest = now or pushed
            below = [one.pushed for one in proposals if one.pushed != pushed and git.contains(pushed, one.pushed)]
            if latest != pushed:
                self.merge(latest, {} if git.contains(latest, pushed) else net_changes(git, pushed, latest))
            proposed = net_changes(git, latest, *bases, *below)
            if tip and (not now or has_landed(git, proposed, latest, tip)):
                settled |= proposed
                dropped.append(latest)
            else:
                still_open.append(latest)
        if unreadable or settled or (tip and not git.contains(self.head, tip)):
            self.merge(tip or self.head, settled, unreadable)
        advance(self.objects, self.start, self.head)
        # A closed proposal stays recorded while an open one builds on it, to mark where that one starts.
        built_on = {commit for commit in dropped if any(git.contains(other, commit) for other in still_open)}
        for branch, pushed, now in proposals:
            self.remote.record(branch, now or (pushed if pushed in built_on else None))
        if set(dropped) - built_on:
            publication = Publication(self.objects, self.head, [*bases, *still_open])
            adopt(self.objects.vault, self.head, publication.build())

    def merge(self, published: str, settled: dict[str, FileChange], unreadable: Sequence[str] = ()) -> None:
        """Merge one commit into `head`, mending the `unreadable` files on the way."""
        objects, git = self.objects, self.git
        tree, is_disputed, left_out = merge_commits(objects, published, self.head, unreadable, settled)
        self.is_disputed |= is_disputed
        self.left_out += left_out
        head = self._withdraw(settled, tree) if settled else self.head
        if git.contains(head, published):
            parents = [head]
        elif git.contains(published, head) or (_is_fresh(objects.vault) and tree == objects.tree(published)):
            parents = [published]
        else:
            parents = [head, published]
        subject = "Merge the remote's memories" if len(parents) == 2 else "Mend files that can't be read as notes"
        self.head = objects.commit(tree, parents, subject)

    def report(self) -> Incoming:
        """What the merges did to the vault's files."""
        objects, scanner = self.objects, self.objects.vault.scanner()
        trees = map(objects.tree, (self.start, self.head))
        changes = differences(objects, scanner, *trees) if self.start != self.head else ()
        return Incoming(
            self.tip,
            self.tip,
            changes,
            left_out=tuple(map(scanner.redact, self.left_out)),
            withdrawn=tuple(self.withdrawn),
            returned=self._returned(changes) if self.tip and changes else (),
        )

    def _withdraw(self, settled: dict[str, FileChange], merged: Tree) -> str:
        """Give what the merge undoes a commit of its own, which `revert` can undo in turn."""
        ours = self.objects.tree(self.head)
        undone = {path for path, change in settled.items() if change.old == blob_at(merged, path)}
        tree = {path: file for path, file in ours.items() if path not in undone}
        tree |= {path: merged[path] for path in undone & merged.keys()}
        self.withdrawn += differences(self.objects, self.objects.vault.scanner(), ours, tree)
        return self.objects.commit(tree, [self.head], "Undo what was undone on the remote")

    def _returned(self, changes: Sequence[Difference]) -> tuple[Difference, ...]:
        """Those of the changes that the remote has had before, and lost to a forced push."""
        dropped = dropped_earlier(self.git, self.remote.tracking_ref, self.start)
        tree = self.objects.tree(self.tip)
        again = {change.path for change in dropped if change.new == blob_at(tree, change.path)}
        created = {change.path for change in dropped if not change.old}
        return tuple(one for one in changes if one.path in again or (one.action == "added" and one.path in created))


def _honour_purges(remote: Remote, tip: str) -> tuple[str, set[str]]:
    """Take purged memories out of whichever history still has them. Gives the commit to merge, and the ids met here."""
    vault = remote.vault
    theirs, ours = purged_at(vault, tip), purged_at(vault, "HEAD")
    # Plain git, or an old pull request, can bring the commits back after both ledgers have the id.
    if waiting := (ours - theirs) | carried(vault, theirs, tip, "^HEAD"):
        tip = without(vault, tip, waiting)
    met = carried(vault, theirs, "HEAD", f"^{tip}")
    if theirs - ours and not _is_fresh(vault):
        met |= theirs - ours
    if met:
        cleanup.begin(vault, met)
        rewrite(vault, met, published=[tip])
        remote.forget_branches(keep=remote.branch)  # those of pull requests still hold the old commits
    return tip, met


def _is_fresh(vault: Vault) -> bool:
    """Whether the vault has only the commit that made it."""
    return vault.git.run("rev-list", "--count", "--max-count=2", "HEAD") == "1"
