import os
import shlex
import shutil
import subprocess
import time

import pytest

from memvault import Project
from memvault.capture import shell
from memvault.system import files, projects

ARGUMENTS = {"bash": ["--norc", "--noprofile", "-i"], "zsh": ["-f", "-i"]}
TOKEN = "gh" + "p_" + "Zx81Qw7LmN4vB2cR9tY6uK3aS5dF0gH1jP8e"


@pytest.fixture(params=ARGUMENTS)
def name(request):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return request.param


@pytest.fixture
def type_in(name, person):
    """Type lines into a real interactive shell, wait for its background work, and return what it printed."""
    hook = shell.hook_script(name, person.home)

    def run(*lines, before="", cwd=None):
        script = person.folder / "hook.sh"
        script.write_text(hook)
        finished, held = os.pipe()  # every descendant inherits `held`, so the pipe closes when the last one ends
        done = subprocess.run(
            [name, *ARGUMENTS[name]],
            input="\n".join([before, f"source {shlex.quote(str(script))}", *lines, ""]),
            cwd=cwd,
            env=person.environment({"HISTFILE": os.devnull, "PS1": "", "HISTCONTROL": "ignorespace"}),
            pass_fds=[held],
            capture_output=True,
            text=True,
            start_new_session=True,
            check=False,
        )
        os.close(held)
        with os.fdopen(finished) as pipe:
            pipe.read()
        return done.stdout

    return run


def noted(store):
    return [(command.command, command.exit_code, command.cwd) for command in shell.recent(store)]


def test_commands_inside_the_project_are_noted_without_secrets(type_in, store, checkout, person):
    (checkout / "src").mkdir()
    type_in("cd src", "(exit 3)", "", " echo unlisted", f"echo '$(x)' 记忆 {TOKEN}", "cd /", "echo outside")
    assert [(text.partition(" [REDACTED:")[0], code, cwd) for text, code, cwd in noted(store)] == [
        ("cd src", 0, "."),
        ("(exit 3)", 3, "src"),
        ("echo '$(x)' 记忆", 0, "src"),
        ("cd /", 0, "src"),
    ]
    assert not any(TOKEN.encode() in path.read_bytes() for path in person.home.rglob("*") if path.is_file())


def test_worktrees_links_and_chinese_folders_count(type_in, person):
    checkout = person.make_checkout("商店 one")
    person.git(checkout, "worktree", "add", "--quiet", person.folder / "tree")
    (person.folder / "link").symlink_to(checkout)
    with Project.init(checkout) as project:
        type_in("echo tree", "cd ../link", "echo link", cwd=person.folder / "tree")
        assert [text for text, _, _ in noted(project.store)] == ["echo tree", "cd ../link", "echo link"]


def test_python_is_not_started_outside_a_project_or_while_paused(type_in, store, person):
    started = person.folder / "started"
    spy = f"_memvault_program=(sh -c 'touch {started}')"
    type_in(spy, "true", cwd=person.make_checkout("shop-other"))
    marker = projects.pause_marker(store.home, store.name, "capture")
    files.write_atomic(marker, "")
    type_in(spy, "true")
    assert not started.exists()
    marker.unlink()
    type_in(spy, "true")
    assert started.exists()


def test_other_hooks_keep_running_and_see_the_exit_code(type_in, name, store, person):
    before = {
        "bash": """set -u; PROMPT_COMMAND='echo "theirs $?"'; trap 'seen=trap' DEBUG""",
        "zsh": """set -u; precmd() { echo "theirs $?" }; preexec() { seen=trap }""",
    }[name]
    again = f"source {person.folder}/hook.sh"
    printed = type_in(f" {again}", "seen=; (exit 7)", ' echo "status $? $seen"', before=before)
    assert "theirs 7" in printed
    assert "status 7 trap" in printed
    assert noted(store) == [("seen=; (exit 7)", 7, ".")]


def test_shell_init_prints_the_hook(cli, name):
    assert cli("shell-init", name).out.strip() == shell.hook_script(name, cli.home).strip()


def test_the_environment_switch_and_private_spans(store, checkout, monkeypatch):
    shell.note(store, "echo <private>ledger</private> done", 0, checkout)
    monkeypatch.setenv("MEMVAULT_DISABLE", "capture")
    shell.note(store, "echo off", 0, checkout)
    assert noted(store) == [("echo done", 0, ".")]


@pytest.mark.parametrize("command", ["echo plainword | sudo -S ls", "gh secret set KEY --body plainword"])
def test_a_command_that_handles_secrets_loses_its_arguments(store, checkout, command):
    shell.note(store, command, 0, checkout)
    assert noted(store) == [(f"{command.split()[0]} [REDACTED:arguments]", 0, ".")]


def test_recent_is_bounded_and_old_days_are_deleted(store, checkout):
    present = time.time()
    for text, age in [("newest", 0), ("ancient", 400 * 86400), ("older", 7200), ("old", 3600)]:
        shell.note(store, text, 0, checkout, present - age)
    older, old, newest = shell.recent(store)
    assert [older.command, old.command, newest.command] == ["older", "old", "newest"]
    assert shell.recent(store, old.time, old.time) == [old]
