"""Answering hooks and `memvault search` over a Unix socket that only its owner can reach."""

import os
import shutil
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import psutil

from memvault.agents.hook import address, events
from memvault.api.project import Project
from memvault.api.warm import WarmProject
from memvault.errors import BusyError, MemvaultError
from memvault.system import log, projects

RunCommand = Callable[[Project, list[str]], bytes]  # takes the request's words, and gives the reply

_TURN_SECONDS = 0.15  # how long a hook waits for a busy server before it answers by itself
_CLIENT_SECONDS = 2


@contextmanager
def answering_hooks(warm: WarmProject, run_command: RunCommand) -> Iterator[None]:
    """Answer in the background during the block. Where no socket can be made, hooks answer for themselves.

    Enter it before any other thread starts: it changes the current folder for a moment.
    """
    folder = Path(address.socket_folder(str(warm.home)))
    name = f"{address.prefix(address.launch_folder())}{os.getpid()}{address.SUFFIX}"
    if hasattr(socket, "AF_UNIX"):
        with suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            listener = socket.socket(socket.AF_UNIX)
            with chdir(folder):  # a socket's address is limited to about 100 bytes
                remove_abandoned(Path())
                Path(name).unlink(missing_ok=True)  # left by an earlier process with the same pid
                listener.bind(name)
                os.chmod(name, 0o600)
            listener.listen(64)
            threading.Thread(target=_accept, args=(listener, warm, run_command), daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / name).unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove the sockets and relay folders whose names end in the number of a process that has ended."""
    for path in folder.iterdir():
        process = path.name.removesuffix(address.SUFFIX).rpartition("-")[2]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def answer_warm(warm: WarmProject, raw: bytes, launched_in: str, deliver: events.Deliver) -> bool:
    """Answer a recall event from the warm project. False if it is busy, or the event isn't one for it."""
    event = events.read(raw)
    if event.get("hook_event_name") not in events.RECALL_EVENTS:
        return False
    place = warm.place_of(launched_in, str(event.get("cwd", "")), lambda: events.locate(warm.home, event, launched_in))
    with suppress(BusyError), warm.use(place, _TURN_SECONDS) as project:
        events.recall(project, event, launched_in, deliver, semantic=True)
        return True
    return False


def _accept(listener: socket.socket, warm: WarmProject, run_command: RunCommand) -> None:
    while True:
        connection, _ = listener.accept()
        try:
            with connection, suppress(MemvaultError, ConnectionError, TimeoutError):
                _answer(warm, connection, run_command)
        except Exception as error:
            log.failure(warm.home, "the server couldn't answer a hook", error)


def _answer(warm: WarmProject, connection: socket.socket, run_command: RunCommand) -> None:
    """Closing the connection without a reply declines the request. The caller then does the work itself."""
    connection.settimeout(_CLIENT_SECONDS)
    with connection.makefile("rb") as request:
        folder, _, raw = request.read().partition(b"\0")

    def deliver(output: bytes) -> None:
        connection.sendall(address.ANSWERED + output)  # fails if the hook has given up, so nothing is noted as told
        connection.shutdown(socket.SHUT_WR)

    if not raw.startswith(address.COMMAND):
        answer_warm(warm, raw, os.fsdecode(folder), deliver)
        return
    record, checkout = projects.locate(warm.home, Path(os.fsdecode(folder)))
    if record:
        with warm.use((record, checkout), _TURN_SECONDS) as project:
            deliver(run_command(project, os.fsdecode(raw).split("\0")[1:]))
