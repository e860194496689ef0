"""Taking in what the remote has: fetch, check, merge, and only then move the work tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.record import FOLDER
from memvault.team import plain_git, proposals, publishing
from memvault.team.advance import advance, resume
from memvault.team.differences import differences
from memvault.team.following import catch_up
from memvault.team.merge.trees import Merged, merge_commits
from memvault.team.objects import Objects, Tree
from memvault.team.proposals import ProposalOutcome
from memvault.team.purge import sweeping
from memvault.team.purge.rewrite import rewrite, without
from memvault.team.remote import Remote, RemoteBranches
from memvault.vault.history.commits import FileChange
from memvault.vault.history.edits import Difference
from memvault.vault.history.purged import carried, purged_at
from memvault.vault.history.rewinds import dropped_earlier, rewound
from memvault.vault.repository import MARKER, Vault, check_format, template_folder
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


def pull(store: Store, vault: Vault, remote: Remote) -> tuple[Remote, RemoteBranches, Incoming]:
    """Commit hand edits, fetch and merge. Gives the remote as it now is, with its branches."""
    finished = prepare(vault)
    before = Remote.of(vault) or remote  # during a rebase there was no branch to ask
    remote, branches = catch_up(vault, before)
    incoming = merge_fetched(store, vault, remote, proposals.fetch_reviews(remote, branches))
    renamed_from = before.branch if before.branch != remote.branch else None
    return remote, branches, incoming._replace(finished=finished, renamed_from=renamed_from)


def prepare(vault: Vault) -> str | None:
    """Finish whatever was interrupted, naming it if it was plain git's, and commit hand edits."""
    with vault.locked(), Objects(vault) as objects:
        resume(objects)
        finished = plain_git.finish(vault, objects)
        vault.commit_hand_edits()
    return finished


def merge_fetched(store: Store, vault: Vault, remote: Remote, reviews: Sequence[ProposalOutcome] = ()) -> Incoming:
    """Merge what was fetched, keeping both sides of each disagreement and honouring purges and removals."""
    with vault.locked(), Objects(vault) as objects:
        tip = merged = remote.tip()
        purged: set[str] = set()
        if tip:
            check_is_vault(objects, tip, remote.label)
            merged, purged = _honour_purges(vault, remote, tip)
        merger = _Merger(vault, objects, remote)
        merger.take_in(merged, reviews, [problem.path for problem in store.problems() if problem.scope == vault.scope])
        incoming = merger.report()
        returned = _returned(objects, remote, merger.start, merged, incoming.changes) if merged else ()
    return incoming._replace(tip=tip, merged=merged, purged=tuple(sorted(purged)), returned=returned)


def merge_if_clean(vault: Vault, remote: Remote) -> Incoming:
    """Merge the last fetched commit if nobody need know. Otherwise raises NeedsSyncError, having changed nothing."""
    with vault.locked(), Objects(vault) as objects:
        resume(objects)
        vault.check_format()
        if step := vault.unfinished():
            raise NeedsSyncError(f"git left it in the middle of a {step}")
        if sweeping.pending(vault):
            raise NeedsSyncError("a purge was interrupted")
        tip, head = remote.tip(), vault.git.run("rev-parse", "HEAD")
        if not tip or tip == head:
            return Incoming(tip, tip)
        check_is_vault(objects, tip, remote.label)
        purged = purged_at(vault, head)
        if purged_at(vault, tip) - purged or carried(vault, purged, tip, f"^{head}"):
            raise NeedsSyncError("a memory was purged")
        if rewound(vault.git, remote.tracking_ref, head, tip):
            raise NeedsSyncError("a forced push changed the remote's history")
        if vault.git.contains(head, tip):
            return Incoming(tip, tip)
        if not vault.git.run("merge-base", head, tip, check=False):
            raise NeedsSyncError("the remote has another history")
        result = merge_commits(objects, tip, head)
        incoming = Incoming(tip, tip, differences(objects, vault.scanner(), objects.tree(head), result.tree))
        if result.is_disputed:
            raise NeedsSyncError("a change on the remote disagrees with one here")
        if _returned(objects, remote, head, tip, incoming.changes):
            raise NeedsSyncError("what a forced push removed is back on the remote")
        if result.left_out or incoming.tooling:
            raise NeedsSyncError("files other than memories changed on the remote")
        _move(vault, objects, head, _merge_commit(vault, objects, tip, head, result.tree))
    return incoming


