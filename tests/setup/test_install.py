import json
import os
import shlex
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.agents.setup import launch
from memvault.agents.setup.facade import Setup
from memvault.errors import InvalidInputError

# What Claude Code 2.1.50 knows. Any other event would disable every hook in the file.
OLD_CLIENT_EVENTS = {
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "Stop",
    "PreCompact",
    "SessionEnd",
}
THEIR_SETTINGS = """{
    "model": "opus",
    "permissions": { "allow": ["Bash(ls:*)"], "deny": [] },
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say 完成"}]}
        ],
        "Notification": []
    },
    "cleanupPeriodDays": 1e2
}
"""
THEIR_TOML = (
    '# mine\nmodel = "x"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# later\n[profiles.a]\nmodel = "y"\n'
)


@pytest.fixture
def user(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    (folder / ".claude").mkdir(parents=True)
    (folder / ".codex").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def setup(user):
    return Setup(user / ".memvault")


@pytest.fixture
def settings(user):
    return user / ".claude" / "settings.json"


def load(path):
    return json.loads(path.read_text(encoding="utf-8-sig"))


def commands(path, event):
    return [hook["command"] for group in load(path)["hooks"][event] for hook in group["hooks"]]


def test_a_first_install_and_its_undoing(setup, user, settings):
    assert [step.changed for step in setup.install()] == [True] * 4
    assert set(load(settings)["hooks"]) == OLD_CLIENT_EVENTS
    assert commands(settings, "Stop") == [f"{shlex.quote(sys.executable)} -E -P -m memvault hook || true"]
    assert load(settings)["permissions"] == {"allow": ["mcp__memvault"]}
    server = load(user / ".claude.json")["mcpServers"]["memvault"]
    assert [server["command"], *server["args"]] == [sys.executable, "-E", "-P", "-m", "memvault", "mcp"]
    assert "env" not in server
    assert (user / ".claude.json").stat().st_mode & 0o777 == 0o600
    assert not any(step.changed for step in setup.install())
    assert all(step.changed for step in setup.uninstall())
    assert sorted(path.name for path in user.rglob("*")) == [".claude", ".codex"]
    assert not any(step.changed for step in setup.uninstall())


@pytest.mark.parametrize(
    "original",
    [
        THEIR_SETTINGS,
        "\ufeff" + THEIR_SETTINGS.replace("\n", "\r\n"),
        THEIR_SETTINGS.replace("    ", "\t").rstrip(),
        json.dumps(json.loads(THEIR_SETTINGS), separators=(",", ":")),
        '{"permissions": {"allow": [], "ask": []}, "hooks": {"Stop": []}}',
        '{\n  "hooks": {}\n}\n',
        "{}",
    ],
)
def test_uninstall_gives_back_the_same_bytes(setup, settings, original):
    settings.write_bytes(original.encode())
    setup.install()
    setup.install()
    assert setup.installed().missing_events == []
    setup.uninstall()
    assert settings.read_bytes() == original.encode()


def test_their_lines_stay_and_their_hooks_come_first(setup, settings):
    settings.write_text(THEIR_SETTINGS, encoding="utf-8")
    setup.install()
    text = settings.read_text(encoding="utf-8")
    assert '"permissions": { "allow": ["Bash(ls:*)", "mcp__memvault"], "deny": [] },' in text
    assert '\n        "SessionStart": [\n            {\n' in text
    assert commands(settings, "Stop")[0] == "say 完成"


def test_what_the_user_adds_later_survives_uninstall(setup, settings):
    setup.install()
    edited = load(settings)
    theirs = [{"type": "command", "command": text} for text in ("make lint && memvault hook", "echo memvault hook")]
    edited["hooks"]["Stop"][0]["hooks"] += theirs
    settings.write_text(json.dumps(edited))
    setup.uninstall()
    assert load(settings) == {"hooks": {"Stop": [{"hooks": theirs}]}}


def test_a_linked_file_stays_linked_with_its_permissions(setup, settings, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text(THEIR_SETTINGS, encoding="utf-8")
    real.chmod(0o640)
    settings.symlink_to(real)
    setup.install()
    assert settings.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert "SessionEnd" in load(real)["hooks"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", b'{"model": "opus",}', "line 1"),
        (".claude/settings.json", b"[]", "JSON object"),
        (".claude/settings.json", "{}".encode("utf-16"), "utf-8"),
        (".claude/settings.json", b'{"hooks": {"Stop": {}}}', "a list at hooks.Stop"),
        (".claude/settings.json", b'{"permissions": "all"}', "an object at permissions"),
        (".claude.json", b'{"projects": ', "JSON"),
        (".claude.json", b'{"mcpServers": {"memvault": {"url": "https://example.com"}}}', "another program"),
    ],
)
def test_an_unusable_file_is_refused_and_nothing_is_written(setup, user, name, content, cause):
    (user / name).write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        setup.install()
    assert {path: path.read_bytes() for path in user.rglob("*") if path.is_file()} == {user / name: content}


def test_a_moved_interpreter_replaces_our_entries_and_keeps_the_users_tuning(setup, user, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(launch, "COMMAND", ("/old place/python", *launch.COMMAND[1:]))
        Setup(user / "old home").install()
    edited = load(settings)
    edited["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99
    edited["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "memvault hook || true"}]})
    settings.write_text(json.dumps(edited))
    state = load(user / ".claude.json")
    state["mcpServers"]["memvault"]["env"]["OMP_NUM_THREADS"] = "1"
    (user / ".claude.json").write_text(json.dumps(state))

    setup.install()
    assert [hook["timeout"] for group in load(settings)["hooks"]["Stop"] for hook in group["hooks"]] == [99]
    assert "old" not in settings.read_text().replace(sys.executable, "")
    assert setup.installed().server["command"] == sys.executable
    assert setup.installed().server["env"] == {"OMP_NUM_THREADS": "1"}


def test_odd_paths_reach_the_program_through_the_shell(user, settings, tmp_path, monkeypatch):
    python = tmp_path / "it's $HOME 记忆" / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\necho "$MEMVAULT_HOME|$*"\nexit 2\n')
    python.chmod(0o755)
    monkeypatch.setattr(launch, "COMMAND", (str(python), *launch.COMMAND[1:]))
    home = tmp_path / 'my "vaults" `x`'
    Setup(home).install()
    done = subprocess.run(commands(settings, "Stop")[0], shell=True, capture_output=True, text=True, check=True)
    assert done.stdout == f"{home}|-E -P -m memvault hook\n"
    assert Setup(home).installed().server["env"] == {"MEMVAULT_HOME": str(home)}


def test_a_chosen_config_folder_gets_both_files(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    setup.install()
    assert sorted(os.listdir(tmp_path / "work")) == [".claude.json", "settings.json", "skills"]


def test_installs_at_once_and_a_dead_lock_leave_one_set_of_hooks(setup, user, settings):
    (user / ".claude.json.lock").mkdir()
    os.utime(user / ".claude.json.lock", (0, 0))
    with ThreadPoolExecutor(4) as pool:
        changed = list(pool.map(lambda _: setup.install()[0].changed, range(4)))
    assert changed.count(True) == 1
    assert len(commands(settings, "Stop")) == 1


@pytest.mark.parametrize(
    "original",
    [
        THEIR_TOML,
        "\ufeff" + THEIR_TOML.replace("\n", "\r\n"),
        'model = "x"',
        "[a]\nb = 1\n\n[c]\n",
        "# only a comment\n",
    ],
)
def test_codex_gets_hooks_and_a_server_and_is_restored(user, tmp_path, original):
    config, setup = user / ".codex" / "config.toml", Setup(tmp_path / "vaults")
    config.write_bytes(original.encode())
    setup.install("codex")
    server = tomllib.loads(config.read_text(encoding="utf-8-sig"))["mcp_servers"]["memvault"]
    assert server == setup.snippet()["mcpServers"]["memvault"] | {"default_tools_approval_mode": "approve"}
    assert server["env"] == {"MEMVAULT_HOME": str(tmp_path / "vaults")}
    assert set(load(user / ".codex" / "hooks.json")["hooks"]) == {
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "SessionEnd",
    }
    assert not any(step.changed for step in setup.install("codex"))
    setup.uninstall("codex")
    assert config.read_bytes() == original.encode()
    assert os.listdir(user / ".codex") == ["config.toml"]


def test_a_comment_after_our_codex_table_stays(setup, user):
    config = user / ".codex" / "config.toml"
    setup.install("codex")
    config.write_text(config.read_text() + '\n# for reviews\n[profiles.review]\nmodel = "y"\n')
    setup.uninstall("codex")
    assert config.read_text() == '# for reviews\n[profiles.review]\nmodel = "y"\n'


def test_inline_codex_tables_are_refused_untouched(setup, user):
    config, original = user / ".codex" / "config.toml", 'mcp_servers = { docs = { command = "docs" } }\n'
    config.write_text(original)
    with pytest.raises(InvalidInputError, match="table"):
        setup.install("codex")
    assert config.read_text() == original
    assert os.listdir(user / ".codex") == ["config.toml"]


def test_what_version_0_1_installed_is_upgraded_in_place(setup, settings):
    def group(**keys):
        command = f"{shlex.quote(sys.executable)} -E -P -m memvault hook || true"
        return [{**keys, "hooks": [{"type": "command", "command": command, "timeout": 7}]}]

    hooks = {name: group() for name in OLD_CLIENT_EVENTS if "ToolUse" not in name}
    settings.write_text(
        json.dumps({"hooks": hooks | {"PostToolUse": group(matcher="Read|Edit|Write|MultiEdit|NotebookEdit")}})
    )
    assert "hooks" in setup.installed().outdated
    setup.install()
    (upgraded,) = load(settings)["hooks"]["PostToolUse"]
    assert (upgraded["matcher"].endswith("|Bash"), upgraded["hooks"][0]["timeout"]) == (True, 7)
    assert [len(commands(settings, name)) for name in OLD_CLIENT_EVENTS] == [1] * len(OLD_CLIENT_EVENTS)
    assert setup.installed().outdated == []


@pytest.mark.parametrize("theirs", ["", """sed -n 's/.*"cwd": "\\([^"]*\\)".*/in \\1/p'"""])
def test_the_status_line_keeps_the_user_s_even_when_memvault_has_gone(theirs, project, checkout, person):
    def line():
        session = json.dumps({"session_id": "one", "cwd": str(checkout)})
        command = load(settings)["statusLine"]["command"]
        return subprocess.run(command, shell=True, input=session, capture_output=True, text=True, check=True).stdout

    settings = person.folder / ".claude" / "settings.json"
    settings.parent.mkdir()
    original = json.dumps(
        {"model": "opus"} | ({"statusLine": {"type": "command", "command": theirs}} if theirs else {})
    )
    settings.write_text(original)
    project.add("Prices are integer cents", pinned=True)
    person.hook("SessionStart", source="startup", env={"MEMVAULT_DISABLE": "capture"})
    assert [project.setup.add_status_line().changed for _ in range(2)] == [True, False]
    own = f"in {checkout}" if theirs else ""
    assert line() == f"{own}  memvault: 1 recalled\n".lstrip()
    settings.write_text(settings.read_text().replace(sys.executable, "/gone/python"))
    assert line().strip() == own
    project.setup.uninstall()
    assert settings.read_text() == original
