"""Starting and stopping the server."""

import os
import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from memvault import config, log
from memvault.api.project import Project
from memvault.hook import address
from memvault.server.hooks import answering_hooks
from memvault.server.warm import WarmProject
from memvault.store import Store


def serve(name: str | None = None) -> None:
    """Serve MCP on standard input and output until the client closes them or ends this process."""
    home = config.default_home()
    warm = WarmProject(home, Path(address.launch_folder()), name)
    with ExitStack() as stack:

        def stop(*_: object) -> None:
            stack.close()
            os._exit(0)  # a thread may be loading the model, or blocked on standard input

        stack.enter_context(answering_hooks(warm))
        for signal_name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(AttributeError):
                signal.signal(getattr(signal, signal_name), stop)
        from memvault.server.tools import build_server

        server = build_server(warm)
        threading.Thread(target=_warm_up, args=(warm,), daemon=True).start()
        server.run("stdio")
        stop()


def _warm_up(warm: WarmProject) -> None:
    try:
        with warm.use(patient=False) as project:
            if project.store.paths["global"].is_dir():
                project.store.searcher.warm()
            store = project.store
            has_citations = store.record and store.checkout and store.catalogue.targets("cite")
        if has_citations:  # hooks can't afford to look for code that moved to another file, and go by what this finds
            with Project(Store(store.home, store.record, store.checkout)) as apart:
                apart.upkeep.verify()
    except Exception as error:
        log.failure(warm.home, "the server couldn't load the index", error)
