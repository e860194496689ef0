import gzip
import io
import os
import sqlite3
import tarfile
from contextlib import closing

import pytest

from memvault import Project
from memvault.errors import InvalidInputError
from memvault.index.filter import EVERYTHING
from memvault.system import projects
from memvault.upkeep.facade import Upkeep
from memvault.vault.guard import hooks
from tests.support.fake_secrets import fake_token
from tests.support.people import Person


@pytest.fixture
def archive(project, store, tmp_path):
    old = project.add("Use npm, not pnpm.")
    project.add("Use pnpm, not npm.", supersedes=[old.id], cites=["README.md:1"])
    project.add("回答要简短。", type="preference")
    project.add("I work in UTC.", scope="global")
    deleted = project.add("Deleted by hand.")
    team = store.paths["team"]
    (team / deleted.path).unlink()
    note = team / "memories" / "手写 note.md"
    note.write_bytes("\ufeff# By hand\r\nNot committed.\r\n".encode())
    os.utime(note, (1e9, 1e9))
    store.usage.used([old.id])
    store.vault("team").git.run("remote", "add", "origin", "https://example.invalid/vault.git")
    return project.upkeep.backup(tmp_path / "shop.tar.gz").path


@pytest.fixture
def other(tmp_path):
    return Person(tmp_path / "other", "Other")


def everything(project):
    return sorted((memory._replace(file="") for memory in project.memories(EVERYTHING)), key=lambda memory: memory.id)


def repacked(archive, extra, content=b"planted"):
    """A copy of a backup in which a member was added or replaced."""
    copy = archive.with_name("altered.tar.gz")
    with tarfile.open(archive) as source, tarfile.open(copy, "w:gz") as target:
        for member in source:
            if member.name != extra.name:
                target.addfile(member, source.extractfile(member))
        extra.size = len(content) if extra.isreg() else 0
        target.addfile(extra, io.BytesIO(content))
    return copy


def test_everything_comes_back_on_another_machine(project, store, archive, other, person):
    assert other.json("restore", archive)["memories"] == 4
    with Project.open(name="shop", home=other.home) as back:
        assert everything(back) == everything(project)
        for scope, vault in store.vaults.items():
            copy = back.store.vaults[scope]
            for command in (("log", "--format=%H"), ("status", "--porcelain"), ("branch",)):
                assert copy.git.run(*command) == vault.git.run(*command)
            assert hooks.installed(copy)
            assert copy.git.run("remote") == ""
        assert (back.store.state / "usage.json").read_bytes() == (store.state / "usage.json").read_bytes()
        assert back.store.record.checkouts == ()
        back.add("It can be written to.")
    clone = other.folder / "shop"
    other.git(other.folder, "clone", "--quiet", store.checkout.root, clone)
    other("init", "--project", "shop", "--no-install", cwd=clone)
    assert other.json("verify", cwd=clone)[0]["state"] == "fresh"


def test_a_backup_is_private_and_holds_no_cache_queue_secret_or_outside_file(cli, project, store, tmp_path):
    project.add("Something to index.")
    project.search("index")
    folder = store.paths["private"] / "memories"
    (folder / "leak.md").write_text(f"The deploy token is {fake_token()}")
    (tmp_path / "outside.md").write_text("far away")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (store.state / "queue").mkdir()
    (store.state / "queue" / "job.json").write_text("{}")
    result = cli("backup")
    file = result.out.strip()
    assert file.startswith(str(store.home))
    assert os.stat(file).st_mode & 0o077 == 0
    assert "leak.md holds a secret" in result.err
    with tarfile.open(file) as packed:
        assert not [
            name for name in packed.getnames() if any(word in name for word in ("cache", "queue", "link", ".git/"))
        ]
        leak = packed.extractfile("private/memories/leak.md").read().decode()
    assert leak.startswith("The deploy token is [REDACTED")
    assert "exists" in cli("backup", file, code=1).err
    assert "inside" in cli("backup", store.paths["team"], code=1).err


