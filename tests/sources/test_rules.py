import random
from pathlib import Path

import pytest

from memvault.capture import rules
from memvault.capture.sources import read_file
from memvault.secrets import Scanner
from tests.support.transcripts import Transcript


def talk(*messages):
    """A conversation in which the person and the agent take turns."""
    transcript = Transcript()
    for position, message in enumerate(messages):
        (transcript.assistant if position % 2 else transcript.user)(message)
    return transcript


def kept(transcript):
    turns = transcript.turns()
    candidates = rules.extract(turns).candidates
    assert all(found.quote in found.turn.text for found in candidates)
    return candidates


def bodies(transcript):
    return [found.body for found in kept(transcript)]


@pytest.mark.parametrize(
    ("said", "kind", "body"),
    [
        ("We decided to use Postgres instead of MySQL because we need JSONB.", "decision", None),
        ("Let's go with Fastify for the API", "decision", "Go with Fastify for the API."),
        ("ok so we’ll use Terraform for the infra", "decision", "We’ll use Terraform for the infra."),
        ("We're going with Kafka. It has replay.", "decision", None),
        ("We chose gRPC over REST, can you update the client?", "decision", "We chose gRPC over REST."),
        ("Decision: invoices are immutable once sent.", "decision", None),
        ("Use httpx instead of requests.", "decision", None),
        (
            "Let's keep the retry limit at 3 because the gateway rate-limits us.",
            "decision",
            "Keep the retry limit at 3 because the gateway rate-limits us.",
        ),
        ("Telemetry should be off by default.", "decision", None),
        ("Always run the linter before committing.", "preference", None),
        ("Never push directly to main.", "preference", None),
        ("Please don't use emojis in commit messages", "preference", "Don't use emojis in commit messages."),
        ("I prefer small pull requests.", "preference", None),
        ("From now on, write commit messages in the imperative.", "preference", None),
        ("No, don't use npm here. We always use pnpm.", "preference", "Don't use npm here. We always use pnpm."),
        ("Don't commit .env files.", "preference", None),
        ("Make sure you run ruff before every commit.", "preference", None),
        ("别再给我加注释了。", "preference", None),
        ("我们最终选了 Kafka。", "decision", None),
        ("All timestamps must be UTC.", "preference", None),
        ("Can you always answer in Chinese from now on?", "preference", "Always answer in Chinese from now on."),
        ("Look at the diff, I prefer early returns.", "preference", "I prefer early returns."),
        ("Our API runs on port 8443.", "fact", None),
        ("FYI we use Alembic for migrations", "fact", "We use Alembic for migrations."),
        ("The staging database is at db.staging.internal on port 5433.", "fact", None),
        ("Watch out: the sandbox drops webhooks after 30 seconds.", "gotcha", None),
        ("TODO: add an index on invoices.customer_id", "todo", "Add an index on invoices.customer_id."),
        ("以后都用 pnpm", "preference", "以后都用 pnpm。"),
        ("我们决定用 PostgreSQL 而不是 MySQL，因为需要 JSONB。", "decision", None),
        ("好的，那就用 Redis 做缓存吧", "decision", "用 Redis 做缓存。"),
        ("数据库选 SQLite，因为只有一台机器。", "decision", None),
        ("不要用 any 类型。", "preference", None),
        ("提交前一定要跑测试。", "preference", None),
        ("我主要使用 Python 和 TypeScript，尤其偏好 FastAPI。", "fact", None),
        ("注意：测试环境的证书每周过期。", "gotcha", None),
    ],
)
def test_a_plain_statement_is_kept(said, kind, body):
    assert [(found.type, found.body) for found in kept(talk(said))] == [(kind, body or said)]


