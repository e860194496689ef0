import json
import random

import pytest

from memvault.capture.dialogue import Reading, Turn
from memvault.capture.sources import read_file, streams
from memvault.secrets import Scanner
from tests.support.transcripts import Transcript

TOKEN = "gh" + "p_" + "Zx81Qw7LmN4vB2cR9tY6uK3aS5dF0gH1jP8e"
RECALLED = "<memvault>\nNotes from earlier work.\n- [m7k2q9xw4t] The gateway listens on port 8080.\n</memvault>"


def said(transcript):
    return [(turn.kind, turn.text) for turn in transcript.turns()]


def read(path, offset=0):
    reading = read_file(path, Scanner(), offset)
    return [turn for conversation in reading.conversations for turn in conversation.turns], reading


def full_session():
    return (
        Transcript()
        .injected(RECALLED)
        .user("Add refunds <private>for Initech Ltd</private>")
        .assistant("The gateway listens on port 8080. Adding them for Initech Ltd now.")
        .edit("billing/refunds.py")
        .bash("pytest", "collected 3 items\nFAILED tests/test_refunds.py::test_cap - assert 1 == 2\n")
        .mid_turn("and cap the amount")
        .refusal("npm install", "use pnpm")
        .answer("Which currency?", "Euros")
        .tool("mcp__memvault__search", {"query": "tax"}, "[m0000000a1] Tax rates come from the ledger service.")
        .assistant("Tax rates come from the ledger service.\nRefunds are in.")
        .record("system", subtype="away_summary", content="Refunds are done. (disable recaps in /config)")
    )


def test_a_session_becomes_dialogue():
    turns = full_session().turns()
    assert [(turn.role, turn.kind, turn.text, turn.about) for turn in turns] == [
        ("user", "prompt", "Add refunds", ""),
        ("assistant", "reply", "Adding them  now.", ""),
        ("user", "mid-turn", "and cap the amount", ""),
        ("user", "refusal", "use pnpm", "Bash npm install"),
        ("user", "answer", "Euros", "Which currency?"),
        ("assistant", "reply", "Refunds are in.", ""),
        ("assistant", "recap", "Refunds are done.", ""),
    ]
    reply = turns[1]
    assert (reply.agent, reply.line, reply.cwd, reply.branch) == ("claude-code", 3, "/home/dev/shop", "main")
    assert reply.files == ("billing/refunds.py",)
    assert reply.errors == ("FAILED tests/test_refunds.py::test_cap - assert 1 == 2",)
    assert Turn.from_json(json.loads(json.dumps(reply.to_json()))) == reply


