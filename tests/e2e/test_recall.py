"""Recall through the real Claude Code client."""

import subprocess

import pytest

from memvault.system import files
from tests.support.client import Client

TOOLS = ("--permission-mode", "manual", "--allowedTools", "Read")


@pytest.fixture
def client(person, project, checkout, tmp_path):
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        subprocess.run([*files.COMMAND, "install"], cwd=checkout, env=client.environment(), check=True)
        yield client


def test_a_prompt_and_a_file_bring_their_memories(client, project, checkout):
    project.add("Refund webhooks retry for three days", paths=["refunds/**"])
    project.add("The heading is parsed by the release script", paths=["README.md"])
    project.add("Avatars are resized by the worker", paths=["avatars/**"])
    read = {"tool": "Read", "input": {"file_path": str(checkout / "README.md")}}
    run = client.run("-p", "how long do refund webhooks retry?", *TOOLS, script=[read])
    assert "retry for three days" in run.sent(0)
    assert "release script" not in run.sent(0)
    assert "release script" in run.sent(-1)
    assert "Avatars" not in run.sent()


def test_a_command_a_failure_and_a_stop_each_bring_their_memory_once(client, project, checkout):
    project.add("Tags here are signed", commands=["git tag"])
    project.add("Fetch the fixtures first", errors=["No such file or directory"])
    project.add("The log is evidence in an audit", commands=["tee audit.log"], stop=True)
    lines = ["true && git tag", "git tag", "cat missing", "cat missing"]
    lines += ["echo first | tee audit.log -a", "echo second | tee audit.log -a"]
    script = [{"tool": "Bash", "input": {"command": line}} for line in lines]
    run = client.run("-p", "hello", "--permission-mode", "manual", "--allowedTools", "Bash", script=script)
    for text, arrives in (("Tags here are signed", 1), ("Fetch the fixtures first", 3), ("evidence in an audit", 5)):
        assert [run.sent(place).count(text) for place in range(7)] == [0] * arrives + [1] * (7 - arrives)
    assert (checkout / "audit.log").read_text() == "second\n"


def test_the_model_can_remember_and_search_without_being_asked_for_permission(client, project):
    script = [
        {"tool": "mcp__memvault__remember", "input": {"text": "Queues run on NATS", "type": "decision"}},
        {"tool": "mcp__memvault__search", "input": {"query": "queues"}},
    ]
    run = client.run("-p", "hello", *TOOLS, script=script)
    (memory,) = [memory for memory in project.memories() if memory.type == "decision"]
    assert f"[{memory.id}] decision {memory.date}: Queues run on NATS" in run.sent(-1)


def test_a_subagent_is_given_the_rules_and_what_fits_its_task(client, project):
    project.add("Never touch the ledger table", pinned=True)
    project.add("Write tests first", type="preference")
    project.add("Marmots are counted in the burrow table")
    project.add("Avatars are resized by the worker")
    task = {"description": "Look", "prompt": "Count the marmots", "subagent_type": "general-purpose"}
    run = client.run("-p", "hello", "--allowedTools", "Agent", script=[{"tool": "Agent", "input": task}])
    own = next(text for text in map(run.sent, range(len(run.requests))) if "marmots" in text and "\nhello" not in text)
    assert [words in own for words in ("ledger table", "tests first", "burrow", "Avatars")] == [True] * 3 + [False]
