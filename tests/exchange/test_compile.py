import random

import pytest

from memvault.errors import InvalidInputError
from memvault.exchange.escaping import list_item
from memvault.index.filter import Filter
from memvault.system.claude.marked import BEGIN, END, find_block
from tests.support.client import Client

THEIRS = "\ufeff# Shop\r\n\r\n- Lines are at most 100 characters\r\n"


def test_the_block_is_replaced_and_the_rest_of_the_file_stays(project, write, checkout):
    write({"CLAUDE.md": THEIRS}, track=True)
    project.exchange.import_("CLAUDE.md")
    cents = project.add("Prices are integer cents.\n\nThe API takes only cents.", type="decision", paths=["billing/**"])
    project.add("I like tabs", type="preference")
    project.add("Rotate the keys", type="todo")
    file = checkout / "CLAUDE.md"
    assert [compiled.ids for compiled in project.exchange.compile("claude-md")] == [[cents.id]]
    block = (
        "## Team memory\n\n### Decisions\n\n- In `billing/**`: Prices are integer cents.\n\n  The API takes only cents."
    )
    assert file.read_bytes().decode() == THEIRS + f"\n{BEGIN}\n\n{block}\n\n{END}\n".replace("\n", "\r\n")
    assert project.exchange.compile("claude-md")[0].outcome == "unchanged"
    assert [imported.outcome for imported in project.exchange.import_("CLAUDE.md").memories] == ["unchanged"]
    project.forget(cents.id)
    assert project.exchange.compile("claude-md")[0].outcome == "removed"
    assert file.read_bytes().decode() == THEIRS


def test_teammates_get_what_is_in_force_for_them(project, checkout):
    old = project.add("Sessions last an hour")
    new = project.add("Sessions last a day", supersedes=[old.id], tags=["auth"])
    mine = project.add("Sessions last a week on my machine", supersedes=[new.id], scope="private")
    other = project.add("CI runs on ARM")
    assert sorted(project.exchange.compile("agents-md")[0].ids) == sorted([new.id, other.id])
    assert project.exchange.compile("agents-md", Filter(tags=("auth",)))[0].ids == [new.id]
    assert project.exchange.compile("agents-md", ids=[other.id[:7]])[0].ids == [other.id]
    for id, cause in ((mine.id, "only team memories"), (old.id, "no longer in force")):
        with pytest.raises(InvalidInputError, match=cause):
            project.exchange.compile("agents-md", ids=[id])


def test_a_skipped_replacement_still_keeps_the_old_memory_out(project, store):
    old, other = project.add("Sessions last an hour"), project.add("CI runs on ARM")
    file = store.paths["team"] / project.add("Sessions last a day", supersedes=[old.id]).path
    file.write_text(f"{file.read_text()}<private>why</private>\n")
    assert project.exchange.compile("agents-md")[0].ids == [other.id]


@pytest.mark.parametrize(
    "text",
    ["id: {}\n---\nMy own view", "disputes: [{}]\n---\nNot so", "supersedes: [{}]\n---\nSkipped <private>x</private>"],
)
def test_no_private_file_keeps_a_memory_from_teammates(project, store, text):
    shared = project.add("CI runs on ARM")
    (store.paths["private"] / "memories/mine.md").write_text(f"---\n{text.format(shared.id)}\n")
    assert project.exchange.compile("agents-md")[0].ids == [shared.id]


@pytest.mark.parametrize("agents", ["AGENTS.md", "web/AGENTS.md", ".claude/AGENTS.md"])
@pytest.mark.parametrize("personal", [{}, {"CLAUDE.local.md": "Mine."}])
def test_no_claude_md_is_made_that_would_stop_agents_md(project, write, checkout, agents, personal):
    write({agents: "Use pnpm.", **personal})
    project.add("CI runs on ARM")
    for out in (None, checkout / "CLAUDE.md"):
        with pytest.raises(InvalidInputError, match="--format agents-md"):
            project.exchange.compile("claude-md", out=out)
    assert not (checkout / "CLAUDE.md").exists()


def test_an_agents_md_that_claude_code_will_not_read_is_pointed_out(project, write, cli):
    write({"CLAUDE.md": "Use pnpm."})
    project.add("CI runs on ARM")
    assert "@AGENTS.md" in cli("export", "--format", "agents-md").err
    write({"CLAUDE.md": "@AGENTS.md"})
    assert cli("export", "--format", "agents-md").err == ""


def test_damaged_markers_and_links_out_are_refused(project, write, checkout, tmp_path):
    project.add("CI runs on ARM")
    write({"CLAUDE.md": f"{BEGIN}\nTheir own words.\n", tmp_path / "elsewhere/file": "Mine."})
    (checkout / "AGENTS.md").symlink_to(tmp_path / "elsewhere/file")
    (checkout / ".claude").symlink_to(tmp_path / "elsewhere")
    for format, cause in (("claude-md", "not one pair"), ("agents-md", "link"), ("rules", "link")):
        with pytest.raises(InvalidInputError, match=cause):
            project.exchange.compile(format)
    assert [file.read_text() for file in (tmp_path / "elsewhere").iterdir()] == ["Mine."]


