"""What arrives or leaves in a sync, told as memories rather than as lines."""

from typing import NamedTuple

from memvault.history.purged import LEDGER
from memvault.team.objects import Objects, Tree, changed


class Difference(NamedTuple):
    """A memory, or another file, that was "added", "changed" or "removed". Other files have no id or title."""

    action: str
    path: str
    id: str = ""
    title: str = ""


def differences(objects: Objects, old: Tree, new: Tree) -> list[Difference]:
    """How two trees differ. A memory that moved is one change."""
    found: dict[str, Difference] = {}
    for path in changed(old, new):
        if path.startswith(f"{LEDGER}/") or path.endswith("/.gitkeep"):
            continue
        action = "added" if path not in old else "changed" if path in new else "removed"
        memory = objects.memory(path, new.get(path) or old.get(path))
        if memory is None:
            found[path] = Difference(action, path)
        elif (other := found.get(memory.id)) and {other.action, action} == {"added", "removed"}:
            found[memory.id] = Difference("changed", path if path in new else other.path, memory.id, memory.title)
        else:
            found[path if other else memory.id] = Difference(action, path, memory.id, memory.title)
    return list(found.values())
