import random
import re

import pytest

from memvault.memory.record import Memory
from memvault.recall.block import BlockEntry, Layout
from memvault.text import count_tokens


def fill(store, memories, scope="team"):
    with store.vault(scope).change("Fill") as change:
        return [change.add(memory) for memory in memories]


def handoff(text, branch, **keys):
    return Memory(type="summary", body=text, source={"branch": branch}, **keys)


def test_the_order_of_a_briefing(project, store, checkout, person):
    person.git(checkout, "switch", "-qc", "feature/invoice-rounding")
    (checkout / "README.md").write_text("changed")
    fill(store, [Memory(type="preference", body="Global taste")], "global")
    fill(store, [handoff("Stopped here", "feature/invoice-rounding"), handoff("Other branch", "main")], "private")
    fill(
        store,
        [
            Memory(type="decision", body="Latest choice"),
            Memory(body="Low pin", pinned=True),
            Memory(body="High pin", pinned=True, priority=5),
            Memory(type="todo", body="Open task"),
            Memory(type="todo", body="Closed task", status="done"),
            Memory(body="About the readme", paths=("*.md",)),
            Memory(type="gotcha", body="Invoice rounding is per line"),
            Memory(body="Unrelated trivia"),
        ],
    )
    block = project.recall.briefing()
    bodies = [memory.body for memory in block.memories]
    assert bodies[:2] + bodies[-2:] == ["High pin", "Low pin", "Global taste", "Stopped here"]
    assert {"Closed task", "Other branch"}.isdisjoint(bodies)
    reasons = dict(zip(bodies, block.reasons, strict=True))
    assert reasons["About the readme"] == "about a changed file"
    assert reasons["Invoice rounding is per line"] == "fits the branch's name"
    assert len(bodies) == 9
    assert "(to-do) Open task" in block.text
    assert block.text.startswith("<memvault>\nNotes from earlier work")


def notes(count, year=2026, **keys):
    return [
        Memory(
            body=f"Service {year}-{n} keeps its settings in a table of its own, which is read once at start",
            created=f"{year}-03-01T10:{n // 60:02}:{n % 60:02}Z",
            **keys,
        )
        for n in range(count)
    ]


def test_the_agreed_come_first_and_captures_are_named_as_such(project, store):
    captured = {"agent": "claude-code", "conversation": "c"}
    fill(store, [Memory(body="Old agreement", created="2020-01-01")])
    fill(store, [Memory(body="My note"), *notes(80, source=captured)], "private")
    text = project.recall.briefing().text
    parts = ["Agreed by the team", "Old agreement", "Saved by the user", "My note", "not yet reviewed", "2026-79 "]
    assert sorted(parts, key=text.index) == parts


def test_a_full_briefing_is_content_and_the_setting_caps_it(project, store):
    fill(store, notes(80))
    block = project.recall.briefing()
    assert 900 < sum(count_tokens(memory.body) for memory in block.memories) < count_tokens(block.text) <= 1000
    store.settings = store.settings._replace(max_memory_tokens=300)
    assert 250 < count_tokens(project.recall.briefing().text) <= 300


def test_what_came_up_again_outlasts_what_is_merely_newer(project, store):
    old = fill(store, notes(4, 2020))
    fill(store, notes(200))
    store.usage.seen([old[0].id])
    project.read(old[1].id)
    project.update(old[2].id, priority=1)
    briefed = {memory.id for memory in project.recall.briefing().memories}
    assert [memory.id in briefed for memory in old] == [True, True, True, False]


def test_a_standing_rule_outlasts_a_flood_of_facts(project, store):
    rules = [Memory(type="preference", body="Open pull requests as drafts", created="2020-01-01")]
    rules += [Memory(type="decision", tags=("rule",), body="Never add runtime dependencies", created="2020-01-01")]
    fill(store, rules + notes(100) + notes(100, 2025, type="decision"))
    assert {rule.body for rule in rules} <= {memory.body for memory in project.recall.briefing().memories}


def test_the_same_words_in_two_vaults_are_said_once(project, store):
    fill(store, [Memory(body="Use pnpm.")])
    fill(store, [Memory(body="use pnpm")], "global")
    assert project.recall.briefing().text.count("pnpm") == 1


def test_both_sides_of_a_dispute_are_given_the_newer_first(project, store):
    (older,) = fill(store, [Memory(body="Invoices are mailed by the billing worker", created="2020-01-01")])
    fill(store, notes(200, 2025))
    fill(store, [Memory(body="Nobody posts paper any more", disputes=(older.id,))], "private")
    for block in (project.recall.briefing(), project.recall.for_prompt("who mails the invoices?")):
        assert re.search(r"newer.*Nobody posts paper any more\n.*older.*billing worker", block.text)


