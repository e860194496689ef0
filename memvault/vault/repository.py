"""A vault: a git repository of memories, and the one path by which it is written (scan, lock, write, commit)."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from memvault.errors import GitError, InvalidInputError, MemvaultError, NotFoundError, NotInitialisedError
from memvault.secrets import Scanner, refuse_private
from memvault.secrets.allowed import LOCAL_FOLDER
from memvault.secrets.scanner import allowances_to_publish
from memvault.system import files, stale_locks
from memvault.system.git import VaultGit
from memvault.text import plural, without_colours
from memvault.vault.change import Change
from memvault.vault.layout import (
    MARKER,
    MAX_PICTURE_BYTES,
    PICTURES,
    WORKFLOW,
    check_format,
    commit_message,
    is_content,
    is_memory_path,
    template_folder,
)

_MOST_LOOSE_OBJECTS = 6700  # the default of git's gc.auto
_held = threading.local()


class Vault:
    """One scope's repository. `scanner` gives the secret scanner in force; `warn` takes what the user should know.

    While the vault lies inside another repository, its history is also kept in `spare`.
    """

    def __init__(
        self,
        path: Path,
        scope: str = "team",
        scanner: Callable[[], Scanner] = Scanner,
        warn: Callable[[str], None] = lambda message: None,
        spare: Path | None = None,
    ) -> None:
        self.path = path
        self.scope = scope
        self.git = VaultGit(path)
        self.spare = spare
        self.scanner = scanner
        self.warn = warn
        self.times_locked = 0
        self._looking: threading.Thread | None = None
        self._edits_seen: dict[str, str] | None = None

    def exists(self) -> bool:
        """Whether the repository is there."""
        return (self.path / ".git" / "HEAD").is_file()

    def create(self) -> None:
        """Make the repository from the template, or complete one whose creation was interrupted."""
        self.recover()
        self.path.mkdir(parents=True, exist_ok=True)
        with files.lock(self._lock_file):
            if not self.exists() or not self.git.run("rev-parse", "--git-dir", check=False):
                stale_locks.clear(self.path)
                self.git.run("init", "--quiet", "--initial-branch=main")
        with self.locked():
            if self.git.run("rev-parse", "--quiet", "--verify", "HEAD", check=False):
                return
            template = template_folder()
            paths = [file.relative_to(template).as_posix() for file in template.rglob("*") if file.is_file()]
            paths.remove(WORKFLOW)
            for path in paths:
                if not self.file(path).exists():
                    files.write_atomic(self.file(path), (template / path).read_bytes(), durable=False)
            self.commit([path for path in paths if self.objection(path) is None], "Start the vault", "init")

    def recover(self) -> bool:
        """Whether the repository is there, after bringing a deleted one back from its spare copy."""
        if self.spare and not self.exists():
            from memvault.vault import spare

            if spare.recover(self.git, self.spare):
                self.warn(f"{self.path} was gone, and is back as it was at its last commit")
        return self.exists()

    def check_format(self) -> None:
        """Refuse a vault that a newer memvault wrote."""
        marker = self.path / MARKER
        if marker.is_file() and not marker.is_symlink():
            check_format(marker.read_text(encoding="utf-8-sig", errors="replace"), self.path)

    def file(self, path: str) -> Path:
        """The file at a path in the vault. Refuses one that leads outside, into .git, or through a link."""
        inside = Path(path)
        direct = os.path.join(self._real_path, inside)
        if os.path.realpath(direct) != direct or inside.anchor or inside.as_posix().lower().startswith(".git/"):
            raise InvalidInputError(f"{path} is a link or lies outside the vault: replace it with an ordinary file")
        return self.path / inside

    @cached_property
    def _real_path(self) -> str:
        return os.path.realpath(self.path)

    def read(self, path: str) -> str:
        """The text of a file in the vault."""
        try:
            return files.read_text(self.file(path))
        except FileNotFoundError:
            raise NotFoundError(
                f"{path} is no longer in the {self.scope} vault: `memvault list` shows what is"
            ) from None

    @property
    def _lock_file(self) -> Path:
        return self.path / ".git" / "memvault-lock"

    @contextmanager
    def locked(self, timeout: float = 120) -> Iterator[None]:
        """Keep other memvault processes from writing. A thread may nest this."""
        held: set[Path] = _held.__dict__.setdefault("paths", set())
        if self.path in held:
            yield
            return
        if not self.recover():
            raise NotInitialisedError(
                f"the {self.scope} vault at {self.path} is no git repository: run `memvault init`"
            )
        with files.lock(self._lock_file, timeout):
            held.add(self.path)
            self.times_locked += 1
            try:
                stale_locks.clear(self.path)
                yield
                if self.spare:
                    from memvault.vault import spare

                    spare.refresh(self.git, self.spare)
            finally:
                held.remove(self.path)

    @contextmanager
    def about_to_change(self) -> Iterator[None]:
        """Like `locked`, for a block that reads before its `change`. Meanwhile git looks for hand edits."""

        def look() -> None:
            with suppress(MemvaultError):  # `change` then looks for itself, and reports the failure
                self._edits_seen = self.hand_edits()
                _ = self.identity

        with self.locked():
            self._looking = threading.Thread(target=look)
            self._looking.start()
            try:
                yield
            finally:
                self._take_edits_seen()

    def _take_edits_seen(self) -> dict[str, str] | None:
        if self._looking:
            self._looking.join()
        edits, self._edits_seen, self._looking = self._edits_seen, None, None
        return edits

    def unfinished(self) -> str | None:
        """What git was left in the middle of, if anything."""
        git_dir = self.path / ".git"
        marks = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
        marks |= {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
        return next((name for mark, name in marks.items() if (git_dir / mark).exists()), None)

    @contextmanager
    def change(self, subject: str, origin: str = "api") -> Iterator[Change]:
        """Collect one logical change and commit it. If anything fails, nothing is written."""
        with self.locked():
            self.commit_hand_edits()
            change = Change(self, subject)
            yield change
            self._apply(change, origin)

    def hand_edits(self) -> dict[str, str]:
        """The files that differ from the last commit, with git's two letters for each.

        The user's own ignore file keeps out their editor's folders and the like, but never a memory or its pictures.
        """
        edits = self.git.uncommitted()
        others = [path for path, state in edits.items() if state == "??" and not is_content(path)]
        if others:
            names = "".join(f"./{path}\0" for path in others)
            plain = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses that mode, and `./` disarms a leading colon
            ignored = self.git.as_user.run("check-ignore", "-z", "--stdin", stdin=names, env=plain, check=False)
            for path in filter(None, ignored.split("\0")):
                del edits[path.removeprefix("./")]
        return edits

    def commit_hand_edits(self) -> list[str]:
        """Commit what people changed by hand. Returns the paths held back: those with a secret, or unreadable."""
        with self.locked():
            self._check_ready()
            safe, held, seen = [], [], self._take_edits_seen()
            for path, state in sorted((self.hand_edits() if seen is None else seen).items()):
                if path.endswith(files.TEMPORARY_SUFFIX):
                    (self.path / path).unlink(missing_ok=True)
                elif objection := self.objection(path):
                    self.warn(f"{self.path / path} is left uncommitted: {objection}")
                    held.append(path)
                    if state[0] not in " ?":
                        self.git.run("reset", "--quiet", "--", path)
                else:
                    safe.append(path)
            if safe:
                self.commit(safe, f"Save hand edits to {plural(len(set(safe)), 'file')}", "hand")
            return held

    def commit(self, paths: Iterable[str], subject: str, origin: str, ids: Iterable[str] = ()) -> None:
        """Commit paths that have been scanned, under the lock. Does nothing if they are unchanged."""
        message = commit_message(subject, origin, ids)
        listed = "".join(f"{name}\0" for path in paths for name in (path, *self._allowances_for(path)))
        try:
            self._commit(listed, message)
        except GitError:
            stale_locks.clear(self.path)  # the git of a killed process may have been in the way
            self._commit(listed, message)
        self.pack_if_due()

    def commit_tree(self, tree: str, parents: list[str], subject: str, origin: str) -> str:
        """Make a commit that no branch has yet, out of files that git already holds."""
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git.run(*self.commit_options, "commit-tree", *options, tree, stdin=commit_message(subject, origin))

    def pack_if_due(self) -> None:
        """Have git pack its loose objects. Counting a sample here, as git would, saves each commit a process."""
        sample = self.path / ".git" / "objects" / "17"
        if sample.is_dir() and len(os.listdir(sample)) > _MOST_LOOSE_OBJECTS // 256 + 1:
            self.git.call("gc", "--auto", "--quiet")

    def _allowances_for(self, path: str) -> list[str]:
        """A false alarm allowed here is committed with the text that holds it, so that teammates can read that."""
        if not (self.path / LOCAL_FOLDER).is_dir() or not (self.path / path).is_file():
            return []
        names = allowances_to_publish(self.path, (self.path / path).read_text(encoding="utf-8", errors="replace"))
        for name in names:
            self._put(name, b"", durable=False)
        return names

    def _commit(self, listed: str, message: str) -> None:
        self.git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        try:
            self.git.run(*self.commit_options, "commit", "--quiet", "--cleanup=verbatim", "--file=-", stdin=message)
        except GitError:
            if self.git.call("diff", "--cached", "--quiet").returncode != 0:
                raise

    @cached_property
    def identity(self) -> tuple[str, str]:
        """The user's name and e-mail address as git knows them, or else from the login."""
        lines = self.git.as_user.run("config", "--get-regexp", r"^user\.(name|email)$", check=False).splitlines()
        known = {key: value for key, _, value in (line.partition(" ") for line in lines)}
        login = os.environ.get("USER") or os.environ.get("USERNAME") or "memvault"
        return (
            os.environ.get("GIT_AUTHOR_NAME") or known.get("user.name") or login,
            os.environ.get("GIT_AUTHOR_EMAIL") or known.get("user.email") or "memvault@localhost",
        )

    @property
    def commit_options(self) -> list[str]:
        """git options for commits of scanned content: an identity, no hooks, and no signing, which could prompt."""
        name, email = self.identity
        options = {"user.name": name, "user.email": email, "commit.gpgSign": "false", "core.hooksPath": os.devnull}
        return [part for key, value in options.items() for part in ("-c", f"{key}={value}")]

    def _check_ready(self) -> None:
        self.check_format()
        if step := self.unfinished():
            cure = (
                "run `memvault sync`"
                if step in ("merge", "rebase")
                else f"run `git {step} --continue` or --abort there"
            )
            raise GitError(f"the vault at {self.path} is in the middle of a {step}: {cure}")
        if not (self.path / ".git" / "HEAD").read_bytes().startswith(b"ref:"):
            raise GitError(f"the vault at {self.path} is on no branch: run `git switch -` there")

    def objection(self, path: str) -> str | None:
        """Why a hand-edited file can't be committed. What can't be scanned isn't."""
        from memvault.memory import codec

        if not os.path.lexists(self.path / path):
            return None
        try:
            file = self.file(path)
            if not file.is_file() or file.stat().st_size > MAX_PICTURE_BYTES:
                return "it is not a file of up to 10 MB"
            text = "" if file.suffix.lower() in PICTURES else without_colours(files.read_text(file))
            codec.check_text(text)
            if is_memory_path(path):
                refuse_private(text)
                codec.parse(text, path)
        except (MemvaultError, OSError) as error:
            return str(error)
        findings = self.scanner().scan(text) or self.scanner().scan(path)
        return f"line {findings[0].line} holds a secret ({findings[0].rule}): remove it" if findings else None

    def _apply(self, change: Change, origin: str) -> None:
        after = {path: None if text is None else text.encode(errors="replace") for path, text in change.texts.items()}
        after |= change.pictures
        before = {path: file.read_bytes() if (file := self.file(path)).exists() else None for path in after}
        changed = [path for path in after if after[path] != before[path]]
        if not changed:
            return
        try:
            for path in changed:
                # A bulk import skips fsync, as it can be run again.
                self._put(path, after[path], durable=len(changed) < 100)
            self.commit(changed, self.scanner().redact(change.subject), origin, change.ids)
        except (OSError, GitError):
            for path in changed:
                if (self.file(path).read_bytes() if self.file(path).exists() else None) != before[path]:
                    self._put(path, before[path], durable=True)
            self.git.call("reset", "--quiet")
            raise

    def _put(self, path: str, content: bytes | None, *, durable: bool) -> None:
        if content is None:
            self.file(path).unlink(missing_ok=True)
        else:
            files.write_atomic(self.file(path), content, durable=durable)
