"""A project and its memories."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from memvault.api.features import Features
from memvault.errors import BusyError, InvalidInputError, NotFoundError
from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.system import config, files, projects
from memvault.system.checkout import find_repository
from memvault.system.home import MEMORIES
from memvault.text import plural
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.index import Progress
    from memvault.index.catalogue import Problem
    from memvault.index.searcher import Hit
    from memvault.vault.curation.changes import Forgotten
    from memvault.vault.curation.pairs import Pair
    from memvault.vault.curation.reconcile import Saved

Location = str | PathLike[str]


class Project(Features):
    """The memories of one project, with the user's global ones. Use it from one thread at a time.

    Every call sees the files as they are then. Expected failures raise `MemvaultError`.
    `origin` names the caller in commit trailers.
    """

    def __init__(self, store: Store, origin: str = "api", folder: Path | None = None) -> None:
        super().__init__(store)
        self.origin = origin
        self._folder = folder  # where it was opened, which gives new memories their package

    @classmethod
    def open(
        cls,
        folder: Location = ".",
        name: str | None = None,
        *,
        home: Location | None = None,
        origin: str = "api",
        warn: Callable[[str], None] | None = None,
    ) -> Self:
        """The project called `name`, or the one that `folder` belongs to, or outside any repository the one that
        `switch` chose. Failing those, the result has only global memories.
        """
        root = _home(home)
        record, checkout = projects.locate(root, Path(folder))
        if name is None and record is None and checkout is None:
            name = projects.current(root)
        if name is not None and (record is None or record.name != name):
            record = projects.named(root, name)
            checkout = projects.checkout_for(record, checkout)
        return cls(Store(root, record, checkout, warn=warn), origin, Path(folder).absolute())

    @classmethod
    def init(
        cls,
        folder: Location = ".",
        name: str | None = None,
        *,
        path: Location | None = None,
        extractor: str | None = None,
        home: Location | None = None,
        origin: str = "api",
    ) -> Self:
        """Create the folder's project, or bind it to the one called `name`, with vaults and their git hooks.

        `path` puts or moves the team vault there. Safe to repeat. `setup.install` connects an agent.
        """
        from memvault.vault.guard import hooks
        from memvault.vault.register import register

        if extractor is not None:
            config.convert("capture.extractor", extractor)
        store = register(_home(home), Path(folder), name, Path(path) if path else None)
        if extractor is not None:
            config.save(store.home, "capture.extractor", extractor, store.name)
        for vault in store.vaults.values():
            hooks.install(vault)
        return cls(Store(store.home, store.record, store.checkout), origin)

    @staticmethod
    def likely_projects(folder: Location = ".", *, home: Location | None = None) -> list[projects.Record]:
        """The projects that an unregistered folder may be a moved or second clone of, to offer before `init`."""
        from memvault.vault.register import likely_projects

        return likely_projects(_home(home), Path(folder))

    @classmethod
    def of_vault(cls, path: Location, *, origin: str = "api") -> Self:
        """One vault on its own, as in CI, with the checkout around the current folder. Leaves no cache behind."""
        import shutil
        import tempfile
        import weakref

        vault = Path(path).resolve()
        if not (vault / MEMORIES).is_dir() and not (vault / "memvault.toml").is_file():
            raise InvalidInputError(f"{vault} is not a vault: give the folder that holds memvault.toml")
        scratch = Path(tempfile.mkdtemp(prefix="memvault-"))
        checkout = find_repository(Path())
        store = Store.of_vault(_home(None), vault, scratch, checkout if checkout and checkout.root != vault else None)
        weakref.finalize(store, shutil.rmtree, scratch, ignore_errors=True)
        return cls(store, origin)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the index, as the end of a `with` block does. A later call opens it again."""
        self.store.close()

    @property
    def name(self) -> str | None:
        """The project's name; None outside any project."""
        return self.store.name

    @property
    def vaults(self) -> dict[str, Path]:
        """The folder of each vault that the project reads, by scope."""
        return self.store.readable

    def require_project(self) -> str:
        """The project's name. Raises NotInitialisedError outside any project."""
        return self.store.require_project().name

    def is_on(self, kind: str) -> bool:
        """Whether "capture" or "recall" runs: it is neither paused nor turned off by MEMVAULT_DISABLE."""
        return self.store.is_on(kind)

    def at_once(self) -> AbstractContextManager[Callable[[], None]]:
        """A block whose calls share one check of the files. Within it, a file edited in place may go unseen.

        It gives a function that has the next call check again, for after a wait.
        """
        return self.store.one_call()

    def add(self, text: str, **keys: Any) -> Memory:
        """Save a memory and return it. Takes the arguments of `remember`."""
        return self.remember(text, **keys).memory

    def remember(
        self,
        text: str,
        *,
        type: str | None = None,
        scope: str | None = None,
        cites: Iterable[str] = (),
        supersedes: Iterable[str] = (),
        redact: bool = False,
        by_agent: bool = False,
        **keys: Any,
    ) -> "Saved":
        """Save a memory, and say whether it was new, already known or a correction, and which others are like it.

        `keys` are those of the file, such as `title`, `tags` and `pinned`. It replaces only what `supersedes` names, or
        what its text says it changes. A replacement takes the old memory's type, pin, tags, paths and commands, and
        stays private or global if that was. Text with a secret is refused unless `redact` is set.
        """
        from memvault.memory import codec
        from memvault.vault.curation import changes, drafts, reconcile

        codec.check_text(text)
        replaced = [self.store.get(id) for id in drafts.many(supersedes)]
        type = type or (replaced[0].type if replaced else "fact")
        if scope is None and not by_agent:
            scope = next((memory.scope for memory in replaced if memory.scope in ("private", "global")), None)
        scope = scope or changes.scope_for(self.store, type, by_agent=by_agent)
        self.store.vault(scope)
        source = drafts.source(self.store, scope, self._folder, self.origin if by_agent else "")
        keys = drafts.safe_keys(self.store, {"body": text, "type": type, "source": source, **keys}, redact)
        draft = Memory(**keys, scope=scope, cites=drafts.cites(self.store, cites), supersedes=changes.chain(replaced))
        cleared = [key for key in ("pinned", "priority", "stop") if key in keys]
        return reconcile.remember(self.store, [draft], self.origin, by_agent=by_agent, cleared=cleared)[0]

    def get(self, id: str, *, as_of: str | None = None) -> Memory:
        """The memory with this id or unique prefix, whatever its status. `as_of` is a date or a git ref."""
        if as_of is None:
            return self.store.get(id)
        found = [memory for memory in self.history.as_of(as_of) if memory.id.startswith(id.lower())]
        if len(found) != 1:
            raise NotFoundError(f"{plural(len(found), 'memory')} had an id like {id!r} then: try `list --as-of`")
        return found[0]

    def with_id_prefix(self, prefix: str, limit: int = 50) -> list[Memory]:
        """The memories whose ids start so."""
        return self.store.catalogue.with_id_prefix(prefix, limit)

    def read(self, id: str) -> Memory:
        """Like `get`, and counted as a use, which ranks the memory a little higher."""
        memory = self.get(id)
        self.store.usage.used([memory.id])
        return memory

    def memories(self, filter: Filter = ACTIVE, limit: int | None = None, *, as_of: str | None = None) -> list[Memory]:
        """Memories, newest first: the active ones unless `filter` says otherwise. `as_of` is a date or a git ref."""
        if as_of is None:
            return self.store.memories(filter, limit)
        then = [memory for memory in self.history.as_of(as_of) if filter.accepts(memory)]
        return sorted(then, key=lambda memory: memory.created, reverse=True)[:limit]

    def count(self, filter: Filter = ACTIVE) -> int:
        """How many memories pass a filter, those of read-only vaults included."""
        return self.store.catalogue.count(filter)

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10) -> list["Hit"]:
        """The best matches for plain text. A memory whose cited code has changed is marked and ranked lower."""
        return self.recall.search(query, filter, limit)

    def update(self, id: str, *, redact: bool = False, by_agent: bool = False, **keys: Any) -> Memory:
        """Change some keys, or `body`. An agent's change to a team memory is written as a private replacement."""
        from memvault.vault.curation import changes, drafts

        if "cites" in keys:
            keys["cites"] = drafts.cites(self.store, keys["cites"])
        old, named = self._reach(id), keys.pop("supersedes", None)
        replaced = changes.chain(map(self.get, drafts.many(named)))
        keys = drafts.safe_keys(self.store, keys, redact, old.title)
        memory = changes.update(self.store, old, self.origin, by_agent=by_agent, **keys)
        if named is None:
            return memory
        from memvault.vault.curation import replacements

        stands_in_for = [old.id] if memory.id != old.id else []
        return replacements.supersede(self.store, memory, (*stands_in_for, *replaced), self.origin, by_agent=by_agent)

    def replace(self, id: str, *, by: str) -> Memory:
        """Have the memory `by` replace another, besides any that it replaces already. Returns the replacement."""
        from memvault.vault.curation import changes, replacements

        newer = self.get(by)
        return replacements.supersede(
            self.store, newer, (*changes.chain([self.get(id)]), *newer.supersedes), self.origin
        )

    def keep(self, *ids: str) -> list[Memory]:
        """Put memories in force: undo their replacement, archiving or expiry, or free them from their branch.

        Two that are alike are noted as both true, and are no longer pointed out.
        """
        from memvault.vault.curation import replacements

        return replacements.keep(self.store, list({m.id: m for m in map(self.get, ids)}.values()), self.origin)

    def similar_pairs(self, among: Iterable[Memory] | None = None) -> list["Pair"]:
        """Active memories that are alike, or only the pairs with one of `among`. `replace` or `keep` settles a pair."""
        from memvault.vault.curation.pairs import similar_pairs

        return similar_pairs(self.store, among)

    def stranded(self) -> list[Memory]:
        """The memories whose branch was deleted with no sign of a merge. `keep` or `forget` settles each."""
        from memvault.vault.curation.branch_notes import stranded

        return stranded(self.store)

    def branch_notes(self, branch: str | None = None) -> str:
        """What a branch, or the current one, decided and found, as Markdown for its pull request."""
        from memvault.vault.curation.branch_notes import markdown

        return markdown(self.store, branch)

    def done(self, id: str) -> Memory:
        """Mark a memory, usually a to-do, as done."""
        return self.update(id, status="done")

    def file_text(self, id: str) -> str:
        """A memory's whole file."""
        memory = self._reach(id)
        return self.store.vault(memory.scope).read(memory.path)

    def rewrite(self, id: str, old_text: str, new_text: str, *, redact: bool = False) -> Memory:
        """Replace a memory's whole file, unless it is no longer `old_text`."""
        from memvault.vault.curation import changes, drafts

        new_text = drafts.safe_text(self.store, new_text, redact)
        return changes.rewrite(self.store, self._reach(id), old_text, new_text, self.origin)

    def keep_unsaved(self, text: str) -> Path:
        """Put typed text that couldn't be saved in a file, with secrets masked, and return the file."""
        from memvault.secrets import drop_private

        file = self.store.state / "unsaved.md"
        files.write_atomic(file, self.store.scanner.redact(drop_private(text)))
        return file

    def forget(self, *ids: str, by_agent: bool = False) -> "Forgotten":
        """Delete memories, and keep capture from saving them again. Git's history keeps their text."""
        from memvault.vault.curation import changes

        memories = {memory.id: memory for memory in map(self._reach, ids)}
        return changes.forget(self.store, list(memories.values()), self.origin, by_agent=by_agent)

    def problems(self) -> list["Problem"]:
        """Files that are skipped, partly ignored, or share an id."""
        return self.store.problems()

    def status(self) -> dict[str, Any]:
        """Where everything is and how it stands, as `status --json` prints it."""
        from memvault.api.status import status

        return status(self)

    def model_state(self) -> str:
        """Whether the embedding model is "ready", "not-downloaded", "off", or lacks the extra ("no-extra")."""
        from memvault.index import model_files as models

        return models.state(self.store.settings.embeddings_model, self.store.home)

    def download_model(self, progress: "Progress | None" = None) -> None:
        """Fetch the embedding model. Nothing else ever does."""
        from memvault.index import model_files as models

        models.download(self.store.settings.embeddings_model, self.store.home, progress)

    def reindex(self, progress: "Progress | None" = None) -> int:
        """Rebuild the catalogue and the keyword index, and embed what is new. Returns the number of memories."""
        self.store.discard_catalogue()
        self.store.searcher.rebuild(progress)
        return self.store.catalogue.count(EVERYTHING)

    def catch_up(self, progress: "Progress | None" = None) -> None:
        """Do the index's outstanding work now, unless another process is at it."""
        with suppress(BusyError), files.lock(self.store.cache / "catch-up.lock", 0):
            self.store.searcher.catch_up(progress)

    def _reach(self, id: str) -> Memory:
        from memvault.vault.curation import changes

        return changes.reach(self.store, id)


def _home(home: Location | None) -> Path:
    return Path(home).absolute() if home else config.default_home()
