"""Asking a running daemon how it is, without its page, a token or a disk."""

import hashlib
import json
import os
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_PATIENCE_SECONDS = 5.0


def ask_daemon(log_path: Path) -> dict[str, Any] | None:
    """`Monitor.summary` of the daemon that writes this log, or None if none answers this user."""
    with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as channel:
        channel.settimeout(_PATIENCE_SECONDS)
        channel.connect(_address(log_path))
        with channel.makefile("rb") as reply:
            return json.load(reply)
    return None


class StatusServer:
    """Answers root and the daemon's own user."""

    def __init__(self, log_path: Path, summary: Callable[[], dict[str, Any]]) -> None:
        self._summary = summary
        self._listener = socket.socket(socket.AF_UNIX)
        with suppress(OSError):  # Anyone can take the name, which must not keep codes from being read.
            self._listener.bind(_address(log_path))
            self._listener.listen()
            threading.Thread(target=self._serve, name="status", daemon=True).start()

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                with self._listener.accept()[0] as peer, suppress(OSError):
                    _, user, _ = struct.unpack(
                        "iII", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                    )
                    if user in (0, os.geteuid()):
                        peer.settimeout(_PATIENCE_SECONDS)
                        peer.sendall(json.dumps(self._summary()).encode())


def _address(log_path: Path) -> str:
    return f"\0edge-{hashlib.sha256(os.fsencode(log_path.resolve())).hexdigest()}"
