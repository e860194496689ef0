"""What a conversation is told at its start."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import zip_longest

from memvault.checkout import Checkout
from memvault.errors import GitError
from memvault.git import Git
from memvault.index.catalogue import BY_PRIORITY
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.recall import places
from memvault.recall.block import Block, Layout
from memvault.store import Store

Sift = Callable[[Sequence[Memory]], list[Memory]]

_PINNED, _HANDOFF = "Pinned:", "Where the last conversation stopped:"
_TRUNKS = ("", "main", "master", "trunk", "develop", "dev")
_BRANCH_NOISE = r"(?i)\b(feature|feat|fix|bugfix|hotfix|chore|refactor|release|wip|worktree|claude|codex)\b"
_RESERVED = 0.8  # the share of the budget that pinned memories may bring the block up to before the others take turns
_SMALL = 60  # tokens: a memory this short is given whole at once
_GIT_SECONDS = 0.3


def briefing(store: Store, budget: int, limit: int | None, sift: Sift) -> Block:
    """Every kind gets a line first. Then come all pinned memories, then the other kinds take turns."""
    most = min(budget // 12, 200)
    candidates = _without_repeats(_candidates(store, most))
    sections = {heading: sift(found) for heading, found in candidates.items()}
    already_known = sum(len(candidates[heading]) - len(found) for heading, found in sections.items())
    layout = Layout(budget, list(sections))
    room = most if limit is None else limit
    pinned = sections.pop(_PINNED)

    def place(memory: Memory, heading: str, share: float = 1.0) -> bool:
        return len(layout) < room and layout.place(memory, heading, share)

    turns = [
        [(memory, heading) for memory, heading in zip(turn, sections, strict=True) if memory]
        for turn in zip_longest(*sections.values())
    ]
    for memory in pinned:
        place(memory, _PINNED, _RESERVED / 2)
    for memory in pinned[:1]:
        place(memory, _PINNED)
    for memory, heading in turns[0] if turns else ():
        place(memory, heading)
    for memory in pinned:
        place(memory, _PINNED)
    for memory in (*sections[_HANDOFF], *pinned):
        layout.expand(memory, budget / 3, _RESERVED)
    for turn in turns:
        for memory, heading in turn:
            place(memory, heading)
        for memory, _ in turn:
            layout.expand(memory, _SMALL)
    return layout.finish(store.catalogue.count() - already_known)


def _candidates(store: Store, most: int) -> dict[str, list[Memory]]:
    catalogue = store.catalogue
    preferences = [
        catalogue.memories(Filter(types=("preference",), scopes=(scope,)), most, BY_PRIORITY) for scope in store.paths
    ]
    checkout = store.checkout if store.record else None
    return {
        _PINNED: catalogue.memories(Filter(pinned=True), most, BY_PRIORITY),
        "Preferences:": [memory for turn in zip_longest(*preferences) for memory in turn if memory],
        _HANDOFF: _handoff(store, checkout.branch if checkout else ""),
        "Open to-dos:": catalogue.memories(Filter(types=("todo",)), most, BY_PRIORITY),
        "About the current work:": _current_work(store, checkout) if checkout else [],
        "Recent decisions:": catalogue.memories(Filter(types=("decision",)), most),
    }


def _without_repeats(sections: dict[str, list[Memory]]) -> dict[str, list[Memory]]:
    """Each memory in its first section only."""
    first = {memory.id: heading for heading, found in reversed(sections.items()) for memory in found}
    return {heading: [memory for memory in found if first[memory.id] == heading] for heading, found in sections.items()}


def _handoff(store: Store, branch: str) -> list[Memory]:
    """The last hand-off from this branch, or failing that one that names no branch. A digest is none."""
    for wanted in dict.fromkeys((branch, "")):
        recent = store.catalogue.linked("branch", [wanted], Filter(types=("summary",)), 20)
        if handoffs := [memory for memory in recent if "digest" not in memory.tags]:
            return [max(handoffs, key=lambda memory: memory.updated or memory.created)]
    return []


def _current_work(store: Store, checkout: Checkout) -> list[Memory]:
    """Memories about the files being changed, and those that the branch's name calls up."""
    found = places.about(store, _changed_files(checkout)) if checkout.git_dir and places.any_named(store) else []
    topic = re.sub(r"[/_]|(?<![A-Z])-", " ", checkout.branch if checkout.branch not in _TRUNKS else "")
    if topic := re.sub(_BRANCH_NOISE, " ", topic).strip():
        kinds = Filter(types=("decision", "fact", "gotcha"))
        found += [hit.memory for hit in store.searcher.relevant(topic, kinds, 3, semantic=False)]
    return list({memory.id: memory for memory in found}.values())


def _changed_files(checkout: Checkout) -> list[str]:
    """Uncommitted changes, and those of the last commits that only this branch has. A slow git is done without."""
    git, paths = Git(checkout.root), []
    with suppress(GitError):
        status = ("-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules")
        paths += [line[3:] for line in git.names(*status, timeout=_GIT_SECONDS)]
        if checkout.branch not in _TRUNKS:
            own = ("HEAD", "--not", f"--exclude={checkout.branch}", "--branches", "--")
            paths += git.names(
                "log", "-10", "--format=", "--name-only", "--no-renames", "-z", *own, timeout=_GIT_SECONDS
            )
    return list(dict.fromkeys(paths))[:100]
