"""Codex CLI rollouts. Each turn is logged twice, as an event and as a response item; only the items are read."""

import re
import shlex

from memvault.capture.client_text import typed
from memvault.capture.sources.collector import Collector, Place, TranscriptReader
from memvault.capture.sources.fields import child, children, digest, keyword, open_items, prose, string, texts
from memvault.capture.sources.streams import Record, parse

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_PATCHED_FILE = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|$)", re.MULTILINE)
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (\d+)$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec")


class Codex(TranscriptReader):
    """Reads a rollout, including the early ones whose items have no envelope."""

    appends = True
    context_marks = (b'"session_meta"', b'"turn_context"', b'"task_started"')

    def __init__(self, collector: Collector) -> None:
        super().__init__(collector)
        self._place = Place("codex", "")
        self._turn = ""
        self._is_subagent = False
        self._prompt_lines: list[int] = []
        self._running: dict[str, str] = {}  # by the id of the process that the agent polls

    @staticmethod
    def recognises(record: Record) -> bool:
        if "payload" in record:
            return string(record, "type") in _ENVELOPES
        return "record_type" in record or {"id", "timestamp", "instructions"} <= record.keys()

    def feed(self, record: Record, line: int) -> None:
        kind, payload = string(record, "type"), child(record, "payload") or record
        if kind == "session_meta" or "instructions" in record:
            self._start(payload)
        elif kind == "turn_context" or payload.get("type") == "task_started":
            self._turn = string(payload, "turn_id")
            self._place = self._place._replace(cwd=string(payload, "cwd") or self._place.cwd)
        elif payload.get("type") == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"))
        elif kind == "response_item" or payload is record:
            time = record.get("timestamp", self._place.time)
            self.out.place = self._place._replace(id=string(payload, "call_id"), line=line, time=time)
            self._item(payload)

    def _start(self, meta: Record) -> None:
        if not self._place.conversation:  # a fork goes on to repeat its parent's header
            branch = string(child(meta, "git"), "branch")
            self._place = Place("codex", string(meta, "id"), "", 0, meta.get("timestamp"), string(meta, "cwd"), branch)
            is_script = meta.get("source") == "exec" and string(meta, "originator") in ("", "codex_exec")
            self._place = self._place._replace(scripted=is_script)
            self._is_subagent = "subagent" in child(meta, "source")

    def _roll_back(self, count: object) -> None:
        self.out.needs_whole |= not self.out.muted
        if isinstance(count, int) and count > 0 and self._prompt_lines:
            self.out.undo(self._prompt_lines[-count:][0])
            del self._prompt_lines[-count:]

    def _item(self, item: Record) -> None:
        kind = string(item, "type")
        if kind == "message":
            self._message(item)
        elif kind in ("function_call", "custom_tool_call"):
            self._call(item)
        elif kind == "local_shell_call":
            self.awaited[string(item, "call_id")] = "shell", _command_line(child(item, "action"))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._output(*self.awaited.pop(string(item, "call_id"), ("", "")), prose(item.get("output")))

    def _message(self, item: Record) -> None:
        role = keyword(item, "role")
        text = prose(item.get("content"))
        # A fork rewrites timestamps but keeps turn ids.
        moment = self._turn or f"{self.out.place.time} {self.out.place.line}"
        self.out.place = self.out.place._replace(id=digest(moment, role, text))
        if role == "assistant":
            self.out.say("reply", text)
            return
        self.out.learn(text)
        if role == "user" and (said := _typed_text(item)):
            self._prompt_lines.append(self.out.place.line)
            self.out.say("task" if self._is_delegated() else "prompt", said)

    def _is_delegated(self) -> bool:
        """A subagent's file may begin with its parent's turns. Ids sort by time, so those sort before its own."""
        return self._is_subagent and not (self._turn and self._turn < self._place.conversation)

    def _call(self, item: Record) -> None:
        call, name = string(item, "call_id"), string(item, "name")
        arguments = string(item, "arguments") or string(item, "input")
        if "__memvault" in string(item, "namespace") + name:
            self.awaited[call] = "memvault", ""
        elif name == "update_plan":
            self.out.todos(open_items(children(_decoded(arguments), "plan"), "step"))
        elif "*** Begin Patch" in arguments:
            for path in _PATCHED_FILE.findall(arguments):
                self.out.changed(path)
        elif name in _SHELLS:
            self.awaited[call] = "shell", _command_line(_decoded(arguments))
        elif name == "write_stdin":
            self.awaited[call] = "shell", self._running.get(str(_decoded(arguments).get("session_id")), "")

    def _output(self, tool: str, command: str, output: str) -> None:
        header, _, printed = output.partition("\nOutput:\n")
        if tool == "memvault":
            self.out.recalled(output)
        elif output.startswith('{"output"'):
            result = _decoded(output)
            self._ended(command, string(result, "output"), failed=bool(child(result, "metadata").get("exit_code")))
        elif status := _EXIT.search(header):
            self._ended(command, printed, failed=status[1] != "0")
        elif process := _RUNNING.search(header):
            self._running[process[1]] = command

    def _ended(self, command: str, output: str, *, failed: bool) -> None:
        if command:
            self.out.ran(command, output, failed=failed)
        elif failed:
            self.out.failed("", output)


def _command_line(arguments: Record) -> str:
    """A command is given as a line, or as words that are often `bash -lc LINE`."""
    words = texts(arguments.get("cmd") or arguments.get("command"))
    return words[-1] if len(words) == 1 or words[1:2] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)


def _decoded(text: str) -> Record:
    return parse(text.encode(errors="replace")) or {}


def _typed_text(item: Record) -> str:
    """The person's part of a user-role message, which also carries AGENTS.md and the environment."""
    kinds = texts(child(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds"))
    if kinds and not any(kind.startswith("user.") for kind in kinds):
        return ""
    return prose([typed(text) for text in texts(item.get("content"))])
