import json
import random
import signal
import subprocess
import sys

import pytest

from memvault import Project
from memvault.memory.record import Memory
from memvault.system import files
from memvault.team.purge.remains import copies
from memvault.team.purge.rewrite import rewrite
from memvault.team.purge.traces import Traces
from memvault.upkeep.facade import Upkeep
from memvault.vault.archive import Archive, Evidence
from memvault.vault.repository import Vault
from tests.support.fake_secrets import fake_token
from tests.support.people import Person

TEXT = "Zanzibar is the name of the takeover target"


def traces(folder, word="zanzibar"):
    """Every file, file name and git object under a folder that holds a word."""
    wanted = word.lower().encode()
    found = [
        file for file in folder.rglob("*") if file.is_file() and wanted in (bytes(file) + file.read_bytes()).lower()
    ]
    for objects in folder.rglob("objects"):
        command = ["git", f"--git-dir={objects.parent}", "cat-file", "--batch-all-objects", "--batch"]
        found += [objects] * (wanted in subprocess.run(command, capture_output=True, check=True).stdout.lower())
    return found


@pytest.fixture
def remote(project, person, tmp_path):
    folder = tmp_path / "remote.git"
    person.git(tmp_path, "init", "--bare", folder)
    project.team.join(str(folder))
    return folder


@pytest.fixture
def teammate(remote, tmp_path):
    other = Person(tmp_path / "other", "Other")
    with Project.init(other.make_checkout(), home=other.home) as project:
        yield project


def test_a_purge_leaves_nothing_on_this_machine(project, person, cli):
    kept = project.add("Prices are integer cents")
    memory = project.add(TEXT, scope="private", source={"conversation": "one"})
    project.add("We named the target Zanzibar", type="summary", scope="private", source={"conversation": "one"})
    archive = Archive(project.store)
    archive.add("one", [{"id": "1", "role": "user", "kind": "prompt", "text": "It's Zanzibar", "conversation": "one"}])
    archive.keep_evidence(memory.id, Evidence("It's Zanzibar"))
    project.team.share(memory.id)
    vault = project.store.paths["team"]
    person.git(vault, "tag", "-a", "v1", "-m", "One")
    person.git(vault, "branch", "old")
    person.git(vault, "mv", project.get(memory.id).path, "memories/moved.md")
    project.update(kept.id, tags=["billing"])
    project.update(memory.id, body=f"{TEXT}, for now")
    assert project.search("zanzibar")
    project.forget(memory.id)
    assert "--yes" in cli("forget", memory.id, "--purge", code=1).err
    cli("forget", memory.id[:8], "--purge", "--yes")
    assert traces(person.home) == []
    assert [found.id for found in project.memories()] == [kept.id]
    assert len(project.history.log(kept.id)) == 2
    assert person.git(vault, "cat-file", "-t", "v1") == "tag"
    assert person.git(vault, "status", "--porcelain") == ""
    person.git(vault, "fsck", "--strict")


def test_a_teammates_sync_does_not_bring_it_back(project, teammate, remote, person):
    memory = project.add(TEXT)
    project.team.sync(True)
    teammate.team.join(str(remote))
    teammate.update(memory.id, tags=["deals"])
    theirs = teammate.add("Logs are kept for a month")
    unpushed = project.add("Not ready to leave")
    (result,) = project.team.forget_for_good([memory.id], lambda remote: True)
    assert (result.remote_state, result.error, result.remaining) == ("rewritten", "", ())
    assert unpushed.id not in person.git(remote, "ls-tree", "-r", "main")
    teammate.team.sync(True)
    project.team.sync(True)
    assert {found.id for found in project.memories()} == {theirs.id, unpushed.id}
    person.git(remote, "gc", "--prune=now")
    assert traces(remote) + traces(person.home) + traces(teammate.store.home) == []


@pytest.mark.parametrize("finish", ["sync", "purge"])
def test_nothing_is_forced_without_a_yes(project, remote, person, finish):
    memory = project.add(TEXT)
    project.team.sync(True)
    before = person.git(remote, "rev-parse", "main")
    (result,) = project.team.forget_for_good([memory.id], lambda remote: False)
    assert result.remote_state == "waiting"
    assert person.git(remote, "rev-parse", "main") == before
    project.team.sync(True) if finish == "sync" else project.team.forget_for_good([memory.id], lambda remote: True)
    assert "anzibar" not in person.git(remote, "log", "--patch", "main")
    assert traces(person.home) == []


def test_plain_git_cannot_push_it_back(project, teammate, remote, person):
    memory = project.add(TEXT)
    project.team.sync(True)
    teammate.team.join(str(remote))
    teammate.add("Logs are kept for a month")
    project.team.forget_for_good([memory.id], lambda remote: True)
    vault = teammate.store.paths["team"]
    person.git(vault, "pull", "--no-rebase", "--no-edit")
    refused = subprocess.run(["git", "push"], cwd=vault, capture_output=True, text=True, check=False)
    assert "purged memory" in refused.stderr
    teammate.team.sync(True)
    assert "anzibar" not in person.git(remote, "log", "--patch", "main")


