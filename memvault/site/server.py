"""The preview server. It shows private memories, so it answers only this machine, and only under a secret address.

The secret is the first part of the path. A cookie would also be sent to every other port of this machine.
"""

import io
import json
import os
import re
import secrets
import shutil
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any, BinaryIO

from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.record import MAX_BYTES
from memvault.site.inbox import Form
from memvault.site.live import LiveSite

HOST = "127.0.0.1"
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",  # or any web page could load the search index as a script
}


class Preview(ThreadingHTTPServer):
    """Serves a site, and builds it again when a request finds it outdated. Close it after use.

    When a rebuild fails, the user is warned and the last good site stays up.
    """

    def __init__(self, port: int, site: LiveSite) -> None:
        self.site, self.scratch = site, site.scratch
        self.secret = secrets.token_urlsafe(24)
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise InvalidInputError(f"port {port} can't be used ({error.strerror}): give another with --port") from None
        try:
            site.refresh(self.url)
        except BaseException:
            self.server_close()
            raise

    @property
    def url(self) -> str:
        """Where to point a browser. Whoever has it can read the private memories."""
        return f"http://{HOST}:{self.server_address[1]}/{self.secret}/"

    def entrance(self) -> Path:
        """A file, readable by this user alone, that leads to `url`. Other accounts can see a browser's arguments."""
        file = self.scratch / "open.html"
        file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.url}">', encoding="utf-8")
        return file

    def server_bind(self) -> None:
        """Bind without HTTPServer's look-up of the host's name, which can take seconds."""
        TCPServer.server_bind(self)

    def server_close(self) -> None:
        """Stop listening, and delete the built pages."""
        super().server_close()
        shutil.rmtree(self.scratch, ignore_errors=True)


class _Handler(SimpleHTTPRequestHandler):
    server: Preview
    build_id = ""  # of the site that this request is answered from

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
        if not (is_local and slash and secrets.compare_digest(secret.encode(), self.server.secret.encode())):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the whole address that `memvault site serve` printed")
            return False
        self.path = f"/{rest}"
        return True

    def send_head(self) -> BinaryIO | None:
        path, site = self.path.partition("?")[0], self.server.site
        if path.endswith(("/", ".html", "/build-id")):
            try:
                site.refresh(self.server.url)
            except (MemvaultError, OSError) as error:
                site.store.warn(f"the preview wasn't updated: {error}")
        self.build_id = site.build_id
        self.directory = str(site.scratch / self.build_id)
        if path == "/build-id":
            return self._reply(HTTPStatus.OK, "text/plain", self.build_id.encode())
        if path != "/" and not os.path.isfile(self.translate_path(path)):
            return self._reply(HTTPStatus.NOT_FOUND, "text/html", Path(self.directory, "404.html").read_bytes())
        return super().send_head()

    def do_POST(self) -> None:
        """Only the preview's own script can send JSON with its origin: another page can't, even with the secret."""
        is_own = self.headers.get("Origin") == f"http://{self.headers['Host']}"
        if not is_own or self.headers.get_content_type() != "application/json" or self.path != "/act":
            return self.send_error(HTTPStatus.FORBIDDEN)
        status, message = self._perform()
        self.copyfile(self._reply(status, "text/plain; charset=utf-8", message.encode(errors="replace")), self.wfile)
        return None

    def end_headers(self) -> None:
        for name, value in {**_HEADERS, "Server-Timing": f'memvault;desc="{self.build_id}"'}.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests aren't logged."""

    def _perform(self) -> tuple[HTTPStatus, str]:
        if (form := self._form()) is None:
            return HTTPStatus.BAD_REQUEST, f"that is no form, or its text is over {MAX_BYTES:,} bytes"
        try:
            return HTTPStatus.OK, self.server.site.perform(form)
        except (MemvaultError, OSError) as error:
            return HTTPStatus.CONFLICT, str(error)

    def _form(self) -> Form | None:
        with suppress(ValueError):
            size = int(self.headers.get("Content-Length", ""))
            form = json.loads(self.rfile.read(size)) if 0 < size <= 2 * MAX_BYTES else None
            if isinstance(form, dict) and all(isinstance(value, str) for value in form.values()):
                return form
        return None

    def _reply(self, status: HTTPStatus, content_type: str, content: bytes) -> BinaryIO:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)
