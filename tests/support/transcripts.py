"""Builds Claude Code transcripts for tests, in the client's own record shapes."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)


class Transcript:
    """Each method appends records and returns the transcript. Records are stamped from `start`, by default now."""

    def __init__(self, cwd="/home/dev/shop", session=None, branch="main", start=None, entrypoint="cli"):
        self.entrypoint = entrypoint
        self.tip = None  # the record that the next one follows
        self.cwd, self.branch = str(cwd), branch
        self.session = session or str(uuid.uuid4())
        self.start = start
        self.records = []

    def record(self, kind, **fields):
        moment = self.start + timedelta(seconds=len(self.records)) if self.start else datetime.now(UTC)
        envelope = {
            "type": kind,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.session}/{len(self.records)}")),
            "sessionId": self.session,
            "timestamp": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "cwd": self.cwd,
            "gitBranch": self.branch,
            "isSidechain": False,
            "entrypoint": self.entrypoint,
            "parentUuid": self.tip,
        }
        self.tip = envelope["uuid"]
        self.records.append(envelope | fields)
        return self

    def user(self, text, **fields):
        return self.record("user", message={"role": "user", "content": text}, **fields)

    def assistant(self, text, **fields):
        return self.record(
            "assistant", message={"role": "assistant", "content": [{"type": "text", "text": text}]}, **fields
        )

    def mid_turn(self, text, origin="human"):
        attachment = {"type": "queued_command", "prompt": text, "commandMode": "prompt", "origin": {"kind": origin}}
        return self.record("attachment", attachment=attachment)

    def injected(self, text):
        return self.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def tool(self, name, arguments, output="", is_error=False, details=None):
        call = f"toolu_{len(self.records):06}"
        use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self.record("assistant", message={"role": "assistant", "content": [use]})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": is_error}
        return self.user([result], toolUseResult=details or {})

    def bash(self, command, output, is_error=False):
        return self.tool("Bash", {"command": command}, output, is_error)

    def edit(self, path):
        return self.tool("Edit", {"file_path": f"{self.cwd}/{path}"}, "The file has been updated.")

    def refusal(self, command, reason):
        return self.bash(command, REFUSAL + reason, is_error=True)

    def answer(self, question, answer):
        questions = [{"question": question}]
        details = {"questions": questions, "answers": {question: answer}}
        output = f'User has answered your questions: "{question}"="{answer}".'
        return self.tool("AskUserQuestion", {"questions": questions}, output, details=details)

    def todos(self, *open_tasks):
        return self.tool("TodoWrite", {"todos": [{"content": task, "status": "pending"} for task in open_tasks]})

    def rewind(self, prompt):
        """Go back to just before a prompt, as /rewind does."""
        self.tip = next(one for one in self.records if one.get("message", {}).get("content") == prompt)["parentUuid"]
        return self

    def fork(self):
        """A copy as the client makes one: the same uuids under a new session id."""
        copy = Transcript(self.cwd, branch=self.branch, start=self.start)
        copy.records = [record | {"sessionId": copy.session} for record in self.records]
        copy.tip = self.tip
        return copy

    def to_bytes(self):
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in self.records).encode()

    def write(self, path):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())
        return path

    def turns(self):
        """The dialogue, through the real reader."""
        from io import BytesIO

        from memvault.capture.sources import read_stream
        from memvault.secrets import Scanner

        reading = read_stream(BytesIO(self.to_bytes()), Scanner())
        return [turn for conversation in reading.conversations for turn in conversation.turns]
