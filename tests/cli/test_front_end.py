"""The command line parses, calls the API and prints."""

import ast
import json
import re
import time
import typing
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import click
import pytest
from click.testing import CliRunner

from memvault import cli as commands
from memvault.cli import terminal
from memvault.cli.review import review

SOURCES = sorted(Path(commands.__file__).parent.glob("*.py"))
FOR_AGENTS = [file for part in ("hook", "server") for file in sorted(SOURCES[0].parents[1].glob(f"agents/{part}/*.py"))]
OPEN_PACKAGES = ("memvault.api", "memvault.cli", "memvault.errors", "memvault.agents.hook", "memvault.agents.server")
# What needs no project: reading a date that was typed, logging a crash, and git's merge driver.
WITHOUT_A_PROJECT = {"read_moment", "failure", "default_home", "merge_for_git"}


def imports(node):
    """What a module imports from memvault when it runs."""
    if isinstance(node, ast.ImportFrom) and node.module.startswith("memvault"):
        yield from ((node.module, alias.name) for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name.rpartition(".")[::2] for alias in node.names if alias.name.startswith("memvault"))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def is_for_front_ends(module, name):
    """The API, a feature's facade, a constant, a type of data or an error."""
    if module.startswith(OPEN_PACKAGES) or module.endswith(".facade") or module == "memvault.text":
        return True
    found = getattr(import_module(module), name, None)
    is_data = isinstance(found, type) and issubclass(found, tuple | Exception)
    return is_data or name.isupper() or typing.get_origin(found) or name in {"__version__", *WITHOUT_A_PROJECT}


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_only_the_api_is_used(source):
    tree = ast.parse(source.read_text(encoding="utf-8"))
    assert [name for name in imports(tree) if not is_for_front_ends(*name)] == []


@pytest.mark.parametrize("source", SOURCES + FOR_AGENTS, ids=lambda source: f"{source.parent.name}/{source.name}")
def test_no_front_end_reaches_into_a_project(source):
    tree = ast.parse(source.read_text(encoding="utf-8"))
    reached = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    assert [name for name in reached if re.search(r"\.store$|^project\b.*\._", name)] == []


@pytest.mark.parametrize("words", ["list", "status", "search cents", "inject", "show ID"])
def test_a_command_that_reads_checks_the_files_once(words, project, monkeypatch):
    words = words.replace("ID", project.add("Prices are integer cents").id).split()
    catalogue, checks = type(project.store.catalogue), []
    refresh = catalogue.refresh
    monkeypatch.setattr(catalogue, "refresh", lambda self, **given: checks.append(given) or refresh(self, **given))
    assert CliRunner().invoke(commands.cli, words).exit_code == 0
    assert [given["edited"] for given in checks].count(None) == 1


class Record(NamedTuple):
    place: Path
    values: tuple


@pytest.mark.parametrize("odd", ["记忆", 10**30, "\udc80", "a\u202eb\x7f"])
def test_json_holds_any_value_and_nothing_that_steers_a_terminal(odd, capsys):
    terminal.print_json([Record(Path("a"), (odd,))])
    printed = capsys.readouterr().out
    expected = [{"place": "a", "values": [odd]}]
    assert printed == json.dumps(expected, indent=2, ensure_ascii=odd != "记忆") + "\n"


def test_review_shows_again_what_changed_before_it_was_shared(project, monkeypatch):
    memory = project.add("Deploys go out on Fridays", by_agent=True)
    prompts = []

    def answer(*_, **__):
        prompts.append(project.update(memory.id, body="Deploys go out on Mondays") if not prompts else None)
        return "share" if len(prompts) == 1 else "quit"

    monkeypatch.setattr(terminal, "is_interactive", lambda: True)
    monkeypatch.setattr(click, "prompt", answer)
    assert "Mondays" in CliRunner().invoke(review).stderr
    assert project.get(memory.id).scope == "private"


def test_a_file_edited_while_a_question_waits_is_seen(project, monkeypatch):
    team = project.add("Invoices are exported nightly", tags=["a"])
    project.update(team.id, tags=["a", "b"], by_agent=True)
    time.sleep(0.05)  # a file that is brand new is read again anyway
    file = Path(team.file)
    monkeypatch.setattr(terminal, "is_interactive", lambda: True)
    monkeypatch.setattr(click, "confirm", lambda *_, **__: file.write_text(file.read_text().replace("[a]", "[mine]")))
    assert CliRunner().invoke(commands.cli, ["share", "--all"]).exit_code != 0
    assert project.get(team.id).tags == ("mine",)


def test_the_shell_hook_is_printed_in_a_folder_that_is_gone(cli, tmp_path, monkeypatch):
    (folder := tmp_path / "gone").mkdir()
    monkeypatch.chdir(folder)
    folder.rmdir()
    assert "_memvault_home" in cli("shell-init", "bash").out
