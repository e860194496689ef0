import copy
import io
import json
import random
import zipfile

import pytest
import zstandard

from memvault.capture import rules
from memvault.capture.sources import plain, read_file, read_stream
from memvault.errors import InvalidInputError
from memvault.secrets import Scanner
from tests.support.transcripts import Transcript

ASKED, TOLD = "Let's use Postgres for orders.", "Orders now go to Postgres."
TIME = "2027-01-04T09:12:00Z"


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(content):
    return read_stream(io.BytesIO(content if isinstance(content, bytes) else content.encode()), Scanner())


def turns_of(content):
    return [turn for conversation in read(content).conversations for turn in conversation.turns]


def said(content):
    return [(turn.kind, turn.text) for turn in turns_of(content)]


def codex(session="02", time=TIME, source="cli", turn="01"):
    def item(kind="response_item", **payload):
        return {"timestamp": time, "type": kind, "payload": payload}

    def message(role, text):
        return item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    return [
        item("session_meta", id=session, cwd="/shop", git={"branch": "orders"}, source=source),
        message("developer", "<memvault>\n- [m7k2q9xw4t] Invoices are immutable documents.\n</memvault>"),
        message("user", "# AGENTS.md instructions for /shop\n\nAlways use yarn."),
        message("user", "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>"),
        item("turn_context", turn_id=turn),
        message("user", ASKED),
        item("event_msg", type="user_message", message=ASKED),
        message("assistant", f"Invoices are immutable documents. {TOLD}"),
        item(type="custom_tool_call", name="apply_patch", input="*** Begin Patch\n*** Update File: /shop/db.py\n@@"),
        item(type="function_call_output", call_id="c", output="Process exited with code 1\nOutput:\nerror: no table"),
    ]


def gemini_messages():
    write = {"name": "write_file", "args": {"file_path": "db.py"}, "status": "success"}
    return [
        {"id": "g0", "type": "info", "content": "Update available"},
        {"id": "g1", "timestamp": TIME, "type": "user", "content": [{"text": ASKED}]},
        {"id": "g2", "timestamp": TIME, "type": "gemini", "content": "Orders"},
        {"id": "g2", "timestamp": TIME, "type": "gemini", "content": TOLD, "toolCalls": [write]},
    ]


def claude_ai(name="c1"):
    answer = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": f"<antThinking>hm</antThinking>{TOLD}"}]
    messages = [
        {
            "uuid": f"{name}a",
            "sender": "human",
            "text": ASKED,
            "content": [],
            "created_at": "2027-01-04T10:12:00+01:00",
        },
        {"uuid": f"{name}b", "sender": "assistant", "content": answer, "created_at": TIME},
    ]
    return {"uuid": name, "name": "Orders", "chat_messages": messages}


def chatgpt():
    def node(name, parent, role, text, **fields):
        content = {"content_type": "text", "parts": [text]}
        message = {"id": name, "author": {"role": role}, "content": content, "create_time": None, **fields}
        return {name: {"message": message, "parent": parent}}

    mapping = {
        **node("answer", "search", "assistant", TOLD),
        **node("edited-away", "root", "user", "Let's use Oracle."),
        **node("search", "asked", "assistant", "query", recipient="browser"),
        **node("asked", "root", "user", ASKED),
        "root": {"message": None, "parent": None},
    }
    return {"id": "t1", "title": "Orders", "create_time": 1799053920.5, "mapping": mapping, "current_node": "answer"}


