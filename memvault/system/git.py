"""The one way to run git."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.errors import GitError, InvalidInputError

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# Set by git for its hooks. Inherited, they would aim our commands at that other repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"),
    *("GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_WITHOUT_USER_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
# git reads the user's ignore and attributes files even without a setting. The vault's own config may set the rest.
_VAULT_SETTINGS = (
    *(f"core.excludesFile={os.devnull}", f"core.attributesFile={os.devnull}", "core.longPaths=true"),
    *("log.follow=false", "core.logAllRefUpdates=true", "maintenance.auto=false"),
)
# `git log` without the two user settings that would change its output.
PLAIN_LOG = ("-c", "log.follow=false", "-c", "log.showSignature=false", "log")
_SCRATCH = "memvault-scratch-"


class Git:
    """git in the repository whose top folder is `folder`, and never in one that encloses it.

    Paths are literal, never patterns. Commands run directly, since importing GitPython takes longer than a commit.
    """

    keeps_cache = False  # whether what each commit changed may be remembered in `.git`

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        """The environment for git, or for a tool that runs it."""
        kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        ours = {
            "GIT_CEILING_DIRECTORIES": str(self.folder.resolve().parent),
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_FLUSH": "0",  # or a log makes a system call for each commit
            "LANGUAGE": "en",
        }
        return {**kept, **ours, **(extra or {})}

    def call(
        self,
        *arguments: str,
        stdin: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> "CompletedProcess[bytes]":
        """Run a command and give its status and bytes, whether or not it succeeded."""
        import subprocess

        try:
            return subprocess.run(
                ["git", "-C", str(self.folder), "-c", "core.quotePath=false", *arguments],
                input=os.fsencode(stdin) if isinstance(stdin, str) else stdin,
                env=self.environment(env),
                capture_output=True,
                timeout=timeout,
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not installed or not on PATH: install it and try again") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git took more than {timeout:g} seconds in {self.folder}: try again") from None

    def run(
        self,
        *arguments: str,
        stdin: str | bytes = b"",
        check: bool = True,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> str:
        """A command's output without its last newline. A failure raises GitError, or gives "" if not `check`."""
        done = self.call(*arguments, stdin=stdin, env=env, timeout=timeout)
        if done.returncode == 0:
            return done.stdout.decode(errors="surrogateescape").removesuffix("\n")
        if not check:
            return ""
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        lines = said.splitlines() or [_status_in_words(done.returncode)]
        reason = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
        raise GitError(f"git failed in {self.folder} ({reason}): fix that and try again")

    def names(self, *arguments: str, check: bool = True, timeout: float | None = None) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        return [name for name in self.run(*arguments, check=check, timeout=timeout).split("\0") if name]

    def commit_at(self, name: str) -> str:
        """The hash of the commit that a branch, tag or other revision names; empty if it names none."""
        return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False)

    def refs(self, *arguments: str) -> dict[str, str]:
        """The hash of each ref that `git for-each-ref` lists for these patterns and options, by its full name."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname)", *arguments)
        return dict(line.split(" ") for line in listing.split("\n") if line)

    def settings(self) -> dict[str, str]:
        """The repository's own configuration."""
        pairs = (entry.partition("\n") for entry in self.names("config", "--local", "--list", "-z"))
        return {key: value for key, _, value in pairs}

    def configure(self, key: str, value: str) -> None:
        """Set a key of the repository's own configuration."""
        self.run("config", "--local", "--replace-all", "--", key, value)

    @property
    def is_shallow(self) -> bool:
        """Whether the clone lacks the start of its history."""
        return self.run("rev-parse", "--is-shallow-repository", check=False) == "true"

    def merge_base(self, *commits: str) -> str:
        """The latest commit that the first shares with any of the others; empty if they are unrelated."""
        return self.run("merge-base", *commits, check=False)

    def contains(self, commit: str, ancestor: str) -> bool:
        """Whether a commit is another, or builds on it."""
        return commit == ancestor or self.call("merge-base", "--is-ancestor", ancestor, commit).returncode == 0

    def independent(self, commits: Sequence[str]) -> list[str]:
        """These commits in their order, without those that another of them builds on."""
        distinct = list(dict.fromkeys(commits))
        if len(distinct) < 2:
            return distinct
        tips = self.run("merge-base", "--independent", *distinct).split()
        return [commit for commit in distinct if commit in tips]

    def uncommitted(self, *options: str, check: bool = True, timeout: float | None = None) -> dict[str, str]:
        """Each file that differs from the last commit, with the two letters that `git status` gives it."""
        arguments = ("status", "--porcelain", "-z", "--no-renames", *(options or ["--untracked-files=all"]))
        lines = self.names("-c", "core.fsmonitor=false", *arguments, check=check, timeout=timeout)
        return {line[3:]: line[:2] for line in reversed(lines)}


class VaultGit(Git):
    """git without the user's settings, so that every clone of a vault behaves alike.

    `as_user` has them, for the few things that need them: the network, the user's name, and their hooks.
    """

    keeps_cache = True

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.as_user = Git(folder)
        self._settings = list(_VAULT_SETTINGS)

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        """The environment for git, or for a tool that runs it."""
        return super().environment({**_WITHOUT_USER_SETTINGS, **(extra or {})})

    def call(self, *arguments: str, **options: Any) -> "CompletedProcess[bytes]":
        """Run a command and give its status and bytes, whether or not it succeeded."""
        done = super().call(*(word for setting in self._settings for word in ("-c", setting)), *arguments, **options)
        if done.returncode and b"safe.directory" in done.stderr and self._trust_as_the_user_does():
            return self.call(*arguments, **options)
        return done

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the vault's file system, outside its work tree."""
        import tempfile

        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=self.folder / ".git") as folder:
            yield Path(folder)

    def clear_scratch(self) -> None:
        """Delete the temporary folders that killed processes left. The caller holds the vault's lock."""
        import shutil

        for folder in (self.folder / ".git").glob(f"{_SCRATCH}*"):
            shutil.rmtree(folder, ignore_errors=True)

    def require_whole_history(self) -> None:
        """Refuse a shallow clone."""
        if self.is_shallow:
            raise InvalidInputError(f"{self.folder} has only part of its history: run `git fetch --unshallow` there")

    def _trust_as_the_user_does(self) -> bool:
        """Take over `safe.directory`, which a folder mounted in a container needs. Says whether that added any."""
        folders = self.as_user.names("config", "-z", "--get-all", "safe.directory", check=False)
        added = [setting for folder in folders if (setting := f"safe.directory={folder}") not in self._settings]
        self._settings += added
        return bool(added)


def _status_in_words(status: int) -> str:
    import signal

    return (signal.strsignal(-status) if status < 0 else None) or f"status {status}"
