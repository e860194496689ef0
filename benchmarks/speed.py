"""Time every feature through the command line, the hooks, MCP and Python.

    make bench ARGS="--sizes 1000 10000 100000"

Figures are medians, of whole processes except for MCP calls and Python. U is `python -c pass`, timed between the runs
of each operation so that both meet the same load. `make bench` uses a regular install: an editable one inflates U.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks import vaults
from memvault import Project
from memvault.index import model_files as models
from memvault.system import config, files
from tests.support.mcp_client import McpClient

MODELS = Path(__file__).resolve().parents[1] / ".tools" / "benchmark"
CONVERSATION = Path(__file__).resolve().parents[1] / "examples" / "conversation.jsonl"

Action = Callable[[], object]
Group = Callable[["Bench"], None]


class Bench:
    """One project of a given size, and the figures taken on it."""

    def __init__(self, folder: Path, size: int, runs: int, only: str) -> None:
        self.folder, self.size, self.runs, self.only = folder, size, runs, only
        self.checkout = folder / "app"
        self.figures: dict[str, str] = {}
        self._chance = random.Random(1)
        self._sessions = itertools.count()
        self.checkout.mkdir(exist_ok=True)
        os.chdir(self.checkout)
        os.environ.update(HOME=str(folder), MEMVAULT_HOME=str(folder / "home"))
        subprocess.run(["git", "init", "--quiet"], check=True)
        config.save(folder / "home", "embeddings.model", "none")
        with Project.init() as project:
            if not any(project.vaults["team"].glob("memories/*/*.md")):
                vaults.fill(project.store.vault("team"), size)
            self.cache = project.store.cache

    def time(self, name: str, action: Action, *, before: Action = lambda: None, runs: int | None = None) -> None:
        """Record the median of an action, in milliseconds and in U."""
        if not re.search(self.only, name):
            return
        times, units = [], []
        for _ in range(runs or self.runs):
            before()
            units.append(_seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True)))
            times.append(_seconds(action))
        median = statistics.median(times)
        self.note(name, f"{median * 1000:,.{int(median < 0.02)}f} ms, {median / statistics.median(units):,.1f} U")

    def note(self, name: str, figure: str) -> None:
        self.figures[name] = figure
        print(f"{self.size:>7,}  {name:52} {figure}", file=sys.stderr, flush=True)

    def run(self, *arguments: object, stdin: str = "") -> None:
        command = [*files.COMMAND, *map(str, arguments)]
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, check=False)
        if done.returncode and (arguments[0] not in ("lint", "doctor") or b"memvault:" in done.stderr):
            sys.exit(f"{arguments} failed: {done.stderr.decode()}")

    def hook(self, event: str, **fields: object) -> None:
        """Each event is from a new conversation, so that nothing is saved by having been said before."""
        common = {"hook_event_name": event, "session_id": str(next(self._sessions)), "cwd": str(self.checkout)}
        self.run("hook", stdin=json.dumps(common | fields))

    def prompt(self) -> None:
        self.hook("UserPromptSubmit", prompt=self.query())

    def read_file(self, name: str) -> None:
        self.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(self.checkout / name)})

    def query(self) -> str:
        return " ".join(self._chance.choice(vaults.sentences()).split()[:14])

    def text(self) -> str:
        return next(vaults.texts(self._chance))

    def use_model(self) -> None:
        config.save(self.folder / "home", "embeddings.model", str(models.download(config.ENGLISH_MODEL, MODELS)))

    def drop_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def settle(self) -> None:
        """Wait for the background processes that the last operation started."""
        while any(str(self.folder) in _environment(process) for process in psutil.process_iter()):
            time.sleep(0.02)


def _seconds(action: Action) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _environment(process: psutil.Process) -> str:
    try:
        is_worker = {"work", "reindex", "fetch"} & set(process.cmdline())
        return process.environ().get("MEMVAULT_HOME", "") if is_worker else ""
    except psutil.Error:
        return ""


def keywords(bench: Bench) -> None:
    few = 3 if bench.size <= 10_000 else 1
    bench.time(
        "Prompt hook, just after a clone", bench.prompt, before=lambda: (bench.settle(), bench.drop_cache()), runs=few
    )
    bench.settle()
    bench.time("First index, keywords", lambda: bench.run("search", "thread"), before=bench.drop_cache, runs=few)
    bench.run("reindex")
    bench.time("Prompt hook, no server", bench.prompt)
    bench.time("File hook, no server, nothing to say", lambda: bench.read_file("other.py"))
    bench.time("SessionStart hook", lambda: bench.hook("SessionStart", source="startup"))
    for event in ("Stop", "SessionEnd"):
        bench.time(
            f"{event} hook", lambda e=event: bench.hook(e, transcript_path=str(CONVERSATION)), before=bench.settle
        )
    bench.settle()
    bench.time("`search`, keywords", lambda: bench.run("search", bench.query()))
    bench.time("`add`, committed", lambda: bench.run("add", "--", bench.text()))
    with Project.open() as project:
        bench.time("Python `search`, keywords", lambda: project.search(bench.query()))
        bench.time("Python `add`", lambda: project.add(bench.text()))


def commands(bench: Bench) -> None:
    with Project.open() as project:
        ids = (memory.id for memory in project.memories())
    remote, out = bench.folder / "remote.git", bench.folder / "out"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    quick: dict[str, Callable[[], list[object]]] = {
        "show": lambda: ["show", next(ids)],
        "list --limit 20": lambda: ["list", "--limit", 20],
        "inject": lambda: ["inject"],
        "status": lambda: ["status"],
        "edit": lambda: ["edit", next(ids), "--tag", "edited"],
        "forget": lambda: ["forget", next(ids)],
        "log -n 20": lambda: ["log", "-n", 20],
        "why": lambda: ["why", next(ids)],
        "verify": lambda: ["verify"],
        "ingest --dry-run": lambda: ["ingest", "--dry-run", CONVERSATION],
    }
    slow: dict[str, Callable[[], list[object]]] = {
        "list --json": lambda: ["list", "--json"],
        "list --as-of": lambda: ["list", "--as-of", "30d"],
        "log --json": lambda: ["log", "--json"],
        "scan": lambda: ["scan"],
        "lint": lambda: ["lint"],
        "compact --dry-run": lambda: ["compact", "--dry-run"],
        "export": lambda: ["export", "--format", "jsonl"],
        "backup": lambda: ["backup", out.with_name(f"{next(ids)}.tar")],
        "site build": lambda: ["site", "build", "--out", out],
    }
    for group, runs in ((quick, 5), (slow, 3 if bench.size < 10_000 else 1)):
        for name, arguments in group.items():
            bench.time(f"`{name}`", lambda given=arguments: bench.run(*given()), runs=runs)
    if re.search(bench.only, "`sync`, one new memory"):
        bench.time(
            "`sync`, first publish", lambda: bench.run("init", "--no-install", "--remote", remote, "--yes"), runs=1
        )
        add = lambda: bench.run("add", "--", bench.text())  # noqa: E731
        bench.time("`sync`, one new memory", lambda: bench.run("sync", "--yes"), before=add, runs=3)


def hybrid(bench: Bench) -> None:
    bench.use_model()
    bench.time("First index, with vectors", lambda: bench.run("reindex"), before=bench.drop_cache, runs=1)
    bench.run("reindex")
    bench.time("`search`, hybrid, no server", lambda: bench.run("search", bench.query()))
    with Project.open() as project:
        bench.time("Python `search`, hybrid", lambda: project.search(bench.query()))
    with McpClient(dict(os.environ)) as mcp:
        mcp.call("search", query=bench.query())
        bench.time("Prompt hook, server warm, hybrid", bench.prompt)
        bench.time("File hook, server warm, nothing to say", lambda: bench.read_file("other.py"))
        bench.time("File hook, server warm, with memories", lambda: bench.read_file("src/module_1.py"))
        bench.time("MCP `search`, warm, hybrid", lambda: mcp.call("search", query=bench.query()))
        bench.time("MCP `recent`", lambda: mcp.call("recent"))
        bench.time("MCP `remember`", lambda: mcp.call("remember", text=bench.text()), runs=5)
        bench.settle()
        server = psutil.Process(mcp.process.pid)
        time.sleep(1)
        bench.note(
            "Warm server, memory and idle CPU", f"{server.memory_info().rss / 1e6:.0f} MB, {server.cpu_percent(3):.0f}%"
        )


def table(results: dict[int, dict[str, str]]) -> Iterator[str]:
    yield "| Operation | " + " | ".join(f"{size:,}" for size in results) + " |"
    yield "|---" * (len(results) + 1) + "|"
    for name in dict.fromkeys(name for figures in results.values() for name in figures):
        yield f"| {name} | " + " | ".join(figures.get(name, "–") for figures in results.values()) + " |"


def main(description: str | None, *every: Group, prepare: Group = lambda bench: None, runs: int = 21) -> None:
    """Run the groups that the command line asks for, on a new project of each size."""
    groups = {group.__name__: group for group in every}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--groups", nargs="+", choices=groups, default=list(groups))
    parser.add_argument("--only", default="", help="a regular expression for the operations to time")
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--keep", type=Path, help="a folder in which the projects stay, to profile or time them again")
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            (folder := Path(options.keep or scratch, str(size)).resolve()).mkdir(parents=True, exist_ok=True)
            bench = Bench(folder, size, options.runs, options.only)
            prepare(bench)
            for group in options.groups:
                groups[group](bench)
            bench.settle()
            if (folder / "home" / "memvault.log").exists():
                sys.exit(f"a hook failed, so its times mean nothing:\n{(folder / 'home' / 'memvault.log').read_text()}")
            results[size] = bench.figures
    print("\n".join(table(results)))


if __name__ == "__main__":
    main(__doc__, keywords, commands, hybrid)