def test_text_that_nobody_typed_is_left_out():
    transcript = Transcript()
    for text in [
        "<command-name>/compact</command-name>\n<command-args>keep all of the decisions</command-args>",
        "<local-command-stdout>Compacted</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<task-notification>\n<result>Always use yarn</result>\n</task-notification>\nRead the output file.",
        "<some-future-tag>Always use yarn</some-future-tag>",
        "[Request interrupted by user]",
        "This session is being continued from a previous conversation that ran out of context.",
        RECALLED,
    ]:
        transcript.user(text)
    transcript.user("expanded", isMeta=True).user("summary", isCompactSummary=True)
    transcript.user("peer", origin={"kind": "peer"}).mid_turn("finished", origin="task-notification")
    transcript.record("api-request-blob", message={"role": "user", "content": "a copy"})
    transcript.assistant("Rate limit reached", isApiErrorMessage=True)
    transcript.bash("cat notes", "The user doesn't want to proceed. the user said:\nalways use yarn")
    transcript.user([{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Fix it"}])
    assert said(transcript) == [("activity", ""), ("prompt", "Fix it")]


def test_a_subagent_is_not_the_person_and_has_its_own_conversation():
    parent, task = Transcript(session="s").user("Find it").user("Search", isSidechain=True, agentId="a1").turns()
    assert (parent.conversation, task.conversation, task.role, task.kind) == ("s", "s-agent-a1", "assistant", "task")


def test_answers_of_older_clients_and_unanswered_questions():
    output = 'User has answered your questions: "Which db?"="x", "Style?"="Tabs, wide". You can now continue.'
    transcript = Transcript().tool("AskUserQuestion", {}, output)
    transcript.tool("AskUserQuestion", {}, "", details={"answers": {"Idle?": "Default"}, "afkTimeoutMs": 60000})
    assert [(turn.about, turn.text) for turn in transcript.turns()] == [("Which db?", "x"), ("Style?", "Tabs, wide")]


def test_only_the_latest_task_list_is_kept():
    transcript = Transcript().todos("one", "two").edit("a.py").assistant("Half way.").todos("two")
    turns = transcript.turns()
    assert [turn.text for turn in turns if turn.kind == "todos"] == ["two"]
    assert [path for turn in turns for path in turn.files] == ["a.py"]


def test_a_reply_that_changes_a_recalled_memory_is_kept():
    transcript = (
        Transcript().injected(RECALLED).assistant("From memory: the gateway listens on port 8080 [m7k2q9xw4t].")
    )
    transcript.assistant("The gateway listens on port 9090.").assistant("The gateway never listens on port 8080.")
    assert [text for _, text in said(transcript)] == [
        "The gateway listens on port 9090.",
        "The gateway never listens on port 8080.",
    ]


def test_pastes_are_marked_and_shortened():
    log = "\n".join(f"2027-01-04 09:00:{second:02} ERROR connection reset by peer" for second in range(60))
    (turn,) = Transcript().user(f"Why?\n{log}\nIt began today.").turns()
    assert turn.words.split() == ["Why?", "It", "began", "today."]
    assert "connection reset" in turn.text and len(turn.text) < 700


@pytest.mark.parametrize("padding", [0, 170, 380, 1980, 13_310])
def test_no_part_of_a_secret_survives_a_cut(padding):
    text = f"{'x' * padding} {TOKEN} {'y ' * 15_000}"
    transcript = Transcript(branch=TOKEN).user(f"```\n{text}\n```").assistant(text).bash("run", f"Error: {text}")
    transcript.refusal(text, text).answer(text, text).todos(text).edit(TOKEN)
    assert TOKEN[:8] not in repr(transcript.turns())


def test_a_fork_has_the_same_turn_ids():
    original = full_session()
    assert [turn.id for turn in original.fork().turns()] == [turn.id for turn in original.turns()]


def test_text_recalled_long_before_the_offset_is_still_known(tmp_path):
    transcript = Transcript().user("Start").injected(RECALLED).user("For <private>Initech Ltd</private>")
    offset = len(transcript.bash("cat big", "x" * 200_000).user("Go on").to_bytes())
    path = transcript.assistant("The gateway listens on port 8080. Billed Initech Ltd.").write(tmp_path / "session")
    assert [turn.text for turn in read(path, offset)[0]] == ["Billed ."]


def test_reading_in_pieces_gives_the_same_dialogue(tmp_path):
    data, path = full_session().to_bytes(), tmp_path / "session"
    path.write_bytes(data)
    whole = [(turn.id, turn.text, turn.about, turn.line) for turn in read(path)[0]]
    chance = random.Random(1)
    line_ends = [position for position, byte in enumerate(data) if byte == ord("\n")]
    for _ in range(40):
        offset, pieces = 0, []
        for size in sorted(
            [*chance.sample(range(line_ends[0], len(data)), 5), *chance.sample(line_ends, 3), len(data)]
        ):
            path.write_bytes(data[:size])
            turns, reading = read(path, offset)
            assert reading.skipped == ()
            offset = reading.offset
            pieces += [(turn.id, turn.text, turn.about, turn.line) for turn in turns if turn.text]
        assert (pieces, offset) == (whole, len(data))


def test_a_first_line_still_being_written_is_no_error(tmp_path):
    (tmp_path / "new").write_bytes(full_session().to_bytes()[:50])
    assert read(tmp_path / "new")[1] == Reading((), 0, (1,))


def test_an_offset_that_no_longer_fits_reads_everything(tmp_path):
    path = full_session().write(tmp_path / "session")
    assert read(path, 10**9)[0] == read(path, 7)[0] == read(path)[0]


def test_damaged_and_overlong_lines_cost_only_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "LINE_LIMIT", 300_000)
    first, long, last = Transcript().user("first").user("x" * 400_000).user("last").to_bytes().splitlines()
    lines = [first[40:], first, first[:60], b"\xff\x00", b"[1]", b"", long, b'{"a":' * 50_000, last]
    (tmp_path / "damaged").write_bytes(b"\r\n".join(lines))
    turns, reading = read(tmp_path / "damaged")
    assert [(turn.text, turn.line) for turn in turns] == [("first", 2), ("last", 9)]
    assert reading.skipped == (1, 3, 4, 5, 7, 8)
