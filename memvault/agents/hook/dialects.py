"""Other agents' hook events, put into Claude Code's form, and our replies put into theirs."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]

_GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "PreCompress": "PreCompact",
}
_CURSOR_EVENTS = {  # memvault can't read Cursor's transcripts, so there is nothing to do when a turn ends
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
}
_TOOLS = {"run_shell_command": "Bash", "Shell": "Bash", "read_file": "Read", "write_file": "Write", "replace": "Edit"}
_GEMINI_FAILURE = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


def answer(agent: str | None, raw: bytes, answer_claude: Callable[[bytes, Callable[[bytes], None]], None]) -> bytes:
    """The reply to an event of Gemini CLI or Cursor."""
    theirs, replies = json.loads(raw), list[bytes]()
    if agent != "gemini" and "cursor_version" not in theirs:
        answer_claude(raw, replies.append)
        return b"".join(replies)
    event = _from_gemini(theirs) if agent == "gemini" else _from_cursor(theirs)
    event["tool_name"] = _TOOLS.get(name := theirs.get("tool_name", ""), name)
    answer_claude(json.dumps(event).encode(), replies.append)
    reply = json.loads(b"".join(replies) or b"{}")
    specific = reply.pop("hookSpecificOutput", {})
    context, refusal = specific.get("additionalContext"), specific.get("permissionDecisionReason")
    if agent == "gemini":
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": theirs["hook_event_name"], "additionalContext": context}
        reply |= {"decision": "deny", "reason": refusal} if refusal else {}
    else:
        reply = {"additional_context": context} if context else {}
        reply |= {"permission": "deny", "agent_message": refusal, "user_message": refusal} if refusal else {}
    return json.dumps(reply).encode() if reply else b""


def _from_gemini(theirs: Message) -> Message:
    name = theirs["hook_event_name"]
    event = theirs | {"agent": "gemini", "hook_event_name": _GEMINI_EVENTS.get(name, name)}
    output = str((theirs.get("tool_response") or {}).get("llmContent", ""))
    if theirs.get("tool_name") == "run_shell_command" and _GEMINI_FAILURE.search(output):
        return event | {"hook_event_name": "PostToolUseFailure", "error": output}
    return event | {"tool_response": {"stdout": output}, "last_assistant_message": theirs.get("prompt_response", "")}


def _from_cursor(theirs: Message) -> Message:
    """Cursor runs a user's hooks in its own folder, and shows them no messages."""
    workspace = next(iter(theirs.get("workspace_roots") or ()), ".")
    os.environ["CLAUDE_PROJECT_DIR"] = workspace = re.sub(r"^/(?=\w:)", "", workspace)  # "/c:/code" on Windows
    return {key: theirs[key] for key in ("prompt", "tool_input", "tool_use_id", "is_interrupt") if key in theirs} | {
        "agent": "cursor",
        "unseen": True,
        "hook_event_name": _CURSOR_EVENTS.get(theirs["hook_event_name"], ""),
        "source": "startup",
        "session_id": theirs.get("conversation_id", ""),
        "cwd": theirs.get("cwd") or workspace,
        "tool_response": {"stdout": theirs.get("tool_output", "")},
        "error": theirs.get("error_message", ""),
    }
