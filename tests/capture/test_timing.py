"""When things are captured, and what scripts, rewinds and farewells leave behind."""

import json
from datetime import UTC, datetime, timedelta

import pytest
import zstandard

from memvault import Project
from memvault.capture import queue
from memvault.capture.ledger import Ledger
from memvault.cli.capture import offer_backfill
from memvault.index.filter import EVERYTHING
from memvault.system import config, files
from memvault.system.claude.paths import project_dir
from memvault.system.visits import Visits
from tests.capture.test_pipeline import CENTS, LAUNCH, LONG_AGO, PNPM, anywhere_under, configured
from tests.support.capturing import HANDOFFS, STATEMENTS, bodies, fire
from tests.support.transcripts import Transcript

pytestmark = pytest.mark.usefixtures("woken")
BLUEBIRD = "The launch codename is Bluebird."


def with_unreachable_model(project):
    """Any call fails, and leaves its conversation pending."""
    config.save(project.store.home, "api_key_env", "NO_SUCH_KEY")
    return configured(project, "capture.extractor", "anthropic")


def handoff_of(project, transcript, path):
    project.capture.ingest(transcript.write(path))
    (handoff,) = project.memories(HANDOFFS._replace(statuses=EVERYTHING.statuses))
    return handoff


def test_a_script_gives_only_what_it_asks_to_have_remembered(project, checkout, path):
    script = Transcript(checkout, entrypoint="sdk-cli").user(f"{PNPM} {LAUNCH}").assistant("A long answer. " * 300)
    project = with_unreachable_model(project)
    assert project.capture.plan(script.write(path)).estimate.calls == 0
    fire(project, "SessionEnd", path)
    assert [memory.body for memory in project.memories()] == [BLUEBIRD]
    assert project.capture.status()["pending"] == 0


def test_the_setting_opts_scripts_in(project, checkout, path):
    project = configured(project, "capture.scripted", "true")
    assert handoff_of(project, Transcript(checkout, entrypoint="sdk-cli").user(PNPM), path)
    assert bodies(project) == [PNPM]