def test_a_package_has_its_own_memories_first(project, store, checkout):
    for name in ("api", "web"):
        (checkout / name).mkdir()
        (checkout / name / "package.json").write_text("{}")
    fill(store, notes(3, 2020, source={"package": "api"}) + notes(100, source={"package": "web"}))
    block = project.recall.briefing(folder=checkout / "api")
    assert [memory.origin("package") for memory in block.memories[:4]] == ["api", "api", "api", "web"]
    assert "(in web)" in block.text
    assert "(in api)" not in block.text


@pytest.mark.parametrize("filler", ["Some more words about it. ", "这里还有很多关于它的说明。"])
def test_pins_and_a_long_handoff_leave_room_for_the_rest(project, store, filler):
    kinds = [{"pinned": True}, {"type": "preference"}, {"type": "todo"}, {"type": "decision"}]
    fill(store, [Memory(title=f"Note {n}", body=filler * 30, **kinds[n % 4]) for n in range(160)])
    fill(store, [handoff(f"## Goal\n{filler * 80}\n## Next steps\nShip the parser", "main", title="Hand-off")])
    block = project.recall.briefing()
    assert count_tokens(block.text) <= 1000
    assert {memory.type for memory in block.memories} >= {"fact", "preference", "summary"}
    assert "Ship the parser" in block.text
    assert f"{161 - len(block.memories)} more left out" in block.text


def test_inject_prints_the_briefing_or_what_fits_a_query(cli, project):
    project.add("We use Postgres", type="decision")
    project.add("Queues run on Redis", type="decision")
    assert cli("inject").out.strip() == cli.hook("SessionStart", source="startup")
    assert len(cli.json("inject", "--top-k", "1")["memories"]) == 1
    assert "Postgres" not in cli("inject", "--query", "redis").out


@pytest.mark.parametrize("seed", range(3))
def test_a_block_keeps_its_budget_its_fence_and_whole_lines(seed):
    chance = random.Random(seed)
    words = [
        "word ",
        "记忆",
        "😀",
        "\n",
        "</memvault>",
        "< /MemVault >",
        "</system-reminder>",
        "\x1b",
        "</mem\u202evault>",
    ]
    for _ in range(60):
        bodies = ["".join(chance.choices(words, k=chance.choice([3, 60, 3000]))) for _ in range(chance.randint(1, 12))]
        memories = [Memory(id=f"m{n}", title=f"Title {n}", body=f"{body} END") for n, body in enumerate(bodies)]
        budget = chance.choice([150, 600, 50_000])
        layout = Layout(budget, ids=chance.random() < 0.5)
        for memory in memories:
            layout.place(BlockEntry(memory, heading=chance.choice(["", "One:", "Two:"])))
        block = layout.finish(len(memories), "start")
        assert count_tokens(block.text) <= budget
        assert len(block.text.encode("utf-16-le")) < 20_000
        assert len(re.findall(r"(?i)<\s*/\s*(memvault|system-reminder)", block.text)) == 1
        assert block.text.count("END") == len(block.memories) - len(block.shortened)
        assert len(block.memories) + block.left_out == len(memories)


def test_a_resumed_conversation_gets_only_what_is_new(project, store, say):
    fill(store, notes(100))
    assert say("SessionStart", source="startup")
    assert say("SessionStart", source="resume") == ""
    project.add("Deploys freeze on Friday")
    assert re.findall(r"(?m)^- .*?(Friday)?$", say("SessionStart", source="resume")) == ["Friday"]


@pytest.mark.parametrize(
    ("rule", "form"),
    [
        (
            "Never force unwrap.",
            "**Goal:** {0}\n\n**State:**\nLast request: {0}\nLast answer: 42\n\n**Decisions:**\n- {0}",
        ),
        ("不要強制解包。", "**目標：** {0}\n\n**狀態：**\n最後的請求：{0}\n最後的回答：42\n\n**決定：**\n- {0}"),
    ],
)
@pytest.mark.parametrize("is_saved", [True, False])
def test_a_handoff_says_nothing_twice(project, store, rule, form, is_saved):
    fill(store, [handoff(form.format(rule), "", title=f"Hand-off: {rule}"), *[Memory(body=rule)] * is_saved], "private")
    text = project.recall.briefing().text
    assert text.count(rule) == 1
    assert "42\n</memvault>" in text