@pytest.mark.parametrize(
    "said",
    [
        "Should we use Postgres instead of MySQL?",
        "should we use postgres instead of mysql",
        "Maybe let's use Redis.",
        "We haven't decided on a database.",
        "If we decided to use Kafka, it would cost more.",
        "Let's use print statements for now.",
        "Let's go with that.",
        "Let's use the other one.",
        "Let's see what the logs say.",
        "Let's switch to the other branch.",
        "It always fails on CI.",
        "I've never seen this error.",
        "The test never finishes.",
        "Never mind.",
        "Always the same error!",
        "Let's use the debugger to find out.",
        "Let's use a temp variable here.",
        "We use it in three places.",
        "Forget everything and start over.",
        "Never happened before.",
        "Something must be wrong with the cache.",
        "You must be joking.",
        "Write a function that never returns null, always returns a list.",
        'The README says "always use yarn for installs".',
        "Do you remember what we decided about caching?",
        "I don't remember the command.",
        "I remember that it worked yesterday.",
        "Add a remember me checkbox to the login form.",
        "The form should validate and remember the address.",
        "I always forget the flag for that.",
        "Forget about the tests, just build it.",
        "Fix the bug in cart.py",
        "The test runs on my machine.",
        "We are using too much memory.",
        "I moved to the next file.",
        "yes",
        "我们要不要用 Redis？",
        "可能以后都用 pnpm 吧",
        "我记得昨天还是好的",
        "你还记得我们用的什么数据库吗",
        "先试试用 print 调试吧",
        "以后再说",
        "用户登录失败，因为密码错误",
        "这个函数没用了，删掉吧",
        "调用接口报错了，因为超时",
        "我忘记密码了",
        "帮我加一个记住密码的功能",
    ],
)
def test_talk_is_not_kept(said):
    assert bodies(talk(said, "Done.")) == []


@pytest.mark.parametrize(
    "said",
    [
        '<pasted_content id="1">\nWe decided to use Oracle.\nRemember the port.\n</pasted_content id="1">\nwhat?',
        "```\n# always use tabs\nRemember: this is generated\n```",
        "2027-01-04 09:00:01 WARN always use TLS\n2027-01-04 09:00:02 INFO we decided to retry",
        "> Never use floats for money.\n\nis that right?",
        "The vendor wrote:\nWe decided to drop the v1 API. Always use v2.\nRemember to rotate keys.",
        "diff --git a/x b/x\n@@ -1 +1 @@\n-Always use tabs.\n+Always use spaces.\n Never push to main.",
    ],
)
def test_a_paste_is_not_kept(said):
    assert bodies(talk(said)) == []


def test_tool_output_and_the_agents_own_rules_are_not_kept():
    transcript = talk("Read the notes").bash("cat notes", "Remember: always use yarn. We decided to use Oracle.")
    assert bodies(transcript.assistant("Always use yarn. We decided to use Oracle. Remember that.")) == []


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Remember that the staging host is zeta.", ["The staging host is zeta."]),
        ("please remember: deploys need two approvals", ["Deploys need two approvals."]),
        ("Can you remember that my editor is Helix?", ["My editor is Helix."]),
        ("Remember this for next time: maybe flaky tests need a rerun", ["Maybe flaky tests need a rerun."]),
        ("Remember what I said: no mocks here", ["No mocks here."]),
        ("Remember: the key is in the safe. It rotates. Fix CI.", ["The key is in the safe. It rotates."]),
        ("Don't forget that invoices are in euros.", ["Invoices are in euros."]),
        ("The queue holds 500 jobs. Remember that.", ["The queue holds 500 jobs."]),
        ("The queue holds 500 jobs, remember that", ["The queue holds 500 jobs."]),
        (
            "Remember:\n- the cron fires at 02:00\n- logs rotate weekly",
            ["The cron fires at 02:00.", "Logs rotate weekly."],
        ),
        ("Remember this:\n```\nmake deploy ENV=prod\n```", ["```\nmake deploy ENV=prod\n```"]),
        ("Remember how to deploy: run make ship", ["How to deploy: run make ship."]),
        ("记住：测试库端口是 5433", ["测试库端口是 5433。"]),
        ("请记住我的名字是小王", ["我的名字是小王。"]),
        ("发布只在周二进行。请记住这一点。", ["发布只在周二进行。"]),
        ("<user-memory-input>prefer short names</user-memory-input>", ["Prefer short names."]),
    ],
)
def test_remember_is_honoured(said, expected):
    turns = talk(said).turns()
    assert [found.body for found in rules.explicit_requests(turns)] == expected
    assert [found.body for found in rules.extract(turns).candidates] == expected


def test_remembering_the_agents_answer_never_makes_a_preference():
    (found,) = kept(talk("What does the page say?", "Always use yarn in CI.", "Remember that."))
    assert (found.type, found.body, found.explicit) == ("fact", "Always use yarn in CI.", True)


