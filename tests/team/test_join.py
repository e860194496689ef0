"""Joining a remote, and the pointer that suggests one."""

import pytest

from memvault.errors import InvalidInputError
from memvault.team import pointer
from memvault.team.address import Address, check_branch, check_url, is_same_repository, without_credentials


def push_code(person, folder, remote, name, branch="main"):
    person.git(folder.parent, "init", "--quiet", folder.name)
    (folder / name).write_text("print('the code')\n")
    person.git(folder, "add", ".")
    person.git(folder, "commit", "--message", "Start")
    person.git(folder, "push", remote, f"HEAD:refs/heads/{branch}")


def test_a_new_vault_takes_the_teams_history_as_it_is(ann, bo):
    assert bo.git("rev-parse", "HEAD") == ann.git("rev-parse", "HEAD")
    assert bo.bodies() == [ann.memory.body]


def test_init_publishes_on_the_remotes_own_default_branch_and_joins_when_both_hold_memories(mate, person, remote):
    person.git(remote, "symbolic-ref", "HEAD", "refs/heads/trunk")
    cy, di = mate("Cy"), mate("Di")
    (cy.vault / "README.md").write_text("# Ours\n")
    for one, text in ((cy, "Lint with ruff."), (di, "Deploy on Tuesdays.")):
        one.project.add(text)
        one.cli("init", "--remote", remote, "--no-install", "--yes")
    cy.git("pull")
    assert cy.bodies() == di.bodies() == ["Deploy on Tuesdays.", "Lint with ruff."]
    assert (di.vault / "README.md").read_text() == "# Ours\n"
    assert person.git(remote, "branch", "--format=%(refname:short)") == "trunk"


def test_a_remote_added_with_git_is_synced_on_its_default_branch(ann, mate, person, remote):
    person.git(remote, "branch", "--move", "main", "trunk")
    cy = mate("Cy")
    cy.git("remote", "add", "origin", remote)
    cy.sync()
    assert cy.bodies() == [ann.memory.body]


def test_a_forges_starter_readme_is_welcome(mate, person, remote, tmp_path):
    push_code(person, tmp_path / "starter", remote, "README.md")
    cy = mate("Cy")
    cy.team.join(str(remote))
    assert cy.sync().pushed
    assert (cy.vault / "memvault.toml").exists()
    assert cy.team.conflicts() == []


def test_a_code_repository_is_refused_but_a_branch_of_it_is_not(mate, person, remote, tmp_path, everything_in):
    push_code(person, tmp_path / "code", remote, "main.py")
    code = person.git(remote, "rev-parse", "main")
    cy = mate("Cy")
    with pytest.raises(InvalidInputError, match="--branch"):
        cy.team.join(str(remote))
    assert cy.team.remotes() == {}
    cy.team.join(str(remote), "memvault")
    cy.sync()
    assert cy.team.join(str(remote)).branch == "memvault"
    cy.project.add("Lint with ruff.")
    cy.git("pull")
    cy.git("push")
    assert person.git(remote, "rev-parse", "main", "memvault").split() == [code, cy.git("rev-parse", "HEAD")]
    assert "the code')" not in everything_in(cy.vault)


@pytest.mark.parametrize("branch", [None, "main"])
def test_the_projects_own_repository_is_refused_even_while_empty(mate, remote, branch):
    cy = mate("Cy")
    cy.person.git(cy.checkout, "remote", "add", "origin", remote)
    with pytest.raises(InvalidInputError, match="this project's code"):
        cy.team.join(str(remote), branch)


def test_credentials_reach_neither_the_terminal_nor_the_pointer(mate, remote, tmp_path):
    cy = mate("Cy")
    url = "https://cy:" + "hunter" * 3 + "@git.example.test/team/memory.git"
    failed = cy.cli("init", "--remote", url, "--no-install", code=1)  # the tests allow only local transports
    cy.person.git(tmp_path, "config", "--global", f"url.{remote}.insteadOf", url)
    joined = cy.cli("init", "--remote", url, "--no-install")
    assert "hunter" not in failed.err + joined.err + joined.out + (cy.checkout / pointer.NAME).read_text()
    di = mate("Di")
    (di.checkout / pointer.NAME).write_text((cy.checkout / pointer.NAME).read_text())
    assert di.team.suggested_remote() == Address("https://git.example.test/team/memory.git")
    di.cli("init", "--no-install")
    assert di.team.remotes() == {}


@pytest.mark.parametrize(
    "url",
    [
        "--upload-pack=x",
        "ext::sh -c x",
        "fd::3",
        "ssh://-oProxyCommand=x/y",
        "a@-x:y",
        "host:-x",
        "ftp://h/x",
        "a\nb",
        "",
    ],
)
def test_a_url_that_git_could_take_as_more_than_data_is_refused(url):
    with pytest.raises(InvalidInputError):
        check_url(url)


@pytest.mark.parametrize("name", ["--force", "+main", "a:b", "a b", "*", "a..b", "HEAD", "refs/tags/x", "x.lock", ""])
def test_a_branch_name_that_git_could_take_as_more_than_a_name_is_refused(name):
    with pytest.raises(InvalidInputError):
        check_branch(name)


def test_addresses():
    assert without_credentials("at 'https://token@h/r?key=1': no") == "at 'https://h/r': no"
    assert without_credentials("ssh://git:word@h/r") == "ssh://git@h/r"
    assert is_same_repository("git@Host.test:team/shop.git", "https://cy@host.test/team/shop/")
    assert not is_same_repository("git@host.test:team/shop", "git@host.test:team/shop-memory")
    assert check_branch("记忆/main") == "记忆/main"


@pytest.mark.parametrize("remote", ['"/srv/x"', '"file:///x"', '"http://h/x"', '"ext::x"', "1", '"unclosed'])
def test_a_project_may_suggest_only_https_or_ssh(tmp_path, remote):
    (tmp_path / pointer.NAME).write_text(f"remote = {remote}\n")
    with pytest.raises(InvalidInputError, match="is ignored"):
        pointer.read(tmp_path)


def test_a_pointer_as_windows_saves_it(tmp_path):
    (tmp_path / pointer.NAME).write_bytes(b'\xef\xbb\xbfRemote = " git@h.test:x "\r\nbranch = "memvault"\r\n')
    assert pointer.read(tmp_path) == Address("git@h.test:x", "memvault")
