"""Merging the text of one memory."""

import random

import pytest
import yaml

from memvault.memory import codec
from memvault.team.merge.memories import mend, merge_memory, merge_texts
from memvault.team.merge.paragraphs import merge_bodies

PATH = "memories/decision/money-m000000001.md"
BASE = """---
id: m000000001
type: decision
# agreed in the billing review
title: Store money as cents
tags: [billing, api]
ticket: ENG-12
---
Prices are integer cents.

Refunds round down.
"""


def edited(**keys):
    return codec.revise(BASE, **keys)


def merged(published, local, base=BASE):
    return [codec.parse(text, path) for path, text in merge_memory(base, published, local, PATH, "team").items()]


@pytest.mark.parametrize(
    ("base", "published", "local", "expected"),
    [
        ("a\n\nb", "A\n\nb", "a\n\nB", "A\n\nB"),
        ("a", "a\n\nb", "a\n\nc", "a\n\nb\n\nc"),
        ("a", "A", "a\n\nc", "A\n\nc"),
        ("a\n\nb", "b", "a\n\nB", "B"),
        ("a\n\nb", "A\n\nB", "a\n\nB", "A\n\nB"),
        ("a", "a\n\nb", "b\n\na", "b\n\na"),
        ("a", "A\n\nb", "a\n\nb", "A\n\nb"),
        ("Do:\n- a\n- b", "Do:\n- A\n- b\n- c", "Do:\n- a\n- B\n- d", "Do:\n- A\n- B\n- d\n- c"),
        ("| a |\n| b |", "| A |\n| b |", "| a |\n| B |", "| A |\n| B |"),
        ("# T\na", "# U\na", "# T\nb", "# U\nb"),
        ("one two\nthree", "one\ntwo three", "one 2\nthree", "one 2\nthree"),
        (
            "金额用分。\n\n退款向下取整。",
            "金额用厘。\n\n退款向下取整。",
            "金额用分。\n\n退款四舍五入。",
            "金额用厘。\n\n退款四舍五入。",
        ),
    ],
)
def test_different_paragraphs_merge(base, published, local, expected):
    assert merge_bodies(base, published, local) == (expected, expected)


@pytest.mark.parametrize(
    ("base", "published", "local"),
    [
        ("use npm", "use pnpm", "use yarn"),
        ("a\n\nb", "a", "a\n\nB"),
        ("use npm\nfor builds", "use pnpm\nfor builds", "use npm\nfor tests"),
        ("```\na\n\nb\n```", "```\nA\n\nb\n```", "```\na\n\nB\n```"),
    ],
)
def test_one_paragraph_changed_both_ways_is_a_disagreement(base, published, local):
    assert merge_bodies(base, published, local) == (published, local)


def test_deleting_a_paragraph_that_the_other_side_rewrote_beside_a_deletion_is_a_disagreement():
    first, second = merge_bodies("first point\n\nrefunds round down", "refunds round up", "first point")
    assert (first, second) == ("refunds round up", "")


def test_random_edits_lose_nothing_and_merging_again_adds_nothing():
    rng = random.Random(4)
    for _ in range(1500):
        base = [f"paragraph {letter * 6}" for letter in "abcdef"[: rng.randint(1, 6)]]
        sides = []
        for name in ("left", "right"):
            side = []
            for place, paragraph in enumerate(base):
                side += rng.choices([[paragraph], [], [f"{paragraph} {name}"]], [6, 1, 2])[0]
                side += [f"{name} adds {place}"] * (rng.random() < 0.2)
            sides.append(side)
        old, left, right = ("\n\n".join(parts) for parts in (base, *sides))
        first, second = merge_bodies(old, left, right)
        for side, result in zip(sides, (first, second), strict=True):
            paragraphs = result.split("\n\n")
            assert set(side) - set(base) <= set(paragraphs)
            assert not (set(base) - set(side)) & set(paragraphs)
            assert len(paragraphs) == len(set(paragraphs))
        if first == second:
            assert sorted(merge_bodies(old, left, first)[1].split("\n\n")) == sorted(first.split("\n\n"))
        touched = [set(base) - set(side) for side in sides]
        assert first == second or touched[0] & touched[1]


def test_fields_and_tags_merge_and_typing_survives():
    published = edited(tags=["billing", "money"], updated="2027-01-02T00:00:00Z", priority=2)
    local = edited(tags=["billing", "api", "db"], title="Keep cents", updated="2027-01-03T00:00:00Z")
    local = local.replace("ticket: ENG-12", "ticket: ENG-12\n# ask finance\nOwner:   Lee")
    (text,) = merge_memory(BASE, published, local, PATH, "team").values()
    memory = codec.parse(text)
    assert (memory.title, memory.tags, memory.priority) == ("Keep cents", ("billing", "money", "db"), 2)
    assert memory.updated == "2027-01-03T00:00:00Z"
    assert "# agreed in the billing review\ntitle:" in text
    assert "ticket: ENG-12\n# ask finance\nOwner:   Lee\n" in text


