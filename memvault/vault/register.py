"""Creating a project and binding a checkout to it."""

import shutil
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.system import config, files, projects
from memvault.system.checkout import Checkout, find_repository, is_too_wide
from memvault.system.git import Git
from memvault.system.home import MEMORIES
from memvault.text.clock import now
from memvault.vault.layout import MARKER
from memvault.vault.repository import Vault
from memvault.vault.store import Store


def likely_projects(home: Path, folder: Path) -> list[projects.Record]:
    """The projects that an unregistered folder may be a moved or second clone of. Only the user can say."""
    record, checkout = projects.locate(home, folder)
    if record:
        return []
    checkout = checkout or _plain(folder)
    roots = set(checkout.root_commits())
    name = projects.safe_name(checkout.main_root.name)
    return [
        known
        for known in projects.records(home)
        if (roots & set(known.identity) and folder.resolve().is_relative_to(_part_of(checkout, known).folder))
        or (known.name == name and not projects.checkouts(known))
    ]


def register(home: Path, folder: Path, name: str | None = None, team_path: Path | None = None) -> Store:
    """Make whatever is missing of a project and its vaults, and bind the folder's checkout to it."""
    Git(folder).run("version")
    config.make_home(home)
    with files.lock(home / "projects.lock"):
        bound, checkout = _what_to_bind(home, folder.resolve(), name)
        record = _record_for(home, name or (bound.name if bound else None), checkout)
        record = _place_team_vault(home, record, team_path, checkout)
        if checkout:
            if bound and bound.name != record.name:
                keys = {projects.key_of(checkout), str(checkout.main_root / checkout.subfolder)}
                projects.save(home, bound._replace(checkouts=tuple(k for k in bound.checkouts if k not in keys)))
            around, whole = projects.locate(home, checkout.folder)
            if whole and around and around.name == record.name:
                checkout = whole
            record = record._replace(
                checkouts=tuple(dict.fromkeys((*record.checkouts, projects.key_of(checkout)))),
                identity=tuple(dict.fromkeys((*record.identity, *checkout.root_commits()))),
            )
        projects.save(home, record)
        store = Store(home, record, checkout or projects.first_checkout(record))
        _hide_from_enclosing_repository(store.paths["team"])
        for vault in store.vaults.values():
            vault.create()
            vault.check_format()
        if checkout and checkout.git_dir:
            _copy_identity(checkout, store.vaults["team"])
        store.state.mkdir(exist_ok=True)
    return store


def _what_to_bind(home: Path, folder: Path, name: str | None) -> projects.Place:
    """The checkout that `init` binds, with the project that has it now.

    Another name, given below a project's top, takes only that folder or submodule and leaves the rest as it is.
    In a repository without a project, only the folder's own name does that.
    """
    bound, checkout = projects.locate(home, folder)
    wanted = (name or "").casefold()
    if checkout is None:
        return bound, None if is_too_wide(folder) or bound else _plain(folder)
    if bound is None:
        for record in projects.records(home):
            if record.name.casefold() == wanted:
                return None, _part_of(checkout, record)
        return None, checkout.narrowed_to(folder) if wanted == folder.name.casefold() else checkout
    if not folder.is_relative_to(checkout.root):
        return bound, None  # typed inside one of the project's vaults
    if wanted in ("", bound.name.casefold()) or folder == checkout.folder:
        return bound, checkout
    repository = find_repository(folder)
    if repository is None:
        return None, _plain(folder)
    return None, repository.narrowed_to(folder) if repository.root == checkout.root else repository


def _part_of(clone: Checkout, record: projects.Record) -> Checkout:
    """A clone, narrowed to the folder that the project has in its other checkouts."""
    first = projects.first_checkout(record)
    return clone._replace(subfolder=first.subfolder) if first and (clone.root / first.subfolder).is_dir() else clone


def _plain(folder: Path) -> Checkout:
    return Checkout(folder.resolve(), folder.resolve())


def _record_for(home: Path, name: str | None, checkout: Checkout | None) -> projects.Record:
    known = {record.name.casefold(): record for record in projects.records(home)}
    if name is None:
        if checkout is None:
            raise InvalidInputError("the home or root folder can't be a project: run init in one, or give --project")
        base = name = projects.safe_name(checkout.main_root.name)[:70].strip(" .") or "project"
        number = 1
        while name.casefold() in known:
            number += 1
            name = f"{base}-{number}"
    record = known.get(name.casefold()) or projects.Record(projects.check_name(name))
    return record._replace(since=record.since or now())


def _place_team_vault(
    home: Path, record: projects.Record, wanted: Path | None, checkout: Checkout | None
) -> projects.Record:
    present = projects.team_folder(home, record)
    if wanted is None and not record.team_path and not present.exists():
        base = config.load(home, record.name).storage_path
        wanted = home / Path(base).expanduser() / record.name if base else None
    if wanted is None or (target := wanted.expanduser().resolve()) == present.resolve():
        return record
    _check_target(home, target, checkout)
    if target.exists() and any(target.iterdir()):
        if any((present / MEMORIES).rglob("*.md")):
            raise InvalidInputError(f"{present} and {target} both hold a vault: give --path an empty folder to move it")
    elif present.exists():
        target.mkdir(parents=True, exist_ok=True)
        target.rmdir()
        shutil.move(present, target)
    return record._replace(team_path=str(target))


def _check_target(home: Path, target: Path, checkout: Checkout | None) -> None:
    taken = [projects.team_folder(home, record).resolve() for record in projects.records(home)]
    taken += [(home / name).resolve() for name in ("global", "projects")]
    if any(target.is_relative_to(path) or path.is_relative_to(target) for path in taken):
        raise InvalidInputError(f"{target} overlaps another vault: give --path a folder of its own")
    if target.exists() and not target.is_dir():
        raise InvalidInputError(f"{target} is a file: give --path a folder")
    names = {entry.name for entry in target.iterdir()} if target.exists() else set()
    is_vault = MARKER in names or names <= {MEMORIES, ".git", ".DS_Store", "README.md"}
    if not is_vault or (checkout and checkout.root.is_relative_to(target)):
        raise InvalidInputError(f"{target} holds other things: give --path an empty folder or a vault, then import")


def _hide_from_enclosing_repository(vault: Path) -> None:
    enclosing = find_repository(vault.parent)
    if enclosing is None or enclosing.git_dir is None:
        return
    exclude = (enclosing.key if enclosing.key.is_dir() else enclosing.git_dir) / "info" / "exclude"
    relative = vault.resolve().relative_to(enclosing.root).as_posix()
    pattern = "/" + "".join(f"\\{letter}" if letter in "*?[\\" else letter for letter in relative) + "/"
    listed = exclude.read_text(encoding="utf-8", errors="replace") if exclude.exists() else ""
    if pattern not in listed.splitlines():
        files.append_text(exclude, ("\n" if listed and not listed.endswith("\n") else "") + f"{pattern}\n")


def _copy_identity(checkout: Checkout, vault: Vault) -> None:
    """People often have a work identity in the checkout only, and the team should see that one."""
    for key in ("user.name", "user.email"):
        theirs = Git(checkout.root).run("config", key, check=False)
        is_set = vault.git.run("config", "--local", key, check=False)
        if theirs and not is_set and theirs != vault.git.as_user.run("config", key, check=False):
            vault.git.run("config", "--", key, theirs)
