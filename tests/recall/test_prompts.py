import re

import pytest

from memvault.index.filter import Filter
from memvault.recall.prompts import subject


@pytest.fixture
def handoff(project):
    source = {"conversation": "before", "branch": "main", "agent": "claude-code"}
    return project.add("Moved the refund webhooks to the queue", type="summary", scope="private", source=source)


def ask(say, prompt, **fields):
    return say("UserPromptSubmit", prompt=prompt, **fields)


@pytest.mark.parametrize("prompt", ["where did we leave off?", "finish yesterday's refund webhooks", "上次做到哪了"])
def test_a_handoff_comes_only_for_earlier_work(say, handoff, prompt):
    assert ask(say, "how are refund webhooks moved to the queue?") == ""
    assert ask(say, f"why this warning?\n```\n{prompt}\n```") == ""
    assert ask(say, prompt, session_id="before") == ""
    assert handoff.id in ask(say, prompt)


def test_a_url_counts_only_for_what_it_names(project, say):
    project.add("The code is at https://github.com/acme/shop and pull requests go there")
    ticket = project.add("ENG-412 is about rounding")
    assert ask(say, "https://github.com/acme/shop/pull/88") == ""
    assert ticket.id in ask(say, "look at https://linear.app/acme/issue/ENG-412?view=github")
    assert subject("see https://x.dev/a/b/money.py#L3, and (https://x.dev/i/tax-is-wrong).").split() == [
        *("see", "money.py", "and", "(tax", "is", "wrong)."),
    ]


def test_a_slash_commands_name_counts(project, say):
    memory = project.add("Release notes are written for customers")
    assert memory.id in ask(say, "/docs:release-notes")


def test_a_subagent_gets_the_rules_and_what_fits_its_task(project, say):
    project.add("Never touch the ledger table", pinned=True)
    project.add("Write tests first", type="preference")
    project.add("Refund webhooks retry for three days")
    project.add("Avatars are resized by the worker")
    task = {"description": "Look", "prompt": "Find out how long refund webhooks retry."}
    assert say("PreToolUse", tool_name="Agent", tool_input=task) == ""
    context = say("SubagentStart", agent_id="a1")
    assert [word in context for word in ("ledger", "tests first", "three days", "Avatars")] == [True] * 3 + [False]
    assert "three days" in ask(say, "how long do refund webhooks retry?")


def test_handoffs_do_not_crowd_a_search(project):
    for number in range(20):
        project.add(f"Refund work, day {number}: refund", type="summary", source={"conversation": f"c{number}"})
    fact = project.add("A long note that says, among other things, that a refund needs approval")
    assert [hit.memory.id == fact.id for hit in project.search("refund")] == [True, False, False]
    assert len(project.search("refund", Filter(types=("summary",)))) == 10


def test_a_typo_in_a_prompt_is_forgiven(project, say):
    memory = project.add("Webhooks retry for three days")
    assert memory.id in ask(say, "do webhoks retry?")


def test_of_two_values_both_come_the_newer_first(project, say):
    project.add("The dev server listens on port 8080", created="2026-01-01")
    project.add("The dev server listens on port 9090", created="2026-02-01")
    for context in (ask(say, "is the dev server on port 8080?"), say("SessionStart")):
        assert re.search(r"newer.*9090\n.*older.*8080", context)