def test_a_comment_inside_a_merged_list_survives():
    local = BASE.replace("[billing, api]", "[billing, api, db]  # db since March")
    first, second = merge_texts(BASE, edited(tags=["billing"]), local, PATH, "team")
    assert first == second
    assert "# db since March\ntags: [billing, db]" in first


def test_a_key_added_at_both_ends_is_written_once():
    published = BASE.replace("type:", "keywords: [price]\ntype:")
    local = BASE.replace("ENG-12\n", "ENG-12\nkeywords:\n  - 金额\n")
    text, _ = merge_texts(BASE, published, local, PATH, "team")
    assert text.count("keywords") == 1
    assert yaml.safe_load(text.split("---")[1])["keywords"] == ["price", "金额"]


def test_saving_with_a_bom_and_crlf_is_no_change():
    (memory,) = merged(edited(body="Cents."), "\ufeff" + edited(pinned=True).replace("\n", "\r\n"))
    assert (memory.body, memory.pinned) == ("Cents.", True)


def test_a_disagreement_keeps_both_sides_with_the_changes_they_agree_on():
    published = edited(body="Prices are Decimal.\n\nRefunds round up.")
    local = edited(body="Prices are floats.\n\nRefunds round down.", tags=["billing"])
    first, second = merged(published, local)
    assert (first.id, first.disputes, second.disputes) == ("m000000001", (), ("m000000001",))
    assert first.body == "Prices are Decimal.\n\nRefunds round up."
    assert second.body == "Prices are floats.\n\nRefunds round up."
    assert first.tags == second.tags == ("billing",)
    assert merged(edited(body="Prices are strings."), local)[1].id == second.id != first.id


@pytest.mark.parametrize("key", ["title", "ticket"])
def test_one_key_changed_both_ways_is_a_disagreement(key):
    assert len(merged(edited(**{key: "One"}), edited(**{key: "Other"}))) == 2


def test_an_edit_against_a_delete_keeps_the_edit_and_a_note():
    kept, note = merged(None, edited(body="Cents."))
    assert (kept.body, note.disputes, note.status) == ("Cents.", (kept.id,), "archived")
    assert merged(edited(body="Cents."), None) == [kept, note]


@pytest.mark.parametrize("keys", [{"updated": "2027-02-01"}, {"status": "archived"}])
def test_a_delete_wins_over_a_change_that_says_nothing(keys):
    assert merged(None, edited(**keys)) == []


def test_two_memories_given_one_file_name_are_both_kept_undisputed():
    first, second = merged(BASE, edited(id="m000000002", body="Other."), base=None)
    assert (first.id, second.id, second.disputes) == ("m000000001", "m000000002", ())


def test_a_bare_file_stays_bare():
    assert merge_memory("a\n\nb\n", "A\n\nb\n", "a\n\nB\n", PATH, "team") == {PATH: "A\n\nB\n"}


def test_committed_markers_become_two_valid_files():
    marked = "<<<<<<< HEAD\nUp.\n||||||| base\nDown.\n=======\nEven.\n>>>>>>> theirs"
    texts = mend(BASE.replace("Refunds round down.", marked), PATH, "team")
    assert [codec.parse(text).body.split()[-1] for text in texts.values()] == ["Even.", "Up."]


def test_keys_that_git_repeated_are_merged():
    (text,) = mend(BASE.replace("ENG-12\n", "ENG-12\ntags: [db]\n"), PATH, "team").values()
    assert codec.parse(text).tags == ("billing", "api", "db")
    assert mend(BASE, PATH, "team") == {PATH: BASE}


def test_three_backticks_inside_a_line_open_no_code():
    base = "Wrap examples in ``` so that they render.\n\nStaging is on port 5433.\n\nDeploys happen on Friday."
    both = base.replace("5433", "5434").replace("Friday", "Monday")
    assert merge_bodies(base, base.replace("5433", "5434"), base.replace("Friday", "Monday")) == (both, both)
    base = "Use ``` so.\n\n```python\nx\n\nfor row in rows:\n    save(row)\n    db.commit()\n\nend()\n```"
    renamed, dedented = base.replace("save", "store"), base.replace("    db.commit", "db.commit")
    assert merge_bodies(base, renamed, dedented) == (renamed, dedented)
