"""The user's own Claude Code, run once without tools, hooks, MCP servers, instructions or a transcript."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memvault.llm.backend import TIMEOUT, ModelError, Reply, Request, TimedOutError, http_error
from memvault.system import files
from memvault.text import one_line

_USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local")  # cron's PATH has neither
_OF_THE_CALLING_SESSION = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
)
_OURS = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # else "@path" in a conversation sends that file, even without tools
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # Model retries, and checks the cap each time
    "MEMVAULT_DISABLE": "all",  # should a hook run after all, it must not capture the extraction
}
_OPENING = "Here is the text to work on.\n\n"  # input that began with "/" would run as a command
_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"  # Claude Code keeps it from hooks, and so from the worker
_NOT_LOGGED_IN = (
    f"claude is not logged in, and hooks don't get {_TOKEN} from a shell: run `claude auth login`, "
    "put the token under `env` in Claude Code's own settings.json, or choose another `capture.extractor`"
)
_NEWER_FLAGS = ("--json-schema", "--no-session-persistence", "--disable-slash-commands")
_MAX_TURNS = "3"  # the client asks again after an invalid reply, and each time is paid for
_PROBE_TIMEOUT = 30  # seconds, for a command that calls no model
_ENDINGS = {"refusal": "refused", "max_tokens": "truncated", "max_output_tokens": "truncated"}


class ClaudeCli:
    """Calls `claude -p`, on the user's login where there is one."""

    may_be_free = False
    repeats = 2  # the client asks again by itself, and looks at its budget only after a reply

    def __init__(self, model: str) -> None:
        self._model = model

    def check(self) -> None:
        """Raise ModelError if the client is missing or too old, or a hook would have neither a login nor a key."""
        self._check_version()
        if not self._is_signed_in(_without(_inherited(), _TOKEN)):
            raise ModelError(_NOT_LOGGED_IN)

    def send(self, request: Request) -> Reply:
        """Make one call."""
        arguments = [
            *("-p", *self._isolation, "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--no-session-persistence", "--max-turns", _MAX_TURNS, f"--model={self._model}"),
            *(f"--system-prompt={request.system}", "--output-format", "json"),
            *("--json-schema", json.dumps(request.schema)),
        ]
        if "--max-budget-usd" in self._help:
            arguments.append(f"--max-budget-usd={request.max_dollars:.4f}")
        if "--effort" in self._help:  # or the user's setting for their own work would apply
            arguments.append(f"--effort={request.effort}")
        environment = self._environment | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)}
        try:
            done = self._run(arguments, environment, TIMEOUT, _OPENING + request.text)
        except subprocess.TimeoutExpired:
            raise TimedOutError("claude") from None
        try:
            output = json.loads(done.stdout)
        except ValueError:
            self._check_version()
            cause = one_line(done.stderr or done.stdout, 160) or f"exit code {done.returncode}"
            raise ModelError(f"claude failed ({cause}): check that `claude -p hello` works") from None
        return _reply(output[-1] if isinstance(output, list) else output)  # a list under the `verbose` setting

    @cached_property
    def _executable(self) -> str:
        folders = [*os.get_exec_path(), *(str(Path(folder).expanduser()) for folder in _USUAL_FOLDERS)]
        found = shutil.which("claude", path=os.pathsep.join(filter(os.path.isabs, folders)))
        if not found:
            raise ModelError("claude is not on PATH: install Claude Code, or choose another `capture.extractor`")
        return found

    @cached_property
    def _help(self) -> str:
        return self._probe(["--help"], _inherited()).stdout

    def _check_version(self) -> None:
        if "--print" in self._help and not all(flag in self._help for flag in _NEWER_FLAGS):
            raise ModelError("claude is too old: run `claude update`, or choose another `capture.extractor`")

    @property
    def _isolation(self) -> tuple[str, ...]:
        """Older clients reject --safe-mode. --bare is no substitute: it drops the login."""
        return ("--safe-mode",) if "--safe-mode" in self._help else ("--setting-sources", "")

    @cached_property
    def _environment(self) -> dict[str, str]:
        """The client prefers a key to the login, and would bill it.

        The key stays for a user without a login, and for a gateway, which would otherwise be sent the login.
        """
        inherited = _inherited()
        keyless = _without(inherited, "ANTHROPIC_API_KEY")
        return keyless if keyless != inherited and not _has_gateway() and self._is_signed_in(keyless) else inherited

    def _is_signed_in(self, environment: dict[str, str]) -> bool:
        """A client without the `auth` command would take those words for a prompt, so it is taken to have a login."""
        has_command = re.search(r"^\s+auth\b", self._help, re.MULTILINE)
        return not has_command or self._probe(["auth", "status"], environment).returncode == 0

    def _probe(self, arguments: list[str], environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
        try:
            return self._run(arguments, environment, _PROBE_TIMEOUT)
        except subprocess.TimeoutExpired:
            raise ModelError(f"`claude {' '.join(arguments)}` hangs: reinstall Claude Code") from None

    def _run(
        self, arguments: list[str], environment: dict[str, str], timeout: float, text: str = ""
    ) -> subprocess.CompletedProcess[str]:
        try:
            with tempfile.TemporaryDirectory() as folder:  # so that no project's settings apply
                return subprocess.run(
                    [self._executable, *arguments],
                    input=text,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    env=environment,
                    cwd=folder,
                    timeout=timeout,
                    check=False,
                )
        except OSError as error:
            raise ModelError(f"claude can't be started ({error.strerror}): reinstall Claude Code") from None


def _inherited() -> dict[str, str]:
    return _without(dict(os.environ), *_OF_THE_CALLING_SESSION) | _OURS


def _without(environment: dict[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in names}


def _has_gateway() -> bool:
    """Whether the environment or the user's settings send the client's calls to a server other than Anthropic's."""
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    tables = (os.environ, files.read_json(folder / "settings.json").get("env"))
    addresses = (str(table.get("ANTHROPIC_BASE_URL") or "") for table in tables if isinstance(table, Mapping))
    return any(address and urlsplit(address).hostname != "api.anthropic.com" for address in addresses)


def _reply(result: dict[str, Any]) -> Reply:
    """`subtype` says "success" after an API error too, and the structured output may be missing without one."""
    usage = result.get("usage") or {}
    sent = sum(count for name, count in usage.items() if name.endswith("input_tokens"))
    structured = result.get("structured_output")
    ending = "" if structured else _ENDINGS.get(result.get("api_error") or result.get("stop_reason") or "", "")
    said = str(result.get("result") or "")
    cost = result.get("total_cost_usd") or None
    failed_on_the_way = result.get("api_error_status") or result.get("api_error") or not (sent or cost)
    if result.get("is_error") and failed_on_the_way and not (ending or structured):
        error = _failure(result, said)
        error.dollars = cost or 0  # for the turns before the one that failed
        raise error
    text = json.dumps(structured) if structured else said
    return Reply(text, sent, usage.get("output_tokens", 0), ending, cost)


def _failure(result: dict[str, Any], said: str) -> ModelError:
    if status := result.get("api_error_status"):
        return http_error(status, said, "your login with `claude auth status`")
    if result.get("api_error") == "connection_failed":
        return ModelError("claude can't reach the API: check the network", transient=True)
    if "not logged in" in said.lower():
        return ModelError(_NOT_LOGGED_IN)
    return ModelError(f"claude failed ({one_line(said, 160)}): check that `claude -p hello` works")
