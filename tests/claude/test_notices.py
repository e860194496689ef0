"""What the user is shown in their agent."""

import io
import json
import re

import pytest

from memvault import Project
from memvault.agents.hook import events
from memvault.capture import journal
from memvault.system import config


@pytest.fixture
def shown(checkout, monkeypatch):
    monkeypatch.setenv("MEMVAULT_DISABLE", "capture")  # no worker is wanted

    def shown(name="SessionStart", **fields):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(checkout), "source": "startup", **fields}
        reply = io.BytesIO()
        events.answer_here(json.dumps(event).encode(), reply.write)
        return json.loads(reply.getvalue() or "{}").get("systemMessage", "")

    return shown


def test_a_project_without_memory_is_told_once_how_to_start(shown, person, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert shown() == ""  # nobody would read it
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", "/plugin")
    assert "no memory yet, and nothing is captured. To start: /memvault:setup" in shown()
    assert shown() == ""
    assert not (person.home / "projects").exists()


def test_a_team_memory_that_is_not_joined_is_mentioned_once(shown, project, checkout):
    assert shown() == ""
    (checkout / ".memvault.toml").write_text('remote = "https://git.example.com/shop/memory.git"\n')
    assert "haven't joined. To join it: `memvault init`" in shown()
    assert shown() == ""


def test_the_start_counts_what_was_given_and_names_what_capture_did_once(shown, project):
    saved, hidden = (project.add(text, by_agent=True) for text in ("Prices are cents", "Zebras graze"))
    project.update(hidden.id, status="archived")
    journal.note(project.store, [journal.Deed("saved", saved.id), journal.Deed("hid", hidden.id)])
    assert shown().splitlines() == [
        "memvault: 1 memory given to this conversation.",
        "Saved since last time: “Prices are cents”",
        "Hidden: “Zebras graze”",
        "1 memory to review: `memvault review`",
    ]
    assert "Saved" not in shown()


def test_a_recall_is_one_line_and_otherwise_nothing_is_said(shown, project):
    project.add("Refund webhooks retry for three days")
    project.add("Deploys need the VPN", commands=["make deploy"], stop=True)
    assert shown("UserPromptSubmit", prompt="hello there") == ""
    question = "how long do refund webhooks retry?"
    assert shown("UserPromptSubmit", prompt=question) == "memvault: recalled “Refund webhooks retry for three days”"
    assert "held this command back" in shown("PreToolUse", tool_name="Bash", tool_input={"command": "make deploy"})


def test_a_capture_that_keeps_failing_is_named(shown, project, monkeypatch):
    config.save(project.store.home, "capture.extractor", "anthropic")
    dialogue = "User: we store money as integer cents.\n\nAssistant: " + "That suits the payment API. " * 200
    with monkeypatch.context() as capturing:
        capturing.delenv("MEMVAULT_DISABLE")
        assert Project.open().capture.ingest(io.BytesIO(dialogue.encode())).pending
    assert re.search("Capture is held up: .*ANTHROPIC_API_KEY", shown())


def test_turning_messages_off_leaves_only_faults(shown, project):
    project.add("Prices are cents", pinned=True)
    config.save(project.store.home, "messages", False)
    assert shown() == ""
    (project.store.paths["team"] / "memories" / "bad.md").write_text("---\ntitle: never closed\n")
    assert shown().startswith("memvault: 1 memory can't be recalled")
