import json
import shutil
import signal
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest

from memvault import Project
from tests.support.mcp_client import McpClient
from tests.support.people import imported_by

QUESTION = "how long do refund webhooks retry?"


@pytest.fixture
def mcp(person, refunds):
    with McpClient(person.environment()) as client:
        client.call("search", query="warm")
        yield client


def ask(cli, **options):
    return cli.hook("UserPromptSubmit", prompt=QUESTION, **options)


def test_the_server_answers_and_the_hook_loads_nothing(cli, mcp, refunds, person, checkout):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": QUESTION, "session_id": "one", "cwd": str(checkout)}
    assert "memvault.agents.hook.events" not in imported_by(person, "hook", stdin=json.dumps(event))
    assert ask(cli, session="one") == ""
    assert refunds.id in ask(cli, session="two")
    (socket,) = (person.home / "run").iterdir()
    assert stat.S_IMODE(socket.stat().st_mode) == 0o600


def test_projects_do_not_cross(cli, mcp, refunds, person, checkout):
    nested = person.make_checkout("shop/vendor/library")
    with Project.init(nested) as other:
        theirs = other.add("Refund webhooks never retry here")
    for servers in (0, 1):
        running = [McpClient(person.environment(), cwd=nested) for _ in range(servers)]
        context = ask(cli, cwd=nested, session=f"nested{servers}")
        assert (theirs.id in context, refunds.id in context) == (True, False)
        assert theirs.id not in ask(cli, session=f"outer{servers}")
        for server in running:
            server.close()


def test_the_warm_index_follows_the_files(cli, mcp, refunds, store):
    file = Path(refunds.file)
    with file.open("a") as in_place:
        in_place.write("Then they page someone.\n")
    assert "page someone" in ask(cli)
    (store.paths["private"] / "memories/new").mkdir()
    (store.paths["private"] / "memories/new/note.md").write_text("Zebras graze")
    assert "Zebras" in mcp.call("search", query="zebras")
    (store.paths["private"] / "memories/new/other.md").write_text("Okapis browse")
    assert "Okapis" in mcp.call("search", query="okapis")
    shutil.rmtree(store.cache)
    shutil.rmtree(store.paths["private"] / "memories")
    assert mcp.call("search", query="zebras").startswith("No memories match.")
    assert refunds.id in mcp.call("search", query="refund")


def test_the_server_takes_in_a_new_file_before_it_is_asked(mcp, store):
    (store.paths["private"] / "memories/note.md").write_text("Zebras graze")
    deadline = time.monotonic() + 60
    with closing(sqlite3.connect(store.cache / "catalogue.sqlite")) as catalogue:
        while not catalogue.execute("SELECT 1 FROM content WHERE data LIKE '%Zebras%'").fetchone():
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_the_server_follows_settings_and_a_checkout_that_changes_project(cli, mcp, refunds):
    assert refunds.id in ask(cli)
    cli("config", "retrieval.top_k", "0")
    assert ask(cli, session="two") == ""
    cli("config", "retrieval.top_k", "5")
    assert refunds.id in ask(cli, session="three")
    cli("init", "--project", "other", "--no-install")
    theirs = cli.json("add", "Refund webhooks never retry here")["id"]
    context = ask(cli, session="four")
    assert (theirs in context, refunds.id in context) == (True, False)


def test_instruction_files_count_as_they_were_when_the_context_began(cli, mcp, refunds, checkout):
    (checkout / "CLAUDE.md").write_text(refunds.body)
    assert ask(cli) == ""
    (checkout / "CLAUDE.md").unlink()
    assert ask(cli) == ""
    assert refunds.id in ask(cli, session="two")
    cli("edit", refunds.id, "--type", "fact", "--command", "pay run")  # which keeps it out of the briefing
    assert cli.hook("SessionStart", source="resume") == ""
    assert refunds.id in ask(cli)


def test_an_edit_outlasts_a_read_that_failed(mcp, refunds, store):
    marker, file = store.paths["team"] / "memvault.toml", Path(refunds.file)
    sound = marker.read_text()
    marker.write_text("format = 99\n")
    with file.open("a") as in_place:
        in_place.write("Then they page someone.\n")
    time.sleep(0.6)  # the server tries to take the edit in
    marker.write_text(sound)
    assert "page someone" in mcp.call("get", id=refunds.id)


def test_a_stuck_server_costs_no_memory(cli, mcp, refunds):
    mcp.process.send_signal(signal.SIGSTOP)
    try:
        assert refunds.id in ask(cli)
    finally:
        mcp.process.send_signal(signal.SIGCONT)
    assert refunds.id in ask(cli, session="later")


def test_a_killed_server_s_socket_is_passed_over_and_cleared(cli, mcp, refunds, person):
    mcp.process.kill()
    mcp.process.wait()
    assert refunds.id in ask(cli)
    McpClient(person.environment()).close()
    assert list((person.home / "run").iterdir()) == []


@pytest.mark.parametrize("end", [lambda process: process.stdin.close(), lambda process: process.terminate()])
def test_it_exits_with_its_client(person, project, end):
    process = McpClient(person.environment()).process
    end(process)
    assert process.wait(30) == 0
    assert list((person.home / "run").iterdir()) == []
