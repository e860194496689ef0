"""Merging two commits of a vault into a tree. Nothing here touches the work tree."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from memvault.memory import codec
from memvault.memory.record import FOLDER, TYPES, Memory
from memvault.team.merge.files import folders_of, merge_file, second_copy, signed
from memvault.team.merge.memories import mend, rivals
from memvault.team.objects import REGULAR, File, Objects, Tree, changed
from memvault.vault.history.commits import FileChange
from memvault.vault.repository import MARKER, is_memory_path

_OUR_FOLDERS = (FOLDER, *(f"{FOLDER}/{kind}" for kind in TYPES))


class Merged(NamedTuple):
    """A merged tree, whether making it met a disagreement, and the paths left out because they can't be notes."""

    tree: Tree
    is_disputed: bool
    left_out: list[str]


def merge_commits(
    objects: Objects,
    published: str,
    local: str,
    *,
    template: Tree | None = None,
    suspects: Collection[str] = (),
    settled: Mapping[str, FileChange] | None = None,
) -> Merged:
    """Merge two commits. `template` is the base if they share no history; `suspects` are local files to mend.

    `settled` are local changes that the remote has seen, though its history lacks them. They count as part of the
    base, so whatever the remote made of them stands.
    """
    bases = objects.git.run("merge-base", "--all", published, local, check=False).split()
    base = _common_base(objects, bases) if bases else dict(template or {})
    for path, change in (settled or {}).items():
        if not bases or base.get(path, File("", "")).blob == change.old:
            base.pop(path, None)
            base |= {path: File(REGULAR, change.new)} if change.new else {}
    merge = _Merge(objects, base, published, local)
    merge.allow_for_copied_commits()
    left_out = merge.leave_out_what_is_no_note()
    merge.mend(suspects)
    merge.follow_moves()
    merge.reopen_opposite_resolutions()
    return Merged(merge.run(), merge.is_disputed, left_out)


def _common_base(objects: Objects, bases: list[str]) -> Tree:
    """After merges both ways there are two bases, and their own merge is what both sides started from."""
    return objects.tree(bases[0]) if len(bases) == 1 else merge_commits(objects, *sorted(bases)[:2]).tree


