"""The web server, and who may use it."""

import hmac
import json
import logging
import re
import threading
from base64 import b64decode
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from waitress import wasyncore
from waitress.server import create_server

from edge.errors import EdgeError
from edge.service.monitor import Monitor
from edge.service.network import is_loopback, listen
from edge.service.page.aiming import Inspector
from edge.service.page.looking_back import Inquiry, is_downloading
from edge.service.page.state import describe_state
from edge.service.unread import CROP_NAME

DEFAULT_PORT = 8420
_TEXT = "text/plain; charset=utf-8"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FILES = {f"/{path.name}": path for path in Path(__file__).with_name("files").iterdir()}
_INQUIRIES = {"/events": Inquiry.events, "/event": Inquiry.event, "/plot": Inquiry.plot}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:;"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
]


class _Reply(NamedTuple):
    status: str
    body: bytes | Iterable[bytes]
    kind: str = _TEXT
    headers: tuple[tuple[str, str], ...] = ()


_NOT_FOUND = _Reply("404 Not Found", b"There is no such page.\n")


class PageServer:
    def __init__(self, monitor: Monitor) -> None:
        page = monitor.config.page
        self._monitor, self._token = monitor, page.token
        self._inspector = Inspector(monitor.config)
        listener = listen(page.host, DEFAULT_PORT if page.port is None else page.port, "the set-up page")
        host = f"[{page.host}]" if ":" in page.host else page.host
        self.address = f"http://{host}:{listener.getsockname()[1]}/"
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            self._respond,
            self._channels,
            sockets=[listener],
            threads=4,
            connection_limit=64,
            channel_timeout=20,
            max_request_body_size=1024,
            max_request_header_size=16_384,
            outbuf_high_watermark=1
            << 19,  # A download then waits for its reader, and needs no temporary file.
            ident="edge",
        )
        self._thread = threading.Thread(target=self._server.run, name="page", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=1)
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join(1)

    def _respond(self, request: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        status, body, kind, headers = self._refuse(request) or self._route(request)
        if isinstance(body, bytes):
            body, headers = [body], (*headers, ("Content-Length", str(len(body))))
        start(status, [("Content-Type", kind), *headers, *_HEADERS])
        return [] if request["REQUEST_METHOD"] == "HEAD" else body

    def _refuse(self, request: dict[str, Any]) -> _Reply | None:
        if self._token:
            if not hmac.compare_digest(_offered_token(request), self._token.encode()):
                return _ask_for_the_token(request)
        # A foreign web page can point its own name at this machine, but cannot hide that name.
        elif not is_loopback(re.sub(r":\d*$", "", request.get("HTTP_HOST", "")).strip("[]")):
            return _Reply("403 Forbidden", b"Without a token, the page answers only to localhost.\n")
        if request["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return _Reply("405 Method Not Allowed", b"The page is read-only.\n")
        return None

    def _route(self, request: dict[str, Any]) -> _Reply:
        path = "/index.html" if request["PATH_INFO"] == "/" else request["PATH_INFO"]
        if path in _FILES:
            return _file(path)
        if path == "/state":
            return _json(describe_state(self._monitor, self._inspector))
        if path in _INQUIRIES or path == "/events.csv":
            return self._look_back(path, dict(parse_qsl(request["QUERY_STRING"])))
        if path.startswith("/crops/"):
            return self._crop(path.removeprefix("/crops/"))
        if path == "/healthz":
            faults = self._monitor.faults()
            lines = "".join(f"{line}\n" for line in (faults or ["ok"]) + self._monitor.warnings())
            return _Reply("503 Service Unavailable" if faults else "200 OK", lines.encode(errors="replace"))
        if path == "/metrics":
            from edge.service.page.metrics import CONTENT_TYPE, render_metrics

            return _Reply("200 OK", render_metrics(self._monitor), CONTENT_TYPE)
        return _NOT_FOUND

    def _look_back(self, path: str, query: dict[str, str]) -> _Reply:
        try:
            inquiry = Inquiry(self._monitor.config.log.path, query)
            if path in _INQUIRIES:
                return _json(_INQUIRIES[path](inquiry))
            if is_downloading():
                return _Reply("429 Too Many Requests", b"Another download is running; try again after it.\n")
            saved_as = ("Content-Disposition", 'attachment; filename="events.csv"')
            return _Reply("200 OK", inquiry.csv(), "text/csv; charset=utf-8", (saved_as,))
        except EdgeError as error:
            return _Reply("503 Service Unavailable", f"{error}\n".encode(errors="replace"))
        except ValueError:
            return _Reply("400 Bad Request", b"Times and numbers must be whole numbers.\n")

    def _crop(self, name: str) -> _Reply:
        folder = self._monitor.config.tracking.unread_folder
        if folder and fnmatchcase(name, CROP_NAME) and "/" not in name:
            with suppress(OSError, ValueError):
                return _Reply("200 OK", (folder / name).read_bytes(), "image/png")
        return _NOT_FOUND


def _file(path: str) -> _Reply:
    return _Reply("200 OK", _FILES[path].read_bytes(), f"{_TYPES[_FILES[path].suffix]}; charset=utf-8")


def _json(answer: object) -> _Reply:
    return _Reply("200 OK", json.dumps(answer).encode(), "application/json")


def _ask_for_the_token(request: dict[str, Any]) -> _Reply:
    """The page's own script is not challenged, or the browser would put up a prompt for each try."""
    challenge = ("WWW-Authenticate", 'Basic realm="edge: any user name, and the token as password"')
    reply = _Reply("", b"The token is needed, as `Authorization: Bearer TOKEN` or as the password.\n")
    if "text/html" in request.get("HTTP_ACCEPT", ""):
        reply = _file("/token.html")
    headers = () if "HTTP_X_REQUESTED_WITH" in request else (challenge,)
    return reply._replace(status="401 Unauthorized", headers=headers)


def _offered_token(request: dict[str, Any]) -> bytes:
    scheme, _, credentials = request.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return credentials.encode()
