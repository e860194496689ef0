"""A clone that doesn't notice a forced push publishes again what it removed."""

import pytest


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_what_plain_git_pushes_again_after_a_forced_push_is_named(ann, bo, person, remote, tmp_path, pull):
    memory = ann.project.add("Acme is about to churn.")
    ann.sync()
    assert bo.sync().incoming.returned == ()
    person.git(tmp_path, "clone", remote, "plain")
    ann.git("reset", "--hard", "HEAD~")
    ann.git("push", "--force")
    ann.project.add("Deploy on Tuesdays.")
    ann.sync()
    assert bo.sync().incoming.returned == ()
    person.git(tmp_path / "plain", "pull", pull, "--no-edit", remote, "main")
    person.git(tmp_path / "plain", "push")
    bo.team.fetch()
    assert ("forced push" in bo.team.notice(), memory.body in bo.bodies()) == (True, False)
    assert [change.id for change in bo.sync().incoming.returned] == [memory.id]
    assert f"forced push had removed the changes to {memory.id}" in ann.cli("sync", "--yes").err
    ann.project.history.revert(memory.id)
    ann.sync()
    assert (bo.sync().incoming.returned, memory.body in bo.bodies()) == ((), False)