class _Merge:
    """The three trees. Each step before `run` adjusts them so that a path means one memory in all three."""

    def __init__(self, objects: Objects, base: Tree, published: str, local: str) -> None:
        self.objects = objects
        self.published, self.local = published, local
        self.base, self.theirs, self.ours = base, objects.tree(published), objects.tree(local)
        self.is_disputed = False

    def allow_for_copied_commits(self) -> None:
        """After a squashed pull request, one side's file may be a version that the other has moved on from."""
        only_ours = self.objects.versions(self.local, f"^{self.published}")
        only_theirs = self.objects.versions(self.published, f"^{self.local}") if only_ours else set()
        for path in changed(self.theirs, self.ours) if only_theirs else ():
            theirs, ours = self.theirs.get(path), self.ours.get(path)
            we_moved_on, they_moved_on = (path, theirs) in only_ours, (path, ours) in only_theirs
            older = theirs if we_moved_on else ours
            if older and we_moved_on != they_moved_on and older != self.base.get(path):
                self.base[path] = older

    def leave_out_what_is_no_note(self) -> list[str]:
        """Links and submodules among the memories, files where we need a folder, and names no disk can hold."""
        left_out = set()
        for tree in (self.theirs, self.ours):
            for path, file in list(tree.items()):
                is_too_long = len(path) > 60 and max(map(len, os.fsencode(path).split(b"/"))) > 255
                is_ours = path.startswith(f"{FOLDER}/") or path == MARKER
                if path in _OUR_FOLDERS or is_too_long or (is_ours and not file.is_regular):
                    del tree[path]
                    left_out.add(path)
        return sorted(left_out)

    def mend(self, suspects: Collection[str]) -> None:
        """Split the files that git alone merged badly, here or on the forge."""
        for tree, paths in ((self.theirs, changed(self.base, self.theirs)), (self.ours, suspects)):
            self.objects.memories(tree, paths)
            for path in paths:
                if path not in tree or not is_memory_path(path):
                    continue
                text = self.objects.version(path, tree[path]).text
                if "\ufffd" not in text and (texts := mend(text, path, self.objects.scope)) != {path: text}:
                    tree |= {place: self.objects.write(mended) for place, mended in texts.items()}
                    self.is_disputed |= len(texts) > 1

    def follow_moves(self) -> None:
        """Give a memory that was moved, or added on both sides under two names, one path in all three trees."""
        ours = changed(self.base, self.ours)
        theirs = changed(self.base, self.theirs) if ours else []
        if not theirs:
            return
        trees = (self.base, self.theirs, self.ours)
        places = [self._places(tree, {*ours, *theirs}) for tree in trees]
        for memory_id in sorted(places[1].keys() | places[2].keys()):
            old, their_path, our_path = paths = [place.get(memory_id) for place in places]
            target = next((path for path in (their_path, our_path) if path and path != old), None)
            is_free = all(path == target or target not in tree for tree, path in zip(trees, paths, strict=True))
            if target and is_free:
                for tree, path in zip(trees, paths, strict=True):
                    if path:
                        tree[target] = tree.pop(path)

    def reopen_opposite_resolutions(self) -> None:
        """Two people who settled one disagreement, each for a different side, still disagree."""
        gone = self.objects.memories(self.base, self.base.keys() - self.theirs.keys() - self.ours.keys())
        settled = {(disputed, copy.text) for copy in gone for disputed in copy.disputes}
        for path in changed(self.theirs, self.ours) if settled else []:
            old, theirs, ours = (
                self.objects.memory(path, tree.get(path)) for tree in (self.base, self.theirs, self.ours)
            )
            if old and theirs and ours and theirs.text != ours.text and old.text in (theirs.text, ours.text):
                other = ours if theirs.text == old.text else theirs
                if (old.id, other.text) in settled:
                    del self.base[path]

    def run(self) -> Tree:
        """The merged tree."""
        merged = dict(self.theirs.items() & self.ours.items())
        copies: Tree = {}
        for path in changed(self.theirs, self.ours):
            files = merge_file(self.objects, path, self.base.get(path), self.theirs.get(path), self.ours.get(path))
            if path in files:
                merged[path] = files.pop(path)
            second_side = self.published if path not in self.theirs else self.local
            copies |= signed(self.objects, files, path, second_side)
        self.is_disputed |= bool(copies)
        merged = copies | merged  # a copy that an earlier merge made may have been edited since
        for path in folders_of(merged) & merged.keys():  # a file on one side, a folder on the other
            merged[second_copy(path, merged[path])] = merged[path]
            del merged[path]
            self.is_disputed = True
        self._mark_rivals(merged)
        return merged

    def _mark_rivals(self, merged: Tree) -> None:
        ours = {memory.id for memory in self._replacements(self.ours)}
        theirs = {memory.id for memory in self._replacements(self.theirs)} if ours else set()
        if not theirs:
            return

        def are_apart(*pair: Memory) -> bool:
            return all(any(memory.id in side for memory in pair) for side in (ours - theirs, theirs - ours))

        for older, newer in list(rivals(self.objects.memories(merged, changed(self.base, merged)), are_apart)):
            text = self.objects.text(merged[newer.path])
            disputes = (*codec.parse(text, newer.path).disputes, older.id)
            merged[newer.path] = self.objects.write(codec.revise(text, disputes=disputes))
            self.is_disputed = True

    def _replacements(self, tree: Tree) -> Iterable[Memory]:
        """The memories that, on this side, have come to replace another."""
        for memory in self.objects.memories(tree, changed(self.base, tree)):
            old = self.objects.memory(memory.path, self.base.get(memory.path))
            if set(memory.supersedes) - set(old.supersedes if old else ()):
                yield memory

    def _places(self, tree: Tree, paths: Iterable[str]) -> dict[str, str]:
        memories = self.objects.memories(tree, paths)
        counts = Counter(memory.id for memory in memories)
        return {memory.id: memory.path for memory in memories if counts[memory.id] == 1}
