"""The small file that a project commits, so that a teammate's `init` can offer the team's remote."""

import tomllib
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.system import files
from memvault.team.address import (
    Address,
    check_branch,
    check_url,
    is_https_or_ssh,
    is_same_repository,
    without_credentials,
)

NAME = ".memvault.toml"
MAX_BYTES = 10_000

_COMMENT = "Where this project's team memory lives. `memvault init` offers to join it."


def read(root: Path) -> Address | None:
    """The remote that a checkout suggests. Raises InvalidInputError unless it is a plain https or ssh address."""
    path = root / NAME
    if path.is_symlink() or not path.is_file():
        return None
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES:,} bytes")
        keys = {key.lower(): value for key, value in tomllib.loads(files.read_text(path)).items()}
        url, branch = keys.get("remote"), keys.get("branch", "")
        if not isinstance(url, str) or not isinstance(branch, str):
            raise ValueError('it needs remote = "URL"')
        if not is_https_or_ssh(check_url(url)):
            raise ValueError("a project may suggest only an https or ssh remote")
        return Address(without_credentials(url.strip()), check_branch(branch.strip()) if branch.strip() else None)
    except (ValueError, InvalidInputError) as error:
        cause = str(error).rpartition(": give")[0] or str(error)
        raise InvalidInputError(f"{NAME} is ignored ({cause}): fix it, or run `memvault init --remote URL`") from None


def write(root: Path, address: Address) -> Path | None:
    """Point a checkout at a remote that teammates can reach. Gives the file if this changed it."""
    import tomlkit

    public = address._replace(url=without_credentials(address.url))
    if not is_https_or_ssh(public.url) or _holds(root, public):
        return None
    keys = {"remote": public.url} | ({"branch": public.branch} if public.branch else {})
    (root / NAME).unlink(missing_ok=True)  # it may be a link
    files.write_atomic(root / NAME, f"# {_COMMENT}\n{tomlkit.dumps(keys)}")
    return root / NAME


def _holds(root: Path, address: Address) -> bool:
    try:
        old = read(root)
    except InvalidInputError:
        return False
    return old is not None and is_same_repository(old.url, address.url) and old.branch == address.branch
