"""A minimal MCP client that speaks to the real server over its standard streams."""

import itertools
import json
import subprocess

from memvault.system import files


class McpClient:
    def __init__(self, environment, cwd=None, command=files.COMMAND, *, dialogs=False):
        self.answers, self.questions = [], []  # what a person will answer in dialogs (None closes one), and was asked
        self.process = subprocess.Popen(
            [*command, "mcp"], cwd=cwd, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._ids = itertools.count()
        client = {"name": "test", "version": "0"}
        can = {"elicitation": {"form": {}}} if dialogs else {}
        self.greeting = self.request("initialize", protocolVersion="2025-11-25", capabilities=can, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if not self.process.stdin.closed:
            self.process.communicate(timeout=60)

    def request(self, method, **params):
        self._send({"id": next(self._ids), "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("method") == "elicitation/create":
                self._answer(message)
            elif "method" not in message:
                return message["result"]
        raise ConnectionError("the server has gone")

    def call(self, tool, *, fails=False, **arguments):
        """A tool's text. `fails` says whether it must be an error."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result.get("isError", False) == fails, result
        assert "structuredContent" not in result
        return result["content"][0]["text"]

    def _answer(self, request):
        self.questions.append(request["params"])
        answer = self.answers.pop(0) if self.answers else None
        answer = answer() if callable(answer) else answer
        result = {"action": "cancel"} if answer is None else {"action": "accept", "content": answer}
        self._send({"id": request["id"], "result": result})

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
