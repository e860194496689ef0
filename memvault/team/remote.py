"""A vault's remote. Every network call of memvault's git is made here, and none under the vault's lock."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from memvault.errors import GitError, InvalidInputError
from memvault.team.address import check_branch, without_credentials
from memvault.text import one_line, printable
from memvault.vault.guard.hooks import CHECKED
from memvault.vault.layout import WORKFLOW
from memvault.vault.repository import Vault

if TYPE_CHECKING:
    from subprocess import CompletedProcess

_UNATTENDED_SECONDS = 120
_CANDIDATE = "refs/memvault/candidate"  # holds what is fetched only to be looked at
_SAFETY = (
    *("-c", "protocol.ext.allow=never", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"),
    *("-c", "core.logAllRefUpdates=true"),  # a forced push is noticed in the tracking ref's log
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


class Remote(NamedTuple):
    """The branch that a vault follows. `url` may hold credentials: show `label` instead."""

    vault: Vault
    url: str
    name: str = ""  # in the vault's git settings; empty for a URL that is only being looked at
    branch: str = ""
    unattended: bool = False  # never prompt

    @classmethod
    def of(cls, vault: Vault) -> "Remote | None":
        """The vault's upstream as git knows it, whether memvault or a person set it; None without one."""
        if not (vault.path / ".git").is_dir():
            return None
        settings = vault.git.settings()
        if not any(key.startswith("remote.") for key in settings):
            return None
        current = vault.git.run("symbolic-ref", "--short", "-q", "HEAD", check=False) or "main"
        name = settings.get(f"branch.{current}.remote", "origin")
        branch = settings.get(f"branch.{current}.merge", current).removeprefix("refs/heads/")
        url = settings.get(f"remote.{name}.url")
        return cls(vault, url, name, check_branch(branch)) if url else None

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
        return self.vault.git.commit_at(self.tracking_ref) or None

    def known(self, *filters: str) -> dict[str, str]:
        """The commit of each of the remote's branches when it was last seen. `filters` are `git for-each-ref`'s."""
        prefix = f"refs/remotes/{self.name}/"
        return {ref.removeprefix(prefix): commit for ref, commit in self.vault.git.refs(*filters, prefix).items()}

    def record(self, branch: str, commit: str | None) -> None:
        """Note where a branch of the remote is, or that it is gone."""
        ref = f"refs/remotes/{self.name}/{branch}"
        self.vault.git.run("update-ref", "--no-deref", *((ref, commit) if commit else ("-d", ref)))

    def forget_branches(self, keep: str = "") -> None:
        """Drop the record of the remote's branches, except for one to `keep`."""
        commands = (f"delete refs/remotes/{self.name}/{branch}\n" for branch in self.known() if branch != keep)
        self.vault.git.run("update-ref", "--no-deref", "--stdin", stdin="".join(commands))

    def reach(self) -> None:
        """Raise RemoteError unless the remote answers without a prompt."""
        self._replace(unattended=True).branches()

    def branches(self) -> RemoteBranches:
        """Ask the remote which branches it has."""
        done = self._call("ls-remote", "--symref", "--", self.name or self.url, "HEAD", "refs/heads/*")
        self._check_reached(done)
        listing = done.stdout.decode(errors="replace")
        default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
        tips = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}
        return RemoteBranches(tips, default[1] if default else None)

    def usual_branch(self, branches: RemoteBranches) -> str:
        """The branch to follow where none is named: the default one or, if that was never made, the likeliest."""
        if branches.default:
            return check_branch(branches.default)
        if not branches.tips:  # only a clone learns an empty repository's default, and clones of any other look empty
            with self.vault.git.scratch() as folder:
                options = ("--quiet", "--bare", "--template=")
                self._call("-c", "init.defaultBranch=main", "clone", *options, "--", self.url, str(folder))
                unborn = self.vault.git.run(f"--git-dir={folder}", "symbolic-ref", "--short", "HEAD", check=False)
            return check_branch(unborn or "main")
        usual = sorted(branches.tips.keys() & {"main", "master"})
        if not usual and len(branches.tips) > 1:
            raise InvalidInputError(
                "the remote has several branches and no default one: choose with `memvault init --remote URL --branch`"
            )
        return check_branch(min(usual or branches.tips))

    def fetch(self) -> str | None:
        """Fetch the branch with all its history, and give its commit; None if the remote doesn't have the branch."""
        return self._fetch(self.branch, self.tracking_ref)

    def peek(self, branch: str) -> str | None:
        """Fetch a branch without recording it as seen, and give its commit."""
        commit = self._fetch(branch, _CANDIDATE)
        self.vault.git.run("update-ref", "-d", _CANDIDATE)
        return commit

    def push(self, commit: str, *, branch: str | None = None, replacing: str | None = None) -> None:
        """Put a commit that was checked on the remote's branch, or on another. Only `replacing` overwrites history."""
        branch = check_branch(branch or self.branch)
        options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"]
        options += [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        done = self._call("push", *options, "--", self.name, f"{commit}:refs/heads/{branch}", env={CHECKED: commit})
        if done.returncode and b"[remote rejected]" in done.stdout:
            advice = "if the branch is protected, run `memvault sync --branch` and open a pull request"
            if b"`workflow` scope" in done.stdout:
                advice = f"give your token that scope, or delete {self.vault.path / WORKFLOW} and sync again"
            raise RemoteError(f"{self.label} refused the push ({_reason(done)}): {advice}")
        if done.returncode:
            raise RemoteError(f"can't push to {self.label} ({_reason(done)}): fix that and run `memvault sync`")
        self.record(branch, commit)

    def _fetch(self, branch: str, ref: str) -> str | None:
        """Fetch one branch, and nothing else, into `ref`."""
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"]
        options += ["--refmap=", "--no-prune", *(["--unshallow"] if self.vault.git.is_shallow else [])]
        for _ in range(3):
            done = self._call("fetch", *options, "--", self.name or self.url, f"+refs/heads/{branch}:{ref}")
            if b"cannot lock ref" not in done.stderr:  # the background fetch may be running too
                break
        if b"couldn't find remote ref" in done.stderr:
            return None
        self._check_reached(done)
        return self.vault.git.commit_at(ref)

    def _call(self, *arguments: str, env: Mapping[str, str] | None = None) -> "CompletedProcess[bytes]":
        git = self.vault.git.as_user  # with the user's credentials, proxies and hooks
        if not self.unattended:
            return git.call(*_SAFETY, *arguments, env=env)
        env = {**(env or {}), **_NO_PROMPTS}
        has_own_ssh = {"GIT_SSH", "GIT_SSH_COMMAND"} & os.environ.keys()
        if not has_own_ssh and not git.run("config", "core.sshCommand", check=False):
            env["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes -o ConnectTimeout=20"
        options = (*_SAFETY, "-c", "credential.interactive=false")
        return git.call(*options, *arguments, env=env, timeout=_UNATTENDED_SECONDS)

    def _check_reached(self, done: "CompletedProcess[bytes]") -> None:
        if done.returncode:
            raise RemoteError(f"can't reach {self.label} ({_reason(done)}): check the URL, the network and your access")


def _reason(done: "CompletedProcess[bytes]") -> str:
    lines = [line.strip() for line in (done.stderr + done.stdout).decode(errors="replace").splitlines()]
    said = [re.sub(r"^(fatal|error|remote): *|^!\t.*\t", "", line) for line in lines if line and not _NOISE.match(line)]
    return one_line(printable(without_credentials("; ".join(said))), 400) or "git gave no reason"
