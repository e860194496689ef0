import os
import shutil
import time
from pathlib import Path

import pytest

from memvault.errors import NotFoundError
from memvault.index.filter import EVERYTHING, Filter
from memvault.text.clock import now


@pytest.fixture
def folder(store):
    return store.paths["team"] / "memories"


def titles(memories):
    return sorted(memory.title for memory in memories)


def test_edits_drops_and_deletions_show_at_once(project, folder):
    file = folder / "deep/er/Note.MD"
    file.parent.mkdir(parents=True)
    file.write_text("Alpha one")
    assert titles(project.memories()) == ["Alpha one"]
    times = file.stat()
    file.write_text("Gamma one")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert titles(hit.memory for hit in project.search("gamma")) == ["Gamma one"]
    assert project.search("alpha") == []
    file.unlink()
    assert project.memories() == []


def test_bad_files_are_named_skipped_and_never_rewritten(cli, project, folder, tmp_path):
    (tmp_path / "outside.md").write_text("Outside the vault")
    bad = {"open.md": b"---\ntitle: x\n", "latin.md": "café".encode("latin-1"), "huge.md": b"x" * 1_000_001}
    for name, content in bad.items():
        (folder / name).write_bytes(content)
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(folder / "pipe.md")
    cli("add", "Good")
    result = cli("list")
    assert len(result.out.splitlines()) == 1
    assert all(f"{name} is skipped" in result.err for name in (*bad, "link.md", "pipe.md"))
    assert {name: (folder / name).read_bytes() for name in bad} == bad


def test_a_file_name_need_not_be_utf8(cli, project, folder):
    (folder / os.fsdecode(b"caf\xe9.md")).write_text("Odd name")
    cli("done", cli.json("list")[0]["id"])
    assert cli.json("list", "--status", "done")[0]["title"] == "Odd name"


def test_two_files_with_one_id_are_both_listed_and_reported(project, folder):
    memory = project.add("Original")
    shutil.copy(memory.file, folder / "copy.md")
    assert len(project.memories()) == 2
    assert [problem.kind for problem in project.problems()] == ["duplicate-id"] * 2
    with pytest.raises(NotFoundError, match=r"copy\.md"):
        project.get(memory.id)
    (folder / "copy.md").unlink()
    assert project.problems() == []


def test_the_more_specific_scope_wins_a_clash(project, store):
    memory = project.add("The team's")
    (store.paths["private"] / "memories/mine.md").write_text(f"---\nid: {memory.id}\n---\nMine")
    assert titles(project.memories()) == ["Mine"]
    assert len(project.problems()) == 2


def test_statuses_are_derived(project):
    old = project.add("Old way")
    new = project.add("Better approach", supersedes=[old.id])
    newest = project.add("Third attempt", supersedes=[new.id[:7]])
    expired = project.add("Freeze", expires="2020-01-01")
    assert newest.supersedes == (new.id, old.id)
    assert titles(project.memories()) == ["Third attempt"]
    assert "status" not in Path(old.file).read_text()
    project.update(newest.id, status="archived")
    statuses = [project.get(memory.id).status for memory in (old, new, newest, expired)]
    assert statuses == ["superseded", "superseded", "archived", "expired"]


def test_memories_that_supersede_each_other_both_stay(project):
    first = project.add("One way")
    project.update(first.id, supersedes=[project.add("Another route", supersedes=[first.id]).id])
    assert len(project.memories()) == 2


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        (Filter(types=("todo",)), ["Beta"]),
        (Filter(tags=("x", "y")), ["Alpha"]),
        (Filter(scopes=("private",)), ["Beta"]),
        (Filter(since="2026-02-01"), ["Beta"]),
        (Filter(until="2026-01-31"), ["Alpha"]),
        (Filter(pinned=True), ["Alpha"]),
    ],
)
def test_filters(project, filter, expected):
    project.add("Alpha", tags=["x", "y"], created="2026-01-31T23:00:00Z", pinned=True)
    project.add("Beta", tags=["x"], type="todo", scope="private", created="2026-02-01")
    assert titles(project.memories(filter)) == expected
    assert titles(memory for memory in project.memories(EVERYTHING) if filter.accepts(memory)) == expected


def test_one_call_sees_what_others_write_and_an_edit_in_place_once_it_locks(cli, project, store):
    file = Path(project.add("Okapis browse").file)
    time.sleep(0.05)  # a file that is brand new is read again anyway
    with store.one_call():
        assert titles(store.memories()) == ["Okapis browse"]
        file.write_text(file.read_text().replace("browse", "wander"))
        assert titles(store.memories()) == ["Okapis browse"]
        with store.vault("team").locked():
            assert titles(store.memories()) == ["Okapis wander"]
        cli("add", "Zebras graze")
        assert titles(store.memories()) == ["Okapis wander", "Zebras graze"]


def test_a_part_that_is_held_on_to_sees_edits_between_its_calls(project):
    file, recall = Path(project.add("Okapis browse").file), project.recall
    time.sleep(0.05)
    assert "browse" in recall.briefing().text
    file.write_text(file.read_text().replace("browse", "wander"))
    assert "wander" in recall.briefing().text


def test_a_memory_leaves_an_open_project_s_search_when_it_expires(project):
    lasting = project.add("Okapis browse")
    fleeting = project.add("The okapi fence is down", expires=now(time.time() + 2))
    while now() <= fleeting.expires:
        project.search("okapi")
        time.sleep(0.1)
    assert [hit.memory.id for hit in project.search("okapi")] == [lasting.id]


def test_memories_by_id_come_once_and_in_the_order_asked_for(project, store):
    first, second = project.add("Okapis browse"), project.add("Zebras graze")
    assert store.catalogue.with_ids([second.id, first.id[:5], "none", first.id, second.id]) == [second, first]
