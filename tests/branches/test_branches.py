import shutil
import time
from functools import partial

import pytest

from memvault import Filter, Project
from memvault.system.git import Git
from memvault.text.clock import now

HERE = Filter(here=True)
DECISION = "We decided to drop Python 3.10"


@pytest.fixture
def git(person, checkout):
    return partial(person.git, checkout)


@pytest.fixture
def commit(person, checkout):
    def commit(name, text="one\ntwo\n", folder=checkout):
        (folder / name).write_bytes(text.encode())
        person.git(folder, "add", name)
        person.git(folder, "commit", "-qm", f"Change {name}")

    return commit


@pytest.fixture
def spike(project, git, commit):
    """A decision on a branch with two commits, seen from main, which has moved on."""
    git("switch", "-qc", "feat/spike")
    commit("a.py")
    memory = project.add(DECISION, type="decision", by_agent=True)
    commit("图.bin", "\0binary")
    git("switch", "-q", "main")
    commit("other.py")
    return memory


def held(project):
    return sorted(memory.body for memory in project.memories(HERE))


def test_unmerged_work_holds_on_its_branch_and_is_marked_elsewhere(project, git, spike):
    assert held(project) == []
    assert [hit.memory.marks for hit in project.search("Python")] == [["only on branch feat/spike"]]
    assert project.stranded() == []
    git("switch", "-q", "feat/spike")
    assert held(project) == [DECISION]
    git("switch", "-qc", "built-on-it")
    assert held(project) == [DECISION]


def merge(git):
    git("merge", "-q", "--no-edit", "feat/spike")


def rebase(git):
    git("cherry-pick", "main..feat/spike")


def squash(git):
    git("merge", "-q", "--squash", "feat/spike")
    git("commit", "-qm", "Squashed")


@pytest.mark.parametrize("land", [merge, rebase, squash])
@pytest.mark.parametrize("looked_before", [False, True])
def test_merged_work_holds_everywhere_also_once_the_branch_is_deleted(project, git, commit, spike, land, looked_before):
    assert not looked_before or held(project) == []
    land(git)
    commit("a.py", "rewritten since\n")
    git("branch", "-qD", "feat/spike")
    assert held(project) == [DECISION]
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "-q", "--prune=now")
    commit("later.py")
    assert held(project) == [DECISION]


def test_a_squash_that_only_the_remote_has_counts(project, git, spike):
    git("switch", "-q", "--detach")
    squash(git)
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    git("switch", "-q", "main")
    assert held(project) == [DECISION]


