"""Carry out a plan of `rewrite.py`, in a process of its own: git-filter-repo uses the current folder, and prints."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import git_filter_repo
from git import Git

# Whether a merge is degenerate depends on which purges came first, so merges all stay.
_OPTIONS = ("--force", "--quiet", "--prune-empty=always", "--prune-degenerate=never", "--preserve-commit-hashes")


def carry_out(plan: dict[str, Any]) -> None:
    """Rewrite the plan's commits in a new repository in the current folder, which borrows the vault's objects.

    In the vault itself, git-filter-repo would reset the work tree.
    """
    scratch = Git()  # given a folder, GitPython would expand any `$NAME` in its path
    scratch.init(bare=True)
    Path("objects/info/alternates").write_bytes(os.fsencode(plan["objects"]))
    scratch.update_ref(plan["ref"], plan["tip"])
    files = {(os.fsencode(path), blob.encode()) for path, blob in plan["files"]}

    def revise(commit: Any, metadata: Any) -> None:
        name = commit.original_id.decode()
        if message := plan["messages"].get(name):
            commit.message = f"{message}\n".encode()
        dropped = set(map(os.fsencode, plan["dropped"].get(name, ())))
        commit.file_changes = [
            git_filter_repo.FileChange(b"D", change.filename) if (change.filename, change.blob_id) in files else change
            for change in commit.file_changes
            if change.filename not in dropped
        ]

    refs = [plan["ref"], *(f"^{commit}" for commit in plan["kept"])]
    options = git_filter_repo.FilteringOptions.parse_args([*_OPTIONS, "--refs", *refs])
    git_filter_repo.RepoFilter(options, commit_callback=revise).run()


if __name__ == "__main__":
    carry_out(json.loads(sys.stdin.buffer.read()))
