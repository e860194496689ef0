"""Claude Code transcripts, of every client version. New record types keep arriving, so only known ones are read."""

import re

from memvault.capture.client_text import typed
from memvault.capture.dialogue import Kind
from memvault.capture.sources.collector import Collector, Place, TranscriptReader
from memvault.capture.sources.fields import child, children, digest, open_items, prose, string, texts
from memvault.capture.sources.markup import inside
from memvault.capture.sources.rewinds import Rewinds
from memvault.capture.sources.streams import Record

_WITHOUT_SESSION = ("summary", "file-history-snapshot", "user", "assistant")
_OWN_KEYS = ("message", "leafUuid", "snapshot")
_SCRIPTS = ("sdk-cli", "claude-code-github-action")  # editors and the SDKs have entry points of their own
_WRITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_FILE_TOOLS = (*_WRITING_TOOLS, "Read", "Glob", "Grep")
_SHELLS = ("Bash", "PowerShell")
_SPEAKING_TOOLS = ("TodoWrite", "TaskUpdate", "ExitPlanMode")
_REFUSED = ("The user doesn't want to", "Permission for this tool use was denied", "[Request interrupted")
_NOT_RUN = (
    *("<tool_use_error>", "PreToolUse:", "Hook PreToolUse:", "Permission ", "Claude requested permissions"),
    *("This command requires approval", "This Bash command contains multiple operations"),
)
_REASON = re.compile(
    r"(?:reason for the rejection|the user said):\s*(.*?)(?:\n\nNote: The user's next .*)?\Z", re.DOTALL
)
_ANSWER = re.compile(r'"([^"]{1,1000})"="(.{1,2000}?)"(?=, "|\.(?: |$)| \w+ \w+:)', re.DOTALL)
_OUR_TOOL = re.compile(r"mcp__\w*memvault\w*__")
_CUSTOM_COMMAND = "<command-message>"  # how a custom slash command begins; a built-in one begins with its name
_RECAP_HINT = " (disable recaps in /config)"


