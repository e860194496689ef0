"""Answering hooks over a Unix socket that only its owner can reach."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from memvault import log
from memvault.errors import BusyError
from memvault.hook import address, events
from memvault.server.warm import WarmProject

_TURN_SECONDS = 0.15  # a hook that would wait longer for a tool call, or for the model to load, does better alone
_CLIENT_SECONDS = 2


@contextmanager
def answering_hooks(warm: WarmProject) -> Iterator[None]:
    """Answer hooks in the background during the block. Where no socket can be made, hooks answer for themselves.

    Enter it before any other thread starts: it changes the current folder for a moment.
    """
    folder = Path(address.socket_folder(str(warm.home)))
    name = f"{address.prefix(address.launch_folder())}{os.getpid()}{address.SUFFIX}"
    if hasattr(socket, "AF_UNIX"):
        with suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            listener = socket.socket(socket.AF_UNIX)
            with chdir(folder):  # a socket's address is limited to about 100 bytes
                _remove_abandoned()
                listener.bind(name)
                os.chmod(name, 0o600)
            listener.listen(64)
            threading.Thread(target=_accept, args=(listener, warm), daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / name).unlink()


def _remove_abandoned() -> None:
    import psutil

    for name in os.listdir():
        process = name.removesuffix(address.SUFFIX).rpartition("-")[2]
        if process.isdigit() and (int(process) == os.getpid() or not psutil.pid_exists(int(process))):
            Path(name).unlink(missing_ok=True)


def _accept(listener: socket.socket, warm: WarmProject) -> None:
    while True:
        connection, _ = listener.accept()
        try:
            with connection, suppress(BusyError, ConnectionError, TimeoutError):
                _answer(warm, connection)
        except Exception as error:
            log.failure(warm.home, "the server couldn't answer a hook", error)


def _answer(warm: WarmProject, connection: socket.socket) -> None:
    """Saying nothing declines, and the hook then answers for itself."""
    connection.settimeout(_CLIENT_SECONDS)
    with connection.makefile("rb") as request:
        folder, _, raw = request.read().partition(b"\0")
    event, launched_in = events.read(raw), os.fsdecode(folder)
    if event.get("hook_event_name") not in events.RECALL_EVENTS:
        return

    def deliver(output: bytes) -> None:
        connection.sendall(address.ANSWERED + output)  # fails if the hook has given up, so nothing is noted as told
        connection.shutdown(socket.SHUT_WR)

    record, checkout = events.locate(warm.home, event, launched_in)
    with warm.use(patient=False, timeout=_TURN_SECONDS) as project:
        if record == project.store.record:
            project.store.checkout = checkout
            events.recall(project.store, event, launched_in, deliver, semantic=True)
