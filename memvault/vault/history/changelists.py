"""The files that each commit changed. A vault remembers git's answer, which costs more the more memories there are."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

from memvault.system.git import Git, VaultGit

_CACHE = ".git/memvault-changes.sqlite"
_WORTH_CACHING = 50  # commits


class UncachedGit(VaultGit):
    """git in a vault that is only read, and so gets no cache."""


def changelists(git: Git, commits: Sequence[str]) -> dict[str, str]:
    """The NUL-separated `--raw` listing of each commit, by the commit's hash with those of its parents.

    The parents are part of the key, since a shallow clone hides some.
    """
    if git.keeps_cache and not isinstance(git, UncachedGit) and len(commits) >= _WORTH_CACHING:
        try:
            return _cached(git, commits)
        except sqlite3.Error:  # damaged, busy or read-only
            with suppress(OSError):
                discard_cache(git)
    return _ask_git(git, commits)


def discard_cache(git: Git) -> None:
    """Delete what was remembered, which includes the names of files that no commit has any more."""
    for suffix in ("", "-journal"):
        (git.folder / f"{_CACHE}{suffix}").unlink(missing_ok=True)


def _cached(git: Git, commits: Sequence[str]) -> dict[str, str]:
    with closing(sqlite3.connect(git.folder / _CACHE)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS changelist (key TEXT PRIMARY KEY, listing BLOB) WITHOUT ROWID")
        query = "SELECT key, listing FROM changelist WHERE key IN (SELECT value FROM json_each(?))"
        known = {key: _text(listing) for key, listing in database.execute(query, [json.dumps(commits)])}
        new = _ask_git(git, [key for key in commits if key not in known])
        rows = ((key, listing.encode(errors="surrogateescape")) for key, listing in new.items())
        database.executemany("INSERT OR IGNORE INTO changelist VALUES (?, ?)", rows)
    return known | new


def _text(listing: bytes) -> str:
    return listing.decode(errors="surrogateescape")


def _ask_git(git: Git, commits: Iterable[str]) -> dict[str, str]:
    keys = {key.partition(" ")[0]: key for key in commits}
    if not keys:
        return {}
    options = ("--stdin", "--always", "--root", "-z", "-r", "-c", "--raw", "--no-renames", "--no-abbrev")
    fields = iter(git.run("--no-replace-objects", "diff-tree", *options, stdin="\n".join(keys) + "\n").split("\0"))
    listings: dict[str, list[str]] = {key: [] for key in keys.values()}
    for field in filter(None, fields):
        if not field.startswith(":"):
            listing = listings[keys[field]]
        else:
            listing += (field, next(fields))
    return {key: "\0".join(listing) for key, listing in listings.items()}
