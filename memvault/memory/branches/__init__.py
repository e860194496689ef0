"""Which branches hold work that this checkout lacks.

Verdicts are kept in `state/branches.json`, since a deleted branch can't be asked. git runs only after a ref has moved.
"""

import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memvault.errors import GitError
from memvault.memory.branches.refs import MAIN_LINES, branch_of, departures, read_git_file, stamp_of_refs
from memvault.memory.branches.verdict import DETACHED, BranchVerdict, Span
from memvault.system import files
from memvault.system.checkout import Checkout

_MOST_SECONDS = 60  # for a look that has no limit of its own


class Branches:
    """The verdicts of one project, as one of its checkouts sees them."""

    def __init__(self, checkout: Checkout | None, state: Path, cache: Path) -> None:
        self._checkout = checkout if checkout and checkout.git_dir else None
        self._file = state / "branches.json"
        self._view_file = cache / f"branches-{zlib.crc32(os.fsencode(checkout.root if checkout else '')):x}.json"
        self.is_behind = False  # the last look ran out of time
        self._noticed: dict[str, str] = {}  # by branch, how the refs stood when it was last judged alone

    def away(self, branches: Mapping[str, Sequence[str]], seconds: float | None = None) -> dict[str, list[Span]]:
        """Of these branches, those with unmerged work that isn't here, each with the times of that work.

        `branches` gives for each the time of its newest memory, and any commit that its memories wait for. The most
        recent are judged first, and those that aren't reached within `seconds` keep their last verdict.
        """
        self.is_behind = False
        if not branches:
            return {}
        if self._checkout is None:
            return {name: verdict.waiting for name, verdict in self.verdicts().items() if verdict.waiting}
        awaited = {name: branches[name][1] for name in sorted(branches, key=lambda n: branches[n][0], reverse=True)}
        stamp = stamp_of_refs(self._checkout)
        stamp = stamp and f"{stamp} {zlib.crc32(ascii(sorted(awaited.items())).encode()):x}"
        view = files.read_json(self._view_file)
        if not stamp or view.get("stamp") != stamp:
            view = {"away": self._look(self._checkout, awaited, seconds)}
            with suppress(OSError):
                files.write_json(self._view_file, view | {"stamp": "" if self.is_behind else stamp}, durable=False)
        return dict(view["away"])

    def notice(self, branch: str) -> BranchVerdict:
        """A branch's verdict now. It is noted at once, since the branch may be deleted before anything is read."""
        if not self._checkout or not branch or branch in MAIN_LINES:
            return BranchVerdict()
        stamp = stamp_of_refs(self._checkout)
        if not stamp or self._noticed.get(branch) != stamp:
            self._look(self._checkout, {branch: self.verdicts().get(branch, BranchVerdict()).tip})
            self._noticed[branch] = stamp
        return self.verdicts().get(branch, BranchVerdict())

    def name_for(self, said_on: str | None, time: str = "") -> str:
        """The name of the work that something was said about. `said_on` is the branch then, or None for the present.

        Without a branch, that is the branch being rebased or the detached commit, if HEAD hasn't moved since `time`.
        """
        checkout = self._checkout
        if said_on not in (None, "", "HEAD") or not checkout or not checkout.git_dir:
            return said_on or ""
        if checkout.branch:
            return checkout.branch if said_on is None else said_on
        moves = departures(read_git_file(checkout.git_dir / "logs/HEAD"))
        if time and moves and time < moves[-1].time:
            return said_on or ""
        if (rebased := read_git_file(checkout.git_dir / "rebase-merge/head-name").strip()).startswith("refs/heads/"):
            return branch_of(rebased)
        name = DETACHED + read_git_file(checkout.git_dir / "HEAD")[:12]
        return name if self.notice(name).unmerged else said_on or ""

    def verdicts(self) -> dict[str, BranchVerdict]:
        """What was known at the last look."""
        stored = files.read_json(self._file).items()
        return {name: BranchVerdict.from_json(fields) for name, fields in stored if isinstance(fields, dict)}

    def _look(
        self, checkout: Checkout, awaited: Mapping[str, str], seconds: float | None = None
    ) -> dict[str, list[Span]]:
        """Judge these branches anew and store the verdicts. Gives what `away` does."""
        from memvault.memory.branches.judging import BranchJudge

        before, current = self.verdicts(), checkout.branch
        verdicts, here = dict(before), set()
        try:
            judge = BranchJudge(checkout, _MOST_SECONDS if seconds is None else seconds)
            for name, commit in awaited.items():
                verdicts[name] = judge.judge(name, before.get(name, BranchVerdict()), commit)
            if any(verdicts[name].unmerged for name in awaited if name != current):
                here = judge.own_commits()  # they include any branch that this one builds on, or was renamed from
        except GitError:
            self.is_behind = True
        if changed := {name: each._asdict() for name, each in verdicts.items() if each != before.get(name)}:
            with suppress(OSError):
                files.write_json(self._file, files.read_json(self._file) | changed)
        absent = {
            name: list(verdict.abandoned) if name == current or verdict.tip in here else verdict.waiting
            for name, verdict in verdicts.items()
        }
        return {name: spans for name, spans in absent.items() if spans}
