"""A machine in a bad state: each error is one line, no hook makes a sound, and nothing is lost."""

import os
import random
import resource
import shutil
import subprocess
import sys

import pytest

from memvault.memory.record import MAX_BYTES
from memvault.system import files
from tests.support.transcripts import Transcript

QUESTION = "how long do refund webhooks retry?"
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart", "Stop", "PreCompact", "SessionEnd")


@pytest.fixture
def refunds(project):
    memory = project.add("Refund webhooks retry for three days", type="decision")
    project.reindex()
    project.store.close()
    return memory


def limited(name, value):
    """A command prefix that lowers one resource limit."""
    script = (
        f"import os, resource, sys; resource.setrlimit({name}, ({value}, {value})); os.execv(sys.argv[1], sys.argv[1:])"
    )
    return [sys.executable, "-c", script]


def one_line_error(result, *words):
    assert result.code == 1
    assert result.err.count("\n") == 1, result.err
    assert all(word in result.err for word in words), result.err


def every_hook_is_harmless(cli, **options):
    for event in EVENTS:
        cli.hook(event, prompt=QUESTION, transcript_path="gone.jsonl", session="harmless", **options)


@pytest.fixture
def small_disk(person, refunds):
    """A command prefix under which the home lies on a real disk of 4 MB."""
    mount = f"cp -a {person.home} {person.home}.copy && mount -t tmpfs -o size=4m small {person.home}"
    script = f"{mount} && cp -a {person.home}.copy/. {person.home} && echo mounted && read ended"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system doesn't let us mount a disk of our own")
        yield [
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
            f"--wd={os.getcwd()}",
        ]


def test_a_full_disk(cli, refunds, person, store, small_disk):
    def shell(script):
        return subprocess.run([*small_disk, "sh", "-c", script], capture_output=True, text=True, check=False).stdout

    for pages in (0, 1, 2, 3):  # room for nothing, for the memory's file, and for more and more of what git writes
        shell(f"cat /dev/zero >> {person.home}/filler; truncate --size=-{pages * 4096} {person.home}/filler")
        one_line_error(cli("add", "No room", under=small_disk, code=None), "space")
        assert refunds.id in cli("search", "refund", under=small_disk).out
    every_hook_is_harmless(cli, under=small_disk)
    shell(f"rm {person.home}/filler")
    cli("add", "Room again", under=small_disk)
    assert [memory["title"] for memory in cli.json("list", under=small_disk)] == ["Room again", refunds.title]
    assert (
        shell(f"cd {store.paths['team']} && git fsck --no-dangling && git status --porcelain && echo sound")
        == "sound\n"
    )


def test_a_read_only_home_can_still_be_read(cli, refunds, person):
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root could write anyway
    subprocess.run(["chmod", "-R", "a-w", person.home], check=True)
    try:
        one_line_error(cli("add", "Not allowed", under=bound, code=None), "permissions")
        assert refunds.id in cli("search", "refund", under=bound).out
        assert refunds.id in cli.hook("UserPromptSubmit", prompt=QUESTION, under=bound)
        every_hook_is_harmless(cli, under=bound)
    finally:
        subprocess.run(["chmod", "-R", "u+w", person.home], check=True)


