import json
import time

import pytest

from memvault import Project
from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.system import config
from memvault.text.clock import now
from memvault.upkeep.topics import by_topic
from tests.support.fake_secrets import fake_token
from tests.support.mock_api import MockApi, strings_in

HANDOFF = """## Goal
Move invoices to the new queue.

## Details
- Looked at the logs.
- Ran the tests.
- Renamed a variable.

## Decisions
- Retries stop after five attempts because the gateway bans more.

## Next steps
- Try it on staging.
"""


def ago(days):
    return now(time.time() - days * 86400)


@pytest.fixture
def put(store):
    def put(body, scope="private", days=60, **keys):
        with store.vault(scope).change("Add") as change:
            source = {} if "type" in keys else {"conversation": "c1"}
            return change.add(
                Memory(**{"type": "summary", "body": body, "created": ago(days), "source": source, **keys})
            )

    return put


@pytest.fixture
def server(store, monkeypatch):
    with MockApi() as mock:
        config.save(store.home, "capture.extractor", "openai-compatible")
        config.save(store.home, "capture.base_url", f"{mock.url}/v1")
        yield mock


def heads(store):
    return {scope: store.vault(scope).git.run("rev-parse", "HEAD") for scope in ("private", "team")}


def test_only_old_finished_work_is_folded(project, put):
    folded = [put(HANDOFF, title="Invoices"), put("Fix the export.", type="todo", status="done")]
    put("A recent hand-off.", days=29)
    put("Closed lately.", type="todo", status="done", updated=ago(2))
    put("A pinned hand-off.", pinned=True)
    put("Still to do.", type="todo")
    put("An old fact.", type="fact")
    put("A decision.", type="decision", status="done")
    put("Closed by the agent.", type="todo", status="done", supersedes=(put("Theirs.", "team", type="todo").id,))
    before = {memory.id: memory for memory in project.memories(EVERYTHING)}
    project.upkeep.compact()
    changed = {id: project.get(id) for id, memory in before.items() if project.get(id) != memory}
    assert {id: (memory.status, memory.body) for id, memory in changed.items()} == {
        memory.id: ("archived", memory.body) for memory in folded
    }
    assert project.upkeep.plan_compaction(days=40) == []


def test_preview_then_one_commit_a_vault_that_reverts(cli, project, store, put):
    private = [put(HANDOFF, title=f"Invoice queue, day {day}", tags=("billing",), days=60 - day) for day in (1, 2)]
    put("整理了登录页面。", tags=("登录",))
    put("Round refunds down.", "team", type="todo", status="done", tags=("billing",))
    start, before = heads(store), project.memories(EVERYTHING)
    assert private[0].id in cli("compact").out
    assert len(cli.json("compact", "--dry-run", "--yes")) == 3
    assert heads(store) == start

    folds = {(fold["scope"], fold["topic"]): fold for fold in cli.json("compact", "--yes")}
    assert set(folds) == {("private", "billing"), ("private", "登录"), ("team", "billing")}
    digest = project.get(folds["private", "billing"]["digest"]["id"])
    assert digest.body.count("five attempts because the gateway") == 1
    assert "Next steps: Try it" in digest.body or "Try it" not in digest.body
    assert (digest.created, digest.tags) == (private[1].created, ("digest", "billing"))
    assert "Invoice" not in json.dumps(folds["team", "billing"])
    assert digest.id in [hit.memory.id for hit in project.search("gateway retries")]
    assert {scope: store.vault(scope).git.run("rev-parse", "HEAD~") for scope in start} == start

    for commit in {fold["commit"] for fold in folds.values()}:
        cli("revert", commit)
    assert sorted(project.memories(EVERYTHING), key=str) == sorted(before, key=str)


def test_a_digest_marks_a_plan_by_its_label(project, put):
    put("**Next steps:**\n- Try it on staging.", title="Invoices")
    assert project.upkeep.compact()[0].digest.body.endswith("  - Next steps: Try it on staging.")


def test_a_memory_edited_after_the_preview_is_left(project, put):
    memory = put(HANDOFF, title="Invoices")
    plan = project.upkeep.plan_compaction()
    project.update(memory.id, pinned=True)
    assert project.upkeep.compact(plan) == []
    assert [each.id for each in project.memories()] == [memory.id]


def test_the_model_writes_the_digest_but_cannot_invent_drop_or_leak(cli, put, server):
    first, second = (put(HANDOFF, title=title, tags=("billing",)) for title in ("Invoice queue", "Refund queue"))
    points = [
        {"text": f"Retries stop at five; key {fake_token()}.", "ids": [first.id, "mzzzzzzzzz"]},
        {"text": "Invented.", "ids": []},
        "junk",
    ]
    server.script = [{"text": json.dumps({"points": points})}]
    cli("compact")
    assert server.bodies == []
    (fold,) = cli.json("compact", "--yes")
    assert "gateway bans more" in strings_in(server.bodies)
    kept, listed = fold["digest"]["body"].split("\n")
    assert kept.startswith("- Retries stop at five; key [REDACTED")
    assert kept.endswith(f"({first.id})")
    assert listed.endswith(f"Refund queue ({second.id})")


@pytest.mark.parametrize("reply", [{"status": 401}, {"text": "Rate limit reached."}, {"text": '{"points": 3}'}])
def test_a_failing_model_gives_way_to_chosen_sentences(put, server, reply):
    put(HANDOFF, title="Invoices", tags=("billing",))
    put("Tidied the login page.", tags=("auth",))
    server.script = [reply]
    warnings = []
    with Project.open(warn=warnings.append) as project:
        bodies = [fold.digest.body for fold in project.upkeep.compact()]
    assert "five attempts" in "".join(bodies)
    assert len(server.bodies) == len(warnings) == 1


def test_topics_come_from_tags_then_branches_then_titles():
    memories = [
        Memory(title="Fix rounding", tags=("handoff", "billing")),
        Memory(title="Tidy up", source={"branch": "search-v2"}),
        Memory(title="Carry on", source={"branch": "search-v2"}),
        Memory(title="Fix the webhook", source={"branch": "main"}),
        Memory(title="Fix retried webhooks", source={"branch": "main"}),
        Memory(title="修复登录超时"),
        Memory(title="修复登录按钮"),
        Memory(title="Fix a typo"),
    ]
    assert {topic: len(group) for topic, group in by_topic(memories)} == {
        "billing": 1,
        "search-v2": 2,
        "webhook": 2,
        "登录": 2,
        "": 1,
    }


def test_an_expired_handoff_is_folded_and_a_summary_that_someone_wrote_is_not(project, put):
    put("The shop has three services.", type="summary", title="Architecture overview")
    handoff = put(HANDOFF, expires=ago(40))
    assert [[memory.id for memory in fold.originals] for fold in project.upkeep.plan_compaction()] == [[handoff.id]]
