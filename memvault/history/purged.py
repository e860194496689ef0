"""The ledger of purged memories: one empty file for each id, so that it never conflicts in a merge."""

from collections.abc import Collection
from pathlib import PurePosixPath

from memvault.history.commits import Commit
from memvault.history.versions import Version, Versions, read_versions
from memvault.vault import Vault

LEDGER = ".purged"


def purged_at(vault: Vault, revision: str = "HEAD") -> set[str]:
    """The ids in a commit's ledger."""
    return set(vault.git.names("ls-tree", "-z", "--name-only", f"{revision}:{LEDGER}", check=False))


def versions_of(vault: Vault, commits: list[Commit], ids: Collection[str]) -> Versions:
    """Every version of these memories that the commits wrote or replaced, at whatever path."""
    versions = read_versions(vault, (change for commit in commits for change in commit.changes))
    return {key: version for key, version in versions.items() if id_of(version) in ids}


def id_of(version: Version) -> str:
    """A version's id. One that can't be read, say for its conflict markers, is known by the end of its file's name."""
    return version.memory.id if version.memory else PurePosixPath(version.path).stem.rpartition("-")[2]
