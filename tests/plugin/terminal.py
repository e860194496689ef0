"""The real client's terminal interface, on a tmux server of its own.

with Terminal(client) as terminal:
    terminal.enter("hello")
    terminal.wait_for("Done.")
"""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil
import pytest


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


class Terminal:
    def __init__(self, client, *args, columns=110, rows=44):
        self._tmux = shutil.which("tmux")
        if not self._tmux:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("tmux is not installed")
        client.trust()
        self._folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        self._environment = client.environment({"TERM": "xterm-256color", "CLAUDE_CODE_ENTRYPOINT": None})
        size = ("-x", columns, "-y", rows)
        self._run("-f", os.devnull, "new-session", "-d", *size, "-c", client.project, client.executable, *args)
        self._client = psutil.Process(int(self._run("display-message", "-p", "#{pane_pid}")))
        self.wait_for("❯")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run("kill-server", check=False)
        self._folder.cleanup()
        wait_until(lambda: not self._is_running())  # its last hooks write in the test's folders

    def _is_running(self):
        with suppress(psutil.Error):
            return self._client.status() != psutil.STATUS_ZOMBIE
        return False

    def screen(self, *options):
        return self._run("capture-pane", "-p", *options)

    def press(self, *keys):
        for key in keys:
            self._run("send-keys", key)
            time.sleep(0.3)

    def type(self, text):
        self._run("send-keys", "-l", text)
        time.sleep(0.5)  # an Enter that comes at once counts as part of a paste

    def enter(self, text):
        self.type(text)
        self.press("Enter")

    def wait_for(self, text, seconds=60):
        """The screen, as soon as it shows this text, however it is wrapped."""
        deadline = time.monotonic() + seconds
        while text not in " ".join((screen := self.screen()).split()):
            assert time.monotonic() < deadline, f"{text!r} is not on the screen:\n{screen}"
            time.sleep(0.2)
        return screen

    def _run(self, *arguments, check=True):
        command = [self._tmux, "-u", "-S", f"{self._folder.name}/tmux", *map(str, arguments)]
        return subprocess.run(command, env=self._environment, capture_output=True, encoding="utf-8", check=check).stdout
