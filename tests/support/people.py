"""A user with a home of their own, who runs the real command and real git."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from memvault.system import files


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Person:
    def __init__(self, folder, name):
        self.folder = Path(folder).resolve()
        self.home = self.folder / ".memvault"
        self.home.mkdir(mode=0o700, parents=True)
        (self.home / "config.toml").write_text('[embeddings]\nmodel = "none"\n')
        (self.folder / ".gitconfig").write_text(
            f"[user]\nname = {name}\nemail = {name.lower()}@example.com\n[init]\ndefaultBranch = main\n"
        )
        self.variables = {
            "HOME": str(self.folder),
            "MEMVAULT_HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
        }

    def environment(self, extra=None):
        return {**os.environ, **self.variables, **{name: str(value) for name, value in (extra or {}).items()}}

    def __call__(self, *arguments, stdin="", cwd=None, env=None, code=0, under=()):
        """Run memvault, and check that it exits with `code` (None: any) and no traceback. `under` is a wrapper."""
        done = subprocess.run(
            [*under, *files.COMMAND, *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            cwd=cwd,
            env=self.environment(env),
            capture_output=True,
            timeout=300,
            check=False,
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        log = self.home / "memvault.log"
        assert "Traceback" not in result.err, result.err
        assert "an unexpected" not in result.err, log.read_text()[-600:]
        assert code in (None, result.code), result
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def hook(self, event, *, cwd=None, env=None, session="one", under=(), **fields):
        """Send a hook event, and return the context that it injects."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd or Path.cwd()), **fields}
        result = self("hook", stdin=json.dumps(payload), cwd=cwd, env=env, under=under)
        assert result.err == ""
        output = json.loads(result.out or "{}").get("hookSpecificOutput", {"hookEventName": event})
        assert output["hookEventName"] == event
        return output.get("additionalContext", "")

    def processes(self):
        """This person's processes that are still running, apart from the test's own."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and process.environ().get("MEMVAULT_HOME") == str(self.home):
                    found.append(process)
        return found

    def settle(self):
        """Wait until every background process has ended by itself."""
        deadline = time.monotonic() + 120
        while running := self.processes():
            assert time.monotonic() < deadline, running
            time.sleep(0.05)

    def git(self, folder, *arguments, check=True):
        done = subprocess.run(
            ["git", "-C", folder, *map(str, arguments)],
            env=self.environment(),
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def make_checkout(self, name="shop"):
        folder = self.folder / "code" / name
        folder.mkdir(parents=True)
        (folder / "README.md").write_text(f"# {name}\n")
        self.git(folder, "init", "--quiet")
        self.git(folder, "add", ".")
        self.git(folder, "commit", "--quiet", "--message", f"Start {name}")
        return folder


def imported_by(person, *arguments, stdin=""):
    """The modules that a command loads."""
    command = [sys.executable, "-X", "importtime", "-m", "memvault", *arguments]
    done = subprocess.run(command, input=stdin, env=person.environment(), capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
