"""Moving a vault to a merged commit, so that a crash at any moment leaves only whole, valid files.

git's own checkout deletes and rewrites files in place, and what a kill left half done would be committed as a hand
edit. Here the files are checked out elsewhere and renamed into place, and a journal lets the next sync finish.
"""

import os
from contextlib import suppress
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.system import files
from memvault.system.git import Git
from memvault.team.objects import Objects, changed, folders_of
from memvault.vault.repository import Vault

_JOURNAL = ".git/memvault-advance.json"


def advance(objects: Objects, old: str, new: str) -> None:
    """Move the work tree, the index and the branch from `old` to `new`. The caller holds the vault's lock.

    Raises InvalidInputError, having changed nothing, if that would overwrite something uncommitted.
    """
    if old == new:
        return
    git, folder = objects.git, objects.git.folder
    before, after = objects.tree(old), objects.tree(new)
    paths = changed(before, after)
    written = sorted((path for path in paths if path in after), key=lambda path: path in before)  # new files first
    removed = [path for path in paths if path not in after]
    old_folders, new_folders = folders_of(before), folders_of(after)
    # A file that becomes a folder, and the files of a folder that becomes a file, must go first.
    in_the_way = {path for path in removed if path in new_folders}
    in_the_way |= {path for name in old_folders & after.keys() for path in removed if path.startswith(f"{name}/")}
    with git.scratch() as scratch:
        staged = _check_out(git, new, written, scratch)
        _check_nothing_is_lost(git, paths, new_folders, staged)
        files.write_json(folder / _JOURNAL, {"old": old, "new": new})
        for path in in_the_way:
            _remove(folder, path)
        for path in written:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if not ((staged / path).is_dir() and (folder / path).is_dir()):  # a submodule is only an empty folder
                os.replace(staged / path, folder / path)
        for path in set(removed) - in_the_way:
            _remove(folder, path)
    git.run("read-tree", "--reset", new)
    git.run("update-ref", "-m", "memvault sync", "HEAD", new, old)
    (folder / _JOURNAL).unlink()
    git.run("update-index", "-q", "--refresh", check=False)


def resume(vault: Vault) -> None:
    """Finish a move that was killed. If the vault has changed since, what was moved counts as hand edits."""
    file = vault.path / _JOURNAL
    if not file.exists():
        return
    journal = files.read_json(file)
    vault.git.clear_scratch()
    if journal.get("old") == vault.git.commit_at("HEAD") and vault.git.commit_at(journal["new"]):
        with suppress(InvalidInputError):
            advance(Objects(vault), journal["old"], journal["new"])
    file.unlink(missing_ok=True)


def _check_out(git: Git, commit: str, paths: list[str], scratch: Path) -> Path:
    index = {"GIT_INDEX_FILE": str(scratch / "index")}
    git.run("read-tree", commit, env=index)
    prefix = f"--prefix={(scratch / 'files').as_posix()}/"
    names = "".join(f"{path}\0" for path in paths)
    git.run("-c", "core.symlinks=false", "checkout-index", prefix, "-z", "--stdin", stdin=names, env=index)
    return scratch / "files"


def _check_nothing_is_lost(git: Git, paths: list[str], new_folders: set[str], staged: Path) -> None:
    uncommitted = {*git.names("diff", "--name-only", "--no-renames", "-z", "HEAD", "--"), *git.names("ls-files", "-oz")}
    for path in sorted(uncommitted & {*paths, *new_folders}):
        mine, theirs = git.folder / path, staged / path
        is_moved_already = mine.is_file() and theirs.is_file() and mine.read_bytes() == theirs.read_bytes()
        if (mine.is_file() or mine.is_symlink()) and not is_moved_already:
            raise InvalidInputError(
                f"{mine} has changes that aren't committed, and the remote changed it too: "
                "fix what `memvault lint` says about it or move it away, then run `memvault sync`"
            )


def _remove(folder: Path, path: str) -> None:
    target = folder / path
    if target.parent.resolve() != folder.resolve().joinpath(path).parent:
        return  # a folder on the way has become a link
    if target.is_symlink() or target.is_file():
        target.unlink()
    with suppress(OSError):
        os.removedirs(target if target.is_dir() else target.parent)  # stops at the first folder that isn't empty
