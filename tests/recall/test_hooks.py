import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.people import imported_by

QUESTION = "how long do refund webhooks retry?"


@pytest.fixture
def refunds(project):
    project.add("Deploys freeze on Friday afternoons")
    project.add("Avatars are resized by the worker")
    return project.add("Refund webhooks retry for three days")


def ask(cli, prompt=QUESTION, **options):
    return cli.hook("UserPromptSubmit", prompt=prompt, **options)


def touch(cli, file, **options):
    return cli.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(file)}, **options)


def test_a_prompt_brings_its_memory_once_until_compaction(cli, refunds):
    context = ask(cli)
    assert refunds.id in context
    assert "Friday" not in context
    assert ask(cli) == ""
    assert refunds.id in ask(cli, session="two")
    cli.hook("SessionStart", source="resume")
    assert ask(cli) == ""
    assert refunds.id in cli.hook("SessionStart", source="compact")


@pytest.mark.parametrize(
    "prompt",
    ["commit this", "write a haiku about autumn", f"<task-notification>{QUESTION}</task-notification>", "/clear", ""],
)
def test_most_prompts_bring_nothing(cli, refunds, prompt):
    assert ask(cli, prompt) == ""


def test_what_the_briefing_said_is_not_said_again(cli, project, refunds):
    project.update(refunds.id, pinned=True)
    assert refunds.id in cli.hook("SessionStart", source="startup")
    assert ask(cli) == cli.hook("SessionStart", source="resume") == ""
    assert refunds.id in cli.hook("SubagentStart", agent_id="a1", agent_type="general-purpose")


def test_what_claude_md_says_is_not_injected_but_its_opposite_is(cli, project, checkout):
    project.add("Use pnpm.", pinned=True)
    project.add("Squash merges", pinned=True)
    (checkout / "CLAUDE.md").write_text("# Rules\n\n- **Use pnpm**\n- Never squash merges\n")
    context = cli.hook("SessionStart", source="startup")
    assert "pnpm" not in context
    assert "Squash merges" in context
    assert "left out" not in context
    assert cli("inject").out.strip() == context
    assert "pnpm" in cli.hook("SessionStart", source="startup", transcript_path="/x/rollout-1.jsonl")


def test_a_rule_that_the_client_loads_with_a_file_is_not_injected(cli, project, checkout):
    project.add("Validate input first", paths=["api/**"])
    other = project.add("Handlers are thin", paths=["api/**"])
    (checkout / "api").mkdir()
    (checkout / "api/CLAUDE.md").write_text("Validate input first.\n")
    assert re.findall(r"\[(m\w+)\]", touch(cli, checkout / "api/a.py")) == [other.id]


def test_a_file_brings_its_memories_once_even_to_parallel_hooks(cli, project, checkout):
    by_glob = project.add("Generated: don't edit", paths=["api/**/*.py"])
    by_cite = project.add("Keep the heading", cites=["README.md:1"])
    assert touch(cli, checkout / "web/a.py") == touch(cli, "/elsewhere/api/a.py") == ""
    with ThreadPoolExecutor(3) as pool:
        contexts = list(pool.map(lambda name: touch(cli, checkout / f"api/v1/{name}.py"), "abc"))
    assert "".join(contexts).count(by_glob.id) == 1
    assert by_cite.id in touch(cli, checkout / "README.md")


def test_a_silent_file_hook_opens_no_project_until_a_memory_changes(cli, person, project, checkout):
    memory = project.add("Generated: don't edit", paths=["api/**"])
    event = {"hook_event_name": "PostToolUse", "cwd": str(checkout), "tool_input": {"file_path": "web/a.py"}}
    assert touch(cli, "web/a.py") == touch(cli, "web/a.py") == ""
    assert "memvault.vault.store" not in imported_by(person, "hook", stdin=json.dumps(event))
    assert memory.id in touch(cli, "api/a.py")
    Path(memory.file).write_text(Path(memory.file).read_text().replace("api/", "web/"))
    assert memory.id in touch(cli, "web/a.py", session="two")


def test_a_memory_whose_code_changed_is_marked_and_ranked_lower(cli, project, checkout):
    cited = project.add("Refund webhooks retry hourly", cites=["README.md:1"], priority=1)
    project.add("Refund webhooks retry with jitter, says the vendor")
    before = project.search("refund webhooks retry")[0]
    assert (before.memory.id, before.memory.stale) == (cited.id, False)
    (checkout / "README.md").write_text("Something else\n")
    assert project.search("refund webhooks retry")[1].memory.id == cited.id
    assert "cited code has changed" in ask(cli)


def test_a_conversation_keeps_its_project_wherever_the_model_goes(cli, refunds, checkout, person):
    assert refunds.id in ask(cli, cwd=person.make_checkout("other"), env={"CLAUDE_PROJECT_DIR": checkout})


def test_an_unregistered_folder_gets_global_memories_only(cli, project, person):
    project.add("Project secret sauce", pinned=True)
    project.add("Answer briefly", type="preference", scope="global")
    other = person.make_checkout("other")
    context = cli.hook("SessionStart", cwd=other, source="startup")
    assert "Answer briefly" in context
    assert "sauce" not in context
    cli.hook("SessionEnd", cwd=other, transcript_path=str(other / "README.md"))
    assert [path.name for path in (person.home / "projects").iterdir()] == ["shop"]


def test_without_init_a_hook_leaves_no_trace(cli, checkout, person):
    shutil.rmtree(person.home)
    assert ask(cli) == touch(cli, "README.md") == ""
    assert not person.home.exists()
    assert cli.hook("SessionStart", source="startup") == ""
    assert not (person.home / "projects").exists()


def test_recall_can_be_turned_off(cli, refunds):
    assert ask(cli, env={"MEMVAULT_DISABLE": "recall"}) == ask(cli, env={"MEMVAULT_DISABLE": "1"}) == ""
    assert refunds.id in ask(cli, env={"MEMVAULT_DISABLE": "capture"})


@pytest.mark.parametrize(
    "raw",
    [
        *(b"", b"[1]", b"\xff{", b"[" * 100_000, b'{"hook_event_name": "Future"}', b'{"hook_event_name": ["Stop"]}'),
        b'{"hook_event_name": "UserPromptSubmit", "prompt": 5, "cwd": null, "session_id": "../../x"}',
        b'{"hook_event_name": "PostToolUse", "tool_input": {"file_path": "a\\u0000"}}',
    ],
    ids=range(8),
)
def test_a_hook_never_disturbs_the_client(cli, project, raw):
    assert cli("hook", stdin=raw) == (0, "", "")


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"])
def test_hooks_load_nothing_heavy(person, project, refunds, event):
    project.catch_up()
    project.memories()
    loaded = imported_by(person, "hook", stdin=json.dumps({"hook_event_name": event, "prompt": QUESTION}))
    assert "memvault.agents.hook.events" in loaded
    assert not loaded & {"click", "git", "yaml", "anthropic", "mcp", "numpy", "mkdocs", "dataclasses"}
