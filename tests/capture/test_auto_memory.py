"""Claude Code's own notes are followed into the private vault."""

import os
import time

import pytest

from memvault.capture import queue
from memvault.system.claude.paths import project_dir
from tests.capture.test_pipeline import configured
from tests.support.capturing import bodies, fire

pytestmark = pytest.mark.usefixtures("woken")
DRAFTS, SQUASH = "Open pull requests as drafts.", "Squash commits before merging."


@pytest.fixture
def folder(project, checkout):
    (project_dir(checkout) / "memory").mkdir(parents=True)
    return project_dir(checkout) / "memory"


def write(file, body):
    file.write_text(
        f"---\nname: {file.stem}\ndescription: About {file.stem}\nmetadata:\n  type: feedback\n---\n{body}\n"
    )
    os.utime(file, (time.time(),) * 2)  # a file system's own clock may lag


def test_notes_are_added_edited_and_deleted(project, folder, path, woken):
    write(folder / "pulls.md", DRAFTS)
    fire(project, "Stop", path)
    (first,) = project.memories()
    assert (first.body, first.scope, first.source["file"], len(woken)) == (DRAFTS, "private", "auto-memory:pulls.md", 1)
    fire(project, "Stop", path)
    assert len(woken) == 1
    write(folder / "pulls.md", SQUASH)
    fire(project, "Stop", path)
    assert [(memory.id, memory.body) for memory in project.memories()] == [(first.id, SQUASH)]
    (folder / "pulls.md").unlink()
    fire(project, "Stop", path)
    assert project.memories() == []


def test_a_forgotten_note_does_not_return(project, folder, path):
    write(folder / "pulls.md", DRAFTS)
    fire(project, "Stop", path)
    project.forget(project.memories()[0].id)
    write(folder / "pulls.md", f"{DRAFTS} Always.")
    write(folder / "merges.md", SQUASH)
    fire(project, "Stop", path)
    assert bodies(project) == [SQUASH]


def test_a_note_written_during_a_pause_is_left_out(project, folder, path):
    write(folder / "merges.md", SQUASH)
    project.capture.pause("capture")
    write(folder / "pulls.md", DRAFTS)
    project.capture.work()
    assert bodies(project) == []
    project.capture.resume("capture")
    fire(project, "SessionStart", path)
    assert bodies(project) == [SQUASH]


def test_a_note_from_a_conversation_with_capture_disabled_is_left_out(project, folder, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MEMVAULT_DISABLE", "capture")
        queue.on_event(project.store, {"hook_event_name": "SessionStart", "transcript_path": str(path)})
        write(folder / "pulls.md", DRAFTS)
        fire(project, "Stop", path)
    write(folder / "merges.md", SQUASH)
    fire(project, "SessionStart", path.with_name("next.jsonl"))
    assert bodies(project) == [SQUASH]


def test_following_can_be_turned_off(project, folder, path, woken):
    write(folder / "pulls.md", DRAFTS)
    fire(configured(project, "capture.auto_memory", "false"), "Stop", path)
    assert project.memories() == woken == []
