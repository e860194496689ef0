"""The documentation site of a project."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.site import mkdocs_build, output_folder
from memvault.site.export import write_project
from memvault.site.gather import Options, SiteInput
from memvault.site.inbox import Review
from memvault.site.linking import entries_of
from memvault.site.live import LiveSite
from memvault.site.pages import SiteContent, content_of
from memvault.site.server import Preview
from memvault.system.home import MEMORIES
from memvault.vault.feature import Feature

_DEFAULTS = Options()
_LEFTOVERS = "{id} still publishes words that were edited out of its text: {places}. `memvault edit {id}` removes them"


class BuildReport(NamedTuple):
    """What a site holds and what it leaves out.

    `problems` has a line for each file that couldn't be used in full, and `leftovers` for each memory that still
    publishes a word that was edited out of its text.
    """

    memories: int
    pages: int
    private_left_out: int
    archived_left_out: int
    problems: list[str]
    leftovers: list[str]


class Site(Feature):
    """Builds and previews the site. Nothing that a vault holds is run, including its `mkdocs.yml`."""

    def book(self, options: Options = _DEFAULTS) -> tuple[SiteContent, BuildReport]:
        """The pages of the team's site, without a theme. Raises SecretError if they would hold a secret."""
        base_url = _checked_base_url(options.base_url)
        site = SiteInput(self.store, options)
        entries = entries_of(site)
        leftovers = []
        for entry in entries:
            # Escapes, emphasis and invisible characters can split a secret in the file that is whole on the page.
            site.refuse_secret(entry.memory.file, "\n\0\n".join([entry.label, entry.body.text, *entry.keys]))
            if entry.leftovers:
                leftovers.append(_LEFTOVERS.format(id=entry.memory.id, places=entry.leftovers))
        content = content_of(site, entries, base_url)
        private = EVERYTHING._replace(scopes=("private", "global"))
        left_out = self.store.catalogue.count(private) if "private" in self.store.vaults else 0
        problems = list(map(str, site.problems))
        report = BuildReport(len(entries), len(content.pages), left_out, site.archived_left_out, problems, leftovers)
        return content, report

    def build(self, folder: str | PathLike[str], options: Options = _DEFAULTS) -> BuildReport:
        """Build the team's site into a folder that is new, empty, or an earlier site."""
        return self._write(mkdocs_build.build, Path(folder), options)

    def export(self, folder: str | PathLike[str], options: Options = _DEFAULTS) -> BuildReport:
        """Write the team's site as a project that `zensical build` or `mkdocs build` can build without memvault."""
        return self._write(write_project, Path(folder), options)

    def preview(self, port: int = 0, options: Options = _DEFAULTS, review: Review | None = None) -> Preview:
        """A loopback server for all scopes, built and listening: call `serve_forever`, and open its secret `url`.

        Port 0 takes a free one. It only shows memories, unless it is given the `review` that `site serve` gives it.
        """
        if "team" not in self.store.vaults:
            self.store.require_project()
        return Preview(port, LiveSite(self.store, options, review))

    def _write(self, write: Callable[[SiteContent, Path], None], folder: Path, options: Options) -> BuildReport:
        if any(folder.resolve().is_relative_to(vault.resolve() / MEMORIES) for vault in self.store.paths.values()):
            raise InvalidInputError(f"{folder} is among a vault's memories: name a folder outside {MEMORIES}/")
        with output_folder.replacing(folder) as fresh:
            content, report = self.book(options)
            write(content, fresh)
        return report


def _checked_base_url(url: str) -> str:
    if url and not re.fullmatch(r"https?://[\w.:-]+(/[\w./~%+-]*)?", url):
        raise InvalidInputError("the base URL isn't a site's address: write it as https://HOST/PATH/")
    return url and url.removesuffix("index.html").rstrip("/") + "/"
