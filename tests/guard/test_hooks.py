import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from memvault.vault.guard import hooks
from memvault.vault.layout import template_folder
from memvault.vault.repository import Vault
from tests.support.fake_secrets import fake_token

TOKEN = fake_token()


@pytest.fixture
def vault(tmp_path):
    vault = Vault(tmp_path / "a vault")
    vault.create()
    return vault


@pytest.fixture
def remote(vault, person, tmp_path):
    folder = tmp_path / "remote.git"
    person.git(tmp_path, "init", "--bare", folder)
    person.git(vault.path, "remote", "add", "origin", folder)
    person.git(vault.path, "push", "-u", "origin", "main")
    hooks.install(vault)
    return folder


def git(vault, *arguments):
    return subprocess.run(["git", *arguments], cwd=vault.path, capture_output=True, text=True, check=False)


def commit(vault, text, *options, name="note.md", message="A note"):
    (vault.path / "memories" / name).write_text(text)
    git(vault, "add", "--all")
    return git(vault, "commit", "-m", message, *options)


def script(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)


def test_commits_are_scanned_as_staged(vault):
    assert not hooks.installed(vault)
    hooks.install(vault)
    assert hooks.installed(vault)
    assert commit(vault, "Clean").returncode == 0
    note = vault.path / "memories/note.md"
    note.write_text(f"Use {TOKEN}")
    refused = git(vault, "commit", "-am", "With an index of its own")
    assert "memories/note.md:1: github-token" in refused.stderr
    assert refused.returncode and TOKEN not in refused.stderr
    git(vault, "add", "--all")
    note.write_text("Clean again, but not staged")
    assert git(vault, "commit", "-m", "Staged").returncode


def test_conflict_markers_are_refused(vault):
    hooks.install(vault)
    text = "\n".join(["<" * 7 + " HEAD", "a", "=" * 7, "b", ">" * 7 + " theirs"])
    assert "conflict markers" in commit(vault, text).stderr


def test_a_private_span_is_refused(vault):
    hooks.install(vault)
    assert "<private> span" in commit(vault, "Round down <private>on Walrus day</private>").stderr


@pytest.mark.parametrize("place", ["content", "message", "name", "tag", "merge"])
def test_a_push_is_scanned_in_every_commit(vault, remote, person, place):
    if place == "merge":
        git(vault, "switch", "-c", "side")
        commit(vault, "Side", "--no-verify", name="side.md")
        git(vault, "switch", "main")
        git(vault, "merge", "--no-ff", "--no-commit", "side")
    name = f"{TOKEN}.md" if place == "name" else "note.md"
    text = TOKEN if place in ("content", "merge") else "Clean"
    commit(vault, text, "--no-verify", name=name, message=TOKEN if place == "message" else "Add")
    git(vault, "rm", f"memories/{name}")
    git(vault, "commit", "--no-verify", "-m", "Remove")
    git(vault, "tag", "-a", "v1", "-m", TOKEN if place == "tag" else "One")
    refused = git(vault, "push", "origin", "main", "v1")
    assert "github-token" in refused.stderr
    assert TOKEN not in refused.stderr
    assert person.git(remote, "rev-list", "--count", "--all") == "1"


def test_earlier_hooks_still_run_once_and_can_refuse(vault, remote, tmp_path):
    calls = tmp_path / "calls"
    script(vault.path / ".git/hooks/pre-commit", f"echo commit >> '{calls}'; [ ! -e '{tmp_path}/refuse' ]")
    script(vault.path / ".git/hooks/pre-push", f"echo $1 $(cut -d' ' -f1) >> '{calls}'")
    hooks.install(vault)
    hooks.install(vault)
    commit(vault, "Clean")
    assert git(vault, "push").returncode == 0
    assert calls.read_text().splitlines() == ["commit", "origin refs/heads/main"]
    (tmp_path / "refuse").touch()
    assert commit(vault, "Also clean").returncode


def test_a_global_hooks_path_is_chained_and_left_alone(vault, person, tmp_path):
    shared, calls = tmp_path / "hooks", tmp_path / "calls"
    for name in ("pre-commit", "commit-msg"):
        script(shared / name, f"echo {name} >> '{calls}'")
    person.git(tmp_path, "config", "--global", "core.hooksPath", shared)
    before = {file: file.read_text() for file in (*shared.iterdir(), person.folder / ".gitconfig")}
    hooks.install(vault)
    hooks.install(vault)
    assert hooks.installed(vault)
    assert commit(vault, "Clean").returncode == 0
    assert calls.read_text().split() == ["pre-commit", "commit-msg"]
    assert commit(vault, TOKEN).returncode
    assert before == {file: file.read_text() for file in (*shared.iterdir(), person.folder / ".gitconfig")}


def test_hooks_that_a_pull_could_bring_never_run(vault, person, tmp_path):
    person.git(tmp_path, "config", "--global", "core.hooksPath", ".husky")
    for name in ("pre-commit", "post-commit"):
        script(vault.path / ".husky" / name, f"touch '{tmp_path}/ran'")
    hooks.install(vault)
    assert commit(vault, "Clean").returncode == 0
    assert not (tmp_path / "ran").exists()


def test_the_guard_fails_closed(vault, person):
    hooks.install(vault)
    (person.home / "config.toml").write_text("privacy = [")
    assert "config.toml" in commit(vault, "Clean").stderr
    assert person.git(vault.path, "rev-list", "--count", "HEAD") == "1"


def test_the_pre_commit_framework_blocks_a_secret(vault, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    framework = [sys.executable, "-m", "pre_commit"]
    subprocess.run([*framework, "install"], cwd=vault.path, check=True)
    refused = commit(vault, f"Use {TOKEN}")
    assert refused.returncode
    assert "memvault scan" in refused.stderr and "github-token" in refused.stderr
    for _ in range(2):  # each moves the other's hook aside, and neither may end up calling itself
        hooks.install(vault)
        assert hooks.installed(vault)
        subprocess.run([*framework, "install"], cwd=vault.path, check=True)
    assert commit(vault, "Clean").returncode == 0
    manifest = template_folder().parent / ".pre-commit-hooks.yaml"
    subprocess.run([*framework, "validate-manifest", manifest], check=True)


def test_the_workflow_never_installs_by_name():
    workflow = yaml.safe_load((template_folder() / ".github/workflows/vault.yml").read_text())
    (install,) = (step["run"] for step in workflow["jobs"]["check"]["steps"] if "pip" in step.get("run", ""))
    done = subprocess.run(
        ["/bin/sh", "-c", install], env={"SOURCE": "memvault", "PATH": ""}, capture_output=True, check=False
    )
    assert done.returncode == 1
    assert "MEMVAULT_DEPLOY_PAGES == 'true'" in workflow["jobs"]["deploy"]["if"]
