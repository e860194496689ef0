"""What a conversation's start does and says about the team. Hooks import this, so it imports almost nothing."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memvault.system import files

if TYPE_CHECKING:
    from memvault.memory.record import Memory
    from memvault.vault.store import Store

PURGING = ".git/memvault-purging.json"  # there from the start of a purge's rewrite to the end of its clean-up

_NOTICE = ".git/memvault-notice.json"
_ARRIVALS = ".git/memvault-arrivals.json"


class News(NamedTuple):
    """What teammates added since the user was last told, and how much waits for them."""

    added: list["Memory"]
    to_review: int
    disputes: int


def fetch_in_background(store: "Store") -> None:
    """Have another process fetch, and merge what is clean. It never prompts, and never pushes the team vault."""
    if any(map(_has_remote, store.paths.values())):
        project = [f"--project={store.name}"] if store.name else []
        files.spawn("fetch", *project, home=store.home, cwd=store.home)


def news(store: "Store") -> News:
    """The news for the user. Each addition is given once."""
    from memvault.team.pending import unreviewed

    if store.record is None:
        return News([], 0, 0)
    file = store.paths["team"] / _ARRIVALS
    ids = files.read_json(file).get("ids", ())
    file.unlink(missing_ok=True)
    added = [memory for memory in store.catalogue.with_ids(ids) if memory.status == "active"]
    disputes = 0
    if store.catalogue.targets("disputes"):
        from memvault.team.conflicts import between_memories

        disputes = sum(len(between_memories(store, scope)) for scope in store.vaults)
    return News(added, len(unreviewed(store)), disputes)


def add_arrivals(vault: Path, ids: Iterable[str]) -> None:
    """Record teammates' memories that were merged unseen, for `news`."""
    if known := dict.fromkeys((*files.read_json(vault / _ARRIVALS).get("ids", ()), *ids)):
        files.write_json(vault / _ARRIVALS, {"ids": list(known)}, durable=False)


def notice(store: "Store") -> str | None:
    """What the user should know about the last background fetch, if anything. It quotes nothing from a remote."""
    reasons = {
        scope: "a purge was interrupted" if (path / PURGING).exists() else files.read_json(path / _NOTICE).get("reason")
        for scope, path in store.paths.items()
    }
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
