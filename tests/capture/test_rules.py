import random
from pathlib import Path

import pytest

from memvault.capture import rules
from memvault.capture.sources import read_file
from memvault.capture.subjects import is_about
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
    candidates = rules.extract(turns)
    assert all(found.quote in found.turn.text for found in candidates)
    return candidates


def bodies(transcript):
    return [found.body for found in kept(transcript)]


@pytest.mark.parametrize(
    ("said", "kind", "body"),
    [
        ("We decided to use Postgres instead of MySQL because we need JSONB.", "decision", None),
        ("Let's go with Fastify for the API", "decision", "Go with Fastify for the API."),
        ("We're going with Kafka. It has replay.", "decision", None),
        ("We chose gRPC over REST, can you update the client?", "decision", "We chose gRPC over REST."),
        ("Decision: invoices are immutable once sent.", "decision", None),
        ("Use httpx instead of requests.", "decision", None),
        (
            "let's store money as integer cents, because the payment API only takes cents",
            "decision",
            "Store money as integer cents, because the payment API only takes cents.",
        ),
        ("TODO: add an index on invoices.customer_id", "todo", "Add an index on invoices.customer_id."),
        ("我们决定用 PostgreSQL 而不是 MySQL，因为需要 JSONB。", "decision", None),
        ("数据库选 SQLite，因为只有一台机器。", "decision", None),
        ("start the server - redis is running on 10.0.0.4:6380", "fact", "redis is running on 10.0.0.4:6380."),
        ("I already told you, there is no docker on this box", "decision", "There is no docker on this box."),
        ("no, our database is Postgres", "fact", "Our database is Postgres."),
        ("no, this repo uses pnpm", "fact", "This repo uses pnpm."),
        ("don't run that, the migration locks the orders table", "gotcha", "The migration locks the orders table."),
        ("no dont do that, WAL breaks on NFS", "gotcha", "WAL breaks on NFS."),
        ("别这么干，--privileged 安全那边过不了审", "gotcha", "--privileged 安全那边过不了审。"),
    ],
)
def test_a_settled_matter_is_kept(said, kind, body):
    assert [(found.type, found.body) for found in kept(talk(said))] == [(kind, body or said)]


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Never add runtime dependencies.", "decision"),
        ("Always run the linter before committing.", "decision"),
        ("From now on, write commit messages in the imperative.", "decision"),
        ("Don't use emojis in commit messages.", "decision"),
        ("All timestamps must be UTC.", "decision"),
        ("Don't amend commits - it breaks the checkpoints.", "decision"),
        ("Rule: migrations go in db/migrations.", "decision"),
        ("Whenever you change the schema, regenerate the client.", "decision"),
        ("We no longer use Redis for sessions.", "decision"),
        ("Next time, run the linter before pushing.", "decision"),
        ("Run the linter before every commit.", "decision"),
        ("以后都用 pnpm。", "decision"),
        ("金額一律用 Decimal。", "decision"),
        ("不要直接改 pbxproj，那是產生的會被蓋掉。", "decision"),
        ("I prefer small pull requests.", "preference"),
        ("Always answer in Chinese.", "preference"),
        ("Never push without asking me.", "preference"),
    ],
)
def test_a_rule_about_the_project_can_be_shared_and_a_taste_is_personal(said, kind):
    assert [(found.type, found.body, found.tags) for found in kept(talk(said))] == [(kind, said, ("rule",))]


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
        "部署以后所有请求都返回 500",
        "Always getting a timeout on this test, can you look?",
        "set restart: always in the compose file",
        "use a smaller font here because it overflows",
        "Switch to the phase 12 branch",
        "Let's use Postgres.",
        "don't touch the readme for now, I'm editing it",
        "no, don't do that, just run the tests",
        "Don't forget to push.",
        "記得跑測試",
        "这次不要动前端，我在改",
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
    assert [found.body for found in rules.extract(turns)] == expected


def test_remembering_the_agents_answer_never_makes_a_preference():
    (found,) = kept(talk("What does the page say?", "Always use yarn in CI.", "Remember that."))
    assert (found.type, found.body, found.explicit) == ("fact", "Always use yarn in CI.", True)


