"""The preview server. It shows private memories, so it answers only this machine, and only under a loopback name."""

import io
import os
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from tempfile import mkdtemp
from typing import Any, BinaryIO

from memvault.errors import InvalidInputError, MemvaultError

HOST = "127.0.0.1"
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",  # or any web page could load the search index as a script
}


class Preview(ThreadingHTTPServer):
    """Serves a site, and builds it again when a request finds that `state()` has changed. Close it after use.

    `build` fills an empty folder. `warn` is told when a rebuild fails, and the last good site stays up.
    """

    def __init__(
        self, port: int, state: Callable[[], object], build: Callable[[Path], None], warn: Callable[[str], None]
    ) -> None:
        self._state, self._build, self._warn = state, build, warn
        self.scratch = Path(mkdtemp(prefix="memvault-preview-"))
        self._lock = threading.Lock()
        self._built_from: object = None
        self.build_id = ""
        try:
            super().__init__((HOST, port), partial(_Handler, preview=self))
        except OSError as error:
            raise InvalidInputError(f"port {port} can't be used ({error.strerror}): give another with --port") from None
        try:
            self._rebuild_if_changed()
        except BaseException:
            self.server_close()
            raise

    @property
    def url(self) -> str:
        """Where to point a browser."""
        return f"http://{HOST}:{self.server_address[1]}/"

    def refresh(self) -> None:
        """Catch up with the vaults."""
        with self._lock:
            try:
                self._rebuild_if_changed()
            except (MemvaultError, OSError) as error:
                self._warn(f"the preview wasn't updated: {error}")

    def server_bind(self) -> None:
        """Bind without HTTPServer's look-up of the host's name, which can take seconds."""
        TCPServer.server_bind(self)

    def server_close(self) -> None:
        """Stop listening, and delete the built pages."""
        super().server_close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _rebuild_if_changed(self) -> None:
        if (state := self._state()) == self._built_from:
            return
        self._built_from, build_id = state, os.urandom(8).hex()
        self._build(self.scratch / build_id)
        previous, self.build_id = self.build_id, build_id
        for folder in self.scratch.iterdir():
            if folder.name not in (previous, build_id):  # a request may still be reading the previous one
                shutil.rmtree(folder, ignore_errors=True)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments: Any, preview: Preview) -> None:
        self.preview = preview
        self.build_id = ""
        super().__init__(*arguments)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the reader went to another page
            super().handle()

    def send_head(self) -> BinaryIO | None:
        # Any port is fine, so that the preview works through a tunnel.
        if not _LOOPBACK_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"Open this preview at {self.preview.url}")
            return None
        path = self.path.partition("?")[0]
        if path.endswith(("/", ".html", "/build-id")):
            self.preview.refresh()
        self.build_id = self.preview.build_id
        self.directory = str(self.preview.scratch / self.build_id)
        if path == "/build-id":
            return self._reply(HTTPStatus.OK, "text/plain", self.build_id.encode())
        if path != "/" and not os.path.isfile(self.translate_path(path)):
            return self._reply(HTTPStatus.NOT_FOUND, "text/html", Path(self.directory, "404.html").read_bytes())
        return super().send_head()

    def end_headers(self) -> None:
        for name, value in {**_HEADERS, "Server-Timing": f'memvault;desc="{self.build_id}"'}.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests aren't logged."""

    def _reply(self, status: HTTPStatus, content_type: str, content: bytes) -> BinaryIO:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)
