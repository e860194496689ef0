import os
import pty
import shutil
import stat
import subprocess

import pytest

from memvault import __version__
from memvault.system import config, files


def init(cli, *arguments, **options):
    result = cli("init", "--no-install", *arguments, **options)
    return cli.json("status", cwd=options.get("cwd")) | {"said": result.err}


def test_init_makes_three_vaults_and_can_be_repeated(cli, checkout, person):
    shutil.rmtree(person.home)
    cli("config", "embeddings.model", "none")
    status = init(cli)
    assert (status["project"], status["pending"]) == ("shop", 0)
    assert stat.S_IMODE(person.home.stat().st_mode) == 0o700
    assert init(cli)["vaults"] == status["vaults"]
    for vault in status["vaults"].values():
        assert person.git(vault, "log", "--format=%s") == "Start the vault"
        assert person.git(vault, "status", "--porcelain") == ""
    assert person.git(checkout, "status", "--porcelain", "--ignored") == ""
    assert cli("config", "capture.extractor", env={"ANTHROPIC_API_KEY": "present"}).out == "rules\n"


def test_subfolders_and_worktrees_share_a_project_and_namesakes_do_not(cli, checkout, person):
    init(cli)
    (checkout / "a/b").mkdir(parents=True)
    person.git(checkout, "worktree", "add", "-q", person.folder / "tree")
    namesake = person.make_checkout("other/shop")
    assert cli.json("status", cwd=checkout / "a/b")["project"] == "shop"
    assert cli.json("status", cwd=person.folder / "tree")["project"] == "shop"
    assert "run init" in cli("add", "x", cwd=namesake, code=1).err
    assert init(cli, cwd=namesake)["project"] == "shop-2"
    assert [entry["name"] for entry in cli.json("projects")] == ["shop", "shop-2"]


def test_a_copied_git_file_binds_nothing(cli, checkout, person):
    init(cli)
    (unpacked := person.folder / "unpacked").mkdir()
    (unpacked / ".git").write_text(f"gitdir: {checkout}/.git\n")
    assert cli.json("status", cwd=unpacked)["project"] is None


def test_a_second_clone_is_offered_the_project_but_never_bound_unasked(cli, checkout, person):
    init(cli)
    clone = person.folder / "clone"
    person.git(checkout, "clone", "-q", ".", clone)
    first = init(cli, cwd=clone)
    assert first["project"] == "clone"
    assert "init --project 'shop'" in first["said"]
    assert init(cli, "--project", "shop", cwd=clone)["project"] == "shop"


def test_a_named_project_goes_by_the_code_here_only_in_a_clone_of_its_own(cli, checkout, person):
    init(cli)
    clone, stranger = person.folder / "clone", person.make_checkout("stranger")
    person.git(checkout, "clone", "-q", ".", clone)
    seen = [cli.json("status", "--project", "shop", cwd=folder)["checkout"] for folder in (clone, stranger)]
    assert seen == [str(clone), str(checkout)]


def test_a_plain_folder_stays_a_project_when_it_becomes_a_repository(cli, person):
    (folder := person.folder / "记忆 库").mkdir()
    assert init(cli, cwd=folder)["project"] == "记忆 库"
    person.git(folder, "init", "-q")
    assert cli.json("status", cwd=folder)["project"] == "记忆 库"


def test_the_home_folder_is_never_bound(cli, person):
    assert "home or root" in cli("init", cwd=person.folder, code=1).err
    assert init(cli, "--project", "loose", cwd=person.folder)["project"] is None


def test_switch_applies_outside_repositories_only_and_never_to_hooks(cli, checkout, person):
    init(cli)
    cli("add", "--pin", "Shop's own")
    cli("switch", "--project", "shop")
    assert len(cli.json("list", cwd=person.folder)) == 1
    assert cli.hook("SessionStart", cwd=person.folder) == ""
    other = person.make_checkout("other")
    assert cli.json("list", cwd=other) == []
    assert cli.json("--project", "shop", "list", cwd=other) == cli.json("list", "--project", "shop", cwd=other) != []


def test_a_path_inside_the_checkout_is_excluded_and_a_vault_can_move(cli, checkout, person):
    init(cli)
    cli("add", "Travels along")
    assert init(cli, "--path", "docs/[memory]")["vaults"]["team"] == str(checkout / "docs/[memory]")
    assert person.git(checkout, "status", "--porcelain") == ""
    assert cli.json("list", cwd=checkout / "docs/[memory]")[0]["title"] == "Travels along"


@pytest.mark.parametrize("arguments", [("--path", "."), ("--path", "README.md"), ("--project", "../up")])
def test_init_refuses_what_would_do_harm(cli, checkout, person, arguments):
    assert cli("init", *arguments, code=1).err.count("\n") == 1
    assert cli.json("projects") == []


