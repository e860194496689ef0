import io
import json
import re

import pytest

from tests.support.mcp_client import McpClient


@pytest.fixture
def mcp(person, project):
    with McpClient(person.environment()) as client:
        yield client


def id_in(text):
    return re.search(r"\[(m\w{9})\]", text)[1]


def test_nine_small_tools_of_which_two_are_always_loaded(mcp):
    tools = mcp.request("tools/list")["tools"]
    assert {tool["name"] for tool in tools} == set(
        "search get remember update forget recent status review setup".split()
    )
    assert not any("stop" in tool["inputSchema"]["properties"] for tool in tools)
    assert len(json.dumps(tools)) < 5200
    assert [tool["name"] for tool in tools if tool.get("_meta", {}).get("anthropic/alwaysLoad")] == [
        "search",
        "remember",
    ]
    assert 0 < len(mcp.greeting["instructions"]) < 4000


def test_a_memory_s_whole_life(mcp, project, checkout):
    reason = "Sessions live in Redis. " + "Sticky routing broke deploys. " * 20 + "The end."
    id = id_in(mcp.call("remember", text=reason, type="decision", keywords=["会话"], cites=["README.md:1-1"]))
    assert project.get(id).scope == "private"
    line = mcp.call("search", query="会话", type="decision").splitlines()[1]
    assert (id_in(line), len(line) < 300) == (id, True)
    assert "The end." in mcp.call("get", id=id)
    assert project.store.usage.of(id).uses == 1
    (checkout / "README.md").write_text("# shop, reworded\n")
    assert "cited code has changed" in mcp.call("search", query="redis")
    mcp.call("update", id=id, confirm=True, cites=["README.md:1"])
    assert "cited code has changed" not in mcp.call("search", query="redis")
    mcp.call("update", id=id, text="Sessions live in Postgres")
    assert "Postgres" in mcp.call("recent")
    mcp.call("forget", id=id)
    assert mcp.call("search", query="sessions").startswith("No memories match.")


def test_remember_points_out_what_it_may_replace(mcp, project):
    old = project.add("The billing service keeps its sessions in Redis", type="decision")
    answer = mcp.call("remember", text="The billing service keeps its sessions and carts in Postgres from now on")
    assert old.id in answer
    mcp.call("update", id=id_in(answer), supersedes=[old.id])
    assert old.id not in mcp.call("search", query="billing sessions")
    assert "superseded" in mcp.call("search", query="billing sessions", include_inactive=True)


def test_secrets_are_masked_and_errors_say_what_to_do(mcp, cli):
    token = "ghp_" + "r8Kq2LmZ7vXw" * 3
    assert token not in mcp.call("get", id=id_in(mcp.call("remember", text=f"Deploy with {token}")))
    assert "no memory has the id" in mcp.call("get", id="mnothing", fails=True)
    cli("pause")
    assert "paused" in mcp.call("remember", text="Said while paused", fails=True)


def test_init_after_the_server_started_takes_effect(person, checkout, cli):
    with McpClient(person.environment()) as mcp:
        assert "run init" in mcp.call("remember", text="Too early", fails=True)
        cli("init", "--no-install")
        assert "Saved" in mcp.call("remember", text="In time")


def test_commands_and_errors_are_kept(mcp, project):
    id = id_in(mcp.call("remember", text="Pushing needs the VPN", commands=["git push"], errors=["no route to host"]))
    mcp.call("update", id=id, commands=["git push", "git fetch"])
    assert (project.get(id).commands, project.get(id).errors) == (("git push", "git fetch"), ("no route to host",))


def test_search_points_to_the_dialogue_and_reaches_it(mcp, project):
    project.capture.ingest(io.BytesIO(b"User: is the zebra importer slow?\n\nAssistant: It reads each row twice.\n"))
    assert "dialogue=true" in mcp.call("search", query="zebra importer")
    assert "user: is the zebra importer slow" in mcp.call("search", query="zebra importer", dialogue=True)


def test_memories_are_resources(mcp, project):
    memory = project.add("Because of rounding.", title="Store money as cents")
    (resource,) = mcp.request("resources/list")["resources"]
    assert (resource["name"], resource["uri"]) == ("Store money as cents", f"memory://{memory.id}")
    assert "Because of rounding." in mcp.request("resources/read", uri=resource["uri"])["contents"][0]["text"]


def test_status_says_what_a_conversation_was_told_and_why(mcp, project, cli):
    memory = project.add("Prices are integer cents", pinned=True)
    mcp.call("remember", text="Zebras graze at dawn")
    assert "given nothing" in mcp.call("status", session="one")
    cli.hook("SessionStart", source="startup", env={"MEMVAULT_DISABLE": "capture"})
    report = mcp.call("status", session="one")
    assert re.search(rf"\[{memory.id}\].*integer cents.*pinned", report)
    assert "1 to review" in report