@pytest.mark.parametrize("damage", ["noise", "empty", "half", "middle"])
def test_a_corrupt_cache_rebuilds_itself(cli, refunds, store, damage):
    chance = random.Random(1)
    for file in filter(os.path.isfile, store.cache.rglob("*")):
        whole = file.read_bytes()
        half = whole[: len(whole) // 2]
        damaged = {
            "noise": chance.randbytes(5000),
            "empty": b"",
            "half": half,
            "middle": half + chance.randbytes(len(half)),
        }
        file.write_bytes(damaged[damage])
    assert [hit["id"] for hit in cli.json("search", "refund")] == [refunds.id]


@pytest.mark.parametrize("content", [b"\x00\xff{", b"[1]", b'{"transcript": 5, "size": "x", "spans": 1, "a": null}'])
def test_corrupt_state_does_not_stop_capture_or_recall(cli, refunds, store, checkout, tmp_path, content):
    def converse(name, text):
        file = Transcript(checkout).user(text).assistant("Understood.").write(tmp_path / name)
        cli.hook("SessionStart", source="startup", transcript_path=str(file))
        cli.hook("Stop", transcript_path=str(file))
        cli("ingest", file)
        cli.settle()

    converse("first.jsonl", "We decided to use Postgres for the ledger.")
    cli("show", refunds.id)
    (store.state / "queue").mkdir(exist_ok=True)
    for file in [*filter(os.path.isfile, store.state.rglob("*")), store.state / "queue" / "1-left.json"]:
        file.write_bytes(content)
    converse("second.jsonl", "We decided to use NATS for the queues.")
    assert "NATS" in cli("search", "queues").out
    assert cli.json("status")["pending"] == 0
    assert not (cli.home / "memvault.log").exists(), (cli.home / "memvault.log").read_text()


def test_corrupt_settings_are_named(cli, refunds, person):
    (person.home / "config.toml").write_text("[retrieval\n")
    for command in (["list"], ["add", "x"], ["config", "retrieval.top_k", "3"]):
        one_line_error(cli(*command, code=None), "config.toml", "line 1")
    every_hook_is_harmless(cli)


def test_a_corrupt_project_record_is_mended_by_init(cli, refunds, store):
    (store.state.parent / "project.json").write_text('{"checkouts": 5')
    one_line_error(cli("add", "x", code=None), "init")
    assert "init --project 'shop'" in cli("init", "--no-install").err
    cli("init", "--no-install", "--project", "shop")
    assert cli.json("list")[0]["id"] == refunds.id


def test_without_git_reading_works_and_writing_says_why(cli, refunds, tmp_path):
    bare = {"PATH": tmp_path}
    for command in (["add", "x"], ["init"], ["log"], ["sync"]):
        one_line_error(cli(*command, env=bare, code=None), "git is not installed")
    assert refunds.id in cli("search", "refund", env=bare).out
    assert refunds.id in cli.hook("SessionStart", source="startup", env=bare)


def test_a_moved_checkout_gets_its_project_back(cli, refunds, checkout, person):
    moved = checkout.rename(person.folder / "moved")
    every_hook_is_harmless(cli, cwd=moved)
    cli("init", "--no-install", "--project", "shop", cwd=moved)
    assert refunds.id in cli.hook("SessionStart", source="startup", cwd=moved)


def test_a_moved_interpreter_blocks_no_prompt_and_doctor_mends_it(cli, refunds, person):
    cli("install")
    settings = person.folder / ".claude" / "settings.json"
    settings.write_text(settings.read_text().replace(files.COMMAND[0], "/gone/python"))
    (hook,) = files.read_json(settings)["hooks"]["UserPromptSubmit"][0]["hooks"]
    assert subprocess.run(["sh", "-c", hook["command"]], capture_output=True, check=False).returncode == 0
    cli("doctor", code=1)
    cli("doctor", "--fix", code=None)
    assert "/gone/" not in settings.read_text()


def test_a_deleted_current_folder(cli, refunds, tmp_path):
    (doomed := tmp_path / "doomed").mkdir()
    gone = [shutil.which("sh"), "-c", f'cd {doomed} && rmdir {doomed} && exec "$@"', "sh"]
    one_line_error(cli("list", under=gone, code=None), "folder")


@pytest.mark.parametrize("python", [(), (sys.executable, "-X", "utf8=0", "-m", "memvault")])
def test_an_ascii_locale(cli, refunds, monkeypatch, python):
    monkeypatch.setattr(files, "COMMAND", python or files.COMMAND)
    plain = {"LANG": "C", "LC_ALL": "C"}
    id = cli.json("add", "退款在三天内重试", env=plain)["id"]
    assert "退款" in cli("search", "退款", env=plain).out
    assert id in cli.hook("UserPromptSubmit", prompt="退款几天内重试？", env=plain)
    assert "退款" in cli("log", env=plain).out


def test_input_past_a_limit_is_refused_within_a_memory_cap(cli, refunds, store, tmp_path):
    capped = limited(resource.RLIMIT_DATA, 400_000_000)
    one_line_error(cli("add", stdin=b"word " * 20_000_000, under=capped, code=None), f"{MAX_BYTES:,} bytes")
    with (store.paths["team"] / "memories" / "huge.md").open("wb") as sparse:
        sparse.truncate(2_000_000_000)
    assert "huge.md is skipped" in cli("list", under=capped).err
    assert "huge.md is left uncommitted" in cli("add", "Still works", under=capped).err
    assert refunds.id in cli("search", "refund " + "padding " * 15_000, under=capped).out
    cli.hook("UserPromptSubmit", prompt="refund webhooks? " * 1_000_000, under=capped)
    transcript = Transcript().user("We decided to use NATS for the queues.").write(tmp_path / "long.jsonl")
    with transcript.open("r+b") as file:
        line = file.read()
        file.seek(600_000_000)
        file.write(
            b"\n" + line.replace(b"NATS", b"Kafka").replace(b"queues", b"events").replace(b'"uuid": "', b'"uuid": "x')
        )
    assert "Kafka" in cli("ingest", transcript, under=capped).out
    assert not (cli.home / "memvault.log").exists(), (cli.home / "memvault.log").read_text()
