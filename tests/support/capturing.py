"""What tests of capture share: a model's scripted replies, and conversations as hooks see them."""

import json
import time

from memvault.capture import queue
from memvault.index.filter import Filter
from memvault.memory.record import TYPES
from tests.support.transcripts import Transcript

STATEMENTS = Filter(types=tuple(type for type in TYPES if type != "summary"))
HANDOFFS = Filter(types=("summary",))
HANDOFF = {"goal": "Build billing", "decisions": [], "details": [], "state": "Half done", "next_steps": ["Test it"]}


def proposal(body, quote=None, **fields):
    """One memory of a model's reply. It quotes itself unless told otherwise."""
    lists = {name: [] for name in ("keywords", "tags", "commands", "errors", "paths", "cites", "targets")}
    said = {"type": "decision", "text": body, "quote": body if quote is None else quote}
    return said | lists | {"pinned": False, "action": "new"} | fields


def extraction(*memories, handoff=HANDOFF):
    """A model's whole reply."""
    return {"memories": list(memories), "handoff": handoff}


def reply(*memories, **options):
    """The same, as a step of a MockApi script."""
    return {"text": json.dumps(extraction(*memories, **options))}


def chat(folder, exchanges=5, **options):
    """A conversation that is too long to be trivial, and in which nothing is decided."""
    transcript = Transcript(folder, **options)
    for number in range(exchanges):
        transcript.user(f"What does step {number} print?").assistant(f"Step {number} prints its name.")
    return transcript


def fire(project, event, path):
    """Send a hook event in this process, and do what the worker would."""
    queue.on_event(project.store, {"hook_event_name": event, "transcript_path": str(path), "session_id": path.stem})
    project.capture.work()


def bodies(project):
    """What the project's active memories say, apart from hand-offs."""
    return sorted(memory.body for memory in project.memories(STATEMENTS))


def wait_until_idle(status, seconds=90):
    """Poll a function that gives the status until no job is pending."""
    deadline = time.monotonic() + seconds
    while (now := status())["pending"]:
        assert time.monotonic() < deadline, now
        time.sleep(0.1)
