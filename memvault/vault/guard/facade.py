"""Scan for secrets, and allow a false alarm."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.secrets import Scanner, allowed_in
from memvault.secrets.allowed import LOCAL_FOLDER, SHARED_FOLDER, is_fingerprint
from memvault.system import files
from memvault.system.git import Git
from memvault.vault.feature import Feature
from memvault.vault.guard import checks
from memvault.vault.guard.scanning import Leak, scan_changes, scan_commits, scan_content, scan_path, staged_changes
from memvault.vault.layout import MARKER
from memvault.vault.repository import Vault

Location = str | PathLike[str]


class Guard(Feature):
    """The secret guard. It needs no project and writes nothing to the home, so it also runs in CI.

    Where no path is given, it scans the vault around the current folder, or else the project's vaults, or outside any
    project the current folder. `personal` also flags e-mail addresses, phone numbers, private hosts and home paths.
    """

    def scan(self, *paths: Location, personal: bool = False) -> list[Leak]:
        """The leaks in files and folders as they are on disk."""
        targets = [Path(path) for path in paths] or self._usual_folders()
        return [leak for path in targets for leak in scan_path(self._scanner(path), path, personal=personal)]

    def scan_bytes(self, content: bytes, name: str = "-", *, personal: bool = False) -> list[Leak]:
        """The leaks in content that is in no file."""
        return scan_content(self._scanner(Path()), name, content, personal=personal)

    def scan_staged(self, *folders: Location, index_file: str | None = None, personal: bool = False) -> list[Leak]:
        """The leaks in what is staged in the repositories around `folders`, by default around the current one."""
        here = _enclosing(Path(), ".git")
        leaks = []
        for root in _repositories(folders or ([here] if here else self._usual_folders())):
            changes = staged_changes(Git(root), index_file if root == here else None)
            leaks += _under(root, scan_changes(Git(root), self._scanner(root), changes, personal=personal))
        return leaks

    def scan_history(self, *folders: Location, personal: bool = False) -> list[Leak]:
        """The leaks in every commit of every branch and tag: contents, file names and messages."""
        leaks = []
        for root in _repositories(folders or self._usual_folders()):
            leaks += _under(root, scan_commits(Git(root), self._scanner(root), "--all", personal=personal))
        return leaks

    def allow(self, fingerprint: str) -> list[str]:
        """Stop flagging one value. Returns the scopes that hold it, where the allowance is now committed too."""
        name = fingerprint.strip().strip("[]").lower()
        if not is_fingerprint(name):
            raise InvalidInputError("--allow takes the 16-character fingerprint that a finding shows, never the value")
        around = _enclosing(Path(), MARKER)
        vaults = {vault.path.resolve(): vault for vault in self.store.vaults.values() if vault.exists()}
        if around and self.store.record is None and around not in vaults and Vault(around).exists():
            vaults = {around: self._vault_at(around)}
        vaults = vaults or {self.store.paths["global"]: self.store.vault("global")}
        for path in vaults:
            files.write_atomic(path / LOCAL_FOLDER / name, "")
        self.store.reload_rules()
        return [vault.scope for vault in vaults.values() if _publish(vault, name)]

    def check_commit(self, folder: Location, index_file: str | None = None) -> list[Leak]:
        """What the pre-commit hook refuses in a vault: secrets, and conflict markers."""
        return checks.check_commit(self._vault_at(Path(folder)), index_file)

    def check_push(self, folder: Location, remote: str, updates: str) -> list[Leak]:
        """What the pre-push hook refuses in a vault: secrets, drafts and removals. `updates` is the hook's input."""
        return checks.check_push(self._vault_at(Path(folder)), remote, updates)

    def advice(self, leaks: list[Leak]) -> str:
        """What to do about these findings, in a sentence or two."""
        return checks.advice(leaks)

    def _usual_folders(self) -> list[Path]:
        if around := _enclosing(Path(), MARKER):
            return [around]
        return [path for path in self.store.paths.values() if path.is_dir()] if self.store.record else [Path()]

    def _scanner(self, path: Path) -> Scanner:
        """The user's scanner, with what the vault around `path` allows."""
        terms, allowed = self.store.secret_rules()
        vault = _enclosing(path, MARKER)
        return Scanner(terms, [*allowed, *(allowed_in(vault) if vault else ())])

    def _vault_at(self, folder: Path) -> Vault:
        folder = folder.resolve()
        scope = next((scope for scope, path in self.store.paths.items() if path.resolve() == folder), "team")
        return Vault(folder, scope, lambda: self._scanner(folder), self.store.warn)


def _enclosing(path: Path, name: str) -> Path | None:
    """The nearest folder, from `path` upwards, that holds `name`."""
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if (folder / name).exists()), None)


def _repositories(folders: Iterable[Location]) -> list[Path]:
    roots = []
    for folder in map(Path, folders):
        root = _enclosing(folder, ".git") if folder.exists() else None
        if root is None:
            raise InvalidInputError(f"{folder.absolute()} is in no git repository: leave out --staged and --history")
        roots.append(root)
    return list(dict.fromkeys(roots))


def _under(root: Path, leaks: list[Leak]) -> list[Leak]:
    """The leaks with paths that lead to them from the current folder."""
    return leaks if root == Path.cwd().resolve() else [leak._replace(path=str(root / leak.path)) for leak in leaks]


def _publish(vault: Vault, name: str) -> bool:
    """Commit the allowance if the vault's history holds its text, which a hand edit held back until now may bring."""
    vault.commit_hand_edits()
    if all(leak.fingerprint != name for leak in scan_commits(vault.git, Scanner(), "HEAD")):
        return False
    with vault.change("Allow a false alarm", "scan") as change:
        change.write(f"{SHARED_FOLDER}/{name}", "")
    return True
