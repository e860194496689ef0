import json
import sys

from tests.support.client import Client


def test_install_and_uninstall_need_no_project_and_say_what_they_did(cli, tmp_path):
    assert "set up MCP server in ~/.claude.json" in cli("install", cwd=tmp_path).err
    assert cli("install", "--agent", "claude", cwd=tmp_path).err == "Claude Code is already set up.\n"
    assert "trust the new hooks" in cli("install", "--agent", "Codex", cwd=tmp_path).err
    assert sum(step["changed"] for step in cli.json("uninstall", cwd=tmp_path)) == 6
    assert "not in your agents' settings" in cli("uninstall", cwd=tmp_path).err


def test_any_other_client_gets_a_snippet_and_no_file_changes(cli):
    assert json.loads(cli("install", "--agent", "zed").out)["mcpServers"]["memvault"]["command"] == sys.executable
    assert not (cli.folder / ".claude.json").exists()


def test_the_real_client_runs_what_was_installed_with_a_home_it_was_not_told_of(project, checkout, cli, tmp_path):
    project.add("Prices are integer cents", pinned=True)
    (checkout / "src").mkdir()
    (checkout / "src" / "memvault.py").write_text("raise SystemExit(2)")  # must not shadow the package
    with Client(
        checkout / "src", tmp_path / "client", env={"PATH": "/usr/bin:/bin", "MEMVAULT_DISABLE": "capture"}
    ) as client:
        cli("install", env={"HOME": client.home, "CLAUDE_CONFIG_DIR": client.config})
        run = client.run("-p", "hello")
    assert "Prices are integer cents" in run.sent(0)
    assert cli.git(checkout, "status", "--porcelain", "--untracked-files=all") == "?? src/memvault.py"
