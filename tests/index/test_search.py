import random

import pytest

from memvault.index.filter import EVERYTHING, Filter
from memvault.memory.record import derived_id
from memvault.memory.usage import Usage
from memvault.text.clock import now
from tests.support.searching import Shelf

NOTES = {
    "lookup": "Call getUserById rather than reading the table",
    "user": "Get a new user by signing up, and note the id",
    "ticket": "ENG-1234 tracks the flaky upload",
    "other ticket": "ENG-1299 took 1234 minutes",
    "version": "Pinned to v2.4.1 until the leak is fixed",
    "other version": "v1.4.2 was the first with 2 or 4 workers",
    "package": "Types come from @scope/pkg",
    "path": "Rounding lives in src/billing/money.py",
    "sharp": "The desktop tool is in C#",
    "plus": "The engine is in C++",
    "chinese": "用户主要使用 Python 和 TypeScript，尤其偏好 FastAPI",
    "mixed": "后端存储改用Postgres",
    "apostrophe": "Don’t touch O'Brien's authentication script",
}


@pytest.fixture(scope="module", params=["on disk", "in the tail"])
def notes(request, tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("notes"), hurried=request.param != "on disk")
    shelf.fill(NOTES.values())
    return shelf


@pytest.mark.parametrize(
    ("query", "name"),
    [
        *[(query, "lookup") for query in ("getUserById", "getuserbyid", "get_user_by_id", "getUserById()")],
        *[(query, "ticket") for query in ("ENG-1234", "eng-1234", "flakiness of uploads")],
        *[(query, "version") for query in ("v2.4.1", "2.4.1", "2.4")],
        *[(query, "package") for query in ("@scope/pkg", "pkg")],
        *[(query, "path") for query in ("src/billing/money.py", "money.py", "./billing/")],
        ("c#", "sharp"),
        ("C++", "plus"),
        *[(query, "chinese") for query in ("编程语言偏好", "fastapi", "ｐｙｔｈｏｎ")],
        *[(query, "mixed") for query in ("存储", "postgres", "PostgreSQL", "backend storage", "数据库")],
        *[(query, "apostrophe") for query in ("O’Brien", "auth", "authent", "认证")],
    ],
)
def test_the_right_memory_comes_first(notes, query, name):
    assert notes.search(query)[0] == NOTES[name]


@pytest.mark.parametrize("query", ["", "  \n", "***", "zebra", "天气预报很准", "主题颜色"])
def test_nothing_is_found_for_nothing(notes, query):
    assert notes.search(query) == []


def test_no_text_raises(notes):
    pieces = [
        *"\"'()[]{}*?:~^\\/%_-+#@.,\0\n\x1b",
        " AND ",
        " NOT ",
        "title:",
        "\ud800",
        "\u0301",
        "ﷺ",
        "İ",
        "ß",
        "½",
        "😀",
    ]
    pieces += ["用户", "的", "月", "2023-99-99", "may 31", "user", "ENG", "x" * 3000, "²", "٣", "٣月"]
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.randrange(9)))
        for hit in notes.searcher.search(text) + notes.searcher.relevant(text):
            assert hit.score > 0
            assert hit.snippet.marked(str) == hit.snippet.text
            assert str(hit.explanation).encode()


@pytest.mark.parametrize("key", ["title", "tags", "keywords"])
def test_titles_and_labels_outweigh_the_body(shelf, key):
    shelf.add("We talked about quokka there", title="Notes")
    shelf.add("We talked about other things", **{"title": "Notes", key: "quokka" if key == "title" else ("quokka",)})
    assert shelf.search("quokka") == ["We talked about other things", "We talked about quokka there"]


def test_paths_are_searched(shelf):
    shelf.add("Round half up", paths=("src/billing/*.py",))
    assert shelf.search("billing") == ["Round half up"]


def test_words_together_beat_words_apart(shelf):
    filler = "Some other words follow here. " * 20
    bodies = [f"Notes. {filler} connection pool size", f"Notes. connection size {filler} pool"]
    for body in bodies:
        shelf.add(body, title="Notes")
    assert shelf.search("connection pool") == bodies


def test_a_date_in_the_query_favours_memories_of_that_time(shelf):
    shelf.add("The outage came from DNS", created="2023-05-03T10:00:00Z")
    shelf.add("The outage came from TLS", created="2023-08-01")
    assert shelf.search("outage in May")[0] == "The outage came from DNS"
    assert shelf.search("2023年8月 outage")[0] == "The outage came from TLS"