def test_part_of_the_work_is_no_merge(project, git, spike, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", now(time.time() + 60))
    git("cherry-pick", "feat/spike~1")
    assert held(project) == []


@pytest.mark.parametrize("looked_between", [False, True])
def test_what_is_said_after_a_merge_waits_for_the_next(project, git, commit, spike, looked_between):
    assert held(project) == []
    squash(git)
    assert not looked_between or held(project) == [DECISION]
    git("switch", "-q", "feat/spike")
    commit("more.py")
    time.sleep(1.1)
    project.add("Wheels are built nightly", by_agent=True, created=now())
    git("switch", "-q", "main")
    assert held(project) == [DECISION]


def test_a_branch_that_goes_without_a_merge_stays_marked_until_someone_answers(project, git, spike):
    git("branch", "-qD", "feat/spike")
    assert (held(project), [memory.id for memory in project.stranded()]) == ([], [spike.id])
    project.keep(spike.id)
    assert (held(project), project.stranded()) == ([DECISION], [])


def test_a_branch_without_commits_has_no_unmerged_work_until_it_gets_one(project, git, commit):
    git("switch", "-qc", "idea")
    project.add(DECISION, by_agent=True)
    git("switch", "-q", "main")
    assert held(project) == [DECISION]
    git("switch", "-q", "idea")
    commit("a.py")
    git("switch", "-q", "main")
    git("branch", "-qD", "idea")
    assert held(project) == []


def test_a_branch_of_which_git_has_no_trace_hides_nothing(project):
    project.add(DECISION, by_agent=True, source={"agent": "x", "branch": "--long/../gone"})
    assert held(project) == [DECISION]


def test_each_worktree_has_its_own_branchs_memories(project, git, commit, tmp_path):
    git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    commit("a.py", folder=tmp_path / "side")
    with Project.open(tmp_path / "side") as side:
        side.add(DECISION, by_agent=True)
        git("worktree", "add", "-q", "-b", "third", tmp_path / "third")
        assert (held(project), held(Project.open(tmp_path / "third")), held(side)) == ([], [], [DECISION])
    git("worktree", "remove", tmp_path / "side")
    git("branch", "-qD", "side")
    assert len(project.stranded()) == 1


def test_habits_gotchas_and_a_persons_own_words_hold_everywhere(project, git, spike):
    git("switch", "-q", "feat/spike")
    project.add("A", type="preference", by_agent=True)
    project.add("B", type="gotcha", by_agent=True)
    project.add("C", type="decision", tags=["rule"], by_agent=True)
    project.add("D", scope="private")
    project.add("E", scope="team", source={"branch": "feat/spike"})
    git("switch", "-q", "main")
    assert held(project) == list("ABCDE")


def test_saying_it_again_on_another_branch_frees_it(project, spike):
    assert project.add(DECISION, by_agent=True).id == spike.id
    assert held(project) == [DECISION]


@pytest.mark.parametrize("forgotten_on", ["main", "feat/spike"])
def test_a_replacement_on_a_branch_hides_nothing_elsewhere(project, git, spike, forgotten_on):
    old = project.add("Builds use make", scope="private", pinned=True)
    git("switch", "-q", "feat/spike")
    new = project.add("Builds use just", supersedes=[old.id], by_agent=True)
    assert held(project) == [new.body, DECISION]
    git("switch", "-q", "main")
    assert held(project) == [old.body]
    git("switch", "-q", forgotten_on)
    project.forget(*(memory.id for memory in project.memories(Filter(branch="feat/spike"))))
    assert held(project) == [old.body]


def test_an_agents_rewording_on_a_branch_leaves_the_old_text_to_the_others(project, git, spike):
    old = project.add("Builds use make", by_agent=True)
    git("switch", "-q", "feat/spike")
    new = project.update(old.id, body="Builds use task", by_agent=True)
    assert project.update(new.id, body="Builds use just", by_agent=True).id == new.id
    assert held(project) == ["Builds use just", DECISION]
    git("switch", "-q", "main")
    assert held(project) == [old.body]


def test_git_runs_only_after_a_ref_has_moved(project, spike, monkeypatch):
    time.sleep(0.05)
    assert held(project) == []
    monkeypatch.setattr(Git, "call", None)
    assert held(Project.open()) == []


def test_a_branchs_notes_are_markdown_for_its_pull_request(project, git, spike):
    shared = project.add("Builds use make")
    git("switch", "-q", "feat/spike")
    first = project.add("Builds use task", supersedes=[shared.id], by_agent=True)
    project.add("Builds use just\n\nIt is quicker.", supersedes=[first.id], by_agent=True)
    project.add("Update the CI matrix", type="todo", by_agent=True)
    project.add("Short answers", type="preference", by_agent=True)
    expected = (
        f"### Decisions\n\n- {DECISION}\n\n"
        "### Facts\n\n- Builds use just\n\n  It is quicker.\n\n  Replaces: Builds use make\n\n"
        "### Still to do\n\n- [ ] Update the CI matrix\n"
    )
    assert project.branch_notes() == expected
    git("switch", "-q", "main")
    assert (project.branch_notes("feat/spike"), project.branch_notes()) == (expected, "")


def test_list_and_forget_choose_by_branch_and_conversation(project, cli, spike):
    said = project.add("Said there", source={"conversation": "c0ffee-1"})
    assert "only on branch feat/spike" in cli("list", "--branch", "feat/spike").out
    assert [memory["id"] for memory in cli.json("forget", "--conversation", "c0ffee", "--yes")] == [said.id]
    assert project.memories() == [project.get(spike.id)]


def test_sharing_in_bulk_leaves_out_unmerged_work_even_on_its_branch(project, git, spike):
    git("switch", "-q", "feat/spike")
    assert project.team.select(Filter()).chosen == []
    assert len(project.team.select(Filter(branch="feat/spike")).chosen) == 1
    git("switch", "-q", "main")
    merge(git)
    assert len(project.team.select(Filter()).chosen) == 1


def test_skipping_review_gives_the_team_no_unmerged_work(project, cli, git, spike):
    cli("config", "capture.scope", "team")
    project = Project.open()
    shared = project.add("Builds use make", by_agent=True)
    git("switch", "-q", "feat/spike")
    project.add("Wheels are built nightly", by_agent=True)
    project.update(shared.id, body="Builds use just", by_agent=True)
    git("switch", "-q", "main")
    assert (shared.scope, held(project)) == ("team", [shared.body])


@pytest.mark.parametrize("scope", ["team", "private"])
@pytest.mark.parametrize("status", ["forgotten", "archived", "done"])
def test_what_an_agent_ends_on_a_branch_holds_elsewhere_until_the_merge(project, git, spike, scope, status):
    old = project.add("Redis holds the sessions", scope=scope)
    git("switch", "-q", "feat/spike")
    if status == "forgotten":
        project.forget(old.id, by_agent=True)
    else:
        project.update(old.id, status=status, by_agent=True)
    assert held(project) == [DECISION]
    git("switch", "-q", "main")
    assert held(project) == [old.body]
    merge(git)
    assert held(project) == [DECISION]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_deleted_branch_that_never_had_a_commit_is_asked_about(project, git, commit, is_committed):
    git("switch", "-qc", "idea")
    project.add(DECISION, by_agent=True)
    if is_committed:
        commit("a.py")
    git("switch", "-q", "main")
    git("merge", "-q", "idea")
    git("branch", "-qD", "idea")
    assert (held(project), len(project.stranded())) == (([DECISION], 0) if is_committed else ([], 1))


def test_branches_that_are_only_reset_hide_nothing(project, git):
    for number, name in enumerate(["one", "two", "one", "main"]):
        git("checkout", "-qB", name)
        project.add(f"Note {number}", by_agent=True)
        assert len(held(project)) == number + 1


def test_a_backfill_of_a_merged_and_deleted_branch_holds(project, git, commit):
    git("switch", "-qc", "old")
    commit("a.py")
    git("switch", "-q", "main")
    git("merge", "-q", "old")
    git("branch", "-qd", "old")
    project.add(DECISION, by_agent=True, source={"agent": "x", "branch": "old"})
    assert held(project) == [DECISION]


@pytest.mark.parametrize("looked_between", [False, True])
def test_a_new_branch_of_the_same_name_merges_nothing_of_the_old(project, git, commit, spike, looked_between):
    git("branch", "-qD", "feat/spike")
    assert not looked_between or held(project) == []
    time.sleep(1.1)
    git("switch", "-qc", "feat/spike")
    commit("b.py")
    time.sleep(1.1)
    project.add("Wheels are built nightly", by_agent=True)
    assert held(project) == ["Wheels are built nightly"]
    git("switch", "-q", "main")
    merge(git)
    assert (held(project), [memory.id for memory in project.stranded()]) == (["Wheels are built nightly"], [spike.id])


def test_commits_without_a_branch_are_unmerged_work(project, git, commit):
    git("switch", "-q", "--detach")
    commit("a.py")
    project.add(DECISION, by_agent=True)
    commit("b.py")
    assert held(project) == [DECISION]
    git("switch", "-q", "main")
    assert (held(project), len(project.stranded())) == ([], 1)
    git("branch", "rescued", "HEAD@{1}")
    assert (held(project), project.stranded()) == ([], [])
    git("merge", "-q", "rescued")
    assert held(project) == [DECISION]


def test_a_machine_without_the_branch_goes_by_the_memory(project, git, spike, tmp_path):
    git("clone", "-q", "--no-local", "--single-branch", ".", tmp_path / "laptop")
    laptop = Project.init(tmp_path / "laptop", "far", home=tmp_path / "far")

    def send():
        shutil.copytree(*(one.store.paths["private"] / "memories" for one in (project, laptop)), dirs_exist_ok=True)

    send()
    assert (held(laptop), len(laptop.stranded())) == ([], 1)
    squash(git)
    project.add("Wheels are built nightly", by_agent=True)
    send()
    assert held(laptop) == [DECISION, "Wheels are built nightly"]


def test_memories_follow_a_branch_that_is_renamed_before_its_first_commit(project, git, commit):
    git("switch", "-qc", "idea")
    project.add(DECISION, by_agent=True)
    git("branch", "-m", "feature")
    assert held(project) == [DECISION]
    commit("a.py")
    assert held(project) == [DECISION]
    git("switch", "-q", "main")
    assert (held(project), project.stranded()) == ([], [])
    git("merge", "-q", "feature")
    assert held(project) == [DECISION]
