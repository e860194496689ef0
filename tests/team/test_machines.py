"""One person's private and global vaults on two machines."""

import pytest

from memvault import Project
from memvault.errors import InvalidInputError
from memvault.system import config


@pytest.fixture
def own(person, tmp_path):
    person.git(tmp_path, "init", "--quiet", "--bare", "own.git")
    return tmp_path / "own.git"


def test_one_command_joins_a_second_laptop_even_under_another_project_name(mate, own, person):
    first, second = mate("First"), mate("Second")
    first.project.add("Answer briefly.", scope="global")
    first.project.add("My staging box is slow.", scope="private")
    first.cli("init", "--personal", own, "--no-install", "--yes")
    clone = second.person.folder / "store"
    person.git(clone.parent, "clone", first.checkout, clone)
    second.person("init", "--personal", own, "--no-install", cwd=clone)
    with Project.open(clone, home=second.person.home) as project:
        assert sorted(memory.body for memory in project.memories()) == first.bodies()
    assert len(person.git(own, "branch").splitlines()) == 2


@pytest.mark.parametrize("is_on", [True, False])
def test_the_setting_pushes_the_personal_vaults_and_never_the_teams(ann, own, remote, everything_in, is_on):
    ann.team.join_personal(str(own))
    config.save(ann.person.home, "sync.personal", str(is_on).lower(), None)
    for scope in ("team", "private", "global"):
        ann.project.forget(ann.project.add(f"A regret in {scope}.", scope=scope).id)
        ann.project.add(f"A note in {scope}.", scope=scope)
    with Project.open(ann.checkout, home=ann.person.home) as project:
        project.team.fetch()
        assert project.team.overview().unpushed == {"team": 1, "private": int(not is_on), "global": int(not is_on)}
    sent = everything_in(own)
    assert ("A note in private." in sent, "A note in global." in sent) == (is_on, is_on)
    assert "regret" not in sent and "A note" not in everything_in(remote)


def test_the_teams_repository_is_refused(ann, remote):
    with pytest.raises(InvalidInputError, match="team vault's remote"):
        ann.team.join_personal(str(remote))