def test_an_existing_project_is_never_overwritten_silently(cli, project, archive):
    then = everything(project)
    later = project.add("Written after the backup.")
    project.store.close()
    cli("pause")
    assert "--force" in cli("restore", archive, code=1).err
    cli("restore", archive, "--project", "copy")
    assert later.id in cli("list").out
    aside = cli.json("restore", archive, "--force")["replaced"]
    with Project.open() as back:
        assert everything(back) == then
        assert not back.store.is_on("capture")
    assert os.path.exists(f"{aside}/team/{later.path}")


def test_a_project_fresh_from_init_is_filled_and_stays_bound(project, archive, other):
    folder = other.make_checkout()
    other("init", "--no-install", cwd=folder)
    other("restore", archive, cwd=folder)
    with Project.open(folder, home=other.home) as back:
        assert everything(back) == everything(project)


@pytest.mark.parametrize("with_global", [True, False])
def test_global_memories_are_only_added(archive, other, with_global):
    with Project.open(other.folder, home=other.home) as own:
        own.add("I like short answers.", scope="global")
        for name in ("one", "two"):
            Upkeep.restore(archive, name, home=other.home, with_global=with_global)
        assert sorted(memory.body for memory in own.memories()) == [
            "I like short answers.",
            *["I work in UTC."] * with_global,
        ]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../escaped", tarfile.REGTYPE),
        ("team/../../../escaped", tarfile.REGTYPE),
        ("{tmp}/escaped", tarfile.REGTYPE),
        ("team/.git/hooks/post-commit", tarfile.REGTYPE),
        ("team/.GIT/config", tarfile.REGTYPE),
        ("team/memories/link.md", tarfile.SYMTYPE),
        ("team/memories/link.md", tarfile.LNKTYPE),
        ("team.bundle", tarfile.REGTYPE),
        ("memvault-backup.json", tarfile.REGTYPE),
    ],
)
def test_an_altered_archive_is_refused_and_leaves_nothing(archive, other, tmp_path, name, kind):
    member = tarfile.TarInfo(name.format(tmp=tmp_path))
    member.type, member.linkname = kind, str(archive)
    with pytest.raises(InvalidInputError):
        Upkeep.restore(repacked(archive, member), home=other.home)
    assert not list(tmp_path.rglob("escaped"))
    assert {path.name for path in other.home.iterdir()} == {"config.toml", "projects.lock"}


@pytest.mark.parametrize(
    "name",
    [
        "cache/index/main.toc",
        "project.json",
        "state/queue/job.json",
        "state/urgent/job.json",
        "state/open/a.json",
        "state/read/a.json",
    ],
)
def test_no_index_record_or_job_is_taken_from_an_archive(archive, other, name):
    Upkeep.restore(repacked(archive, tarfile.TarInfo(name)), home=other.home)
    assert not [file for file in other.home.rglob("*") if file.is_file() and file.read_bytes() == b"planted"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:500] + b"damage" + data[506:], lambda data: b""]
)
def test_a_damaged_file_is_named_as_such(archive, other, damage):
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(InvalidInputError, match="damaged"):
        Upkeep.restore(archive, home=other.home)
    assert projects.records(other.home) == []


def test_a_database_is_packed_without_its_unfinished_transaction(project, store, other, tmp_path):
    with closing(sqlite3.connect(store.state / "notes.sqlite")) as live:
        live.executescript("CREATE TABLE note (text); INSERT INTO note VALUES ('kept');")
        live.execute("INSERT INTO note VALUES ('unfinished')")
        Upkeep.restore(project.upkeep.backup(tmp_path).path, home=other.home)
    with closing(sqlite3.connect(other.home / "projects/shop/state/notes.sqlite")) as copy:
        assert copy.execute("SELECT text FROM note").fetchall() == [("kept",)]


def test_no_editor_file_secret_or_private_span_is_packed(project):
    folder, token = project.store.paths["team"] / "memories", fake_token()
    for name in ("s.md", "s.md~", "#s.md#", "s.md.orig", f"{token}.md"):
        (folder / name).write_text(f"token {token}")
    for name in (".s.md.swp", ".s.md.swo"):
        (folder / name).write_bytes(f"b0VIM\0token {token}".encode())
    (folder / "n.md").write_text("A note <private>on okapi pay</private>")
    packed = gzip.decompress(project.upkeep.backup().path.read_bytes())
    assert token.encode() not in packed and b"okapi" not in packed
    assert b"A note" in packed
