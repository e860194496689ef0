"""Making the commits that a push sends: each file once, in its final form, under the name of whoever wrote it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memvault.errors import GitError
from memvault.secrets import Scanner
from memvault.secrets.allowed import SHARED_FOLDER
from memvault.team.advance import advance
from memvault.team.objects import Objects, Tree, blob_at, changed
from memvault.text import plural
from memvault.text.clock import now
from memvault.vault.history import drafts
from memvault.vault.history.commits import Commit, read_commits, read_texts
from memvault.vault.layout import commit_message
from memvault.vault.repository import Vault

_BUILDING = "refs/memvault/publishing"
_ORIGIN = "sync"
_MOST_COMMITS = 500  # beyond that, one person's changes of a day, or else of a month, share a commit


class _PlannedCommit(NamedTuple):
    """One commit to publish. `is_whole` says that `source` did exactly this, so its message tells nothing else."""

    source: Commit
    paths: list[str]
    is_whole: bool = False


class Publication:
    """The files of `head`, as commits on top of `parents`. Each file goes to the commit that last wrote its memory."""

    def __init__(self, objects: Objects, head: str, parents: Sequence[str]) -> None:
        self._objects, self.head, self.parents = objects, head, objects.git.independent(parents)
        self._start, *others = [objects.tree(parent) for parent in self.parents] or [{}]
        self._final = objects.tree(head)
        # The commits that it stands for, oldest first.
        self.commits = read_commits(objects.git, head, "--not", *self.parents)[::-1]
        owned = self._paths_by_writer(others)
        planned = [_PlannedCommit(commit, paths) for commit in self.commits if (paths := owned.get(commit.hash))]
        for precision in (len("2000-01-01"), len("2000-01")):
            planned = _joined(planned, precision) if len(planned) > _MOST_COMMITS else planned
        if len(self.commits) <= _MOST_COMMITS:
            planned = [one._replace(is_whole=self._is_whole(one)) for one in planned]
        ours = Commit("", (), *objects.vault.identity, now(), commit_message("", _ORIGIN).strip())
        rest = _PlannedCommit(ours, owned[""])  # with several parents, it is their merge
        self._planned = [rest, *planned] if others else [*planned, rest] if rest.paths else planned

    @property
    def typed_messages(self) -> list[str]:
        """The messages that people wrote with plain git, and that leave too."""
        return [one.source.message for one in self._planned if one.is_whole and not one.source.origin]

    def build(self) -> str:
        """Write the commits, and give the last. Those that already are as they should be keep their hashes."""
        vault, parents, planned = self._objects.vault, self.parents, list(self._planned)
        while planned and planned[0].is_whole and list(planned[0].source.parents) == parents:
            parents = [planned.pop(0).source.hash]
        if not planned:
            return parents[0]
        stream = b"".join(map(os.fsencode, self._fast_import_lines(parents, planned)))
        with vault.locked():
            vault.git.run("fast-import", "--quiet", "--force", stdin=stream)
            commit, *trees = vault.git.run("rev-parse", _BUILDING, f"{_BUILDING}:", f"{self.head}:").split()
            vault.git.run("update-ref", "-d", _BUILDING)
        if trees[0] != trees[1]:
            raise GitError(f"the commits to publish differ from the files in {vault.path}: run `git fsck` there")
        return commit

    def _paths_by_writer(self, merged_trees: list[Tree]) -> dict[str, list[str]]:
        """The changed paths by the last commit that wrote their memory, or failing that moved or merged it.

        Under "" are those that no commit accounts for, or that a merge brings.
        """
        objects, start, final, paths = self._objects, self._start, self._final, changed(self._start, self._final)
        versions = objects.of(change for commit in self.commits for change in commit.changes)
        ends = start | final
        versions |= {(one.path, ends[one.path].blob): one for one in objects.versions(ends, paths)}

        def topic(path: str, blob: str) -> str:
            """The id of the memory that a file is, or is the second side of; else its path."""
            memory = versions[path, blob].memory if (path, blob) in versions else None
            return path if memory is None else memory.disputes[0] if memory.conflict else memory.id

        wrote: dict[str, str] = {}
        tidied: dict[str, str] = {}
        for commit in (commit for commit in self.commits if len(commit.parents) < 2):
            moved = {change.old for change in commit.changes} & {change.new for change in commit.changes} - {""}
            is_sync = commit.origin == _ORIGIN
            for path, old, new, _ in commit.changes:
                (tidied if is_sync or (new or old) in moved else wrote)[topic(path, new or old)] = commit.hash
        writers, owned = tidied | wrote, defaultdict(list)
        for path in paths:
            is_merged = any(tree.get(path) == final.get(path) for tree in merged_trees)
            owned["" if is_merged else writers.get(topic(path, ends[path].blob), "")].append(path)
        return owned

    def _is_whole(self, planned: _PlannedCommit) -> bool:
        """A message that a person typed is shown. One of ours stays only if the memory still has the title in it."""
        commit, paths = planned.source, planned.paths
        written = {change.path: change.new for change in commit.changes}
        if written != {path: blob_at(self._final, path) for path in paths}:
            return False
        if not commit.origin or not commit.parents:
            return True
        titles = "\n".join(memory.title for memory in self._objects.memories(self._final, paths).values())
        return ": " in commit.subject and drafts.subject_survives(commit, titles)

    def _fast_import_lines(self, parents: list[str], planned: list[_PlannedCommit]) -> Iterator[str | bytes]:
        final, committer = self._final, _signature(*self._objects.vault.identity, now())
        yield f"reset {_BUILDING}\n"
        for source, paths, is_whole in planned:
            message = f"{source.message}\n" if is_whole else self._message(source, paths, is_merge=len(parents) > 1)
            author = _signature(source.author, source.address, source.time)
            yield f"commit {_BUILDING}\nauthor {author}\ncommitter {committer}\n".encode()
            yield f"data {len(message.encode())}\n{message}\n".encode()
            yield from (f"{'merge' if place else 'from'} {parent}\n" for place, parent in enumerate(parents))
            for path in sorted(paths, key=final.__contains__):  # deletions first, in case a file becomes a folder
                action = f"M {final[path].mode} {final[path].blob}" if path in final else "D"
                quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
                yield f'{action} "{quoted}"\n'
            parents = []

    def _message(self, source: Commit, paths: list[str], *, is_merge: bool) -> str:
        """A message that says only what the published files do."""
        if is_merge:
            return commit_message("Merge the remote's memories", _ORIGIN)
        old, new = (self._objects.memories(tree, paths).values() for tree in (self._start, self._final))
        verb = "Update" if bool(old) == bool(new) else "Add" if new else "Forget"
        memories = {memory.id: memory for memory in (*old, *new)}
        if len(memories) == 1:
            (memory,) = memories.values()
            what = f"{memory.type}: {memory.title}" if new else f"{memory.type} {memory.id}"
        else:
            what = plural(len(memories), "memory") if memories else plural(len(paths), "file")
        return commit_message(f"{verb} {what}", source.origin or "hand", memories)


def drop_traces_of_drafts(objects: Objects, published: Tree) -> None:
    """Rename new files whose names tell an earlier title, and drop new allowances whose text is gone."""
    with objects.vault.locked():
        head = objects.git.run("rev-parse", "HEAD")
        tree = objects.tree(head)
        new, tidied = tree.keys() - published.keys(), dict(tree)
        for path, memory in objects.memories(tree, new - objects.git.uncommitted().keys() if new else ()).items():
            if (fitting := drafts.fitting_path(memory)) not in tidied:
                tidied[fitting] = tidied.pop(path)
        if allowances := {path for path in new if path.startswith(f"{SHARED_FOLDER}/")}:
            texts = read_texts(objects.git, (file.blob for file in tree.values() if file.is_regular)).values()
            needed = {f"{SHARED_FOLDER}/{found.fingerprint}" for text in texts for found in Scanner().scan(text)}
            for path in allowances - needed:
                del tidied[path]
        if tidied != tree:
            advance(objects, head, objects.commit(tidied, [head], "Name files by their text"))


def adopt(vault: Vault, head: str, commit: str) -> bool:
    """Put `commit` in the place of `head`, which has the same files. False if a purge has since replaced `head`."""
    with vault.locked():
        present = vault.git.run("rev-parse", "HEAD")
        if not vault.git.contains(present, head):
            return False
        if present == head != commit:
            drafts.replace_head(vault, head, commit)
        elif commit != head:  # something was written while the person was asked
            merge = vault.commit_tree(f"{present}:", [present, commit], "Merge what was published", _ORIGIN)
            vault.git.run("update-ref", "HEAD", merge, present)
    return True


def _joined(planned: list[_PlannedCommit], precision: int) -> list[_PlannedCommit]:
    """One commit for each author and period, at the place and time of its last change."""
    groups: dict[tuple[str, str, str], _PlannedCommit] = {}
    for one in planned:
        key = (one.source.author, one.source.address, one.source.time[:precision])
        paths = groups.pop(key).paths if key in groups else []
        paths += one.paths
        groups[key] = _PlannedCommit(one.source, paths)
    return list(groups.values())


def _signature(name: str, address: str, time: str) -> str:
    name, address = (text.translate(dict.fromkeys(b"<>\n")) for text in (name, address))
    return f"{name} <{address}> {int(datetime.fromisoformat(time).timestamp())} +0000"
