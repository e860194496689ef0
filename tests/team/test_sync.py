"""Syncing, with real clones."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from memvault.errors import MemvaultError
from memvault.team.syncing import SyncError
from tests.support.fake_secrets import fake_token


def same_tree(*mates):
    return len({mate.git("rev-parse", "HEAD^{tree}") for mate in mates}) == 1 and not any(
        mate.git("status", "--porcelain") for mate in mates
    )


def test_hand_edits_and_new_memories_merge_and_a_second_sync_changes_nothing(ann, bo):
    ann.replace(ann.memory, "are cents", "are integer cents")
    ann.sync()
    bo.replace(ann.memory, "down", "to even")
    added = bo.project.add("Deploy on Tuesdays.")
    result = bo.sync()
    assert {change.id for change in result.outgoing.changes} == {ann.memory.id, added.id}
    ann.sync()
    assert ann.bodies() == ["Deploy on Tuesdays.", "Prices are integer cents.\n\nRefunds round to even."]
    assert same_tree(ann, bo)
    head = bo.git("rev-parse", "HEAD")
    assert (bo.sync().outgoing, bo.git("rev-parse", "HEAD")) == (None, head)


def test_the_command_lists_what_leaves_and_pushes_only_when_confirmed(ann, remote, everything_in):
    memory = ann.project.add("Ask dana.lee@corp-mail.io about refunds.", title="Refund contact")
    refused = ann.cli("sync", code=1)
    assert f"{memory.id} Refund contact" in refused.err
    assert "personal detail" in refused.err
    assert "--yes" in refused.err
    assert "Refund contact" not in everything_in(remote)
    (result,) = json.loads(ann.cli("sync", "--yes", "--json").out)
    assert result["pushed"]
    assert "Refund contact" in everything_in(remote)


def test_a_lost_race_is_retried_without_asking_again(ann, bo):
    bo.project.add("Lint with ruff.")
    asked = []

    def while_asking(outgoing):
        asked.append(outgoing)
        ann.project.add("Deploy on Tuesdays.")
        ann.sync()
        return True

    assert bo.team.sync(while_asking)[0].pushed
    ann.sync()
    assert (len(asked), len(ann.bodies())) == (1, 3)


def test_what_is_written_while_the_question_is_open_does_not_leave(ann, remote, everything_in):
    ann.project.add("Lint with ruff.")
    assert ann.team.sync(lambda outgoing: bool(ann.cli("add", "Not confirmed.")))[0].pushed
    assert "Not confirmed" not in everything_in(remote)


@pytest.mark.parametrize("is_first_publish", [True, False])
def test_a_memory_forgotten_before_any_push_does_not_leave(mate, remote, everything_in, is_first_publish):
    cy = mate("Cy")
    if not is_first_publish:
        cy.team.join(str(remote))
        cy.sync()
    regretted = cy.project.add("The Zanzibar merger closes in May.")
    cy.project.add("Lint with ruff.")
    cy.project.update(regretted.id, body="The Zanzibar merger closes in June.")
    cy.project.forget(regretted.id)
    cy.team.join(str(remote))
    assert cy.team.sync(False)[0].outgoing.withheld == (regretted.id,)
    assert "Zanzibar" in cy.git("log", "--patch")  # declining costs no history
    cy.sync()
    sent = everything_in(remote)
    assert "Lint with ruff" in sent
    assert "zanzibar" not in sent.lower()
    assert regretted.id not in sent


def test_forgetting_a_published_memory_that_a_teammate_forgot_too_rewrites_nothing(ann, bo):
    bo.project.update(ann.memory.id, tags=["billing"])
    for mate in (ann, bo):
        mate.project.forget(ann.memory.id)
    assert (ann.sync().outgoing.withheld, bo.sync().outgoing) == ((), None)
    assert bo.bodies() == []


def test_a_secret_committed_without_hooks_is_not_pushed(ann, remote, everything_in):
    ann.commit_by_hand("memories/key.md", f"The key is {fake_token()}\n")
    ann.git("config", "core.hooksPath", os.devnull)
    result = ann.cli("sync", "--yes", code=1)
    assert "secret" in result.err
    assert fake_token() not in result.err + everything_in(remote)


def test_a_hand_edit_with_a_secret_is_neither_overwritten_nor_in_the_way_of_others(ann, bo):
    bo.replace(ann.memory, "down", fake_token())
    ann.project.add("Lint with ruff.")
    ann.sync()
    assert len(bo.sync().incoming.changes) == 1
    ann.project.update(ann.memory.id, tags=["billing"])
    ann.sync()
    with pytest.raises(SyncError, match="aren't committed"):
        bo.sync()
    assert fake_token() in (bo.vault / ann.memory.path).read_text()


def test_offline_says_why_and_leaves_the_vault_usable(ann, remote):
    ann.replace(ann.memory, "down", "up")
    remote.rename(remote.with_name("away"))
    error = ann.cli("sync", "--yes", code=1).err
    assert error.startswith(f"memvault: can't reach {remote}")
    assert error.count("\n") == 1
    ann.project.add("Lint with ruff.")
    remote.with_name("away").rename(remote)
    assert len(ann.sync().outgoing.changes) == 2


def test_a_protected_branch_is_reached_by_a_squashed_pull_request(ann, bo, remote):
    hook = remote / "hooks" / "update"
    hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "main is protected"; exit 1; }\n')
    hook.chmod(0o755)
    edited, forgotten = bo.project.add("Lint with ruff."), bo.project.add("Deploy on Tuesdays.")
    with pytest.raises(SyncError, match=r"main is protected.*sync --branch"):
        bo.sync()
    assert "memories-bo" in bo.cli("sync", "--yes", "--branch").err
    assert bo.sync(branch="").outgoing is None
    hook.unlink()
    ann.git("fetch", "origin", "memories-bo")
    ann.git("merge", "--squash", "FETCH_HEAD")
    ann.git("commit", "--message", "Squash")
    ann.sync()
    bo.project.update(edited.id, body="Lint with ruff and mypy.")
    bo.project.forget(forgotten.id)
    bo.sync()
    assert bo.team.conflicts() == []
    assert bo.bodies() == ["Lint with ruff and mypy.", ann.memory.body]


def test_an_edit_follows_a_memory_that_a_teammate_moved(ann, bo):
    ann.git("mv", ann.memory.path, "memories/money.md")
    ann.sync()
    bo.project.update(ann.memory.id, tags=["billing"])
    bo.sync()
    (memory,) = bo.project.memories()
    assert (memory.path, memory.tags, memory.disputed) == ("memories/money.md", ("billing",), False)


def test_moving_a_memory_does_not_undo_a_teammates_forgetting_it(ann, bo):
    ann.git("mv", ann.memory.path, "memories/money.md")
    ann.sync()
    bo.project.forget(ann.memory.id)
    bo.sync()
    assert bo.bodies() == []


def test_purged_commits_that_plain_git_pushed_back_are_not_taken(ann, bo, everything_in):
    bo.project.add("Lint with ruff.")
    ann.team.forget_for_good([ann.memory.id], lambda remote: True)
    bo.git("pull")
    bo.git("push", "--no-verify")
    assert ann.sync().outgoing.is_forced
    bo.sync()
    assert ann.bodies() == bo.bodies() == ["Lint with ruff."]
    assert not any("Refunds" in everything_in(mate.vault) for mate in (ann, bo))


@pytest.mark.parametrize("is_pushed_at_once", [True, False])
def test_a_teammates_sync_does_not_bring_a_purged_memory_back(ann, bo, remote, everything_in, is_pushed_at_once):
    bo.project.update(ann.memory.id, tags=["billing"])
    bo.project.add("Lint with ruff.")
    ann.team.forget_for_good([ann.memory.id], lambda remote: is_pushed_at_once)
    assert is_pushed_at_once or ann.sync().outgoing.is_forced
    assert bo.sync().incoming.purged == (ann.memory.id,)
    ann.sync()
    assert ann.bodies() == bo.bodies() == ["Lint with ruff."]
    ann.person.git(remote, "gc", "--quiet", "--prune=now")
    assert not any("Refunds" in everything_in(place) for place in (remote, ann.vault, bo.vault))


KILLED_AT_A_RENAME = """
import os, signal, sys
from memvault import Project
left, replace = int(sys.argv[1]), os.replace
def counted(source, target):
    global left
    replace(source, target)
    left -= str(target).endswith(".md")
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
os.replace = counted
Project.open().team.sync(True)
"""


@pytest.mark.parametrize(("renames", "writes_meanwhile"), [(1, False), (2, True), (3, True)])
def test_a_kill_while_files_move_loses_nothing(ann, bo, renames, writes_meanwhile):
    ann.replace(ann.memory, "down", "up")
    ann.project.add("Lint with ruff.")
    ann.sync()
    bo.replace(ann.memory, "down", "to even")
    command = [sys.executable, "-c", KILLED_AT_A_RENAME, str(renames)]
    killed = subprocess.run(command, cwd=bo.checkout, env=bo.person.environment(), check=False)
    assert killed.returncode == -signal.SIGKILL
    assert bo.project.problems() == []
    if writes_meanwhile:
        bo.project.add("Deploy on Tuesdays.")
    bo.sync()
    ann.sync()
    assert [body.split()[-1] for body in ann.bodies()][writes_meanwhile:] == ["ruff.", "even.", "up."]
    assert same_tree(ann, bo)


def test_the_private_vault_syncs_between_one_users_machines_and_never_with_the_teams_remote(ann, bo, remote, tmp_path):
    with pytest.raises(MemvaultError, match="team vault's remote"):
        ann.team.join(str(remote), scope="private")
    ann.person.git(tmp_path, "init", "--bare", "own.git")
    ann.project.add("Answer briefly.", type="preference")
    for machine in (ann, bo):
        machine.team.join(str(tmp_path / "own.git"), scope="private")
        assert [result.scope for result in machine.team.sync(True)] == ["private", "team"]
    assert "Answer briefly." in bo.bodies()


def test_a_secret_that_arrives_or_would_leave_is_not_printed(ann, bo):
    token = fake_token()
    ann.commit_by_hand("memories/key.md", f"{'word ' * 12}{token}\n")
    ann.commit_by_hand(f"{token}.yml", "")
    refused = ann.cli("sync", "--yes", "--json", code=1)
    ann.git("push", "--no-verify")
    merged = bo.cli("sync", "--yes", "--json")
    assert "1 memory added" in merged.err
    assert token[:12] not in "".join((refused.out, refused.err, merged.out, merged.err))


def test_the_advice_for_a_secret_in_a_message_works(ann, remote, everything_in):
    (ann.vault / "memories/a.md").write_text("Lint with ruff.")
    ann.git("add", "--all")
    ann.git("commit", "--message", f"Use {fake_token()}")
    ann.git(*re.search(r"`git (reset .+?)`", ann.cli("sync", "--yes", code=1).err)[1].split())
    assert ann.sync().pushed
    assert "ruff" in everything_in(remote) and fake_token() not in everything_in(remote)


def test_a_published_memory_that_was_renamed_and_then_forgotten_stays_forgotten(ann, bo):
    ann.commit_by_hand("memories/a.md", "---\nid: adr-1\n---\nLint with ruff.\n")
    ann.sync()
    ann.git("mv", "memories/a.md", "memories/b.md")
    ann.git("commit", "--no-verify", "--message", "Rename")
    ann.project.forget("adr-1")
    assert ann.sync().outgoing.withheld == ()
    bo.sync()
    assert ann.bodies() == bo.bodies() == [ann.memory.body]


def test_a_shared_memory_does_not_count_as_forgotten_in_the_private_vault(ann, person, tmp_path):
    shared, forgotten = (ann.project.add(text, scope="private") for text in ("Lint with ruff.", "周二发布。"))
    ann.team.share(shared.id)
    ann.project.forget(forgotten.id)
    person.git(tmp_path, "init", "--quiet", "--bare", "own.git")
    ann.team.join(str(tmp_path / "own.git"), scope="private")
    assert ann.sync(scopes=["private"]).outgoing.withheld == (forgotten.id,)


def test_a_private_span_typed_into_a_file_is_neither_recalled_nor_sent(ann, remote, everything_in):
    ann.replace(ann.memory, "down", "down <private>on Walrus day</private>")
    ann.project.add("Wrap secrets in `<private>` tags, which hide them")
    assert ann.project.search("walrus") == []
    assert "opens a <private> span" in ann.project.problems()[0].message
    ann.sync()
    assert "Walrus" not in everything_in(remote)
    assert "which hide them" in everything_in(remote)


def test_a_private_span_committed_without_hooks_is_pointed_out_before_it_leaves(ann):
    ann.commit_by_hand("memories/a.md", "Round down <private>on Walrus day</private>")
    assert [flag.rule for flag in ann.team.sync(False)[0].outgoing.flags] == ["a <private> span"]


def test_two_files_with_one_id_are_both_listed_before_they_leave(ann):
    for name in ("a", "b"):
        ann.commit_by_hand(f"memories/{name}.md", f"---\nid: adr-1\n---\nNote {name}\n")
    assert [change.title for change in ann.sync().outgoing.changes] == ["Note a", "Note b"]
