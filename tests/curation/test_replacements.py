import re

import pytest

from memvault import Project
from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.memory.in_force import with_statuses
from memvault.text.clock import now
from tests.support.capturing import bodies


@pytest.mark.parametrize("new_scope", ["team", "private"])
@pytest.mark.parametrize("old_scope", ["team", "private", "global"])
def test_any_replacement_can_be_undone_so_that_both_stay(project, old_scope, new_scope):
    old = project.add("Nginx listens on port 80", scope=old_scope)
    new = project.add("Nginx listens on port 443", scope=new_scope, supersedes=[old.id])
    assert bodies(project) == [new.body]
    project.keep(old.id)
    assert {memory.id for memory in project.memories(EVERYTHING)} == {old.id, new.id}
    assert bodies(project) == [new.body, old.body]
    assert project.similar_pairs() == []
    assert old_scope == "team" or new_scope != "team" or old.id not in project.file_text(new.id)


def test_keep_reaches_the_start_of_a_chain_and_what_was_archived_or_expired(project):
    first = project.add("One")
    second = project.add("Two", supersedes=[first.id])
    project.add("Three", supersedes=[second.id])
    ended = [project.add("Four", status="archived"), project.add("Five", expires="2001-01-01")]
    project.keep(first.id, *(memory.id for memory in ended))
    assert bodies(project) == ["Five", "Four", "One", "Three"]


def test_an_expired_replacement_uncovers_the_lasting_value(project):
    old = project.add("The rate limit is 100 a minute")
    new = project.add("The rate limit is 500 a minute", supersedes=[old.id], expires="2999-01-01")
    assert bodies(project) == [new.body]
    project.update(new.id, expires="2001-01-01")
    assert bodies(project) == [old.body]
    assert [memory.status for memory in with_statuses(map(project.get, (old.id, new.id)), "2000")] == [
        "superseded",
        "active",
    ]
    project.forget(new.id)
    assert bodies(project) == [old.body]


@pytest.mark.parametrize("named_later", [False, True])
def test_a_team_memory_shows_nothing_of_the_private_one_that_it_replaces(project, named_later):
    shared = project.add("Deploys are by hand")
    mine = project.add("Deploys use my script", scope="private", paths=["hr/**"], tags=["mine"], supersedes=[shared.id])
    new = project.add("CI deploys", scope="team", supersedes=[] if named_later else [mine.id])
    if named_later:
        project.replace(mine.id, by=new.id)
    assert bodies(project) == ["CI deploys"]
    assert project.get(new.id).supersedes == (shared.id,)
    history = project.store.vault("team").git.run("log", "-p")
    assert not any(private in history for private in (mine.id, "hr/**", "mine]"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text + b"<private>the contract</private>\n",
        lambda text: text + b"caf\xe9\n",
        lambda text: text + b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
        lambda text: text.replace(b"type: fact", b"broken line").replace(b"\n", b"\r\n"),
    ],
)
def test_a_replacement_that_is_skipped_still_hides_the_old_memory(project, store, damage):
    old = project.add("Refunds go through the legacy gateway")
    file = store.paths["team"] / project.add("Refunds go through Acme", supersedes=[old.id]).path
    file.write_bytes(damage(file.read_bytes()))
    assert bodies(project) == []
    assert [problem.kind for problem in project.problems()] == ["unreadable"]
    file.unlink()
    assert bodies(project) == [old.body]


def test_a_privacy_term_does_not_bring_the_old_memory_back(project, cli):
    project.add("Refunds go through Acme", supersedes=[project.add("Refunds go through the legacy gateway").id])
    cli("config", "privacy.terms", "Acme")
    assert Project.open().memories() == []


def test_a_date_to_come_does_not_outrank_what_is_said_now(project, store):
    (store.paths["team"] / "memories/x.md").write_text("---\ncreated: 2999-01-01\n---\nThe API uses port 8080\n")
    assert project.memories()[0].created <= now()
    saved = project.remember("The API port moved from 8080 to 9090", created=now(), by_agent=True)
    assert bodies(project) == [saved.memory.body]


@pytest.mark.parametrize(
    ("act", "expected"),
    [
        (lambda project, id: project.update(id, body="Stripe"), ["Stripe"]),
        (lambda project, id: project.add("Stripe", supersedes=[id]), ["Stripe"]),
        (lambda project, id: project.update(id, status="archived"), []),
        (lambda project, id: project.forget(id), []),
    ],
)
def test_an_agents_tags_do_not_freeze_a_team_memory(project, act, expected):
    shared = project.add("The legacy gateway")
    project.update(shared.id, tags=["billing"], by_agent=True)
    assert [memory.tags for memory in project.memories()] == [("billing",)]
    act(project, shared.id)
    assert bodies(project) == expected


def test_an_agents_own_text_outlasts_the_teams_edit(project):
    shared = project.add("The legacy gateway")
    copy = project.update(shared.id, tags=["billing"], by_agent=True)
    project.update(copy.id, body="Adyen", by_agent=True)
    project.update(shared.id, pinned=True)
    assert bodies(project) == ["Adyen"]


