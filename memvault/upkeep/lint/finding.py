"""One thing that `lint` found."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.vault.change import Change

Repair = Callable[[Change], object]


class Finding(NamedTuple):
    """What is wrong and what to do about it. `scope` and `file` are those of the first memory."""

    kind: str
    message: str
    scope: str
    file: str
    memories: tuple[Memory, ...] = ()
    repair: Repair | None = None
    fixed: bool = False

    @property
    def fails(self) -> bool:
        """Whether it should fail a check. That two memories are alike is only worth a look."""
        return not self.fixed and self.kind != "similar"

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        ids = [memory.id for memory in self.memories]
        state = {"fixable": self.repair is not None, "fixed": self.fixed}
        return {"kind": self.kind, "ids": ids, "scope": self.scope, "path": self.file, "message": self.message, **state}


def about(kind: str, memories: Sequence[Memory], message: str, repair: Repair | None = None) -> Finding:
    """A finding about some memories."""
    return Finding(kind, message, memories[0].scope, memories[0].file, tuple(memories), repair)


def extend(change: Change, memory: Memory, **additions: Sequence[Any]) -> None:
    """Add to some of a memory's lists as they now are, since another repair may have touched them."""
    text = change.texts.get(memory.path) or change.vault.read(memory.path)
    current = codec.parse(text, memory.path, memory.scope)
    lists = {key: tuple(dict.fromkeys((*getattr(current, key), *more))) for key, more in additions.items()}
    lists["supersedes"] = tuple(id for id in lists.get("supersedes", current.supersedes) if id != memory.id)
    change.update(memory, **lists)
