"""What the checkout's history says about its files: who wrote each, and whether the team has a later version.

A team memory's `source.version` names the version of the file that last changed it. A checkout that is behind that
version must not import the file, or it would put the old rules back. Nor must a branch that has changed the file, since
the team's memories hold on every branch.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memvault.memory.branches.refs import MAIN_LINES, read_refs
from memvault.system import files
from memvault.system.checkout import Checkout
from memvault.system.git import PLAIN_LOG, Git

_DIGITS = 10
_ABSENT = "0" * _DIGITS  # as git names a deleted file's content
_PUBLISHED = "published"
_LOG = (*PLAIN_LOG, "--no-color", "-z", "--raw", "--no-abbrev")

History = dict[str, dict[str, int]]  # for each file, when each of its contents was last committed


class Origin(NamedTuple):
    """Who first committed a file, and on which day."""

    author: str = ""
    date: str = ""


class FileVersions:
    """The versions of some files of a checkout, which are named from its top."""

    def __init__(self, checkout: Checkout, names: Collection[str], state: Path) -> None:
        self._git = Git(checkout.root)
        self._checkout = checkout
        self._names = sorted(names)
        self._drafts_file = state / "imported-drafts.json"
        self._drafts: dict[str, str] = {}  # versions that no main line has, each with the content that it started from

    def of(self, name: str) -> str:
        """A file's version here: its content, when that was written, and whether a remote's main line has it."""
        content, committed = self._contents.get(name, _ABSENT), self._own[name]
        if content == next(iter(committed), None):
            version = f"{content}-{committed[content]}" + (f"-{_PUBLISHED}" if content in self._published[name] else "")
        else:
            file = self._git.folder / name
            written = int((file if content != _ABSENT else self._git.folder).stat().st_mtime)
            version = f"{content}-{max(written, *committed.values(), 0)}"
            self._drafts[f"{name} {version}"] = next(iter(committed), "")
        if self.is_unmerged(name):
            self._drafts[f"{name} {version}"] = next(iter(self._merged[name]), "")
        return version

    def is_unmerged(self, name: str) -> bool:
        """Whether the branch that is checked out has changed a file, and no main line has that change."""
        if not self._unmerged:
            return False
        return not self._unmerged.isdisjoint((name, self._checkout.relative((self._git.folder / name).resolve())))

    def is_behind(self, name: str, imported: Iterable[str]) -> bool:
        """Whether any of these versions of a file is one that this checkout has yet to get."""
        return any(self._lacks(name, version) for version in set(imported))

    def save(self) -> None:
        """Remember the uncommitted and unmerged versions that were imported here, which history may never show."""
        if self._drafts:
            files.write_json(self._drafts_file, files.read_json(self._drafts_file) | self._drafts)

    def _lacks(self, name: str, version: str) -> bool:
        """A version is `CONTENT-TIME`, with `-published` if a remote's main line had it."""
        content, time, *marks = [*version.split("-"), ""]
        if content == self._contents.get(name, _ABSENT) or not time.isdigit():
            return False
        committed = self._own[name]
        is_published = _PUBLISHED in marks or content in self._merged[name]
        if is_published and content not in committed and not self._git.is_shallow:
            return True
        if files.read_json(self._drafts_file).get(f"{name} {version}") in ("", *committed):
            return False
        # A squash or a further edit may have dropped that very version, so a later commit counts as having it.
        return committed.get(content, 0) < int(time) and max(committed.values(), default=0) <= int(time)

    @cached_property
    def _contents(self) -> dict[str, str]:
        present = [name for name in self._names if "\n" not in name and os.path.isfile(self._git.folder / name)]
        hashes = self._git.run("hash-object", "--stdin-paths", stdin="".join(f"{n}\n" for n in present))
        return {name: hash[:_DIGITS] for name, hash in zip(present, hashes.split(), strict=True)}

    @cached_property
    def _own(self) -> History:
        return self._history("HEAD")

    @cached_property
    def _published(self) -> History:
        return self._history(*(tip for ref, tip in self._main_lines.items() if ref.startswith("refs/remotes/")))

    @cached_property
    def _merged(self) -> History:
        return self._history(*self._main_lines.values())

    @cached_property
    def _main_lines(self) -> dict[str, str]:
        """The tips of the main lines, here and on remotes, by ref."""
        return read_refs(self._git).main

    @cached_property
    def _unmerged(self) -> set[str]:
        """The tracked files that differ from each main line, and from where this branch left them."""
        branch, tips = self._checkout.branch, set(self._main_lines.values())
        if not tips or branch in MAIN_LINES or f"refs/heads/{branch}" in self._main_lines:
            return set()
        commits = tips.union(self._git.merge_base("HEAD", *tips).split())
        differing = (self._git.names("diff", "-z", "--name-only", "--no-renames", commit, "--") for commit in commits)
        return set.intersection(*map(set, differing))

    def _history(self, *revisions: str) -> History:
        history: History = defaultdict(dict)
        listed = "--\n" + "".join(f"{name}\n" for name in self._names if "\n" not in name)
        options = ("-c", "--no-renames", "--full-history", "--stdin", *revisions)
        for time, content, (name,) in _changes(self._git, "%ct", *options, stdin=listed) if revisions else ():
            history[name].setdefault(content[:_DIGITS], int(time))
        return history


def origins(checkout: Checkout) -> dict[str, Origin]:
    """The origin of each Markdown file, through its renames. A shallow clone can't tell."""
    git = Git(checkout.root)
    found: dict[str, Origin] = {}
    if checkout.git_dir and not git.is_shallow:
        options = ("--reverse", "-M", "--diff-filter=AR", "--", "*.md")
        for commit, _, names in _changes(git, "%as %aN", *options, env={"GIT_LITERAL_PATHSPECS": "0"}):
            origin = Origin(commit[11:], commit[:10])
            found[names[-1]] = found.get(names[0], origin) if names[1:] else origin
    return found


def _changes(git: Git, layout: str, *options: str, **call: Any) -> Iterator[tuple[str, str, list[str]]]:
    """For each change to a file: its commit in this layout, its new content's id, and its name, or both if renamed.

    `vault/history/commits.py` lists every file of every commit, which takes too long in a project's own repository.
    """
    fields = iter(git.run(*_LOG, f"--format={layout}", *options, check=False, **call).split("\0"))
    for field in filter(None, map(str.strip, fields)):
        if not field.startswith(":"):
            commit = field
        else:
            *_, content, status = field.split()
            yield commit, content, list(islice(fields, 2 if status[1:].isdigit() else 1))
