"""Links to files, lines and commits on the web site that hosts a git repository."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from memvault.errors import InvalidInputError
from memvault.memory.citations.making import line_range
from memvault.system.checkout import Checkout
from memvault.system.git import Git

_SCP_FORM = re.compile(r"(?:[^/]+@)?(?P<host>[^/:@]{2,}):(?!//)(?P<path>.+)")
_HOST = re.compile(r"\w[\w-]*(\.[\w-]+)*", re.ASCII)
_DOMAIN = re.compile(r".+\.[a-z]{2,}")
_PUBLIC_HOST = re.compile(r"(?:(?:alt)?ssh\.)?((?:github|gitlab|gitee)\.com|(?:bitbucket|codeberg)\.org)([-_][\w-]+)?")
_BRANCH_PAGE = re.compile(r"([^/]+/.+?)(?:/-)?/(?:tree|src/branch|src)/(.+)")
_ORIGIN = "refs/remotes/origin/"
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class _Routes(NamedTuple):
    file: str
    lines: str
    edit: str
    commit: str


_GITHUB = _Routes("blob/{ref}/{path}", "#L{0}-L{1}", "edit/{ref}/{path}", "commit/{ref}")
_GITLAB = _Routes("-/blob/{ref}/{path}", "#L{0}-{1}", "-/edit/{ref}/{path}", "-/commit/{ref}")
_GITEA = _Routes("src/{ref}/{path}", "#L{0}-L{1}", "_edit/{ref}/{path}", "commit/{ref}")
_BITBUCKET = _Routes("src/{ref}/{path}", "#lines-{0}:{1}", "src/{ref}/{path}?mode=edit", "commits/{ref}")
_GITEE = _GITHUB._replace(lines="#L{0}-{1}")
_BY_HOST_WORD = {
    "gitlab": _GITLAB,
    "bitbucket": _BITBUCKET,
    "codeberg": _GITEA,
    "gitea": _GITEA,
    "forgejo": _GITEA,
    "gitee": _GITEE,
}


class Forge(NamedTuple):
    """A repository's web address, which never holds the user name or token that its remote may have."""

    url: str
    branch: str
    routes: _Routes

    def file(self, path: str, commit: str = "", lines: str = "") -> str:
        """A file or folder as it was at `commit`, or as it is on the branch."""
        ref = commit if _COMMIT.fullmatch(commit) else self.branch
        anchor = self.routes.lines.format(*span) if (span := line_range(lines)) else ""
        return self._link(self.routes.file, ref, path) + anchor

    def linked(self, href: str) -> str:
        """The file that a Markdown link such as `/src/app.py#L3` names, from the repository's root."""
        path, _, anchor = href.partition("#")
        file = self.file(unquote(path.partition("?")[0]), lines=anchor)
        return f"{file}#{quote(unquote(anchor))}" if anchor and "#" not in file else file

    def edit(self, path: str) -> str:
        """The forge's editor, open on a file. It needs a branch, so without one this is the file's page."""
        return self.file(path) if self.branch == "HEAD" else self._link(self.routes.edit, self.branch, path)

    def commit(self, commit: str) -> str:
        """A commit's page."""
        return self._link(self.routes.commit, commit, "")

    def _link(self, route: str, ref: str, path: str) -> str:
        inside = "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
        return f"{self.url}/{route.format(ref=quote(ref), path=quote(inside))}"


def forge_of_code(url: str, checkout: Checkout | None) -> Forge | None:
    """The forge of the project's code: the one at `url`, or else that of the checkout's `origin`."""
    if not url:
        return _forge_of_origin(Git(checkout.root), "HEAD") if checkout else None
    if forge := forge_of(url):
        return forge
    raise InvalidInputError("the code URL isn't a repository's address: write it as https://HOST/OWNER/NAME")


def forge_of_vault(git: Git) -> Forge | None:
    """The forge of a vault's `origin`, on the branch that the vault follows, or that a detached checkout is on."""
    if own := git.run("branch", "--show-current", check=False):
        followed = git.run("config", "--get", f"branch.{own}.merge", check=False).removeprefix("refs/heads/")
        return _forge_of_origin(git, followed or own)
    listed = git.run("for-each-ref", "--contains=HEAD", "--format=%(symref) %(refname)", _ORIGIN, check=False)
    names = [line.split()[0].removeprefix(_ORIGIN) for line in sorted(listed.splitlines(), reverse=True)]
    return _forge_of_origin(git, min(names, key=lambda name: name not in ("main", "master"), default="HEAD"))


def forge_of(remote: str, branch: str = "HEAD") -> Forge | None:
    """The forge behind a remote or a branch's web page. A local path has none. Unknown hosts get GitHub's routes."""
    remote = remote.strip()
    if short := _SCP_FORM.fullmatch(remote):
        remote = f"ssh://{short['host']}/{short['path']}"
    try:
        parts = urlsplit(remote)
        port = parts.port
    except ValueError:
        return None
    host = parts.hostname or ""
    path = parts.path.strip("/").removesuffix(".git")
    if parts.scheme not in ("http", "https", "ssh", "git") or not _HOST.fullmatch(host) or not path or "@" in path:
        return None
    on_the_web = parts.scheme.startswith("http")
    if on_the_web and (page := _BRANCH_PAGE.fullmatch(path)) and not parts.path.endswith(".git"):
        path, branch = page[1], unquote(page[2])
    if not on_the_web and not (host := _web_host(host)):
        return None
    origin = f"{parts.scheme if on_the_web else 'https'}://{host}{f':{port}' if port and on_the_web else ''}"
    routes = next((routes for word, routes in _BY_HOST_WORD.items() if word in host), _GITHUB)
    return Forge(f"{origin}/{quote(path, safe='/%~')}", branch, routes)


def _forge_of_origin(git: Git, branch: str) -> Forge | None:
    """`origin` may be a short name that git's `insteadOf` expands."""
    remote = git.run("config", "--get", "remote.origin.url", check=False)
    return forge_of(remote, branch) or forge_of(git.run("remote", "get-url", "origin", check=False), branch)


def _web_host(ssh_host: str) -> str:
    """The web site of a host in an ssh remote, which may be an alias. Empty if that can't be told."""
    real = _real_host(ssh_host)
    if public := _PUBLIC_HOST.fullmatch(real) or _PUBLIC_HOST.fullmatch(ssh_host):
        return public[1]
    return next((name for name in (ssh_host, real) if _DOMAIN.fullmatch(name) and _HOST.fullmatch(name)), "")


def _real_host(alias: str) -> str:
    """The `HostName` in the user's ssh configuration. `ssh -G` prints that, and connects to nothing."""
    config = Path.home() / ".ssh" / "config"
    with suppress(OSError, subprocess.SubprocessError):
        if config.is_file():
            command = ["ssh", "-G", "-F", str(config), "-o", "CanonicalizeHostname=no", "--", alias]
            settings = subprocess.run(command, capture_output=True, text=True, timeout=5, check=True).stdout
            return settings.partition("\nhostname ")[2].partition("\n")[0]
    return alias
