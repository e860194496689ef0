import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memvault.errors import GitError, InvalidInputError, NotInitialisedError, SecretError
from memvault.memory.record import Memory

TOKEN = "ghp_" + "r8Kq2LmZ7vXw" * 3


@pytest.fixture
def team(store):
    return store.vault("team")


def test_a_change_is_one_commit_with_trailers(project, team):
    memory = project.add("Store money as integer cents. Never Decimal.", type="decision")
    assert memory.path == f"memories/decision/store-money-as-integer-cents-{memory.id}.md"
    assert team.git.run("log", "-1", "--format=%an%n%B").splitlines()[:5] == [
        *("Tester", "Add decision: Store money as integer cents", ""),
        *(f"Memory-Id: {memory.id}", "Memvault-Origin: api"),
    ]
    assert team.git.run("status", "--porcelain") == ""
    assert project.get(memory.id[:6]) == memory


@pytest.mark.parametrize(
    "keys", [{"text": f"Use {TOKEN}"}, {"text": "Fine", "title": TOKEN}, {"text": "Fine", "tags": [TOKEN]}]
)
def test_a_secret_is_refused_or_masked(project, person, keys):
    with pytest.raises(SecretError, match="github") as refusal:
        project.add(**keys)
    assert TOKEN not in str(refusal.value)
    assert "redacted:" in Path(project.add(**keys, redact=True).file).read_text().lower()
    stored = b"".join(file.read_bytes() for file in person.home.rglob("*") if file.is_file())
    assert TOKEN[4:20].lower().encode() not in stored.lower()


def test_private_spans_are_never_kept(project):
    assert "Oslo" not in project.add("We deploy on Monday <private>from Oslo</private>").text


def test_a_failed_block_writes_nothing(team):
    with pytest.raises(SecretError), team.change("Two") as change:
        change.add(Memory(body="Harmless"))
        change.add(Memory(body=TOKEN))
    assert not list(team.path.rglob("harmless*"))


def test_hand_edits_get_their_own_commit_and_a_secret_blocks_nothing(project, team):
    (team.path / "memories/by hand.md").write_text("Typed by hand")
    leaky = team.path / "memories/leaky.md"
    leaky.write_text(f"Token {TOKEN}")
    team.git.run("add", "memories/leaky.md")
    warnings = []
    team.warn = warnings.append
    project.add("Through the tool")
    assert team.git.run("log", "-2", "--format=%s").splitlines() == [
        "Add fact: Through the tool",
        "Save hand edits to 1 file",
    ]
    assert team.git.run("status", "--porcelain") == "?? memories/leaky.md"
    assert "leaky.md" in warnings[0]
    assert {memory.title for memory in project.memories()} == {"Typed by hand", "Through the tool"}


def test_the_first_update_saves_a_derived_id(project, team):
    file = team.path / "memories/note.md"
    file.write_text("# Renew the certificate\n\nBefore June.\n")
    (memory,) = project.memories()
    project.done(memory.id)
    file.rename(file.with_name("renamed.md"))
    assert (project.get(memory.id).status, project.get(memory.id).title) == ("done", "Renew the certificate")


def test_a_link_is_never_written_through(project, team, tmp_path):
    (team.path / "memories/fact").symlink_to(tmp_path)
    with pytest.raises(InvalidInputError, match="link"):
        project.add("Stay inside")
    assert not list(tmp_path.glob("*.md"))


def test_another_repository_s_hook_environment_is_ignored(project, team, checkout, person, monkeypatch):
    with monkeypatch.context() as inside_hook:
        inside_hook.setenv("GIT_DIR", str(checkout / ".git"))
        inside_hook.setenv("GIT_INDEX_FILE", str(checkout / ".git/index"))
        project.add("From a hook")
    assert person.git(checkout, "rev-list", "--count", "HEAD") == "1"
    assert "From a hook" in team.git.run("log", "-1")


def test_no_identity_signing_and_ignore_rules_do_not_stop_a_commit(cli, store, person):
    (person.folder / "ignored").write_text("*.md\n")
    (person.folder / ".gitconfig").write_text(
        f"[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[core]\nexcludesFile = {person.folder}/ignored\n"
    )
    memory = cli.json("add", "Committed anyway")
    assert memory["id"] in store.vault("team").git.run("ls-files")


def test_a_vault_that_lost_its_repository_does_not_use_an_enclosing_one(cli, checkout, person):
    cli("init", "--no-install", "--path", "notes")
    cli("add", "Before")
    (checkout / "notes/.git").rename(person.folder / "lost")
    next(cli.home.glob("projects/*/team-spare.git")).rename(person.folder / "lost-too")
    assert "memvault init" in cli("add", "After", code=1).err
    assert person.git(checkout, "rev-list", "--count", "HEAD") == "1"
    cli("init", "--no-install")
    cli("add", "After")
    assert len(cli.json("list")) == 2


def test_a_newer_format_is_refused(project, team):
    (team.path / "memvault.toml").write_text("format = 2\n")
    for action in (project.memories, lambda: project.add("x")):
        with pytest.raises(InvalidInputError, match="upgrade memvault"):
            action()


def test_a_vault_in_the_middle_of_a_merge_is_left_alone(project, team):
    (team.path / ".git/MERGE_HEAD").write_text(team.git.run("rev-parse", "HEAD"))
    with pytest.raises(GitError, match="memvault sync"):
        project.add("Not now")


def test_a_failed_commit_puts_the_file_back(project, team):
    memory = project.add("As it was")
    before = Path(memory.file).read_bytes()
    team.git.run("config", "commit.verbose", "nonsense")
    with pytest.raises(GitError):
        project.update(memory.id, body="Changed")
    assert Path(memory.file).read_bytes() == before


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_killed_git_s_lock_needs_no_repair(project, team, lock):
    (team.path / ".git" / lock).touch()
    assert project.add("After the crash").id in team.git.run("log", "-1")


def test_a_running_git_keeps_its_lock(project, team, person):
    file = Path(project.add("First").file)
    file.write_text(file.read_text() + "More.\n")
    editor = {"GIT_EDITOR": "sleep 1; echo Mine >"}
    with subprocess.Popen(
        ["git", "commit", "-qa", "--no-verify"], cwd=team.path, env=person.environment(editor)
    ) as user:
        while not (team.path / ".git/index.lock").exists():
            time.sleep(0.01)
        project.add("Second")
    assert user.returncode == 0
    assert team.git.run("log", "-2", "--format=%s").splitlines() == ["Add fact: Second", "Mine"]


def test_eight_processes_lose_nothing(cli, project, team):
    def add(worker):
        return [cli.json("add", f"Note {number} from worker {worker}")["id"] for number in range(3)]

    with ThreadPoolExecutor(8) as pool:
        ids = {id for batch in pool.map(add, range(8)) for id in batch}
    assert {memory.id for memory in project.memories()} == ids
    assert len(ids) == 24
    assert team.git.run("rev-list", "--count", "HEAD") == "25"


def test_a_project_write_needs_init_but_a_global_one_does_not(checkout):
    from memvault import Project

    with Project.open() as nowhere:
        with pytest.raises(NotInitialisedError, match="run init"):
            nowhere.add("x")
        assert nowhere.add("Answer briefly", scope="global") in nowhere.memories()
