import random

import pytest

from benchmarks.corrections import BOTH_TRUE, CORRECTIONS, REPEATS
from memvault.similarity import Relation, compare, overlap


@pytest.mark.parametrize(("old", "new"), CORRECTIONS)
def test_a_correction_is_never_swallowed_or_overlooked(old, new):
    assert compare(old, new) in (Relation.CORRECTION, Relation.UNCERTAIN)
    assert compare(new, old) is not Relation.SAME


@pytest.mark.parametrize(("old", "new"), BOTH_TRUE)
def test_statements_that_can_both_be_true_both_stay(old, new):
    assert {compare(old, new), compare(new, old)} <= {Relation.UNCERTAIN, Relation.DIFFERENT}


@pytest.mark.parametrize(("old", "new"), REPEATS)
def test_a_repeat_is_the_same(old, new):
    assert compare(old, new) is compare(new, old) is Relation.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("port 8080", "port 9090"),
        ("Dev server port: 8080", "Actually, dev server port: 9090"),
        ("The API is on localhost:8080", "The API is on localhost:9090"),
        ("端口 8080", "端口 9090"),
        ("The API uses port 8080", "The API uses port 9090 because 8080 clashes with the proxy"),
        ("Use pnpm, not npm", "Use npm, not pnpm"),
        ("Squash commits", "Don't squash commits"),
        ("Uploads are limited to 10 MB", "Uploads are limited to 10 GB"),
        ("缓存使用 Redis", "缓存改用 Memcached"),
        ("提交前需要运行测试", "提交前不需要运行测试"),
    ],
)
def test_the_newer_value_wins(old, new):
    assert compare(old, new) is Relation.CORRECTION


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use PostgreSQL", "We also use MongoDB"),
        ("项目使用 MySQL", "项目也使用 MongoDB"),
        ("Tests fail on MySQL", "Tests fail on PostgreSQL"),
        ("service 1 port 8080", "service 2 port 8080"),
        ("Version 2 broke the login", "Version 3 broke the login"),
        ("The column is userId", "The column is userID"),
        ("Accounts are in `user`", "Accounts are in `users`"),
        ("The table is called user", "The table is called users"),
        ("I review the migrations", "You review the migrations"),
        ("We will migrate to Vite", "We migrated to Vite"),
        ("The owner is Jan", "Jan is the owner of the wiki"),
        ("Retry if it is idempotent", "Retry if it is not idempotent"),
    ],
)
def test_a_small_difference_that_may_matter_keeps_both(old, new):
    assert compare(old, new) in (Relation.UNCERTAIN, Relation.DIFFERENT)


def test_a_correction_of_one_part_does_not_hide_the_rest():
    old = "The API uses port 8080. Its health check is at /ready."
    assert compare(old, "The API uses port 9090.") not in (Relation.CORRECTION, Relation.SAME)


@pytest.mark.parametrize(
    "template",
    [
        "note {} from worker {}",
        "worker {} note {}",
        "concurrent memory {}-{}",
        "w{} n{}",
        "writer {} line {}",
        "writes item {}.{}",
        "进程{}的第{}条笔记",
    ],
)
def test_numbered_notes_never_replace_each_other(template):
    notes = [template.format(a, b) for a in range(3) for b in range(3)]
    verdicts = {compare(old, new) for old in notes for new in notes if old != new}
    assert verdicts <= {Relation.UNCERTAIN, Relation.DIFFERENT}


def test_changing_any_number_name_negation_or_order_is_never_the_same():
    rng = random.Random(5)
    vocabulary = [*(f"word{letter}" for letter in "bcfhjkm"), "Redis", "8080", "v2.4.1", "ENG-12", "库", "缓", "存"]
    for _ in range(300):
        said = rng.sample(vocabulary, rng.randint(3, 14))
        at = rng.randrange(len(said) - 1)
        for changed in (
            [*said[:at], "not", *said[at:]],
            [*said[:at], "Postgres", *said[at + 1 :]],
            [*said[:at], "9090", *said[at + 1 :]],
            [*said[:at], said[at + 1], said[at], *said[at + 2 :]],
        ):
            assert compare(" ".join(said), " ".join(changed)) is not Relation.SAME


def test_any_text_can_be_compared():
    rng = random.Random(6)
    pieces = ["not", "because", ",", ".", " ", "the", "1", "的", "不", "🎉", "é", "\0", "\n", "-", "is", "now", "第"]
    for _ in range(2000):
        old, new = ("".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(2))
        assert compare(old, old) is Relation.SAME
        assert compare(old, new) in Relation
        assert 0 <= overlap(old, new) <= 1
