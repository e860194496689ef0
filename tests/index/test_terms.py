import random
import time

import pytest

from memvault.index.dates import periods
from memvault.index.query import MAX_TERMS, parse
from memvault.index.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("getUserById", "get_user_by_id"),
        ("ＦａｓｔＡＰＩ", "FastAPI"),
        ("café", "cafe\u0301"),
        ("Café", "CAFE"),
        ("Dana’s", "dana"),
        ("chose", "choosing"),
        ("src\\api\\main.py", "src/api/main.py"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(one, other):
    assert terms(one) == terms(other)


def test_chinese_gives_characters_and_pairs_and_splits_where_the_script_changes():
    assert terms("用Redis缓存") == ["用", "redi", "缓", "存", "缓存"]


def test_english_is_read_alike_with_and_without_chinese_beside_it():
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices("abCg1_-./@:'+# ", k=chance.randrange(12)))
        assert terms(f"中{text}") == ["中", *terms(text)], text


def test_stopwords_are_dropped_unless_there_is_nothing_else():
    assert [word.term for word in parse("What's the port of this project?").words] == ["port"]
    assert [word.term for word in parse("这个项目的端口是什么").words if len(word.term) == 2] == ["的端", "端口"]
    assert [word.term for word in parse("The Who").words] == ["the", "who"]


def test_a_huge_query_is_bounded():
    assert len(parse(" ".join(f"w{number}" for number in range(100_000))).words) == MAX_TERMS


@pytest.mark.parametrize("text", ["on 3 May, 2023", "May 3rd 2023", "2023-05-03", "2023/5/3", "2023年5月3日"])
def test_a_day_is_read_with_its_month(text):
    assert periods(text) == [("2023-05-??",), ("2023-05-03",)]


def test_vaguer_dates():
    assert periods("what broke in March?") == [("????-03-??",)]
    assert periods("decided in 2023") == [("2023-??-??",)]
    assert periods("昨天") == [(time.strftime("%Y-%m-%d", time.gmtime(time.time() - 86_400)),)]


@pytest.mark.parametrize("text", ["it may fail", "march on", "port 2023", "ENG-2023-11", "v1.2023-1"])
def test_what_only_looks_like_a_date(text):
    assert periods(text) == []
