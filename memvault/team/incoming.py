"""Taking in what the remote has: fetch, check, merge, and only then move the work tree."""

import re
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError
from memvault.history.edits import Difference
from memvault.history.purged import carried, purged_at
from memvault.memory.record import FOLDER
from memvault.store import Store
from memvault.team import plain_git
from memvault.team.address import Address
from memvault.team.advance import advance, resume
from memvault.team.differences import differences
from memvault.team.merge.trees import Merged, merge_commits
from memvault.team.objects import Objects, Tree, commit_tree
from memvault.team.remote import Remote, find_branch
from memvault.team.rewrite import rewrite, without
from memvault.team.sweeping import sweep
from memvault.vault import MARKER, Vault, check_format, template_folder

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

    @property
    def tooling(self) -> list[str]:
        """The files that arrived which some tool might run or obey: mkdocs.yml, pre-commit's and CI's, and so on."""
        others = [change.path for change in self.changes if not change.id and change.action != "removed"]
        return [path for path in others if path.startswith(".") or not _ONLY_READ.fullmatch(path)]


def pull(store: Store, vault: Vault) -> Incoming:
    """Commit hand edits, fetch and merge. A vault without a remote is left as it is."""
    remote = Remote.of(vault)
    if remote is None:
        return Incoming()
    finished = prepare(vault)
    remote = Remote.of(vault) or remote  # during a rebase there was no branch to ask
    if not vault.git.run("config", "--local", "--get-regexp", r"^branch\..*\.merge$", check=False):
        remote = remote._replace(branch=find_branch(vault.git, Address(remote.url))[0])  # `git remote add` set it up
    with vault.locked():
        plain_git.configure(vault, remote)
    remote.fetch()
    return merge_fetched(store, vault, remote)._replace(finished=finished)


def prepare(vault: Vault) -> str | None:
    """Finish whatever was interrupted, naming it if it was plain git's, and commit hand edits."""
    with vault.locked(), Objects(vault.git, vault.scope) as objects:
        vault.writes += 1
        resume(objects)
        finished = plain_git.finish(vault, objects)
        vault.commit_hand_edits()
    return finished


def merge_fetched(store: Store, vault: Vault, remote: Remote) -> Incoming:
    """Merge the last fetched commit, keeping both sides of each disagreement and honouring purges."""
    with vault.locked(), Objects(vault.git, vault.scope) as objects:
        tip = merged = remote.tip()
        purged: set[str] = set()
        if tip:
            check_is_vault(objects, tip, remote.label)
            merged, purged = _honour_purges(vault, remote, tip)
        head = vault.git.run("rev-parse", "HEAD")
        suspects = [problem.path for problem in store.problems() if problem.scope == vault.scope]
        incoming = Incoming()
        if suspects or (merged and not _contains(objects, head, merged)):
            result = _merge(objects, merged or head, head, suspects)
            incoming = _report(vault, objects, head, result)
            _move(vault, objects, merged or head, head, result.tree)
    for place in sweep(store, vault, purged) if purged else ():
        store.warn(f"what a teammate purged is still in {place}")
    return incoming._replace(tip=tip, merged=merged, purged=tuple(sorted(purged)))


def merge_if_clean(vault: Vault, remote: Remote) -> None:
    """Merge the last fetched commit if nobody need know. Otherwise raises NeedsSyncError, having changed nothing."""
    with vault.locked(), Objects(vault.git, vault.scope) as objects:
        resume(objects)
        vault.check_format()
        if step := vault.unfinished():
            raise NeedsSyncError(f"git left it in the middle of a {step}")
        tip, head = remote.tip(), vault.git.run("rev-parse", "HEAD")
        if not tip or _contains(objects, head, tip):
            return
        check_is_vault(objects, tip, remote.label)
        purged = purged_at(vault, head)
        if purged_at(vault, tip) != purged or carried(vault, purged, tip, f"^{head}"):
            raise NeedsSyncError("a memory was purged")
        if not vault.git.run("merge-base", head, tip, check=False):
            raise NeedsSyncError("the remote has another history")
        result = _merge(objects, tip, head, [])
        if result.is_disputed:
            raise NeedsSyncError("a change on the remote disagrees with one here")
        if result.left_out or _report(vault, objects, head, result).tooling:
            raise NeedsSyncError("files other than memories changed on the remote")
        _move(vault, objects, tip, head, result.tree)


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
        rewrite(vault, met, published=[tip])
        remote.forget_branches(keep=remote.tracking_ref)  # those of pull requests still hold the old commits
    return tip, met


def _merge(objects: Objects, published: str, head: str, suspects: list[str]) -> Merged:
    is_related = objects.git.run("merge-base", head, published, check=False)
    template = {} if is_related else _template(objects, head, objects.tree(published))
    return merge_commits(objects, published, head, template=template, suspects=suspects)


def _template(objects: Objects, head: str, theirs: Tree) -> Tree:
    """The files that our vault began with, as the base for a history that began elsewhere.

    Where we never changed one, the remote's stands. If the remote is a vault, so does its lack of one.
    """
    root = objects.git.run("rev-list", "--max-parents=0", "--first-parent", head)
    began = {path: file for path, file in objects.tree(root).items() if (template_folder() / path).is_file()}
    return {path: file for path, file in began.items() if path in theirs or MARKER in theirs}


def _report(vault: Vault, objects: Objects, head: str, result: Merged) -> Incoming:
    left_out = tuple(map(vault.scanner().redact, result.left_out))
    return Incoming(changes=differences(vault, objects.tree(head), result.tree), left_out=left_out)


def _move(vault: Vault, objects: Objects, published: str, head: str, tree: Tree) -> None:
    """Commit a merged tree, unless one side already is that commit, and go there."""
    tree_id = objects.write_tree(tree)
    is_theirs = tree_id == vault.git.run("rev-parse", f"{published}^{{tree}}")
    if _contains(objects, head, published):
        parents = [head]
    elif _contains(objects, published, head) or (is_theirs and _is_fresh(vault)):
        parents = [published]
    else:
        parents = [head, published]
    if len(parents) == 1 and tree_id == vault.git.run("rev-parse", f"{parents[0]}^{{tree}}"):
        commit = parents[0]
    else:
        subject = "Merge the remote's memories" if len(parents) == 2 else "Mend files that can't be read as notes"
        commit = commit_tree(vault, tree_id, parents, subject, "sync")
    if commit != head:
        vault.writes += 1
        advance(objects, head, commit)


def _is_fresh(vault: Vault) -> bool:
    """Whether the vault has only the commit that made it."""
    return vault.git.run("rev-list", "--count", "--max-count=2", "HEAD") == "1"


def _contains(objects: Objects, commit: str, ancestor: str) -> bool:
    return commit == ancestor or objects.git.call("merge-base", "--is-ancestor", ancestor, commit).returncode == 0
