"""Put MkDocs Material around the site's pages. This is the only module that needs MkDocs."""

import io
import json
import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.commands.build import build as run_mkdocs
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from memvault.site import pages
from memvault.site.export import PALETTE, THEME, settings_for, source_name
from memvault.site.output_folder import CNAME
from memvault.site.pages import SiteContent

# Material's own scripts and search are 2 MB. The sitemap's template counts as an asset when no sitemap is made.
_UNUSED_ASSET = re.compile(r"assets/javascripts/.*|.*\.map|sitemap\.xml")


class ContentPlugin(BasePlugin):  # type: ignore[type-arg, no-untyped-call]
    """Builds `content` in place of the files in `docs_dir`, so that no memory passes through MkDocs' own parsers."""

    content: SiteContent

    def on_config(self, config: MkDocsConfig) -> MkDocsConfig:
        """Set what the pages rely on. A `custom_dir` can still override our templates."""
        config.site_name = self.content.name
        config.extra["memvault"] = self.content.frame
        config.use_directory_urls = False
        config.nav = []  # the theme has its own menu: MkDocs' costs time and space quadratic in the pages
        config.theme["palette"] = PALETTE
        config.theme.dirs.insert(1 if config.theme.custom_dir else 0, str(THEME))
        if not config.site_url:
            config.theme.static_templates.discard("sitemap.xml")
        return config

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        """The theme's assets, the site's files, and its pages."""
        kept = [file for file in files if file.src_dir != config.docs_dir and not _UNUSED_ASSET.fullmatch(file.src_uri)]
        kept += [file for file in files if file.src_uri == CNAME and not Path(config.docs_dir, CNAME).is_symlink()]
        generated = partial(File.generated, config, inclusion=InclusionLevel.NOT_IN_NAV)
        kept += [generated(name, content=data) for name, data in self.content.files.items()]
        kept += [
            _FinishedPage(page, generated(source_name(page), content=""), config).file for page in self.content.pages
        ]
        return Files(kept)


class _FinishedPage(Page):
    """A page whose HTML is ready. MkDocs would set up a Markdown parser for each, which is a tenth of a build."""

    def __init__(self, ours: pages.Page, file: File, config: MkDocsConfig) -> None:
        super().__init__(None, file, config)
        self._ours = ours

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = self._ours.html
        self.meta.update(label=self._ours.label, section=self._ours.section)


def build(content: SiteContent, folder: Path) -> None:
    """Build into an empty folder, from settings of our own and never from a vault's `mkdocs.yml`."""
    plugin = ContentPlugin()
    plugin.content = content
    with TemporaryDirectory() as no_docs:
        settings = io.BytesIO(json.dumps(settings_for(content), ensure_ascii=False).encode())
        config = load_config(settings, docs_dir=no_docs, site_dir=str(folder))
        config.plugins["memvault"] = plugin
        run_mkdocs(config)
