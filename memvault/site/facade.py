"""The documentation site of a project."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.index.sweep import digests, sweep
from memvault.memory.record import FOLDER, now
from memvault.site import builder, gather, output, portable
from memvault.site.gather import Options
from memvault.site.pages import Book, book_of
from memvault.site.server import Preview
from memvault.store import Store

DEFAULT_OPTIONS = Options()


class Report(NamedTuple):
    """What a site holds and what it leaves out. `problems` has a line for each file that couldn't be used in full."""

    memories: int
    pages: int
    private_left_out: int
    archived_left_out: int
    problems: list[str]


class Site:
    """Builds and previews the site. Nothing that a vault holds is run, including its `mkdocs.yml`."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def book(self, options: Options = DEFAULT_OPTIONS) -> tuple[Book, Report]:
        """The pages of the team's site, without a theme. Raises SecretError if they would hold a secret."""
        edition, archived, problems = gather.publication(self.store, options)
        book = book_of(edition)
        private = EVERYTHING._replace(scopes=("private", "global"))
        left_out = self.store.catalogue.count(private) if "private" in self.store.vaults else 0
        return book, Report(len(edition.entries), len(book.pages), left_out, archived, list(map(str, problems)))

    def build(self, folder: str | PathLike[str], options: Options = DEFAULT_OPTIONS) -> Report:
        """Build the team's site into a folder that is new, empty, or an earlier site."""
        return self._write(builder.build, Path(folder), options)

    def export(self, folder: str | PathLike[str], options: Options = DEFAULT_OPTIONS) -> Report:
        """Write the team's site as a project that `zensical build` or `mkdocs build` can build without memvault."""
        return self._write(portable.write_project, Path(folder), options)

    def preview(self, port: int = 0, options: Options = DEFAULT_OPTIONS) -> Preview:
        """A loopback server for all scopes, built and listening: call `serve_forever`. Port 0 takes a free one."""

        def build(folder: Path, url: str) -> None:
            builder.build(book_of(gather.preview(self.store, options)), folder, url)

        if "team" not in self.store.vaults:
            self.store.require_project()
        return Preview(port, self._state, build, self.store.warn)

    def _write(self, write: Callable[[Book, Path], None], folder: Path, options: Options) -> Report:
        if any(folder.resolve().is_relative_to(vault.resolve() / FOLDER) for vault in self.store.paths.values()):
            raise InvalidInputError(f"{folder} is among a vault's memories: name a folder outside {FOLDER}/")
        with output.replacing(folder) as fresh:
            book, report = self.book(options)
            write(book, fresh)
        return report

    def _state(self) -> object:
        """Differs whenever a memory file, a vault's history or the date does."""
        logs = [path / ".git" / "logs" / "HEAD" for path in self.store.paths.values()]
        return digests(sweep(self.store.paths)), [log.stat().st_size for log in logs if log.exists()], now()[:10]
