"""The `memvault` plugin for MkDocs, which makes `mkdocs build` in a vault give the site that `site build` does."""

from contextlib import ExitStack
from pathlib import Path

from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority, get_plugin_logger

from memvault.api.project import Project
from memvault.errors import MemvaultError
from memvault.site import output_folder
from memvault.site.gather import Options
from memvault.site.mkdocs_build import ContentPlugin

log = get_plugin_logger("memvault")


class PluginSettings(Config):  # type: ignore[no-untyped-call]
    """What `mkdocs.yml` may set under `plugins: memvault:`."""

    code_url = config_options.Type(str, default="")
    full_diffs = config_options.Type(bool, default=False)


class MemvaultPlugin(ContentPlugin):  # type: ignore[no-untyped-call]
    """Publishes the vault that holds `mkdocs.yml`."""

    config_class = PluginSettings
    config: PluginSettings
    _is_serving = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """`mkdocs serve` reloads pages by an inline script, which our content security policy must then allow."""
        self._is_serving = command == "serve"

    def on_config(self, config: MkDocsConfig) -> MkDocsConfig:
        """Read the vault, and have MkDocs build elsewhere, since it would delete all that its folder holds."""
        options = Options(config.site_name, self.config.code_url, self.config.full_diffs)
        self._site_dir, self._output = config.site_dir, ExitStack()
        try:
            config.site_dir = str(self._output.enter_context(output_folder.replacing(Path(config.site_dir))))
            with Project.of_vault(Path(config.config_file_path).parent) as project:
                self.content, report = project.site.book(options)
        except MemvaultError as error:
            raise PluginError(f"memvault: {error}") from None
        for problem in report.problems:
            log.warning(problem)
        for leftover in report.leftovers:
            log.info(leftover)  # a warning would fail a strict build, and the word may be harmless
        config.extra["mkdocs_serve"] = self._is_serving
        return super().on_config(config)

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Put the site in place of the earlier one, once the other plugins have added to it."""
        self._output.close()
        config.site_dir = self._site_dir

    def on_build_error(self, *, error: Exception) -> None:
        """Leave the earlier site as it is."""
        self._output.__exit__(type(error), error, error.__traceback__)
