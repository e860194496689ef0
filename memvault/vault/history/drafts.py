"""Drafts: what a vault's commits held before they were published. Drafts stay on this machine.

Publishing replaces the unpushed commits with ones that hold only the final text. The old ones hang from a ref that is
never pushed: a chain of merges, each with the earlier chain as its first parent and the old commits as its second.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.system.git import Git
from memvault.vault.history.commits import Commit, Outline, blobs_at, commit_at, read_commits, read_outlines, read_texts
from memvault.vault.repository import ORIGIN_TRAILER, Vault

DRAFTS = "refs/memvault/drafts"
FORMER = "refs/memvault/former"  # what the vault's previous remote had


def replace_head(vault: Vault, old: str, new: str) -> None:
    """Move the branch to a commit with the same files, and keep the old commits as drafts. The caller has the lock."""
    if not vault.git.contains(new, old):
        chain = commit_at(vault.git, DRAFTS) or vault.commit_tree(vault.git.run("mktree"), [], "Keep drafts", "sync")
        kept = vault.commit_tree(f"{old}^{{tree}}", [chain, old], "Keep drafts", "sync")
        vault.git.run("update-ref", DRAFTS, kept)
    vault.git.run("update-ref", "-m", "memvault sync", "HEAD", new, old)


def set_aside(git: Git) -> list[Outline]:
    """Each time that drafts were set aside. The last parent is the commit that the branch was at."""
    outlines = read_outlines(git, "--first-parent", "--ignore-missing", DRAFTS)
    return [outline for outline in outlines if outline.parents]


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
    final = blobs_at(git, tip) if commits else {}
    replaced = read_commits(git, *published, f"^{tip}") if published else []
    out_already = {change.new for commit in replaced for change in commit.changes}
    changes = [change for commit in commits for change in commit.changes]
    texts = read_texts(
        git, (blob for change in changes for blob in (change.old, change.new, final.get(change.path, "")))
    )
    moved = {PurePosixPath(change.path).name: final[change.path] for change in changes if change.path in final}
    for commit in commits:
        ends = {
            change.path: texts.get(final.get(change.path) or moved.get(PurePosixPath(change.path).name, ""), "")
            for change in commit.changes
        }
        for change in commit.changes:
            end = ends[change.path]
            is_name_gone = change.new and not change.old and not end and change.path not in final
            old, new = (set(texts.get(blob, "").splitlines()) for blob in (change.old, change.new))
            lost = (line for line in new - old - set(end.splitlines()) if not line.startswith("updated:"))
            if change.new not in out_already and (is_name_gone or not all(_survives(line, end) for line in lost)):
                yield commit, change.path
        is_ours = ORIGIN_TRAILER in dict(commit.trailers) and len(ends) == 1
        if is_ours and not subject_survives(commit, "".join(ends.values())):
            yield commit, commit.changes[0].path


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
