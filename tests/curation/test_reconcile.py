from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.corrections import CORRECTIONS
from memvault.memory.record import Memory
from tests.support.capturing import bodies
from tests.support.people import imported_by


def test_a_repeat_only_refreshes_last_seen(project):
    first = project.add("store  money as integer cents")
    again = project.remember("Store money as integer cents.")
    assert (again.outcome, again.memory.id) == ("seen", first.id)
    assert project.store.usage.of(first.id).last_seen
    assert project.get(first.id).updated == ""


@pytest.mark.parametrize("text", ["Deploys go through staging first", "СЕРВЕР ВСЕГДА ОТКРЫТ", "先发布到预发环境"])
def test_the_same_text_is_a_repeat_unless_its_title_names_another_subject(text, project):
    first = project.add(text, title="Billing")
    assert project.add(text).id == project.add(text, title=text[:7]).id == first.id
    assert project.add(text, title="Search").id != first.id


def test_a_repeat_can_pin_and_tag(project):
    first = project.add("Never force-push to main", tags=["git"])
    again = project.add("Never force-push to main", tags=["safety"], pinned=True)
    assert (again.id, again.tags, again.pinned) == (first.id, ("git", "safety"), True)


def test_a_repeat_puts_off_an_expiry_and_never_starts_one(project):
    project.add("Renew it", by_agent=True, expires="2998-01-01")
    project.add("It lasts", by_agent=True)
    again = [project.add(text, by_agent=True, expires="2999-01-01") for text in ("Renew it", "It lasts")]
    assert [memory.expires for memory in again] == ["2999-01-01", ""]


def test_a_repeat_brings_its_commands_and_errors(project):
    first = project.add("Quote globs", by_agent=True, commands=["grep"])
    again = project.add("Quote globs.", by_agent=True, commands=["find"], errors=["no matches found"])
    assert (again.id, again.commands, again.errors) == (first.id, ("grep", "find"), ("no matches found",))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Nginx listens on port 80", "Nginx listens on port 443"),
        ("The contact service stores its data in Postgres", "The contract service stores its data in Postgres"),
        ("Delete merged branches with `git branch -d`", "Delete merged branches with `git branch -D`"),
        ("每次部署最多 2 个实例", "每次部署至少 2 个实例"),
        ("The mobile app uses Jest", "The web app moved from Jest to Vitest"),
    ],
)
def test_what_may_both_be_true_is_kept_and_pointed_out(first, second, project):
    old, saved = project.add(first), project.remember(second)
    assert (saved.outcome, [memory.id for memory in saved.similar]) == ("new", [old.id])
    assert bodies(project) == sorted([first, second])
    assert [{pair.older.id, pair.newer.id} for pair in project.similar_pairs()] == [{old.id, saved.memory.id}]
    assert project.similar_pairs([old]) == project.similar_pairs()


def test_a_stated_change_replaces_each_time_and_stays_pinned(project):
    first = project.add("The dev server uses port 8080", pinned=True)
    second = project.remember("The dev server port moved from 8080 to 9090")
    assert (second.outcome, second.replaced, second.memory.pinned) == ("corrected", (first,), True)
    third = project.add("The dev server port moved from 9090 to 8080", pinned=False)
    assert (third.supersedes, third.pinned) == ((second.memory.id, first.id), False)
    assert bodies(project) == [third.body]


def test_an_old_conversation_read_late_does_not_bring_the_old_value_back(project):
    project.add("The dev server port moved from 8080 to 9090")
    saved = project.remember("The dev server uses port 8080", created="2020-01-01")
    assert (saved.outcome, saved.memory.status) == ("outdated", "archived")


def test_an_uncertain_case_keeps_both_and_points_them_out(project, cli):
    first = project.add("service A uses port 8080")
    assert first.id in cli("add", "service B uses port 9090").err
    assert len(bodies(project)) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Billing"}, {"title": "Search"}),
        ({"tags": ["staging"]}, {"tags": ["production"]}),
        ({}, {"paths": ["web/**"]}),
        ({"source": {"package": "web"}}, {"source": {"package": "api"}}),
        ({}, {"source": {"package": "api"}}),
        ({"paths": ["billing/**"]}, {"paths": ["search/**"]}),
        ({"type": "todo"}, {"type": "todo"}),
        ({"scope": "team"}, {"scope": "global"}),
    ],
)
def test_another_subject_is_no_correction(first, second, project):
    project.add("Listen on port 8080", **first)
    project.add("The port moved from 8080 to 9090", **second)
    assert len(bodies(project)) == 2


def test_an_agent_repeats_and_corrects_the_team_without_changing_it(project):
    shared = project.add("Requests time out after 30 seconds")
    assert project.add(shared.body, by_agent=True, pinned=False).id == shared.id
    own = project.add("Requests time out after 60 seconds instead of 30", by_agent=True)
    assert (own.scope, own.supersedes) == ("private", (shared.id,))


def test_saying_a_private_memory_for_the_team_writes_it_there(project):
    project.add("Deploys need a ticket", scope="private")
    assert project.add("Deploys need a ticket").scope == "team"


def test_no_correction_is_swallowed_in_a_vault_full_of_them(project):
    with project.store.vault("team").change("Fill") as change:
        for old, _ in CORRECTIONS:
            change.add(Memory(body=old))
    for _, new in CORRECTIONS:
        saved = project.remember(new)
        assert saved.outcome == "corrected" or saved.similar, new


def test_eight_processes_adding_at_once_lose_hide_and_double_nothing(project, cli):
    def add(worker):
        for text in (f"note 1 from worker {worker}", "Everyone says this", f"note 2 from worker {worker}"):
            cli("add", text)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    assert len(bodies(project)) == len(set(bodies(project))) == 17


def test_add_opens_no_search_index(project, person):
    project.add("Something to compare with")
    assert not {"whoosh", "numpy", "anthropic"} & imported_by(person, "add", "Something else to compare")
