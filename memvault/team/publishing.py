"""Making the commits that a push sends: each file once, in its final form, under the name of whoever wrote it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memvault.errors import GitError
from memvault.memory.record import Memory
from memvault.secrets import Scanner
from memvault.secrets.allowed import SHARED_FOLDER
from memvault.team.advance import advance
from memvault.team.conflicts import role
from memvault.team.objects import REGULAR, File, Objects, Tree, changed
from memvault.text import plural
from memvault.text.clock import now
from memvault.vault.history import drafts
from memvault.vault.history.commits import Commit, read_commits
from memvault.vault.repository import ORIGIN_TRAILER, Vault, commit_message

_BUILDING = "refs/memvault/publishing"
_ORIGIN = "sync"
_MOST_COMMITS = 500  # beyond that, one person's changes of a day, or else of a month, share a commit


class PlannedCommit(NamedTuple):
    """One commit to publish. `whole` says that `source` did exactly this, so its message tells nothing else."""

    source: Commit
    paths: list[str]
    whole: bool = False


class Publication(NamedTuple):
    """The files of `head`, as commits on top of `parents`."""

    head: str
    parents: list[str]
    parts: list[PlannedCommit]
    commits: list[Commit]  # the ones that these stand for, oldest first

    @property
    def typed_messages(self) -> list[str]:
        """The messages that people wrote with plain git, and that leave too."""
        return [part.source.message for part in self.parts if part.whole and not _origin(part.source)]


def drop_traces_of_drafts(vault: Vault, objects: Objects, published: Tree) -> None:
    """Rename new files whose names tell an earlier title, and drop new allowances whose text is gone."""
    with vault.locked():
        head = vault.git.run("rev-parse", "HEAD")
        tree = objects.tree(head)
        new = [path for path in changed(published, tree) if path in tree]
        tidied, edited = dict(tree), vault.git.uncommitted()
        for memory in objects.memories(tree, (path for path in new if path not in published and path not in edited)):
            if (path := drafts.fitting_path(memory)) not in tidied:
                tidied[path] = tidied.pop(memory.path)
        if allowances := {path for path in new if path.startswith(f"{SHARED_FOLDER}/")}:
            texts = (objects.read(file).decode(errors="replace") for file in tree.values() if file.is_regular)
            needed = {f"{SHARED_FOLDER}/{found.fingerprint}" for text in texts for found in Scanner().scan(text)}
            tidied = {path: file for path, file in tidied.items() if path not in allowances - needed}
        if tidied != tree:
            commit = vault.commit_tree(objects.write_tree(tidied), [head], "Name files by their text", _ORIGIN)
            advance(objects, head, commit)


def arrange(vault: Vault, objects: Objects, head: str, parents: Sequence[str]) -> Publication:
    """Give each file in which `head` differs from the first parent to the commit that last wrote its memory."""
    parents = vault.git.independent(parents)
    final, (start, *others) = objects.tree(head), [objects.tree(parent) for parent in parents] or [{}]
    commits = read_commits(vault.git, head, "--not", *parents)[::-1]
    objects.load(change for commit in commits for change in commit.changes)
    objects.memories(start, (path for path in changed(start, final) if path not in final))
    objects.memories(final, changed(start, final))
    writers = _last_writers(objects, commits)
    owned: dict[str, list[str]] = defaultdict(list)
    for path in changed(start, final):
        is_merged = any(other.get(path) == final.get(path) for other in others)
        subject = _subject_of(objects, path, final.get(path) or start[path])
        owned["" if is_merged else writers.get(subject, "")].append(path)
    parts = [PlannedCommit(commit, paths) for commit in commits if (paths := owned.get(commit.hash))]
    for precision in (len("2000-01-01"), len("2000-01")):
        parts = _joined(parts, precision) if len(parts) > _MOST_COMMITS else parts
    if len(commits) <= _MOST_COMMITS:
        parts = [part._replace(whole=_is_whole(objects, part, final)) for part in parts]
    name, address = vault.identity
    rest = PlannedCommit(Commit("", (), name, now(), commit_message("", _ORIGIN).strip(), (), address), owned[""])
    parts = [rest, *parts] if others else [*parts, rest] if rest.paths else parts
    return Publication(head, parents, parts, commits)


def build(vault: Vault, objects: Objects, publication: Publication) -> str:
    """Write the commits, and give the last. Those that already are as they should be keep their hashes."""
    parents, parts = publication.parents, list(publication.parts)
    while parts and parts[0].whole and list(parts[0].source.parents) == parents:
        parents = [parts.pop(0).source.hash]
    if not parts:
        return parents[0]
    stream = b"".join(_stream(vault, objects, publication.head, parents, parts))
    with vault.locked():
        vault.git.run("fast-import", "--quiet", "--force", stdin=stream)
        commit, *trees = vault.git.run("rev-parse", _BUILDING, f"{_BUILDING}:", f"{publication.head}:").split()
        vault.git.run("update-ref", "-d", _BUILDING)
    if trees[0] != trees[1]:
        raise GitError(f"the commits to publish differ from the files in {vault.path}: run `git fsck` there")
    return commit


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


def _last_writers(objects: Objects, commits: list[Commit]) -> dict[str, str]:
    """For each memory or other file, the last commit that wrote it, or failing that the last that tidied it."""
    wrote: dict[str, str] = {}
    tidied: dict[str, str] = {}
    for commit in commits:
        if len(commit.parents) > 1:
            continue
        moved = {change.old for change in commit.changes} & {change.new for change in commit.changes} - {""}
        for change in commit.changes:
            subject = _subject_of(objects, change.path, File(REGULAR, change.new or change.old))
            is_tidying = (change.new or change.old) in moved or _origin(commit) == _ORIGIN
            (tidied if is_tidying else wrote)[subject] = commit.hash
    return tidied | wrote


def _subject_of(objects: Objects, path: str, file: File) -> str:
    """The id of the memory that a file is, or is the second side of; else its path."""
    memory = objects.memory(path, file)
    return path if memory is None else memory.disputes[0] if role(memory) else memory.id


def _origin(commit: Commit) -> str:
    return dict(commit.trailers).get(ORIGIN_TRAILER, "")


def _is_whole(objects: Objects, part: PlannedCommit, final: Tree) -> bool:
    """A message that a person typed is shown. One of ours stays only if it gives a title that the memory still has."""
    commit = part.source
    written = {change.path: change.new for change in commit.changes}
    if written != {path: final[path].blob if path in final else "" for path in part.paths}:
        return False
    if not _origin(commit) or not commit.parents:
        return True
    texts = "\n".join(memory.title for memory in objects.memories(final, part.paths))
    return ": " in commit.subject and drafts.subject_survives(commit, texts)


def _joined(parts: list[PlannedCommit], precision: int) -> list[PlannedCommit]:
    """One part for each author and period, at the place and time of its last change."""
    groups: dict[tuple[str, str, str], PlannedCommit] = {}
    for part in parts:
        key = (part.source.author, part.source.address, part.source.time[:precision])
        paths = groups.pop(key).paths if key in groups else []
        paths += part.paths
        groups[key] = PlannedCommit(part.source, paths)
    return list(groups.values())


def _stream(
    vault: Vault, objects: Objects, head: str, parents: list[str], parts: list[PlannedCommit]
) -> Iterator[bytes]:
    """The input of `git fast-import`."""
    final, start = objects.tree(head), objects.tree(parents[0] if parents else None)
    yield f"reset {_BUILDING}\n".encode()
    for part in parts:
        source = part.source
        message = f"{source.message}\n" if part.whole else _message(objects, part, start, final, len(parents) > 1)
        lines = [
            f"commit {_BUILDING}",
            f"author {_signature(source.author, source.address, source.time)}",
            f"committer {_signature(*vault.identity, now())}",
            f"data {len(message.encode())}\n{message}",
            *(f"{'merge' if place else 'from'} {parent}" for place, parent in enumerate(parents)),
        ]
        yield "\n".join([*lines, ""]).encode()
        for path in sorted(part.paths, key=final.__contains__):
            action = f"M {final[path].mode} {final[path].blob}" if path in final else "D"
            quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            yield os.fsencode(f'{action} "{quoted}"\n')
        parents = []


def _signature(name: str, address: str, time: str) -> str:
    name, address = (text.translate(dict.fromkeys(b"<>\n")) for text in (name, address))
    return f"{name} <{address}> {int(datetime.fromisoformat(time).timestamp())} +0000"


def _message(objects: Objects, part: PlannedCommit, start: Tree, final: Tree, is_merge: bool) -> str:
    if is_merge:
        return commit_message("Merge the remote's memories", _ORIGIN)
    old, new = ({memory.id: memory for memory in objects.memories(tree, part.paths)} for tree in (start, final))
    return commit_message(_subject(old, new, part.paths), _origin(part.source) or "hand", old | new)


def _subject(old: dict[str, Memory], new: dict[str, Memory], paths: list[str]) -> str:
    verb = "Update" if bool(old) == bool(new) else "Add" if new else "Forget"
    memories = list((old | new).values())
    if len(memories) != 1:
        return f"{verb} {plural(len(memories), 'memory') if memories else plural(len(paths), 'file')}"
    (memory,) = memories
    return f"{verb} {memory.type}: {memory.title}" if new else f"{verb} {memory.type} {memory.id}"
