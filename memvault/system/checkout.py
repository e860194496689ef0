"""The working copy that a folder lies in, found without starting git."""

import os
from pathlib import Path
from typing import NamedTuple

_MANIFESTS = {
    *("package.json", "deno.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "build.sbt", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift"),
}
_MANIFEST_ENDINGS = (".csproj", ".fsproj", ".gemspec", ".cabal")
_PARTS_OF_A_PACKAGE = {"src", "lib", "include", "bin", "scripts", "test", "tests", "doc", "docs"}


class Checkout(NamedTuple):
    """A working copy, or a plain folder. All worktrees of a repository have the same `key`: git's common directory."""

    root: Path
    key: Path
    git_dir: Path | None = None
    subfolder: str = ""  # set where the project is only this folder of the repository. Paths still start at `root`.

    @property
    def folder(self) -> Path:
        """The project's top folder, which has its instruction files."""
        return self.root / self.subfolder

    @property
    def branch(self) -> str:
        """The current branch; empty when HEAD is detached or there is no repository."""
        head = _first_line(self.git_dir / "HEAD") if self.git_dir else ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""

    @property
    def main_root(self) -> Path:
        """The top folder of the main worktree."""
        return self.key.parent if self.key.name == ".git" else self.root

    def narrowed_to(self, folder: Path) -> "Checkout":
        """The same working copy, for a project whose top is this folder of it."""
        return self._replace(subfolder="" if (inside := self.relative(folder)) in (".", None) else str(inside))

    def root_commits(self) -> list[str]:
        """The first commits of its history, which all its clones share. This alone starts git."""
        from memvault.system.git import Git

        return Git(self.root).run("rev-list", "--max-parents=0", "HEAD", check=False).split() if self.git_dir else []

    def relative(self, path: str | Path, start: Path | None = None) -> str | None:
        """A path as the checkout names it, or None if it leads outside. A relative one starts from `start`."""
        resolved = ((start or self.root) / path).resolve()
        return resolved.relative_to(self.root).as_posix() if resolved.is_relative_to(self.root) else None

    def package_of(self, path: str | Path) -> str:
        """The monorepo package that a folder or file is in, as the checkout names it; empty if there is none.

        It is the nearest folder below the top with a manifest, such as `package.json`, or a submodule. Where the top
        has no manifest either, each of its folders counts as a package.
        """
        parts = Path(self.relative(path) or "").parts
        foreign = (at for at, part in enumerate(parts) if part == "node_modules" or part.startswith("."))
        parts = parts[: next(foreign, None)]
        for depth in range(len(parts), 0, -1):
            folder = self.root.joinpath(*parts[:depth])
            if _has_manifest(folder) or (folder / ".git").exists():
                return "/".join(parts[:depth])
        if not parts or parts[0] in _PARTS_OF_A_PACKAGE or _has_manifest(self.root):
            return ""
        return parts[0] if (self.root / parts[0]).is_dir() else ""


def _has_manifest(folder: Path) -> bool:
    try:
        return any(name in _MANIFESTS or name.endswith(_MANIFEST_ENDINGS) for name in os.listdir(folder))
    except OSError:
        return False


def find_repository(folder: Path) -> Checkout | None:
    """The git working copy around a folder. A repository at the home or root folder doesn't count."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        marker = root / ".git"
        if marker.exists() and not is_too_wide(root):
            return Checkout(root, marker.resolve(), marker) if marker.is_dir() else _linked(root, marker)
    return None


def superproject(checkout: Checkout) -> Checkout | None:
    """The repository that has this one as a submodule."""
    parent = find_repository(checkout.root.parent)
    if parent is None or not (listing := parent.root / ".gitmodules").is_file():
        return None
    entries = (line.partition("=") for line in listing.read_text("utf-8", "surrogateescape").splitlines())
    paths = {value.strip().strip('"').rstrip("/") for key, _, value in entries if key.strip() == "path"}
    return parent if parent.relative(checkout.root) in paths else None


def is_too_wide(folder: Path) -> bool:
    """Whether this is the home or root folder, which can't be a project."""
    return folder == folder.parent or folder == Path.home().resolve()


def _linked(root: Path, marker: Path) -> Checkout:
    """A worktree or submodule. A worktree counts only if its repository names it, so a copied file binds nothing."""
    git_dir = (root / _first_line(marker).removeprefix("gitdir:").strip()).resolve()
    common = _first_line(git_dir / "commondir")
    if common and (git_dir / _first_line(git_dir / "gitdir")).resolve() == marker:
        return Checkout(root, (git_dir / common).resolve(), git_dir)
    return Checkout(root, marker, git_dir)


def _first_line(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="surrogateescape") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
