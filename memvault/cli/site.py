"""site build, serve and export."""

import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memvault.api.project import Project
from memvault.cli.options import Decorator, command, together
from memvault.cli.terminal import out, result, say, warn
from memvault.errors import InvalidInputError
from memvault.memory.record import Memory
from memvault.site.gather import Options
from memvault.site.inbox import Form, Review, Unreviewed
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.site.facade import BuildReport
    from memvault.team.offers import Offer


_site_options = together(
    click.option("--title", default="", metavar="TEXT", help="The site's name.  [default: the project's]"),
    click.option(
        "--code-url",
        default="",
        metavar="URL",
        help="The repository that citations link to.  [default: the checkout's origin]",
    ),
)


def _output_options(default: str) -> Decorator:
    """Where a site is written, and what may be chosen only about one that is."""
    folder = "A new or empty folder, or the result of an earlier run."
    diffs = "Also publish the wording that edits removed, for readers who may see git history."
    return together(
        click.option("--out", "folder", type=Path, default=default, show_default=True, metavar="DIR", help=folder),
        click.option("--full-diffs", is_flag=True, help=diffs),
        click.option("--base-url", default="", metavar="URL", help="Where the site will be published. Adds a sitemap."),
    )


@command(vault=True)
@_output_options("memvault-site")
@_site_options
def build(project: Project, folder: Path, **options: Any) -> None:
    """Build the team's memories into a static site.

    Private and archived memories, and text that edits removed, are left out. Nothing is built if a memory holds a
    secret. Open index.html from disk, or put the folder on any web host.
    """
    _tell(project.site.build(folder, Options(**options)), folder.resolve() / "index.html")


@command(json=False, vault=True, waits=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free port.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
@_site_options
def serve(project: Project, port: int, opens: bool, **options: Any) -> None:
    """Preview every scope in your browser, and review what agents saved.

    Only this machine can connect, and only with the secret in the printed address. Pages reload on a change.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the built pages are deleted then too
    with suppress(KeyboardInterrupt), project.site.preview(port, Options(**options), review_of(project)) as preview:
        out(preview.url)
        say("This preview shows your private memories too. Press Ctrl-C to stop.")
        if opens:
            click.launch(preview.entrance().as_uri())
        preview.serve_forever()


@command(vault=True)
@_output_options("memvault-docs")
@_site_options
def export(project: Project, folder: Path, **options: Any) -> None:
    """Write the site's pages for another builder, such as Zensical.

    They are the pages that `build` publishes. Run `zensical build` or `mkdocs build` in the folder.
    """
    _tell(project.site.export(folder, Options(**options)), folder.resolve() / "mkdocs.yml")


site = click.Group("site", [build, serve, export], help="Turn the vault into a documentation site.")


def review_of(project: Project) -> Review | None:
    """The preview's inbox and buttons, which make the same calls as the commands. A vault on its own has none."""

    def action(call: Callable[[Memory, Form], object], message: str = "") -> Callable[[Memory, Form], str]:
        def run(memory: Memory, form: Form) -> str:
            call(memory, form)
            return message.format(id=memory.id)

        return run

    def edit(memory: Memory, form: Form) -> None:
        changed = {key: form[key] for key in ("title", "body") if form.get(key) not in (None, getattr(memory, key))}
        project.update(memory.id, redact=False, by_agent=False, **changed)

    def postpone(memory: Memory, form: Form) -> None:
        if not form.get("due"):
            raise InvalidInputError("choose the new date first")
        project.update(memory.id, due=form["due"])

    team, shared = project.team, "Shared. `memvault sync` sends it to the team."
    actions = {
        "share": action(lambda memory, _: team.share(memory.id), shared),
        "share-anyway": action(lambda memory, _: team.share(memory.id, force=True), shared),
        "keep": action(lambda memory, _: team.keep_private(memory.id), "Kept private."),
        "drop": action(lambda memory, _: project.forget(memory.id), "Dropped. `memvault revert {id}` brings it back."),
        "edit": action(edit),
        "resolve": action(lambda memory, _: team.resolve(memory.id)),
        "keep-both": action(lambda memory, _: team.resolve(memory.id, both=True)),
        "let-go": action(lambda _, form: team.resolve(form.get("note", ""))),
        "confirm": action(lambda memory, _: project.upkeep.confirm(memory.id)),
        "done": action(lambda memory, _: project.done(memory.id)),
        "postpone": action(postpone),
    }
    return Review(lambda: [_unreviewed(project, offer) for offer in team.offers()], actions) if project.name else None


def _unreviewed(project: Project, offer: "Offer") -> Unreviewed:
    evidence = project.team.evidence(offer.memory.id)
    exchange = project.team.exchange(offer.memory.id)
    return Unreviewed(offer.memory, offer.draft, offer.action, offer.affects, offer.concerns, evidence, exchange)


def _tell(report: "BuildReport", entrance: Path) -> None:
    for problem in (*report.problems, *report.leftovers):
        warn(problem)
    archived = f" and {plural(report.archived_left_out, 'archived memory')}" if report.archived_left_out else ""
    say(
        f"Wrote {plural(report.pages, 'page')} from {plural(report.memories, 'team memory')}. "
        f"Left out {plural(report.private_left_out, 'private memory')}{archived}."
    )
    result({"path": str(entrance.parent), **report._asdict()}, [str(entrance)])
