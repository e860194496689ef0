"""What a vault's history knows of memories that were forgotten or purged."""

from collections.abc import Collection

from memvault.vault.history.commits import changes_in
from memvault.vault.history.versions import Version, Versions
from memvault.vault.layout import is_memory_path
from memvault.vault.repository import Vault

LEDGER = ".purged"  # a folder with an empty file for each purged id, so that it never conflicts in a merge


def purged_at(vault: Vault, revision: str = "HEAD") -> set[str]:
    """The ids in a commit's ledger."""
    return set(vault.git.names("ls-tree", "-z", "--name-only", f"{revision}:{LEDGER}", check=False))


def deleted_versions(vault: Vault) -> list[Version]:
    """The memories whose files a commit of the vault's branch deleted, as they last were."""
    deletions = (change for change in changes_in(vault.git, "--ignore-missing", "HEAD") if not change.new)
    return list(Versions(vault).of(deletions).values())


def paths_ever(vault: Vault) -> set[str]:
    """The path of every memory that a vault or its history holds. An uncommitted one's is masked, as in a backup."""
    logged = {change.path for change in changes_in(vault.git, "--all") if change.is_memory}
    uncommitted = filter(is_memory_path, vault.git.names("ls-files", "--others", "-z"))
    return logged | set(map(vault.scanner().redact, uncommitted))


def carried(vault: Vault, ids: Collection[str], *revisions: str) -> set[str]:
    """Those of the ids that have a version in these commits."""
    return {version.id for version in Versions(vault).ever(*revisions) if version.id in ids} if ids else set()
