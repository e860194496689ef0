import random
import re

import pytest

from memvault.memory.record import Memory
from memvault.recall.block import listing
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
    assert [memory.body for memory in block.memories] == [
        *("High pin", "Low pin", "Global taste", "Stopped here", "Open task", "About the readme"),
        *("Invoice rounding is per line", "Latest choice"),
    ]
    assert block.text.startswith("<memvault>\nNotes from earlier work")
    assert "2 more left out" in block.text


@pytest.mark.parametrize("filler", ["Some more words about it. ", "这里还有很多关于它的说明。"])
def test_no_kind_crowds_out_the_rest(project, store, filler):
    kinds = [{"pinned": True}, {"type": "preference"}, {"type": "todo"}, {"type": "decision"}]
    fill(store, [Memory(title=f"Note {n}", body=filler * 30, **kind) for kind in kinds for n in range(40)])
    fill(store, [handoff(f"## Goal\n{filler * 80}\n## Next steps\nShip the parser", "main", title="Hand-off")])
    block = project.recall.briefing()
    assert count_tokens(block.text) <= 1000
    assert {memory.type for memory in block.memories} == {"fact", "preference", "todo", "decision", "summary"}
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
        block = listing(memories, budget)
        assert count_tokens(block.text) <= budget
        assert len(block.text.encode("utf-16-le")) < 20_000
        assert len(re.findall(r"(?i)<\s*/\s*(memvault|system-reminder)", block.text)) == 1
        assert block.text.count("END") == len(block.memories) - len(block.shortened)
        assert len(block.memories) + block.left_out == len(memories)
