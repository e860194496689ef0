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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Always run the database migrations before deploying to production",
            "Always run the databse migrations before deploying to production",
        ),
        ("Run the linter before you push to the shared branch", "Run teh linter before you push to the shared branch"),
        (
            "Webhooks are retried with exponential back-off until they succeed",
            "Webhooks are retried with exponential backoff until they succeed",
        ),
        ("Keep billing and search in separate packages", "Keep billing and search in seperate packages"),
        (
            "Prices are stored as integer cents because the payment API takes only cents",
            "Prices are kept as integer cents because the payment API accepts only cents",
        ),
        (
            "Prices are stored as integer cents in the billing service",
            "All prices are stored as integer cents in the billing service",
        ),
        ("Run the full test suite before every release", "Run the full test suite before each release"),
        (
            "Commit messages are written in the imperative mood",
            "Commit messages should be written in the imperative mood",
        ),
        ("We use pnpm for package management in this repo", "We use pnpm for package managment in this repo"),
        (
            "The team prefers small pull requests with one reviewer",
            "The team generally prefers small pull requests with one reviewer",
        ),
        (
            "Make sure to rebase your branch prior to opening a pull request",
            "Rebase your branch before opening a pull request",
        ),
        ("The staging database is reset every night", "The staging data base is reset every night"),
        ("The service is running behind the load balancer", "The service is runing behind the load balancer"),
        ("金额一律以整数分存储，因为支付接口只接受分", "金额一律以整数分保存，因为支付接口只接受分。"),
        ("提交代码前先运行单元测试", "提交代码之前先执行单元测试"),
        ("用户登录之后跳转到订单列表页面", "用户登陆之后会跳转到订单列表页面"),
        ("接口返回的时间字段使用 UTC 时区", "所有接口返回的时间字段都使用 UTC 时区"),
    ],
)
def test_a_typo_filler_or_synonym_makes_a_near_copy(old, new):
    assert compare(old, new) is compare(new, old) is Relation.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use mysql", "Use mssql"),
        ("Use nextjs", "Use nestjs"),
        ("Use react", "Use preact"),
        ("Ask Mariana", "Ask Marina"),
        ("Mariana reviews", "Marina reviews"),
        ("Use polling", "Use pooling"),
        ("Use polling", "Use pulling"),
        ("Don't always squash", "Never squash"),
        ("Not all tests need Docker", "No tests need Docker"),
        ("Run tests", "Run only tests"),
        ("Run tests", "Rarely run tests"),
        ("Run tests", "Run integration tests"),
        ("Retry every 5 minutes", "Retry for 5 minutes"),
        ("Copy from staging to production", "Copy to staging from production"),
        ("Raise the limit to 5", "Raise the limit by 5"),
        ("Use tabs and spaces", "Use tabs or spaces"),
        ("Fields are encrypted", "Fields are unencrypted"),
        ("Call `recieve`", "Call `receive`"),
        ("Bump the minor version", "Bump the major version"),
        ("Tokens are valid", "Tokens are invalid"),
        ("Use http", "Use https"),
        ("Jobs must retry", "Jobs may retry"),
        ("You don't need to rebase", "Don't rebase"),
        ("Run before lint", "Run after lint"),
        ("Log with colour", "Log without colour"),
        ("Pass --force", "Pass force"),
        ("Use the internal host", "Use the external host"),
        ("Wait sixteen days", "Wait sixty days"),
        ("Keep 3 replicas", "Keep 30 replicas"),
        ("Use utf-8", "Use utf-16"),
        ("Use the consumer", "Use the producer"),
        ("Refunds start at noon", "Refunds end at noon"),
        ("Retry in 5 minutes", "Retry within 5 minutes"),
        ("Use pip", "Use pipx"),
        ("Don't retry all errors", "Don't retry any errors"),
        ("Don't retry all errors", "Don't retry errors"),
        ("Use 3 workers", "Use 3 workers each"),
        ("发布前备份", "发布后备份"),
        ("前端校验金额", "后端校验金额"),
        ("不一定要评审", "不要评审"),
        ("无需评审", "禁止评审"),
        ("上午发布", "下午发布"),
        ("在线支付", "线上支付"),
        ("保留3天", "保留3个月"),
        ("保留3小时", "保留3时"),
        ("10个以上", "10个以下"),
        ("向上取整", "向下取整"),
        ("Use a synchronous client", "Use asynchronous client"),
    ],
)
def test_a_long_statement_with_one_telling_difference_is_no_near_copy(old, new):
    rest = " in the billing service, which the payments team maintains and deploys together with the ledger"
    assert Relation.SAME not in (compare(old + rest, new + rest), compare(new + rest, old + rest))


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
