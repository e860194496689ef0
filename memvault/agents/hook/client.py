"""The hook process: pass the event to a warm server if one will take it, and otherwise answer it here.

Until that fails, only what Python has already loaded is used: `json` alone would cost a third of the time.
"""

import os
import sys

from memvault.agents.hook import address
from memvault.system.home import home_folder

TYPE_CHECKING = False

if TYPE_CHECKING:
    from collections.abc import Callable

_SERVER_SECONDS = 1.0
_MOST_SERVERS = 3
_MAX_EVENT_BYTES = 64_000_000
_RECALL_EVENTS = (b'"UserPromptSubmit"', b'"PreToolUse"', b'"PostToolUse', b'"SubagentStart"')


def run(agent: str | None = None, home: str | None = None) -> None:
    """Answer the event on standard input. Whatever happens, the exit status is 0 and nothing else is printed."""
    try:
        if home:
            os.environ["MEMVAULT_HOME"] = home
        event = sys.stdin.buffer.read(_MAX_EVENT_BYTES)
        if agent or b'"cursor_version"' in event:  # Cursor also runs the hooks in Claude Code's settings
            from memvault.agents.hook import dialects

            _deliver(dialects.answer(agent, event, _answer))
        else:
            _answer(event, _deliver)
    except BaseException as error:
        from pathlib import Path

        from memvault.system import log

        log.failure(Path(home_folder()), "a hook failed", error)
    finally:
        os._exit(0)  # tearing the interpreter down would only keep the user waiting


def run_on_server(arguments: list[str]) -> bool:
    """Have a warm server run a command that only reads, and print what it said. False if none would."""
    words = [str(int(sys.stdout.isatty())), *arguments]
    reply = _ask_server(".", os.getcwd(), address.COMMAND + b"\0".join(map(os.fsencode, words)))
    if reply:
        results, _, messages = reply.partition(b"\0")
        _deliver(results)
        sys.stderr.buffer.write(messages)
    return bool(reply)


def _answer(event: bytes, deliver: "Callable[[bytes], None]") -> None:
    launched_in, reply = os.environ.get("CLAUDE_PROJECT_DIR", ""), None
    if any(name in event for name in _RECALL_EVENTS):
        reply = _ask_server(launched_in or ".", launched_in, event)
    if reply is None and b"ToolUse" in event:
        from memvault.agents.hook.silence import has_nothing_to_say

        reply = b"" if has_nothing_to_say(event) else None
    if reply is None:
        from memvault.agents.hook.events import answer_here

        answer_here(event, deliver)
    else:
        deliver(reply)


def _deliver(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _ask_server(folder: str, origin: str, payload: bytes) -> bytes | None:
    """The reply of a server that was launched in this folder or above it."""
    sockets = address.socket_folder(home_folder())
    try:
        names = os.listdir(sockets)
        folder = os.path.realpath(folder)
    except OSError:
        return None
    request = os.fsencode(origin) + b"\0" + payload
    while names:
        start = address.prefix(folder)
        for name in [name for name in names if name.startswith(start)][:_MOST_SERVERS]:
            try:
                return _exchange(sockets, name, request)
            except ConnectionRefusedError:
                continue  # left by a server that was killed
            except OSError:
                return None
        if folder == (folder := os.path.dirname(folder)):
            break
    return None


def _exchange(sockets: str, name: str, request: bytes) -> bytes | None:
    import _socket

    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    here = os.getcwd()
    try:
        connection.settimeout(_SERVER_SECONDS)
        os.chdir(sockets)  # a socket's address is limited to about 100 bytes
        connection.connect(name)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        reply = b"".join(iter(lambda: connection.recv(65_536), b""))
    finally:
        os.chdir(here)
        connection.close()
    return reply[1:] if reply.startswith(address.ANSWERED) else None
