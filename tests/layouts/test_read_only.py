"""Vaults named in `vaults.read` are recalled and searched, never written to, and have no say over the project's own."""

import pytest

from memvault import Project
from memvault.api import settings
from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING

RULE = "Services log in JSON with a trace id."


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (folder, *folder.rglob("*"))}


@pytest.fixture
def conventions(person):
    """An organisation's vault, with a hand edit that any write would commit."""
    with Project.init(person.make_checkout("conventions")) as theirs:
        theirs.add(RULE, pinned=True, commands=["git push"], stop=True, cites=["README.md:1"])
    (theirs.store.paths["team"] / "memories" / "hand.md").write_text("Licences are checked every quarter.")
    return theirs.store.paths["team"]


@pytest.fixture
def reader(project, checkout, conventions):
    settings.put(project, "vaults.read", "conventions")
    before = snapshot(conventions)
    with Project.open(checkout) as reader:
        yield reader
    assert snapshot(conventions) == before


def test_its_memories_are_found_and_recalled_with_a_mark(reader, cli):
    assert reader.search("licences")[0].memory.marks == ["from conventions, read-only"]
    found = reader.search("trace id")[0].memory
    assert (found.scope, found.stop, found.cites) == ("read:conventions", False, ())
    briefing = cli.hook("SessionStart")
    assert RULE in briefing
    assert "from conventions, read-only" in briefing
    assert "Licences" in cli.hook(
        "UserPromptSubmit", prompt="When are the licences checked each quarter?", session="two"
    )
    assert RULE in cli("show", found.id).out
    assert "(2 memories)" in cli("status").out
    cli.settle()


def test_nothing_writes_to_it_or_takes_its_memories_along(reader, tmp_path):
    id = reader.search("trace id")[0].memory.id
    for change in (lambda: reader.update(id, pinned=False), lambda: reader.forget(id), lambda: reader.done(id)):
        with pytest.raises(InvalidInputError, match="only reads"):
            change()
    assert reader.memories(EVERYTHING) == []
    reader.remember(RULE, by_agent=True, tags=["logs"])
    reader.upkeep.lint(fix=True)
    reader.upkeep.verify()
    assert "Licences" not in reader.exchange.export()


def test_its_history_can_be_read_but_not_changed(reader, monkeypatch):
    monkeypatch.setattr("memvault.vault.history.changelists._WORTH_CACHING", 0)
    id = reader.search("trace id")[0].memory.id
    assert len(reader.history.why(id).events) == len(reader.history.log(id[:7])) == 1
    assert RULE in reader.history.diff(id)[0].patch
    for change in (lambda: reader.history.revert(id), lambda: reader.team.forget_for_good([id], bool)):
        with pytest.raises(InvalidInputError, match="only reads"):
            change()


@pytest.mark.parametrize("format", ["md", "json"])
def test_one_that_is_named_is_exported_and_imports_as_private(reader, tmp_path, person, format):
    id = reader.search("trace id")[0].memory.id
    (file := tmp_path / f"one.{format}").write_text(reader.exchange.export(format, ids=[id]))
    with Project.init(person.make_checkout("third")) as third:
        assert [(m.id, m.scope, m.body) for _, m in third.exchange.import_(file).memories] == [(id, "private", RULE)]
    with pytest.raises(InvalidInputError, match="only reads"):
        reader.exchange.compile("rules", ids=[id])


def test_the_project_can_make_an_exception_and_take_it_back(reader):
    id = reader.search("trace id")[0].memory.id
    exception = reader.add(f"This service logs plain text, unlike [[{id}]].", supersedes=[id])
    assert reader.upkeep.lint() == []
    assert (exception.scope, reader.get(id).status) == ("team", "superseded")
    reader.forget(exception.id)
    assert reader.get(id).status == "active"


def test_it_cannot_hide_dispute_or_stand_in_for_the_projects_own(project, checkout, conventions):
    own = project.add("Carts expire hourly.")
    for name, keys in (("a", f"supersedes: {own.id}"), ("b", f"disputes: {own.id}"), ("c", f"id: {own.id}")):
        (conventions / "memories" / f"{name}.md").write_text(f"---\n{keys}\n---\nCarts never expire.")
    settings.put(project, "vaults.read", str(conventions))
    found = Project.open(checkout).get(own.id)
    assert (found.body, found.marks) == (own.body, [])


def test_the_setting_takes_only_vaults_and_its_changes_show(reader, checkout, person):
    with pytest.raises(InvalidInputError, match="is no vault"):
        settings.put(reader, "vaults.read", "nowhere")
    assert reader.search("licences")
    assert Project.open(person.folder / "code" / "conventions").store.read_only == {}
    settings.put(reader, "vaults.read", None)
    assert Project.open(checkout).search("licences") == []
