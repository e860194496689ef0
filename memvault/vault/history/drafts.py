"""Drafts: what a vault's commits held before they were published. Drafts stay on this machine.

Publishing replaces the unpushed commits with ones that hold only the final text. The old ones hang from a ref that is
never pushed: a chain of merges, each with the earlier chain as its first parent and the old commits as its second.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.system.git import Git
from memvault.vault.history.commits import Commit, changes_in, changes_since, list_commits, read_commits, read_texts
from memvault.vault.repository import Vault

DRAFTS = "refs/memvault/drafts"
FORMER = "refs/memvault/former"  # what the vault's previous remote had


def replace_head(vault: Vault, old: str, new: str) -> None:
    """Move the branch to a commit with the same files, and keep the old commits as drafts. The caller has the lock."""
    if not vault.git.contains(new, old):
        chain = vault.git.commit_at(DRAFTS) or vault.commit_tree(vault.git.run("mktree"), [], "Keep drafts", "sync")
        kept = vault.commit_tree(f"{old}^{{tree}}", [chain, old], "Keep drafts", "sync")
        vault.git.run("update-ref", DRAFTS, kept)
    vault.git.run("update-ref", "-m", "memvault sync", "HEAD", new, old)


def set_aside(git: Git) -> list[Commit]:
    """A commit for each time that drafts were set aside. Its last parent is the commit that the branch was at."""
    return [commit for commit in list_commits(git, "--first-parent", "--ignore-missing", DRAFTS) if commit.parents]


def fitting_path(memory: Memory) -> str:
    """The memory's path, with a new file name if the one made for it has words that it no longer holds."""
    path, fresh = PurePosixPath(memory.path), PurePosixPath(codec.file_name(memory)).name
    slug = path.name.removesuffix(f"-{memory.id}.md")
    if path.name in (fresh, slug):
        return memory.path
    held = set(_words(f"{memory.title} {memory.body}"))
    return memory.path if held.issuperset(_words(slug)) else str(path.with_name(fresh))


def earlier_texts(git: Git, tip: str, published: Sequence[str]) -> Iterator[tuple[Commit, str]]:
    """Each commit and path at which pushing `tip` would send words that `tip` has since lost."""
    commits = read_commits(git, tip, "--not", *published)
    final = {change.path: change.new for change in changes_since(git, "", tip)} if commits else {}
    out_already = {change.new for change in changes_in(git, *published, f"^{tip}")} if published else set()
    touched = {change.path for commit in commits for change in commit.changes}
    by_name = {posixpath.basename(path): final[path] for path in touched & final.keys()}  # a file may change folders
    ends = {path: final.get(path) or by_name.get(posixpath.basename(path), "") for path in touched}
    sides = (blob for commit in commits for change in commit.changes for blob in (change.old, change.new))
    texts = {"": ""} | read_texts(git, (*sides, *ends.values()))
    for commit in commits:
        for change in commit.changes:
            old, new, end = (texts[blob] for blob in (change.old, change.new, ends[change.path]))
            is_name_gone = change.new and not change.old and not end and change.path not in final
            lost = set(new.splitlines()).difference(old.splitlines(), end.splitlines())
            is_text_gone = not all(line.startswith("updated:") or _survives(line, end) for line in lost)
            if change.new not in out_already and (is_name_gone or is_text_gone):
                yield commit, change.path
        if commit.origin and len(commit.changes) == 1:
            path = commit.changes[0].path
            if not subject_survives(commit, texts[ends[path]]):
                yield commit, path


def subject_survives(commit: Commit, text: str) -> bool:
    """Whether a memory's text has the title in the subject that memvault gave its commit."""
    title = commit.subject.partition(": ")[2]
    return _survives(title[:-1].rpartition(" ")[0] if title.endswith("…") else title, text)


def _survives(line: str, text: str) -> bool:
    """Whether a line of the text has all of this line's words, in their order."""
    words = _words(line)
    return not words or any(
        all(word in rest for word in words) for rest in (iter(_words(other)) for other in text.splitlines())
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
