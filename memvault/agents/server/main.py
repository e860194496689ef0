"""Starting and stopping the server."""

import os
import signal
import threading
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path

from memvault.agents.hook import address
from memvault.agents.server.app import McpServer
from memvault.agents.server.hooks import RunCommand, answering_hooks
from memvault.agents.server.model import SharedModel
from memvault.agents.server.relay import relaying_hooks
from memvault.api.warm import WarmProject
from memvault.system import config, log

_MMAP_THRESHOLD, _ARENA_MAX = -3, -8  # from malloc.h
_HANDSHAKE_SECONDS = 0.5


def serve(name: str | None, run_command: RunCommand) -> None:
    """Serve MCP on standard input and output until the client closes them or ends this process."""
    _ask_glibc("mallopt", _MMAP_THRESHOLD, 1 << 20)  # blocks of a megabyte go back to the system when they are freed
    _ask_glibc("mallopt", _ARENA_MAX, 1)  # threads take turns here, so they needn't each have a heap
    home = config.default_home()
    warm = WarmProject(home, Path(address.launch_folder()), name, cache(partial(SharedModel, home)))
    server = McpServer(warm)
    with ExitStack() as stack:

        def stop(*_: object) -> None:
            stack.close()
            os._exit(0)  # a thread may be loading the model, or blocked on standard input

        for signal_name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(AttributeError):
                signal.signal(getattr(signal, signal_name), stop)
        stack.enter_context(answering_hooks(warm, run_command))
        threading.Thread(target=_warm_up, args=(warm, server.greeted), daemon=True).start()
        stack.enter_context(relaying_hooks(warm))
        server.run("stdio")
        stop()


def _warm_up(warm: WarmProject, greeted: threading.Event) -> None:
    try:
        warm.load(lambda: greeted.wait(_HANDSHAKE_SECONDS))
    except Exception as error:
        log.failure(warm.home, "the server couldn't load the index", error)
    _ask_glibc("malloc_trim", 0)  # loading frees a copy of the model
    warm.keep_up()


def _ask_glibc(function: str, *arguments: int) -> None:
    """Left alone, glibc keeps tens of megabytes that a long-lived process has freed. Other systems are left alone."""
    with suppress(ImportError, AttributeError, OSError, TypeError):
        import ctypes

        getattr(ctypes.CDLL(None), function)(*arguments)