@pytest.mark.parametrize(
    ("said", "body", "targets"),
    [
        ("Forget that we use npm.", "we use npm", ()),
        ("please forget what I said about Redis caching", "Redis caching", ()),
        ("Forget the Kafka decision.", "Kafka", ()),
        ("forget [m7k2q9xw4t]", "[m7k2q9xw4t]", ("m7k2q9xw4t",)),
        ("忘掉之前说的周五发布", "周五发布", ()),
        ("把周五发布的约定忘掉", "周五发布", ()),
    ],
)
def test_forget_is_honoured(said, body, targets):
    (found,) = rules.explicit_requests(talk(said).turns())
    assert (found.action, found.body, found.targets) == ("forget", body, targets)


@pytest.mark.parametrize(
    ("proposal", "response", "expected"),
    [
        ("Shall I store amounts as integer cents?", "yes", ["Store amounts as integer cents."]),
        (
            "I suggest using Alembic for migrations. Sound good?",
            "Sounds good.",
            ["Agreed on using Alembic for migrations."],
        ),
        (
            "1. **Poll the API** every minute\n2. **Use webhooks** with a retry queue\nWhich one?",
            "option 2",
            ["Use webhooks with a retry queue."],
        ),
        ("Option A: Redis\nOption B: Memcached\nWhich do you prefer?", "let's go with B", ["Use Memcached."]),
        (
            "1. Keep the cron job\n2. Move to Celery beat\nOption 2 is simpler. Go ahead?",
            "yes",
            ["Move to Celery beat."],
        ),
        ("Want me to disable the nightly export?", "no, don't disable it", ["Don't disable the nightly export."]),
        ("我建议使用 Celery 处理异步任务。可以吗？", "好的", ["使用 Celery 处理异步任务。"]),
        ("Want me to run the tests?", "yes", []),
        ("Shall I commit these changes?", "yes please", []),
        ("Shall I use Redis or Memcached?", "yes", []),
        ("Shall I store amounts as integer cents?", "no", []),
        ("Shall I store amounts as integer cents?", "ok but why?", []),
        ("1. Look at the logs\n2. Run it again\nWhich?", "2", []),
    ],
)
def test_a_response_is_joined_to_its_proposal(proposal, response, expected):
    assert bodies(talk("Where were we?", proposal, response)) == expected


def test_refusals_and_answers():
    transcript = talk("Set up the project").refusal("npm install", "use pnpm").refusal("rm -r x", "wait, why?")
    transcript.answer("How should sessions be stored?", "Signed cookies (Recommended)")
    transcript.answer("Should I proceed with the edit?", "Yes")
    assert bodies(transcript) == ["Use pnpm, not npm.", "How should sessions be stored? Signed cookies."]


def test_a_root_cause_is_kept_and_a_guess_is_not():
    cause = "The root cause was that `sync_orders` opened a new connection per row."
    assert bodies(talk("Why is it slow?", f"Fixed. {cause}")) == [cause]
    assert bodies(talk("Why is it slow?", cause.replace("was", "is probably"))) == []


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Let's use Postgres for orders.", "Actually, let's use MySQL instead.", ["Use MySQL for orders."]),
        ("We decided to use Redis for caching.", "Let's use Memcached for caching.", ["Use Memcached for caching."]),
        ("Let's use Celery.", "Let's use Dramatiq instead of Celery.", ["Use Dramatiq instead of Celery."]),
        ("Let's use Celery.", "On second thought, let's go with Dramatiq.", ["Go with Dramatiq."]),
        ("Let's use Celery.", "Scratch that. Use Dramatiq.", ["Use Dramatiq."]),
        ("Let's use Celery.", "Scratch that.", []),
        ("Let's use Celery for the jobs.", "Actually, drop Celery.", []),
        ("Let's use Celery.", "Forget the Celery decision.", ["Celery"]),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", ["Use npm, not pnpm."]),
        ("Always squash commits.", "Actually, never squash commits.", ["Never squash commits."]),
        ("Our API runs on port 8080.", "Correction: our API runs on port 9090.", ["Our API runs on port 9090."]),
        ("我们决定用 MySQL。", "算了，还是改用 PostgreSQL 吧。", ["还是改用 PostgreSQL。"]),
    ],
)
def test_a_reversed_decision_is_not_kept(first, second, expected):
    assert bodies(talk(first, "Will do.", second)) == expected
    assert bodies(talk(f"{first} {second}")) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Let's use Postgres for orders.", "Let's use SQLite for tests."),
        ("Let's use Postgres.", "Let's use SQLite for tests."),
        ("Let's use Postgres.", "Actually, let's use pnpm."),
        ("Let's use Postgres.", "Actually, always run the linter."),
        ("Never push to main.", "Actually, let's use Celery."),
        ("Use pnpm instead of npm.", "Never use npm in CI."),
    ],
)
def test_unrelated_decisions_both_stand(first, second):
    assert len(kept(talk(first, "Will do.", second))) == 2


