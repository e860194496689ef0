"""What leaves is what was shown, and drafts stay on this machine."""

import subprocess
import time

import pytest

from memvault.memory.record import Memory
from memvault.team import publishing
from memvault.text.clock import now


def push(mate):
    command = ["git", "push"]
    return subprocess.run(
        command, cwd=mate.vault, env=mate.person.environment(), capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("is_first_push", [True, False])
def test_text_that_was_edited_out_is_in_no_commit_subject_or_name(mate, remote, everything_in, is_first_push):
    cy = mate("Cy")
    cy.team.join(str(remote))
    if not is_first_push:
        cy.sync()
    memory = cy.project.add("Acme gets a rebate of forty percent.")
    cy.project.update(memory.id, body="Rebates are in the contract.")
    assert cy.sync().pushed
    assert "acme" not in everything_in(remote).lower()
    assert cy.project.get(memory.id).path == f"memories/fact/rebates-are-in-the-contract-{memory.id}.md"
    assert cy.git("status", "--short", "--branch") == "## main...origin/main"
    assert [(event.author, event.is_draft) for event in cy.project.history.why(memory.id).events] == [
        ("Cy", False),
        ("Cy", True),
    ]
    cy.git("fsck", "--strict")
    cy.project.history.revert(memory.id)
    assert cy.bodies() == [memory.body]


def test_every_line_that_leaves_is_shown(ann, person, remote):
    before = person.git(remote, "rev-parse", "main")
    ann.project.add("Grafana access.\n\nAsk the on-call.", tags=["ops"], keywords=["dashboards"], paths=["infra/**"])
    ann.replace(ann.memory, "down", "up")
    ann.commit_by_hand("NOTES.txt", "For the team\n")
    shown = ann.sync().outgoing.describe()
    patch = person.git(remote, "log", "--patch", "--format=", f"{before}..main").splitlines()
    added = [line.removeprefix("+++ b/") for line in patch if line.startswith("+")]
    assert len(added) > 12
    assert [line for line in added if line not in shown] == []
    assert "Edit by hand" in shown


def test_each_memory_keeps_its_author_and_time_and_no_merge_is_published(ann, bo, person, remote, monkeypatch):
    ann.project.add("Lint with ruff.")
    ann.sync()
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2024-03-04T05:06:07Z")
    memory = bo.project.add("Deploy on Mondays.")
    bo.project.update(memory.id, body="Deploy on Tuesdays.")
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    bo.sync()
    ann.sync()
    (event,) = ann.project.history.why(memory.id).events
    assert (event.author, event.time) == ("Bo", "2024-03-04T05:06:07Z")
    assert event.subject == "Add fact: Deploy on Tuesdays"
    assert person.git(remote, "rev-list", "--merges", "main") == ""


def test_commits_without_drafts_keep_their_hashes(ann, person, remote):
    ann.project.add("Lint with ruff.")
    head = ann.git("rev-parse", "HEAD")
    ann.sync()
    assert person.git(remote, "rev-parse", "main") == head


def test_what_was_known_then_includes_drafts(ann, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", now(time.time() - 10 * 86400))
    memory = ann.project.add("Deploy on Mondays.")
    forgotten = ann.project.add("Lint with ruff.")
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    ann.project.update(memory.id, body="Deploy on Tuesdays.")
    ann.project.forget(forgotten.id)
    ann.sync()
    assert {"Deploy on Mondays.", "Lint with ruff."} <= {one.body for one in ann.project.memories(as_of="5d")}
    assert sorted(one.body for one in ann.project.memories(as_of=now(time.time() + 5))) == ann.bodies()
    ann.project.history.revert(forgotten.id)
    assert "Lint with ruff." in ann.bodies()


def test_a_long_unpushed_history_is_sent_as_a_commit_for_each_author_and_day(ann, person, remote, monkeypatch):
    monkeypatch.setattr(publishing, "_MOST_COMMITS", 3)
    vault, before = ann.project.store.vault("team"), person.git(remote, "rev-parse", "main")
    for number in range(6):
        with vault.change("Add") as change:
            change.add(Memory(body=f"Note {number}"))
        ann.git("commit", "--amend", "--no-verify", "--no-edit", f"--author=P{number % 2} <p@example.com>")
    ann.sync()
    log = person.git(remote, "log", "--format=%an %s", f"{before}..main")
    assert log.splitlines() == ["P1 Add 3 memories", "P0 Add 3 memories"]


def test_an_edit_made_after_the_yes_is_asked_about_when_the_race_was_lost(ann, bo):
    memory, asked = bo.project.add("Lint with ruff."), []

    def meanwhile(outgoing):
        asked.append(outgoing.describe())
        if len(asked) == 1:
            ann.project.add("Deploy on Tuesdays.")
            ann.sync()
            bo.project.update(memory.id, tags=["unseen"])
        return True

    assert bo.team.sync(meanwhile)[0].pushed
    assert ["unseen" in text for text in asked] == [False, True]


@pytest.mark.parametrize("regret", ["edit", "forget", "name", "subject"])
def test_a_plain_push_of_a_draft_is_refused_and_its_cure_works(ann, remote, everything_in, regret):
    memory = ann.project.add("Acme gets a rebate of forty percent.")
    if regret == "edit":
        ann.project.update(memory.id, body="Rebates are in the contract.")
    elif regret == "forget":
        ann.project.forget(memory.id)
    else:
        ann.replace(memory, "Acme", "One customer")
        if regret == "subject":
            ann.git("mv", memory.path, "memories/rebate.md")
        ann.git("commit", "--all", "--amend", "--no-verify", *(["-mAdd"] if regret == "name" else ["--no-edit"]))
    refused = push(ann)
    assert refused.returncode and "memvault sync" in refused.stderr
    ann.sync()
    assert push(ann).returncode == 0
    assert "acme" not in everything_in(remote).lower()


def test_a_plain_push_may_send_versions_that_only_grew(ann):
    memory = ann.project.add("Lint with ruff.", tags=["tools"])
    ann.project.update(memory.id, tags=["tools", "ci"], body="Lint with ruff.\n\nAnd with mypy.")
    ann.project.update(ann.memory.id, body="Prices are integer cents.")
    assert push(ann).returncode == 0


def test_unattended_init_publishes_only_with_yes(mate, remote, everything_in):
    cy = mate("Cy")
    cy.project.add("Lint with ruff.")
    assert "--yes" in cy.cli("init", "--remote", remote, "--no-install").err
    assert everything_in(remote) == ""
    cy.cli("init", "--remote", remote, "--no-install", "--yes")
    assert "Lint with ruff." in everything_in(remote)
    assert "vault.yml" not in everything_in(remote).replace("workflows/vault.yml` |", "")


def test_a_new_remote_gets_the_history_that_the_old_one_had_and_no_drafts(ann, bo, person, tmp_path, everything_in):
    person.git(tmp_path, "init", "--bare", "new.git")
    ann.project.forget(ann.project.add("Acme gets a rebate.").id)
    ann.team.join(str(tmp_path / "new.git"))
    assert ann.sync().outgoing.earlier_commits == 2
    bo.team.join(str(tmp_path / "new.git"))
    assert bo.git("rev-parse", "HEAD") == ann.git("rev-parse", "HEAD")
    assert "Acme" not in everything_in(tmp_path / "new.git")
