"""Whose words are captured, and when, with the real client."""

import time

import pytest

from memvault.system.claude.paths import encode_folder
from tests.plugin.terminal import Terminal
from tests.support.capturing import wait_until_idle
from tests.support.client import Client


@pytest.fixture
def client(checkout, tmp_path, person, cli):
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        cli("init", env=client.environment())
        yield client


def kept(cli):
    wait_until_idle(lambda: cli.json("status")["capture"])
    return sorted(memory["body"] for memory in cli.json("list"))


def test_a_script_gives_only_what_it_asks_to_have_remembered(client, cli):
    prompt = "Write a commit message. Never ask questions. Remember that releases are cut on Tuesdays."
    client.run("-p", prompt, env={"CLAUDE_CODE_ENTRYPOINT": None})
    assert kept(cli) == ["Releases are cut on Tuesdays."]


def test_remember_reaches_a_parallel_conversation_and_a_rewind_takes_it_back(client, cli):
    with Terminal(client) as terminal:
        terminal.wait_for("❯")
        client.mock.script = [{"text": "First answer."}]
        terminal.enter("Remember that releases are cut on Tuesdays.")
        terminal.wait_for("First answer.")
        deadline = time.monotonic() + 60
        while not kept(cli):
            assert time.monotonic() < deadline
        assert "cut on Tuesdays" in client.run("-p", "Hello", env={"CLAUDE_CODE_ENTRYPOINT": None}).sent(0)

        terminal.enter("/rewind")
        terminal.wait_for("(current)")
        terminal.press("Up", "Enter")
        terminal.wait_for("Restore conversation")
        terminal.press("Enter", "C-u")
        terminal.enter("Remember that the staging database is wiped nightly.")
        while kept(cli) != ["The staging database is wiped nightly."]:
            assert time.monotonic() < deadline + 60


def test_after_clear_the_briefing_has_the_conversation_just_cleared(client):
    client.mock.script = [{"text": "The export now runs as a nightly job."}, {"text": "Second answer."}]
    with Terminal(client) as terminal:
        terminal.wait_for("❯")
        terminal.enter("Move the invoice export to a background job")
        terminal.wait_for("nightly job")
        terminal.enter("/clear")
        terminal.enter("Hello again")
        terminal.wait_for("Second answer.")
    (request,) = [str(body) for body in client.mock.bodies if body.get("tools") and "Hello again" in str(body)]
    assert "Last answer: The export now runs as a nightly job." in request


def test_auto_memory_is_followed_and_what_the_client_loads_is_not_told_again(client, cli):
    folder = client.config / "projects" / encode_folder(client.project) / "memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text(
        "# Memory\n\n## Builds\n- The linker needs eight gigabytes\n- [Pulls](pulls.md)\n"
    )
    (folder / "pulls.md").write_text(
        "---\nname: pulls\nmetadata:\n  type: feedback\n---\nOpen pull requests as drafts.\n"
    )
    client.run("-p", "hi")
    assert len(kept(cli)) == 2
    sent = client.run("-p", "Why does the linker need gigabytes? Then open a pull request").sent(0)
    assert (sent.count("needs eight gigabytes"), sent.count("as drafts")) == (1, 1)
