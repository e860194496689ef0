"""Links to files, lines and commits on the web site that hosts a git repository."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

_SCP_FORM = re.compile(r"(?:[^/]+@)?(?P<host>[^/:@]{2,}):(?!//)(?P<path>.+)")
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_LINES = re.compile(r"(\d+)(?:-(\d+))?")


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
        span = _LINES.fullmatch(lines)
        anchor = self.routes.lines.format(span[1], span[2] or span[1]) if span else ""
        return self._link(self.routes.file, ref, path) + anchor

    def edit(self, path: str) -> str:
        """The forge's editor, open on a file."""
        return self._link(self.routes.edit, self.branch, path)

    def commit(self, commit: str) -> str:
        """A commit's page."""
        return self._link(self.routes.commit, commit, "")

    def _link(self, route: str, ref: str, path: str) -> str:
        inside = "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
        return f"{self.url}/{route.format(ref=quote(ref), path=quote(inside))}"


def forge_of(remote: str, branch: str = "HEAD") -> Forge | None:
    """The forge behind an https or ssh remote. A local path has none. Unknown hosts get GitHub's routes."""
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
    origin = f"{parts.scheme if on_the_web else 'https'}://{host}{f':{port}' if port and on_the_web else ''}"
    routes = next((routes for word, routes in _BY_HOST_WORD.items() if word in host), _GITHUB)
    return Forge(f"{origin}/{quote(path, safe='/%~')}", branch, routes)