def test_an_agent_names_what_a_team_memory_replaces(project):
    old, new = project.add("Old"), project.add("New")
    project.update(new.id, supersedes=[old.id], tags=["a"], by_agent=True)
    assert (bodies(project), project.get(new.id).supersedes) == (["New"], ())


def test_what_is_said_in_one_package_replaces_nothing_in_another(project, checkout):
    for package in ("api", "web"):
        (checkout / package).mkdir()
        (checkout / package / "package.json").write_text("{}")
    api, web = Project.open(checkout / "api"), Project.open(checkout / "web")
    old = web.add("The dev server uses port 3000")
    assert old.source == {"package": "web"}
    assert api.remember("The dev server uses port 4000", supersedes=[old.id], by_agent=True).replaced == ()
    assert api.remember("The dev server port moved from 3000 to 5000").replaced == ()
    assert web.remember("The dev server port moved from 3000 to 6000").replaced == (
        project.get(old.id)._replace(status="active"),
    )


def test_only_a_person_sets_stop(project):
    rule = {"commands": ["git push --force"], "stop": True}
    with pytest.raises(InvalidInputError, match="only a person"):
        project.add("Never force", by_agent=True, **rule)
    with pytest.raises(InvalidInputError, match="needs a command"):
        project.add("Never force", stop=True)
    shared, mine = project.add("Never force", **rule), project.add("No forcing", scope="private", **rule)
    assert project.add("No forcing", by_agent=True, commands=["git"]).commands == ("git push --force",)
    with pytest.raises(InvalidInputError, match="only a person"):
        project.update(project.update(mine.id, stop=False).id, stop=True, by_agent=True)
    typed = project.add("Never force anything", supersedes=[shared.id])
    assert typed.stop
    typed = project.update(typed.id, tags=["git"], by_agent=True)
    assert typed.stop  # an agent's tag doesn't lift it
    project.add("Force now", supersedes=[typed.id], by_agent=True)
    assert project.get(typed.id).status == "active"


@pytest.mark.parametrize("scope", ["team", "private", "global"])
def test_an_agent_lifts_no_stop(project, scope):
    rule = project.add("Use rebase", scope=scope, commands=["git merge"], stop=True)
    other = project.add("Merges are fine", by_agent=True)
    changes = [{"body": "x"}, {"title": "x"}, {"commands": ["git"]}, {"status": "archived"}, {"expires": "2001-01-01"}]
    for id, keys in [*((rule.id, keys) for keys in changes), (other.id, {"supersedes": [rule.id]})]:
        with pytest.raises(InvalidInputError, match="only a person"):
            project.update(id, by_agent=True, **keys)
    with pytest.raises(InvalidInputError, match="only a person"):
        project.forget(rule.id, by_agent=True)
    for text, named in [("Anything goes", [rule.id]), ("Use merge instead of rebase", [])]:
        saved = project.remember(text, supersedes=named, by_agent=True)
        assert (saved.replaced, saved.similar[0].id) == ((), rule.id)
    assert project.get(rule.id) == rule


def test_sharing_in_bulk_lifts_no_stop(project):
    rule = project.add("Never force", commands=["git push --force"])
    project.update(rule.id, body="Never force to main", by_agent=True)
    project.update(rule.id, stop=True)
    chosen, _, (held,) = project.team.select(EVERYTHING)
    assert not chosen
    assert "would lift the `stop`" in held.concerns[-1]


@pytest.mark.parametrize(("option", "value"), [("--expires", "today"), ("--path", "api/**")])
def test_a_repeat_narrows_nothing(project, cli, option, value):
    rule = project.add("Deploys are frozen")
    assert f"memvault edit {rule.id} {option}" in cli("add", rule.body, option, value).err
    assert project.memories() == [rule]


@pytest.fixture
def flagged(project, store):
    """A committed replacement that the scanner objects to, as after its rules grew stricter."""
    old = project.add("The wifi is open")
    text = f"---\nid: mwifi00000\nsupersedes: [{old.id}]\n---\nThe wifi password is sunshine.\n"
    (store.paths["team"] / "memories/wifi.md").write_text(text)
    store.vault("team").commit(["memories/wifi.md"], "Add", "hand")
    assert bodies(project) == []
    return "mwifi00000"


def test_a_skipped_memory_is_back_once_it_is_allowed(project, cli, flagged):
    (problem,) = project.problems()
    assert "sunshine" not in problem.message
    cli("scan", "--allow", re.search(r"--allow (\w+)", problem.message)[1])
    assert bodies(project) == ["The wifi password is sunshine."]


def test_a_skipped_memory_can_be_edited(project, flagged):
    project.update(flagged, body="Ask for the wifi key")
    assert bodies(project) == ["Ask for the wifi key"]


def test_a_skipped_memory_can_be_rewritten(project, flagged):
    old = project.file_text(flagged)
    project.rewrite(flagged, old, old.replace("password is sunshine", "is closed"))
    assert bodies(project) == ["The wifi is closed."]


def test_a_skipped_memory_can_be_forgotten(project, cli, flagged):
    assert "sunshine" not in cli("forget", flagged).out
    assert (project.problems(), bodies(project)) == ([], [])


def test_a_body_is_masked_when_its_title_says_what_it_is(project):
    password = "Tq8vLm2x" + "#TgK"
    assert password not in project.add(password, title="DB password", redact=True).body
