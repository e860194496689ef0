"""Gemini CLI sessions: one JSON object, or JSON Lines in which a repeated id updates a message."""

import re

from memvault.capture.client_text import typed
from memvault.capture.sources.collector import Collector, Place, TranscriptReader
from memvault.capture.sources.fields import child, children, keyword, open_items, prose, string
from memvault.capture.sources.streams import Record

_EXIT = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


class Gemini(TranscriptReader):
    """Reads a session in either form."""

    def __init__(self, collector: Collector) -> None:
        super().__init__(collector)
        self._header: Record = {}
        self._first_lines: dict[str, int] = {}  # by message id

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") == "gemini":
            return True
        return "sessionId" in record and "type" not in record and ("projectHash" in record or "messages" in record)

    def feed(self, record: Record, line: int) -> None:
        if "sessionId" in record and "type" not in record:
            self._header = record
        if undone_from := self._first_lines.get(string(record, "$rewindTo")) if "$rewindTo" in record else 0:
            self.out.undo(undone_from)
        self._message(record, line)
        for position, message in enumerate(children(child(record, "$set") or record, "messages"), 1):
            self._message(message, line if "$set" in record else position)

    def _message(self, message: Record, line: int) -> None:
        self._first_lines.setdefault(string(message, "id"), line)
        session = string(self._header, "sessionId")
        self.out.place = Place("gemini-cli", session, string(message, "id"), line, message.get("timestamp"))
        text = prose(message.get("displayContent") or message.get("content"))
        if keyword(message, "type") == "user":
            self.out.learn(text)
            self.out.say("task" if self._header.get("kind") == "subagent" else "prompt", typed(text))
        elif keyword(message, "type") == "gemini":
            self.out.say("reply", text)
            for index, call in enumerate(children(message, "toolCalls")):
                self._call(call, f"t{index}")

    def _call(self, call: Record, part: str) -> None:
        name, arguments, failed = string(call, "name"), child(call, "args"), call.get("status") == "error"
        responses = [child(child(result, "functionResponse"), "response") for result in children(call, "result")]
        output = prose([string(response, "error") or string(response, "output") for response in responses])
        if "memvault" in name + string(call, "displayName"):
            self.out.recalled(output)
        elif name == "run_shell_command" and call.get("status") in ("success", "error"):
            printed = output.partition("Output: ")[2].replace("Error: (none)", "") or output
            self.out.ran(string(arguments, "command"), printed, failed=failed or bool(_EXIT.search(output)), part=part)
        elif failed:
            self.out.failed(name, output)
        elif name in ("write_file", "replace") and call.get("status") == "success":
            self.out.changed(string(arguments, "file_path"))
        elif name == "write_todos":
            self.out.todos(open_items(children(arguments, "todos"), "description"))
