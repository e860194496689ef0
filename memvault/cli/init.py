"""`memvault init`: all the set-up, with questions only on a terminal."""

import locale
import os
import shutil
from functools import partial
from pathlib import Path

import click

from memvault.api import settings
from memvault.api.project import Project
from memvault.cli.capture import offer_backfill
from memvault.cli.install import connect_claude_code
from memvault.cli.options import PATH, SCOPE, open_project, project_name, project_option, yes_option
from memvault.cli.projects import fetch_model
from memvault.cli.sync import join, join_personal
from memvault.cli.terminal import agrees, asking, is_interactive, say, stages, warn
from memvault.errors import MemvaultError
from memvault.system.config import ENGLISH_MODEL, EXTRACTORS, MULTILINGUAL_MODEL
from memvault.text import has_cjk

_ABOUT_EXTRACTORS = """
Memories are extracted from your conversations when they end. What should do that?
  claude-cli         A model, through your Claude Code login. Counts against your plan.
  anthropic          A model, through the API with the key in ${api_key_env}. Billed to that key.
  openai-compatible  A model of your own, such as Ollama or llama.cpp.
  rules              No model and no cost. Catches plainly stated decisions only.
A model is sent only the dialogue, with secrets removed, and spending stops at ${daily_cap:.2f} a day."""

Entries = dict[str, tuple[str, list[str]]]  # each project's team vault and checkouts


@click.command()
@project_option("Name the project, or join this folder to an existing one.")
@click.option("--path", type=PATH, metavar="DIR", help="Keep the team vault there.")
@click.option("--remote", metavar="URL", help="Publish the vault to this git remote, or join the one there.")
@click.option("--branch", metavar="NAME", help="With --remote: keep the vault on this branch of it.")
@click.option("--scope", type=SCOPE, default="team", help="With --remote: the vault to connect.")
@click.option(
    "--personal",
    is_flag=False,
    flag_value="",
    metavar="[URL]",
    help="Keep your private and global vaults in this repository of your own, for your other machines.",
)
@click.option("--workflow", is_flag=True, help="Add the GitHub Actions workflow to the team vault.")
@click.option("--extractor", type=click.Choice(EXTRACTORS), help="What turns conversations into memories.")
@click.option("--no-install", is_flag=True, help="Leave Claude Code's settings alone.")
@yes_option
def init(
    path: Path | None,
    remote: str | None,
    branch: str | None,
    scope: str,
    personal: str | None,
    workflow: bool,
    extractor: str | None,
    no_install: bool,
    yes: bool,
) -> None:
    """Set memvault up for this project. Safe to repeat.

    Creates the vaults and their git hooks, registers the hooks and the MCP server with Claude Code, and fetches the
    embedding model if the `semantic` extra is installed. In a subfolder of a project, --project with another name makes
    that folder a project of its own.
    """
    if branch and not remote:
        raise click.UsageError("--branch goes with --remote")
    asks = is_interactive() and not yes
    before = _entries(Project.open())
    name = project_name() or _offer_existing(asks)
    project = Project.init(name=name, path=path, extractor=extractor, origin="cli")
    if asks and project.name not in before:
        _ask_preferences(project, extractor)
    project = open_project(project.name)
    is_repeated = _entries(project) == before
    if is_repeated:
        say(f"Project {project.name} is ready.")
    else:
        _describe(project, before)
    if extractor or not is_repeated:
        say(f"Conversations are captured by the {settings.get(project, 'capture.extractor')} extractor.")
    if not no_install:
        connect_claude_code(project)
    if workflow:
        project.team.add_workflow()
    _connect(project, remote, branch, scope, asks, yes)
    if personal is not None:
        join_personal(project, personal, yes)
    if _has_english_model(project) and _seems_chinese(project):
        say(f"Chinese is searched better with: memvault config embeddings.model {MULTILINGUAL_MODEL}")
    fetch_model(project)
    if not is_repeated:
        offer_backfill(project, asks=asks, yes=yes)
    with stages() as report:
        project.catch_up(report)


def _entries(project: Project) -> Entries:
    return {entry["name"]: (entry["team"], entry["checkouts"]) for entry in settings.list_projects(project)}


def _describe(project: Project, before: Entries) -> None:
    """Say where the project now is, and what that means for any other."""
    after, name = _entries(project), str(project.name)
    say(f"Project {name} {'is ready' if name in before else 'is set up'}.")
    added = [folder for folder in after[name][1] if folder not in before.get(name, ("", []))[1]]
    for label, place in (*(("folder", folder) for folder in added), *project.vaults.items()):
        say(f"  {label:7} {place}")
    for other, (_, folders) in before.items():
        for folder in folders if other != name else ():
            if folder not in after[other][1]:
                say(f"This folder was {other}'s, whose memories stay. To go back: memvault init --project '{other}'")
            elif any(Path(own).is_relative_to(folder) for own in added):
                say(f"The rest of {folder} stays with project {other}.")


def _offer_existing(asks: bool) -> str | None:
    for record in Project.likely_projects():
        if not asks:
            say(f"This may be a clone of project {record.name}. To use that: memvault init --project '{record.name}'")
        elif agrees(
            f"This looks like a clone of project {record.name}. Use its memories?", True, instead="--project NAME"
        ):
            return record.name
    return None


def _ask_preferences(project: Project, extractor: str | None) -> None:
    get = partial(settings.get, project)
    if extractor is None:
        say(_ABOUT_EXTRACTORS.format(api_key_env=get("api_key_env"), daily_cap=get("capture.daily_cap")))
        present = get("capture.extractor")
        default = "claude-cli" if present == "rules" and shutil.which("claude") else present
        choices = click.Choice(EXTRACTORS)
        with asking("--extractor NAME"):
            extractor = click.prompt("Extractor", default, type=choices, show_choices=False, err=True)
        settings.put(project, "capture.extractor", extractor, only_here=True)
    if extractor == "openai-compatible" and not get("capture.base_url"):
        for key, usual in (("capture.base_url", "http://localhost:11434/v1"), ("model", None)):
            with asking(f"{key} to `memvault config`"):
                settings.put(project, key, click.prompt(key, usual, err=True), only_here=True)
    if _has_english_model(project):
        question = "Do you write Chinese or another language besides English? A multilingual model searches that better"
        if agrees(question, _seems_chinese(project)):
            settings.put(project, "embeddings.model", MULTILINGUAL_MODEL, only_here=True)


def _has_english_model(project: Project) -> bool:
    return project.model_state() != "no-extra" and settings.get(project, "embeddings.model") == ENGLISH_MODEL


def _seems_chinese(project: Project) -> bool:
    locales = [locale.getlocale()[0] or "", *(os.environ.get(name, "") for name in ("LC_ALL", "LANG", "LANGUAGE"))]
    in_locale = any(name.lower().startswith(("zh", "chinese")) for name in locales)
    return in_locale or any(has_cjk(memory.title) for memory in project.memories(limit=100))


def _connect(project: Project, remote: str | None, branch: str | None, scope: str, asks: bool, yes: bool) -> None:
    try:
        suggestion = None if remote else project.team.suggested_remote()
    except MemvaultError as error:
        return warn(str(error))
    if suggestion:
        say(f"This project says that its team memory is at {suggestion}")
        if not asks:
            say("To join it, run `memvault init` on a terminal, or give that address to --remote.")
        elif agrees("Join it?", False, instead="--remote URL or --yes"):
            remote, branch, scope = suggestion.url, suggestion.branch, "team"
    if remote:
        join(project, remote, branch, scope, yes)
    return None
