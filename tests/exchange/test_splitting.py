import random
import re

import pytest

from memvault.exchange.splitting import split_instructions

GUIDE = """# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.

@docs/style.md

## Commands

- `make test` - run the tests
- `make lint` - check style

## Never

- Commit generated files to main
- Call the payment API from a test
  - not even in sandbox mode

## Backend

### Releasing

Follow these steps:

1. Tag the commit
2. Push the tag

### Money

Prices are integer cents.

That is because the payment API takes only cents.

Reset the database with this.

```sh
# not a heading
make db
```

## 踩坑

- 测试前必须先启动本地 Redis
- 时间一律使用 UTC 存储

## Plan

- [ ] Move to Postgres
- [x] Drop Python 3.9
"""


def test_a_guide_is_split_into_statements_that_stand_alone():
    assert [(draft.type, draft.status, draft.text) for draft in split_instructions(GUIDE, personal=False)] == [
        ("fact", "active", "Commands\n- `make test` - run the tests\n- `make lint` - check style"),
        ("decision", "active", "Never: Commit generated files to main"),
        ("decision", "active", "Never: Call the payment API from a test\n- not even in sandbox mode"),
        ("fact", "active", "Backend / Releasing: Follow these steps:\n\n1. Tag the commit\n2. Push the tag"),
        (
            "decision",
            "active",
            "Backend / Money: Prices are integer cents.\n\nThat is because the payment API takes only cents.",
        ),
        (
            "fact",
            "active",
            "Backend / Money: Reset the database with this.\n\n```sh\n# not a heading\nmake db\n```",
        ),
        ("gotcha", "active", "踩坑: 测试前必须先启动本地 Redis"),
        ("gotcha", "active", "踩坑: 时间一律使用 UTC 存储"),
        ("todo", "active", "Plan: Move to Postgres"),
        ("todo", "done", "Plan: Drop Python 3.9"),
    ]


def test_a_long_list_repeats_the_sentence_that_introduces_it():
    bullets = [f"touch the ledger tables of service number {number} by hand" for number in range(12)]
    drafts = split_instructions("Do not:\n" + "".join(f"- {bullet}\n" for bullet in bullets), personal=True)
    assert [(draft.type, draft.body) for draft in drafts] == [("preference", f"Do not: {bullet}") for bullet in bullets]


def test_rules_written_as_headings_are_kept():
    drafts = split_instructions("# Always answer in Chinese\n# Never push to main\n# Empty\n", personal=True)
    assert [draft.body for draft in drafts] == ["Always answer in Chinese", "Never push to main"]


def test_no_word_outside_a_heading_is_lost():
    rng = random.Random(3)
    shapes = ["{} is so.", "Note {}:", "- {} is a rule of ours", "- `{}`", "1. {}", "```\n{}\n```", "> {}", "  - {}"]
    shapes += ["| {} |\n|-|\n| x |", "**{}**", "- [ ] {}", "    {}", "It {}"]
    for _ in range(300):
        parts = [rng.choice([*shapes, "## Topic"]).format(f"w{number}w") for number in range(rng.randrange(1, 12))]
        text = "".join(part + rng.choice(["\n", "\n\n"]) for part in parts)
        kept = " ".join(draft.text for draft in split_instructions(text, personal=False))
        assert set(re.findall(r"w\d+w", kept)) == set(re.findall(r"w\d+w", text)), text


def test_a_numbered_outline_is_split_by_topic_and_a_long_topic_by_rule():
    rules = [f"Every handler of kind {number} gets a test of its own" for number in range(12)]
    text = "1. Tools\n   - ruff\n   - mypy\n\n2. **Testing**\n" + "".join(f"   - {rule}\n" for rule in rules)
    expected = ["Tools\n- ruff\n- mypy", *(f"Testing: {rule}" for rule in rules)]
    assert [draft.body for draft in split_instructions(text, personal=False)] == expected


