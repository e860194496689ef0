"""The site that the preview serves: how it is built, when it is out of date, and what its buttons do."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from memvault.errors import InvalidInputError
from memvault.index.file_times import digests, sweep
from memvault.site import gather, inbox, mkdocs_build
from memvault.site.linking import entries_of
from memvault.site.pages import content_of
from memvault.text.clock import now
from memvault.vault.store import Store


class LiveSite:
    """Every scope of a store, built into a folder of `scratch` that is named by `build_id`. Threads may share it."""

    def __init__(self, store: Store, options: gather.Options, review: inbox.Review | None) -> None:
        self.store, self._options, self._review = store, options, review
        self.scratch = Path(mkdtemp(prefix="memvault-preview-"))
        self.build_id = ""
        self._lock = threading.Lock()
        self._built_from: object = None
        self._watched: dict[Path, object] = {}  # the files other than memories that the last build read

    def refresh(self, url: str) -> None:
        """Build the pages to be served at `url`, unless the date and all that the last build read are the same."""
        with self._lock:
            if self._state() == self._built_from and all(_status(file) == was for file, was in self._watched.items()):
                return
            build_id = os.urandom(8).hex()
            self._build(self.scratch / build_id, url)
            previous, self.build_id = self.build_id, build_id
            for folder in self.scratch.iterdir():
                if folder.is_dir() and folder.name not in (previous, build_id):  # a request may be reading the previous
                    shutil.rmtree(folder, ignore_errors=True)

    def perform(self, form: inbox.Form) -> str:
        """Do what a button asks, and say what was done."""
        if not self._review:
            raise InvalidInputError("this preview only shows memories: run `memvault site serve` to change them")
        with self._lock:
            self._look_again()
            return inbox.perform(self._review, self.store, form)

    def _build(self, folder: Path, url: str) -> None:
        store = self.store
        self._built_from, self._watched = self._state(), {}
        repositories = [store.checkout and store.checkout.git_dir, *(path / ".git" for path in store.paths.values())]
        for file in (*store.settings_files(), *(git / "logs" / "HEAD" for git in repositories if git)):
            self._watch(file)
        self._look_again()
        site = gather.SiteInput(store, self._options, self._watch)
        unreviewed = self._review.unreviewed() if self._review else None
        mkdocs_build.build(content_of(site, entries_of(site), url, unreviewed), folder)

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