class ClaudeCode(TranscriptReader):
    """Reads a session's or a subagent's JSONL."""

    appends = True
    context_marks = (b"AskUserQuestion", b'"TaskUpdate"', b'"subject"', b'"queue-operation"', b'"queued_command"')

    def __init__(self, collector: Collector) -> None:
        super().__init__(collector)
        self._session = ""
        self._tasks: dict[str, str] = {}
        self._rewinds = Rewinds()
        self._queued: list[Record] = []  # typed while the agent worked
        self._delivered: dict[str, Record] = {}  # of those, by their text: what the agent got, and no record has shown

    @staticmethod
    def recognises(record: Record) -> bool:
        if "type" in record:
            return "sessionId" in record or (
                string(record, "type") in _WITHOUT_SESSION and not record.keys().isdisjoint(_OWN_KEYS)
            )
        return "agentType" in record or "hook_event_name" in record  # written beside transcripts; no dialogue

    def feed(self, record: Record, line: int) -> None:
        kind = string(record, "type")
        if kind == "queue-operation":
            self._queue(record)
            return
        if undone_from := self._rewinds.add(record, line, is_prompt=_is_prompt(record)):
            self._locate(record, line)
            self.out.undo(undone_from)
        self.out.needs_whole |= self._rewinds.has_jumped and not self.out.muted
        is_recap = kind == "system" and record.get("subtype") == "away_summary"
        if not is_recap and kind not in ("user", "assistant", "attachment"):
            return
        if kind == "assistant":
            self._say_delivered(record, line)
            self._assistant(record, line)
            return
        self._locate(record, line)
        if kind == "user":
            self._user(record)
        elif kind == "attachment":
            self._attachment(record, child(record, "attachment"))
        else:
            self.out.say("recap", string(record, "content").removesuffix(_RECAP_HINT))

    def _locate(self, record: Record, line: int) -> None:
        self._session = string(record, "sessionId") or self._session or string(record, "uuid")
        conversation = self._session
        if record.get("isSidechain"):  # a subagent shares its parent's session id, but not its hand-off
            conversation += f"-agent-{string(record, 'agentId') or 'inline'}"
        self.out.place = Place(
            "claude-code",
            conversation,
            string(record, "uuid"),
            line,
            record.get("timestamp"),
            string(record, "cwd"),
            string(record, "gitBranch"),
            scripted=record.get("entrypoint") in _SCRIPTS,
        )

    def _user(self, record: Record) -> None:
        message = child(record, "message")
        results = [block for block in children(message, "content") if block.get("type") == "tool_result"]
        for index, result in enumerate(results):
            self._result(record, result, f"r{index}")
        content = message.get("content")
        if (not results or len(results) < len(content or ())) and _from_person(record):
            self._typed("task" if record.get("isSidechain") else "prompt", content)

    def _typed(self, kind: Kind, content: object) -> None:
        self._delivered.pop(prose(content), None)
        blocks = texts(content)
        if kind != "task" and blocks and blocks[0].startswith(_CUSTOM_COMMAND):
            self.out.say("command", _slash_command(blocks[0]))
        else:
            self.out.say(kind, "\n\n".join(filter(None, map(_typed_text, blocks))))

    def _queue(self, record: Record) -> None:
        """Older clients keep a message typed mid-turn nowhere else. "remove" hands it to the agent."""
        operation = string(record, "operation")
        if operation == "enqueue":
            self._queued.append(record)
        elif operation == "popAll":
            self._queued.clear()
        elif self._queued:
            contents = [entry.get("content") for entry in self._queued]
            entry = self._queued.pop(
                contents.index(record["content"]) if record.get("content") in filter(None, contents) else 0
            )
            if operation == "remove":
                self._delivered[prose(entry.get("content"))] = entry

    def _say_delivered(self, reply: Record, line: int) -> None:
        """Add the messages that the agent got mid-turn, and that no record before its reply has shown."""
        for text, entry in list(self._delivered.items()):
            self._locate(reply | {"uuid": digest(string(entry, "timestamp"), text)}, line)
            self._typed("mid-turn", entry.get("content"))

    def _attachment(self, record: Record, attachment: Record) -> None:
        kind = string(attachment, "type")
        if kind in ("hook_additional_context", "hook_success"):
            self.out.learn(prose(attachment.get("content")))
        elif kind == "queued_command":
            self._delivered.pop(prose(attachment.get("prompt")), None)
            if _from_person(attachment):
                self._typed("task" if record.get("isSidechain") else "mid-turn", attachment.get("prompt"))

    def _assistant(self, record: Record, line: int) -> None:
        message = child(record, "message")
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        content = message.get("content")
        calls = [block for block in children(message, "content") if block.get("type") == "tool_use"]
        text = prose(content) if not calls or len(calls) < len(content or ()) else ""
        if text or not self._session or any(call.get("name") in _SPEAKING_TOOLS for call in calls):
            self._locate(record, line)  # most of these records hold only a call or thinking, and need no place
            self.out.say("reply", text)
        for call in calls:
            self._call(string(call, "id"), string(call, "name"), child(call, "input"))

    def _call(self, call: str, tool: str, arguments: Record) -> None:
        target = string(arguments, "file_path") or string(arguments, "notebook_path") or string(arguments, "command")
        self.awaited[call] = tool, target
        if tool == "TodoWrite":
            self.out.todos(open_items(children(arguments, "todos"), "content"))
        elif tool == "TaskUpdate" and string(arguments, "status") in ("completed", "deleted"):
            self._tasks.pop(string(arguments, "taskId"), None)
            self.out.todos(self._tasks.values())
        elif tool == "ExitPlanMode":
            self.out.say("reply", string(arguments, "plan"), part="plan")

    def _result(self, record: Record, result: Record, part: str) -> None:
        tool, target = self.awaited.pop(string(result, "tool_use_id"), ("", ""))
        output, details = prose(result.get("content")), child(record, "toolUseResult")
        failed = bool(result.get("is_error"))
        if failed and output.startswith(_REFUSED):
            reason = _REASON.search(output)
            if reason:
                self.out.say("refusal", typed(reason[1]), about=f"{tool} {target}", part=part)
        elif _OUR_TOOL.match(tool):
            self.out.recalled(output)
        elif failed and _was_not_run(record, output) and tool in _SHELLS:
            self.out.learn(output)
        elif tool in (*_SHELLS, "BashOutput"):
            self.out.learn(output)
            self.out.ran(target, output, failed=failed, part=part)
        elif failed:
            if tool not in _FILE_TOOLS:  # their failures are slips of the moment
                self.out.failed(tool, output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"))
        elif tool == "AskUserQuestion":
            self._answers(details, output)
        elif tool in _WRITING_TOOLS or "structuredPatch" in details:
            self.out.changed(target or string(details, "filePath"))
        elif tool == "TaskCreate":
            task = child(details, "task")
            self._tasks[string(task, "id")] = string(task, "subject")
            self.out.todos(self._tasks.values())

    def _answers(self, details: Record, output: str) -> None:
        if "afkTimeoutMs" in details:  # the dialog answered itself
            return
        answers = child(details, "answers") or dict(_ANSWER.findall(output))
        for index, question in enumerate(answers):
            remarks = child(child(details, "annotations"), question)
            answer = prose(answers[question])
            if not remarks.get("unanswered") and answer != "[No preference]":
                self.out.say("answer", prose([answer, string(remarks, "notes")]), about=question, part=f"a{index}")
        self.out.say("prompt", string(details, "response"), part="response")


def _is_prompt(record: Record) -> bool:
    if record.get("type") != "user" or "toolUseResult" in record:
        return False
    blocks = texts(child(record, "message").get("content"))
    return _from_person(record) and any(block.startswith(_CUSTOM_COMMAND) or typed(block).strip() for block in blocks)


def _was_not_run(record: Record, output: str) -> bool:
    return "toolDenialKind" in record or output.startswith(_NOT_RUN)


def _slash_command(text: str) -> str:
    name = "".join(inside(text, "command-name") or inside(text, "command-message")).strip()
    return f"/{name.removeprefix('/')} {''.join(inside(text, 'command-args'))}"


def _from_person(record: Record) -> bool:
    """Older clients mark nothing, so a record is the person's unless it says otherwise."""
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("promptSource") == "system":
        return False
    return string(child(record, "origin"), "kind") in ("", "human") and string(record, "commandMode") in ("", "prompt")


def _typed_text(text: str) -> str:
    """What the person typed in one block of a user record."""
    if text.startswith("<user-memory-input>"):  # the "#" shortcut of older clients
        return "Remember: " + "".join(inside(text, "user-memory-input"))
    return typed(text)
