"""What each hook event does. Only this module makes a hook's output."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memvault.agents.hook import silence, tool_events
from memvault.api import hooks
from memvault.api.project import Project
from memvault.errors import InvalidInputError
from memvault.recall.block import Block
from memvault.recall.conversation import Conversation, of_subagent
from memvault.system import config, projects
from memvault.system.visits import Visits, for_conversation, holds_checkouts

Event = dict[str, Any]
Deliver = Callable[[bytes], None]

RECALL_EVENTS = ("UserPromptSubmit", *tool_events.TOOL_EVENTS, "SubagentStart")
_CAPTURE_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")


def read(raw: bytes) -> Event:
    """The event in a hook's input."""
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(raw.decode("utf-8-sig", errors="replace")), dict):
            return event
    raise InvalidInputError("the input is not a hook event: give one JSON object on standard input")


def locate(home: Path, event: Event, launched_in: str) -> projects.Place:
    """The project and the checkout that an event is about."""
    cwd, conversation = Path(_text(event, "cwd")), _text(event, "session_id")
    return for_conversation(home, _top(event, launched_in), cwd, conversation, tool_events.touched_file(event))


def answer_here(raw: bytes, deliver: Deliver) -> None:
    """Handle an event in this process, by keywords only."""
    home = config.default_home()
    if not home.is_dir() and b'"SessionStart"' not in raw:
        return
    event = read(raw)
    name, launched_in = event.get("hook_event_name"), os.environ.get("CLAUDE_PROJECT_DIR", "")
    visits = _visits(home, event, launched_in)
    if visits and name == "SessionStart":
        visits.start(os.environ.get("CLAUDE_PID", ""))
    project = hooks.open_at(home, locate(home, event, launched_in))
    try:
        if name == "SessionStart" or name in RECALL_EVENTS:
            with hooks.answering(project):
                recall(project, event, launched_in, deliver, semantic=False)
                leaves_note = name in tool_events.TOOL_EVENTS and not visits and project.is_on("recall")
                if leaves_note and (named := hooks.everything_named(project)):
                    silence.leave_note(event, named)
    finally:
        if name in _CAPTURE_EVENTS:
            for touched in [hooks.open_at(home, place) for place in visits.places(home)] if visits else [project]:
                with hooks.answering(touched):
                    hooks.start_background_work(touched, event)


def _visits(home: Path, event: Event, launched_in: str) -> Visits | None:
    """The checkouts that the conversation has touched, if it was launched in a folder that holds several."""
    top = _top(event, launched_in)
    is_above = projects.locate(home, top)[0] is None and holds_checkouts(home, top)
    return Visits.of(home, top, _text(event, "session_id")) if is_above else None


def recall(project: Project, event: Event, launched_in: str, deliver: Deliver, *, semantic: bool) -> None:
    """Deliver the memories for an event, and only then note that the conversation has them."""
    if not project.is_on("recall"):
        return deliver(b"")
    if not hooks.has_vaults(project):
        return deliver(_output(project, event, Block()))
    conversation = _conversation(project, event, launched_in)
    with hooks.answering(project), conversation.alone():
        block = _block(project, event, conversation, semantic)
        if not block.text and _came_from_outside(project, event, launched_in) and not conversation.was_briefed():
            block = project.recall.briefing(conversation)
        deliver(_output(project, event, block))
        return project.recall.delivered(block, conversation)


def _output(project: Project, event: Event, block: Block) -> bytes:
    """A memory can add context or refuse a command. It never allows one."""
    name = event["hook_event_name"]
    output: dict[str, Any] = {}
    if block.text:
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": block.text}
        answer = refusal if block.stops else {"additionalContext": block.text}
        output["hookSpecificOutput"] = {"hookEventName": name, **answer}
    if (block.text or name == "SessionStart") and (message := _message(project, event, block)):
        output["systemMessage"] = message
    return json.dumps(output, ensure_ascii=False).encode(errors="replace") + b"\n" if output else b""


def _message(project: Project, event: Event, block: Block) -> str:
    """News is shown once, so only where someone can read it."""
    if event.get("unseen") or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        return ""
    from memvault.api import notices

    if event["hook_event_name"] == "SessionStart":
        return notices.at_start(project, block.memories, is_new=event.get("source") != "compact")
    return notices.recalled(project, block.memories, stops=block.stops)


def _conversation(project: Project, event: Event, launched_in: str) -> Conversation:
    id, agent = _text(event, "session_id"), _text(event, "agent_id")
    is_codex = "turn_id" in event or Path(_text(event, "transcript_path")).name.startswith("rollout-")
    reads_claude_md = not (is_codex or event.get("agent") or agent)  # some kinds of subagent don't get CLAUDE.md
    folder, file = _top(event, launched_in), tool_events.touched_file(event)
    return project.recall.conversation(
        of_subagent(id, agent) if agent else id,
        folder if reads_claude_md else None,
        Path(file).absolute() if file else None,
    )


def _block(project: Project, event: Event, conversation: Conversation, semantic: bool) -> Block:
    blocks, name, folder = project.recall, event["hook_event_name"], Path(_text(event, "cwd")).absolute()
    if name == "SessionStart":
        conversation.start(resumes=event.get("source") == "resume")
        cleared = hooks.await_cleared(project) if event.get("source") == "clear" else ""
        return blocks.briefing(conversation, folder=folder, after=cleared)
    if name == "SubagentStart":
        parent = blocks.conversation(_text(event, "session_id"))
        return blocks.for_subagent(conversation, parent.handed_on(), folder=folder)
    if name == "UserPromptSubmit":
        from memvault.capture.client_text import typed

        prompt = typed(_text(event, "prompt")).strip()
        return blocks.for_prompt(prompt, conversation, semantic=semantic) if prompt else Block()
    if task := tool_events.delegated_task(event):
        conversation.hand_on(blocks.relevant(task, semantic=semantic))
    elif command := tool_events.coming_command(event):
        return blocks.for_command(command, conversation)
    elif output := tool_events.command_output(event):
        return blocks.for_output(output, conversation, failed=name == "PostToolUseFailure")
    elif file := tool_events.touched_file(event):
        return blocks.for_file(Path(file), conversation)
    return Block()


def _came_from_outside(project: Project, event: Event, launched_in: str) -> bool:
    """Whether the conversation itself started above this project's checkout, and so without its briefing."""
    is_main = _text(event, "session_id") and not event.get("agent_id")
    return bool(is_main) and hooks.lies_below(project, _top(event, launched_in))


def _top(event: Event, launched_in: str) -> Path:
    return Path(launched_in or _text(event, "cwd"))


def _text(event: Event, key: str) -> str:
    return value if isinstance(value := event.get(key), str) else ""
