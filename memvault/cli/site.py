"""site build, serve and export."""

import functools
import gc
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memvault.api.project import Project
from memvault.cli.common import Command, json_option, out, pass_project_or_vault, print_json, say, warn
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.site.facade import Report
    from memvault.site.gather import Options


def _site_options(command: Command) -> Command:
    """Add what can be chosen about any site, and pass it as `options`."""

    @click.option("--title", default="", metavar="TEXT", help="The site's name.  [default: the project's]")
    @click.option(
        "--code-url",
        default="",
        metavar="URL",
        help="The repository that citations link to.  [default: the checkout's origin]",
    )
    @functools.wraps(command)
    def chosen(*before: Any, title: str, code_url: str, full_diffs: bool = False, **arguments: Any) -> None:
        from memvault.site.gather import Options

        command(*before, options=Options(title, code_url, full_diffs), **arguments)

    return chosen


def _out_option(default: str) -> Callable[[Command], Command]:
    help = "A new or empty folder, or the result of an earlier run."
    return click.option("--out", "folder", type=Path, default=default, show_default=True, metavar="DIR", help=help)


_full_diffs_option = click.option(
    "--full-diffs",
    is_flag=True,
    help="Also publish the wording that edits removed, for readers who may see git history.",
)


@click.group()
def site() -> None:
    """Turn the vault into a documentation site."""
    gc.set_threshold(100_000)  # a build keeps all that it reads, and the default would keep walking through it


@site.command()
@pass_project_or_vault
@_out_option("memvault-site")
@_full_diffs_option
@_site_options
@json_option
def build(project: Project, folder: Path, options: "Options", as_json: bool) -> None:
    """Build the team's memories into a static site.

    Private and archived memories, and text that edits removed, are left out. Nothing is built if a memory holds a
    secret. Open index.html from disk, or put the folder on any web host.
    """
    _tell(project.site.build(folder, options), folder.resolve() / "index.html", as_json)


@site.command()
@pass_project_or_vault
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free port.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
@_site_options
def serve(project: Project, port: int, opens: bool, options: "Options") -> None:
    """Preview every scope in your browser.

    Only this machine can connect, and only with the secret in the printed address. Pages reload on a change.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the built pages are deleted then too
    with suppress(KeyboardInterrupt), project.site.preview(port, options) as preview:
        out(preview.url)
        say("This preview shows your private memories too. Press Ctrl-C to stop.")
        if opens:
            click.launch(preview.entrance().as_uri())
        preview.serve_forever()


@site.command()
@pass_project_or_vault
@_out_option("memvault-docs")
@_full_diffs_option
@_site_options
@json_option
def export(project: Project, folder: Path, options: "Options", as_json: bool) -> None:
    """Write the site's pages for another builder, such as Zensical.

    They are the pages that `build` publishes. Run `zensical build` or `mkdocs build` in the folder.
    """
    _tell(project.site.export(folder, options), folder.resolve() / "mkdocs.yml", as_json)


def _tell(report: "Report", entrance: Path, as_json: bool) -> None:
    for problem in report.problems:
        warn(problem)
    archived = f" and {plural(report.archived_left_out, 'archived memory')}" if report.archived_left_out else ""
    say(
        f"Wrote {plural(report.pages, 'page')} from {plural(report.memories, 'team memory')}. "
        f"Left out {plural(report.private_left_out, 'private memory')}{archived}."
    )
    if as_json:
        print_json({"path": str(entrance.parent), **report._asdict()})
    else:
        out(str(entrance))
