"""What the team removed with ordinary git stays removed, and a renamed branch doesn't split it."""

import subprocess

import pytest

from memvault.team.syncing import SyncError


@pytest.fixture
def forge(person, remote, tmp_path):
    """git in a reviewer's clone."""

    def git(*arguments):
        if not (tmp_path / "forge").exists():
            person.git(tmp_path, "clone", remote, "forge")
        return person.git(tmp_path / "forge", *arguments)

    return git


def squash(forge, branch, *, without=None, delete=True):
    forge("fetch")
    forge("switch", "main")
    forge("merge", "--squash", f"origin/{branch}")
    if without:
        forge("rm", "--force", without.path)
    forge("commit", "--message", "Squash")
    forge("push", "origin", "main", *[f":{branch}"] * delete)


@pytest.mark.parametrize("delete", [True, False])
@pytest.mark.parametrize("where", ["on the branch", "by a forced push", "while squashing"])
def test_what_a_reviewer_removed_is_not_published_again(ann, forge, person, remote, where, delete):
    kept, refused = ann.project.add("Lint with ruff."), ann.project.add("Deploy on Fridays.")
    ann.sync(branch="pr")
    if where != "while squashing":
        forge("switch", "pr")
        forge("rm", refused.path)
        forge("commit", "--allow-empty", "--message", "No", *["--amend"] * (where == "by a forced push"))
        forge("push", "--force")
    squash(forge, "pr", without=where == "while squashing" and refused, delete=delete)
    later = ann.project.add("Logs are kept for a month.")
    assert [change.id for change in ann.sync(branch="pr").outgoing.changes] == [later.id]
    ann.sync()
    assert ann.bodies() == [kept.body, later.body, ann.memory.body]
    assert "Fridays" not in person.git(remote, "log", "--patch", "main")
    ann.project.history.revert(refused.id)
    assert refused.id in [change.id for change in ann.sync().outgoing.changes]


def test_an_open_proposal_takes_a_reviewers_edit_and_more_commits(ann, bo, forge, person, remote):
    memory = ann.project.add("Lint with ruff.", title="Lint")
    ann.sync(branch="pr")
    forge("switch", "pr")
    (remote.parent / "forge" / memory.path).write_text(ann.project.file_text(memory.id).replace("ruff", "flake8"))
    forge("commit", "--all", "--message", "Reword")
    forge("push")
    bo.project.add("Deploy on Tuesdays.")
    bo.sync()
    ann.project.add("Logs are kept for a month.")
    assert ann.sync(branch="pr").pushed
    assert "Lint with flake8." in ann.bodies()
    assert len(person.git(remote, "diff", "--name-only", "main...pr").splitlines()) == 2


def test_a_closed_proposal_is_withdrawn_and_one_that_builds_on_a_merged_one_is_not(ann, forge):
    ann.project.add("Lint with ruff.")
    ann.sync(branch="one")
    second = ann.project.add("Deploy on Fridays.")
    ann.sync(branch="two")
    squash(forge, "one")
    for _ in range(2):
        assert ann.team.sync(False)[0].incoming.withdrawn == ()
    forge("push", "origin", ":two")
    assert [change.id for change in ann.sync().incoming.withdrawn] == [second.id]
    assert ann.bodies() == ["Lint with ruff.", ann.memory.body]


def test_what_was_forgotten_after_a_squash_stays_forgotten(ann, bo, forge):
    memory = ann.project.add("Refunds go through the legacy gateway.")
    ann.sync(branch="pr")
    squash(forge, "pr")
    bo.sync()
    bo.project.forget(memory.id)
    bo.sync()
    assert ann.sync().outgoing is None
    assert ann.bodies() == [ann.memory.body]


def test_a_branch_with_other_peoples_work_is_not_overwritten(ann, bo):
    for mate in (ann, bo):
        mate.project.add(f"A note by {mate.person.folder.name}.")
    bo.sync(branch="pr")
    with pytest.raises(SyncError, match="give another name"):
        ann.sync(branch="pr")


@pytest.mark.parametrize("first", ["sync", "fetch", "git pull"])
def test_what_a_forced_push_removed_stays_removed(ann, bo, person, remote, first):
    memory = ann.project.add("Acme is about to churn.")
    ann.sync()
    bo.sync()
    bo.project.add("Lint with ruff.")
    ann.git("reset", "--hard", "HEAD~")
    ann.git("push", "--force")
    ann.project.add("Deploy on Tuesdays.")
    ann.sync()
    if first == "fetch":
        bo.team.fetch()
        assert "forced push" in bo.team.notice()
    elif first == "git pull":
        bo.git("pull", "--no-edit")
        refused = subprocess.run(["git", "push"], cwd=bo.vault, capture_output=True, text=True, check=False)
        assert "forced push" in refused.stderr
    assert [change.id for change in bo.sync().incoming.withdrawn] == [memory.id]
    ann.sync()
    assert ann.bodies() == bo.bodies() == ["Deploy on Tuesdays.", "Lint with ruff.", ann.memory.body]
    assert "Acme" not in person.git(remote, "log", "--patch", "main")
    assert bo.sync().incoming.withdrawn == ()


@pytest.mark.parametrize("is_old_kept", [True, False])
def test_a_renamed_default_branch_is_followed(ann, bo, person, remote, is_old_kept):
    person.git(remote, "branch", "--copy" if is_old_kept else "--move", "main", "trunk")
    person.git(remote, "symbolic-ref", "HEAD", "refs/heads/trunk")
    bo.project.add("Lint with ruff.")
    assert bo.sync().incoming.renamed_from == "main"
    ann.team.fetch()
    assert "Lint with ruff." in ann.bodies()
    ann.project.add("Deploy on Tuesdays.")
    ann.git("push")
    assert person.git(remote, "rev-parse", "trunk") == ann.git("rev-parse", "HEAD")
    assert len(person.git(remote, "branch").splitlines()) == 1 + is_old_kept


def test_a_deleted_branch_is_not_published_again_unasked(ann, person, remote):
    person.git(remote, "update-ref", "-d", "refs/heads/main")
    with pytest.raises(SyncError, match="no longer has the branch main"):
        ann.sync()
    ann.team.join(str(remote), "main")
    assert ann.sync().pushed


def test_a_vault_that_joined_an_empty_remote_follows_the_branch_that_it_has_by_now(mate, person, remote):
    cy, di = mate("Cy"), mate("Di")
    for one in (cy, di):
        one.team.join(str(remote))
    cy.sync()
    person.git(remote, "branch", "--move", "main", "trunk")
    di.project.add("Lint with ruff.")
    di.sync()
    assert person.git(remote, "branch", "--format=%(refname:short)") == "trunk"
