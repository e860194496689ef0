"""What a conversation's start does about remotes. Hooks import this, so it imports almost nothing."""

from pathlib import Path
from typing import TYPE_CHECKING

from memvault import files

if TYPE_CHECKING:
    from memvault.store import Store

_NOTICE = ".git/memvault-notice.json"


def fetch_in_background(store: "Store") -> None:
    """Have another process fetch, and merge what is clean. It never prompts and never pushes."""
    if any(map(_has_remote, store.paths.values())):
        project = [f"--project={store.name}"] if store.name else []
        files.spawn("fetch", *project, home=store.home, cwd=store.home)


def notice(store: "Store") -> str | None:
    """What the user should know about the last background fetch, if anything. It quotes nothing from a remote."""
    reasons = {scope: files.read_json(path / _NOTICE).get("reason") for scope, path in store.paths.items()}
    behind = [f"{scope} memory isn't up to date, as {reason}" for scope, reason in reasons.items() if reason]
    return f"memvault: {'; '.join(behind)}. Run `memvault sync`." if behind else None


def set_notice(vault: Path, reason: str | None) -> None:
    """Record why a vault needs a sync or, with None, that it needs none."""
    if reason:
        files.write_json(vault / _NOTICE, {"reason": reason}, durable=False)
    else:
        (vault / _NOTICE).unlink(missing_ok=True)


def _has_remote(vault: Path) -> bool:
    try:
        return b'[remote "' in (vault / ".git" / "config").read_bytes()
    except OSError:
        return False
