"""How long the real Claude Code client waits for hooks, and what the server costs. U is a bare Python's start.

    make bench-client ARGS="--sizes 1000 10000"

Three clients take turns against the loopback mock: with no hooks, with hooks that run `true`, and with memvault's. A
wait is the median time until the client's next request, less that of the client with no hooks. All have the server.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks import speed
from memvault.agents.setup.launch import Launch
from tests.support.client import Client
from tests.support.mcp_client import McpClient

STREAMING = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")


def start(stack: ExitStack, bench: speed.Bench, hooks: str) -> tuple[Client, subprocess.Popen]:
    own = {"MEMVAULT_HOME": bench.folder / "home", "MEMVAULT_DISABLE": "capture"}
    client = stack.enter_context(Client(bench.checkout, bench.folder / hooks, env=own))
    subprocess.run([*Launch(Path()).program, "install"], env=client.environment(), capture_output=True, check=True)
    settings = json.loads((client.config / "settings.json").read_text())
    if hooks != "memvault":
        for groups in settings["hooks"].values():
            groups[0]["hooks"] = [{"type": "command", "command": "true"}] * (hooks == "true")
    (client.config / "settings.json").write_text(json.dumps(settings))
    command = [client.executable, *STREAMING, "--permission-mode", "manual", "--allowedTools", "Bash,Read"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return client, stack.enter_context(subprocess.Popen(command, cwd=client.project, env=client.environment(), **pipes))


def turn(client: Client, process: subprocess.Popen, prompt: str, file: Path) -> list[float]:
    """The seconds to the request after the prompt, after a Read, and after a command."""
    client.mock.script = [
        {"tool": "Read", "input": {"file_path": str(file)}},
        {"tool": "Bash", "input": {"command": ":"}},
    ]
    client.mock.requests.clear()
    times = [time.perf_counter()]
    print(json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}), file=process.stdin, flush=True)
    while json.loads(process.stdout.readline())["type"] != "result":
        pass
    times += [request.arrived for request in client.mock.requests if request.body and request.body.get("tools")]
    return [later - earlier for earlier, later in pairwise(times)]


def waits(bench: speed.Bench) -> None:
    taken, units = defaultdict(list), []
    with ExitStack() as stack:
        clients = {hooks: start(stack, bench, hooks) for hooks in ("none", "true", "memvault")}
        time.sleep(10)  # until the servers are warm
        for number in range(bench.runs):
            prompt, file = bench.query(), bench.checkout / f"plain_{number}.txt"
            file.write_text("Nothing to say.\n")
            units.append(speed._seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True)))
            for hooks, running in clients.items():
                taken[hooks].append(turn(*running, prompt, file))
                time.sleep(0.1)
    for step, name in enumerate(("Prompt, hybrid", "File, nothing to say", "Command, two hooks")):
        for hooks in ("memvault", "true"):
            added = statistics.median(
                ours[step] - bare[step] for ours, bare in zip(taken[hooks], taken["none"], strict=True)
            )
            label = f"{name}, as the client waits" + " for `true`" * (hooks == "true")
            bench.note(label, f"{added * 1000:.1f} ms, {added / statistics.median(units):.2f} U")


def server(bench: speed.Bench) -> None:
    environment = dict(os.environ, CLAUDE_CODE_ENTRYPOINT="cli", CLAUDE_PROJECT_DIR=str(bench.checkout))
    started: list[McpClient] = []
    stop = lambda: started and started.pop().close()  # noqa: E731
    bench.time("MCP handshake", lambda: started.append(McpClient(environment)), before=stop, runs=5)
    with started.pop() as first:
        first.call("search", query=bench.query())
        command = Launch(bench.folder / "home").hook_command(relayed=True)

        def hook(name: str, **fields: object) -> None:
            event = {"hook_event_name": name, "session_id": os.urandom(4).hex(), "cwd": str(bench.checkout), **fields}
            subprocess.run(
                command,
                shell=True,
                input=json.dumps(event).encode(),
                env=environment,
                stdout=subprocess.PIPE,
                check=True,
            )

        file = {"file_path": str(bench.checkout / "other.py")}
        bench.time("Prompt, whole shell process", lambda: hook("UserPromptSubmit", prompt=bench.query()))
        bench.time("File, whole shell process", lambda: hook("PostToolUse", tool_name="Read", tool_input=file))
        bench.time(
            "Command, whole shell process", lambda: hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
        )
        bench.time("File, `memvault hook` beside the server", lambda: bench.read_file("other.py"))
        bench.time("`search`, hybrid, beside the server", lambda: bench.run("search", bench.query()))
        with McpClient(dict(os.environ)) as second:
            second.call("search", query=bench.query())
            time.sleep(1)
            sizes = [psutil.Process(mcp.process.pid).memory_info().rss / 1e6 for mcp in (first, second)]
            bench.note("Memory of the first server, and of each further one", f"{sizes[0]:.0f} MB, {sizes[1]:.0f} MB")


def index(bench: speed.Bench) -> None:
    bench.use_model()
    bench.run("reindex")


if __name__ == "__main__":
    speed.main(__doc__, server, waits, prepare=index, runs=41)
