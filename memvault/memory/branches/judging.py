"""Ask git whether a branch's work has reached a main line: by a merge, a rebase or a squash."""

import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from subprocess import CompletedProcess
from typing import Any

from memvault.memory.branches.refs import MAIN_LINES, branch_of, departures, read_git_file, read_refs
from memvault.memory.branches.verdict import DETACHED, FOREVER, BranchVerdict
from memvault.system.checkout import Checkout
from memvault.system.git import PLAIN_LOG, Git
from memvault.text.clock import now

_MOST_FILES = 100  # of a branch's changes that are compared
_BORN = re.compile(r"^(\w+) (?!\1)\w+ [^\t\n]* (\d+) \S+\tbranch: (?:Created from|Reset to) ", re.M)
_COMMIT = re.compile(r"[0-9a-f]{12,64}")
_PATCH = ("-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")


class _TimedGit(Git):
    """git that fetches nothing, even in a partial clone, and raises GitError once its time is up."""

    def __init__(self, checkout: Checkout, seconds: float) -> None:
        super().__init__(checkout.root)
        self._deadline = time.monotonic() + seconds

    def call(self, *arguments: str, **options: Any) -> CompletedProcess[bytes]:
        left = max(self._deadline - time.monotonic(), 0.001)
        return super().call(*arguments, env={"GIT_NO_LAZY_FETCH": "1"}, timeout=left)

    def ask(self, *arguments: str) -> str:
        """A command's output; empty if it failed, as it does for a commit that this clone lacks."""
        return self.run(*arguments, check=False)


