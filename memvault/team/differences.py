"""What arrives or leaves in a sync, told as memories rather than as files, and without secrets."""

from memvault.secrets import Scanner
from memvault.team.objects import Objects, Tree, changed
from memvault.vault.history.edits import Difference, paired, patch_between
from memvault.vault.history.purged import LEDGER
from memvault.vault.layout import template_folder

_EMPTY_BLOBS = (  # with SHA-1 and with SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


def differences(
    objects: Objects, scanner: Scanner, old: Tree, new: Tree, *, patch: bool = False
) -> tuple[Difference, ...]:
    """How two trees differ: first the memories, of which one that moved is one change, then the other files."""
    scope, paths = objects.vault.scope, changed(old, new)
    regular = [path for path in paths if all(tree[path].is_regular for tree in (old, new) if path in tree)]
    before, after = objects.versions(old, regular), objects.versions(new, regular)
    found = [edit.shown(scanner, patch=patch) for edit in paired(scope, before, after)]
    for path in sorted(set(paths).difference(version.path for version in (*before, *after))):
        is_marker = path.startswith(f"{LEDGER}/") or path.endswith("/.gitkeep")
        if not is_marker or (path in new and new[path].blob not in _EMPTY_BLOBS):
            action = "added" if path not in old else "changed" if path in new else "removed"
            lines = _other_patch(objects, scanner, path, old, new) if patch and path in new else None
            found.append(Difference("", scope, action, "", scanner.redact(path), lines))
    return tuple(found)


def _other_patch(objects: Objects, scanner: Scanner, path: str, old: Tree, new: Tree) -> str:
    """The lines of a file that is no memory. One that is as `init` wrote it has none worth reading."""
    before, after = objects.read(old.get(path)), objects.read(new[path])
    if (template := template_folder() / path).is_file() and template.read_bytes() == after:
        return ""
    if b"\0" in after:
        return f"+({len(after):,} bytes that are not text, blob {new[path].blob[:10]})"
    return patch_between(*(scanner.redact(side.decode(errors="replace")) for side in (before, after)))