def test_an_older_client_tells_only_its_hooks_that_it_is_scripted(project, checkout, path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    fire(project, "SessionEnd", Transcript(checkout, entrypoint=None).user(PNPM).write(path))
    assert project.memories() == []


@pytest.mark.parametrize(("pause", "kept"), [(1, []), (40, [PNPM])])
def test_a_person_behind_a_host_of_claude_p_takes_time_to_type(pause, kept, project, checkout, path):
    transcript = Transcript(checkout, entrypoint="sdk-cli", start=LONG_AGO)
    for prompt in ("Add the cart page", "Make it wider", PNPM):
        transcript.user(prompt).assistant("Done.")
        transcript.start += timedelta(seconds=pause)
    project.capture.ingest(transcript.write(path))
    assert bodies(project) == kept


def test_remember_is_saved_as_its_turn_ends_without_a_model_and_past_a_busy_worker(project, talk, path, woken):
    project = with_unreachable_model(project)
    fire(project, "Stop", talk.user(CENTS).assistant("I'll remember that. " * 200).write(path))
    assert not woken
    with files.lock(project.store.state / "capture.lock"):
        fire(project, "Stop", talk.user(LAUNCH).assistant("Noted.").write(path))
    assert bodies(project) == [BLUEBIRD]
    project.capture.work()
    woken.clear()
    fire(project, "Stop", talk.user("Go on").assistant("Done.").write(path))
    assert not woken
    assert project.capture.status()["problems"] == []

    fire(project := configured(project, "capture.extractor", "rules"), "SessionEnd", path)
    assert bodies(project) == [BLUEBIRD, CENTS]


def test_a_turn_that_is_extracted_twice_does_not_count_as_said_again(project, talk, path):
    fire(project, "Stop", talk.user(LAUNCH).assistant("Noted.").write(path))
    fire(project, "SessionEnd", path)
    project.capture.run(project.capture.plan_again())
    (memory,) = project.memories(STATEMENTS)
    assert project.store.usage.of(memory.id).times_seen == 0
    assert "Bluebird" in project.memories(HANDOFFS)[0].body.partition("**Details:**")[2]


def test_clear_gives_a_handoff_before_any_model_answers(project, talk, path):
    project = with_unreachable_model(project)
    talk.user("Move the export to a job").assistant("The job is in place. " * 200).write(path)
    event = {"hook_event_name": "SessionEnd", "reason": "clear", "transcript_path": str(path), "session_id": "old"}
    queue.on_event(project.store, event)
    with files.lock(project.store.state / "capture.lock"):
        project.capture.work()
    assert queue.await_cleared(project.store) == "old"
    assert "The job is in place" in project.memories(HANDOFFS)[0].body


def test_a_rewind_takes_back_what_was_already_saved(project, talk, path):
    wrong = "Remember that the job queue runs on Kafka."
    fire(project, "Stop", talk.user("Add a job queue").assistant("Which?").user(wrong).assistant("OK.").write(path))
    assert bodies(project) == ["The job queue runs on Kafka."]
    fire(project, "SessionEnd", talk.rewind(wrong).user(CENTS).assistant("OK.").write(path))
    assert bodies(project) == [CENTS]
    assert "Kafka" not in project.memories(HANDOFFS)[0].body
    assert project.capture.search("Kafka") == []


def test_what_is_said_again_after_a_rewind_is_kept(project, talk, path):
    fire(project, "Stop", talk.user("Hello there").assistant("Hi.").user(LAUNCH).assistant("OK.").write(path))
    fire(project, "Stop", talk.rewind(LAUNCH).user(f"{LAUNCH} Go on.").assistant("OK.").write(path))
    assert bodies(project) == [BLUEBIRD]


def test_a_transcript_that_an_earlier_version_read_gives_nothing_twice(project, talk, path):
    talk.user(CENTS).assistant("Committing.").bash("git commit -m 'Use cents'", "").assistant("Done.").write(path)
    project.capture.ingest()
    ledger = Ledger(project.store.state)
    known = [turn for turn in talk.turns() if turn.kind != "commit"]
    ledger.add(known, str(path), "")
    ledger.mark(talk.session, [turn.id for turn in known], "done")
    ledger.close()
    assert project.capture.plan(path).new_turns == ()


@pytest.mark.parametrize("farewell", ["thx", "great, thanks, that's all for today", "ok"])
def test_a_handoff_gives_the_last_substantive_state(farewell, project, talk, path):
    talk.user("hi").assistant("Hello.").user("Add refunds to the billing API").assistant("Added.").edit("refunds.py")
    talk.user("Now cap the amount").assistant("Capped. Next step: the refund e-mail.")
    talk.user("commit it").bash("git commit", "").assistant("Committed.").user(farewell).assistant("You're welcome!")
    assert handoff_of(project, talk, path).body == (
        "**Goal:** Add refunds to the billing API\n\n"
        "**State:**\nLast request: Now cap the amount\n"
        "Last answer: Capped. Next step: the refund e-mail. Committed.\n\n"
        "**Next steps:**\n- the refund e-mail.\n\n"
        "**Details:**\n- Files changed: refunds.py"
    )


@pytest.mark.parametrize(
    ("request_", "thanks", "state"),
    [
        ("把发票导出改成后台任务", "好的，谢谢", "**状态：**\n最后的请求：把发票导出改成后台任务"),
        ("把發票匯出改成背景任務", "謝謝", "**狀態：**\n最後的請求：把發票匯出改成背景任務"),
    ],
)
def test_a_handoff_is_in_the_conversations_language(request_, thanks, state, project, talk, path):
    talk.user("run the invoice tests").assistant("OK.").user(request_).assistant("改好了。").user(thanks).assistant(
        "不客气"
    )
    assert state in handoff_of(project, talk, path).body


def test_a_stale_handoff_leaves_recall_and_returns_when_its_conversation_does(project, checkout, path):
    talk = Transcript(checkout, start=datetime.now(UTC) - timedelta(days=16)).user("Add refunds to billing")
    old = handoff_of(project, talk.assistant("Added."), path)
    assert old.status == "expired"
    talk.start = None
    new = handoff_of(project, talk.user("Now cap the amount").assistant("Capped."), path)
    assert (new.id, new.status) == (old.id, "active")


def test_a_handoff_without_an_expiry_gets_one(project):
    project.add("Old work", type="summary", tags=["handoff"], scope="private")
    project.capture.work()
    assert project.memories(HANDOFFS)[0].expires > datetime.now(UTC).date().isoformat()


def write_history(checkout, codex_home):
    Transcript(checkout, start=LONG_AGO).user(CENTS).assistant("OK. " * 900).write(project_dir(checkout) / "a.jsonl")
    (codex_home / "sessions/2024").mkdir(parents=True)
    for name, folder, text in (("own", checkout, PNPM), ("other", checkout.parent, LAUNCH)):
        header = {"type": "session_meta", "payload": {"id": name, "cwd": str(folder), "source": "cli"}}
        message = {"type": "response_item", "payload": {"type": "message", "role": "user", "content": text}}
        lines = "".join(json.dumps(record) + "\n" for record in (header, message))
        (codex_home / f"sessions/2024/rollout-{name}.jsonl.zst").write_bytes(zstandard.compress(lines.encode()))


def test_init_offers_the_past_and_shows_what_it_learned(project, checkout, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    offer_backfill(project, asks=False, yes=True)
    assert capsys.readouterr().err == ""
    write_history(checkout, tmp_path / "codex")
    offer_backfill(project, asks=False, yes=False)
    assert "ingest --source history" in capsys.readouterr().err
    assert bodies(project) == []
    offer_backfill(project, asks=False, yes=True)
    assert bodies(project) == [PNPM, CENTS]
    assert "Learned 2 memories" in capsys.readouterr().err
    assert not project.capture.has_history()


def test_the_offer_spends_nothing_unasked_and_can_use_the_rules(project, checkout, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    write_history(checkout, tmp_path / "codex")
    with_unreachable_model(project)
    offer_backfill(Project.open(), asks=False, yes=True)
    assert "about $" in capsys.readouterr().err
    assert project.capture.status()["pending"] == 0
    monkeypatch.setattr("click.prompt", lambda question, default, **_: default)
    offer_backfill(Project.open(), asks=True, yes=False)
    assert bodies(project) == [PNPM, CENTS]


def test_a_secret_is_masked_where_it_answers_a_question_and_where_it_returns(project, talk, path):
    password = "Tquxeu" + "78#mQm"
    fire(project, "PreCompact", talk.user("Fix the import").assistant("What is the database password?").write(path))
    fire(project, "PreCompact", talk.user(password).assistant("Thanks.").write(path))
    fire(project, "SessionEnd", talk.bash(f"load {password}", "").assistant(f"It accepted {password}.").write(path))
    assert project.capture.search("accepted")
    assert not anywhere_under(project.store.home, password)


def test_a_value_that_turns_out_to_be_a_secret_is_masked_in_what_was_archived(project, talk, path):
    password = "Tquxeu" + "78#mQm"
    fire(project, "PreCompact", talk.user("Fix the import").bash(f"load {password}", "").assistant("Done.").write(path))
    fire(project, "SessionEnd", talk.user(f"The password is {password}").assistant("Thanks.").write(path))
    assert not anywhere_under(project.store.state / "dialogue", password)


def test_a_conversation_above_several_checkouts_gives_only_this_projects_exchanges(project, checkout, path):
    talk = Transcript(checkout.parent, branch="HEAD", start=datetime.now(UTC) + timedelta(seconds=5))
    talk.user(PNPM).assistant("OK.").user(CENTS).assistant("OK.")
    visits = Visits.of(project.store.home, checkout.parent, talk.session)
    for turn, name in zip(talk.turns()[1::2], ("other", "shop"), strict=True):
        visits.add(time=turn.time, project=name, folder=str(checkout.with_name(name)))
    fire(project, "SessionEnd", talk.write(path))
    assert [(memory.body, memory.source["branch"]) for memory in project.memories(STATEMENTS)] == [(CENTS, "main")]
    assert project.capture.search("pnpm") == []
