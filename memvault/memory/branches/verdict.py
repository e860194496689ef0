"""What is known of a branch's work."""

from typing import Any, NamedTuple

DETACHED = "detached:"  # with a commit, it names work that has no branch. No branch's name has a colon.
FOREVER = "9999"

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

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "BranchVerdict":
        """A stored verdict. Keys that another version wrote are ignored."""
        verdict = cls(**{key: fields[key] for key in fields.keys() & cls._fields})
        return verdict._replace(files=tuple(verdict.files), abandoned=tuple((a, b) for a, b in verdict.abandoned))

    @property
    def waiting(self) -> list[Span]:
        """The times at which what was said on it is part of work that no main line has."""
        return [*self.abandoned, *[(self.merged_until, FOREVER)] * self.unmerged]

    def is_waiting(self, time: str) -> bool:
        """Whether what was said on it then is part of unmerged work."""
        return any(after < time <= until for after, until in self.waiting)

    def has_lost(self, time: str) -> bool:
        """Whether what was said then is part of unmerged work that has no branch left to be merged from."""
        return self._replace(unmerged=self.unmerged and self.gone).is_waiting(time)