def test_rules_that_lost_their_memories_go_and_others_stay(project, write, checkout):
    write({".claude/rules/memvault-notes.md": "Written by hand."})
    api = project.add("Validate bodies", paths=["api/**"])
    project.exchange.compile("rules")
    project.update(api.id, paths=[])
    assert [compiled.outcome for compiled in project.exchange.compile("rules")] == ["written", "removed"]
    assert sorted(file.name for file in (checkout / ".claude/rules").iterdir()) == ["memvault-notes.md", "memvault.md"]


def test_the_real_client_loads_a_path_rule_when_a_matching_file_is_read(project, write, checkout, tmp_path, cli):
    write({"api/orders.py": "pass"})
    project.add("Everything is logged as JSON")
    project.add("Handlers validate their bodies", paths=["api/*.{py,pyi}"])
    project.add("Styles are written in Sass", paths=["*.scss"])
    cli("export", "--format", "rules")
    read = {"tool": "Read", "input": {"file_path": str(checkout / "api" / "orders.py")}}
    with Client(checkout, tmp_path / "client") as client:
        run = client.run("-p", "hello", "--allowedTools", "Read", script=[read])
    statements = ("logged as JSON", "validate their bodies", "written in Sass")
    assert [statement in run.sent(0) for statement in statements] == [True, False, False]
    assert [statement in run.sent(-1) for statement in statements] == [True, True, False]
    shown = cli.json("status", "--layers")["files"]
    assert sorted((file["when"], file["paths"]) for file in shown) == [
        ("paths", ["*.scss"]),
        ("paths", ["api/*.{py,pyi}"]),
        ("start", []),
    ]
    assert "by paths" in cli("status", "--layers").out


def test_no_memory_text_makes_the_real_client_load_a_file(project, write, checkout, tmp_path):
    rng = random.Random(5)
    pieces = [
        "@x.md",
        "@x.md",
        " ",
        " ",
        "\n",
        "\n\n",
        "`",
        "``",
        "```\n",
        "\\",
        "*",
        "_",
        "[",
        "](u)",
        "<b>",
        "|",
        "a@b.co",
    ]
    pieces += ["\n> ", "\n- ", "\n    ", "~~~\n", "<!--", f"\n{END}\n", "http://a.b/", "word"]
    items = [list_item("".join(rng.choices(pieces, k=rng.randrange(1, 10)))) for _ in range(1500)]
    text = "\n".join([BEGIN, "", *items, list_item("The last one"), "", END])
    assert find_block(text) == (0, len(text))
    write({"CLAUDE.md": text, "x.md": "ZZloaded"})
    with Client(checkout, tmp_path / "client") as client:
        sent = client.run("-p", "hello").sent()
    assert "The last one" in sent
    assert "ZZloaded" not in sent


def test_code_and_addresses_stay_as_written():
    text = "Use `@pytest.fixture`, ask ops@example.com, pin vite@5, see @docs/a.md\n```py\n@cache\n```"
    assert list_item(text) == (
        "- Use `@pytest.fixture`, ask ops@example.com, pin vite@5, see \\@docs/a.md\n  ```py\n  @cache\n  ```"
    )


def test_paths_that_only_memvault_understands_are_respelled_for_the_real_client(project, checkout, tmp_path):
    for number, path in enumerate(["./app/", "app\\[id]\\*.tsx", "app/[id]/page.tsx", "**/*.[st]sx"]):
        project.add(f"Rule ZZ{number} holds", paths=[path])
    project.exchange.compile("rules")
    page = checkout / "app" / "[id]" / "page.tsx"
    page.parent.mkdir(parents=True)
    page.write_text("export {}")
    with Client(checkout, tmp_path / "client") as client:
        script = [{"tool": "Read", "input": {"file_path": str(page)}}]
        run = client.run("-p", "hello", "--allowedTools", "Read", script=script)
    assert "ZZ" not in run.sent(0)
    assert [number for number in range(4) if f"ZZ{number}" in run.sent(-1)] == [0, 1, 2, 3]


@pytest.mark.parametrize("format", ["agents-md", "claude-md", "rules"])
def test_a_memory_keeps_its_package(project, format):
    project.add("The server listens on port 8000", source={"package": "api"})
    project.add("Imports are sorted", source={"package": "web"}, paths=["**/*.ts"])
    project.add("Pages are static", source={"package": "web"}, paths=["web/pages/**"])
    text = "".join(compiled.path.read_text() for compiled in project.exchange.compile(format))
    assert "- In `api/`: The server listens" in text
    assert "`web/`: Imports are sorted" in text
    assert "`web/`: Pages" not in text
