"""Receivers on loopback that keep what the daemon delivers, and starting the daemon."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

EDGE = (sys.executable, "-c", "from edge.commands import main; main()")


def start_edge(*arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen([*EDGE, *map(str, arguments)], **options)


class WebhookReceiver:
    """Can be stopped, and started again on the same port."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.arrivals: list[float] = []
        self.headers: dict[str, str] = {}
        self.status = 204
        self.refusals: dict[str, int] = {}
        """Other statuses, for events with these texts."""
        self.port = 0
        self._connections: set[socket.socket] = set()
        self.start()

    def start(self) -> None:
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def handle(self) -> None:
                receiver._connections.add(self.connection)
                with suppress(OSError, ValueError):  # The sender may be killed in mid-sentence.
                    super().handle()
                receiver._connections.discard(self.connection)

            def do_POST(self) -> None:
                event = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)))
                status = receiver.refusals.get(event["text"], receiver.status)
                if status < 300:
                    receiver.arrivals.append(time.time())
                    receiver.headers = dict(self.headers)
                    receiver.events.append(event)
                self.send_response(status)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_: Any) -> None:
                """Keeps quiet."""

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def write_config(self, folder: Path) -> Path:
        """A configuration that delivers here, and logs to events.db in the folder."""
        path = folder / "edge.toml"
        path.write_text(
            '[log]\npath = "events.db"\n[page]\nport = 0\n'
            f'[[outputs]]\ntype = "webhook"\nurl = "http://127.0.0.1:{self.port}/"\n'
        )
        return path
