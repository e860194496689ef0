"""What the git hooks refuse."""

import os

from memvault.errors import InvalidInputError
from memvault.memory.codec import check_text
from memvault.secrets import refuse_private
from memvault.vault.guard.scanning import Leak, scan_changes, scan_content, scan_outgoing, staged_changes
from memvault.vault.history.commits import commit_at, read_blobs, read_log, read_texts
from memvault.vault.history.drafts import FORMER, earlier_texts, fitting_path
from memvault.vault.history.purged import carried, purged_at
from memvault.vault.history.rewinds import rewound
from memvault.vault.history.versions import read_versions
from memvault.vault.repository import Vault

PURGED, DRAFT, REWOUND = "purged memory", "text that was since edited out or forgotten", "removed by a forced push"
CHECKED = "MEMVAULT_CHECKED_COMMIT"  # set by our own pushes, which needn't be checked twice


def check_commit(vault: Vault, index_file: str | None = None) -> list[Leak]:
    """Secrets in what is staged, and memories that were left with conflict markers or a private span."""
    changes = staged_changes(vault.git, index_file)
    leaks = scan_changes(vault.git, vault.scanner(), changes)
    memories = [change for change in changes if change.is_memory and change.new]
    texts = read_texts(vault.git, (change.new for change in memories))
    for change in memories:
        try:
            check_text(texts[change.new])
            refuse_private(texts[change.new])
        except InvalidInputError as error:
            leaks.append(Leak(vault.scanner().redact(change.path), 1, str(error), ""))
    return leaks


def check_push(vault: Vault, remote: str, updates: str) -> list[Leak]:
    """Secrets, drafts and removed memories in a push. `updates` is what git gives a pre-push hook."""
    scanner = vault.scanner()
    leaks = []
    for line in updates.splitlines():
        _, ours, ref, theirs = line.rsplit(" ", 3)
        if not ours.strip("0") or ours == os.environ.get(CHECKED):
            continue  # a deletion sends nothing
        leaks += scan_content(scanner, "(ref name)", ref.encode(errors="replace"))
        tip = commit_at(vault.git, ours)
        if tip != ours:
            leaks += [leak for _, tag in read_blobs(vault.git, [ours]) for leak in scan_content(scanner, ref, tag)]
        if tip:
            tracked = vault.git.run("for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}/").split()
            published = list(dict.fromkeys(filter(None, [commit_at(vault.git, theirs), *tracked])))
            leaks += scan_outgoing(vault.git, scanner, tip, published)
            leaks += _purged_again(vault, [tip, "--not", *published], ["HEAD", tip, *published])
            leaks += _drafts(vault, tip, published)
            tracking_ref = f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}"
            if present := commit_at(vault.git, theirs):
                leaks += [
                    Leak(ref, 1, REWOUND, "", commit) for commit in rewound(vault.git, tracking_ref, tip, present)
                ]
    return list(dict.fromkeys(leaks))


def _drafts(vault: Vault, tip: str, published: list[str]) -> list[Leak]:
    """Earlier text in the commits, their subjects or new files' names. What any remote has had is no draft."""
    published = [*published, *vault.git.run("for-each-ref", "--format=%(objectname)", "refs/remotes/", FORMER).split()]
    found = [(commit.hash, path) for commit, path in earlier_texts(vault.git, tip, published)]
    changes = [change for commit in read_log(vault, tip, "--not", *published) for change in commit.changes]
    new_paths = {change.path for change in changes if not change.old}
    versions = read_versions(vault, (change for change in changes if change.path in new_paths)).values()
    found += [("", one.path) for one in versions if one.memory and fitting_path(one.memory) != one.path]
    return [Leak(vault.scanner().redact(path), 1, DRAFT, "", commit) for commit, path in found]


def _purged_again(vault: Vault, outgoing: list[str], tips: list[str]) -> list[Leak]:
    """After a purge, a plain `git pull` merges the old history into the new. Pushing that would undo the purge."""
    ids = set().union(*(purged_at(vault, tip) for tip in tips))
    return [Leak(id, 1, PURGED, "") for id in sorted(carried(vault, ids, *outgoing))]
