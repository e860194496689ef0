import html
import threading
from urllib.parse import unquote

import pytest

from memvault import Project
from memvault.cli.site import review_of
from memvault.site.gather import Options
from tests.support.transcripts import Transcript
from tests.team.conftest import Mate


class Built:
    """A site on disk."""

    def __init__(self, folder, report):
        self.folder = folder
        self.report = report

    def page(self, address):
        return (self.folder / address).read_text(encoding="utf-8")

    def memory(self, memory):
        return self.page(f"m/{getattr(memory, 'id', memory)}.html")

    def files(self):
        return {file.relative_to(self.folder).as_posix(): file.read_bytes() for file in self.folder.rglob("*.*")}

    def holding(self, text):
        """The files whose name or content holds the text, in any case or escaping."""
        readable = {name: name + content.decode(errors="ignore") for name, content in self.files().items()}
        return [name for name, whole in readable.items() if text.lower() in unquote(html.unescape(whole)).lower()]


@pytest.fixture
def build(project, tmp_path):
    def build(**options):
        return Built(tmp_path / "site", project.site.build(tmp_path / "site", Options(**options)))

    return build


@pytest.fixture
def team(store):
    """The team vault, with a remote on a forge. Nothing connects to it."""
    vault = store.vault("team")
    vault.git.run("remote", "add", "origin", "git@github.com:shop/memory.git")
    return vault


@pytest.fixture
def write(team):
    """Write a file under memories/ by hand, and commit it with plain git."""

    def write(name, text, message="Edit", author="Tester <tester@example.com>"):
        file = team.path / "memories" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        team.git.run("add", "--all")
        team.git.run(*team.commit_options, "commit", "--quiet", "--message", message, f"--author={author}")
        return file

    return write


@pytest.fixture
def capture(project, checkout, tmp_path):
    """Capture what a user asks to have remembered, in a conversation on the branch `payments`. Gives the memories."""

    def capture(*facts):
        transcript = Transcript(checkout, session="talk-1", branch="payments")
        for fact in facts:
            transcript.user(f"Remember that {fact}").assistant("Noted.")
        project.capture.ingest(transcript.write(tmp_path / "talk.jsonl"))
        return [next(memory for memory in project.team.unreviewed() if fact[1:-1] in memory.text) for fact in facts]

    return capture


@pytest.fixture
def mates(person, tmp_path):
    """Ann and Bo, who share a vault with one memory, `ann.memory`."""
    person.git(tmp_path, "init", "--quiet", "--bare", "remote.git")
    ann, bo = (Mate(tmp_path / name, name) for name in ("Ann", "Bo"))
    ann.memory = ann.project.add("Refunds round down.", title="Refunds", type="decision")
    ann.team.join(str(tmp_path / "remote.git"))
    ann.sync()
    bo.team.join(str(tmp_path / "remote.git"))
    return ann, bo


@pytest.fixture
def serve(project):
    """Start the preview as `site serve` does, on a free loopback port, with a project object of its own."""
    running = []

    def serve(home=None, folder="."):
        own = Project.open(folder, home=home)
        preview = own.site.preview(review=review_of(own))
        preview.project = own
        threading.Thread(target=preview.serve_forever, args=[0.02], daemon=True).start()
        running.append(preview)
        return preview

    yield serve
    for preview in running:
        preview.shutdown()
        preview.server_close()
        preview.project.store.close()