def test_settings_keep_comments_and_can_differ_by_project(cli, checkout, person):
    file = person.home / "config.toml"
    file.write_text("\ufeff# mine\r\n" + file.read_text())
    init(cli, "--extractor", "anthropic")
    cli("config", "retrieval.top_k", "3")
    cli("config", "retrieval.top_k", "7", "--project", "shop")
    cli("config", "capture.extractor", "claude-cli")
    assert [cli("config", "retrieval.top_k", cwd=folder).out for folder in (checkout, person.folder)] == ["7\n", "3\n"]
    assert cli.json("config")["capture.extractor"] == "claude-cli"
    assert cli.json("config", cwd=person.folder)["capture.extractor"] == "rules"
    assert file.read_text().startswith("# mine")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("top_k", "3", "retrieval.top_k?"),
        ("retrieval.top_k", "many", "whole number"),
        ("api_key_env", "sk-abc", "never the key"),
    ],
)
def test_a_bad_setting_is_refused(cli, checkout, key, value, cause):
    assert cause in cli("config", key, value, code=1).err


def test_version_help_and_completion(cli, project):
    assert cli("--version").out == f"memvault {__version__}\n"
    assert "Look back" in cli("--help").out
    cli("nonsense", code=2)
    id = project.add("Complete me").id
    words = {"_MEMVAULT_COMPLETE": "bash_complete", "COMP_WORDS": "memvault show m", "COMP_CWORD": "2"}
    assert id in cli(env=words).out


def test_on_a_terminal_init_explains_the_extractors_and_asks(cli, checkout, person):
    ours, theirs = pty.openpty()
    os.write(ours, b"anthropic\n")
    command = [*files.COMMAND, "init", "--no-install"]
    subprocess.run(
        command, env=person.environment(), stdin=theirs, stdout=theirs, stderr=theirs, timeout=120, check=True
    )
    shown = os.read(ours, 100_000).decode()
    assert all(extractor in shown for extractor in config.EXTRACTORS)
    assert cli("config", "capture.extractor").out == "anthropic\n"


def test_init_recommends_the_multilingual_model_to_those_who_write_chinese(cli, checkout):
    cli("config", "embeddings.model", "--unset", env={"HF_HUB_OFFLINE": "1"})
    offline = {"HF_HUB_OFFLINE": "1", "LANG": "en_GB.UTF-8", "LC_ALL": "", "LANGUAGE": ""}
    said = init(cli, env=offline)["said"]
    assert "goes by keywords" in said
    assert config.MULTILINGUAL_MODEL not in said
    cli("add", "后端存储改用 Postgres")
    assert config.MULTILINGUAL_MODEL in init(cli, env=offline)["said"]


def test_init_is_brief_when_repeated_and_says_what_it_takes_from_another_project(cli, checkout):
    assert str(checkout) in cli("init", "--no-install").err
    assert cli("init", "--no-install").err == "Project shop is ready.\n"
    (checkout / "web").mkdir()
    assert "stays with project shop" in cli("init", "--no-install", "--project", "web", cwd=checkout / "web").err
    assert "init --project 'shop'" in cli("init", "--no-install", "--project", "store").err


def test_when_the_input_ends_at_a_question_init_names_the_option(checkout, person):
    ours, theirs = pty.openpty()
    os.write(ours, b"\x04")
    command = [*files.COMMAND, "init", "--no-install"]
    done = subprocess.run(command, env=person.environment(), stdin=theirs, stderr=theirs, timeout=120, check=False)
    assert done.returncode == 1
    assert "pass --extractor NAME" in os.read(ours, 100_000).decode()


def test_a_switch_is_shown_as_it_is_written(cli, checkout, person):
    assert cli.json("config", "messages", "off") is False
    assert "messages = false" in (person.home / "config.toml").read_text()
    assert {"messages = false", "sync.personal = false"} <= set(cli("config").out.splitlines())
    assert "true or false" in cli("config", "sync.personal", "maybe", code=1).err


def test_status_answers_a_teams_questions(cli, project, person, tmp_path):
    assert "remote    none" in cli("status").out
    person.git(tmp_path, "init", "--quiet", "--bare", remote := tmp_path / "vault.git")
    project.add("Carts expire hourly.")
    project.add("Queues run on NATS.", by_agent=True)
    cli("init", "--no-install", "--remote", remote)
    assert person.git(remote, "branch") == ""
    shown = cli("status").out
    for line in ("(1 memory to push)", "review    1 memory", "disputes  none"):
        assert line in shown
    cli("sync", "--yes")
    team = cli.json("status")["team"]
    assert (team["unpushed"], team["to_review"], team["disputes"]) == ({"team": 0}, 1, 0)
