import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memvault.index import keyword_parts, postings
from memvault.system import files
from tests.support.people import imported_by
from tests.support.searching import Shelf

WORDS = "quokka wombat numbat dingo bilby emu echidna platypus 袋鼠 考拉".split()
CATCH_UP = """
import pathlib, sys
from tests.support.searching import Shelf
shelf = Shelf(pathlib.Path(sys.argv[1]))
"""


def many(count, start=0):
    return [f"Note {number} on the {WORDS[number % 10]}" for number in range(start, start + count)]


def part_folders(shelf):
    return sorted(shelf.cache.glob("keywords/whoosh-*"))


def run(shelf, code):
    return subprocess.Popen([sys.executable, "-c", CATCH_UP + code, shelf.folder], cwd=Path(__file__).parents[2])


def test_any_history_of_changes_scores_as_a_fresh_index_does(shelf, tmp_path):
    chance, written = random.Random(1), []
    for step in range(25):
        for _ in range(chance.choice([1, 3, 20])):
            id = f"m{chance.randrange(150):09}"
            written.append(shelf.add(" ".join(chance.choices(WORDS, k=chance.randint(1, 9))), id=id))
        chance.choice(written).unlink(missing_ok=True)
        if step % 3:
            shelf.search("emu")
        else:
            shelf.searcher.catch_up()
    shutil.copytree(tmp_path / "team", tmp_path / "copy" / "team")
    fresh = Shelf(tmp_path / "copy")
    for query in ("quokka", "dingo emu 袋鼠", "platyp"):
        found = [
            {hit.memory.id: hit.score for hit in each.searcher.search(query, limit=999)} for each in (shelf, fresh)
        ]
        assert found[0] == pytest.approx(found[1], abs=2e-4)
        assert found[0]
    assert len(part_folders(shelf)) <= 4


def test_a_few_new_memories_are_found_without_writing(shelf):
    shelf.fill(many(60))
    shelf.search("emu")
    before = part_folders(shelf)
    shelf.add("A new cassowary")
    assert shelf.search("cassowary") == ["A new cassowary"]
    assert part_folders(shelf) == before != []


def test_a_big_vault_is_written_in_several_parts(shelf, monkeypatch):
    monkeypatch.setattr(keyword_parts, "_PART_ROWS", 25)
    shelf.fill(many(60))
    steps = []
    shelf.searcher.catch_up(lambda *step: steps.append(step))
    assert steps == [("keywords", 25, 60), ("keywords", 50, 60), ("keywords", 60, 60)]
    assert len(shelf.search("emu", limit=99)) == 6


def test_a_hurried_search_answers_with_what_it_has_and_asks_once_for_help(tmp_path):
    calls = []
    shelf = Shelf(tmp_path, hurried=True, on_backlog=lambda: calls.append(1))
    shelf.fill(many(400))
    assert 0 < len(shelf.search("emu", limit=99)) < 40
    shelf.search("dingo")
    assert (calls, part_folders(shelf)) == ([1], [])
    Shelf(tmp_path).searcher.catch_up()
    assert len(shelf.search("emu", limit=99)) == 40
    assert (calls, shelf.searcher.status()["keywords_pending"]) == ([1], 0)


def test_a_hurried_search_neither_waits_for_a_writer_nor_starts_another(tmp_path):
    shelf = Shelf(tmp_path, hurried=True, on_backlog=pytest.fail)
    shelf.fill(many(60))
    with files.lock(shelf.cache / "keywords.lock"):
        assert len(shelf.search("emu")) == 6


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "a list": lambda file: file.write_text('{"edition": 1, "parts": [3]}'),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["manifest.json", "*/*.seg", "*/*.toc"])
def test_damage_is_repaired_under_a_running_searcher(shelf, damage, pattern):
    shelf.fill(many(60))
    shelf.search("dingo")
    (file,) = (shelf.cache / "keywords").glob(pattern)
    DAMAGE[damage](file)
    assert len(shelf.search("emu")) == 6
    assert Shelf(shelf.folder, hurried=True).searcher.status()["keywords_pending"] == 0


def test_damage_that_leaves_size_and_time_alone_is_repaired(shelf):
    shelf.fill(many(60))
    shelf.search("dingo")
    (file,) = shelf.cache.glob("keywords/*/*.seg")
    status = file.stat()
    file.write_bytes(b"\xff" * status.st_size)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert len(Shelf(shelf.folder).search("emu")) == 6
    assert not file.exists()


def test_an_outdated_index_is_replaced(shelf, monkeypatch):
    shelf.fill(many(60))
    shelf.search("emu")
    old = part_folders(shelf)
    monkeypatch.setattr(keyword_parts, "VERSION", keyword_parts.VERSION + 1)
    assert len(Shelf(shelf.folder).search("emu")) == 6
    assert set(old).isdisjoint(part_folders(shelf))


def test_rows_of_an_old_catalogue_are_never_taken_for_those_of_a_new_one(shelf):
    written = shelf.fill(many(60))
    shelf.search("emu")
    for file in written[:30]:
        file.unlink()
    shelf.catalogue.database.delete()
    assert sorted(shelf.search("emu")) == [f"Note {number} on the emu" for number in (35, 45, 55)]


def test_the_cache_may_be_deleted_under_a_running_searcher(shelf):
    shelf.fill(many(60))
    shelf.search("emu")
    shutil.rmtree(shelf.cache)
    assert len(shelf.search("dingo")) == 6


def test_search_works_when_the_index_cannot_be_written(shelf, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(postings, "write", full)
    shelf.fill(many(300))
    assert len(shelf.search("emu", limit=99)) == 30


@pytest.mark.parametrize(
    "step", ["postings.W3Codec.postings_writer", "files.write_atomic", "keyword_parts.Parts._remove_all_but"]
)
def test_a_killed_writer_needs_no_repair(shelf, step):
    shelf.fill(many(50))
    shelf.search("emu")
    shelf.fill(many(50, start=50))
    imports = "import os; from memvault.system import files; from memvault.index import keyword_parts, postings"
    assert run(shelf, f"{imports}\n{step} = lambda *_, **__: os._exit(9)\nshelf.searcher.catch_up()").wait() == 9
    assert len(shelf.search("emu", limit=99)) == 10
    shelf.searcher.catch_up()
    assert len(part_folders(shelf)) == 1


def test_readers_see_everything_while_others_rebuild(shelf):
    shelf.fill(many(60))
    writers = [run(shelf, "for _ in range(15): shelf.searcher.rebuild()") for _ in range(2)]
    while any(writer.poll() is None for writer in writers):
        assert len(Shelf(shelf.folder).search("emu")) == 6
    assert [writer.wait() for writer in writers] == [0, 0]


def test_a_keyword_search_loads_nothing_heavy(project, person):
    project.add("The quokka eats leaves")
    assert not {"numpy", "onnxruntime", "huggingface_hub"} & imported_by(person, "search", "quokka")
    again = imported_by(person, "search", "quokka")
    assert "whoosh.reading" in again
    assert not {"whoosh.writing", "whoosh.searching", "whoosh.qparser"} & again
