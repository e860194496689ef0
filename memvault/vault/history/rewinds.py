"""Noticing that a forced push took commits off a remote's branch."""

from itertools import dropwhile

from memvault.system.git import Git
from memvault.vault.history.commits import FileChange, changes_in


def rewound(git: Git, tracking_ref: str, head: str, tip: str) -> list[str]:
    """The commits of `head` that the remote's branch once ended in, and that it lacks now that it ends in `tip`.

    git's log of the tracking ref knows them, whether memvault or plain git fetched and pushed.
    """
    seen = _tips_seen(git, tracking_ref)
    seen += git.merge_base("--fork-point", tracking_ref, head).split()  # as it was when cloned
    dropped = _beyond(git, seen, tip)
    held = set(git.run("rev-list", head, f"^{tip}", "--").split()) if dropped else set()
    return git.independent([commit for commit in dropped if commit in held])


def dropped_earlier(git: Git, tracking_ref: str, head: str) -> list[FileChange]:
    """The changes of the commits that the remote's branch had already lost when `head` last took it in."""
    seen = _tips_seen(git, tracking_ref)
    unmerged = set(_beyond(git, seen, head))
    earlier = list(dropwhile(unmerged.__contains__, seen))
    lost = set(_beyond(git, earlier, earlier[0]) if earlier else ()).intersection(earlier)
    return changes_in(git, *sorted(lost), f"^{earlier[0]}") if lost else []


def _tips_seen(git: Git, tracking_ref: str) -> list[str]:
    """The commits that the remote's branch was seen at, newest first."""
    return git.run("rev-list", "--walk-reflogs", "--max-count=1000", tracking_ref, "--", check=False).split()


def _beyond(git: Git, tips: list[str], base: str) -> list[str]:
    """The commits of these tips that `base` lacks."""
    return git.run("rev-list", "--stdin", stdin="\n".join([*tips, f"^{base}", ""])).split()
