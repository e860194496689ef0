"""The ledger of purged memories: one empty file for each id, so that it never conflicts in a merge."""

from collections.abc import Collection

from memvault.vault.history.commits import Commit, read_log
from memvault.vault.history.versions import Versions, read_versions
from memvault.vault.repository import Vault, is_memory_path

LEDGER = ".purged"


def purged_at(vault: Vault, revision: str = "HEAD") -> set[str]:
    """The ids in a commit's ledger."""
    return set(vault.git.names("ls-tree", "-z", "--name-only", f"{revision}:{LEDGER}", check=False))


def paths_ever(vault: Vault) -> set[str]:
    """The path of every memory that a vault or its history holds. An uncommitted one's is masked, as in a backup."""
    logged = {change.path for commit in read_log(vault, "--all") for change in commit.changes}
    uncommitted = filter(is_memory_path, vault.git.names("ls-files", "--others", "-z"))
    return logged | set(map(vault.scanner().redact, uncommitted))


def versions_of(vault: Vault, commits: list[Commit], ids: Collection[str]) -> Versions:
    """Every version of these memories that the commits wrote or replaced, at whatever path."""
    versions = read_versions(vault, (change for commit in commits for change in commit.changes))
    return {key: version for key, version in versions.items() if version.id in ids}


def carried(vault: Vault, ids: Collection[str], *revisions: str) -> set[str]:
    """Those of the ids that have a version in these commits."""
    versions = versions_of(vault, read_log(vault, *revisions), ids) if ids else {}
    return {version.id for version in versions.values()}
