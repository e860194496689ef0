"""What each hook event does. Only this module makes a hook's output."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.agents.hook import shortcut
from memvault.api.features import Features
from memvault.errors import InvalidInputError
from memvault.recall.block import Block
from memvault.recall.conversation import Conversation, of_subagent
from memvault.system import config, projects
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.recall.facade import Recall

Event = dict[str, Any]
Deliver = Callable[[bytes], None]

RECALL_EVENTS = ("UserPromptSubmit", *shortcut.TOOL_EVENTS, "SubagentStart")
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
    return projects.for_conversation(home, _top(event, launched_in), cwd, conversation, shortcut.touched_file(event))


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
    store = Store(home, *locate(home, event, launched_in), patient=False)
    try:
        if name == "SessionStart" or name in RECALL_EVENTS:
            with store.one_call():
                recall(store, event, launched_in, deliver, semantic=False)
                if name in shortcut.TOOL_EVENTS and not visits and store.is_on("recall"):
                    shortcut.leave_note(store, event)
    finally:
        if name in _CAPTURE_EVENTS:
            for touched in [Store(home, *place, patient=False) for place in visits.places(home)] if visits else [store]:
                _start_background_work(touched, event)


def _visits(home: Path, event: Event, launched_in: str) -> projects.Visits | None:
    """The checkouts that the conversation has touched, if it was launched in a folder that holds several."""
    top = _top(event, launched_in)
    is_above = projects.locate(home, top)[0] is None and projects.holds_checkouts(home, top)
    return projects.Visits.of(home, top, _text(event, "session_id")) if is_above else None


def _start_background_work(store: Store, event: Event) -> None:
    if not store.record:
        return
    from memvault.capture import queue

    queue.on_event(store, event)
    if event["hook_event_name"] == "SessionStart" and event.get("source") != "compact":
        from memvault.team.background import fetch_in_background

        fetch_in_background(store)


def recall(store: Store, event: Event, launched_in: str, deliver: Deliver, *, semantic: bool) -> None:
    """Deliver the memories for an event, and only then note that the conversation has them."""
    if not store.is_on("recall"):
        return deliver(b"")
    if not (store.record or any(path.is_dir() for path in store.readable.values())):
        return deliver(_output(store, event, Block()))
    blocks, conversation = Features(store).recall, _conversation(store, event, launched_in)
    with store.one_call(), conversation.alone():
        block = _block(blocks, event, conversation, semantic)
        if not block.text and _came_from_outside(store, event, launched_in) and not conversation.was_briefed():
            block = blocks.briefing(conversation)
        deliver(_output(store, event, block))
        return blocks.delivered(block, conversation)


def _output(store: Store, event: Event, block: Block) -> bytes:
    """A memory can add context or refuse a command. It never allows one."""
    name = event["hook_event_name"]
    output: dict[str, Any] = {}
    if block.text:
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": block.text}
        answer = refusal if block.stops else {"additionalContext": block.text}
        output["hookSpecificOutput"] = {"hookEventName": name, **answer}
    if block.text or name == "SessionStart":
        from memvault.agents.hook import notices

        if message := notices.message(store, event, block.memories, stops=block.stops):
            output["systemMessage"] = message
    return json.dumps(output, ensure_ascii=False).encode(errors="replace") + b"\n" if output else b""


def _conversation(store: Store, event: Event, launched_in: str) -> Conversation:
    id, agent = _text(event, "session_id"), _text(event, "agent_id")
    is_codex = "turn_id" in event or Path(_text(event, "transcript_path")).name.startswith("rollout-")
    reads_claude_md = not (is_codex or event.get("agent") or agent)  # some kinds of subagent aren't given it
    folder, file = _top(event, launched_in), shortcut.touched_file(event)
    return Conversation(
        store.state,
        of_subagent(id, agent) if agent else id,
        folder if reads_claude_md else None,
        Path(file).absolute() if file else None,
    )


def _block(blocks: "Recall", event: Event, conversation: Conversation, semantic: bool) -> Block:
    name, folder = event["hook_event_name"], Path(_text(event, "cwd")).absolute()
    if name == "SessionStart":
        if event.get("source") != "resume":
            conversation.restart()
        return blocks.briefing(conversation, folder=folder, after=_cleared(blocks.store, event))
    if name == "SubagentStart":
        parent = Conversation(blocks.store.state, _text(event, "session_id"))
        return blocks.for_subagent(conversation, parent.handed_on(), folder=folder)
    if name == "UserPromptSubmit":
        from memvault.capture.client_text import typed

        prompt = typed(_text(event, "prompt")).strip()
        return blocks.for_prompt(prompt, conversation, semantic=semantic) if prompt else Block()
    if task := shortcut.delegated_task(event):
        conversation.hand_on(blocks.relevant(task, semantic=semantic))
    elif command := shortcut.coming_command(event):
        return blocks.for_command(command, conversation)
    elif output := shortcut.command_output(event):
        return blocks.for_output(output, conversation, failed=name == "PostToolUseFailure")
    elif file := shortcut.touched_file(event):
        return blocks.for_file(Path(file), conversation)
    return Block()


def _cleared(store: Store, event: Event) -> str:
    """After /clear, the id of the cleared conversation, once its hand-off is written. Nothing may be read before."""
    if event.get("source") != "clear" or not store.record:
        return ""
    from memvault.capture import queue

    return queue.await_cleared(store)


def _came_from_outside(store: Store, event: Event, launched_in: str) -> bool:
    """Whether the conversation itself started above this project's checkout, and so without its briefing."""
    if not (store.record and store.checkout and _text(event, "session_id")) or event.get("agent_id"):
        return False
    return _top(event, launched_in).resolve() in store.checkout.root.parents


def _top(event: Event, launched_in: str) -> Path:
    return Path(launched_in or _text(event, "cwd"))


def _text(event: Event, key: str) -> str:
    return value if isinstance(value := event.get(key), str) else ""
