"""The site that the preview serves: how it is built, when it is out of date, and what its buttons do."""

from contextlib import suppress
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.index.sweep import digests, sweep
from memvault.site import gather, inbox, mkdocs_build
from memvault.site.linking import entries_of
from memvault.site.pages import content_of
from memvault.text.clock import now
from memvault.vault.store import Store


class LiveSite:
    """Every scope of a store. Use it from one thread at a time."""

    def __init__(self, store: Store, options: gather.Options, review: inbox.Review | None) -> None:
        self.store, self._options, self._review = store, options, review
        self._built_from: object = None
        self._watched: dict[Path, object] = {}  # the files other than memories that the last build read

    def is_outdated(self) -> bool:
        """Whether anything that the last build read has changed, or the date has."""
        return self._state() != self._built_from or any(_status(file) != was for file, was in self._watched.items())

    def build(self, folder: Path, url: str) -> None:
        """Fill an empty folder with the pages, which are to be served at `url`."""
        store = self.store
        self._built_from, self._watched = self._state(), {}
        repositories = [store.checkout and store.checkout.git_dir, *(path / ".git" for path in store.paths.values())]
        for file in (*store.settings_files(), *(git / "logs" / "HEAD" for git in repositories if git)):
            self._watch(file)
        self._look_again()
        site = gather.SiteInput(store, self._options, self._watch)
        unreviewed = self._review.unreviewed() if self._review else None
        mkdocs_build.build(content_of(site, entries_of(site), url, unreviewed), folder)

    def perform(self, form: inbox.Form) -> str:
        """Do what a button asks, and say what was done."""
        if not self._review:
            raise InvalidInputError("this preview only shows memories: run `memvault site serve` to change them")
        self._look_again()
        return inbox.perform(self._review, self.store, form)

    def _state(self) -> object:
        """The vaults' files and the date. A folder with a file that may still be changing equals no earlier state."""
        return {folder: digest or object() for folder, digest in digests(sweep(self.store.paths)).items()}, now()[:10]

    def _watch(self, file: Path) -> None:
        if file not in self._watched:
            self._watched[file] = _status(file)

    def _look_again(self) -> None:
        vars(self.store).pop("settings", None)
        self.store.reload_rules()
        self.store.look_again()


def _status(file: Path) -> object:
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return None
