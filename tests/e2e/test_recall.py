"""Recall through the real Claude Code client."""

import subprocess

import pytest

from memvault import files
from tests.support.client import Client

TOOLS = ("--permission-mode", "manual", "--allowedTools", "Read")


@pytest.fixture
def client(person, project, checkout, tmp_path):
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        subprocess.run([*files.COMMAND, "install"], cwd=checkout, env=client.environment(), check=True)
        yield client


def test_a_prompt_and_a_file_bring_their_memories(client, project, checkout):
    project.add("Refund webhooks retry for three days")
    project.add("The heading is parsed by the release script", paths=["README.md"])
    project.add("Avatars are resized by the worker")
    read = {"tool": "Read", "input": {"file_path": str(checkout / "README.md")}}
    run = client.run("-p", "how long do refund webhooks retry?", *TOOLS, script=[read])
    assert "retry for three days" in run.sent(0)
    assert "release script" not in run.sent(0)
    assert "release script" in run.sent(-1)
    assert "Avatars" not in run.sent()


def test_the_model_can_remember_and_search_without_being_asked_for_permission(client, project):
    script = [
        {"tool": "mcp__memvault__remember", "input": {"text": "Queues run on NATS", "type": "decision"}},
        {"tool": "mcp__memvault__search", "input": {"query": "queues"}},
    ]
    run = client.run("-p", "hello", *TOOLS, script=script)
    (memory,) = [memory for memory in project.memories() if memory.type == "decision"]
    assert f"[{memory.id}] decision {memory.date}: Queues run on NATS" in run.sent(-1)


def test_a_subagent_is_given_the_pinned_memories(client, project):
    project.add("Never touch the ledger table", pinned=True)
    task = {"description": "Look", "prompt": "Count the marmots", "subagent_type": "general-purpose"}
    run = client.run("-p", "hello", "--allowedTools", "Agent", script=[{"tool": "Agent", "input": task}])
    own = [run.sent(place) for place in range(len(run.requests))]
    assert any("marmots" in text and "ledger table" in text and "\nhello" not in text for text in own)
