"""Every test runs with a home, a git configuration and a Claude Code folder of its own."""

import os

import pytest

from memvault import Project
from tests.support.people import Person

_OURS = ("GIT_", "CLAUDE", "ANTHROPIC", "OPENAI", "CODEX", "MEMVAULT", "XDG_", "EDITOR", "VISUAL")


@pytest.fixture(autouse=True)
def person(tmp_path, monkeypatch):
    """The user that this process and its children are. Search goes by keywords, and nothing is downloaded."""
    for name in list(os.environ):
        if name.startswith(_OURS) and name != "CLAUDE_BIN":
            monkeypatch.delenv(name)
    person = Person(tmp_path / "person", "Tester")
    for name, value in person.variables.items():
        monkeypatch.setenv(name, value)
    return person


@pytest.fixture
def checkout(person, monkeypatch):
    """A git repository with one commit, which is also the current folder."""
    folder = person.make_checkout()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(checkout):
    """The checkout's project, through the Python API."""
    with Project.init(checkout) as project:
        yield project


@pytest.fixture
def store(project):
    return project.store


@pytest.fixture
def cli(person):
    """Run the real command as `person`, in the current folder: `cli("add", "text").out`, `cli.json("list")`."""
    return person
