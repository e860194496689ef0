"""Hooks, queue, cursors, pauses and backfill, with the extractor that needs no model."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest

from memvault import Filter, Project
from memvault.capture import worker
from memvault.capture.ledger import Ledger
from memvault.errors import InvalidInputError
from memvault.system import config, files
from memvault.system.claude.paths import project_dir
from memvault.vault.archive import Archive
from tests.support.capturing import HANDOFFS, STATEMENTS, bodies, fire, wait_until_idle
from tests.support.transcripts import Transcript

CENTS = "We decided to store money as integer cents because the payment API takes only cents."
PNPM = "Always use pnpm for installing packages."
LAUNCH = "Remember that the launch codename is Bluebird."
LONG_AGO = datetime(2024, 5, 1, tzinfo=UTC)

pytestmark = pytest.mark.usefixtures("woken")


def said(project):
    return " ".join(memory.text for memory in project.memories())


def anywhere_under(folder, word):
    return [file for file in folder.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]


def commits(project):
    return project.store.vault("private").git.run("rev-list", "--count", "HEAD")


def configured(project, key, value):
    config.save(project.store.home, key, value)
    return Project.open()


def test_the_end_of_a_conversation_gives_private_memories_with_their_source(project, talk, path):
    talk.user(CENTS).assistant("Understood.").write(path)
    fire(project, "SessionEnd", path)

    (memory,) = project.memories(STATEMENTS)
    assert "integer cents" in memory.body
    assert memory.scope == "private"
    assert memory.source["conversation"] == talk.session
    assert Archive(project.store).evidence(memory.id).quote in CENTS
    (handoff,) = project.memories(HANDOFFS)
    assert (handoff.source["branch"], handoff.source["conversation"]) == ("main", talk.session)
    assert "Understood" in handoff.body
    assert project.capture.status()["pending"] == 0


def test_a_turn_alone_starts_no_worker_until_there_are_enough(project, talk, path, woken):
    project = configured(project, "capture.min_turns", 3)
    for number, text in enumerate([CENTS, "What next?", "And then?", PNPM, "Is that all?", "Sure?"], 1):
        talk.user(text).bash("ls", "README.md").assistant("Fine.").write(path)
        fire(project, "Stop", path)
        assert len(bodies(project)) == len(woken) == number // 3
        assert project.capture.status()["pending"] == 0


def test_lines_that_only_look_typed_neither_hasten_nor_delay_extraction(project, talk, path):
    project = configured(project, "capture.min_turns", 3)
    fire(project, "Stop", talk.user(CENTS).user("Caveat", isMeta=True).user("Why?").write(path))
    assert bodies(project) == []
    fire(project, "Stop", talk.mid_turn("And then?").write(path))
    assert len(bodies(project)) == 1


def test_again_grown_and_forked_add_only_what_is_new(project, talk, path, tmp_path):
    talk.user(CENTS).assistant("Understood.").write(path)
    project.capture.ingest(path)
    before = commits(project)
    assert project.capture.ingest(path).kept == []
    fire(project, "SessionEnd", path)
    assert commits(project) == before

    talk.user(PNPM).assistant("Noted.").write(path)
    fire(project, "PreCompact", path)
    assert len(bodies(project)) == 2
    (handoff,) = project.memories(HANDOFFS)
    assert "Noted" in handoff.body

    fork = talk.fork().user(LAUNCH).assistant("Kept.").write(tmp_path / "fork.jsonl")
    assert [item.outcome for item in project.capture.ingest(fork).kept] == ["new", "handoff"]
    assert len(bodies(project)) == 3


def test_a_reversal_after_an_extraction_replaces_the_memory(project, talk, path):
    talk.user("Let's use Postgres for the orders database.").assistant("OK.").write(path)
    fire(project, "PreCompact", path)
    talk.user("Actually, let's use MySQL instead of Postgres.").assistant("OK.").write(path)
    fire(project, "SessionEnd", path)
    (body,) = bodies(project)
    assert "MySQL" in body


def test_hooks_never_reach_back_before_init_but_a_backfill_does(project, checkout):
    old = Transcript(checkout, start=LONG_AGO).user(CENTS).assistant("OK.")
    old.start = None
    path = old.user(PNPM).assistant("OK.").write(project_dir(checkout) / "old.jsonl")
    fire(project, "SessionEnd", path)
    assert "cents" not in said(project)
    assert "pnpm" in said(project)

    project.capture.run(project.capture.plan_backfill())
    assert len(bodies(project)) == 2
    assert project.memories(STATEMENTS)[-1].date == "2024-05-01"
    assert project.capture.plan_backfill().sources == ()


def test_an_old_conversation_overrules_nothing_newer(project, checkout, tmp_path):
    project.add("The dev server uses port 9090")
    old = Transcript(checkout, start=LONG_AGO).user("Remember that the dev server now uses port 8080, not 9090")
    project.capture.ingest(old.write(tmp_path / "old.jsonl"))
    assert "The dev server uses port 9090" in bodies(project)


def test_backfill_takes_worktrees_and_subfolders_but_no_namesake(project, checkout, person):
    worktree = checkout.with_name("feature")
    person.git(checkout, "worktree", "add", worktree)
    (checkout / "web").mkdir()
    places = {worktree: CENTS, checkout / "web": PNPM, person.make_checkout("shop-web"): LAUNCH}
    for number, (folder, text) in enumerate(places.items()):
        Transcript(folder, start=LONG_AGO).user(text).write(project_dir(folder) / f"{number}.jsonl")
    project.capture.run(project.capture.plan_backfill())
    assert len(bodies(project)) == 2
    assert not anywhere_under(project.store.home, "Bluebird")


def test_a_backfill_saves_its_handoffs_together_and_without_what_was_forgotten_later(project, checkout):
    for day, text in enumerate(["Add paging to the orders list", LAUNCH, "Forget what I said about the codename."]):
        talk = Transcript(checkout, start=LONG_AGO.replace(day=day + 1)).user(text).assistant("Done.")
        talk.write(project_dir(checkout) / f"{day}.jsonl")
    assert project.capture.run(project.capture.plan_backfill()).pending == 0
    assert project.store.vault("private").git.run("log", "-1", "--format=%s") == "Save 3 hand-offs"
    assert "Bluebird" not in " ".join(memory.text for memory in project.memories(HANDOFFS._replace(statuses=())))


def test_a_purge_during_a_backfill_leaves_no_handoff_or_sighting_of_its_conversation(cli, project, checkout):
    said = "Draft the export for the Heron buyout. Remember that the buyer is Blue Heron Limited."
    for day, text in enumerate([said, "Rename the billing module"]):
        talk = Transcript(checkout, start=LONG_AGO.replace(day=day + 1)).user(text).assistant("Done.")
        talk.write(project_dir(checkout) / f"{day}.jsonl")

    def purging(items):
        for item in items:
            for memory in project.memories(Filter(handoffs=False)):
                cli("forget", "--purge", "--yes", memory.id)
            yield item

    project.capture.run(project.capture.plan_backfill(), lambda items, _: nullcontext(purging(items)))
    (handoff,) = project.memories(Filter(statuses=()))
    assert "billing" in handoff.text
    assert b"Heron" not in (project.store.state / "sightings.sqlite").read_bytes()


def test_conversations_stay_queued_until_their_handoffs_are_saved(project, checkout):
    for number, text in enumerate(["Add paging to the orders list", "Rename the billing module"]):
        Transcript(checkout).user(text).assistant("Done.").write(project_dir(checkout) / f"{number}.jsonl")
    merging = project.store.paths["private"] / ".git" / "MERGE_HEAD"
    merging.touch()
    report = project.capture.run(project.capture.plan_backfill())
    assert (report.pending, project.capture.status()["pending"]) == (2, 2)
    assert "middle of a merge" in report.problems[0]
    merging.unlink()
    assert project.capture.ingest().pending == 0
    assert len(project.memories(HANDOFFS)) == 2


def test_the_dialogue_search_goes_by_stop_words_only_if_there_are_no_others(project, talk, path):
    project.capture.ingest(talk.user("Where is the ledger?").assistant("In the billing module.").write(path))
    assert [found.role for found in project.capture.search("the ledger")] == ["user"]
    assert len(project.capture.search("the")) == 2


def test_a_killed_conversation_is_caught_up_but_a_running_one_is_left(project, talk, path, tmp_path, monkeypatch):
    client = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    monkeypatch.setenv("CLAUDE_PID", str(client.pid))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", talk.session)
    fire(project, "SessionStart", path)
    talk.user(CENTS).write(path)
    fire(project, "SessionStart", tmp_path / "second.jsonl")
    assert bodies(project) == []

    client.communicate(b"\n")
    fire(project, "SessionStart", tmp_path / "third.jsonl")
    assert len(bodies(project)) == 1


def test_a_start_with_nothing_to_do_starts_no_process(project, path, woken):
    fire(project, "SessionStart", path)
    assert woken == []


def test_what_was_said_while_paused_is_never_captured(project, talk, path):
    talk.user(CENTS).write(path)
    project.capture.pause("capture")
    assert project.store.is_on("recall")
    talk.user(LAUNCH).write(path)
    with pytest.raises(InvalidInputError, match="resume"):
        project.capture.ingest(path)
    project.capture.resume()
    talk.user(PNPM).write(path)

    fire(project, "SessionEnd", path)
    assert project.capture.plan_backfill().estimate.withheld == 1
    project.capture.run(project.capture.plan_backfill())
    assert len(bodies(project)) == 2
    assert not anywhere_under(project.store.home, "Bluebird")


@pytest.mark.parametrize("last_event", ["SessionStart", "SessionEnd"])
def test_what_was_said_while_disabled_is_never_captured(last_event, project, talk, path, monkeypatch, tmp_path):
    talk.user(CENTS).write(path)
    fire(project, "SessionEnd", path)
    with monkeypatch.context() as patch:
        patch.setenv("MEMVAULT_DISABLE", "capture")
        fire(project, "SessionStart", path)
        talk.user(LAUNCH).assistant("Bluebird it is.").write(path)
        if last_event == "SessionEnd":
            fire(project, last_event, path)

    project.capture.ingest(talk.fork().write(tmp_path / "fork.jsonl"))
    project.capture.run(project.capture.plan_backfill())
    fire(project, "SessionStart", path)
    talk.user(PNPM).write(path)
    fire(project, "SessionEnd", path)
    assert len(bodies(project)) == 2
    assert not anywhere_under(project.store.home, "Bluebird")


@pytest.mark.parametrize("how", ["paused", "disabled"])
def test_damaged_state_lets_nothing_through_that_was_said_while_off(how, project, talk, path, monkeypatch):
    with monkeypatch.context() as patch:
        if how == "paused":
            project.capture.pause("capture")
        else:
            patch.setenv("MEMVAULT_DISABLE", "capture")
        fire(project, "SessionEnd", talk.user(LAUNCH).write(path))
        project.capture.resume()
    for file in filter(os.path.isfile, project.store.state.rglob("*")):
        file.write_text('{"spans": [1]}')

    project.capture.run(project.capture.plan_backfill())
    fire(project, "SessionStart", path)
    fire(project, "SessionEnd", talk.user(PNPM).write(path))
    assert "pnpm" in said(project)
    assert not anywhere_under(project.store.home, "Bluebird")


def test_what_was_forgotten_leaves_the_handoff_and_is_not_captured_again(project, talk, path, checkout, tmp_path):
    talk.user("Please tidy the billing module.").assistant("Done.").user(CENTS).assistant("OK.").write(path)
    fire(project, "PreCompact", path)
    project.forget(project.memories(STATEMENTS)[0].id)
    assert "cents" not in said(project)

    talk.user("Now run the tests.").assistant("They pass.").write(path)
    fire(project, "SessionEnd", path)
    project.capture.run(project.capture.plan_again())
    assert "cents" not in said(project)
    project.capture.ingest(Transcript(checkout).user(CENTS).write(tmp_path / "again.jsonl"))
    assert bodies(project) == []
    assert "cents" not in (project.store.state / "forgotten.json").read_text()

    project.capture.ingest(Transcript(checkout).user(f"Remember: {CENTS}").write(tmp_path / "asked.jsonl"))
    assert len(bodies(project)) == 1


@pytest.mark.parametrize("request_", ["Forget the Redis decision.", "忘掉 Redis 的决定"])
def test_a_spoken_forget_hides_a_team_memory_for_this_user_only(request_, project, talk, path):
    shared = project.add("Sessions are cached in Redis")
    project.add("Releases go out on Tuesday")
    project.capture.ingest(talk.user(request_).write(path))
    assert bodies(project) == ["Releases go out on Tuesday"]
    assert os.path.exists(shared.file)


def test_a_spoken_forget_leaves_the_memories_of_other_packages(project, checkout, tmp_path):
    def say(package, words):
        (checkout / package).mkdir(exist_ok=True)
        (checkout / package / "package.json").write_text("{}")
        project.capture.ingest(Transcript(checkout / package).user(words).write(tmp_path / f"{len(words)}.jsonl"))

    say("api", "Remember that the tests use Jest.")
    say("web", "Forget what I said about Jest.")
    assert bodies(project) == ["The tests use Jest."]
    say("api", "Please forget what I said about Jest.")
    assert bodies(project) == []


def test_a_great_many_blank_lines_in_a_message_change_nothing(project, talk, path):
    project.add("Uploads are limited to" + "\n" * 20_000 + "20 MB")
    project.capture.ingest(talk.user("Remember that uploads are limited to 10 MB." + "\n" * 100_000 + "ok").write(path))
    assert "Uploads are limited to 10 MB." in bodies(project)


def test_team_scope_skips_review_except_for_handoffs_and_preferences(project, talk, path):
    project = configured(project, "capture.scope", "team")
    project.capture.ingest(talk.user(CENTS).user("I prefer short answers.").write(path))
    assert {memory.type: memory.scope for memory in project.memories()} == {
        "decision": "team",
        "preference": "private",
        "summary": "private",
    }


@pytest.mark.parametrize("step", ["add", "set_stamp", "make_due", "mark", "finish"])
def test_a_crash_at_any_step_loses_and_doubles_nothing(step, project, talk, path, monkeypatch, tmp_path):
    def crash(*_):
        raise KeyboardInterrupt

    talk.user(CENTS).assistant("OK.").write(path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, step, crash)
        fire(project, "SessionEnd", path)
    assert project.capture.status()["pending"]
    fire(project, "SessionStart", tmp_path / "next.jsonl")
    assert len(project.memories()) == 2
    assert len(Archive(project.store).turns(talk.session)) == 2
    assert project.capture.status()["pending"] == 0


def test_a_job_queued_as_the_worker_leaves_is_not_lost(project, talk, path, monkeypatch):
    tidy = worker.Worker.tidy

    def queue_late(self):
        monkeypatch.setattr(worker.Worker, "tidy", tidy)
        fire(project, "SessionEnd", talk.user(CENTS).write(path))  # its own worker finds the lock taken
        assert bodies(project) == []

    monkeypatch.setattr(worker.Worker, "tidy", queue_late)
    project.capture.work()
    assert len(bodies(project)) == 1


@pytest.mark.parametrize("content", [None, b"\0\1\2", b'{"type": "user", "sessionId": "cut'])
def test_a_missing_or_broken_transcript_blocks_nothing(content, project, tmp_path):
    path = tmp_path / "broken.jsonl"
    if content:
        path.write_bytes(content)
    fire(project, "SessionEnd", path)
    assert project.capture.status()["pending"] == 0


def test_real_hooks_at_once_capture_every_conversation(project, checkout, cli, tmp_path):
    def end(number):
        talk = Transcript(checkout).user(f"Remember that shard {number} is kept in rack {number + 10}")
        cli.hook("SessionEnd", session=talk.session, transcript_path=str(talk.write(tmp_path / f"{number}.jsonl")))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(end, range(4)))
    wait_until_idle(project.capture.status)
    assert len(bodies(project)) == 4
    with files.lock(project.store.state / "capture.lock"):
        assert len(project.memories(HANDOFFS)) == 4


def test_retention_removes_old_dialogue_and_keeps_evidence(project, talk, path):
    project.capture.ingest(talk.user(CENTS).write(path))
    (file,) = (project.store.state / "dialogue").iterdir()
    os.utime(file, (time.time() - 91 * 86400,) * 2)
    project.capture.work()
    assert not file.exists()
    assert Archive(project.store).evidence(project.memories(STATEMENTS)[0].id)
    assert project.capture.ingest(path).kept == []


def test_without_retention_dialogue_is_kept_only_until_it_is_extracted(project, talk, path):
    project = configured(project, "capture.retention_days", 0)
    fire(project, "Stop", talk.user(CENTS).write(path))
    fire(project, "SessionEnd", path)
    assert len(bodies(project)) == 1
    assert project.capture.search("cents") == []


def test_erasing_a_memory_removes_its_words_from_every_conversation(project, talk, path, checkout, tmp_path):
    project.capture.ingest(talk.user(LAUNCH).assistant("Bluebird, got it.").write(path))
    other = Transcript(checkout).user("Which name?").assistant("The launch codename is Bluebird, as you know.")
    project.capture.ingest(other.write(tmp_path / "other.jsonl"))
    Archive(project.store).erase(project.memories(STATEMENTS)[0])
    assert not anywhere_under(project.store.state, "Bluebird")
    assert project.capture.search("name")


def test_the_commands(project, talk, path, cli):
    talk.user(CENTS).assistant("好的，金额用整数存储。").write(path)
    dry = cli("ingest", "--source", "claude-code", "--dry-run")
    assert "integer cents" in dry.out
    assert "2 turns in 1 conversation" in dry.err
    assert project.memories() == project.capture.search("cents") == []

    result = cli("ingest", "missing.jsonl", path, "--json", code=1)
    assert "missing.jsonl" in result.err
    assert [item["outcome"] for item in json.loads(result.out)["kept"]] == ["new", "handoff"]
    assert "Nothing new" in cli("ingest").err
    assert "Bluebird" in cli("ingest", "-", stdin=LAUNCH).out
    assert len(project.memories(HANDOFFS)) == 1
    assert [hit["role"] for hit in cli.json("search", "--dialogue", "金额")] == ["assistant"]

    cli("pause", "recall", "--all")
    assert cli.json("status")["paused"] == ["recall"]
    assert "resume --all" in cli("resume").err
    cli("resume", "--all")
    assert cli.json("status")["paused"] == []
