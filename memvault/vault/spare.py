"""A second copy, in the home, of a vault that lies inside a checkout, where `git clean -xdff` deletes it."""

import os
import shutil
from pathlib import Path

from memvault.system import files
from memvault.system.git import VaultGit

_LOCAL = ("-c", "protocol.file.allow=always")
_BESIDE_HISTORY = ("HEAD", "config")  # the vault's branch, and its remote
_FOLDERS = ("hooks", "memvault-hooks", "info", "memvault-allowed")  # what guards it


def refresh(git: VaultGit, spare: Path) -> None:
    """Bring the copy up to date. A vault outside any repository has none."""
    if not any((parent / ".git").exists() for parent in git.folder.parents):
        return discard(spare)
    if not (spare / "HEAD").is_file():
        git.run("init", "--quiet", "--bare", "--template=", str(spare))
    options = ("--quiet", "--prune", "--update-shallow", "--no-write-fetch-head")
    git.run(*_LOCAL, f"--git-dir={spare}", "fetch", *options, "--", str(git.folder), "+refs/*:refs/*")
    for name in _BESIDE_HISTORY:
        files.write_atomic(spare / f"vault-{name}", (git.folder / ".git" / name).read_bytes(), durable=False)
    _copy_folders(git.folder / ".git", spare / "vault")
    return None


def recover(git: VaultGit, spare: Path) -> bool:
    """Make the vault again from its copy, if there is one. Files that are already in its folder stay as they are."""
    if not all((spare / f"vault-{name}").is_file() for name in _BESIDE_HISTORY):
        return False
    with files.lock(spare.with_suffix(".lock")):
        if (git.folder / ".git" / "HEAD").is_file():
            return True
        # Built beside the vault, so that a crash never leaves a repository whose missing files count as deleted.
        partial = VaultGit(git.folder.with_name(f".{git.folder.name}{files.TEMPORARY_SUFFIX}"))
        discard(partial.folder)
        partial.folder.mkdir(parents=True)
        partial.run("init", "--quiet")
        partial.run(*_LOCAL, "fetch", "--quiet", "--update-head-ok", "--update-shallow", str(spare), "+refs/*:refs/*")
        for name in _BESIDE_HISTORY:
            shutil.copyfile(spare / f"vault-{name}", partial.folder / ".git" / name)
        _copy_folders(spare / "vault", partial.folder / ".git")
        partial.run("reset", "--quiet", "--mixed")
        git.folder.mkdir(exist_ok=True)
        partial.call(f"--work-tree={git.folder}", "checkout-index", "--all", "--quiet")
        discard(git.folder / ".git")
        os.rename(partial.folder / ".git", git.folder / ".git")
        discard(partial.folder)
    return True


def _copy_folders(source: Path, target: Path) -> None:
    for name in _FOLDERS:
        discard(target / name)
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, ignore=shutil.ignore_patterns("*.sample"))


def discard(folder: Path) -> None:
    """Delete a copy."""
    shutil.rmtree(folder, ignore_errors=True)
