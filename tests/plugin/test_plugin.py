"""The plugin with the real client, where memvault is installed already or can't be."""

import json
import re
import shutil

import psutil

from memvault import __version__
from memvault.agents.setup.agents import CLAUDE_EVENTS
from tests.plugin.conftest import ROOT
from tests.plugin.terminal import Terminal, wait_until

QUESTION = "how long do refund webhooks retry?"
QUIET = {"MEMVAULT_DISABLE": "capture"}


def our_tools(run):
    return sorted(tool["name"] for tool in run.requests[0]["tools"] if "memvault" in tool["name"])


def test_the_manifest_agrees_with_the_package(client, marketplace):
    assert json.loads((ROOT / ".claude-plugin" / "plugin.json").read_text())["version"] == __version__
    hooks = json.loads((ROOT / "plugin" / "hooks.json").read_text())["hooks"]
    ours = [(name, groups[0].get("matcher", ""), groups[0]["hooks"][0]) for name, groups in hooks.items()]
    assert [(name, hook["timeout"], matcher, "relay" in hook["command"]) for name, matcher, hook in ours] == [
        *CLAUDE_EVENTS
    ]
    assert client.run("plugin", "validate", "--strict", marketplace).returncode == 0


def test_an_installed_memvault_is_used_and_doctor_accepts_that(client, project, cli):
    project.add("Prices are integer cents", pinned=True)
    remember = {"tool": "mcp__plugin_memvault_memvault__remember", "input": {"text": "Zebras graze at dawn"}}
    run = client.run("-p", "hello", "--permission-mode", "manual", script=[remember])
    assert run.sent(0).count("Prices are integer cents") == 1
    assert "Saved [" in run.sent(1)
    allowed = json.loads((ROOT / "plugin" / "hooks.json").read_text())["hooks"]["PreToolUse"][1]["matcher"]
    assert [bool(re.search(allowed, name)) for name in our_tools(run)] == [True] * 9
    assert not list(client.config.glob("plugins/data/*/venv-*"))
    assert "by the plugin" in cli("install", env=client.environment()).err
    checks = {check["name"]: check["state"] for check in cli.json("doctor", env=client.environment())}
    assert (checks["plugin"], "hooks" in checks) == ("ok", False)


def test_beside_memvault_install_all_happens_once(client, project, cli):
    project.add("Prices are integer cents", pinned=True)
    client.run("plugin", "disable", "memvault@memvault")
    cli("install", env=client.environment())
    client.run("plugin", "enable", "memvault@memvault")
    run = client.run("-p", "/memvault:status", "--output-format", "stream-json", "--verbose", env=QUIET)
    assert [name.split("__")[1] for name in our_tools(run)] == ["memvault"] * 9
    replies = [line.get("output", "") for line in map(json.loads, run.stdout.splitlines())]
    assert sorted("integer cents" in reply for reply in replies if reply) == [True]
    assert run.sent(0).count("Call memvault's `status` tool") == 1


def test_a_server_that_dies_holds_nothing_up_and_prints_nothing(client, project, person):
    with Terminal(client, "--permission-mode", "manual", "--allowedTools", "Bash") as terminal:
        terminal.enter("hello")
        terminal.wait_for("Done.")
        project.add("Refund webhooks retry for three days")
        (server,) = (process for process in person.processes() if process.cmdline()[-1:] == ["mcp"])
        server.kill()
        psutil.wait_procs([server], 30)
        client.mock.script = [{"when": QUESTION, "tool": "Bash", "input": {"command": "echo ran"}}, {"text": "Over."}]
        terminal.enter(QUESTION)
        screen = terminal.wait_for("Over.")
    assert ("recalled “Refund webhooks" in screen, "hook failed" in screen) == (True, False)


def test_an_at_sign_finds_a_memory(client, project):
    project.add("Because floats lose them.", title="Store money as cents")
    with Terminal(client) as terminal:
        terminal.wait_for("1 memory given")

        def is_offered():  # once the server is up
            terminal.press("C-u")
            terminal.type("@cents")
            return "Store money as cents" in terminal.screen()

        wait_until(is_offered, 60)


def test_a_failed_install_names_the_cure(client, tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("uv", "python", "python3", *(f"python3.{minor}" for minor in range(11, 15))):
        (folder / name).symlink_to(shutil.which("false"))
    client.env["PATH"] = f"{folder}:/usr/bin:/bin"
    with Terminal(client) as terminal:
        terminal.wait_for("installing itself")
        data = client.config / "plugins" / "data" / "memvault-memvault"
        wait_until(lambda: (data / "failed").exists() and not (data / "building").exists())
        terminal.enter("hello")
        terminal.wait_for("install uv, or Python 3.11 or newer")
        terminal.wait_for("Done.")