class _Merger:
    """Merges the remote's branches into the vault's, and moves the work tree once at the end."""

    def __init__(self, vault: Vault, objects: Objects, remote: Remote) -> None:
        self.vault, self.objects, self.remote = vault, objects, remote
        self.start = self.head = vault.git.run("rev-parse", "HEAD")
        self.left_out: list[str] = []
        self.withdrawn: list[Difference] = []

    def take_in(self, merged: str | None, reviews: Sequence[ProposalOutcome], suspects: list[str]) -> None:
        """Merge reviewers' commits, then the team's branch. Commits that the remote has dropped become drafts."""
        git, remote, bases = self.vault.git, self.remote, [merged] if merged else []
        reviews = [review for review in reviews if git.contains(self.head, review.pushed)]
        dropped = rewound(git, remote.tracking_ref, self.head, merged) if merged else []
        settled = {path: c for tip in dropped for path, c in proposals.net_changes(remote, tip, *bases).items()}
        still_open = []
        for _, pushed, now in reviews:
            tip = now or pushed
            below = [other.pushed for other in reviews if other.pushed != pushed and git.contains(pushed, other.pushed)]
            if now and now != pushed:
                self._merge(now, [], {} if git.contains(now, pushed) else proposals.net_changes(remote, pushed, now))
            proposed = proposals.net_changes(remote, tip, *bases, *below)
            if merged and (not now or proposals.has_landed(remote, proposed, tip, merged)):
                settled |= proposed
                dropped.append(tip)
            else:
                still_open.append(tip)
        if suspects or settled or (merged and not git.contains(self.head, merged)):
            self._merge(merged or self.head, suspects, settled)
        _move(self.vault, self.objects, self.start, self.head)
        built_on = {tip for tip in dropped if any(git.contains(other, tip) for other in still_open)}
        for branch, pushed, now in reviews:  # one that an open proposal builds on marks where that one starts
            remote.record(branch, now or (pushed if pushed in built_on else None))
        if set(dropped) - built_on:
            publication = publishing.arrange(self.vault, self.objects, self.head, [*bases, *still_open])
            publishing.adopt(self.vault, self.head, publishing.build(self.vault, self.objects, publication))

    def report(self) -> Incoming:
        """What changed in the vault's files."""
        scanner, objects = self.vault.scanner(), self.objects
        trees = (objects.tree(commit if self.start != self.head else None) for commit in (self.start, self.head))
        return Incoming(
            changes=differences(objects, scanner, *trees),
            left_out=tuple(map(scanner.redact, self.left_out)),
            withdrawn=tuple(self.withdrawn),
        )

    def _merge(self, published: str, suspects: list[str], settled: dict[str, FileChange]) -> None:
        objects, head = self.objects, self.head
        is_related = objects.git.run("merge-base", head, published, check=False)
        template = {} if is_related else _template(objects, head, objects.tree(published))
        result = merge_commits(objects, published, head, template=template, suspects=suspects, settled=settled)
        self.left_out += result.left_out
        head = self._withdraw(settled, result) if settled else head
        self.head = _merge_commit(self.vault, objects, published, head, result.tree)

    def _withdraw(self, settled: dict[str, FileChange], result: Merged) -> str:
        """Give what the merge undoes a commit of its own, which `revert` can undo in turn."""
        ours, merged = self.objects.tree(self.head), result.tree
        undone = {
            path for path, change in settled.items() if change.old == (merged[path].blob if path in merged else "")
        }
        tree = {path: file for path, file in ours.items() if path not in undone}
        tree |= {path: merged[path] for path in undone & merged.keys()}
        if tree == ours:
            return self.head
        self.withdrawn += differences(self.objects, self.vault.scanner(), ours, tree)
        subject = "Undo what was undone on the remote"
        return self.vault.commit_tree(self.objects.write_tree(tree), [self.head], subject, "sync")


