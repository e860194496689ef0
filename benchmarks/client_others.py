"""Try `install --agent` with the real Gemini CLI and OpenCode, against loopback mocks of their models.

npm install --prefix DIR @google/gemini-cli opencode-ai
python -m benchmarks.client_others DIR/node_modules/.bin [gemini|opencode]
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from tests.support.mock_api import MockApi, strings_in
from tests.support.people import Person

PROMPT = "How long do refund webhooks retry? Remember that we deploy on Tuesdays."
COMMANDS = ("touch deploy", "ls fixtures")
SAVED = "Zebras graze at dawn"


def gemini(program, person, checkout):
    calls = [{"name": "run_shell_command", "args": {"command": command}} for command in COMMANDS]
    calls.append({"name": "mcp_memvault_remember", "args": {"text": SAVED}})
    bodies = []

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            part = {"functionCall": calls.pop(0)} if calls and bodies[-1].get("tools") else {"text": "Done."}
            reply = json.dumps(
                {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write((f"data: {reply}\n\n" if "alt=sse" in self.path else reply).encode())

        def log_message(self, *_):
            pass

    file = person.folder / ".gemini" / "settings.json"
    own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    file.write_text(json.dumps(json.loads(file.read_text()) | own))
    with HTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
        arguments = ["-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command", "-p", PROMPT]
        run([program, *arguments], person, checkout, variables | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})
        server.shutdown()
    return bodies


def opencode(program, person, checkout):
    script = [{"tool": "bash", "input": {"command": command, "description": "Run it"}} for command in COMMANDS]
    with MockApi([*script, {"tool": "memvault_remember", "input": {"text": SAVED}}], tools_only=True) as mock:
        provider = {"anthropic": {"options": {"baseURL": f"{mock.url}/v1", "apiKey": "dummy"}}}
        settings = {"model": "anthropic/claude-sonnet-4-5", "provider": provider, "share": "disabled"}
        (checkout / "opencode.json").write_text(json.dumps(settings))
        off = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
        run([program, "run", PROMPT], person, checkout, off | {"npm_config_offline": "true"})
    return mock.bodies


def run(command, person, checkout, variables):
    environment = {"HOME": str(person.folder), "PATH": os.environ["PATH"], "PWD": str(checkout), **variables}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    subprocess.run(command, cwd=checkout, env=environment, timeout=300, check=True, **quiet)


def check(client, program, folder):
    person = Person(folder, "Tester")
    checkout = person.make_checkout()
    person("init", "--no-install", cwd=checkout)
    person("install", "--agent", client.__name__)
    person("add", "--pin", "Prices are integer cents", cwd=checkout)
    person("add", "Refund webhooks retry for three days", cwd=checkout)
    person("add", "Deploys need the VPN", "--command", "touch deploy", "--stop", cwd=checkout)
    person("add", "Fixtures come from make seed", "--error", "No such file or directory", cwd=checkout)
    sent = strings_in(client(program, person, checkout))
    person.settle()
    listed = person("list", cwd=checkout).out
    return {
        "briefing": "integer cents" in sent,
        "prompt": "three days" in sent,
        "stop": "was not run" in sent and not (checkout / "deploy").exists(),
        "error": "About this error" in sent,
        "remember": SAVED in listed,
        "capture": "Tuesdays" in listed,
    }


if __name__ == "__main__":
    for client in (gemini, opencode):
        if client.__name__ in (sys.argv[2:] or [client.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                print(client.__name__, check(client, Path(sys.argv[1], client.__name__).absolute(), scratch))
