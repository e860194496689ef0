"""What a repository's refs and their logs say about its branches."""

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memvault.system.checkout import Checkout
from memvault.text.clock import now

if TYPE_CHECKING:
    from memvault.system.git import Git

MAIN_LINES = ("main", "master", "trunk", "develop")  # besides each remote's default branch

_TICK = 20_000_000  # nanoseconds within which a folder can change again without its time changing
_DEPARTURE = r"(?m)^(\w+) [^\t\n]* (\d+) \S+\t(?:checkout: moving from |Branch: renamed refs/heads/)(\S+) to "


class Refs(NamedTuple):
    """The commit of every local and fetched branch, and of those that are main lines, by the ref's full name."""

    tips: dict[str, str]
    main: dict[str, str]


class Departure(NamedTuple):
    """A time that a branch was left or renamed, with its tip then."""

    time: str
    branch: str
    tip: str


def read_refs(git: "Git") -> Refs:
    """The repository's branches. Local ones come first."""
    layout = "--format=%(refname) %(objectname) %(symref)"
    lines = git.run("for-each-ref", layout, "refs/heads", "refs/remotes", check=False).split("\n")
    listed = [line.split(" ") for line in lines if line]
    names = {*MAIN_LINES, "HEAD", *(branch_of(target) for ref, _, target in listed if ref.endswith("/HEAD") and target)}
    tips = {ref: tip for ref, tip, _ in listed}
    return Refs(tips, {ref: tip for ref, tip in tips.items() if branch_of(ref) in names})


def branch_of(ref: str) -> str:
    """The branch's name in a local or a remote's ref."""
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


def departures(head_log: str) -> list[Departure]:
    """Each time that a branch was left, oldest first. HEAD's log knows that even after the branch is deleted."""
    found = (Departure(now(int(seconds)), name, tip) for tip, seconds, name in re.findall(_DEPARTURE, head_log))
    return sorted(found, key=lambda departure: departure.time)


def read_git_file(file: Path) -> str:
    """One of the files in `.git`; empty if it isn't there."""
    try:
        return os.fsdecode(file.read_bytes())
    except (OSError, ValueError):
        return ""


def stamp_of_refs(checkout: Checkout) -> str:
    """Equal at two moments if no ref moved between them; empty just after one did.

    git replaces a ref's file to move it, which changes the time of its folder.
    """
    git_dir = checkout.git_dir or checkout.key
    places = [git_dir / "HEAD", git_dir / "reftable", checkout.key / "reftable", checkout.key / "packed-refs"]
    folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(checkout.key / "refs" / kind))
    times = [os.stat(place).st_mtime_ns for place in (*map(str, places), *folders) if os.path.exists(place)]
    return "" if any(abs(time.time_ns() - changed) < _TICK for changed in times) else f"{sum(times):x}"
