"""A cache of the files that each commit changed. git works that out by comparing whole folders, which is slow."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress

from memvault.system.git import Git

_CACHE = ".git/memvault-changes.sqlite"
_WORTH_CACHING = 50  # commits
_LONG_HISTORY = 1000  # commits


def changelists(git: Git, commits: Sequence[str]) -> dict[str, str]:
    """The NUL-separated `--raw` listing of each commit, and perhaps of others.

    A commit is given as its hash followed by its parents', since a shallow clone hides some parents.
    """
    if not commits:
        return {}
    if git.keeps_cache and (len(commits) >= _WORTH_CACHING or has_cache(git)):
        try:
            return _cached(git, commits)
        except sqlite3.Error:  # damaged, busy or read-only
            with suppress(OSError):
                discard_cache(git)
    return _ask_git(git, commits)


def has_cache(git: Git) -> bool:
    """Whether any listing was kept. A new clone has none."""
    return (git.folder / _CACHE).exists()


def discard_cache(git: Git) -> None:
    """Delete the cache, which also names files that no commit has any more."""
    for suffix in ("", "-journal"):
        (git.folder / f"{_CACHE}{suffix}").unlink(missing_ok=True)


def _cached(git: Git, commits: Sequence[str]) -> dict[str, str]:
    with closing(sqlite3.connect(git.folder / _CACHE)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS changelist (key TEXT PRIMARY KEY, listing BLOB) WITHOUT ROWID")
        query = "SELECT key, listing FROM changelist"
        if len(commits) < _LONG_HISTORY:
            found = database.execute(f"{query} WHERE key IN (SELECT value FROM json_each(?))", [json.dumps(commits)])
        else:
            found = database.execute(query)  # far quicker than so many look-ups
        known = {key: listing.decode(errors="surrogateescape") for key, listing in found}
        missing = [key for key in commits if key not in known]
        new = _ask_git(git, missing) if missing else {}
        rows = ((key, listing.encode(errors="surrogateescape")) for key, listing in new.items())
        database.executemany("INSERT OR IGNORE INTO changelist VALUES (?, ?)", rows)
    if len(new) >= _LONG_HISTORY:
        git.call("commit-graph", "write", "--reachable")  # git's own cache, with which it lists commits far faster
    return known | new


def _ask_git(git: Git, commits: Sequence[str]) -> dict[str, str]:
    keys = {key.partition(" ")[0]: key for key in commits}
    options = ("--stdin", "--always", "--root", "-z", "-r", "-c", "--raw", "--no-renames", "--no-abbrev")
    fields = iter(git.run("--no-replace-objects", "diff-tree", *options, stdin="\n".join(keys) + "\n").split("\0"))
    listings: dict[str, list[str]] = {key: [] for key in commits}
    for field in filter(None, fields):
        if not field.startswith(":"):
            listing = listings[keys[field]]
        else:
            listing += (field, next(fields))
    return {key: "\0".join(listing) for key, listing in listings.items()}