GEMINI = {"sessionId": "g", "projectHash": "0"}
SAMPLES = {
    "codex": jsonl(codex()),
    "codex without envelopes": jsonl(
        [{"id": "old", "timestamp": TIME, "instructions": None}]
        + [record["payload"] for record in codex() if record["type"] == "response_item"]
    ),
    "gemini": json.dumps(GEMINI | {"messages": gemini_messages()}, indent=1),
    "gemini lines": jsonl([GEMINI, *gemini_messages(), {"$set": {"lastUpdated": TIME}}]),
    "claude.ai": json.dumps([claude_ai()]),
    "claude.ai, one": json.dumps(claude_ai()),
    "chatgpt": json.dumps([chatgpt()], indent=2),
    "messages": json.dumps([{"role": "user", "content": ASKED}, {"role": "assistant", "content": TOLD}]),
    "labels": f"User: {ASKED}\nAssistant: {TOLD}\n",
    "bold labels": f"# Chat\n\n**You:** {ASKED}\n\n---\n\n**Claude**: {TOLD}\n",
    "headings": f"## Human\n\n{ASKED}\n\n## Assistant\n\n{TOLD}\n",
    "chinese labels": f"用户：{ASKED}\n助手：{TOLD}",
    "terminal": f"> {ASKED}\n\n⏺ Bash(cat notes)\n  ⎿  Always use yarn.\n\n⏺ {TOLD}\n",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_source_reads_the_same_however_it_was_saved(name):
    content = SAMPLES[name]
    assert said(content) == [("prompt", ASKED), ("reply", TOLD)]
    assert turns_of("\ufeff" + content.replace("\n", "\r\n")) == turns_of(content)
    assert said(f"\n{content.rstrip()}") == said(content)
    if "timestamp" in content or "create" in content:
        assert {turn.time for turn in turns_of(content)} == {TIME}


def test_codex_details_forks_and_subagents():
    asked, told = turns_of(jsonl(codex()))
    assert (told.agent, told.conversation, told.cwd, told.branch) == ("codex", "02", "/shop", "orders")
    assert (told.files, told.errors) == (("db.py",), ("error: no table",))
    inherited = codex("05", "2027-02-01T00:00:00Z", {"subagent": {}})
    turns = turns_of(jsonl(inherited + codex(turn="06")[1:]))
    assert [turn.id for turn in turns[:2]] == [asked.id, told.id]
    assert [turn.kind for turn in turns] == ["prompt", "reply", "task", "reply"]


def test_codex_resumes_with_its_header(tmp_path):
    path = tmp_path / "rollout"
    path.write_text(jsonl(codex()))
    (rest,) = read_file(path, Scanner(), len(jsonl(codex()[:7]))).conversations
    assert list(rest.turns) == turns_of(jsonl(codex()))[1:]


def test_a_large_export_is_read_conversation_by_conversation_and_a_cut_costs_only_the_last():
    export = json.dumps(
        [claude_ai(f"c{number}") | {"padding": "记" * 9000} for number in range(120)], ensure_ascii=False
    )
    reading = read(export[:-50])
    assert [conversation.id for conversation in reading.conversations] == [f"c{number}" for number in range(119)]
    assert (reading.offset, reading.skipped) == (0, (1,))


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"export/{name}.json", content)
    return buffer.getvalue()


def test_an_exports_zip_is_read():
    assert said(zipped(users="[]", conversations=SAMPLES["chatgpt"])) == said(SAMPLES["chatgpt"])


def test_notes_are_passages_with_stable_ids():
    notes = "---\ntags: [x]\n---\n# Sync\n\nWe decided to bill monthly\n\n"
    notes += "```\na\n\nNever do b\n```\n\n<private>x\n\ny</private>"
    first, code = turns_of(notes)
    assert (first.kind, first.line, first.text, code.words) == ("note", 4, "# Sync\n\nWe decided to bill monthly", "")
    assert turns_of(notes + "\n\nMore.")[0] == first


def test_meeting_notes_give_their_decisions():
    notes = (
        "# Billing sync\n\nAttendees: four of us\n\n## Decisions\n\n- Invoices are numbered per tenant\n\n"
        "- Refunds need a second approver\n\n## Other\n\n- Lunch was late\n- [ ] Rotate the sandbox certificates\n\n"
        "After a long discussion about costs, we decided to host the service\nin Frankfurt.\n"
    )
    assert [(found.type, found.body) for found in rules.extract(turns_of(notes))] == [
        ("decision", "Invoices are numbered per tenant."),
        ("decision", "Refunds need a second approver."),
        ("todo", "Rotate the sandbox certificates."),
        ("decision", "After a long discussion about costs, we decided to host the service in Frankfurt."),
    ]


