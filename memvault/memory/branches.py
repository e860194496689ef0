"""Which branches hold work that this checkout lacks.

Verdicts are kept in `state/branches.json`, since a deleted branch can't be asked. git runs only after a ref has moved.
"""

import os
import re
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memvault.errors import GitError
from memvault.system import files
from memvault.system.checkout import Checkout
from memvault.text.clock import now

MAIN_LINES = ("main", "master", "trunk", "develop")  # besides each remote's default branch
_HURRIED_SECONDS = 0.2
_PATIENT_SECONDS = 60
_MOST_FILES = 100  # of a branch's changes that are compared
_TICK = 20_000_000  # nanoseconds within which a folder can change again without its time changing
_LEFT = re.compile(r"^(\w+) [^\t\n]* (\d+) \S+\t(?:checkout: moving from |Branch: renamed refs/heads/)(\S+) to ", re.M)
_BORN = re.compile(r"^(\w+) (?!\1)\w+ [^\t\n]* (\d+) \S+\tbranch: (?:Created from|Reset to) ", re.M)
_COMMIT = re.compile(r"[0-9a-f]{12,64}")
_DETACHED = "detached:"  # with a commit, it names work that has no branch. No branch's name has a colon.
_FOREVER = "9999"
_PATCH = ("-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
_LOG = ("-c", "log.follow=false", "-c", "log.showSignature=false", "log")

Span = tuple[str, str]  # after one time, and until another


class BranchVerdict(NamedTuple):
    """What is known of one branch."""

    tip: str = ""
    seen: str = ""  # when the tip was first seen
    unmerged: bool = False
    merged_until: str = ""  # what was said on it up to this time holds everywhere, whatever it does afterwards
    gone: bool = False
    repository: str = ""  # the clone that had it
    against: str = ""  # the main lines' tips when it was judged
    files: tuple[str, ...] = ()  # that its unmerged work changes
    born: str = ""  # when that clone made it
    is_empty: bool = False  # it was checked out with no commit of its own, so any work on it was uncommitted
    is_hearsay: bool = False  # only a memory from another machine tells of it
    abandoned: tuple[Span, ...] = ()  # the lives of earlier branches of this name that ended unmerged

    @property
    def waiting(self) -> list[Span]:
        """What was said on it at these times is part of work that no main line has."""
        return [*self.abandoned, *[(self.merged_until, _FOREVER)] * self.unmerged]

    def is_waiting(self, time: str) -> bool:
        """Whether what was said on it then is part of unmerged work."""
        return any(after < time <= until for after, until in self.waiting)

    def has_lost(self, time: str) -> bool:
        """Whether that work has no branch left to be merged from."""
        return self._replace(unmerged=self.unmerged and self.gone).is_waiting(time)


class Branches:
    """The verdicts of one project, as one of its checkouts sees them."""

    def __init__(self, checkout: Checkout | None, state: Path, cache: Path) -> None:
        self._checkout = checkout if checkout and checkout.git_dir else None
        self._file = state / "branches.json"
        self._view_file = cache / f"branches-{zlib.crc32(os.fsencode(checkout.root if checkout else '')):x}.json"
        self.is_behind = False  # the last look ran out of time
        self._noticed: dict[str, str] = {}  # by branch, how the refs stood when it was last judged alone

    def away(
        self, branches: Mapping[str, Sequence[str]], seconds: float | None = None, *, patient: bool = True
    ) -> dict[str, list[Span]]:
        """Of these branches, those with unmerged work that isn't here, each with the times of that work.

        `branches` gives each one's latest use, so that a hurried look judges the recent ones first, and then any
        commit that its memories wait for.
        """
        self.is_behind = False
        if not branches:
            return {}
        if self._checkout is None:
            return {name: verdict.waiting for name, verdict in self.verdicts().items() if verdict.waiting}
        awaited = {name: branches[name][1] for name in sorted(branches, key=lambda n: branches[n][0], reverse=True)}
        stamp = _stamp(self._checkout, sorted(awaited.items()))
        view = files.read_json(self._view_file)
        if not stamp or view.get("stamp") != stamp:
            view = {"away": self._look(_Repository(self._checkout, seconds if patient else _HURRIED_SECONDS), awaited)}
            with suppress(OSError):
                files.write_json(self._view_file, view | {"stamp": "" if self.is_behind else stamp}, durable=False)
        return dict(view["away"])

    def notice(self, branch: str) -> BranchVerdict:
        """A branch's verdict now. It is noted at once, since the branch may be deleted before anything is read."""
        if not self._checkout or not branch or branch in MAIN_LINES:
            return BranchVerdict()
        stamp = _stamp(self._checkout, [])
        if not stamp or self._noticed.get(branch) != stamp:
            known = self.verdicts().get(branch, BranchVerdict())
            self._look(_Repository(self._checkout, None), {branch: known.tip})
            self._noticed[branch] = stamp
        return self.verdicts().get(branch, BranchVerdict())

    def name_for(self, said_on: str | None, time: str = "") -> str:
        """The name of the work on a branch, or else of what is checked out, which may be commits without a branch."""
        checkout = self._checkout
        if said_on not in (None, "", "HEAD") or not checkout or not checkout.git_dir:
            return said_on or ""
        if checkout.branch:
            return checkout.branch if said_on is None else said_on
        moves = _LEFT.findall(_read(checkout.git_dir / "logs/HEAD"))
        if time and moves and time < now(int(moves[-1][1])):  # it was said of something else
            return said_on or ""
        if (rebased := _read(checkout.git_dir / "rebase-merge/head-name").strip()).startswith("refs/heads/"):
            return _short(rebased)
        name = _DETACHED + _read(checkout.git_dir / "HEAD")[:12]
        return name if self.notice(name).unmerged else said_on or ""

    def verdicts(self) -> dict[str, BranchVerdict]:
        """What was known at the last look."""
        stored = {name: each for name, each in files.read_json(self._file).items() if isinstance(each, dict)}
        known = {
            name: BranchVerdict(**{key: each[key] for key in each.keys() & BranchVerdict._fields})
            for name, each in stored.items()
        }
        return {
            name: verdict._replace(files=tuple(verdict.files), abandoned=tuple((a, b) for a, b in verdict.abandoned))
            for name, verdict in known.items()
        }

    def _look(self, repository: "_Repository", names: Mapping[str, str]) -> dict[str, list[Span]]:
        before = self.verdicts()
        verdicts, here = dict(before), set()
        try:
            for name, awaited in names.items():
                verdicts[name] = repository.judge(name, before.get(name, BranchVerdict()), awaited)
            if any(verdicts[name].unmerged for name in names if name != repository.current):
                here = repository.own_commits()  # a branch that this one builds on, or its old name
        except GitError:
            self.is_behind = True
        if changed := {name: each._asdict() for name, each in verdicts.items() if each != before.get(name)}:
            with suppress(OSError):
                files.write_json(self._file, files.read_json(self._file) | changed)
        absent = {
            name: list(verdict.abandoned) if name == repository.current or verdict.tip in here else verdict.waiting
            for name, verdict in verdicts.items()
        }
        return {name: spans for name, spans in absent.items() if spans}


class _Repository:
    """One look at a repository's branches. Raises GitError once it is out of time."""

    def __init__(self, checkout: Checkout, seconds: float | None) -> None:
        from memvault.system.git import Git

        self.current = checkout.branch
        self._key = checkout.key
        self._git = Git(checkout.root)
        self._deadline = time.monotonic() + (_PATIENT_SECONDS if seconds is None else seconds)
        self._news: dict[str, set[str] | None] = {}

    def judge(self, name: str, old: BranchVerdict, awaited: str) -> BranchVerdict:
        """A branch's verdict now. One of which there is no trace, here or in a memory, has no unmerged work."""
        if name in self._main_names or not self._main_tips:
            return BranchVerdict()
        if tips := self._tips.get(name):
            return self._judge_living(name, old, tips[0])
        if not old.gone and (new_name := self._renamed.get(name, "")) in self._tips.keys() - self._main_names:
            return self._judge_living(new_name, old, self._tips[new_name][0])
        if name.startswith(_DETACHED) and _COMMIT.fullmatch(commit := name.removeprefix(_DETACHED)):
            tip = old.tip or self._run("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}") or commit
            new = self._judge_work(name, old, tip)
            return new._replace(gone=new.unmerged and not self._run("for-each-ref", "--count=1", "--contains", tip))
        if old.is_hearsay or not (old.tip or name in self._left):
            if not _COMMIT.fullmatch(awaited):
                return BranchVerdict(gone=True)
            return self._judge_work(name, old, awaited)._replace(gone=True, is_hearsay=True)
        if old.repository in ("", str(self._key)) or not os.path.exists(old.repository):
            return self._judge_deleted(name, old, _FOREVER)
        return self._judge_work(name, old, old.tip)

    def _judge_living(self, name: str, old: BranchVerdict, tip: str) -> BranchVerdict:
        log = _read(self._key / "logs/refs/heads" / name)
        born = max((now(int(seconds)) for _, seconds in _BORN.findall(log)), default="")
        is_reborn = old.gone or "" < old.born < born
        if is_reborn and old.repository == str(self._key):
            old = self._judge_deleted(name, old, end := born or now())
            if old.unmerged and (old.is_empty or self._run("merge-base", old.tip, tip) != old.tip):
                old = BranchVerdict(merged_until=end, abandoned=(*old.abandoned, (old.merged_until, end)))
        new = self._judge_work(name, old, tip)
        is_watched = name == self.current or (old.is_empty and tip == old.tip)
        is_empty = is_watched and bool(log) and not (new.unmerged or "\tcommit" in log or old.unmerged)
        return new._replace(gone=False, is_hearsay=False, repository=str(self._key), born=born, is_empty=is_empty)

    def _judge_deleted(self, name: str, old: BranchVerdict, before: str) -> BranchVerdict:
        """Git can't tell what became of work that was never committed, so that counts as unmerged."""
        moves = () if old.gone else self._left.get(name, ())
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
            had_work = may_have_merged or self._was_committed_to(name, tip)
            return new._replace(unmerged=False, files=(), merged_until=now() if had_work else old.merged_until)
        if tip != old.tip and may_have_merged and self._missing_work(old.tip) is None:
            merged_at = self._newest(*self._main_tips, "--not", *old.against.split(), "--", *old.files)
            if merged_at <= self._newest(tip, "--"):  # merged and then continued, not picked from
                new = new._replace(merged_until=max(old.seen, merged_at))
        return new._replace(unmerged=True, files=missing)

    def own_commits(self) -> set[str]:
        """The commits that are checked out and on no main line."""
        return set((self._run("rev-list", "HEAD", "--not", *self._main_tips, "--") or "").split())

    def _missing_work(self, tip: str) -> tuple[str, ...] | None:
        """The files that a tip's unmerged work changes, or None if a main line has all of it.

        After a rebase or a squash the commits differ, but a main line has added and removed the same lines.
        """
        base = self._run("merge-base", tip, *self._main_tips)
        if base is None or base == tip:
            return None if base else ()
        listed = self._run("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip) or ""
        paths = tuple(filter(None, listed.split("\0")))[:_MOST_FILES]
        theirs = paths and self._run(*_LOG, "--format=", *_PATCH, *self._main_tips, "--not", tip, "--", *paths)
        ours = theirs and self._run("diff", *_PATCH, base, tip, "--", *paths)
        return None if theirs and ours and set(_changed_lines(ours)) <= set(_changed_lines(theirs)) else paths

    def _may_have_merged(self, old: BranchVerdict) -> bool:
        """Whether the main lines have gained its tip, or a change to one of its files, since it was judged."""
        if old.against == " ".join(self._main_tips):
            return False
        if old.against not in self._news:
            arguments = ("--format=%H", "--name-only", "--no-renames", "-z", *self._main_tips)
            news = self._run(*_LOG, *arguments, "--not", *old.against.split(), "--")
            self._news[old.against] = None if news is None else set(re.split("\0\n?", news))
        gained = self._news[old.against]
        return gained is None or not gained.isdisjoint((old.tip, *old.files))

    def _newest(self, *commits: str) -> str:
        return now(int(self._run(*_LOG, "-1", "--format=%ct", *commits) or 0))

    def _was_committed_to(self, name: str, tip: str) -> bool:
        """A branch that was merged by fast-forward differs from one without commits only in its log."""
        return bool(re.search(rf" {tip} [^\t\n]*\tcommit", _read(self._key / "logs/refs/heads" / name)))

    @cached_property
    def _refs(self) -> list[list[str]]:
        listed = self._run("for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
        return [line.split(" ") for line in (listed or "").split("\n") if line]

    @cached_property
    def _tips(self) -> dict[str, list[str]]:
        """Each branch's local tip, then those of its copies on remotes."""
        tips: dict[str, list[str]] = {}
        for tip, ref, _ in self._refs:
            tips.setdefault(_short(ref), []).append(tip)
        return tips

    @cached_property
    def _main_names(self) -> set[str]:
        return {
            *MAIN_LINES,
            "HEAD",
            *(_short(target) for _, ref, target in self._refs if ref.endswith("/HEAD") and target),
        }

    @cached_property
    def _main_tips(self) -> list[str]:
        return sorted({tip for name in self._main_names for tip in self._tips.get(name, ())})

    @cached_property
    def _left(self) -> dict[str, list[tuple[str, str]]]:
        """Each time that a branch was left, with its tip then, from the logs of HEAD, which outlive the branch."""
        moves = sorted(_LEFT.findall(self._head_logs), key=lambda move: int(move[1]))
        left: dict[str, list[tuple[str, str]]] = {}
        for tip, seconds, name in moves:
            if tip.strip("0"):
                left.setdefault(name, []).append((now(int(seconds)), tip))
        return left

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return dict(re.findall(r"\tBranch: renamed refs/heads/(\S+) to refs/heads/(\S+)", self._head_logs))

    @cached_property
    def _head_logs(self) -> str:
        return "".join(map(_read, (self._key / "logs/HEAD", *self._key.glob("worktrees/*/logs/HEAD"))))

    def _run(self, *arguments: str) -> str | None:
        """A command's output, or None if it failed, as it does for a commit that this clone lacks."""
        left = self._deadline - time.monotonic()
        done = self._git.call(*arguments, env={"GIT_NO_LAZY_FETCH": "1"}, timeout=max(left, 0.001))
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def _short(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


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


def _stamp(checkout: Checkout, names: list[tuple[str, str]]) -> str:
    """Equal at two moments if no ref moved between them; empty just after one did.

    git replaces a ref's file to move it, which changes the time of its folder.
    """
    git_dir = checkout.git_dir or checkout.key
    places = [git_dir / "HEAD", git_dir / "reftable", checkout.key / "reftable", checkout.key / "packed-refs"]
    folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(checkout.key / "refs" / kind))
    times = [os.stat(place).st_mtime_ns for place in (*map(str, places), *folders) if os.path.exists(place)]
    is_fresh = any(abs(time.time_ns() - changed) < _TICK for changed in times)
    return "" if is_fresh else f"{sum(times):x} {zlib.crc32(ascii(names).encode()):x}"


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except (OSError, ValueError):
        return ""
