import json
import os
import shutil
import sys
from functools import partial

import pytest

from memvault import Project
from memvault.agents.setup import trial
from memvault.agents.setup.facade import Setup
from memvault.api import doctor
from memvault.index import searcher
from memvault.system import config
from memvault.system.claude import paths
from tests.support.mock_api import MockApi
from tests.support.searching import FakeEmbedder


@pytest.fixture
def check(project, monkeypatch):
    """Diagnose afresh, by name. Starting the MCP server is slow, so only the tests of the command do that."""
    monkeypatch.setattr(trial, "call_server", lambda entry, folder: ["search"])
    project.setup.install()
    return lambda fix=False: {found.name: found for found in doctor.diagnose(Project.open(), fix=fix)}


def failures(checks):
    return {name: found.detail for name, found in checks.items() if found.state != "ok"}


def test_a_moved_interpreter_and_lost_git_hooks_are_found_and_mended(project, cli):
    project.add("Prices are integer cents", type="decision")
    project.setup.install()
    for file in (paths.settings_file(), paths.state_file()):
        file.write_text(file.read_text().replace(sys.executable, "/gone/python"))
    shutil.rmtree(project.store.paths["team"] / ".git" / "hooks")
    failed = {found["name"]: found for found in cli.json("doctor", code=1) if found["state"] != "ok"}
    assert {name: found["fixable"] for name, found in failed.items()} == {"hooks": True, "mcp": True, "git hooks": True}
    assert "/gone/python" in failed["hooks"]["detail"]
    assert "memvault install" in failed["mcp"]["detail"]

    lines = cli("doctor", "--fix").out.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("fixed")] == ["hooks", "git"]  # install mends both
    assert any("9 tools" in line for line in lines)


def test_a_healthy_project_passes_and_nothing_is_started_or_written(check, project):
    project.add("Prices are integer cents", type="decision")
    before = project.store.vaults["team"].git.run("rev-parse", "HEAD")
    assert failures(check(fix=True)) == {}
    assert project.store.vaults["team"].git.run("rev-parse", "HEAD") == before
    assert not {"queue", "open", "conversations"} & set(os.listdir(project.store.state))


def test_a_hook_that_runs_but_says_nothing_fails(check, project, tmp_path):
    project.add("Prices are integer cents", type="decision")
    (tmp_path / "python").symlink_to(shutil.which("true"))
    file = paths.settings_file()
    file.write_text(file.read_text().replace(sys.executable, str(tmp_path / "python")))
    assert "recalls nothing" in failures(check())["hooks"]


def test_missing_or_disabled_hooks(check, checkout):
    settings = json.loads(paths.settings_file().read_text())
    del settings["hooks"]["Stop"]
    paths.settings_file().write_text(json.dumps(settings))
    assert "no hook for Stop" in failures(check())["hooks"]
    (checkout / ".claude").mkdir()
    (checkout / ".claude" / "settings.local.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in failures(check(fix=True))["hooks"]
    paths.settings_file().write_text("{")
    assert "can't be read as JSON" in failures(check(fix=True))["hooks"]


def test_an_agent_is_not_cut_off_from_another_home(check, tmp_path):
    (tmp_path / "work" / "projects").mkdir(parents=True)
    Setup(tmp_path / "work").install()
    assert set(failures(check(fix=True))) == {"hooks", "mcp"}
    assert str(tmp_path / "work") in paths.settings_file().read_text()


def test_codex_is_checked_once_it_is_set_up(check, project):
    assert "codex hooks" not in check()
    project.setup.install("codex")
    assert check()["codex hooks"].state == "ok"


def test_the_extractor_is_checked_without_a_call(check, project, monkeypatch):
    config.save(project.store.home, "capture.extractor", "anthropic")
    assert "ANTHROPIC_API_KEY" in failures(check())["extractor"]
    with MockApi() as api:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        assert failures(check(fix=True)) == {}
    assert api.bodies == []


def test_a_job_that_no_worker_took_is_worked_off(check, project, tmp_path):
    (project.store.state / "queue").mkdir(parents=True, exist_ok=True)
    (project.store.state / "queue" / "1.json").write_text(json.dumps({"transcript": str(tmp_path / "gone.jsonl")}))
    assert check()["queue"].state == "warning"
    assert check(fix=True)["queue"].fixed


def test_the_remote_is_really_reached(check, project, person, tmp_path):
    person.git(project.store.paths["team"], "remote", "add", "origin", tmp_path / "remote.git")
    assert "can't reach" in failures(check())["remote"]
    person.git(tmp_path, "init", "--bare", "remote.git")
    assert failures(check()) == {}


def test_trouble_with_settings_vaults_and_files_is_named(check, project):
    (project.store.paths["team"] / "memories" / "bad.md").write_text("---\ntitle: never closed\n")
    shutil.rmtree(project.store.paths["private"])
    found = failures(check())
    assert ("bad.md" in found["files"], "private vault" in found["project"]) == (True, True)
    (project.store.home / "config.toml").write_text("model = ")
    assert list(failures(check())) == ["settings"]


def test_outside_a_project_it_says_to_run_init(checkout, cli):
    assert "run init" in cli("doctor", code=1).out


def test_git_hooks_that_name_a_python_that_has_gone_are_mended(check, project):
    hook = project.store.paths["team"] / ".git" / "hooks" / "pre-commit"
    hook.write_text(hook.read_text().replace(sys.executable, "/gone/python"))
    assert check(fix=True)["git hooks"].fixed
    assert "/gone/python" not in hook.read_text()


def test_a_backlog_of_vectors_is_embedded(project, check, monkeypatch):
    project.add("Prices are integer cents")
    monkeypatch.setattr(searcher, "Searcher", partial(searcher.Searcher, embedder=FakeEmbedder()))
    assert "1 memory not yet embedded" in check()["index"].detail
    assert check(fix=True)["index"].fixed