def test_filters_apply_before_the_limit(shelf):
    shelf.fill(f"quokka quokka {number}" for number in range(80))
    wanted = "One passing word on the quokka among many more"
    shelf.add(wanted, scope="private", type="gotcha", tags=("zoo",), created="2025-01-01")
    for filter in (
        Filter(types=("gotcha",)),
        Filter(tags=("zoo",)),
        Filter(scopes=("private",)),
        Filter(since="2025-01-01"),
    ):
        assert shelf.search("quokka", filter, 1) == [wanted]
    assert len(shelf.search("quokka", limit=1000)) == 81
    assert shelf.search("quokka", limit=0) == []


def test_retired_memories_stay_out_unless_asked_for(shelf):
    shelf.add("quokka old")
    shelf.add("quokka new", supersedes=(derived_id("quokka old"),))
    shelf.add("quokka done", status="done")
    shelf.add("quokka archived", status="archived")
    shelf.add("quokka expired", expires="2020-01-01")
    assert shelf.search("quokka") == shelf.relevant("quokka") == ["quokka new"]
    assert len(shelf.search("quokka", EVERYTHING)) == 5


@pytest.mark.parametrize("keys", [{"created": now()}, {"updated": now()}, {"priority": 2}, {"scope": "private"}, {}])
def test_weights_settle_a_tie(tmp_path, keys):
    usage = Usage(tmp_path / "state")
    shelf = Shelf(tmp_path, usage=usage)
    shelf.add("quokka plain", created="2024-01-02")
    shelf.add("quokka favoured", **keys)
    usage.used([] if keys else [derived_id("quokka favoured")])
    assert shelf.search("quokka") == ["quokka favoured", "quokka plain"]


def test_an_old_decision_beats_a_recent_irrelevance_with_every_advantage(shelf):
    shelf.add("Prices are stored as integer cents", scope="global", created="2019-01-01")
    shelf.add("Prices page has a typo", scope="private", created=now(), priority=10**15, pinned=True)
    assert shelf.search("how are prices stored")[0] == "Prices are stored as integer cents"


def test_a_memory_gains_from_a_better_hit_in_its_conversation(shelf):
    shelf.add("quokka feeding times", source={"conversation": "one"})
    shelf.add("quokka first", source={"conversation": "one"})
    shelf.add("quokka second", source={"conversation": "two"}, created="2024-01-02")
    assert shelf.search("quokka feeding") == ["quokka feeding times", "quokka first", "quokka second"]


def test_the_explanation_accounts_for_the_score(shelf):
    shelf.add("Refunds are retried", priority=3)
    (hit,) = shelf.searcher.search("Refund retries of zebras")
    why = hit.explanation
    assert why.matched == ("Refund", "retries")
    assert hit.score == pytest.approx(
        why.relevance * (1 + why.freshness + why.priority + why.scope + why.use), abs=1e-4
    )
    assert "Refund, retries" in str(why)
    assert "priority +" in str(why)


@pytest.mark.parametrize(
    ("body", "query", "marked"),
    [
        ("We retried\nthe refunds", "refund retry", "We <retried> the <refunds>"),
        ("后端存储改用Postgres", "存储 postgres", "后端<存储>改用<Postgres>"),
        ("Ｒｅｄｉｓ is \x1b[31mred", "redis", "<Ｒｅｄｉｓ> is red"),
    ],
)
def test_snippets_mark_the_matches(shelf, body, query, marked):
    shelf.add(body)
    assert shelf.searcher.search(query)[0].snippet.marked("<{}>".format) == marked


@pytest.mark.parametrize("filler", ["Nothing to see here. ", "这里没有内容。"])
def test_a_snippet_is_cut_at_the_best_place_in_a_long_memory(shelf, filler):
    shelf.add(f"A quokka. {filler * 900} The quokka eats leaves. {filler * 900}")
    snippet = shelf.searcher.search("quokka leaves")[0].snippet
    assert "<quokka> eats <leaves>" in snippet.marked("<{}>".format)
    assert snippet.text[0] == snippet.text[-1] == "…"
    assert len(snippet.text) <= 160


@pytest.mark.parametrize("typo", ["webhok", "wehbook", "webhoook", "wabhook"])
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_slip_of_the_fingers_is_forgiven_unless_it_is_a_word(shelf, typo, on_disk):
    shelf.fill(["The webhook is signed", "Avatars are resized"])
    if on_disk:
        shelf.searcher.catch_up()
    assert shelf.search(typo) == ["The webhook is signed"]
    assert shelf.search("wbehokk") == []
    shelf.add(f"We call it {typo}")
    assert shelf.search(typo) == [f"We call it {typo}"]


def test_an_id_puts_its_memory_first(shelf):
    shelf.add("Avatars are resized", id="m7k2p9x4qa")
    shelf.add("See m7k2p9x4qa for why m7k2p9x4qa matters")
    for query in ("m7k2p9x4qa", "[M7K2P9X4QA]", "m7k2p9", "why m7k2p9x4qa matters"):
        assert shelf.search(query)[0] == "Avatars are resized"
