"""One project's storage: its three vaults, their index, its settings and its state. Features are built on this."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.errors import InvalidInputError, NotFoundError, NotInitialisedError
from memvault.index.filter import ACTIVE, READ_ONLY, Filter
from memvault.memory.record import SCOPES, Memory
from memvault.system import config, files, log, projects
from memvault.system.checkout import Checkout
from memvault.text import printable

if TYPE_CHECKING:
    from memvault.index.catalogue import Catalogue, Problem
    from memvault.index.embedder import Embedder
    from memvault.index.searcher import Hit, Searcher
    from memvault.memory.branches import Branches
    from memvault.memory.usage import Usage
    from memvault.secrets import Scanner
    from memvault.vault.repository import Vault

_HURRIED_GIT_SECONDS = 0.2


class Store:
    """Without a `record`, only the global vault is there. Each part is imported and opened at its first use.

    Reads see the files as they are. `one_call` says how often that is checked.
    """

    def __init__(
        self,
        home: Path,
        record: projects.Record | None = None,
        checkout: Checkout | None = None,
        *,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.home = home
        self.record = record
        self.name = record.name if record else None
        self.checkout = checkout
        self.warn = warn or self.log
        # A server that watches the files replaces this.
        self.edited_folders: Callable[[], set[str] | None] = lambda: None
        self.open_embedder: Callable[[Path], Embedder] | None = None  # for a process that shares one model
        folder = projects.folder_of(home, self.name)
        self.state = folder / "state"
        self.cache = folder / "cache"
        self.paths = {"global": home / "global"}
        if record:
            self.paths = {"private": folder / "private", "team": projects.team_folder(home, record), **self.paths}
        self._calls = 0  # how deep `one_call` is nested
        self._hurried = False
        self._checked_at: dict[str, int] | None = None  # how often each vault had been locked at this call's last read
        self._branches: dict[Checkout | None, Branches] = {}  # a server's store moves between worktrees

    @classmethod
    def of_vault(cls, home: Path, vault: Path, scratch: Path, checkout: Checkout | None = None) -> "Store":
        """One vault alone, as the team scope, with its state and cache in `scratch`."""
        store = cls(home, checkout=checkout)
        store.paths, store.state, store.cache = {"team": vault}, scratch / "state", scratch / "cache"
        return store

    @cached_property
    def settings(self) -> config.Settings:
        """The user's settings for this project."""
        return config.load(self.home, self.name)

    @cached_property
    def read_only(self) -> dict[str, Path]:
        """The vaults that `vaults.read` names, by their scopes, such as "read:conventions"."""
        found: dict[str, Path] = {}
        for folder in self.settings.read_vaults if "global" in self.paths else ():
            path = (self.home / os.path.expanduser(folder)).resolve()
            if path not in (*found.values(), *(own.resolve() for own in self.paths.values())):
                name = (
                    projects.safe_name(path.parent.name if path.name == "team" else path.name).lower().replace(" ", "-")
                )
                found[f"{READ_ONLY}{name}" + (f"-{len(found) + 1}" if READ_ONLY + name in found else "")] = path
        return found

    @property
    def readable(self) -> dict[str, Path]:
        """Every vault that is searched and recalled, by scope, most specific first."""
        return self.paths | self.read_only

    @cached_property
    def vaults(self) -> dict[str, "Vault"]:
        """The vaults by scope, most specific first. The global one may not exist yet."""
        from memvault.vault.repository import Vault

        spares = {"team": self.state.parent / "team-spare.git"} if self.record and self.record.team_path else {}
        return {
            scope: Vault(path, scope, lambda: self.scanner, self.warn, spare=spares.get(scope))
            for scope, path in self.paths.items()
        }

    def vault(self, scope: str) -> "Vault":
        """The vault to write to."""
        if scope in self.read_only:
            raise InvalidInputError(
                f"that memory is in {self.read_only[scope]}, which this project only reads: "
                "change it there, or replace it here with `memvault add --supersedes ID`"
            )
        if scope not in SCOPES:
            raise InvalidInputError(f"{scope!r} is not a scope: use one of {', '.join(SCOPES)}")
        if scope not in self.vaults:
            self.require_project()
        if scope == "global" and not self.paths[scope].exists():
            config.make_home(self.home)
            self.vaults[scope].create()
        return self.vaults[scope]

    def vault_to_read(self, scope: str) -> "Vault":
        """The vault that holds a scope's memories, which may be a read-only one."""
        from memvault.vault.repository import Vault

        if scope not in self.read_only:
            return self.vaults[scope]
        vault = Vault(self.read_only[scope], scope, lambda: self.scanner, self.warn)
        vault.git.keeps_cache = False
        return vault

    def require_project(self) -> projects.Record:
        """The project's record. Raises NotInitialisedError outside any project."""
        if self.record is None:
            raise NotInitialisedError(
                "this folder belongs to no project: run init (`memvault init`), or give --project"
            )
        return self.record

    def require_checkout(self) -> Checkout:
        """The project's working copy. Raises NotInitialisedError if there is none."""
        if self.checkout is None:
            raise NotInitialisedError("this needs the project's code: run it in a checkout where `memvault init` ran")
        return self.checkout

    def secret_rules(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The user's own terms and the allowed fingerprints, as they now are."""
        from memvault.secrets import allowed_in

        allowed = {fingerprint for path in self.paths.values() for fingerprint in allowed_in(path)}
        return self.settings.privacy_terms, tuple(sorted(allowed))

    def settings_files(self) -> list[Path]:
        """What decides, besides the memory files, which memories this store has."""
        from memvault.secrets.allowed import LOCAL_FOLDER, SHARED_FOLDER

        allowances = [path / folder for path in self.paths.values() for folder in (LOCAL_FOLDER, SHARED_FOLDER)]
        return [self.home / "config.toml", self.home / "projects", self.state.parent / projects.RECORD, *allowances]

    @cached_property
    def scanner(self) -> "Scanner":
        """The secret scanner, with the user's terms and allowances."""
        from memvault.secrets import Scanner

        return Scanner(*self._rules)

    @cached_property
    def _rules(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.secret_rules()

    @property
    def basis(self) -> object:
        """The record, settings and secret rules that it goes by."""
        return self.record, self.settings, self._rules

    def reload_rules(self) -> None:
        """Take in allowances that were made or pulled since the scanner was."""
        if self._rules != self.secret_rules():
            self.close()
            for part in ("_rules", "scanner", "_catalogue"):
                self.__dict__.pop(part, None)
            self._checked_at = None

    @cached_property
    def usage(self) -> "Usage":
        """How often memories were opened or said again."""
        from memvault.memory.usage import Usage

        return Usage(self.state)

    @property
    def branches(self) -> "Branches":
        """Which branches hold work that the checkout lacks."""
        from memvault.memory.branches import Branches

        if self.checkout not in self._branches:
            self._branches[self.checkout] = Branches(self.checkout, self.state, self.cache)
        return self._branches[self.checkout]

    @cached_property
    def _catalogue(self) -> "Catalogue":
        import zlib

        from memvault.index.catalogue import Catalogue
        from memvault.secrets import RULES_VERSION

        if not self.home.exists() and self.cache.is_relative_to(self.home):
            config.make_home(self.home)
        basis = (*self._rules, *self.read_only)
        rules = f"{RULES_VERSION} {zlib.crc32(ascii(basis).encode())}"
        return Catalogue(self.cache, self.readable, lambda: self.scanner, rules)

    @property
    def catalogue(self) -> "Catalogue":
        """The catalogue, brought in step with the files."""
        edited = self._unchecked_folders()
        if edited != set() or not self._catalogue.is_current():
            try:
                self._check_vaults()
            except BaseException:
                self._catalogue.close()  # the watcher won't report these edits again
                raise
            if not self._catalogue.refresh(hurried=self._hurried, edited=edited):
                self.index_in_background()
        if self._calls:
            self._checked_at = {scope: vault.times_locked for scope, vault in self.vaults.items()}
        bound = self._catalogue.branches  # checked at every read, as git may switch branches while no memory changes
        self._catalogue.away = (
            self.branches.away(bound, _HURRIED_GIT_SECONDS if self._hurried else None) if bound else {}
        )
        if bound and self.branches.is_behind and self._hurried:
            self.index_in_background()
        return self._catalogue

    def _check_vaults(self) -> None:
        self.reload_rules()
        if self.record and self.record.team_path:
            self.vaults["team"].recover()
        for vault in self.vaults.values():
            vault.check_format()

    def _unchecked_folders(self) -> set[str] | None:
        """The folders in which a file may have been edited in place unseen; None for all."""
        if self._checked_at is None:
            return self.edited_folders()
        locked = [scope for scope, vault in self.vaults.items() if vault.times_locked != self._checked_at[scope]]
        if not locked:
            return set()
        return self._catalogue.folders_of(locked) if (edited := self.edited_folders()) is None else edited

    @cached_property
    def _searcher(self) -> "Searcher":
        from memvault.index.searcher import Searcher

        return Searcher(
            self._catalogue,
            self.cache,
            self.settings,
            self.home,
            usage=self.usage,
            open_embedder=self.open_embedder,
            on_backlog=self.index_in_background,
        )

    @property
    def searcher(self) -> "Searcher":
        """Search over the files as they now are."""
        _ = self.catalogue
        self._searcher.hurried = self._hurried
        return self._searcher

    @contextmanager
    def one_call(self, *, hurried: bool = False) -> Iterator[Callable[[], None]]:
        """Check every file only at the block's first read, and a vault's files again once it is locked.

        Other reads check the folders, and so see all that git or memvault writes, but not a file edited in place.
        A `hurried` call leaves a backlog of indexing to another process, and answers with what it has.
        """
        was_hurried = self._hurried
        self._hurried |= hurried
        self._calls += 1
        try:
            yield self.look_again
        finally:
            self._hurried = was_hurried
            self._calls -= 1
            if not self._calls:
                self.look_again()

    def look_again(self) -> None:
        """Have the next read check every file, in a call that runs for long."""
        self._checked_at = None

    def discard_catalogue(self) -> None:
        """Have the next read parse every file again."""
        self._catalogue.close()
        self._catalogue.database.delete()

    def index_in_background(self) -> None:
        """Have another process catch the index up."""
        if self.cache.is_relative_to(self.home):
            project = [f"--project={self.name}"] if self.name else []
            files.spawn("reindex", "--background", *project, home=self.home, cwd=self.home)

    def get(self, id: str) -> Memory:
        """The memory with this id or unique prefix, whatever its status."""
        prefix = printable(id).strip().strip("[]").lower()
        found = self.catalogue.with_id_prefix(prefix) if prefix else []
        found = [memory for memory in found if memory.id == prefix] or found
        if not found:
            raise NotFoundError(f"no memory has the id {prefix[:70]!r}: `memvault list --all` shows the ids")
        if len(found) > 1 and found[0].id == found[-1].id:
            places = " and ".join(memory.file for memory in found)
            raise NotFoundError(f"{places} have the same id: delete one, or remove the id line from one")
        if len(found) > 1:
            raise NotFoundError(f"{prefix!r} could be {', '.join(m.id for m in found[:5])}: give more of the id")
        return found[0]

    def memories(self, filter: Filter = ACTIVE, limit: int | None = None) -> list[Memory]:
        """The memories that pass a filter, newest first. Those of read-only vaults come only if it names them."""
        own = tuple(self.paths) if self.read_only else ()
        return self.catalogue.memories(filter._replace(scopes=filter.scopes or own), limit)

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10, *, semantic: bool = True) -> list["Hit"]:
        """The best matches for plain text."""
        return self.searcher.search(query, filter, limit, semantic=semantic)

    def problems(self) -> list["Problem"]:
        """Files that are skipped, partly ignored, or share an id."""
        return [problem for problem in self.catalogue.problems() if problem.scope in self.paths]

    def is_on(self, kind: str) -> bool:
        """Whether "capture" or "recall" runs."""
        return projects.is_on(self.home, self.name, kind)

    def log(self, message: str) -> None:
        """Add a line to the project's log, without secrets. Never fails."""
        log.write(self.state, self.scanner.redact(message))

    def close(self) -> None:
        """Release the index. The store opens it again if it is used again."""
        if "_catalogue" in self.__dict__:
            self._catalogue.close()
        if searcher := self.__dict__.pop("_searcher", None):
            searcher.close()
