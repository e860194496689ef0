"""Reading the events that come before and after a tool call."""

import os
import re

from memvault.text.commands import only_shows, simple_commands

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_LOGS = r"\blogs\b|[.-]log\b|\.out(?:put)?\b|\b(?:run view|pr checks)\b"


def touched_file(event: dict[str, object]) -> str:
    """The file that a tool has just read or written, if any."""
    file, folder = _argument(event, "file_path") or _argument(event, "notebook_path"), event.get("cwd")
    if not file or event.get("hook_event_name") != "PostToolUse":
        return ""
    return os.path.join(folder if isinstance(folder, str) else "", file)


def coming_command(event: dict[str, object]) -> str:
    """The shell command that is about to run, if any."""
    return _argument(event, "command") if event.get("hook_event_name") == "PreToolUse" else ""


def command_output(event: dict[str, object]) -> str:
    """What a shell command has just printed, without the files that it only showed, unless they are logs."""
    if not (line := _argument(event, "command")):
        return ""
    response = event.get("error") or event.get("tool_response")
    parts = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else [response]
    if not event.get("error") and all(map(only_shows, simple_commands(line))) and not re.search(_LOGS, line):
        parts = parts[1:]
    return "\n".join(part for part in parts if isinstance(part, str)).strip()


def delegated_task(event: dict[str, object]) -> str:
    """The task that a subagent is about to be given, if any."""
    is_delegating = event.get("hook_event_name") == "PreToolUse" and event.get("tool_name") in ("Agent", "Task")
    return f"{_argument(event, 'description')}\n{_argument(event, 'prompt')}" if is_delegating else ""


def _argument(event: dict[str, object], name: str) -> str:
    arguments = event.get("tool_input")
    return value if isinstance(arguments, dict) and isinstance(value := arguments.get(name), str) else ""
