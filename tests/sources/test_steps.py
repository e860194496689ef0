"""The agent's commands, what it wrote in commits and pull requests, and the person's slash commands."""

import json
import random

import pytest

from memvault.capture.dialogue import ShellStep, Turn
from memvault.capture.sources import read_file
from memvault.capture.sources.commits import written_texts
from memvault.secrets import Scanner
from tests.sources.test_claude_code import TOKEN, said
from tests.sources.test_formats import codex, jsonl, turns_of
from tests.support.transcripts import Transcript

FOOTER = "🤖 Generated with [Claude Code](https://claude.com/claude-code)\n\nCo-Authored-By: Claude <a@example.test>"


def steps(turns):
    return [step for turn in turns for step in turn.steps]


def test_a_failure_behind_a_pipe_and_what_was_changed_next():
    transcript = Transcript().user("test it").bash("pytest | tail", "FAILED test_a.py::test_total\n1 failed")
    transcript.edit("cart.py").bash("pytest", "1 passed").bash("cat log", "ValueError: old news")
    transcript.refusal("git push", "not yet").bash("rm -r x", "PreToolUse:Bash hook error: no", is_error=True)
    transcript.bash("make", "Exit code 2\nmake: nothing to be done", is_error=True)
    assert steps(transcript.turns()) == [
        ShellStep("pytest | tail", "FAILED test_a.py::test_total"),
        ShellStep("pytest", "", ("cart.py",)),
        ShellStep("cat log"),
        ShellStep("make", "make: nothing to be done"),
    ]
    assert [Turn.from_json(json.loads(json.dumps(turn.to_json()))) for turn in transcript.turns()] == transcript.turns()


def test_a_command_is_redacted_and_short():
    transcript = Transcript().bash(f"curl -H 'Authorization: {TOKEN}' " + "x" * 900, "")
    first, second = steps(transcript.bash("python - <<'E'\nprint(1)\nE\nls", "").turns())
    assert TOKEN[:12] not in first.command
    assert len(first.command) == 300
    assert "print" not in second.command


@pytest.mark.parametrize("seed", range(5))
def test_no_step_is_lost_or_doubled_when_a_file_is_read_as_it_grows(seed, tmp_path):
    chance, transcript = random.Random(seed), Transcript().user("go").assistant("Going.")
    for number in range(100):
        transcript.edit(f"{number}.py").bash(f"make t{number}", "ok")
    lines, file, offset, turns = transcript.to_bytes().splitlines(keepends=True), tmp_path / "t.jsonl", 0, []
    for end in sorted([*chance.sample(range(1, len(lines)), 3), len(lines)]):
        file.write_bytes(b"".join(lines[:end]))
        reading = read_file(file, Scanner(), offset)
        offset = reading.offset
        turns += [turn for conversation in reading.conversations for turn in conversation.turns]
    assert steps(turns) == [ShellStep(f"make t{number}", "", (f"{number}.py",)) for number in range(100)]
    assert max(len(turn.steps) for turn in turns) <= 40


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git add . && git commit -am 'Fix it' -m \"It broke.\"", [("commit", "Fix it\n\nIt broke.")]),
        ("git -C web commit --message='Fix it'", [("commit", "Fix it")]),
        (
            f'git commit -m "$(cat <<\'EOF\'\nFix "it"\n\nIt\'s slow; very.\n\n{FOOTER}\nEOF\n)"',
            [("commit", 'Fix "it"\n\nIt\'s slow; very.')],
        ),
        ("git commit -F - <<EOF\nFix it\n\nChange-Id: I12\nEOF", [("commit", "Fix it")]),
        (
            "cat > a.py <<'E'\nx = 1\nE\ngit commit -m 'Add a' && "
            "gh pr create --draft --title 'Add a' --body \"$(cat <<'EOF'\nWhy.\nEOF\n)\"",
            [("commit", "Add a"), ("pull request", "Add a\n\nWhy.")],
        ),
        ("git commit --amend --no-edit; echo 'git commit -m no'; git commit -m \"$MESSAGE\"", []),
    ],
)
def test_commit_messages_and_pull_requests(line, expected):
    assert list(written_texts(line)) == expected


def test_a_commit_counts_once_and_only_if_it_ran():
    transcript = Transcript().refusal("git commit -m 'First try'", "wait")
    transcript.bash("git commit -m 'Fix it'", "Exit code 1\nhook failed", is_error=True).bash(
        "git commit -m 'Fix it'", ""
    )
    assert [text for kind, text in said(transcript) if kind == "commit"] == ["Fix it"]


def test_a_custom_slash_command():
    command = "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
    command += "<command-args>12</command-args>"
    assert said(Transcript().user(command)) == [("command", "/review 12")]


def test_a_message_that_only_the_queue_holds_is_read_once():
    def queue(operation, **fields):
        transcript.records.append({"type": "queue-operation", "operation": operation, "sessionId": "s", **fields})

    transcript = Transcript(session="s")
    for text, operation in (
        ("don't amend", "remove"),
        ("taken back", "popAll"),
        ("twice", "remove"),
        ("next", "dequeue"),
    ):
        queue("enqueue", content=text)
        queue(operation)
    transcript.mid_turn("twice").assistant("OK.").user("next")
    assert said(transcript) == [
        ("mid-turn", "twice"),
        ("mid-turn", "don't amend"),
        ("reply", "OK."),
        ("prompt", "next"),
    ]


def test_codex_commands_also_when_they_are_polled():
    def call(id, name, output, **arguments):
        asked = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
        told = {"type": "function_call_output", "call_id": id, "output": output}
        return [{"type": "response_item", "payload": payload} for payload in (asked, told)]

    rollout = [
        codex()[0],
        *call("a", "shell", "Exit code: 0\nOutput:\nok", command=["bash", "-lc", "git commit -m 'Fix it'"]),
        *call("b", "exec_command", "Process running with session ID 7\nOutput:\n", cmd="cargo test"),
        *call("c", "write_stdin", "Process exited with code 101\nOutput:\nerror: no such crate", session_id=7),
        *call("d", "exec_command", "exec command rejected by user", cmd="git push"),
    ]
    turns = turns_of(jsonl(rollout))
    assert steps(turns) == [ShellStep("git commit -m 'Fix it'"), ShellStep("cargo test", "error: no such crate")]
    assert [turn.text for turn in turns if turn.kind == "commit"] == ["Fix it"]


def test_gemini_commands():
    result = [{"functionResponse": {"response": {"output": "Command: make\nOutput: no rule\nExit Code: 2"}}}]
    call = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result}
    calls = [call, call | {"status": "cancelled"}]
    (step,) = steps(turns_of(jsonl([{"id": "a", "type": "gemini", "content": "Building.", "toolCalls": calls}])))
    assert step == ShellStep("make", "no rule")