def check_is_vault(objects: Objects, commit: str, label: str) -> None:
    """Refuse a commit of a newer format, or one that is somebody's code. A forge's starter files are welcome."""
    tree = objects.tree(commit)
    if MARKER in tree and tree[MARKER].is_regular:
        check_format(objects.read(tree[MARKER]).decode("utf-8-sig", errors="replace"), label)
        return
    is_foreign = any(not path.startswith(f"{FOLDER}/") and not _FORGE_FILES.fullmatch(path) for path in tree)
    if is_foreign and not objects.git.run("merge-base", "HEAD", commit, check=False):
        raise InvalidInputError(
            f"{label} holds files that are no vault: use an empty repository, or a new branch with `--branch memvault`"
        )


def _honour_purges(vault: Vault, remote: Remote, tip: str) -> tuple[str, set[str]]:
    """Take purged memories out of whichever history still has them. Gives the commit to merge, and the ids met here."""
    theirs, ours = purged_at(vault, tip), purged_at(vault, "HEAD")
    # Plain git, or an old pull request, can bring the commits back after both ledgers have the id.
    if waiting := (ours - theirs) | carried(vault, theirs, tip, "^HEAD"):
        tip = without(vault, tip, waiting)
    met = carried(vault, theirs, "HEAD", f"^{tip}")
    if not _is_fresh(vault):
        met |= theirs - ours
    if met:
        sweeping.begin(vault, met)
        rewrite(vault, met, published=[tip])
        remote.forget_branches(keep=remote.tracking_ref)  # those of pull requests still hold the old commits
    return tip, met


def _returned(
    objects: Objects, remote: Remote, head: str, tip: str, changes: Sequence[Difference]
) -> tuple[Difference, ...]:
    """Those of the changes from `head` to `tip` that the remote has had before, and lost to a forced push."""
    dropped = dropped_earlier(objects.git, remote.tracking_ref, head) if changes else []
    tree = objects.tree(tip if dropped else None)
    again = {change.path for change in dropped if change.new == (tree[change.path].blob if change.path in tree else "")}
    created = {change.path for change in dropped if not change.old}
    return tuple(c for c in changes if c.path in again or (c.action == "added" and c.path in created))


def _template(objects: Objects, head: str, theirs: Tree) -> Tree:
    """The files that our vault began with, as the base for a history that began elsewhere.

    Where we never changed one, the remote's stands. If the remote is a vault, so does its lack of one.
    """
    root = objects.git.run("rev-list", "--max-parents=0", "--first-parent", head)
    began = {path: file for path, file in objects.tree(root).items() if (template_folder() / path).is_file()}
    return {path: file for path, file in began.items() if path in theirs or MARKER in theirs}


def _merge_commit(vault: Vault, objects: Objects, published: str, head: str, tree: Tree) -> str:
    """The commit for a merged tree, which may be one of the sides."""
    tree_id = objects.write_tree(tree)
    is_theirs = tree_id == vault.git.run("rev-parse", f"{published}^{{tree}}")
    if vault.git.contains(head, published):
        parents = [head]
    elif vault.git.contains(published, head) or (is_theirs and _is_fresh(vault)):
        parents = [published]
    else:
        parents = [head, published]
    if len(parents) == 1 and tree_id == vault.git.run("rev-parse", f"{parents[0]}^{{tree}}"):
        return parents[0]
    subject = "Merge the remote's memories" if len(parents) == 2 else "Mend files that can't be read as notes"
    return vault.commit_tree(tree_id, parents, subject, "sync")


def _move(vault: Vault, objects: Objects, head: str, commit: str) -> None:
    if commit != head:
        advance(objects, head, commit)


def _is_fresh(vault: Vault) -> bool:
    """Whether the vault has only the commit that made it."""
    return vault.git.run("rev-list", "--count", "--max-count=2", "HEAD") == "1"
