"""What fits the work in hand: the branch's last hand-off, and memories about its name and its changed files."""

import re
from contextlib import suppress

from memvault.errors import GitError
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.recall import places
from memvault.system.checkout import Checkout
from memvault.system.git import Git
from memvault.vault.store import Store

_TRUNKS = ("", "main", "master", "trunk", "develop", "dev")
_BRANCH_NOISE = r"(?i)\b(feature|feat|fix|bugfix|hotfix|chore|refactor|release|wip|worktree|claude|codex)\b"
_GIT_SECONDS = 0.3
_MOST_BY_NAME = 3


def last_handoff(store: Store, not_of: str | None = None) -> list[Memory]:
    """The last hand-off from this branch, or failing that one that names no branch. Digests don't count.

    `not_of` is the id of a conversation whose own hand-off doesn't count.
    """
    for wanted in dict.fromkeys((store.checkout.branch if store.checkout and store.record else "", "")):
        recent = store.catalogue.linked("branch", [wanted], Filter(types=("summary",)), 20)
        if handoffs := [m for m in recent if "digest" not in m.tags and m.origin("conversation") != not_of]:
            return [max(handoffs, key=lambda memory: memory.updated or memory.created)]
    return []


def handoff_of(store: Store, conversation: str) -> list[Memory]:
    """One conversation's hand-off, if it has one."""
    return store.catalogue.memories(Filter(types=("summary",), conversation=conversation), 1)


def fitting(store: Store, filter: Filter) -> list[tuple[Memory, str]]:
    """Memories about the files being changed, and those that the branch's name calls up, each with the reason."""
    if not (store.record and (checkout := store.checkout)):
        return []
    changed = _changed_files(checkout) if checkout.git_dir and places.any_named(store) else []
    found = [(memory, "about a changed file") for memory in places.about(store, changed, filter)] if changed else []
    topic = re.sub(r"[/_]|(?<![A-Z])-", " ", checkout.branch if checkout.branch not in _TRUNKS else "")
    if topic := re.sub(_BRANCH_NOISE, " ", topic).strip():
        hits = store.searcher.relevant(topic, filter, _MOST_BY_NAME, semantic=False)
        found += [(hit.memory, "fits the branch's name") for hit in hits]
    return found


def _changed_files(checkout: Checkout) -> list[str]:
    """Uncommitted changes, and those of the last commits that only this branch has. A slow git is done without."""
    git, paths = Git(checkout.root), list[str]()
    with suppress(GitError):
        paths += git.uncommitted("--ignore-submodules", timeout=_GIT_SECONDS)
        if checkout.branch not in _TRUNKS:
            own = ("HEAD", "--not", f"--exclude={checkout.branch}", "--branches", "--")
            paths += git.names(
                "log", "-10", "--format=", "--name-only", "--no-renames", "-z", *own, timeout=_GIT_SECONDS
            )
    return list(dict.fromkeys(paths))[:100]
