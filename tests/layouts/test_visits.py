"""A conversation that is launched in a folder of several checkouts."""

import pytest

from memvault import Project
from memvault.system.visits import Visits, for_conversation, for_server


@pytest.fixture
def code(person):
    for name in ("api", "web"):
        Project.init(person.make_checkout(name))
    return person.folder / "code"


def at(person, code, file="", conversation="one", cwd=""):
    record = for_conversation(person.home, code, code / cwd, conversation, file)[0]
    return record and record.name


def test_it_is_in_the_checkout_that_it_touched_last(person, code):
    files = ["", "api/README.md", "", "notes.txt", str(code / "web" / "new" / "page.js"), ""]
    assert [at(person, code, file) for file in files] == [None, "api", "api", "api", "web", "web"]
    assert at(person, code, conversation="two") is None
    assert at(person, code, conversation="two", cwd="api") == "api"
    assert [record.name for record, _ in Visits.find(person.home, "one").places(person.home)] == ["api", "web"]


def test_one_that_was_launched_in_a_project_or_beside_it_does_not_move(person, code):
    assert at(person, code / "api", str(code / "web" / "README.md")) == "api"
    (elsewhere := person.folder / "elsewhere").mkdir()
    assert at(person, elsewhere, str(code / "web" / "README.md")) is None
    assert not (person.home / "visits").exists()


def test_a_server_follows_the_conversation_of_its_own_client(person, code):
    for conversation, client, file in (("one", "11", "api/README.md"), ("two", "22", "web/README.md")):
        Visits.of(person.home, code, conversation).start(client)
        at(person, code, file, conversation)
    assert [for_server(person.home, code, [1, client])[0].name for client in (11, 22)] == ["api", "web"]
    assert for_server(person.home, code, [33])[0] is None
    Visits.of(person.home, code, "cleared").start("11")
    assert for_server(person.home, code, [11])[0] is None


def test_an_exchange_is_about_the_checkout_that_it_touched_most(person, code):
    visits = Visits.of(person.home, code, "one")
    visits.add(time="10", client="")
    for time, name in (("21", "api"), ("22", "api"), ("23", "web"), ("41", "api")):
        visits.add(time=time, project=name, folder=str(code / name))
    spans = [("01", "02"), ("11", "12"), ("20", "24"), ("30", "31"), ("40", "42")]
    assert [visits.project_during(*span) for span in spans] == [None, "api", "api", "web", "api"]
