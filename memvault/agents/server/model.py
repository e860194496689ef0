"""One copy of the embedding model for all of a user's conversations. The first server to need it serves the others."""

import sys
import threading
from contextlib import ExitStack, suppress
from multiprocessing.connection import Client, Connection, Listener
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault import __version__
from memvault.agents.hook import address
from memvault.errors import BusyError
from memvault.system import files
from memvault.system.home import short_hash

if TYPE_CHECKING:
    from collections.abc import Callable

    from memvault.index.embedder import Embedder, Embedding

_REPLY_SECONDS = 0.7  # the server that holds the model may be suspended with its client, by Ctrl-Z
_LOADING_SECONDS = 5


class SharedModel:
    """An `Embedder`. When the server that held the model ends or stalls, this one loads it."""

    def __init__(self, home: Path, folder: Path) -> None:
        self._folder = folder
        name = "model" + short_hash(f"{__version__}\0{sys.prefix}\0{folder}")[:10]
        self._socket = Path(address.socket_folder(str(home)), name + address.SUFFIX)
        self._lock_file = home / "cache" / f"{name}.lock"
        self._turn = threading.Lock()
        self._held = ExitStack()  # the lock and the socket, while this is the server that holds the model
        self._own: Embedder | None = None
        self._connection: Connection | None = None
        self.name: str = self._ask(attrgetter("name"))
        self.trust: float = self._ask(attrgetter("trust"))

    def baseline(self, text: str) -> float:
        """See `Embedder`."""
        return float(self._ask(methodcaller("baseline", text)))

    def readable(self, text: str) -> str:
        """See `Embedder`."""
        return str(self._ask(methodcaller("readable", text)))

    def embed(self, text: str) -> "Embedding":
        """See `Embedder`."""
        embedding: Embedding = self._ask(methodcaller("embed", text))
        return embedding

    def close(self) -> None:
        """Stop serving the model, or being served."""
        self._held.close()
        if self._connection:
            self._connection.close()

    def _ask(self, question: "Callable[[Embedder], Any]") -> Any:
        with self._turn:
            if self._own is None:
                for _ in range(2):  # a third server may have taken over
                    with suppress(OSError, EOFError):
                        return self._ask_holder(question)
                    self._connection = None
                    if self._take_over():
                        break
            if self._own is None:
                self._own = self._load()
        return question(self._own)

    def _ask_holder(self, question: "Callable[[Embedder], Any]") -> Any:
        if sys.platform == "win32":
            raise OSError
        seconds = _REPLY_SECONDS if self._connection else _LOADING_SECONDS
        self._connection = self._connection or Client(str(self._socket))
        self._connection.send(question)
        if not self._connection.poll(seconds):
            self._own = self._load()
            return question(self._own)
        return self._connection.recv()

    def _take_over(self) -> bool:
        """Listening starts before loading, so that servers that start together wait for one copy."""
        with suppress(OSError, BusyError, ValueError), ExitStack() as held:
            held.enter_context(files.lock(self._lock_file, 0.05))
            self._socket.unlink(missing_ok=True)
            listener = held.enter_context(Listener(str(self._socket), "AF_UNIX", backlog=16))
            self._own = self._load()
            threading.Thread(target=_accept, args=(listener, self._own), daemon=True).start()
            self._held = held.pop_all()
        return self._own is not None

    def _load(self) -> "Embedder":
        from memvault.index.embedder import OnnxEmbedder

        return OnnxEmbedder(self._folder)


def _accept(listener: Listener, model: "Embedder") -> None:
    """The socket lies in a folder that only its owner can enter, which is what makes unpickling safe."""

    def serve(connection: Connection) -> None:
        with connection, suppress(OSError, EOFError):
            while True:
                connection.send(connection.recv()(model))

    with suppress(OSError):
        while True:
            threading.Thread(target=serve, args=(listener.accept(),), daemon=True).start()
