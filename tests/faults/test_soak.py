"""Sixteen writers of every kind at once, some killed at random moments."""

import os
import random
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from memvault.index.filter import EVERYTHING
from memvault.system import files
from tests.support.mcp_client import McpClient
from tests.support.transcripts import Transcript

SEED = int(os.environ.get("SOAK_SEED", "1"))
ROUNDS = int(os.environ.get("SOAK_ROUNDS", "4"))


class Writer:
    """Does one kind of write again and again, and notes the words that were acknowledged."""

    def __init__(self, person, number):
        self.person = person
        self.chance = random.Random(f"{SEED} {number}")
        self.acknowledged = []
        self.kills = 0

    def word(self):
        return "".join(self.chance.choices("bcdfghjklmnpqrstvwxz", k=9))

    def note(self, word):
        return f"We decided to use {word} for the {self.word()} service, because {self.word()} was too slow."

    def doom(self, process, most_cpu_seconds):
        """Half the time, kill a process, alone or with its git, once it has done some work. CPU time, unlike the
        clock, reaches the same places in the code on a busy machine as on an idle one.
        """
        allowance, with_children = self.chance.uniform(0, most_cpu_seconds), self.chance.random() < 0.5

        def watch():
            with suppress(psutil.Error):
                watched = psutil.Process(process.pid)
                start = sum(watched.cpu_times()[:4])
                while sum(watched.cpu_times()[:4]) - start < allowance and process.poll() is None:
                    time.sleep(0.01)
                while at_git and not watched.children() and process.poll() is None:
                    time.sleep(0.002)
                for victim in [watched, *(watched.children(recursive=True) if with_children else ())]:
                    victim.kill()
                self.kills += 1

        at_git = self.chance.random() < 0.7
        if self.chance.random() < 0.5:
            threading.Thread(target=watch, daemon=True).start()

    def run(self, *arguments):
        """Whether the command ended well. It may only succeed or be killed."""
        command = [*files.COMMAND, *arguments]
        with subprocess.Popen(
            command,
            env=self.person.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            self.doom(process, 0.3)
            _, errors = process.communicate(timeout=600)
        assert process.returncode in (0, -signal.SIGKILL), errors.decode()
        return process.returncode == 0

    def cli(self):
        word = self.word()
        if self.run("add", self.note(word), "--scope", self.chance.choice(["team", "team", "private"])):
            self.acknowledged.append(word)

    def mcp(self):
        with suppress(ConnectionError, ValueError), McpClient(self.person.environment()) as client:
            self.doom(client.process, 0.1)
            for word in (self.word(), self.word()):
                client.call("remember", text=self.note(word))
                self.acknowledged.append(word)

    def worker(self):
        """A job that a hook has queued must be done in the end, whatever happens to the workers."""
        word = self.word()
        dialogue = Transcript(os.getcwd()).user(self.note(word)).assistant("Understood.")
        transcript = dialogue.write(self.person.folder / f"{word}.jsonl")
        self.person.hook("SessionEnd", session=word, transcript_path=str(transcript))
        self.acknowledged.append(word)
        for process in self.person.processes():
            with suppress(psutil.Error):
                if "work" in process.cmdline() and self.chance.random() < 0.5:
                    process.kill()
        self.run("work")

    def sync(self):
        self.run("sync", "--yes")


def test_nothing_acknowledged_is_lost_and_nothing_needs_repair(cli, person, project, tmp_path):
    remote = tmp_path / "remote.git"
    person.git(tmp_path, "init", "--quiet", "--bare", remote)
    cli("init", "--no-install", "--remote", remote, "--yes")
    kinds = ["cli"] * 9 + ["mcp"] * 2 + ["worker"] * 3 + ["sync"] * 2
    writers = [Writer(person, number) for number in range(len(kinds))]
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(lambda writer, kind: [getattr(writer, kind)() for _ in range(ROUNDS)], writers, kinds))

    person.settle()
    cli("work")
    for scope in ("team", "private"):
        cli("add", "After the storm", "--scope", scope)
    cli("sync", "--yes")

    acknowledged = [word for writer in writers for word in writer.acknowledged]
    kept = [memory for memory in project.memories(EVERYTHING) if memory.type != "summary"]
    words = [word for memory in kept for word in re.findall(r"use (\w+) for", memory.body)]
    assert sum(writer.kills for writer in writers) > 0
    assert len(acknowledged) >= 16
    assert set(acknowledged) <= set(words)
    assert len(words) == len(set(words))
    assert all(word in project.search(word)[0].memory.text for word in acknowledged)
    assert (project.problems(), project.status()["pending"]) == ([], 0)
    for vault in project.store.vaults.values():
        assert vault.git.run("status", "--porcelain") == ""
        vault.git.run("fsck", "--strict")
    assert person.git(remote, "rev-parse", "main") == project.store.vault("team").git.run("rev-parse", "HEAD")
    assert not (person.home / "memvault.log").exists(), (person.home / "memvault.log").read_text()
