import pytest

from memvault.capture import rules
from tests.sources.test_rules import bodies, kept, talk


def at_work():
    return talk("add a filter to the orders page", "Added the filter. Installing a date library next.")


@pytest.mark.parametrize(
    "reason",
    [
        "Squash merges only, the changelog is built from PR titles.",
        "The kiosks are still on Chrome 79, optional chaining blows up there.",
        "别直接改 dist，那是构建产物。",
        "内网机器连不了外网，依赖走公司的 Nexus。",
    ],
)
def test_a_refusal_with_a_lasting_reason_is_kept(reason):
    assert bodies(at_work().refusal("npm i dayjs", reason)) == [reason]


@pytest.mark.parametrize(
    "reason",
    [
        "not that file, the other one",
        "hold on, let me save first",
        "skip the tests, I'll run them myself",
        "don't push yet, I want to squash these",
        "stop, you're on the wrong branch",
        "the server is already running in another terminal",
        "use the staging URL for this request",
        "先别提交，我再看看",
        "不是这个文件，是 utils 下面那个",
    ],
)
def test_a_refusal_for_the_moment_is_not(reason):
    assert bodies(at_work().refusal("npm i dayjs", reason)) == []


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("The sandbox API caps us at 10 requests a minute, prod is 600.", "fact"),
        ("Timestamps in the audit table are local time, not UTC. Legacy thing from the Oracle days.", "fact"),
        ("订单号不是唯一的，退款单会复用原单号，得带上 type 才行。", "fact"),
        ("Rate limiting on `/login` has to be in before the beta.", "todo"),
    ],
)
def test_a_remark_about_the_project_is_kept(said, kind):
    assert [(found.type, found.body) for found in kept(at_work().user(said))] == [(kind, said)]


@pytest.mark.parametrize(
    "said",
    [
        "the button is still misaligned on Safari, so the text gets cut off",
        "now all the tests fail with ECONNREFUSED",
        "we have 3 failing tests in CI",
        "make it blue and move the Save button to the left so it lines up",
        "thanks, that's all for today. I'll look at the rest tomorrow",
        "no, I meant the Orders page, not the Invoices page",
        "revert that, I liked the old padding better",
        "Let's have a look at our PR review feedback.",
        "> Our customers are all on IE11, so everything must go through Babel.",
        "把所有的 console.log 都删了",
        "我们先吃饭，回头再说",
    ],
)
def test_steering_and_symptoms_are_not(said):
    assert bodies(at_work().user(said)) == []


def test_a_remark_that_points_back_gets_its_subject_and_is_no_preference():
    (found,) = kept(at_work().refusal("npm i dayjs", "that never loads on the old kiosks that our customers have"))
    assert found.type == "fact"
    assert found.body.endswith("(in reply to: Installing a date library next.)")


def diagnosis(asked, told):
    return kept(talk(asked, "Looking.").assistant(told))


def test_a_diagnosis_is_kept_with_its_fix():
    told = "The container has no `TZ`, so cron runs in UTC. Added `TZ` to the Dockerfile."
    assert [(found.type, found.body) for found in diagnosis("the job didn't run last night", told)] == [
        ("gotcha", told)
    ]


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("why is a list not hashable?", "Lists are mutable, so their hash could change in a `dict`."),
        ("TypeError: x is undefined", "I missed one caller of `items`, so it read undefined. Fixed."),
        ("为什么要用 useMemo", "`useMemo` 会缓存计算结果，所以依赖不变时不会重新计算。"),
        ("rename foo", "Renamed it in 4 files. I haven't committed yet."),
    ],
)
def test_a_lesson_or_a_slip_is_no_diagnosis(asked, told):
    assert bodies(talk(asked, told)) == []


def test_what_the_agent_left_open_is_kept_until_it_is_asked_for():
    told = "Added SAML login.\n\nI couldn't test logout against Okta, since the sandbox tenant has it disabled."
    (found,) = kept(talk("add single sign-on to the admin site", told))
    assert found.type == "todo"
    assert found.body.endswith("has it disabled. (task: add single sign-on to the admin site)")
    assert bodies(talk("add single sign-on to the admin site", told, "try logout on the Okta tenant")) == []


def test_an_accepted_proposal_keeps_its_argument():
    told = "I'd go with Caddy. It renews certificates by itself, and nginx needs certbot on every host. Go with Caddy?"
    assert bodies(talk("We need TLS", told, "yes, caddy")) == [
        "Go with Caddy. It renews certificates by itself, and nginx needs certbot on every host."
    ]
    assert bodies(talk("We need TLS", told, "ok but not caddy")) == []


def test_a_choice_that_is_undone_stays_out():
    def chosen():
        return (
            talk("Speed up the report").answer("How should totals be computed?", "A nightly rollup").assistant("Done.")
        )

    assert bodies(chosen().user("worse, put it back")) == []
    assert len(bodies(chosen().user("revert the README change"))) == 1
    turns = chosen().user("worse, put it back").turns()
    assert [found.action for found in rules.extract(turns[-1:], turns[:-1]).candidates] == ["forget"]


@pytest.mark.parametrize(
    "said",
    [
        "go back to the orders page",
        "revert the orders test",
        "don't revert it",
        "revert that typo fix",
        "颜色改回原来的",
    ],
)
def test_undoing_something_else_leaves_a_decision(said):
    assert bodies(talk("Let's use Postgres for orders.", "Done.", said)) == ["Use Postgres for orders."]


def test_a_decision_with_background_can_still_be_reversed():
    first = "The nightly jobs keep piling up behind each other. Let's use Celery."
    assert bodies(talk(first)) == [first]
    assert bodies(talk(first, "Will do.", "Actually, drop Celery.")) == []
