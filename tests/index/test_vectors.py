import multiprocessing
import shutil
import sqlite3
from contextlib import closing

import pytest

from memvault.index import searcher
from memvault.index.chunks import chunks
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.text import count_tokens
from tests.support.searching import FakeEmbedder, Shelf


@pytest.fixture
def embedder():
    return FakeEmbedder()


@pytest.fixture
def shelf(tmp_path, embedder):
    shelf = Shelf(tmp_path, embedder=embedder)
    shelf.fill(["car park", "doctor visit", "库存要加锁"])
    return shelf


def test_meaning_finds_what_words_miss(shelf):
    assert shelf.search("automobile") == ["car park"]
    assert shelf.search("automobile", semantic=False) == []
    assert shelf.search("automobile", Filter(types=("todo",))) == []
    assert shelf.search("zebra") == []


def test_the_model_never_gets_text_that_it_cannot_read(shelf, embedder):
    (hit,) = shelf.searcher.search("库存")
    assert (hit.memory.body, hit.explanation.similarity) == ("库存要加锁", None)
    assert sorted(embedder.embedded) == ["car park", "doctor visit"]
    assert shelf.searcher.status()["vectors_pending"] == 0


def test_a_memory_without_a_vector_competes_on_its_words(shelf):
    shelf.add("valet 服务在 park 旁边")
    assert shelf.search("valet park")[0] == "valet 服务在 park 旁边"


def test_the_end_of_a_long_memory_is_found(shelf):
    body = "Nothing of note happened. " * 200 + "\n" + "doctor " * 100
    shelf.add(body.strip())
    assert body.strip() in shelf.search("physician")


@pytest.mark.parametrize(
    "body", ["A short sentence. " * 300, "word " * 900, "没有标点" * 500, "x" * 5000, "一句话。" * 400]
)
def test_chunks_are_short_and_lose_nothing(body):
    pieces = [piece.removeprefix("Title\n") for piece in chunks(Memory(title="Title", body=body))]
    assert "".join("".join(pieces).split()) == "".join(body.split())
    assert max(map(count_tokens, pieces)) <= 160


def test_unchanged_text_is_never_embedded_again(shelf, embedder):
    shelf.searcher.catch_up()
    shelf.add("car park", tags=("retagged",))
    shelf.add("doctor visit", id="mcopy00000", scope="private")
    shelf.catalogue.database.delete()
    again = Shelf(shelf.folder, embedder=embedder)
    again.searcher.rebuild()
    assert sorted(embedder.embedded) == ["car park", "doctor visit"]
    assert again.search("physician") == ["doctor visit"] * 2


def test_two_models_share_a_cache_without_mixing(shelf):
    other = Shelf(shelf.folder, embedder=FakeEmbedder("other", width=300))
    for body in ("car wash", "car hire"):
        shelf.add(body)
        assert body in shelf.search("automobile")
        assert body in other.search("automobile")


def test_the_vector_of_a_deleted_memory_is_dropped(shelf):
    file = shelf.add("car wash")
    shelf.searcher.catch_up()
    file.unlink()
    assert shelf.search("automobile") == ["car park"]
    shelf.searcher.catch_up()
    with closing(sqlite3.connect(next(shelf.cache.glob("vectors-*.sqlite")))) as connection:
        assert connection.execute("SELECT count(*) FROM content").fetchone() == (3,)


def test_keywords_answer_while_a_backlog_waits(shelf, embedder, monkeypatch):
    monkeypatch.setattr(searcher, "_HURRIED_EMBEDDING_SECONDS", 0)
    calls = []
    hurried = Shelf(shelf.folder, embedder=embedder, hurried=True, on_backlog=lambda: calls.append(1))
    assert (hurried.search("car"), hurried.search("automobile"), calls) == (["car park"], [], [1])
    assert hurried.searcher.status()["vectors_pending"] == 3
    shelf.searcher.catch_up()
    assert hurried.search("automobile") == ["car park"]


@pytest.mark.parametrize("damage", ["garbage", "deleted"])
def test_lost_vectors_are_made_again(shelf, embedder, damage):
    shelf.searcher.catch_up()
    shelf.searcher.close()
    if damage == "garbage":
        next(shelf.cache.glob("vectors-*.sqlite")).write_bytes(b"garbage" * 999)
    else:
        shutil.rmtree(shelf.cache)
    assert Shelf(shelf.folder, embedder=embedder).search("automobile") == ["car park"]
    shelf.add("car wash")
    assert sorted(shelf.search("automobile")) == ["car park", "car wash"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_go_on_searching(tmp_path):
    shelf = Shelf(tmp_path, embedder=FakeEmbedder())
    shelf.add("the car")
    assert shelf.search("automobile") == ["the car"]
    child = multiprocessing.get_context("fork").Process(target=shelf.search, args=("automobile",), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
