import os
import subprocess
from pathlib import Path

import pytest

from memvault.system import files

pytestmark = pytest.mark.usefixtures("project")

TOKEN = "ghp_" + "r8Kq2LmZ7vXw" * 3


def editor(tmp_path, script):
    file = tmp_path / "editor"
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return {"EDITOR": file}


def test_add_gives_the_memory_as_show_does(cli, checkout):
    added = cli.json(
        *("add", "Retry twice.", "--type", "Gotcha", "--title", "Retries", "--tag", "#Net,http", "--tag", "x", "--pin"),
        *("--priority", "2", "--path", checkout / "src/*.py", "--cite", "README.md:1-1"),
    )
    assert added == cli.json("show", added["id"][:5]) == cli.json("list")[0]
    expected = {"type": "gotcha", "tags": ["net", "http", "x"], "pinned": True, "priority": 2, "paths": ["src/*.py"]}
    assert added | expected | {"body": "Retry twice.", "scope": "team", "status": "active"} == added
    assert Path(added["path"]).is_file()


def test_text_comes_from_standard_input_or_the_editor(cli, tmp_path):
    assert (
        cli.json("add", stdin="\ufeff用 pnpm\r\n不用 npm\r\n", env={"LANG": "C", "LC_ALL": "C"})["body"]
        == "用 pnpm\n不用 npm"
    )
    assert cli.json("add", env=editor(tmp_path, 'echo Typed in > "$1"'))["title"] == "Typed in"
    assert "needs some text" in cli("add", code=1).err
    assert "UTF-8" in cli("add", stdin=b"caf\xe9", code=1).err


def test_a_secret_is_refused_by_rule_or_masked(cli):
    refusal = cli("add", f"Deploy with {TOKEN}", code=1).err
    assert "github" in refusal
    assert "github" in cli("add", stdin=f"\x1b[31m{TOKEN[:4]}\x1b[m{TOKEN[4:]}", code=1).err  # as grep colours it
    assert TOKEN not in refusal
    assert "[REDACTED:" in cli.json("add", "--redact", f"Deploy with {TOKEN}")["body"]


def test_edit_by_options_and_in_the_editor(cli, tmp_path):
    id = cli.json("add", "Runs nightly", "--pin")["id"]
    assert "no terminal" in cli("edit", id, code=1).err
    assert cli.json("edit", id, "--unpin", "--priority", "0", "--tag", "cron")["pinned"] is False
    assert cli.json("edit", id, env=editor(tmp_path, 'sed -i s/nightly/weekly/ "$1"'))["body"] == "Runs weekly"


def test_an_edit_that_cannot_be_saved_is_not_lost(cli, store, tmp_path):
    id = cli.json("add", "Runs nightly")["id"]
    cli("edit", id, env=editor(tmp_path, f'echo An hour of work {TOKEN} >> "$1"'), code=1)
    assert cli.json("show", id)["body"] == "Runs nightly"
    assert "An hour of work [REDACTED" in (store.state / "unsaved.md").read_text()


def test_done_and_forget(cli):
    todo, fact = cli.json("add", "Renew it", "--type", "todo")["id"], cli.json("add", "Sky is blue")["id"]
    assert cli.json("done", todo)["status"] == "done"
    assert "history keeps" in cli("forget", "--id", fact).err
    assert cli.json("list") == []
    assert [memory["id"] for memory in cli.json("list", "--all")] == [todo]
    assert "no memory has the id" in cli("show", fact, code=1).err


def test_forgetting_by_filter_previews_and_asks(cli, project):
    project.add("Scratch one", tags=["scratch"])
    project.add("Worth keeping")
    cli("forget", code=2)
    cli("forget", "--all", "--yes", code=2)
    assert "Scratch one" in cli("forget", "--tag", "scratch", code=1).err
    assert len(cli.json("forget", "--tag", "scratch", "--dry-run")) == 1
    assert len(project.memories()) == 2
    cli("forget", "--tag", "scratch", "--yes")
    assert [memory.title for memory in project.memories()] == ["Worth keeping"]


def test_search_finds_chinese_and_no_match_is_success(cli):
    id = cli.json("add", "用户主要使用 Python 和 TypeScript，尤其偏好 FastAPI")["id"]
    (hit,) = cli.json("search", "编程语言偏好")
    assert (hit["id"], hit["score"] > 0) == (id, True)
    assert hit["created"][:10] in cli("search", "fastapi", "--explain").out
    assert cli.json("search", 'zebra AND (" *') == []


def test_memory_text_cannot_steer_the_terminal(cli, store):
    (store.paths["team"] / "memories/a.md").write_text(
        "---\nid: mescape\nauthor: \x1b[2J\n---\nRed \x1b]0;x\x07 \x9b2J \u202e"
    )
    for arguments in (["list"], ["show", "mescape"], ["search", "red"], ["show", "mescape", "--json"]):
        assert not set("\x1b\x07\x9b\u202e") & set(cli(*arguments).out)


def test_an_empty_value_clears_a_key(cli, project):
    old = project.add("Old")
    keys = {"due": "2999-01-01", "expires": "2999-01-01", "tags": ["a"], "paths": ["b"], "cites": ["README.md"]}
    memory = project.add("Renew it. Soon.", title="Chosen", supersedes=[old.id], commands=["c"], errors=["d"], **keys)
    options = ("due", "expires", "tag", "path", "cite", "supersedes", "command", "error", "title")
    edited = cli.json("edit", memory.id, *(f"--{option}=" for option in options))
    assert edited["title"] == "Renew it"
    assert not any(edited[key] for key in (*keys, "supersedes", "commands", "errors"))


def test_list_counts_handoffs_and_shows_them_when_asked(cli, project):
    project.add("A fact")
    project.add("Overview", type="summary")
    project.add("Where we stopped", type="summary", source={"conversation": "c1"})
    listed = cli("list")
    assert ("Overview" in listed.out, "stopped" in listed.out, "1 hand-off not shown" in listed.err) == (
        True,
        False,
        True,
    )
    assert "stopped" in cli("list", "--type", "summary").out
    assert len(cli.json("list")) == 3


@pytest.mark.parametrize(
    ("typed", "active", "said"),
    [(b"y\n", 1, "To undo: memvault keep"), (b"\n", 2, "replace it?"), (b"\x04", 2, "pass --supersedes")],
)
def test_on_a_terminal_add_asks_about_a_similar_memory(person, project, typed, active, said):
    project.add("The API uses port 8080")
    ours, theirs = os.openpty()
    os.write(ours, typed)
    command = [*files.COMMAND, "add", "The API uses port 9090"]
    subprocess.run(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=person.environment(), check=False, timeout=60
    )
    shown = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert said in shown
    assert len(project.memories()) == active
    assert len(project.similar_pairs()) == (typed == b"\x04")
