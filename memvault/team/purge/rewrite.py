"""Take memories out of a vault's commits.

What becomes of a commit depends only on the ids and on its own ancestors. So two clones that rewrite the same commits
get the same hashes, and can merge again whatever else each of them holds.
"""

import json
import subprocess
import sys
from collections.abc import Collection, Sequence
from typing import Any

from memvault.errors import GitError
from memvault.secrets import Scanner
from memvault.secrets.allowed import SHARED_FOLDER
from memvault.system.git import VaultGit
from memvault.text import one_line, printable
from memvault.vault.history.commits import Commit, read_changes, read_commits
from memvault.vault.history.versions import Versions
from memvault.vault.layout import ID_TRAILER, ORIGIN_TRAILER
from memvault.vault.repository import Vault

_NEUTRAL_SUBJECT = "Update memories"
_RESULT = "refs/memvault/rewritten"
_CLEANED = "refs/memvault/cleaned"
_TELLING_LENGTH = 10  # a shorter id or title would match unrelated messages
_UNCUT_LENGTH = 40  # a subject may cut a longer title short


def rewrite(
    vault: Vault, ids: Collection[str], published: Sequence[str] = (), ref: str = "HEAD", pictures: Collection[str] = ()
) -> bool:
    """Remove every version of these memories and pictures from the history of `ref`, and say whether there was any.

    The caller holds the vault's lock. Commits that `published` reaches, or that come before the memories, keep their
    hashes. Uncommitted edits to other files stay. The old objects remain until `cleanup.clean_up`.
    """
    git = vault.git
    if not ids or not git.commit_at(ref):
        return False
    old = git.run("rev-parse", "--verify", "--end-of-options", ref)
    plan = _plan(vault, read_commits(git, old, "--not", *published), ids, pictures)
    if not plan["messages"]:
        return False
    new = _carry_out(git, plan | {"ref": ref if ref.startswith("refs/tags/") else "refs/heads/purging", "tip": old})
    if ref == "HEAD":
        paths = [change.path for change in read_changes(git, old, new)]
        for path in paths:
            vault.file(path).unlink(missing_ok=True)
        git.run("update-index", "--force-remove", "-z", "--stdin", stdin="".join(f"{path}\0" for path in paths))
    git.run("update-ref", "-m", "memvault purge", ref, new, old)
    return True


def without(vault: Vault, commit: str, ids: Collection[str]) -> str:
    """A commit's counterpart in a history that never had these memories. The caller holds the vault's lock."""
    vault.git.run("update-ref", _CLEANED, commit)
    try:
        rewrite(vault, ids, ref=_CLEANED)
        return vault.git.run("rev-parse", _CLEANED)
    finally:
        vault.git.run("update-ref", "-d", _CLEANED)


def _plan(vault: Vault, commits: list[Commit], ids: Collection[str], pictures: Collection[str]) -> dict[str, Any]:
    """What `filtering.py` is to do.

    `files` are the paths and blobs to erase. Each commit to rewrite has its new message, or None, in `messages`, and
    the paths whose change it loses in `dropped`. `kept` are the commits that those build on.
    """
    changes = [change for commit in commits for change in commit.changes]
    doomed = {file: version for file, version in Versions(vault).of(changes).items() if version.id in ids}
    # An allowance is named by its secret's fingerprint, which could confirm a guess.
    findings = (finding for version in doomed.values() for finding in Scanner().scan(version.text))
    paths = {*pictures, *(f"{SHARED_FOLDER}/{finding.fingerprint}" for finding in findings)}
    files = {*doomed, *((change.path, change.new) for change in changes if change.path in paths)}
    long_ids = frozenset(id for id in ids if len(id) >= _TELLING_LENGTH)
    words: dict[str, frozenset[str]] = {}  # what gives the memories away, as far as a commit's ancestors knew it
    messages, dropped = {}, {}
    for commit in reversed(commits):
        sides = {path: [(path, blob) for blob in (old, new) if blob] for path, old, new, _ in commit.changes}
        touched = [side for both in sides.values() for side in both if side in files]
        inherited = [words[parent] for parent in commit.parents if parent in words]
        if touched or inherited or any(id in commit.message for id in long_ids):
            memories = (doomed[side].memory for side in touched if side in doomed)
            titles = {memory.title[:_UNCUT_LENGTH] for memory in memories if memory}
            long_titles = (title for title in titles if len(title.encode()) >= _TELLING_LENGTH)
            words[commit.hash] = long_ids.union(*inherited, long_titles)
            messages[commit.hash] = _neutral(commit, ids) if touched else _censored(commit, words[commit.hash])
            dropped[commit.hash] = [path for path, both in sides.items() if both and files.issuperset(both)]
    kept = {parent for commit in commits if commit.hash in messages for parent in commit.parents} - messages.keys()
    return {"files": list(files), "messages": messages, "dropped": dropped, "kept": sorted(kept)}


def _neutral(commit: Commit, ids: Collection[str]) -> str:
    """The message of a commit that also changed other files. Any of its own words could be about the memory."""
    ours = (ID_TRAILER, ORIGIN_TRAILER)
    trailers = "\n".join(f"{key}: {value}" for key, value in commit.trailers if key in ours and value not in ids)
    return f"{_NEUTRAL_SUBJECT}\n\n{trailers}".strip()


def _censored(commit: Commit, words: frozenset[str]) -> str | None:
    """The message without the lines that name a purged memory; None if it has none."""
    subject, *rest = lines = commit.message.split("\n")
    telling = {line for line in lines if any(word in line for word in words)}
    if not telling:
        return None
    return "\n".join(
        [_NEUTRAL_SUBJECT if subject in telling else subject, *(line for line in rest if line not in telling)]
    )


def _carry_out(git: VaultGit, plan: dict[str, Any]) -> str:
    """Have `filtering.py` rewrite the commits in a scratch repository, and fetch the result."""
    with git.scratch() as scratch:
        done = subprocess.run(
            [sys.executable, "-E", "-P", "-m", "memvault.team.purge.filtering"],
            input=json.dumps(plan | {"objects": str(git.folder.resolve() / ".git" / "objects")}).encode(),
            cwd=scratch,
            env=VaultGit(scratch).environment(),
            capture_output=True,
            check=False,
        )
        if done.returncode:
            reason = one_line(printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2]), 200)
            raise GitError(f"git-filter-repo failed ({reason}), and history is as it was: fix that and try again")
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        git.run("-c", "protocol.file.allow=always", "fetch", *options, "--", str(scratch), f"+{plan['ref']}:{_RESULT}")
    new = git.run("rev-parse", _RESULT)
    git.run("update-ref", "-d", _RESULT)
    return new
