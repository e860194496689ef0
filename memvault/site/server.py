"""The preview server. It shows private memories, so it answers only this machine, and only under a secret address.

The secret is the first part of the path. A cookie would also be sent to every other port of this machine.
"""

import io
import os
import re
import secrets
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
_ENTRANCE = "open.html"
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",  # or any web page could load the search index as a script
}


class Preview(ThreadingHTTPServer):
    """Serves a site, and builds it again when a request finds that `state()` has changed. Close it after use.

    `build` fills an empty folder, for an address. `warn` is told when a rebuild fails, and the last good site stays up.
    """

    def __init__(
        self, port: int, state: Callable[[], object], build: Callable[[Path, str], None], warn: Callable[[str], None]
    ) -> None:
        self._state, self._build, self._warn = state, build, warn
        self.scratch = Path(mkdtemp(prefix="memvault-preview-"))
        self._lock = threading.Lock()
        self._built_from: object = None
        self.build_id = ""
        self.secret = secrets.token_urlsafe(24)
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
        """Where to point a browser. Whoever has it can read the private memories."""
        return f"http://{HOST}:{self.server_address[1]}/{self.secret}/"

    def entrance(self) -> Path:
        """A file, readable by this user alone, that leads to `url`. Other accounts can see a browser's arguments."""
        file = self.scratch / _ENTRANCE
        file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.url}">', encoding="utf-8")
        return file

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
        self._build(self.scratch / build_id, self.url)
        previous, self.build_id = self.build_id, build_id
        for folder in self.scratch.iterdir():
            if folder.name not in (previous, build_id, _ENTRANCE):  # a request may still be reading the previous one
                shutil.rmtree(folder, ignore_errors=True)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments: Any, preview: Preview) -> None:
        self.preview = preview
        self.build_id = ""
        super().__init__(*arguments)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the reader went to another page
            super().handle()

    def parse_request(self) -> bool:
        """Refuse any request without the secret, and take the secret off the path of the others."""
        if not super().parse_request():
            return False
        secret, slash, rest = self.path[1:].partition("/")
        # Any port is fine, so that the preview works through a tunnel.
        is_local = _LOOPBACK_HOST.fullmatch(self.headers.get("Host", ""))
        if not (is_local and slash and secrets.compare_digest(secret.encode(), self.preview.secret.encode())):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the whole address that `memvault site serve` printed")
            return False
        self.path = f"/{rest}"
        return True

    def send_head(self) -> BinaryIO | None:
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
