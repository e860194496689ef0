"""What version 0.1.0 documented still works, and what it stored opens whole. See scripts/record_release.py."""

import inspect
import json
import subprocess
import sys
import tarfile
from importlib import import_module
from io import BytesIO
from pathlib import Path

import click
import pytest

from memvault import Project
from memvault.cli import cli as commands
from tests.support.capturing import bodies
from tests.support.fake_secrets import fake_token
from tests.support.transcripts import Transcript

RECORDING = Path(__file__).with_name("0.1.0.tar.gz")

with tarfile.open(RECORDING) as recording:
    SURFACE = json.load(recording.extractfile("./surface.json"))


@pytest.fixture
def shop(person, monkeypatch):
    """The checkout of a user who has upgraded."""
    with tarfile.open(RECORDING) as archive:
        archive.extractall(person.folder, filter="tar")
    for file in (file for file in person.folder.rglob("*") if file.is_file()):
        content = file.read_bytes()
        if b"@ROOT@" in content or b"@BIN@" in content:
            here = content.replace(b"@ROOT@", bytes(person.folder))
            file.write_bytes(here.replace(b"@BIN@", bytes(Path(sys.executable).parent)))
    monkeypatch.chdir(person.folder / "shop")
    return person.folder / "shop"


def lacking(old, new, place=""):
    """The keys of the old output that the new one lacks, or has with another kind of value."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{place}.{key}" for key in old if key not in new]
        return gone + [
            key for name in old.keys() & new.keys() for key in lacking(old[name], new[name], f"{place}.{name}")
        ]
    if isinstance(old, list) and isinstance(new, list):
        return min((lacking(old[0], item, f"{place}[]") for item in new), key=len, default=[]) if old else []
    is_number = isinstance(old, int | float) and isinstance(new, int | float)
    return [] if None in (old, new) or is_number or type(old) is type(new) else [place]


def stored(memories):
    keys = SURFACE["json"]["list --all"][0].keys() - {"path"}
    return {memory["id"]: {key: memory[key] for key in keys} for memory in memories}


def test_the_documented_api_is_there(project):
    for name, parameters in SURFACE["api"].items():
        section, function = name.split(":")
        owner = import_module(section) if section.startswith("memvault.") else project
        owner = getattr(owner, section.removeprefix("project.")) if section.startswith("project.") else owner
        now = inspect.signature(getattr(owner, function)).parameters
        assert [one for one in now if one in parameters] == parameters, name
        added = [one for key, one in now.items() if key not in parameters]
        assert all(one.default is not one.empty or one.kind is one.VAR_KEYWORD for one in added), name


def test_every_command_keeps_its_options():
    for words, options in SURFACE["options"].items():
        command = commands
        for word in words.split():
            command = command.get_command(click.Context(command), word)
        assert set(options) <= {word for one in command.params for word in (*one.opts, *one.secondary_opts)}, words


def test_json_output_keeps_its_keys(cli, shop):
    for command, old in SURFACE["json"].items():
        new = cli.json(*command.split(), code=None)
        assert bool(new) or not old, command
        assert lacking(old, new) == [], command


def test_the_home_opens_whole(cli, shop):
    assert stored(cli.json("list", "--all")) == stored(SURFACE["json"]["list --all"])
    with Project.open(shop) as project:
        assert (project.store.settings.top_k, project.store.settings.privacy_terms) == (3, ("Bluebird",))
        fridays = project.search("deploys on Fridays")[0].memory
        assert project.team.evidence(fridays.id).quote == "Remember that deploys go out on Fridays."
        assert project.capture.ingest(shop.parent / "talk.jsonl").kept == []
        project.capture.ingest(BytesIO(Transcript(shop).user("Never use tabs in YAML files.").to_bytes()))
        assert [body for body in bodies(project) if "tabs" in body] == []  # it was forgotten
    cli("sync", "--yes")
    assert "second approver" in cli.git(shop.parent / "remote.git", "grep", "approver", "main")


def test_the_backup_restores_whole(cli, shop, tmp_path):
    fresh = {"MEMVAULT_HOME": tmp_path / "fresh"}
    cli("restore", shop.parent / "backup.tar.gz", env=fresh)
    assert stored(cli.json("list", "--all", "--project", "shop", env=fresh)) == stored(SURFACE["json"]["list --all"])


@pytest.mark.parametrize("settings", [".claude/settings.json", ".codex/hooks.json"])
def test_the_installed_hooks_still_answer(person, shop, settings):
    hooks = json.loads((person.folder / settings).read_text())["hooks"]
    for event, fields in (
        ("SessionStart", {}),
        ("UserPromptSubmit", {"prompt": "Do we store money as integer cents?"}),
    ):
        payload = json.dumps({"hook_event_name": event, "session_id": event, "cwd": str(shop), **fields})
        command = hooks[event][0]["hooks"][0]["command"]
        done = subprocess.run(command, shell=True, input=payload, capture_output=True, text=True, check=True)
        assert "integer cents" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    person.settle()


def test_the_installed_git_hook_still_refuses_a_secret(person, shop):
    vault = person.home / "projects" / "shop" / "team"
    (vault / "memories" / "note.md").write_text(f"The key is {fake_token()}\n")
    person.git(vault, "add", ".")
    before = person.git(vault, "rev-parse", "HEAD")
    person.git(vault, "commit", "--message", "Add a note", check=False)
    assert person.git(vault, "rev-parse", "HEAD") == before
    (vault / "memories" / "note.md").write_text("The key is in the safe\n")
    person.git(vault, "commit", "--all", "--message", "Add a note")
