import random

import pytest

from benchmarks.corrections import BOTH_TRUE, CORRECTIONS
from memvault.text.similarity import contradicts, is_repeat, is_similar, neighbours, overlap, replaces


@pytest.mark.parametrize(("old", "new"), CORRECTIONS)
def test_a_correction_is_never_swallowed_or_overlooked(old, new):
    assert contradicts(old, new) or is_similar(old, new)
    assert not is_repeat(old, new)


@pytest.mark.parametrize(("old", "new"), BOTH_TRUE)
def test_statements_that_can_both_be_true_both_stay(old, new):
    assert not (is_repeat(old, new) or replaces(new, old) or replaces(old, new) or contradicts(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use pnpm, not npm", "use  pnpm,not npm."),
        ("Uploads are limited to 10 MB!", " Uploads are limited\nto 10MB"),
        ("使用 pnpm 管理依赖", "使用pnpm管理依赖。"),
        ("Café opens", "Cafe\u0301 opens"),
    ],
)
def test_a_repeat_differs_only_in_spacing_and_closing_punctuation(old, new):
    assert is_repeat(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run git add", "Run git add ."),
        ("Run go test ./", "Run go test ./..."),
        ("Never rm -r /tmp", "Never rm -r / tmp"),
        ("The cron is `0 3 * * 1`", "The cron is `0 3 1 * *`"),
        ("Wait 1 0 times", "Wait 10 times"),
        ("PATH is set", "path is set"),
        ("It is cached", "It is cached?"),
        ("Tax is by country", "Tax is by county"),
    ],
)
def test_any_other_difference_is_no_repeat(old, new):
    assert not is_repeat(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We host on Heroku.", "We moved from Heroku to Fly.io because of the price."),
        ("The upload limit is 5 MB.", "Raised the upload limit from 5 to 25 MB."),
        ("CI runs on Jenkins.", "GitHub Actions replaced Jenkins for CI."),
        ("Use npm, not pnpm", "Use pnpm instead of npm"),
        ("The SDK supports Node 18", "The SDK no longer supports Node 18"),
        ("消息队列用 RabbitMQ。", "消息队列从 RabbitMQ 改成 Kafka。"),
        ("Always use pip.", "From now on use uv instead of pip."),
        ("We decided to use pip.", "Going forward, please use uv rather than pip."),
        ("Always use Maven.", "We no longer use Maven, use Gradle from now on."),
        ("Use Maven for builds.", "Don't use Maven any more; use Gradle for builds instead."),
        ("We no longer use Maven, use Gradle.", "Stop using Gradle, use Bazel."),
        ("以后都用 Maven 构建", "以后不用 Maven 了，改用 Gradle 构建"),
        ("统一用 Maven", "从现在起别再用 Maven 了，换成 Gradle"),
    ],
)
def test_a_statement_that_says_what_it_changes_replaces_that(old, new):
    assert replaces(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use Jest", "The web app moved from Jest to Vitest"),
        ("We use Jest", "In the web app, we moved from Jest to Vitest"),
        ("We use Jest", "We moved from Jest to Vitest for the web app"),
        ("Tests use SQLite", "We moved from SQLite to Postgres"),
        ("We use Jest", "We have not moved from Jest to Vitest"),
        ("We use Jest", "If we switched from Jest to Vitest, it would be quicker"),
        ("We use Jest", "Have we moved from Jest to Vitest?"),
        ("We use Jest and Vitest", "We moved from Jest to Vitest"),
        ("Never use yarn", "Use pnpm instead of yarn"),
        ("Always use pip.", "From now on use uv instead of pip in CI."),
        ("Always use Maven.", "We no longer use Maven for Android, use Gradle."),
        ("Always use Maven.", "In the app, we no longer use Maven, use Gradle."),
        ("Always use Maven.", "We no longer use Maven, except where plugins use it."),
        ("Always use Maven.", "Stop using Maven, if Gradle can use the cache."),
        ("Never use Maven.", "We no longer use Maven, use Gradle."),
        ("Use Gradle.", "We no longer use Maven, use Gradle."),
        ("后端用 Maven 构建", "安卓不用 Maven 了，改用 Gradle 构建"),
        ("用 Maven 构建", "不用 Maven 了，但旧模块还用它构建"),
        ("Logs are in S3", "Logs are moved from S3 to Glacier"),
        ("The gateway calls auth", "Auth no longer calls the gateway"),
        ("The port is 8080. Its health check is at /ready.", "The port moved from 8080 to 9090"),
        ("用户名至少 3 个字符", "用户名最多从 3 改成 20 个字符"),
        ("消息队列用 RabbitMQ", "不要把消息队列从 RabbitMQ 改成 Kafka"),
    ],
)
def test_a_change_of_something_else_or_one_that_did_not_happen_replaces_nothing(old, new):
    assert not replaces(new, old)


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
        ("Always squash commits.", "Never squash commits."),
        ("Always squash commits.", "From now on, never squash commits."),
        ("We decided to use Kafka for events.", "Use NATS for events."),
        ("Uploads are limited to 10 MB", "Uploads are limited to 10 GB"),
        ("缓存使用 Redis", "缓存改用 Memcached"),
        ("提交前需要运行测试", "提交前不需要运行测试"),
    ],
)
def test_a_changed_value_may_conflict(old, new):
    assert contradicts(old, new)
    assert contradicts(new, old)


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
def test_a_small_difference_that_may_matter_is_no_conflict(old, new):
    assert not contradicts(old, new)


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
def test_numbered_notes_do_not_conflict(template):
    notes = [template.format(a, b) for a in range(3) for b in range(3)]
    assert not any(contradicts(old, new) for old in notes for new in notes)


def test_neighbours_are_those_with_the_rarest_terms_in_common():
    texts = ["the ledger is append only", "the ledger is never edited", "the cache is warm", "zebra"]
    found = neighbours(map(str.split, texts), 1)
    assert [[other for other, _ in each] for each in (found[0], found[1], found[3])] == [[1], [0], []]


def test_a_term_that_a_text_repeats_counts_for_more_than_one_in_passing():
    texts = ["ledger ledger ledger cache", "ledger north", "cache south"]
    for ordered in (texts, ["cache ledger ledger ledger", *texts[1:]]):
        assert neighbours(map(str.split, ordered), 1, reach=2)[0][0][0] == 1


def test_any_text_can_be_compared():
    rng = random.Random(6)
    pieces = ["not", "because", ",", ".", " ", "the", "1", "的", "不", "🎉", "é", "\0", "\n", "-", "is", "now", "第"]
    for _ in range(2000):
        old, new = ("".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(2))
        assert is_repeat(old, f" {old} ")
        assert contradicts(old, new) == contradicts(new, old) or is_similar(old, new)
        assert not replaces(old, old)
        assert 0 <= overlap(old, new) <= 1


@pytest.mark.parametrize(
    "form",
    [
        "We decided to use {} for {}.",
        "From now on, use {} for {}.",
        "By default, when it applies: {} {}.",
        "`{}` sometimes fails with “{}”. What worked: retrying.",
        "A hook of `{}` checks the files, and can refuse with “{}”.",
        "我们决定用 {} 做 {}。",
        "默认做法：{} {}。",
        "`{}` 有时报错：“{}”。解决办法：retry。",
    ],
)
def test_a_shared_form_makes_no_pair(form):
    one, other = form.format("Kafka", "events"), form.format("Vite", "bundling")
    assert not (is_similar(one, other) or contradicts(one, other))
    assert is_similar(one, form.format("Kafka", "all events"))
