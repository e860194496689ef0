"""What arrives or leaves in a sync, told as memories rather than as files, and without secrets."""

from memvault.secrets import Scanner
from memvault.team.objects import File, Objects, Tree, changed
from memvault.text import one_line
from memvault.vault.history.commits import FileChange
from memvault.vault.history.edits import Difference, edits_of, patch_between
from memvault.vault.history.purged import LEDGER
from memvault.vault.repository import template_folder


def differences(
    objects: Objects, scanner: Scanner, old: Tree, new: Tree, *, patch: bool = False
) -> tuple[Difference, ...]:
    """How two trees differ: first the memories, of which one that moved is one change, then the other files."""
    changes = [_change(path, old.get(path), new.get(path)) for path in changed(old, new)]
    memories = [change for change in changes if change.is_memory]
    found = [edit.shown(scanner, patch=patch) for edit in edits_of(objects.vault, memories, objects.load(memories))]
    for change in changes:
        is_empty = change.path.startswith(f"{LEDGER}/") or change.path.endswith("/.gitkeep")
        if not change.is_memory and not (is_empty and change.new in ("", objects.empty_blob)):
            action = "added" if not change.old else "changed" if change.new else "removed"
            lines = _other_patch(objects, scanner, change.path, old, new) if patch and change.new else None
            found.append(Difference("", objects.scope, action, "", scanner.redact(change.path), lines))
    return tuple(found)


def describe(change: Difference) -> str:
    """A line for the change and, if it has its patch, the file's name and each line that it adds or replaces."""
    lines = [f"  {change.action:8} " + one_line(f"{change.id} {change.title}" if change.id else change.path, 130)]
    if change.patch is not None and change.action != "removed":
        details = [line for line in change.patch.split("\n") if line and not line.startswith("@@")]
        lines += [f"           {line}" for line in ([change.path] if change.id else []) + details]
    return "\n".join(lines)


def _change(path: str, old: File | None, new: File | None) -> FileChange:
    is_link = not all(file.is_regular for file in (old, new) if file)
    return FileChange(path, old.blob if old else "", new.blob if new else "", is_link)


def _other_patch(objects: Objects, scanner: Scanner, path: str, old: Tree, new: Tree) -> str:
    before, after = (
        objects.read(tree[path]) if path in tree and tree[path].has_content else b"" for tree in (old, new)
    )
    if (template := template_folder() / path).is_file() and template.read_bytes() == after:
        return ""
    if b"\0" in after:
        return f"+({len(after):,} bytes that are not text, blob {new[path].blob[:10]})"
    return patch_between(*(scanner.redact(side.decode(errors="replace")) for side in (before, after)))
