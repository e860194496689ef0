from pathlib import Path

import pytest

from memvault.errors import InvalidInputError


def test_where_new_memories_go(project):
    assert project.add("A fact").scope == "team"
    assert project.add("Short answers", type="preference").scope == "private"
    assert project.add("Learned it", by_agent=True).scope == "private"


def test_a_replacement_does_not_leak_a_private_memory(project):
    old = project.add("My own plan", type="decision", scope="private")
    new = project.add("Something better", supersedes=[old.id])
    assert (new.scope, new.type) == ("private", "decision")


def test_a_title_that_was_never_chosen_follows_the_text(project):
    assert project.update(project.add("Port is 80").id, body="Port is 81").title == "Port is 81"
    assert project.update(project.add("Runs nightly", title="Cron").id, body="Runs weekly").title == "Cron"


@pytest.mark.parametrize(
    "act",
    [
        lambda project, id: project.update(id, body="Changed", by_agent=True),
        lambda project, id: project.update(id, status="done", by_agent=True),
        lambda project, id: project.forget(id, by_agent=True),
    ],
)
def test_an_agent_never_changes_the_team_vault(project, store, act):
    memory = project.add("The team's", type="todo")
    head = store.vault("team").git.run("rev-parse", "HEAD")
    act(project, memory.id)
    assert store.vault("team").git.run("rev-parse", "HEAD") == head
    assert project.get(memory.id).status == "superseded"
    assert len(project.team.unreviewed()) == 1


def test_forgetting_a_replacement_archives_or_names_what_it_hid(project):
    own, others = project.add("Mine before", scope="private"), project.add("Theirs earlier")
    result = project.forget(project.add("Correction", scope="private", supersedes=[own.id, others.id]).id)
    assert [memory.id for memory in result.archived] == [own.id]
    assert [memory.id for memory in result.returned] == [others.id]
    assert [memory.id for memory in project.memories()] == [others.id]


def test_a_rewrite_never_overwrites_a_newer_edit(project):
    memory = project.add("Original")
    old = project.file_text(memory.id)
    Path(memory.file).write_text(old + "Added meanwhile.\n")
    with pytest.raises(InvalidInputError, match="changed while"):
        project.rewrite(memory.id, old, old + "Mine.\n")
    assert "meanwhile" in project.get(memory.id).body


def test_a_title_that_was_never_chosen_follows_an_edit_of_the_file(project):
    memory = project.add("Ask Mariana about refunds")
    old = project.file_text(memory.id)
    assert (
        project.rewrite(memory.id, old, old.replace("\nAsk Mariana", "\nAsk billing")).title
        == "Ask billing about refunds"
    )
