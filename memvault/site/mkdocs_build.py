"""Put MkDocs Material around the site's pages. This is the only module that needs MkDocs."""

import io
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mkdocs.commands.build import build as run_mkdocs
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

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
        self._pages = {source_name(page): page for page in self.content.pages}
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
        """The theme's assets, the site's files, and an empty source for each page."""
        theme = Files([])
        theme.add_files_from_theme(config.theme.get_env(), config)
        kept = [file for file in theme if not _UNUSED_ASSET.fullmatch(file.src_uri)]
        kept += [file for file in files if file.src_uri == CNAME and not Path(config.docs_dir, CNAME).is_symlink()]
        contents = {**self.content.files, **dict.fromkeys(self._pages, b"")}
        unlisted = InclusionLevel.NOT_IN_NAV
        made = [File.generated(config, name, content=data, inclusion=unlisted) for name, data in contents.items()]
        return Files(kept + made)

    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        """The page's finished HTML."""
        ours = self._pages[page.file.src_uri]
        page.meta.update(label=ours.label, section=ours.section)
        return ours.html


def build(content: SiteContent, folder: Path) -> None:
    """Build into an empty folder, from settings of our own and never from a vault's `mkdocs.yml`."""
    plugin = ContentPlugin()
    plugin.content = content
    with TemporaryDirectory() as no_docs:
        settings = io.BytesIO(json.dumps(settings_for(content), ensure_ascii=False).encode())
        config = load_config(settings, docs_dir=no_docs, site_dir=str(folder))
        config.plugins["memvault"] = plugin
        run_mkdocs(config)