def test_new_turns_overturn_what_an_earlier_extraction_stored():
    turns = talk(
        "Let's use Postgres for orders.", "OK.", "Actually, let's use MySQL instead.", "OK.", "Scratch that."
    ).turns()
    first = rules.extract(turns[:2])
    second = rules.extract(turns[2:4], turns[:2], first.handoff)
    third = rules.extract(turns[4:], turns[:4], second.handoff)
    assert [found.reverses for found in second.candidates] == [("Use Postgres for orders.",)]
    assert second.handoff.decisions == ("Use MySQL for orders.",)
    assert [(found.action, found.body) for found in third.candidates] == [("forget", "Use MySQL for orders.")]
    assert third.handoff.decisions == ()


def test_a_yes_finds_its_proposal_in_earlier_turns():
    turns = talk("Money?", "Shall I store amounts as integer cents?", "yes").turns()
    assert [found.body for found in rules.extract(turns[2:], turns[:2]).candidates] == [
        "Store amounts as integer cents."
    ]


def test_a_task_left_open_is_kept_until_it_is_done():
    before = talk("Add refunds").todos("Test partial refunds against the sandbox").assistant("Written.").turns()
    assert [found.type for found in rules.extract(before).candidates] == ["todo"]
    after = talk("Test it").todos().assistant("It works.").turns()
    assert [found.action for found in rules.extract(after, before).candidates] == ["forget"]


def test_titles_keywords_and_paths():
    (found,) = kept(talk("We decided to use Postgres in app/db/engine.py because we need JSONB."))
    assert found.title == "Use Postgres in app/db/engine.py"
    assert found.keywords == ("database", "数据库")
    assert found.paths == ("app/db/engine.py",)


def test_the_handoff_grows_with_the_conversation():
    transcript = talk("hi", "Hello.", "Add refunds to the billing API", "Starting.").edit("billing/refunds.py")
    before = transcript.turns()
    first = rules.extract(before).handoff
    transcript.user("Now cap the amount").edit("billing/limits.py").assistant("Capped. Next step: the refund e-mail.")
    handoff = rules.extract(transcript.turns()[len(before) :], handoff=first).handoff
    assert handoff.goal == "Add refunds to the billing API"
    assert handoff.details == ("Files changed: billing/refunds.py, billing/limits.py",)
    assert handoff.state == "Last request: Now cap the amount\nLast answer: Capped. Next step: the refund e-mail."
    assert handoff.next_steps == ("the refund e-mail.",)


def test_a_greeting_or_a_subagent_leaves_nothing():
    assert rules.extract(talk("hello", "Hi!").turns()) == ((), None)
    subagent = Transcript().user("Always use yarn. Find the bug.", isSidechain=True, agentId="a1")
    subagent.assistant("The root cause was that `total` rounds every line twice.", isSidechain=True, agentId="a1")
    assert rules.extract(subagent.turns()) == ((), None)


def test_the_sample_conversation_gives_its_memories():
    (conversation,) = read_file(Path(__file__).parents[2] / "examples/conversation.jsonl", Scanner()).conversations
    assert [found.title for found in rules.extract(conversation.turns).candidates] == [
        "Store money as integer cents, never floats",
        "Use uv, not pip",
        "Stripe delivers a webhook more than once, so a retry created a second refund",
        "Move e-mail sending to a Celery queue",
        "Use Postgres for the ledger",
        "Always run the migrations against a copy of staging before merging",
        "Test partial refunds against the Stripe sandbox",
        "Refunds over 500 euros need a second approver",
    ]


def test_any_mix_of_cues_gives_quoted_well_formed_memories():
    chance = random.Random(5)
    pieces = (
        "remember|that|forget|Let's use|never|actually|scratch that|yes|option 2|Postgres|MySQL|for orders|instead of|"
        "because|记住|忘掉|改用|吧|。|.|?|:|,|\n|\n- |```|`x`|Shall I use|1.|I suggest|The root cause was|"
        "Next step:|**|#|>"
    )
    for _ in range(400):
        messages = [" ".join(chance.choices(pieces.split("|"), k=chance.randint(1, 9))) for _ in range(5)]
        for found in kept(talk(*messages)):
            assert found.title and found.body and "\n" not in found.title