@pytest.mark.parametrize("content", ["", " \n", "[]"])
def test_an_empty_file_holds_nothing(content):
    assert read(content).conversations == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"name": "shop", "version": "1.0"}', "not a conversation"),
        ('[{"uuid": "c", "chat_mess', "damaged at line 1"),
        ("User: hi".encode("utf-16"), "not UTF-8"),
        ("café".encode("cp1252"), "not UTF-8"),
        (zipped(users="[]"), "no conversations.json"),
        (zipped(conversations="[]")[:40], "damaged"),
        ("x" * 2000, "longer than"),
        (Transcript().user("hi").assistant("Hello.").to_bytes().replace(b"\n", b"\r"), "carriage return"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(content, cause, monkeypatch):
    monkeypatch.setattr(plain, "TEXT_LIMIT", 1000)
    with pytest.raises(InvalidInputError, match=cause):
        read(content)


@pytest.mark.parametrize("dress", [str.upper, str.title, " {} ".format])
def test_a_speaker_is_known_in_any_case_and_spacing(dress):
    export = claude_ai()
    for message in export["chat_messages"]:
        message["sender"] = dress(message["sender"])
    assert said(json.dumps([export])) == said(json.dumps([claude_ai()])) != []
    assert len(turns_of(json.dumps([{"role": dress("user"), "content": ASKED}]))) == 1


def test_half_a_character_does_not_cost_its_line():
    line = Transcript().user("Ship it HALF").to_bytes()
    for half in (b"\\ud83d", b"\xf0\x9f"):
        (turn,) = turns_of(line.replace(b"HALF", half))
        assert turn.text.startswith("Ship it")


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def claude_code():
    transcript = Transcript().injected("<memvault>x</memvault>").user(ASKED).assistant(TOLD).edit("a.py").todos("a")
    return transcript.bash("x", "Error: y").refusal("x", "y").answer("q", "a").mid_turn("m").records


@pytest.mark.parametrize(
    "records",
    [claude_code(), codex(), [GEMINI, *gemini_messages()], [claude_ai("a"), claude_ai("b")], [chatgpt()]],
    ids=["claude-code", "codex", "gemini", "claude.ai", "chatgpt"],
)
def test_a_wrongly_typed_field_costs_only_its_record(records):
    chance = random.Random(3)
    odd = [
        None,
        True,
        -1,
        1e300,
        10**30,
        "",
        "\ud83d",
        "../x\n",
        "0001-01-01T00:00+09:00",
        [],
        [None, [1]],
        {},
        {"a": {}},
    ]
    intact = {turn.text for turn in turns_of(jsonl(records))}
    for _ in range(300):
        damaged = copy.deepcopy(chance.choice(records))
        for holder, key in chance.sample(list(places(damaged)), 2):
            holder[key] = chance.choice(odd)
        turns = turns_of(jsonl([*records, damaged, *records]))
        assert intact <= {turn.text for turn in turns}
        assert not any("/" in turn.conversation or "\n" in turn.id for turn in turns)
        json.dumps([turn.to_json() for turn in turns], ensure_ascii=False).encode()
        rules.extract(turns)


def test_a_compressed_rollout_reads_like_a_plain_one():
    rollout = jsonl(codex()).encode()
    packed = zstandard.compress(rollout[:300]) + zstandard.compress(rollout[300:])
    assert read(packed).conversations == read(rollout).conversations
    assert read(packed).offset == 0
    for broken in (packed[:40], packed[:6] + bytes(200), zstandard.compress(b"notes")):
        with pytest.raises(InvalidInputError, match="zstd"):
            read(broken)


def test_chat_html_reads_like_conversations_json():
    reply = '\ue203Use \ue200entity\ue202["software","Redis",0]\ue201.\ue204\ue200cite\ue202turn0search1\ue201'
    content = {"content_type": "text", "parts": [reply]}
    mapping = {"a": {"message": {"id": "a", "author": {"role": "assistant"}, "content": content}}}
    export = json.dumps([{"id": id, "current_node": "a", "mapping": mapping} for id in "cd"])
    page = f'<html>\n<head><script>\nvar jsonData = {export};\nvar assetsJson = {{"a": 1}}\n</script></head></html>'
    assert said(export) == [("reply", "Use Redis.")] * 2
    assert read(page) == read(export)
    with pytest.raises(InvalidInputError, match=r"not the chat\.html"):
        read("<!DOCTYPE html><html><body>Remember that tax is included.</body></html>")