@pytest.mark.parametrize(
    ("said", "body", "targets"),
    [
        ("Forget that we use npm.", "we use npm", ()),
        ("please forget what I said about Redis caching", "Redis caching", ()),
        ("Forget the Kafka decision.", "Kafka", ()),
        ("delete the memory about Friday releases", "Friday releases", ()),
        ("forget [m7k2q9xw4t]", "[m7k2q9xw4t]", ("m7k2q9xw4t",)),
        ("忘掉之前说的周五发布", "周五发布", ()),
        ("把周五发布的约定忘掉", "周五发布", ()),
    ],
)
def test_forget_is_honoured(said, body, targets):
    (found,) = rules.explicit_requests(talk(said).turns())
    assert (found.action, found.body, found.targets) == ("forget", body, targets)


@pytest.mark.parametrize(
    "said",
    [
        "Forget about Redis. What else could it be?",
        "forget the docker cache, what's the slowest step",
        "Forget Kafka",
        "forget migrations",
        "forget that for a second",
        "Remove the note about Python 3.9 from the README",
        "忘了刚才那个报错吧",
        "忘掉 Redis，还有别的原因吗",
    ],
)
def test_changing_the_subject_forgets_nothing(said):
    assert kept(talk(said)) == []


@pytest.mark.parametrize(
    ("proposal", "response", "expected"),
    [
        ("Shall I store amounts as integer cents?", "yes", ["Store amounts as integer cents."]),
        ("要不要使用 Celery 发送邮件？", "好的", ["使用 Celery 发送邮件。"]),
        ("Want me to run the tests?", "yes", []),
        ("Shall I commit these changes?", "yes please", []),
        ("Shall I use Redis or Memcached for sessions?", "yes", []),
        ("Shall I store amounts as integer cents?", "no", []),
        ("Shall I store amounts as integer cents?", "ok but why?", []),
    ],
)
def test_a_yes_is_joined_to_its_proposal(proposal, response, expected):
    assert bodies(talk("Where were we?", proposal, response)) == expected


def test_refusals_and_answers():
    transcript = talk("Set up the project").refusal("npm install", "use pnpm").refusal("rm -r x", "wait, why?")
    transcript.refusal("git add plans/a.md && git commit", "don't check this in")
    transcript.answer("How should sessions be stored?", "Signed cookies (Recommended)")
    transcript.answer("Should I proceed with the edit?", "Yes")
    transcript.answer("Can you share the stack trace?", "Yes, I can paste it")
    assert [(found.body, found.commands) for found in kept(transcript)] == [
        ("Use pnpm, not npm.", ("npm",)),
        ("Don't check this in (said when refusing `git add plans/a.md`).", ("git add",)),
        ("How should sessions be stored? Signed cookies.", ()),
    ]


def test_an_interview_and_an_answer_that_chooses_nothing_are_not_kept():
    assert bodies(talk("Plan it").answer("How should sessions be stored?", "You decide")) == []
    interview = talk("Plan it")
    for part in ("menu", "badge", "toast", "dialog", "footer"):
        interview.answer(f"Where should the {part} go?", "Top right")
    assert bodies(interview) == []


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("Use a serial queue because SecItemAdd is not thread-safe", True),
        ("Fix sync\n\nThe S3 client does not retry on 503, so we wrap it in a loop.", True),
        ("Fix sync\n\nRoot cause: go-git doesn't remove packed refs.", True),
        ("停用 bitcode，因為 Xcode 15 不再支援", True),
        ("Fix the total\n\nThe total was wrong because the loop doesn't include the last item.", False),
        ("Rename foo because it is clearer", False),
    ],
)
def test_a_commits_reason_is_kept_if_it_still_holds(message, is_kept):
    assert bool(kept(talk("commit this").bash(f'git commit -m "{message}"', "done"))) == is_kept


