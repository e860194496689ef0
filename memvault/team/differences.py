"""What arrives or leaves in a sync, told as memories rather than as lines, and without secrets."""

from memvault.history.commits import FileChange
from memvault.history.edits import Difference, edits_of
from memvault.history.purged import LEDGER
from memvault.history.versions import read_versions
from memvault.team.objects import File, Tree, changed
from memvault.vault import Vault


def differences(vault: Vault, old: Tree, new: Tree) -> tuple[Difference, ...]:
    """How two trees differ: first the memories, of which one that moved is one change, then the other files."""
    scanner = vault.scanner()
    changes = [_change(path, old.get(path), new.get(path)) for path in changed(old, new)]
    memories = [change for change in changes if change.is_memory]
    found = [edit.shown(scanner) for edit in edits_of(vault, memories, read_versions(vault, memories))]
    for change in changes:
        if not (change.is_memory or change.path.startswith(f"{LEDGER}/") or change.path.endswith("/.gitkeep")):
            action = "added" if not change.old else "changed" if change.new else "removed"
            found.append(Difference("", vault.scope, action, "", scanner.redact(change.path)))
    return tuple(found)


def _change(path: str, old: File | None, new: File | None) -> FileChange:
    is_link = not all(file.is_regular for file in (old, new) if file)
    return FileChange(path, old.blob if old else "", new.blob if new else "", is_link)
