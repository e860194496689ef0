"""Take memories out of a vault's commits.

What becomes of a commit depends only on the ids and on its own ancestors. So two clones that rewrite the same commits
get the same hashes, and can merge again whatever else each of them holds.
"""

import json
import subprocess
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from memvault.errors import GitError
from memvault.secrets import Scanner
from memvault.secrets.allowed import SHARED_FOLDER
from memvault.system.git import Git, VaultGit
from memvault.team.objects import scratch_folder
from memvault.text import one_line, printable
from memvault.vault.history.commits import Commit, FileChange, commit_at, read_changes, read_commits
from memvault.vault.history.purged import versions_of
from memvault.vault.history.versions import Versions
from memvault.vault.repository import ID_TRAILER, ORIGIN_TRAILER, Vault

_NEUTRAL_SUBJECT = "Update memories"
_RESULT = "refs/memvault/rewritten"
_CLEANED = "refs/memvault/cleaned"
# Shorter ids and titles would match unrelated messages; subjects may cut a title after the second length.
_TELLING_LENGTH, _UNCUT_LENGTH = 10, 40


def rewrite(
    vault: Vault, ids: Collection[str], published: Sequence[str] = (), ref: str = "HEAD", pictures: Collection[str] = ()
) -> bool:
    """Remove every version of these memories and pictures from the history of `ref`, and say whether there was any.

    The caller holds the vault's lock. Commits that `published` reaches, or that come before the memories, keep their
    hashes. Uncommitted edits to other files stay. The old objects remain until `sweeping.sweep`.
    """
    git = vault.git
    if not ids or not commit_at(git, ref):
        return False
    old = git.run("rev-parse", "--verify", "--end-of-options", ref)
    commits = read_commits(git, old, "--not", *published)
    plan = _plan(commits, versions_of(vault, commits, ids), ids, pictures)
    if not plan["messages"]:
        return False
    rewritten = plan["messages"].keys()
    kept = {parent for commit in commits if commit.hash in rewritten for parent in commit.parents} - rewritten
    new = _filter(git, ref if ref.startswith("refs/tags/") else "refs/heads/purging", old, kept, plan)
    if ref == "HEAD":
        _remove_files(vault, [change.path for change in read_changes(git, old, new)])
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


def _plan(commits: list[Commit], doomed: Versions, ids: Collection[str], pictures: Collection[str]) -> dict[str, Any]:
    """For each commit to rewrite, its new message and the paths whose change it loses."""
    findings = (finding for version in doomed.values() for finding in Scanner().scan(version.text))
    allowances = {f"{SHARED_FOLDER}/{finding.fingerprint}" for finding in findings}  # each could confirm a guess
    whole = allowances.union(pictures)
    files = {*doomed, *((change.path, change.new) for c in commits for change in c.changes if change.path in whole)}
    telling = frozenset(id for id in ids if len(id) >= _TELLING_LENGTH)
    words: dict[str, frozenset[str]] = {}  # what gives the memories away, as far as a commit's ancestors knew it
    messages, dropped = {}, {}
    for commit in reversed(commits):
        sides = [(change.path, blob) for change in commit.changes for blob in (change.old, change.new) if blob]
        touched = [side for side in sides if side in files]
        inherited = [words[parent] for parent in commit.parents if parent in words]
        if touched or inherited or any(id in commit.message for id in telling):
            memories = (doomed[side].memory for side in touched if side in doomed)
            titles = {memory.title[:_UNCUT_LENGTH] for memory in memories if memory}
            words[commit.hash] = telling.union(*inherited, (title for title in titles if _is_telling(title)))
            messages[commit.hash] = _neutral(commit, ids) if touched else _censored(commit, words[commit.hash])
            dropped[commit.hash] = [change.path for change in commit.changes if _vanishes(change, files)]
    return {"files": list(files), "messages": messages, "dropped": dropped}


def _is_telling(title: str) -> bool:
    return len(title.encode()) >= _TELLING_LENGTH


def _vanishes(change: FileChange, files: set[tuple[str, str]]) -> bool:
    return all((change.path, blob) in files for blob in (change.old, change.new) if blob) and bool(
        change.old or change.new
    )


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


def _filter(git: Git, name: str, tip: str, kept: set[str], plan: dict[str, Any]) -> str:
    """Run git-filter-repo in a bare clone, since in the vault itself it would reset the work tree."""
    with scratch_folder(git) as scratch:
        clone = VaultGit(scratch / "clone.git")
        git.run(
            "clone", "--quiet", "--bare", "--shared", "--template=", "--", str(git.folder.resolve()), str(clone.folder)
        )
        clone.run("--git-dir=.", "update-ref", name, tip)
        (scratch / "plan.json").write_text(
            json.dumps(plan | {"refs": [name, *(f"^{commit}" for commit in sorted(kept))]})
        )
        _run_filter(clone, scratch / "plan.json")
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        git.run("-c", "protocol.file.allow=always", "fetch", *options, "--", str(clone.folder), f"+{name}:{_RESULT}")
    new = git.run("rev-parse", _RESULT)
    git.run("update-ref", "-d", _RESULT)
    return new


def _run_filter(clone: Git, plan: Path) -> None:
    command = [sys.executable, "-E", "-P", "-m", "memvault.team.purge.filtering", str(plan)]
    done = subprocess.run(
        command,
        cwd=clone.folder,
        env=clone.environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        reason = one_line(printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2]), 200)
        raise GitError(f"git-filter-repo failed ({reason}), and history is as it was: fix that and try again")


def _remove_files(vault: Vault, paths: list[str]) -> None:
    for path in paths:
        vault.file(path).unlink(missing_ok=True)
    vault.git.run("update-index", "--force-remove", "-z", "--stdin", stdin="".join(f"{path}\0" for path in paths))
