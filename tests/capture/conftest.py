import pytest

from memvault.capture import queue
from memvault.system.claude.paths import project_dir
from tests.support.transcripts import Transcript


@pytest.fixture
def woken(monkeypatch):
    """Hooks in this process start no worker: `fire` does the work."""
    calls = []
    monkeypatch.setattr(queue, "wake", calls.append)
    return calls


@pytest.fixture
def talk(project, checkout):
    return Transcript(checkout)


@pytest.fixture
def path(talk, checkout):
    return project_dir(checkout) / f"{talk.session}.jsonl"
