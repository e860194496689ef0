"""Disagreements: kept, marked, listed and settled."""

import json

import pytest


@pytest.fixture
def dispute(ann, bo):
    for mate, way in ((ann, "up"), (bo, "to even")):
        mate.replace(ann.memory, "down", way)
        mate.sync()
    ann.sync()
    (conflict,) = ann.team.conflicts()
    return conflict


def test_both_sides_are_recalled_as_disputed_until_one_is_chosen(ann, bo, dispute):
    (listed,) = json.loads(bo.cli("conflicts", "--json").out)
    assert (listed["ids"], listed["kind"]) == (dispute.ids, "text")
    assert "round to even" in bo.cli("conflicts").out
    assert [memory.disputed for memory in bo.project.memories()] == [True, True]
    bo.cli("resolve", dispute.ids[1])
    bo.sync()
    ann.sync()
    (memory,) = ann.project.memories()
    assert (memory.id, memory.disputed, memory.extra) == (ann.memory.id, False, {})
    assert memory.body.endswith("to even.")
    assert ann.team.conflicts() == []


def test_keeping_both_or_writing_a_new_text(ann, bo, dispute):
    ann.team.resolve(ann.memory.id, both=True)
    assert [(memory.disputed, memory.extra) for memory in ann.project.memories()] == [(False, {})] * 2
    bo.team.resolve(ann.memory.id, text="Ask finance.")
    assert bo.bodies() == ["Ask finance."]


def test_opposite_resolutions_are_a_disagreement_again(ann, bo, dispute):
    for mate, side in zip((ann, bo), dispute.ids, strict=True):
        mate.team.resolve(side)
        mate.sync()
    (conflict,) = bo.team.conflicts()
    assert [side.body for side in conflict.sides] == [side.body for side in dispute.sides]


@pytest.mark.parametrize(("side", "bodies"), [(0, ["Cents."]), (1, [])])
def test_an_edit_against_a_delete(ann, bo, side, bodies):
    ann.project.forget(ann.memory.id)
    ann.sync()
    bo.project.update(ann.memory.id, body="Cents.")
    bo.sync()
    (conflict,) = bo.team.conflicts()
    assert conflict.kind == "deletion"
    assert [(memory.body, memory.disputed) for memory in bo.project.memories()] == [("Cents.", True)]
    bo.team.resolve(conflict.ids[side])
    assert (bo.bodies(), bo.team.conflicts()) == (bodies, [])


@pytest.mark.parametrize("both", [False, True])
def test_two_replacements_of_one_decision(ann, bo, both):
    for mate, text in ((ann, "Prices are Decimal."), (bo, "Money is a string.")):
        newest = mate.project.add(text, supersedes=[ann.memory.id], author="One person")
        mate.sync()
    assert [conflict.kind for conflict in bo.team.conflicts()] == ["replacement"]
    assert [memory.disputed for memory in bo.project.memories()] == [True, True]
    bo.team.resolve(newest.id, both=both)
    bo.sync()
    ann.sync()
    assert ann.team.conflicts() == []
    assert ann.bodies() == ["Money is a string.", *["Prices are Decimal."] * both]


def test_one_person_may_split_a_decision_in_two(ann):
    for text in ("Prices are cents.", "Refunds go to the same card."):
        ann.project.add(text, supersedes=[ann.memory.id])
    ann.sync()
    assert ann.team.conflicts() == []


def test_a_file_that_is_no_memory_keeps_both_sides_too(ann, bo):
    for mate in (ann, bo):
        (mate.vault / "README.md").write_text(f"# Notes for {mate.vault}\n")
        mate.sync()
    (conflict,) = bo.team.conflicts()
    assert (bo.vault / "README.md").read_text() == (ann.vault / "README.md").read_text()
    bo.team.resolve(conflict.paths[1])
    assert (bo.vault / "README.md").read_text() == f"# Notes for {bo.vault}\n"
    assert bo.team.conflicts() == []


@pytest.mark.parametrize("second", ["edits", "forgets", "edits what was forgotten"])
def test_each_side_is_under_its_author_and_a_merge_is_no_edit(ann, bo, mate, remote, second):
    cy, id = mate("Cy"), ann.memory.id
    cy.team.join(str(remote))
    bo.project.forget(id) if "forgotten" in second else bo.project.update(id, body="Refunds round up.")
    bo.sync()
    cy.project.forget(id) if second == "forgets" else cy.project.update(id, body="Refunds round to even.")
    for clone, pushes in ((cy, False), (cy, True), (ann, True)):
        clone.team.sync(pushes)
        (conflict,) = clone.team.conflicts()
        authors = [author for _, author, _ in clone.team.describe_sides(conflict)]
        assert authors == (["Cy", "Bo"] if "forgotten" in second else ["Bo", "Cy"])
    editors = [event.author for event in ann.project.history.log(id)]
    assert editors == ["Cy"] * ("forgotten" in second) + ["Bo", "Ann"]
