import json

import pytest

from memvault.agents.hook import events


@pytest.fixture
def fire(project, checkout):
    """Answer an event as a server does, and return the hook's own part of the answer."""

    def fire(name, **fields):
        answers = []
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(checkout), **fields}
        events.recall(project, event, str(checkout), answers.append, semantic=False)
        return json.loads(answers[0] or "{}").get("hookSpecificOutput", {})

    return fire


@pytest.fixture
def say(fire):
    """The context that an event brings."""
    return lambda name, **fields: fire(name, **fields).get("additionalContext", "")