def test_a_commit_gives_its_constraint_once_and_not_its_changes():
    reason = "Branches are deleted through the CLI because libgit2 doesn't remove packed refs."
    message = f"Fix clean\n\n- Hoist the lookup to avoid repeated work\n- Rename a flag\n\n{reason}"
    transcript = talk("Fix clean").bash(f"git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"", "done")
    transcript.bash(f'gh pr create --title "Fix clean" --body "{reason}"', "done")
    assert [(found.type, found.body) for found in kept(transcript)] == [("gotcha", reason)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (
            "lets use a json file for the cache.",
            "scratch that, sqlite table it is",
            ["Use sqlite table for the cache."],
        ),
        ("lets use a json file.", "scratch that, sqlite table it is", ["Use sqlite table."]),
        ("We decided to use Postgres for orders.", "Actually, use MySQL for orders.", ["Use MySQL for orders."]),
        ("Let's use Postgres for orders.", "Actually, let's use MySQL instead.", ["Use MySQL for orders."]),
        ("We decided to use Celery.", "Scratch that. Use Dramatiq.", ["Use Dramatiq."]),
        ("We decided to use Celery.", "Scratch that.", []),
        ("Always use anyhow for errors.", "wait no, use thiserror", ["Use thiserror for errors."]),
        ("Always squash commits.", "Actually, never squash commits.", ["Never squash commits."]),
        ("我们决定用 MySQL。", "算了，还是改用 PostgreSQL 吧。", ["用 PostgreSQL。"]),
    ],
)
def test_a_reversed_decision_is_not_kept(first, second, expected):
    assert bodies(talk(first, "Will do.", second)) == expected
    assert bodies(talk(f"{first} {second}")) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We decided to use Postgres for orders.", "We decided to use SQLite for tests."),
        ("We decided to use Postgres.", "Actually, always run the linter."),
        ("Use pnpm instead of npm.", "Never use npm in CI."),
        ("Never push to main.", "Never mind. Always sign tags."),
    ],
)
def test_unrelated_decisions_both_stand(first, second):
    assert len(kept(talk(first, "Will do.", second))) == 2


def test_new_turns_overturn_what_an_earlier_extraction_stored():
    first = "We decided to use Postgres for orders."
    turns = talk(first, "OK.", "Actually, let's use MySQL for orders.", "OK.", "Scratch that.").turns()
    assert [found.reverses for found in rules.extract(turns[2:4], turns[:2])] == [(first,)]
    (third,) = rules.extract(turns[4:], turns[:4])
    assert (third.action, third.reverses) == ("forget", ("Use MySQL for orders.",))


def test_a_yes_finds_its_proposal_in_earlier_turns():
    turns = talk("Money?", "Shall I store amounts as integer cents?", "yes").turns()
    assert [found.body for found in rules.extract(turns[2:], turns[:2])] == ["Store amounts as integer cents."]


def test_titles_and_paths():
    (found,) = kept(talk("We decided to use Postgres in app/db/engine.py because we need JSONB."))
    assert found.title == "Use Postgres in app/db/engine.py"
    assert found.paths == ("app/db/engine.py",)


def test_a_greeting_or_a_subagent_leaves_nothing():
    assert rules.extract(talk("hello", "Hi!").turns()) == []
    subagent = Transcript().user("Always use yarn. Find the bug.", isSidechain=True, agentId="a1")
    subagent.assistant("The root cause was that `total` rounds every line twice.", isSidechain=True, agentId="a1")
    assert rules.extract(subagent.turns()) == []


def test_the_sample_conversation_gives_its_memories():
    (conversation,) = read_file(Path(__file__).parents[2] / "examples/conversation.jsonl", Scanner()).conversations
    assert [found.title for found in rules.extract(conversation.turns)] == [
        "Store money as integer cents, never floats",
        "Use uv, not pip",
        "Move e-mail sending to a Celery queue",
        "Use Postgres for the ledger",
        "Always run the migrations against a copy of staging before merging",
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


def test_words_that_name_nothing_need_not_be_in_what_is_forgotten():
    assert is_about("缓存用 Redis 集群", "Redis 方案")
    assert not is_about("缓存用 Redis 集群", "Redis 密码")
