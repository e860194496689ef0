"""Merging two commits of a vault into a tree. Nothing here touches the work tree."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from memvault.memory import codec
from memvault.memory.disputes import rivals
from memvault.memory.record import TYPES, Memory
from memvault.system.home import MEMORIES
from memvault.team.conflicts import second_copy
from memvault.team.merge.files import merge_file
from memvault.team.merge.memories import mend
from memvault.team.objects import File, Objects, Tree, blob_at, changed, folders_of
from memvault.vault.history.commits import FileChange, changes_in
from memvault.vault.layout import MARKER, template_folder

_OUR_FOLDERS = (MEMORIES, *(f"{MEMORIES}/{kind}" for kind in TYPES))


class Merged(NamedTuple):
    """A merged tree, whether making it met a disagreement, and the paths left out because they can't be notes."""

    tree: Tree
    is_disputed: bool
    left_out: list[str]


def merge_commits(
    objects: Objects, published: str, local: str, unreadable: Collection[str], settled: Mapping[str, FileChange]
) -> Merged:
    """Merge two commits, and mend the local files that are `unreadable`.

    `settled` are local changes that the remote has seen, though its history lacks them. They count as part of the
    base, so whatever the remote made of them stands.
    """
    bases = sorted(objects.git.merge_base("--all", published, local).split())
    if len(bases) > 1:  # after merges both ways, the bases' own merge is what both sides started from
        base = merge_commits(objects, bases[0], bases[1], (), {}).tree
    else:
        base = objects.tree(bases[0]) if bases else _starter_files(objects, local, objects.tree(published))
    for path, change in settled.items():
        if not bases or blob_at(base, path) == change.old:
            base.pop(path, None)
            base |= {path: File(change.new)} if change.new else {}
    merge = _Merge(objects, base, published, local)
    merge.allow_for_copied_commits()
    left_out = merge.leave_out_what_is_no_note()
    merge.mend(unreadable)
    merge.follow_moves()
    merge.reopen_opposite_resolutions()
    return Merged(merge.run(), merge.is_disputed, left_out)


def _starter_files(objects: Objects, local: str, theirs: Tree) -> Tree:
    """The files that `init` gave our vault, as the base for a history that began elsewhere.

    Where we never changed one, the remote's stands. If the remote is a vault, so does its lack of one.
    """
    root = objects.git.run("rev-list", "--max-parents=0", "--first-parent", local)
    began = {path: file for path, file in objects.tree(root).items() if (template_folder() / path).is_file()}
    return {path: file for path, file in began.items() if path in theirs or MARKER in theirs}


class _Merge:
    """The three trees. Each step before `run` adjusts them so that a path means one memory in all three."""

    def __init__(self, objects: Objects, base: Tree, published: str, local: str) -> None:
        self.objects = objects
        self.published, self.local = published, local
        self.base, self.theirs, self.ours = base, objects.tree(published), objects.tree(local)
        self.is_disputed = False

    def allow_for_copied_commits(self) -> None:
        """After a squashed pull request, one side's file may be a version that the other has moved on from."""
        only_ours = self._files_written(self.local, self.published)
        only_theirs = self._files_written(self.published, self.local) if only_ours else set()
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
                is_ours = path.startswith(f"{MEMORIES}/") or path == MARKER
                if path in _OUR_FOLDERS or is_too_long or (is_ours and not file.is_regular):
                    del tree[path]
                    left_out.add(path)
        return sorted(left_out)

    def mend(self, unreadable: Collection[str]) -> None:
        """Split the files that git alone merged badly, here or on the forge."""
        for tree, paths in ((self.theirs, changed(self.base, self.theirs)), (self.ours, unreadable)):
            for path, text, *_ in self.objects.versions(tree, paths):
                if "\ufffd" not in text and (texts := mend(text, path, self.objects.vault.scope)) != {path: text}:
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
        gone = self.objects.memories(self.base, self.base.keys() - self.theirs.keys() - self.ours.keys()).values()
        settled = {(disputed, copy.text) for copy in gone for disputed in copy.disputes}
        paths = changed(self.theirs, self.ours) if settled else []
        sides = [self.objects.memories(tree, paths) for tree in (self.base, self.theirs, self.ours)]
        for path in paths:
            old, theirs, ours = (side.get(path) for side in sides)
            if old and theirs and ours and theirs.text != ours.text and old.text in (theirs.text, ours.text):
                other = ours if theirs.text == old.text else theirs
                if (old.id, other.text) in settled:
                    del self.base[path]

    def run(self) -> Tree:
        """The merged tree."""
        merged = dict(self.theirs.items() & self.ours.items())
        copies: Tree = {}
        for path in changed(self.theirs, self.ours):
            old, theirs, ours = self.base.get(path), self.theirs.get(path), self.ours.get(path)
            files = merge_file(self.objects, path, old, theirs, ours, (self.published, self.local))
            if path in files:
                merged[path] = files.pop(path)
            copies |= files
        self.is_disputed |= bool(copies)
        merged = copies | merged  # a copy that an earlier merge made may have been edited since
        for path in folders_of(merged) & merged.keys():  # a file on one side, a folder on the other
            merged[second_copy(path, merged[path].blob)] = merged[path]
            del merged[path]
            self.is_disputed = True
        self._mark_rivals(merged)
        return merged

    def _mark_rivals(self, merged: Tree) -> None:
        """Mark the memories that each side wrote in place of the same one."""
        ours = self._replacements(self.ours)
        theirs = self._replacements(self.theirs) if ours else set()
        if not theirs:
            return

        def are_apart(*pair: Memory) -> bool:
            return all(any(memory.id in side for memory in pair) for side in (ours - theirs, theirs - ours))

        for older, newer in rivals(self.objects.memories(merged, changed(self.base, merged)).values(), are_apart):
            text = self.objects.text(merged[newer.path])
            disputes = (*codec.parse(text, newer.path).disputes, older.id)
            merged[newer.path] = self.objects.write(codec.revise(text, disputes=disputes))
            self.is_disputed = True

    def _replacements(self, tree: Tree) -> set[str]:
        """The ids of the memories that, on this side, have come to replace another."""
        memories = self.objects.memories(tree, changed(self.base, tree))
        new = {path: one for path, one in memories.items() if one.supersedes}
        old = self.objects.memories(self.base, new)
        return {one.id for path, one in new.items() if set(one.supersedes) - set(old.get(path, Memory()).supersedes)}

    def _places(self, tree: Tree, paths: Iterable[str]) -> dict[str, str]:
        """The path of each memory among these whose id no other has."""
        memories = self.objects.memories(tree, paths).values()
        counts = Counter(memory.id for memory in memories)
        return {memory.id: memory.path for memory in memories if counts[memory.id] == 1}

    def _files_written(self, tip: str, other: str) -> set[tuple[str, File]]:
        """Every version of a file that only `tip`'s commits brought in."""
        changes = changes_in(self.objects.git, tip, f"^{other}")
        return {(change.path, File(change.new)) for change in changes if change.new and not change.link}