def test_one_of_two_leaked_secrets(project, remote, person):
    vault = project.store.paths["team"]
    for seed in (1, 2):
        (vault / f"memories/{seed}.md").write_text(f"---\nid: leak{seed}\n---\nUse {fake_token(seed)}")
        person.git(vault, "add", "--all")
        person.git(vault, "commit", "--no-verify", "-m", "Add")
    person.git(vault, "push", "--no-verify", "origin", "main")
    (result,) = project.team.forget_for_good(["leak1"], lambda remote: True)
    assert (result.remote_state, result.error) == ("rewritten", "")
    assert traces(person.home, fake_token(1)) == []


def test_a_copy_in_another_vault_is_named(project):
    memory = project.add(TEXT)
    copy = project.update(memory.id, tags=["deals"], by_agent=True)
    (result,) = project.team.forget_for_good([memory.id], lambda remote: True)
    assert result.remaining == (f"{copy.id} in the private vault: purge that too",)


def test_a_teammates_purge_cannot_empty_the_dialogue_archive(project, teammate, remote):
    turns = [{"id": "1", "role": "user", "kind": "prompt", "text": "Keep the tests quick", "conversation": "one"}]
    Archive(teammate.store).add("one", turns)
    memory = project.add("tests", source={"conversation": "one"})
    project.team.sync(True)
    teammate.team.join(str(remote))
    project.team.forget_for_good([memory.id], lambda remote: True)
    teammate.team.sync(True)
    assert teammate.memories() == []
    assert Archive(teammate.store).turns("one") == turns


def test_a_stash_is_kept_and_named(project, person):
    memory = project.add(TEXT)
    vault = project.store.paths["team"]
    for text in ("one", "two"):
        (vault / "README.md").write_text(text)
        person.git(vault, "stash")
    (result,) = project.team.forget_for_good([memory.id], lambda remote: True)
    assert "stash" in result.remaining[0]
    assert len(person.git(vault, "stash", "list").splitlines()) == 2


@pytest.mark.parametrize("seed", range(3))
def test_every_clone_rewrites_alike(seed, person, tmp_path):
    """Two purges in turn give what one of both gives, whatever was committed since, and touch no other file."""
    chance, vault = random.Random(seed), Vault(tmp_path / "记忆 $HOME")
    vault.create()
    memories = []
    for step in range(6):
        for branch in ("side", "main"):
            person.git(vault.path, "switch", *(["-C", branch] if branch == "side" and step % 2 == 0 else [branch]))
            titles = [f"Fact number {step} {branch} {place}" for place in range(chance.choice([1, 1, 2]))]
            with vault.change(f"Add {titles[0]}") as change:
                memories += [
                    change.add(Memory(body=title, id=f"m{len(memories):08}{n}")) for n, title in enumerate(titles)
                ]
        if step % 2:
            person.git(vault.path, "merge", "--no-edit", "--no-verify", "side")
    chance.shuffle(memories)
    first, second = ({memory.id for memory in part} for part in (memories[:5], memories[5:10]))
    person.git(vault.path, "branch", "copy")
    with vault.change("Later") as change:
        change.write("later.txt", "Only one clone has this")
    (vault.path / "later.txt").write_text("Uncommitted")
    assert rewrite(vault, first) and rewrite(vault, second)
    assert rewrite(vault, first | second, ref="refs/heads/copy")
    assert not rewrite(vault, first | second)
    assert person.git(vault.path, "rev-parse", "HEAD^") == person.git(vault.path, "rev-parse", "copy")
    assert person.git(vault.path, "status", "--porcelain") == "M later.txt"
    history = person.git(vault.path, "log", "--patch", "-m")
    assert [memory for memory in memories if memory.title in history or memory.id in history] == memories[10:]


def test_a_purge_names_a_backup_that_holds_the_text(project, cli):
    memory = project.add(TEXT)
    cli("backup")
    assert "still in the backup" in cli("forget", memory.id, "--purge", "--yes", code=1).err


def purge(project, memory):
    results = project.team.forget_for_good([memory.id], lambda remote: True)
    return [place for result in results for place in result.remaining]


def test_hand_offs_forgotten_copies_drafts_and_state_go_too(project, remote, person):
    earlier = project.add(TEXT)
    project.team.sync(True)
    project.forget(earlier.id)
    memory = project.add(f"{TEXT}, for now")
    project.update(memory.id, body=TEXT)
    project.team.sync(True)
    project.add(f"Last request: note that {TEXT[:41]}…", type="summary", scope="private", source={"conversation": "b"})
    files.append_text(project.store.state / "shell/today.jsonl", json.dumps({"command": f"echo '{TEXT}'"}) + "\n{}\n")
    assert purge(project, memory) == []
    person.git(remote, "gc", "--prune=now")
    assert traces(person.home) + traces(remote) == []
    assert (project.store.state / "shell/today.jsonl").read_text() == "{}\n"


