"""The main loop as a user meets it, for any installed `memvault` command."""

import json
import os
import subprocess
import time

from tests.support.mcp_client import McpClient
from tests.support.transcripts import Transcript


def run_main_loop(command, home):
    """Decide something in one conversation, and return the context that the next one starts with.

    Hooks and the server are run by the commands that `init` registered. Sharing, syncing and the site are tried too.
    """
    (checkout := home / "shop").mkdir(parents=True)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}

    def run(*arguments, stdin="", shell=False):
        given = arguments[0] if shell else arguments
        done = subprocess.run(
            given, shell=shell, cwd=checkout, env=environment, input=stdin, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def hook(event, **fields):
        settings = json.loads((home / ".claude" / "settings.json").read_text())
        payload = {"hook_event_name": event, "cwd": str(checkout), **fields}
        return run(settings["hooks"][event][0]["hooks"][0]["command"], stdin=json.dumps(payload), shell=True)

    run("git", "init", "--quiet")
    run("git", "init", "--quiet", "--bare", home / "remote.git")
    run(command, "config", "embeddings.model", "none")
    run(command, "init", "--remote", home / "remote.git", "--yes")
    dialogue = Transcript(checkout).user("We decided to use Postgres for the ledger.").assistant("Understood.")
    hook("SessionEnd", session_id="one", transcript_path=str(dialogue.write(home / "one.jsonl")))
    deadline = time.monotonic() + 120
    while json.loads(run(command, "status", "--json"))["pending"] and time.monotonic() < deadline:
        time.sleep(0.1)
    (decision,) = json.loads(run(command, "search", "ledger", "--type", "decision", "--json"))
    server = json.loads((home / ".claude.json").read_text())["mcpServers"]["memvault"]
    with McpClient(environment, checkout, [server["command"], *server["args"][:-1]]) as mcp:
        assert decision["id"] in mcp.call("search", query="ledger")
    run(command, "share", decision["id"])
    run(command, "sync", "--yes")
    run(command, "site", "build", "--out", home / "site")
    assert (home / "site" / "index.html").is_file()
    context = hook("SessionStart", session_id="two", source="startup")
    run(command, "forget", "--purge", "--yes", decision["id"])
    assert not (home / ".memvault" / "memvault.log").exists(), (home / ".memvault" / "memvault.log").read_text()
    return context
