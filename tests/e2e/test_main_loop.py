"""What is decided in one conversation of the real client is known in the next."""

import json

import pytest

from tests.support.capturing import extraction, proposal, wait_until_idle
from tests.support.client import Client

DECISION = "We decided to store money as integer cents, because the payment API takes only cents."
BY_MODEL = "Prices are integer cents everywhere, since the payment API accepts nothing else."
PREFERENCE = "Write commit messages in the imperative mood"
LONG_ANSWER = "The billing module has several parts that handle amounts. " * 60  # too much to count as trivial


@pytest.fixture
def client(checkout, tmp_path, person):
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        client.env["PATH"] = f"{client.executable.parent}:{client.env['PATH']}"
        yield client


def settle(cli):
    wait_until_idle(lambda: cli.json("status")["capture"])


@pytest.mark.parametrize("extractor", ["rules", "anthropic", "claude-cli"])
def test_a_decision_becomes_a_commit_and_reaches_the_next_conversation(extractor, client, cli):
    cli("init", "--extractor", extractor, env=client.environment())
    cli("add", PREFERENCE, "--type", "preference", "--scope", "global")
    found = extraction(proposal(BY_MODEL, "store money as integer cents"))
    answer = {"tool": "StructuredOutput", "input": found} if extractor == "claude-cli" else {"text": json.dumps(found)}

    first = client.run("-p", DECISION, script=[{"when": "<new_dialogue>", **answer}, {"text": LONG_ANSWER}])
    assert first.returncode == 0, first.stderr
    settle(cli)

    status = cli.json("status")
    assert "integer cents" in cli.git(status["vaults"]["private"], "log", "--format=%s", "--", "memories/decision")
    assert status["capture"]["spending"]["calls"] == (extractor != "rules")
    assert len(client.transcripts()) == 1  # extraction was no conversation of its own

    second = client.run("-p", "Hello again")
    assert ("store money as integer cents" if extractor == "rules" else BY_MODEL) in second.sent(0)
    assert PREFERENCE in second.sent(0)
    settle(cli)
    assert len(cli.json("list", "--type", "decision")) == 1  # what was recalled isn't captured again


def test_a_conversation_with_capture_disabled_is_never_captured(client, cli):
    cli("init", env=client.environment())
    client.run("-p", DECISION, env={"MEMVAULT_DISABLE": "all"})
    client.run("-p", "Always use pnpm for installing packages.", "--continue")
    settle(cli)
    cli("ingest", "--source", "claude-code", env=client.environment())
    kept = json.dumps(cli.json("list"))
    assert "pnpm" in kept
    assert "cents" not in kept


def test_a_habit_repeated_in_two_conversations_arrives_in_the_third(client, cli):
    cli("init", env=client.environment())
    for prompt in ("Add a retry to the uploader and open the PR as a draft", "bump pgx, then a draft pull request"):
        assert "when it applies" not in client.run("-p", prompt).sent()
        settle(cli)
    assert "By default, when it applies: open the PR as a draft" in client.run("-p", "Add paging").sent(0)
