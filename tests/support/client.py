"""Run the real Claude Code client against the loopback mock, with its own home and nothing inherited.

with Client(project, tmp_path / "client") as client:
    run = client.run("-p", "hello", script=[{"tool": "Read", "input": {"file_path": "a.py"}}])
    assert "some context" in run.sent()
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.mock_api import MockApi, strings_in

API_KEY = "dummy-key-for-the-loopback-mock"
INSTALLED_CLIENT = Path(__file__).resolve().parents[2] / ".tools" / "node_modules" / ".bin" / "claude"


def find_client():
    """The client's executable. Without one the test is skipped, or fails in CI, where a skip would go unnoticed."""
    client = Path(os.environ.get("CLAUDE_BIN") or INSTALLED_CLIENT).absolute()
    if not client.is_file():
        reason = f"Claude Code is not at {client}: run `make test` or set CLAUDE_BIN"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return client


class Run(NamedTuple):
    returncode: int
    stdout: str
    stderr: str
    requests: list  # the body of each request to the model

    def sent(self, request=None):
        """All text that the model was sent, or only that of the request at this position."""
        return strings_in(self.requests if request is None else self.requests[request])


class Client:
    """One user's client. `state` holds their home, so runs share settings and can resume each other.

    `path` lists folders to put first on PATH; the folder of this Python, and so `memvault`, follows them.
    `env` adds variables, and a value of None removes one.
    """

    def __init__(self, project, state, *, path=(), env=None):
        self.executable = find_client()
        self.project = Path(project).resolve()
        self.home = Path(state).resolve() / "home"
        self.config = self.home / ".claude"
        scratch = self.home.with_name("tmp")
        for folder in (self.config, scratch):
            folder.mkdir(parents=True, exist_ok=True)
        self.mock = MockApi(tools_only=True)
        folders = [*path, Path(sys.executable).parent, "/usr/local/bin", "/usr/bin", "/bin"]
        self.env = {
            "PATH": os.pathsep.join(map(str, folders)),
            "HOME": self.home,
            "CLAUDE_CONFIG_DIR": self.config,
            "TMPDIR": scratch,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": self.mock.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_ENTRYPOINT": "sdk-ts",  # a person behind an SDK host; without it, `-p` counts as a script
            **(env or {}),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.mock.close()

    def environment(self, extra=None):
        """The client's whole environment, which also suits commands that the same user types."""
        return {name: str(value) for name, value in {**self.env, **(extra or {})}.items() if value is not None}

    def trust(self):
        """Record what a user answers on the first run: onboarding, the API key, and trust in the folder."""
        file = self.config / ".claude.json"
        saved = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
        saved.update(hasCompletedOnboarding=True, customApiKeyResponses={"approved": [API_KEY[-20:]], "rejected": []})
        saved.setdefault("projects", {}).setdefault(str(self.project), {})["hasTrustDialogAccepted"] = True
        file.write_text(json.dumps(saved), encoding="utf-8")

    def run(self, *args, script=(), stdin="", env=None, cwd=None, timeout=120):
        """Run the client once, while the mock plays `script`."""
        self.mock.script = list(script)
        earlier = len(self.mock.bodies)
        done = subprocess.run(
            [self.executable, *map(str, args)],
            cwd=cwd or self.project,
            env=self.environment(env),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )
        return Run(done.returncode, done.stdout, done.stderr, self.mock.bodies[earlier:])

    def transcripts(self):
        """Every transcript written so far, oldest first."""
        return sorted(self.config.glob("projects/**/*.jsonl"), key=lambda file: file.stat().st_mtime)
