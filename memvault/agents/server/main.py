"""Starting and stopping the server."""

import os
import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from memvault.agents.hook import address
from memvault.agents.server.app import McpServer
from memvault.agents.server.hooks import RunCommand, answering_hooks
from memvault.agents.server.relay import relaying_hooks
from memvault.agents.server.warm import WarmProject
from memvault.system import config, log

_MMAP_THRESHOLD, _ARENA_MAX = -3, -8  # from malloc.h
_HANDSHAKE_SECONDS = 0.5


def serve(name: str | None, run_command: RunCommand) -> None:
    """Serve MCP on standard input and output until the client closes them or ends this process."""
    _ask_glibc("mallopt", _MMAP_THRESHOLD, 1 << 20)  # blocks of a megabyte go back to the system when they are freed
    _ask_glibc("mallopt", _ARENA_MAX, 1)  # threads take turns here, so they needn't each have a heap
    warm = WarmProject(config.default_home(), Path(address.launch_folder()), name)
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
    """Until it is done, hooks find the project busy and answer by keywords, so none waits for the model."""
    try:
        with warm.use(patient=False) as project:
            greeted.wait(_HANDSHAKE_SECONDS)
            if project.store.paths["global"].is_dir():
                project.store.searcher.warm()
            store = project.store
            has_citations = store.record and store.checkout and store.catalogue.targets("cite")
        if has_citations:  # hooks can't afford to look for code that moved to another file, and go by what this finds
            with warm.apart() as apart:
                apart.upkeep.verify()
    except Exception as error:
        log.failure(warm.home, "the server couldn't load the index", error)
    _ask_glibc("malloc_trim", 0)  # loading frees a copy of the model


def _ask_glibc(function: str, *arguments: int) -> None:
    """Left alone, glibc keeps tens of megabytes that a long-lived process has freed. Other systems are left alone."""
    with suppress(ImportError, AttributeError, OSError, TypeError):
        import ctypes

        getattr(ctypes.CDLL(None), function)(*arguments)
