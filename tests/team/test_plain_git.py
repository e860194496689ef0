"""People who use git itself in the vault."""

import pytest


def disagree(ann, bo):
    ann.project.update(ann.memory.id, body="Prices are cents.\n\nRefunds round up.")
    ann.sync()
    bo.project.update(ann.memory.id, body="Prices are cents.\n\nRefunds round to even.")


def test_pull_and_push_work_without_an_identity_and_merge_by_field(ann, bo):
    ann.project.update(ann.memory.id, tags=["billing"])
    ann.git("push")
    bo.git("config", "--unset", "user.name")
    (bo.person.folder / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    bo.cli("init", "--remote", bo.git("remote", "get-url", "origin"), "--no-install")
    ann.project.update(ann.memory.id, tags=["billing", "api"])
    ann.git("push")
    bo.project.update(ann.memory.id, tags=["billing", "db"])
    bo.git("pull")
    bo.git("push")
    ann.git("pull")
    assert ann.project.get(ann.memory.id).tags == ("billing", "api", "db")
    (bo.person.folder / ".gitconfig").write_text("[user]\nname = Bo Chen\n")
    bo.cli("sync", "--yes")
    assert bo.git("config", "user.name") == "Bo Chen"


@pytest.mark.parametrize("has_driver", [True, False])
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_sync_finishes_what_a_pull_left_halfway(ann, bo, remote, everything_in, how, has_driver):
    disagree(ann, bo)
    bo.project.add("Lint with ruff.")
    if not has_driver:
        (bo.vault / ".git" / "info" / "attributes").unlink()
    bo.git("pull", how, check=False)
    assert not any("<<<<<<<" in body for body in bo.bodies())
    assert bo.sync().incoming.finished == how.removeprefix("--").replace("no-rebase", "merge")
    (conflict,) = bo.team.conflicts()
    assert [side.body.split()[-1] for side in conflict.sides] == ["up.", "even."]
    assert len(bo.bodies()) == 3
    assert "\n<<<<<<<" not in everything_in(remote)


def test_a_file_that_the_user_settled_by_hand_stays_as_they_left_it(ann, bo):
    disagree(ann, bo)
    bo.git("pull", check=False)
    (bo.vault / ann.memory.path).write_text("Ask finance.\n")
    bo.sync()
    assert bo.bodies() == ["Ask finance."]


def test_markers_that_were_staged_are_not_committed(ann, bo):
    disagree(ann, bo)
    bo.git("pull", check=False)
    bo.git("add", "--all")
    bo.sync()
    assert "+<<<<<<<" not in bo.git("log", "--patch", "-m")
    assert len(bo.bodies()) == 2


def test_markers_that_someone_pushed_never_reach_a_teammates_files(ann, bo):
    disagree(ann, bo)
    bo.git("pull", check=False)
    bo.git("commit", "--all", "--no-verify", "--no-edit")
    bo.git("push", "--no-verify")
    for mate in (ann, bo):
        mate.sync()
        assert (len(mate.team.conflicts()), len(mate.bodies()), mate.project.problems()) == (1, 2, [])


def test_two_replacements_that_git_merged_are_listed_and_then_marked(ann, bo):
    for mate, text in ((ann, "Prices are Decimal."), (bo, "Money is a string.")):
        mate.project.add(text, supersedes=[ann.memory.id])
        mate.git("pull")
        mate.git("push")
    assert [conflict.kind for conflict in bo.team.conflicts()] == ["replacement"]
    bo.sync()
    assert [memory.disputed for memory in bo.project.memories()] == [True, True]


def test_the_merge_driver_takes_any_case_and_the_merge_is_not_credited_to_who_pulled(ann, bo):
    ann.commit_by_hand("memories/Notes.MD", "- one\n- two\n")
    ann.sync()
    bo.sync()
    ann.commit_by_hand("memories/Notes.MD", "- one, says Ann\n- two\n")
    ann.sync()
    bo.commit_by_hand("memories/Notes.MD", "- one\n- two, says Bo\n")
    bo.git("pull", "--no-edit")
    assert "- one, says Ann\n- two, says Bo" in bo.bodies()
    (own,) = bo.project.history.diff(author="Bo")
    assert "Ann" not in own.patch
