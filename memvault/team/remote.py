"""A vault's remote. Every network call of memvault's git is made here, and none under the vault's lock."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from memvault.errors import GitError, InvalidInputError
from memvault.git import Git
from memvault.history.commits import commit_at
from memvault.team.address import Address, check_branch, without_credentials
from memvault.team.objects import scratch_folder
from memvault.text import one_line, printable

if TYPE_CHECKING:
    from subprocess import CompletedProcess

    from memvault.vault import Vault

UNATTENDED_SECONDS = 120

_SAFETY = ("-c", "protocol.ext.allow=never", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # set but empty, it also hides core.askPass and SSH_ASKPASS
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_NOISE = re.compile(r"hint:|To |Done$|error: failed to push|Please make sure|and the repository exists|remote:$")


class RemoteError(GitError):
    """The remote couldn't be reached, or refused. The vault is as usable as before."""


class Remote(NamedTuple):
    """The branch that a vault follows. `url` may hold credentials: show `label` instead."""

    git: Git
    name: str
    url: str
    branch: str

    @classmethod
    def of(cls, vault: "Vault") -> "Remote | None":
        """The vault's upstream as git knows it, whether memvault or a person set it; None without one."""
        if not (vault.path / ".git").is_dir():
            return None
        settings = local_settings(vault.git)
        current = vault.git.run("symbolic-ref", "--short", "-q", "HEAD", check=False) or "main"
        name = settings.get(f"branch.{current}.remote", "origin")
        branch = settings.get(f"branch.{current}.merge", current).removeprefix("refs/heads/")
        url = settings.get(f"remote.{name}.url")
        return cls(vault.git, name, url, check_branch(branch)) if url else None

    @property
    def label(self) -> str:
        """The URL without credentials."""
        return printable(without_credentials(self.url))

    @property
    def tracking_ref(self) -> str:
        """Where the last fetched commit is recorded."""
        return f"refs/remotes/{self.name}/{self.branch}"

    def tip(self) -> str | None:
        """The remote's commit when it was last seen; None if it had none."""
        return commit_at(self.git, self.tracking_ref) or None

    def published(self) -> list[str]:
        """The commits known to be on the remote, on this branch or on one pushed for a pull request."""
        return self.git.run("for-each-ref", "--format=%(objectname)", f"refs/remotes/{self.name}/").split()

    def forget_branches(self, keep: str | None = None) -> None:
        """Drop the record of what the remote holds, except for the ref `keep`."""
        refs = self.git.run("for-each-ref", "--format=%(refname)", f"refs/remotes/{self.name}/").split()
        self.git.run(
            "update-ref", "--no-deref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in refs if ref != keep)
        )

    def reach(self) -> None:
        """Raise RemoteError unless the remote answers without a prompt."""
        _check_reached(_call(self.git, "ls-remote", "--", self.name, "HEAD", unattended=True), self.label)

    def fetch(self, *, unattended: bool = False) -> str | None:
        """Fetch the branch and give its commit; None if the remote doesn't have the branch."""
        return fetch_branch(self.git, self.name, self.branch, self.tracking_ref, self.label, unattended=unattended)

    def push(self, commit: str, *, branch: str | None = None, replacing: str | None = None) -> None:
        """Put a commit on the remote's branch, or on another. Only with `replacing` is history overwritten."""
        branch = check_branch(branch or self.branch)
        options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
        options += [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        done = _call(self.git, "push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")
        if done.returncode and b"[remote rejected]" in done.stdout:
            advice = "if the branch is protected, run `memvault sync --branch` and open a pull request"
            raise RemoteError(f"{self.label} refused the push ({_reason(done)}): {advice}")
        if done.returncode:
            raise RemoteError(f"can't push to {self.label} ({_reason(done)}): fix that and run `memvault sync`")
        self.git.run("update-ref", f"refs/remotes/{self.name}/{branch}", commit)


def local_settings(git: Git) -> dict[str, str]:
    """The repository's own git settings."""
    pairs = (entry.partition("\n") for entry in git.names("config", "--local", "--list", "-z"))
    return {key: value for key, _, value in pairs}


def fetch_branch(git: Git, source: str, branch: str, ref: str, label: str, *, unattended: bool = False) -> str | None:
    """Fetch one branch, and nothing else, into `ref`."""
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
    for _ in range(3):
        done = _call(git, "fetch", *options, "--", source, f"+refs/heads/{branch}:{ref}", unattended=unattended)
        if b"cannot lock ref" not in done.stderr:  # the background fetch may be running too
            break
    if b"couldn't find remote ref" in done.stderr:
        git.run("update-ref", "-d", ref)
        return None
    _check_reached(done, label)
    return commit_at(git, ref)


def find_branch(git: Git, address: Address) -> tuple[str, str | None]:
    """The branch that an address means, and its commit if it exists."""
    done = _call(git, "ls-remote", "--symref", "--", address.url, "HEAD", "refs/heads/*")
    _check_reached(done, str(address))
    listing = done.stdout.decode(errors="replace")
    branches = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    branch = address.branch or (default and default[1]) or _likely(branches) or _unborn_branch(git, address.url)
    return check_branch(branch), branches.get(branch)


def _likely(branches: dict[str, str]) -> str | None:
    """The branch to use when the remote's default one was never made."""
    usual = sorted(branches.keys() & {"main", "master"})
    if len(branches) > 1 and not usual:
        raise InvalidInputError("the remote has several branches and no default one: choose one with --branch")
    return next(iter(usual or branches), None)


def _unborn_branch(git: Git, url: str) -> str:
    """An empty repository's default branch, which only a clone learns. On any other, clones would look empty."""
    with scratch_folder(git) as folder:
        _call(git, "-c", "init.defaultBranch=main", "clone", "--quiet", "--bare", "--template=", "--", url, str(folder))
        return git.run(f"--git-dir={folder}", "symbolic-ref", "--short", "HEAD", check=False) or "main"


def _call(git: Git, *arguments: str, unattended: bool = False) -> "CompletedProcess[bytes]":
    git = Git(git.folder)  # with the user's credentials, proxies and hooks
    if not unattended:
        return git.call(*_SAFETY, *arguments)
    env = dict(_NO_PROMPTS)
    if not ({"GIT_SSH", "GIT_SSH_COMMAND"} & os.environ.keys() or git.run("config", "core.sshCommand", check=False)):
        env["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes -o ConnectTimeout=20"
    return git.call(*_SAFETY, "-c", "credential.interactive=false", *arguments, env=env, timeout=UNATTENDED_SECONDS)


def _check_reached(done: "CompletedProcess[bytes]", label: str) -> None:
    if done.returncode:
        raise RemoteError(f"can't reach {label} ({_reason(done)}): check the URL, the network and your access")


def _reason(done: "CompletedProcess[bytes]") -> str:
    lines = [line.strip() for line in (done.stderr + done.stdout).decode(errors="replace").splitlines()]
    said = [re.sub(r"^(fatal|error|remote): *|^!\t.*\t", "", line) for line in lines if line and not _NOISE.match(line)]
    return one_line(printable(without_credentials("; ".join(said))), 400) or "git gave no reason"
