"""The site as an ordinary documentation project, which Zensical or MkDocs can build with no plugin."""

import json
import shutil
from pathlib import Path
from typing import Any

from memvault.site.pages import Page, SiteContent

THEME = Path(__file__).parent / "theme"
PALETTE = {"scheme": "default"}  # naming any palette brings in the styles for both schemes


def source_name(page: Page) -> str:
    """The Markdown file from which a builder makes a page at this address."""
    return page.address.removesuffix(".html") + ".md"


def settings_for(content: SiteContent) -> dict[str, Any]:
    """The builder's settings. `variant` asks Zensical for Material's look."""
    return {
        "site_name": content.name,
        **({"site_url": content.base_url} if content.base_url else {}),
        "use_directory_urls": False,
        "theme": {"name": "material", "variant": "classic", "font": False, "palette": PALETTE},
        "nav": ["index.md"],
        "plugins": [],
        "markdown_extensions": ["toc"],
        "validation": {"nav": {"omitted_files": "ignore"}},
        "extra": {"memvault": content.frame},
    }


def write_project(content: SiteContent, folder: Path) -> None:
    """Write `mkdocs.yml`, `docs/` and `theme/`."""
    import yaml

    settings = settings_for(content)
    settings["theme"]["custom_dir"] = "theme"
    shutil.copytree(THEME, folder / "theme")
    (folder / "mkdocs.yml").write_text(yaml.safe_dump(settings, allow_unicode=True, sort_keys=False), encoding="utf-8")
    for name, data in {**content.files, **{source_name(page): _source(page) for page in content.pages}}.items():
        file = folder / "docs" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def _source(page: Page) -> bytes:
    """One line of raw HTML, in which no Markdown extension can find a fence or a snippet to act on."""
    keys = json.dumps({"label": page.label, "section": page.section}, ensure_ascii=False)
    html = page.html.replace("\n", "&#10;").replace("\t", "&#9;")
    return f"---\n{keys}\n---\n<div>{html}</div>\n".encode()
