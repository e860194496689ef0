"""What each hook event does. Only this module makes a hook's output."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault import config, projects
from memvault.api.features import Features
from memvault.checkout import Checkout
from memvault.errors import InvalidInputError
from memvault.hook import shortcut
from memvault.store import Store

if TYPE_CHECKING:
    from memvault.recall.block import Block
    from memvault.recall.conversation import Conversation

Event = dict[str, Any]
Deliver = Callable[[bytes], None]

RECALL_EVENTS = ("UserPromptSubmit", "PostToolUse", "SubagentStart")
_CAPTURE_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")
_MACHINE_MADE = (
    *("<task-notification", "<system-reminder", "<command-", "<local-command", "<bash-", "<teammate-message"),
    *("[Request interrupted", "This session is being continued from a previous conversation"),
)


def read(raw: bytes) -> Event:
    """The event in a hook's input."""
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(raw.decode("utf-8-sig", errors="replace")), dict):
            return event
    raise InvalidInputError("the input is not a hook event: give one JSON object on standard input")


def locate(home: Path, event: Event, launched_in: str) -> tuple[projects.Record | None, Checkout | None]:
    """A conversation stays with the project that it was launched in, but may move to another of its worktrees."""
    cwd = _text(event, "cwd") or "."
    record, checkout = projects.locate(home, Path(launched_in or cwd))
    if record and launched_in and cwd != launched_in:
        moved_to, worktree = projects.locate(home, Path(cwd))
        checkout = worktree if moved_to == record else checkout
    return record, checkout


def answer_here(raw: bytes, deliver: Deliver) -> None:
    """Handle an event in this process, by keywords only."""
    home = config.default_home()
    if not home.is_dir():
        return
    event = read(raw)
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR", "")
    store = Store(home, *locate(home, event, launched_in), patient=False)
    name = event.get("hook_event_name")
    try:
        if name == "SessionStart" or name in RECALL_EVENTS:
            with store.steady():
                recall(store, event, launched_in, deliver, semantic=False)
                if name == "PostToolUse" and store.record and store.is_on("recall"):
                    shortcut.leave_note(store, event)
    finally:
        if store.record and name in _CAPTURE_EVENTS:
            _start_background_work(store, event)


def _start_background_work(store: Store, event: Event) -> None:
    from memvault.capture import queue

    queue.on_event(store, event)
    if event["hook_event_name"] == "SessionStart" and event.get("source") != "compact":
        from memvault.team.background import fetch_in_background

        fetch_in_background(store)


def recall(store: Store, event: Event, launched_in: str, deliver: Deliver, *, semantic: bool) -> None:
    """Deliver the memories for an event, and only then note that the conversation has them."""
    if not (store.is_on("recall") and (store.record or store.paths["global"].is_dir())):
        return deliver(b"")
    name = event["hook_event_name"]
    conversation = _conversation(store, event, launched_in)
    with store.steady(), conversation.alone():
        block = _block(store, event, conversation, semantic)
        output: dict[str, Any] = {}
        if block.text:
            output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": block.text}
        if name == "SessionStart" and store.record and (notice := _notice(store)):
            output["systemMessage"] = notice
        deliver(json.dumps(output, ensure_ascii=False).encode(errors="replace") + b"\n" if output else b"")
        return conversation.note(block, briefing=name == "SessionStart")


def _conversation(store: Store, event: Event, launched_in: str) -> "Conversation":
    from memvault.recall.conversation import Conversation

    id = "-".join(filter(None, (_text(event, "session_id"), _text(event, "agent_id"))))
    is_codex = "turn_id" in event or Path(_text(event, "transcript_path")).name.startswith("rollout-")
    reads_claude_md = not is_codex and not event.get("agent_id")  # some kinds of subagent aren't given it
    folder, file = Path(launched_in or _text(event, "cwd")), shortcut.touched_file(event)
    return Conversation(store.state, id, folder if reads_claude_md else None, Path(file).absolute() if file else None)


def _block(store: Store, event: Event, conversation: "Conversation", semantic: bool) -> "Block":
    from memvault.recall.block import Block

    blocks, name = Features(store).recall, event["hook_event_name"]
    if name == "SessionStart":
        if event.get("source") != "resume":
            conversation.restart()
        return blocks.briefing(conversation)
    if name == "SubagentStart":
        return blocks.for_subagent(conversation)
    if name == "UserPromptSubmit":
        prompt = _typed(_text(event, "prompt"))
        return blocks.for_prompt(prompt, conversation, semantic=semantic) if prompt else Block()
    file = shortcut.touched_file(event)
    return blocks.for_file(Path(file), conversation) if file else Block()


def _typed(prompt: str) -> str:
    """What a person said: nothing in a machine-made turn, and only the arguments of a slash command."""
    prompt = prompt.strip()
    if prompt.startswith(_MACHINE_MADE):
        return ""
    command, _, arguments = prompt.partition(" ")
    return arguments if command.startswith("/") and command.count("/") == 1 else prompt


def _notice(store: Store) -> str | None:
    from memvault.team.background import notice

    return notice(store)


def _text(event: Event, key: str) -> str:
    return value if isinstance(value := event.get(key), str) else ""