@pytest.mark.parametrize("text", ["See @docs/style.md for more.", "Read @a.md and @b.md", "详见 @docs/style.md。"])
def test_a_sentence_that_only_points_to_imports_is_no_memory(text):
    assert split_instructions(text, personal=False) == []


SHORT = "- Force-push to the main branch\n- Commit the .env file to the repository\n"
LONG = SHORT + "".join(f"- Edit the tables of service number {number} by hand\n" for number in range(30))


@pytest.mark.parametrize("bullets", [SHORT, LONG], ids=["short", "long"])
@pytest.mark.parametrize(
    "shape",
    [
        "# Things that are taboo\n\n## Git\n\n{}",
        "# Shop\n## Taboo\n### Backend\n#### Database\n{}",
        "## Deploys\n\nThe following are taboo.\n\n{}",
        "## Deploys\n\nIt is taboo to\n{}",
        "## Deploys\n\nAll of these are taboo.\n\n### Git\n\n{0}\n### More\n\n{0}",
        "All of these are taboo.\n\n# Git\n\n{}",
        "These are taboo:\n\n**Git**\n{0}\n**More**\n{0}",
        "The following are taboo.\n\nIn git:\n\n{0}\nElsewhere:\n\n{0}",
        "**Taboo**\n\n**Git**\n\n{}",
        "## Git\n\n{}\nDoing any of that is taboo.",
        "## Git\n\n{}\nAll of the above is taboo.\n\nWe use GitLab.",
        "## Git\n\n> Taboo!\n\n{}",
        "<taboo>\n{}</taboo>\n\nWe use GitLab.",
        "<taboo>\n\n# Git\n\n{}\n</taboo>",
        "Habits\n- Write small commits with clear subjects\nTaboo\n{}",
        "- Taboo:\n{}",
        "1. Taboo\n\n{}",
        "## 规范\n\n以下行为是 taboo。\n\n### 版本\n\n{}",
    ],
)
def test_no_piece_loses_the_words_that_forbid_it(shape, bullets):
    drafts = split_instructions(shape.format(bullets), personal=False)
    forbidding = [draft for draft in drafts if "Force-push" in draft.text or "by hand" in draft.text]
    assert forbidding
    assert [draft.text for draft in forbidding if "taboo" not in draft.text.lower()] == []


@pytest.mark.parametrize("shape", ["**Taboo**\n{}\n**Do**\n{}", "<taboo>\n{}</taboo>\n{}", "## Taboo\n{}\n## Do\n{}"])
def test_what_forbids_one_list_does_not_reach_the_next(shape):
    last = split_instructions(shape.format(LONG, "- Run the linter before each push"), personal=False)[-1]
    assert last.text.removeprefix("Do: ") == "Run the linter before each push"


def test_a_long_context_leaves_the_rule_in_the_title():
    heading = "Things that nobody may do. Not on any branch, and not on any of the machines that we run"
    titles = [draft.title for draft in split_instructions(f"# {heading}\n{SHORT}", personal=False)]
    assert titles == [f"{heading}: {line[2:]}" for line in SHORT.splitlines()]


def test_a_standing_checklist_is_one_rule():
    boxes = "- [ ] The linter passes\n- [ ] The branch name holds the ticket id"
    [rule] = split_instructions(f"## Before every pull request\n\n{boxes}", personal=False)
    assert (rule.type, rule.title, rule.body) == ("decision", "Before every pull request", boxes)
    assert [draft.type for draft in split_instructions(f"## TODO\n\n{boxes}", personal=False)] == ["todo", "todo"]


def test_an_exception_stays_with_its_rule():
    text = "- Name every field in camel case\n- Exception: those of the config file\n- Give every list a cursor"
    assert [draft.body for draft in split_instructions(text, personal=False)] == [
        "Name every field in camel case\n\nException: those of the config file",
        "Give every list a cursor",
    ]
