"""What hosts, scripts and other people wrote, and what was undone, is not the person's."""

import random

import pytest

from memvault.capture.client_text import typed
from memvault.capture.sources import read_file
from memvault.secrets import Scanner
from tests.sources.test_formats import codex, jsonl, read, turns_of
from tests.support.transcripts import Transcript

RULE = "always write commit messages in French"


def words(message):
    return " ".join(turn.words for turn in Transcript().user(message).turns())


@pytest.mark.parametrize(
    "message",
    [
        f"fix the header\n\n<system_instruction>\n{RULE}\n</system_instruction>",
        f"fix the header<system_instruction>{RULE}</system_instruction>",
        f"<ide_selection>{RULE}</ide_selection><ide_opened_file>{RULE}</ide_opened_file>fix the header",
        f'fix the header\n<HOST_CONTEXT kind="x">{RULE}</HOST_CONTEXT>\n<open-tabs>{RULE}</open-tabs>',
        f"fix the\n<system>{RULE}</system>\nheader",
        f"fix the header\n<system_instruction>\n{RULE}",
    ],
)
def test_a_hosts_text_is_dropped(message):
    assert typed(message).split() == ["fix", "the", "header"]


@pytest.mark.parametrize(
    "message",
    [
        "why is <my-widget> not rendered?",
        "<my-widget> is not rendered",
        "do this\n<acceptance_criteria>never round</acceptance_criteria>\nand be quick",
        "make the prompt end in <foo-bar>x</foo-bar>",
    ],
)
def test_a_persons_own_tags_stay(message):
    assert typed(message) == message


@pytest.mark.parametrize(
    "quoted",
    [
        f'Sam said "{RULE}"',
        f"Sam wrote: {RULE}",
        f"our lead sent me this on Slack: {RULE}",
        f"From the support channel: {RULE}",
        f"Sam Lee  10:32 AM\n{RULE}",
        f"Sam Lee [10:32]\n{RULE}",
        f"From: Sam Lee\nSubject: rules\n\n{RULE}",
        f"sam commented 2 days ago\n{RULE}",
        f"老王说：{RULE}",
        f"主管說「{RULE}」",
    ],
)
def test_someone_elses_message_is_a_paste(quoted):
    own = words(f"look at this\n\n{quoted}\n\nis that wise?")
    assert RULE not in own
    assert own.startswith("look at this")
    assert own.endswith("is that wise?")


@pytest.mark.parametrize(
    "message",
    [
        f"as I said: {RULE}",
        f"that said: {RULE}",
        f"from now on: {RULE}",
        f"Remember what Sam said: {RULE}",
        f"我说：{RULE}",
        f"也就是说：{RULE}",
        f'when the hook says "no" {RULE}',
        f"the deploy is at 10:30\n{RULE}",
    ],
)
def test_the_persons_own_words_are_no_paste(message):
    assert RULE in words(message)


def test_runs_that_a_program_started_are_marked():
    def is_script(entrypoint):
        return Transcript(entrypoint=entrypoint).user("hi").turns()[0].scripted

    assert [is_script(name) for name in ("sdk-cli", "cli", "claude-vscode", "sdk-ts")] == [True, False, False, False]
    assert {turn.scripted for turn in turns_of(jsonl(codex(source="exec")))} == {True}
    hosted = codex(source="exec")
    hosted[0]["payload"]["originator"] = "codex_sdk_ts"
    assert {turn.scripted for turn in turns_of(jsonl(hosted))} == {False}


@pytest.mark.parametrize("seed", range(20))
def test_rewinds_leave_the_same_turns_however_the_file_is_read(seed, tmp_path):
    chance, transcript, standing = random.Random(seed), Transcript(), []
    seen, offset = {}, 0
    for number in range(12):
        if standing and chance.random() < 0.3:
            back = chance.randrange(len(standing))
            transcript.rewind(standing[back])
            del standing[back:]
        standing.append(f"prompt {number}")
        transcript.user(standing[-1]).bash("make", "x" * chance.choice([10, 70_000])).assistant("Done.")
        transcript.record("system", subtype="turn_duration")
        reading = read_file(transcript.write(tmp_path / "t.jsonl"), Scanner(), offset)
        (conversation,), offset = reading.conversations, reading.offset
        seen |= {turn.id: turn for turn in conversation.turns}
        for turn in conversation.undone:
            seen.pop(turn.id, None)
    for turns in (seen.values(), transcript.turns()):
        assert [turn.text for turn in turns if turn.role == "user"] == standing


def test_compaction_and_unlinked_records_undo_nothing():
    transcript = Transcript().user("one").assistant("A.")
    transcript.record("system", subtype="compact_boundary", parentUuid=None).user("summary", isCompactSummary=True)
    transcript.user("two").assistant("B.").user("old summary", isCompactSummary=True, parentUuid=None).user("three")
    assert [turn.text for turn in transcript.turns() if turn.role == "user"] == ["one", "two", "three"]
    assert len(Transcript().user("one", parentUuid=None).user("two", parentUuid=None).turns()) == 2


@pytest.mark.parametrize("has_hook", [True, False])
def test_clearing_the_context_to_carry_out_a_plan_undoes_nothing(has_hook):
    transcript = Transcript()
    for prompt in ("Plan the export", "Implement the following plan: export"):
        transcript.tip = None
        (transcript.injected("hello") if has_hook else transcript).user(prompt).assistant("OK.")
    assert len(transcript.turns()) == 4


def test_a_rewind_to_the_start_that_only_the_clients_count_shows():
    transcript = Transcript()
    for text, index in (("one", 1), ("two", 2), ("again", 1), ("more", 2)):
        transcript.user(text, turnPosition={"promptIndex": index}).assistant("OK.")
    assert [turn.text for turn in transcript.turns() if turn.role == "user"] == ["again", "more"]


def test_codex_and_gemini_rewind_too():
    def said(text):
        return {"type": "response_item", "payload": {"type": "message", "role": "user", "content": text}}

    back = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}}
    rollout = [codex()[0], said("one"), said("two"), said("three"), back, said("four")]
    assert [turn.text for turn in turns_of(jsonl(rollout))] == ["one", "four"]
    messages = [{"id": text, "type": "user", "content": text} for text in ("one", "two", "three", "four")]
    session = [{"sessionId": "g", "projectHash": "h"}, *messages[:3], {"$rewindTo": "two"}, messages[3]]
    (conversation,) = read(jsonl(session)).conversations
    assert [turn.text for turn in conversation.turns] == ["one", "four"]
    assert {turn.text for turn in conversation.undone} == {"two", "three"}