class BranchJudge:
    """One look at a repository's branches. Raises GitError once it has taken `seconds`."""

    def __init__(self, checkout: Checkout, seconds: float) -> None:
        self._current, self._git_dir = checkout.branch, checkout.key
        self._git = _TimedGit(checkout, seconds)
        tips, main = read_refs(self._git)
        self._main_names = {*MAIN_LINES, "HEAD", *map(branch_of, main)}
        self._main_tips = sorted(set(main.values()))
        self._tips = {branch_of(ref): tip for ref, tip in reversed(tips.items())}  # a local one outranks a remote's
        self._gained: dict[str, set[str] | None] = {}  # by the main lines' earlier tips: the commits and files since

    def judge(self, name: str, old: BranchVerdict, awaited: str) -> BranchVerdict:
        """A branch's verdict now. `awaited` is the commit that its memories name, if any.

        A branch of which there is no trace, here or in a memory, has no unmerged work.
        """
        if name in self._main_names or not self._main_tips:
            return BranchVerdict()
        if name in self._tips:
            return self._judge_living(name, old)
        if not old.gone and (new_name := self._renamed.get(name, "")) in self._tips.keys() - self._main_names:
            return self._judge_living(new_name, old)
        if name.startswith(DETACHED) and _COMMIT.fullmatch(commit := name.removeprefix(DETACHED)):
            tip = old.tip or self._git.commit_at(commit) or commit
            new = self._judge_work(name, old, tip)
            return new._replace(gone=new.unmerged and not self._git.ask("for-each-ref", "--count=1", "--contains", tip))
        if old.is_hearsay or not (old.tip or name in self._departures):  # it was never in this clone
            if not _COMMIT.fullmatch(awaited):
                return BranchVerdict(gone=True)
            return self._judge_work(name, old, awaited)._replace(gone=True, is_hearsay=True)
        if old.repository in ("", str(self._git_dir)) or not os.path.exists(old.repository):
            return self._judge_deleted(name, old, FOREVER)
        return self._judge_work(name, old, old.tip)  # it lives in another clone on this machine

    def own_commits(self) -> set[str]:
        """The commits that are checked out and on no main line."""
        return set(self._git.ask("rev-list", "HEAD", "--not", *self._main_tips, "--").split())

    def _judge_living(self, name: str, old: BranchVerdict) -> BranchVerdict:
        """A branch that was made anew under an old name starts afresh, unless it carries on the old one's work."""
        tip, log = self._tips[name], self._log_of(name)
        born = max((now(int(seconds)) for _, seconds in _BORN.findall(log)), default="")
        is_reborn = old.gone or "" < old.born < born
        if is_reborn and old.repository == str(self._git_dir):
            old = self._judge_deleted(name, old, end := born or now())
            if old.unmerged and (old.is_empty or not self._git.contains(tip, old.tip)):
                old = BranchVerdict(merged_until=end, abandoned=(*old.abandoned, (old.merged_until, end)))
        new = self._judge_work(name, old, tip)
        is_watched = name == self._current or (old.is_empty and tip == old.tip)
        is_empty = is_watched and bool(log) and not (new.unmerged or "\tcommit" in log or old.unmerged)
        return new._replace(gone=False, is_hearsay=False, repository=str(self._git_dir), born=born, is_empty=is_empty)

    def _judge_deleted(self, name: str, old: BranchVerdict, before: str) -> BranchVerdict:
        """Judge its last tip. git can't tell what became of uncommitted work, so that counts as unmerged."""
        moves = () if old.gone else self._departures.get(name, ())
        tip = next((tip for time, tip in reversed(moves) if old.seen <= time <= before), old.tip)
        if old.is_empty and tip == old.tip:
            return old._replace(gone=True, unmerged=True)
        return self._judge_work(name, old, tip)._replace(gone=True, is_empty=False)

    def _judge_work(self, name: str, old: BranchVerdict, tip: str) -> BranchVerdict:
        """Whether a main line has the work of this tip, and since when."""
        if not tip or (tip == old.tip and not old.unmerged):
            return old
        new = old._replace(tip=tip, seen=old.seen if tip == old.tip else now(), against=" ".join(self._main_tips))
        may_have_merged = old.unmerged and self._may_have_merged(old)
        if tip == old.tip and not may_have_merged:
            return new
        missing = self._missing_work(tip)
        if missing is None:
            # A branch that was merged by fast-forward differs from one without commits only in its log.
            had_work = may_have_merged or re.search(rf" {tip} [^\t\n]*\tcommit", self._log_of(name))
            return new._replace(unmerged=False, files=(), merged_until=now() if had_work else old.merged_until)
        if tip != old.tip and may_have_merged and self._missing_work(old.tip) is None:
            merged_at = self._newest(*self._main_tips, "--not", *old.against.split(), "--", *old.files)
            if merged_at <= self._newest(tip, "--"):  # it was merged and then continued, rather than cherry-picked
                new = new._replace(merged_until=max(old.seen, merged_at))
        return new._replace(unmerged=True, files=missing)

    def _missing_work(self, tip: str) -> tuple[str, ...] | None:
        """The files that a tip's unmerged work changes, or None if a main line has all of it.

        After a rebase or a squash the commits differ, but a main line has added and removed the same lines.
        """
        git, base = self._git, self._git.merge_base(tip, *self._main_tips)
        if base in ("", tip):
            return None if base else ()
        paths = tuple(git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip, check=False))
        paths = paths[:_MOST_FILES]
        theirs = paths and git.ask(*PLAIN_LOG, "--format=", *_PATCH, *self._main_tips, "--not", tip, "--", *paths)
        ours = theirs and git.ask("diff", *_PATCH, base, tip, "--", *paths)
        return None if theirs and ours and set(_changed_lines(ours)) <= set(_changed_lines(theirs)) else paths

    def _may_have_merged(self, old: BranchVerdict) -> bool:
        """Whether the main lines have gained its tip, or a change to one of its files, since it was judged."""
        if old.against == " ".join(self._main_tips):
            return False
        if old.against not in self._gained:
            options = ("--format=%H", "--name-only", "--no-renames", "-z")
            log = self._git.call(*PLAIN_LOG, *options, *self._main_tips, "--not", *old.against.split(), "--")
            self._gained[old.against] = None if log.returncode else set(re.split("\0\n?", os.fsdecode(log.stdout)))
        gained = self._gained[old.against]
        return gained is None or not gained.isdisjoint((old.tip, *old.files))

    def _newest(self, *revisions: str) -> str:
        return now(int(self._git.ask(*PLAIN_LOG, "-1", "--format=%ct", *revisions) or 0))

    def _log_of(self, name: str) -> str:
        return read_git_file(self._git_dir / "logs/refs/heads" / name)

    @cached_property
    def _departures(self) -> dict[str, list[tuple[str, str]]]:
        """By branch, each time that it was left, with its tip then."""
        found: dict[str, list[tuple[str, str]]] = {}
        for when, name, tip in departures(self._head_logs):
            if tip.strip("0"):
                found.setdefault(name, []).append((when, tip))
        return found

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return dict(re.findall(r"\tBranch: renamed refs/heads/(\S+) to refs/heads/(\S+)", self._head_logs))

    @cached_property
    def _head_logs(self) -> str:
        """The logs of every worktree's HEAD."""
        return "".join(map(read_git_file, (self._git_dir / "logs/HEAD", *self._git_dir.glob("worktrees/*/logs/HEAD"))))


def _changed_lines(patch: str) -> Iterator[tuple[str, str]]:
    """Each file of a patch, and each line that it gains or loses. A binary file's content stands for its lines."""
    file = previous = ""
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            file = line
            yield file, ""
        elif line.startswith("Binary files "):
            yield file, previous.partition("..")[2].partition(" ")[0]
        elif line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- ")):
            yield file, line.rstrip()
        previous = line
