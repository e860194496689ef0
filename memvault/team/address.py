"""URLs and branch names from people and from projects, checked so that git can only take them as data."""

import re
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.text import printable

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/]*)")
_SCP = re.compile(r"([^/\\:]{2,}):(?!//)(.+)")  # one letter before the colon is a Windows drive
_SCHEMES = ("https", "ssh", "http", "git", "file")
_WEB_USER = re.compile(r"(?i)\b((?:https?|git)://)[^/\s]*@")
_PASSWORD = re.compile(r"(://[^/\s:]*):[^/\s]*@")
_QUERY = re.compile(r"(?i)(\bhttps?://[^\s?#]*)[?#][^\s']*")
_BAD_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/+]|(^|/)\.|\.lock(/|$)|[/.]$|^(@|HEAD|)$|^refs/")


class Address(NamedTuple):
    """A repository and, if it isn't the default one, a branch."""

    url: str
    branch: str | None = None

    def __str__(self) -> str:
        return without_credentials(self.url) + (f" (branch {self.branch})" if self.branch else "")


def check_url(url: str) -> str:
    """The URL to give git. A path is made absolute, since git runs in the vault."""
    url = url.strip()
    scheme, scp = _SCHEME.match(url), _SCP.fullmatch(url)
    host = scheme[2] if scheme else scp[1] if scp else ""
    is_helper = re.match(r"[\w+.-]*::", url) or (scheme and scheme[1] not in _SCHEMES)
    is_option = "-" in (url[:1], host[:1], host.rpartition("@")[2][:1]) or (scp and scp[2].startswith("-"))
    if not url or not url.isprintable() or is_helper or is_option or re.search(r"\s", host):
        shown = printable(without_credentials(url))[:200]
        raise InvalidInputError(f"{shown!r} can't be a remote: give an https or ssh URL, or a path")
    return url if scheme or scp else str(Path(url).expanduser().resolve())


def check_branch(name: str) -> str:
    """A branch name that git accepts and can't mistake for anything else."""
    if _BAD_BRANCH.search(name) or not name.isprintable():
        raise InvalidInputError(f"{printable(name)[:200]!r} can't name a branch: use letters, digits and - _ / only")
    return name


def is_https_or_ssh(url: str) -> bool:
    """Whether a checked URL is of a kind that a project may suggest."""
    scheme = _SCHEME.match(url)
    return scheme[1] in ("https", "ssh") if scheme else _SCP.fullmatch(url) is not None


def without_credentials(text: str) -> str:
    """A URL, or a message that quotes URLs, without passwords and tokens. An ssh user name stays."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1@", _WEB_USER.sub(r"\1", text)))


def is_same_repository(one: str, other: str) -> bool:
    """Whether two URLs differ only in transport, user, port, case or a closing `.git`."""
    return _bare(one) == _bare(other)


def _bare(url: str) -> str:
    if scp := _SCP.fullmatch(url):
        url = f"ssh://{scp[1]}/{scp[2].lstrip('/')}"
    if scheme := _SCHEME.match(url):
        url = scheme[2].rpartition("@")[2].partition(":")[0] + url[scheme.end() :]
    return url.rstrip("/").removesuffix(".git").rstrip("/").lower()
