"""What the git hooks refuse."""

import os
from collections.abc import Iterator

from memvault.errors import InvalidInputError
from memvault.memory.codec import check_text
from memvault.secrets import refuse_private
from memvault.vault.guard.hooks import CHECKED
from memvault.vault.guard.scanning import Leak, scan_changes, scan_content, scan_outgoing, staged_changes
from memvault.vault.history.commits import changes_in, read_blobs, read_texts
from memvault.vault.history.drafts import FORMER, earlier_texts, fitting_path
from memvault.vault.history.purged import carried, purged_at
from memvault.vault.history.rewinds import rewound
from memvault.vault.history.versions import Versions
from memvault.vault.repository import Vault

# The rules of findings that are no secrets.
PURGED, DRAFT, REWOUND = "purged memory", "text that was since edited out or forgotten", "removed by a forced push"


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
    leaks: list[Leak] = []
    for line in updates.splitlines():
        _, ours, ref, theirs = line.rsplit(" ", 3)
        if ours.strip("0") and ours != os.environ.get(CHECKED):  # all zeros is a deletion, which sends nothing
            leaks += _check_ref(vault, remote, ref, ours, vault.git.commit_at(theirs))
    return list(dict.fromkeys(leaks))


def advice(leaks: list[Leak]) -> str:
    """What to do about these findings."""
    if any(leak.rule == PURGED for leak in leaks):
        return "It would bring back a purged memory: run `memvault sync`, which leaves that out."
    if cure := next((leak.cure() for leak in leaks if leak.fingerprint), ""):
        allow = "For a false alarm, run `memvault scan --allow FINGERPRINT` with the code in brackets."
        return f"{cure[0].upper()}{cure[1:]}. {allow}"
    if any(leak.rule in (DRAFT, REWOUND) for leak in leaks):
        return "Run `memvault sync`, which shows what it sends and sends only that."
    return "Mend the file and try again."


def _check_ref(vault: Vault, remote: str, ref: str, ours: str, theirs: str) -> Iterator[Leak]:
    """What is wrong with putting our commit or tag on a remote's ref, which is now at the commit `theirs`."""
    git, scanner = vault.git, vault.scanner()
    yield from scan_content(scanner, "(ref name)", ref.encode(errors="replace"))
    if (tip := git.commit_at(ours)) != ours:
        yield from (leak for _, tag in read_blobs(git, [ours]) for leak in scan_content(scanner, ref, tag))
    if not tip:
        return
    published = list(dict.fromkeys(filter(None, [theirs, *git.refs(f"refs/remotes/{remote}/").values()])))
    yield from scan_outgoing(git, scanner, tip, published)
    # After a purge, a plain `git pull` merges the old history into the new. Pushing that would undo the purge.
    purged = {id for commit in ("HEAD", tip, *published) for id in purged_at(vault, commit)}
    yield from (Leak(id, 1, PURGED, "") for id in sorted(carried(vault, purged, tip, "--not", *published)))
    yield from _drafts(vault, tip, [*published, *git.refs("refs/remotes/", FORMER).values()])
    if theirs:
        dropped = rewound(git, f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}", tip, theirs)
        yield from (Leak(ref, 1, REWOUND, "", commit) for commit in dropped)


def _drafts(vault: Vault, tip: str, published: list[str]) -> list[Leak]:
    """Earlier text in the commits, their subjects or new files' names. What any remote has had is no draft."""
    found = [(commit.hash, path) for commit, path in earlier_texts(vault.git, tip, published)]
    changes = changes_in(vault.git, tip, "--not", *published)
    new_paths = {change.path for change in changes if not change.old}
    versions = Versions(vault).of(change for change in changes if change.path in new_paths).values()
    found += [("", one.path) for one in versions if one.memory and fitting_path(one.memory) != one.path]
    return [Leak(vault.scanner().redact(path), 1, DRAFT, "", commit) for commit, path in found]
