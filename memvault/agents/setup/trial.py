"""Run the installed commands as an agent would, to see whether they work."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from memvault.agents.setup.launch import HOME_VARIABLE
from memvault.errors import MemvaultError
from memvault.text import one_line

_SECONDS = 60


class TrialError(MemvaultError):
    """An installed command didn't do its job."""


def run_hook(command: str, folder: Path, variables: Mapping[str, str] = {}) -> str:
    """The context that a hook command gives a conversation in `folder`.

    The event is the start that follows a compaction, with capture off, so no worker or fetch is set going.
    """
    event = {"hook_event_name": "SessionStart", "source": "compact", "cwd": str(folder)}
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=json.dumps(event).encode(),
            capture_output=True,
            cwd=folder,
            env=_environment(folder, {"MEMVAULT_DISABLE": "capture", **variables}),
            timeout=_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise TrialError(f"the hook didn't run ({type(error).__name__})") from None
    if done.returncode:
        raise TrialError(f"the hook fails ({_last_line(done.stderr.decode(errors='replace')) or done.returncode})")
    try:
        return str(json.loads(done.stdout or b"{}").get("hookSpecificOutput", {}).get("additionalContext", ""))
    except (ValueError, AttributeError):
        raise TrialError("the hook prints something other than a hook's JSON") from None


def call_server(entry: Mapping[str, Any], folder: Path) -> list[str]:
    """Start the MCP server, shake hands and search once. Returns the names of its tools."""
    import anyio

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
        try:
            return anyio.run(_converse, entry, folder, errors)
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            errors.seek(0)
            said = _last_line(errors.read()) or one_line(str(cause), 200) or type(cause).__name__
            raise TrialError(f"the MCP server fails ({said})") from None


async def _converse(entry: Mapping[str, Any], folder: Path, errors: TextIO) -> list[str]:
    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    env = _environment(folder, entry.get("env") or {})
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=folder)
    async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
        with anyio.fail_after(_SECONDS):
            await session.initialize()
            tools = await session.list_tools()
            result = await session.call_tool("search", {"query": "doctor"})
    if result.is_error:
        raise TrialError(" ".join(getattr(part, "text", "") for part in result.content))
    return [tool.name for tool in tools.tools]


def _environment(folder: Path, given: Mapping[str, str]) -> dict[str, str]:
    """Without the shell's MEMVAULT_HOME, which an agent started from the desktop wouldn't have."""
    kept = {name: value for name, value in os.environ.items() if name not in (HOME_VARIABLE, "CLAUDE_CODE_ENTRYPOINT")}
    return {**kept, **given, "CLAUDE_PROJECT_DIR": str(folder), "CLAUDE_CODE_SESSION_ATTENDED": "0"}


def _last_line(text: str) -> str:
    return one_line(text.strip().rpartition("\n")[2], 200)
