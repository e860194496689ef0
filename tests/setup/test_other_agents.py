"""Cursor, Gemini CLI, OpenCode and Windows. benchmarks/client_others.py tries the two clients that npm has."""

import json
import shlex
import subprocess

import pytest

from memvault.agents.setup import launch, trial
from memvault.agents.setup.facade import Setup
from memvault.api import doctor

THEIRS = {
    "cursor": (".cursor/hooks.json", '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "./a.sh"}]\n  }\n}\n'),
    "gemini": (
        ".gemini/settings.json",
        '// mine\n{\n  /* the look */\n  "ui": {"theme": "a//b"},\n  // servers\n  "mcpServers": {\n'
        '    // docs\n    "docs": {"url": "https://example.com/*"} // last\n  }\n}\n// end\n',
    ),
    "opencode": (".config/opencode/plugins/other.js", "export {}\n"),
}


@pytest.mark.parametrize("agent", THEIRS)
@pytest.mark.parametrize("has_settings", [False, True])
def test_install_is_checked_and_undone(agent, has_settings, project, person, monkeypatch):
    def everything():
        return {path: path.read_bytes() for path in person.folder.glob(".[cg]*/**/*") if path.is_file()}

    if has_settings:
        name, text = THEIRS[agent]
        (person.folder / name).parent.mkdir(parents=True)
        (person.folder / name).write_text(text)
    before = everything()
    project.add("Prices are integer cents", pinned=True)
    assert all(step.changed for step in project.setup.install(agent))
    assert not any(step.changed for step in project.setup.install(agent))
    monkeypatch.setattr(trial, "call_server", lambda entry, folder: ["search"])
    assert {check.state for check in doctor.diagnose(project) if check.name.startswith(agent)} == {"ok"}
    project.setup.uninstall(agent)
    assert everything() == before


@pytest.fixture
def memories(project):
    project.add("Deploys need the VPN", commands=["make deploy"], stop=True)
    project.add("Fixtures come from make seed", errors=["No such file or directory"])
    project.add("Refund webhooks retry for three days")


def test_cursor_s_events_are_answered_in_its_own_form(memories, cli, checkout, person):
    def send(name, **fields):
        common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(checkout)], "cwd": ""}
        event = json.dumps({"hook_event_name": name, **common, **fields})
        return json.loads(cli("hook", stdin=event, cwd=person.folder, env={"MEMVAULT_DISABLE": "capture"}).out or "{}")

    assert "three days" in send("beforeSubmitPrompt", prompt="how long do refund webhooks retry?")["additional_context"]
    deploy = {"tool_name": "Shell", "tool_input": {"command": "make deploy"}}
    assert send("preToolUse", **deploy)["permission"] == "deny"
    assert send("preToolUse", **deploy) == {}
    failure = send("postToolUseFailure", error_message="ls: fixtures: No such file or directory", **deploy)
    assert "make seed" in failure["additional_context"]
    assert list(send("sessionStart")) == ["additional_context"]


def test_gemini_s_events_are_answered_in_its_own_form(memories, cli, checkout):
    def send(name, **fields):
        event = {"hook_event_name": name, "session_id": "g", "cwd": str(checkout), "tool_name": "run_shell_command"}
        return json.loads(cli("hook", "--agent", "gemini", stdin=json.dumps(event | fields)).out or "{}")

    assert send("BeforeTool", tool_input={"command": "make deploy"})["decision"] == "deny"
    output = {"llmContent": "Output: ls: fixtures: No such file or directory\nExit Code: 2"}
    reply = send("AfterTool", tool_input={"command": "ls fixtures"}, tool_response=output)["hookSpecificOutput"]
    assert (reply["hookEventName"], "make seed" in reply["additionalContext"]) == ("AfterTool", True)


def test_on_windows_a_hook_is_only_a_program_and_its_arguments(project, person, tmp_path, checkout, monkeypatch):
    project.add("Prices are integer cents", pinned=True)
    monkeypatch.setenv("HOME", str(tmp_path))  # so that the memvault home isn't the default
    monkeypatch.setattr(launch, "IS_WINDOWS", True)
    setup = Setup(person.home)
    setup.install()
    (command,) = set(setup.installed().hooks.values())
    assert not set(command) & set("|&;$'=")
    assert launch.home_of_hook(command) == person.home
    event = json.dumps({"hook_event_name": "SubagentStart", "cwd": str(checkout)}).encode()
    assert b"integer cents" in subprocess.check_output(shlex.split(command), input=event, env={"HOME": str(tmp_path)})
    monkeypatch.setattr(launch, "COMMAND", ("C:/Program Files/Python/python.exe", *launch.COMMAND[1:]))
    setup.install()
    assert setup.installed().hooks["Stop"].startswith('C:/"Program Files"/Python/python.exe -E')
