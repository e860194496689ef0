"""Reviewing and sharing."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from memvault import Project
from memvault.cli import terminal
from memvault.cli.review import review
from memvault.errors import InvalidInputError
from memvault.memory.record import Cite, Memory
from memvault.system import files
from memvault.team.privacy import for_others
from memvault.vault.archive import Archive, Evidence

SOURCE = {"agent": "claude-code", "conversation": "c1", "turn": "t1"}


def captured(project, text, **keys):
    return project.add(text, by_agent=True, source=SOURCE, **keys)


def on_a_terminal(person, *arguments, typed, env=None):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*files.COMMAND, *arguments], env=person.environment(env), **streams):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, pytest.raises(OSError):
            while True:
                shown += screen.read(4096)
    return shown.decode()


def test_sharing_carries_no_history_quotes_or_local_paths(project, checkout, everything_in):
    draft = captured(project, "The Zanzibar client wants CSV.")
    memory = captured(project, f"Exports are built by {checkout}/src/export.py.", supersedes=[draft.id])
    Archive(project.store).keep_evidence(memory.id, Evidence("said in confidence", "user"))
    file = Path(memory.file)
    file.write_text(file.read_text().replace("\n---\n", "\n# a private aside\nquote: said in confidence\n---\n"))
    project.team.share(memory.id)
    (shared,) = project.memories()
    assert (shared.id, shared.scope, shared.body) == (memory.id, "team", "Exports are built by src/export.py.")
    team = everything_in(project.store.paths["team"])
    assert not [
        text for text in ("Zanzibar", draft.id, "confidence", "aside", checkout.parent.name + "/") if text in team
    ]
    assert project.team.evidence(memory.id).quote == "said in confidence"
    assert project.team.unreviewed() == []


def test_local_paths_become_relative_or_are_left_out():
    root = Path.home() / "code" / "shop"
    memory = Memory(
        title="Paths",
        body=f"见{root}/a.py, {root}. Not {root}-old or {Path.home()}/.zshrc; /etc/hosts stays.<private>x</private>",
        paths=(f"{root}/src/**", "/opt/x", "docs/*"),
        cites=(Cite(f"{root}/a.py", "1-2"), Cite("C:\\x.py")),
        source={"agent": "codex", "file": "/tmp/t.jsonl"},
    )
    shared = for_others(memory, [root])
    assert shared.body == "见a.py, .. Not ~/code/shop-old or ~/.zshrc; /etc/hosts stays."
    assert (shared.paths, shared.cites, shared.source) == (
        ("src/**", "docs/*"),
        (Cite("a.py", "1-2"),),
        {"agent": "codex"},
    )


def test_bulk_sharing_takes_only_what_agents_saved_and_holds_personal_details_back(project, cli):
    plain = captured(project, "Lint with ruff.")
    personal = captured(project, "Refunds go through dana.lee@corp-mail.io first.")
    captured(project, "Answer briefly.", type="preference")
    captured(project, "Stopped halfway through the export.", type="summary")
    project.add("My desk is by the window.", scope="private")
    kept = captured(project, "The staging box is flaky.")
    project.team.keep_private(kept.id)
    captured(project, "Staging fails on Mondays.", supersedes=[kept.id])
    assert len(cli.json("review")) == 3
    assert "--yes" in cli("share", "--all", code=1).err
    result = cli("share", "--all", "--yes", "--json", code=1)
    assert [memory["id"] for memory in json.loads(result.out)] == [plain.id]
    assert personal.id in result.err
    with pytest.raises(InvalidInputError, match="personal detail"):
        project.team.share(personal.id)
    assert cli.json("share", personal.id, "--force")[0]["scope"] == "team"


def test_an_agents_changes_to_team_memories_reach_the_team_as_what_they_were(ann, bo):
    todo, wrong = ann.project.add("Add an index.", type="todo"), ann.project.add("Deploy on Fridays.")
    first = ann.project.update(ann.memory.id, body="Prices are Decimal.", by_agent=True)
    ann.project.update(first.id, body="Prices are Decimal, with two places.", by_agent=True)
    ann.project.update(todo.id, status="done", by_agent=True)
    ann.project.forget(wrong.id, by_agent=True)
    ann.sync()
    offers = ann.team.share(*(memory.id for memory in ann.team.unreviewed()))
    assert sorted(offer.action for offer in offers) == ["forget", "replace", "update"]
    ann.sync()
    bo.sync()
    assert ann.bodies() == bo.bodies() == ["Prices are Decimal, with two places."]
    assert (bo.project.get(todo.id).status, bo.project.get(ann.memory.id).status) == ("done", "superseded")
    assert ann.team.unreviewed() == []


def test_a_replacement_older_than_the_teams_last_edit_is_held_back(project):
    memory = project.add("Prices are cents.")
    stale = captured(project, "Prices are Decimal.", supersedes=[memory.id], created="2020-01-01")
    project.update(memory.id, body="Prices are integer cents.")
    with pytest.raises(InvalidInputError, match="would undo"):
        project.team.share(stale.id)


def test_review_on_a_terminal(project, person):
    texts = ["Lint with ruff.", "The staging box is flaky.", "It rained today.", "Deploy on Mondays."]
    memories = [captured(project, text, created=f"2026-01-0{day}") for day, text in enumerate(texts, start=1)]
    Archive(project.store).keep_evidence(memories[0].id, Evidence("we always use ruff", "user"))
    editor = person.folder / "editor"
    editor.write_text('#!/bin/sh\nsed s/Mondays/Tuesdays/ "$1" > "$1.new" && mv "$1.new" "$1"\n')
    editor.chmod(0o755)
    shown = on_a_terminal(person, "review", typed="s\nk\nd\ne\nshare\n", env={"EDITOR": editor})
    assert "we always use ruff" in shown
    assert "Shared 2, kept 1 private, dropped 1." in shown
    scopes = {memory.body: memory.scope for memory in project.memories()}
    assert scopes == {texts[0]: "team", texts[1]: "private", "Deploy on Tuesdays.": "team"}
    assert project.team.unreviewed() == []


def test_sharing_all_never_deletes_a_team_memory_and_says_what_it_left_out(project, cli):
    rule = project.add("Never use Redis for sessions.")
    project.forget(rule.id, by_agent=True)
    habit = project.add("Answer briefly.", type="preference", by_agent=True)
    fact = project.add("Refunds take five days.", by_agent=True)
    said = cli("share", "--all", "--force", "--yes").err
    assert said.count("Left out 1 memory") == 2 and habit.id in said
    assert [project.get(memory.id).scope for memory in (rule, habit, fact)] == ["team", "private", "team"]


def test_sharing_by_branch_or_conversation(project, cli):
    one, two = (
        project.add(text, scope="private", source={"conversation": name, "branch": f"feature-{name}"})
        for name, text in (("one", "Refunds take five days."), ("two", "Carts expire hourly."))
    )
    assert [memory["id"] for memory in cli.json("share", "--branch", "feature-one", "--yes")] == [one.id]
    assert project.get(two.id).scope == "private"


def test_a_shared_memory_names_no_private_or_global_one(project):
    older = [project.add(f"Refunds take a {scope} week.", scope=scope) for scope in ("private", "global")]
    memory = project.add("Refunds take five days.", scope="private", supersedes=[one.id for one in older])
    project.team.share(memory.id)
    assert not any(one.id in project.file_text(memory.id) for one in older)
    assert [one.id for one in project.memories()] == [memory.id]


def test_an_offer_says_a_sentence_once_and_has_its_exchange(project):
    memory = project.add("Refunds take five days.", by_agent=True, paths=["billing/**"])
    archive = Archive(project.store)
    said = ["Hello", "Why so slow?", "Ask the bank.", "Refunds take five days.", "Noted.", "Bye"]
    turns = [{"id": text, "role": "user", "kind": "prompt", "text": text, "conversation": "one"} for text in said]
    archive.add("one", turns)
    archive.keep_evidence(memory.id, Evidence(said[3], "user", conversation="one", turn=said[3]))
    text = project.team.describe(project.team.offer(memory.id))
    assert text.count("Refunds take five days") == 1 and "billing/**" in text
    assert [turn.text for turn in project.team.exchange(memory.id)] == said[1:5]


def test_review_asks_about_a_deleted_branch_then_a_similar_pair_then_sharing(project, person, checkout, monkeypatch):
    person.git(checkout, "switch", "--create", "spike")
    person.git(checkout, "commit", "--allow-empty", "--message", "Try")
    (checkout / "spike.py").write_text("pass\n")
    person.git(checkout, "add", ".")
    person.git(checkout, "commit", "--message", "Try more")
    spiked = Project.open().add("We dropped Python 3.10.", type="decision", by_agent=True)
    person.git(checkout, "switch", "main")
    person.git(checkout, "branch", "-D", "spike")
    project.add("Nginx listens on port 80")
    Project.open().add("Nginx listens on port 443", by_agent=True)
    monkeypatch.setattr(terminal, "is_interactive", lambda: True)
    result = CliRunner().invoke(review, input="drop\nboth\nshare\n")
    assert "The branch spike is gone" in result.stderr and spiked.body in result.stderr
    assert "Shared 1, kept 0 private, dropped 1." in result.stderr
    assert [memory.scope for memory in project.memories()] == ["team", "team"]
    assert project.similar_pairs() == []