def test_what_a_purge_leaves_is_named(project, person):
    memory, other = project.add(TEXT), project.add(f"Tell nobody that {TEXT}", scope="private")
    project.update(other.id, body="Tell nobody")
    (project.store.paths["team"] / "README.md").write_text("Ours")
    person.git(project.store.paths["team"], "commit", "--all", "--no-verify", "-m", TEXT.lower())
    files.write_json(project.store.state / "unknown.json", {"said": [TEXT]})
    named = " ".join(purge(project, memory))
    assert all(place in named for place in (other.id, "the message of commit", "unknown.json"))


def test_only_the_copies_that_hold_a_memory_are_named(project, store, tmp_path):
    before = project.upkeep.backup().path
    memory = project.add(f"Ask @reception:\n{TEXT}")
    holding = project.upkeep.backup().path
    (holding.parent / "damaged.tar.gz").write_bytes(holding.read_bytes()[:200])
    (exported,) = project.exchange.compile("rules")
    store.close()
    aside = Upkeep.restore(before, home=store.home, replace=True).replaced
    assert list(copies(store, Traces([memory]))) == [
        f"the backup {holding}: delete it, and make a new one",
        f"{aside.parent}, which `restore --force` put aside: delete that folder",
        f"{exported.path}: export again, or take it out",
    ]


def test_a_shallow_clone_is_completed_first(project, remote, person, tmp_path):
    memory, kept = project.add(TEXT), project.add("Prices are integer cents")
    project.team.sync(True)
    person.git(tmp_path, "clone", "--depth=1", remote.as_uri(), "shallow")
    other = Person(tmp_path / "other", "Other")
    with Project.init(other.make_checkout(), home=other.home, path=tmp_path / "shallow") as teammate:
        assert purge(teammate, memory) == []
        assert teammate.team.sync(True)[0].outgoing is None
    project.team.sync(True)
    assert [found.id for found in project.memories()] == [kept.id]
    assert "anzibar" not in person.git(remote, "log", "--patch", "main")


KILLED_AT_A_GIT_COMMAND = """
import os, signal, sys
from memvault import Project
from memvault.system import git
call = git.Git.call
def watched(self, *arguments, **options):
    if sys.argv[2] in arguments:
        os.kill(os.getpid(), signal.SIGKILL)
    return call(self, *arguments, **options)
git.Git.call = watched
Project.open().team.forget_for_good([sys.argv[1]], lambda remote: True)
"""


@pytest.mark.parametrize(
    ("command", "finish"),
    [("protocol.file.allow=always", "purge"), ("push", "sync"), ("expire", "purge"), ("gc", "sync")],
)
def test_a_killed_purge_is_pointed_out_and_finished(project, remote, person, command, finish):
    memory = project.add(TEXT)
    project.team.sync(True)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_GIT_COMMAND, memory.id, command], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert "a purge was interrupted" in project.team.notice()
    purge(project, memory) if finish == "purge" else project.team.sync(True)
    assert project.team.notice() is None
    assert traces(person.home) == []
    assert "anzibar" not in person.git(remote, "log", "--patch", "main")


@pytest.mark.parametrize("where", ["no remote", "not pushed", "pushed"])
def test_pictures_go_too_unless_another_memory_or_a_remote_has_them(project, person, request, where):
    vault = project.store.vault("team")
    if where != "no remote":
        remote = request.getfixturevalue("remote")
        project.team.sync(True)
    with vault.change("Add pictures", "import") as change:
        for name, content in (("own", b"\0zanzibar"), ("both", b"\0logo"), ("once", b"\0chart")):
            change.attach(f"memories/pictures/{name}.png", content)
    memory = project.add(f"{TEXT}\n\n" + "".join(f"![](../pictures/{name}.png)" for name in ("own", "both", "once")))
    project.add('Our logo: <img src="../pictures/both.png">')
    if where == "pushed":
        project.team.sync(True)
    project.forget(project.add("Sales rose: ![](../pictures/once.png)").id)
    (result,) = project.team.forget_for_good([memory.id], lambda remote: True)
    left = sorted(file.name for file in (vault.path / "memories/pictures").iterdir())
    assert left == ["both.png", "once.png", *["own.png"] * (where == "pushed")]
    assert [name in place for name, place in zip(left, result.remaining, strict=True)] == [True] * len(left)
    assert person.git(vault.path, "status", "--porcelain") == ""
    if where == "not pushed":
        assert project.team.sync(True)[0].pushed
        assert traces(remote) == []
    assert bool(traces(person.home)) == (where == "pushed")
