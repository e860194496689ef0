import pytest

from memvault.index.questions import questions
from memvault.system import config
from tests.support.searching import Shelf, real_model

REFUNDS = "Refund webhooks retry for three days"
TESTS = "Run the tests with mise run test:ci before you commit, and try again if one fails"
TOKENS = "登录令牌两小时后过期，提交前要跑测试"
OTHERS = [f"Team {number} owns the {name} dashboard" for number, name in enumerate(["sales", "ops", "risk"] * 20)]
QUESTION = "how long do refund webhooks retry?"


@pytest.fixture(params=["keywords", "hybrid"])
def shelf(request, tmp_path):
    return Shelf(tmp_path, "none" if request.param == "keywords" else real_model(config.ENGLISH_MODEL))


@pytest.mark.parametrize("size", [1, 2, 3, 63])
def test_a_question_brings_its_memory_alone_from_a_vault_of_any_size(shelf, size):
    shelf.fill([REFUNDS, TESTS, TOKENS, *OTHERS][:size])
    assert shelf.relevant(QUESTION) == [REFUNDS]
    assert shelf.relevant("Write a poem about three days at sea, with gulls, storms and a lighthouse") == []


def test_a_question_is_heard_inside_a_longer_prompt(shelf):
    shelf.fill([REFUNDS, TESTS, TOKENS])
    paste = "".join(f"worker {number} logged an unrelated heartbeat\n" for number in range(20_000))
    for prompt in (
        f"I'm back from lunch. The printer jammed again. {QUESTION} Keep it brief.",
        f"my manager wants a spreadsheet of quarterly customer complaints by region, so {QUESTION}",
        f"{paste}{QUESTION}",
        f"{QUESTION}\n{paste}",
    ):
        assert shelf.relevant(prompt) == [REFUNDS]
    assert shelf.relevant("我刚吃完午饭回来。登录令牌多久过期？简单说一下。") == [TOKENS]
    assert sorted(shelf.relevant(f"{QUESTION} And how do I run the tests?")) == [REFUNDS, TESTS]


def test_content_free_prompts_bring_nothing_even_when_their_words_match(shelf):
    shelf.fill([REFUNDS, TESTS, TOKENS, "先跑測試再繼續"])
    for prompt in (
        "commit this",
        "Try again.",
        "run the tests",
        "why did that fail?",
        "why does this test fail?",
        "why did you run the tests?",
        "which of these tests failed?",
        "2",
        "",
        "提交一下",
        "跑测试",
        "继续",
        "跑測試",
        "好的，繼續",
    ):
        assert shelf.relevant(prompt) == [], prompt


def test_one_plain_word_said_of_something_in_the_conversation_brings_nothing(shelf):
    shelf.fill(["Rename columns in two steps", "Grafana is slow on Mondays", "Ledger rows are never deleted"])
    for prompt in ("rename it", "Rename that.", "why is it so slow?", "rename everything"):
        assert shelf.relevant(prompt) == [], prompt
    for prompt in ("rename this column", "is it Grafana?", "add it to the ledger rows"):
        assert len(shelf.relevant(prompt)) == 1, prompt


def test_the_threshold_setting_moves_the_gate(tmp_path):
    Shelf(tmp_path).fill([REFUNDS, TESTS])
    assert Shelf(tmp_path, threshold=5).relevant(QUESTION) == []
    weak = "draw a webhook diagram with purple arrows for the slides"
    assert (Shelf(tmp_path).relevant(weak), Shelf(tmp_path, threshold=0).relevant(weak)) == ([], [REFUNDS])


def test_the_limit_holds(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.fill(f"{REFUNDS} in region {number}" for number in range(9))
    assert len(shelf.relevant(QUESTION, limit=2)) == 2


def test_the_work_for_a_prompt_is_bounded():
    assert len(questions("".join(f"Where is quokka{number}? " for number in range(50_000)))) == 12
