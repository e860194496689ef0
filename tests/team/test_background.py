"""The fetch at a conversation's start."""

import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memvault.system.git import Git
from memvault.team import background
from memvault.vault.history import changelists


def test_a_conversations_start_merges_what_is_clean_and_pushes_nothing(ann, bo, remote, everything_in):
    ann.project.add("Lint with ruff.")
    ann.sync()
    bo.project.add("Deploy on Tuesdays.")
    before = bo.git("rev-parse", "HEAD")
    bo.person.hook("SessionStart", cwd=bo.checkout, source="startup")
    deadline = time.monotonic() + 120
    while bo.git("rev-parse", "HEAD") == before and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "Lint with ruff." in bo.bodies()
    assert bo.team.notice() is None
    assert "Tuesdays" not in everything_in(remote)


def test_it_fills_a_new_clones_cache_of_changes(bo, monkeypatch):
    monkeypatch.setattr(changelists, "_WORTH_CACHING", 1)
    assert not changelists.has_cache(Git(bo.vault))
    bo.team.fetch()
    assert changelists.has_cache(Git(bo.vault))


def test_a_disagreement_or_changed_tooling_waits_for_a_sync(ann, bo):
    for change in (lambda: ann.replace(ann.memory, "down", "up"), (ann.vault / "run.py").touch):
        bo.project.update(ann.memory.id, body=bo.project.get(ann.memory.id).body.replace("down", "to even"))
        change()
        ann.sync()
        before = bo.git("rev-parse", "HEAD")
        bo.team.fetch()
        assert bo.git("rev-parse", "HEAD") == before
        assert "memvault sync" in bo.team.notice()
        bo.sync()
        assert bo.team.notice() is None


class AsksForAPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("has_upstream", [True, False])
def test_it_never_asks_for_credentials(ann, tmp_path, has_upstream):
    if not has_upstream:  # as after a plain `git remote add`
        ann.git("branch", "--unset-upstream")
    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    askpass.chmod(0o755)
    ann.git("config", "core.askPass", askpass)
    env = {"GIT_ALLOW_PROTOCOL": "http", "SSH_ASKPASS": askpass, "no_proxy": "127.0.0.1"}
    with HTTPServer(("127.0.0.1", 0), AsksForAPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        ann.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/x.git")
        ann.cli("fetch", env=env)
        assert not (tmp_path / "asked").exists()
        assert "couldn't be reached" in ann.team.notice()
        ann.cli("sync", env=env, code=1)
        server.shutdown()
    assert (tmp_path / "asked").exists()


def test_the_hooks_part_imports_nothing_heavy():
    heavy = {"subprocess", "git", "memvault.vault.repository"}
    code = f"import sys, memvault.team.background; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_news_names_what_teammates_added_once(ann, bo):
    added = ann.project.add("Lint with ruff.")
    ann.sync()
    bo.project.add("Deploy on Tuesdays.", by_agent=True)
    bo.team.fetch()
    news = background.news(bo.project.store)
    assert ([memory.id for memory in news.added], news.to_review, news.disputes) == ([added.id], 1, 0)
    assert background.news(bo.project.store).added == []
