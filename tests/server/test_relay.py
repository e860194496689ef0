"""The installed shell command beside a real server. This process stands in for the client, as the parent of both."""

import json
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.agents.setup.launch import Launch
from tests.support.mcp_client import McpClient
from tests.support.people import imported_by

QUESTION = "how long do refund webhooks retry?"


@pytest.fixture
def environment(person, checkout):
    return person.environment({"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_PROJECT_DIR": checkout})


@pytest.fixture
def mcp(environment, refunds):
    with McpClient(environment) as client:
        client.call("search", query="warm")
        yield client


@pytest.fixture
def ask(person, checkout, environment):
    def ask(session, prompt=QUESTION, *, python=True, shell="sh", **variables):
        """What the hook prints. Without `python`, the fallback only says that it was reached."""
        launch = Launch(person.home)
        command = launch.hook_command(relayed=True)
        command = command if python else command.replace(launch.command("hook"), "echo fallback")
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt, "cwd": str(checkout)}
        done = subprocess.run(
            [shell, "-c", command],
            input=json.dumps(event, ensure_ascii=False),
            env=environment | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=True,
        )
        assert done.stderr == ""
        return done.stdout

    return ask


def free_folder(person):
    (folder,) = (path for path in (person.home / "run").iterdir() if path.is_dir())
    while (folder / "turn").exists():
        time.sleep(0.01)
    return folder


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_shell_gets_its_answer_without_python(ask, mcp, refunds, person, shell):
    assert refunds.id in json.loads(ask("one", python=False, shell=shell))["hookSpecificOutput"]["additionalContext"]
    assert stat.S_IMODE(free_folder(person).stat().st_mode) == 0o700
    assert ask("one", python=False, shell=shell) == ""
    free_folder(person)
    assert ask("two", "日志 " * 100_000, python=False, shell=shell) == ""  # more than a pipe holds


def test_parallel_hooks_each_get_their_own_answer(ask, mcp, refunds):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda n: ask(f"s{n}", QUESTION if n % 2 else "hello there"), range(12)))
    assert [reply.count(refunds.id) for reply in replies] == [n % 2 for n in range(12)]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_killed_server_holds_nothing_up_and_costs_no_memory(ask, mcp, refunds, shell):
    mcp.process.kill()
    mcp.process.wait()
    assert refunds.id in ask("one", shell=shell)
    assert refunds.id in ask("two", shell=shell)


def test_a_hook_with_other_settings_is_not_relayed(ask, mcp, tmp_path):
    assert ask("one", python=False, MEMVAULT_DISABLE="recall") == "fallback\n"
    assert ask("one", python=False, CLAUDE_PROJECT_DIR=str(tmp_path)) == "fallback\n"


def test_search_is_served_as_the_command_would_print_it(mcp, refunds, cli, person):
    assert "click" not in imported_by(person, "search", "refund")
    served = [cli("search", *words, code=None) for words in (["refund"], ["zebra"], ["refund", "--limit", "x"])]
    mcp.close()
    assert served == [cli("search", *words, code=None) for words in (["refund"], ["zebra"], ["refund", "--limit", "x"])]
    assert refunds.id in served[0].out


def test_nothing_is_left_behind(mcp, person):
    mcp.close()
    assert list((person.home / "run").iterdir()) == []
