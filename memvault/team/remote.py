"""A vault's remote. Every network call of memvault's git is made here, and none under the vault's lock."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from memvault.errors import GitError, InvalidInputError
from memvault.system.git import Git
from memvault.team.address import Address, check_branch, without_credentials
from memvault.team.objects import scratch_folder
from memvault.text import one_line, printable
from memvault.vault.guard.checks import CHECKED
from memvault.vault.history.commits import commit_at
from memvault.vault.repository import WORKFLOW, Vault

if TYPE_CHECKING:
    from subprocess import CompletedProcess

UNATTENDED_SECONDS = 120
CANDIDATE = "refs/memvault/candidate"  # holds what is fetched only to be looked at

_SAFETY = (
    *("-c", "protocol.ext.allow=never", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"),
    *("-c", "core.logAllRefUpdates=true"),  # by which a forced push is noticed
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # set but empty, it also hides core.askPass and SSH_ASKPASS
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_NOISE = re.compile(r"hint:|To |Done$|error: failed to push|Please make sure|and the repository exists|remote:$")


class RemoteError(GitError):
    """The remote couldn't be reached, or refused. The vault is as usable as before."""


class RemoteBranches(NamedTuple):
    """The commit of each branch on a remote, and the name of its default one."""

    tips: dict[str, str]
    default: str | None

    def usual(self) -> str | None:
        """The default branch or, if that was never made, the one to use instead; None in an empty repository."""
        usual = sorted(self.tips.keys() & {"main", "master"})
        if not self.default and len(self.tips) > 1 and not usual:
            raise InvalidInputError(
                "the remote has several branches and no default one: choose with `memvault init --remote URL --branch`"
            )
        return self.default or next(iter(usual or self.tips), None)


class Remote(NamedTuple):
    """The branch that a vault follows. `url` may hold credentials: show `label` instead."""

    git: Git
    name: str
    url: str
    branch: str
    unattended: bool = False  # never prompt

    @classmethod
    def of(cls, vault: Vault) -> "Remote | None":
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

    def branches(self) -> RemoteBranches:
        """Ask the remote which branches it has."""
        return list_branches(self.git, self.name, self.label, unattended=self.unattended)

    def fetch(self) -> str | None:
        """Fetch the branch with all its history, and give its commit; None if the remote doesn't have the branch."""
        return fetch_branch(self.git, self.name, self.branch, self.tracking_ref, self.label, unattended=self.unattended)

    def peek(self, branch: str) -> str | None:
        """Fetch a branch without recording it as seen, and give its commit."""
        commit = fetch_branch(self.git, self.name, branch, CANDIDATE, self.label, unattended=self.unattended)
        self.git.run("update-ref", "-d", CANDIDATE)
        return commit

    def record(self, branch: str, commit: str | None) -> None:
        """Note where a branch of the remote is, or that it is gone."""
        ref = f"refs/remotes/{self.name}/{branch}"
        self.git.run("update-ref", "--no-deref", *((ref, commit) if commit else ("-d", ref)))

    def push(self, commit: str, *, branch: str | None = None, replacing: str | None = None) -> None:
        """Put a commit that was checked on the remote's branch, or on another. Only `replacing` overwrites history."""
        branch = check_branch(branch or self.branch)
        options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"]
        options += [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        arguments = ("push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")
        done = _call(self.git, *arguments, unattended=self.unattended, env={CHECKED: commit})
        if done.returncode and b"[remote rejected]" in done.stdout:
            advice = "if the branch is protected, run `memvault sync --branch` and open a pull request"
            if b"`workflow` scope" in done.stdout:
                advice = f"give your token that scope, or delete {self.git.folder / WORKFLOW} and sync again"
            raise RemoteError(f"{self.label} refused the push ({_reason(done)}): {advice}")
        if done.returncode:
            raise RemoteError(f"can't push to {self.label} ({_reason(done)}): fix that and run `memvault sync`")
        self.record(branch, commit)


def local_settings(git: Git) -> dict[str, str]:
    """The repository's own git settings."""
    pairs = (entry.partition("\n") for entry in git.names("config", "--local", "--list", "-z"))
    return {key: value for key, _, value in pairs}


def fetch_branch(git: Git, source: str, branch: str, ref: str, label: str, *, unattended: bool = False) -> str | None:
    """Fetch one branch, and nothing else, into `ref`."""
    options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--refmap="]
    options += ["--no-prune", *(["--unshallow"] if is_shallow(git) else [])]
    for _ in range(3):
        done = _call(git, "fetch", *options, "--", source, f"+refs/heads/{branch}:{ref}", unattended=unattended)
        if b"cannot lock ref" not in done.stderr:  # the background fetch may be running too
            break
    if b"couldn't find remote ref" in done.stderr:
        return None
    _check_reached(done, label)
    return commit_at(git, ref)


def is_shallow(git: Git) -> bool:
    """Whether a clone lacks the start of its history."""
    return (git.folder / ".git" / "shallow").exists()


def list_branches(git: Git, source: str, label: str, *, unattended: bool = False) -> RemoteBranches:
    """The branches at a URL or a named remote."""
    done = _call(git, "ls-remote", "--symref", "--", source, "HEAD", "refs/heads/*", unattended=unattended)
    _check_reached(done, label)
    listing = done.stdout.decode(errors="replace")
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    tips = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}
    return RemoteBranches(tips, default[1] if default else None)


def find_branch(git: Git, address: Address) -> tuple[str, str | None]:
    """The branch that an address means, and its commit if it exists."""
    branches = list_branches(git, address.url, str(address))
    branch = address.branch or branches.usual() or _unborn_branch(git, address.url)
    return check_branch(branch), branches.tips.get(branch)


def _unborn_branch(git: Git, url: str) -> str:
    """An empty repository's default branch, which only a clone learns. On any other, clones would look empty."""
    with scratch_folder(git) as folder:
        _call(git, "-c", "init.defaultBranch=main", "clone", "--quiet", "--bare", "--template=", "--", url, str(folder))
        return git.run(f"--git-dir={folder}", "symbolic-ref", "--short", "HEAD", check=False) or "main"


def _call(
    git: Git, *arguments: str, unattended: bool = False, env: Mapping[str, str] | None = None
) -> "CompletedProcess[bytes]":
    git = Git(git.folder)  # with the user's credentials, proxies and hooks
    if not unattended:
        return git.call(*_SAFETY, *arguments, env=env)
    env = {**(env or {}), **_NO_PROMPTS}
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
