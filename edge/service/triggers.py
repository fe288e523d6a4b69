"""Triggers: each opens a window, and gets one answer when the window closes."""

import selectors
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from edge.results import Read
from edge.service.config import Trigger
from edge.service.network import keep_alive, listen
from edge.service.pin import TriggerPin
from edge.service.retry import Trouble

_MOST_OPEN_WINDOWS = 1000
_MOST_CLIENTS = 16


@dataclass
class Window:
    number: int
    opened: float
    """On the monotonic clock."""
    reads: dict[object, tuple[Read, float]] = field(default_factory=dict)
    """Each showing's read, with its capture time."""


class Triggers:
    def __init__(self, config: Trigger) -> None:
        self.count = 0
        self.troubles: list[Trouble] = []
        self._seconds = config.window_ms / 1000
        self._windows: deque[Window] = deque()
        self._lock = threading.Lock()
        self._room = threading.Semaphore(_MOST_OPEN_WINDOWS)
        self._closing = False
        with ExitStack() as resources:
            if config.gpio is not None:
                pin = TriggerPin(config, self.fire)
                resources.callback(pin.close)
                self.troubles.append(pin.trouble)
            if config.port is not None:
                listener = listen(config.host, config.port, "the trigger")
                threading.Thread(target=self._serve, args=(listener,), name="trigger", daemon=True).start()
            self._resources = resources.pop_all()

    def fire(self) -> None:
        self._room.acquire()  # A flood waits its turn in the sender's socket.
        with self._lock:
            self.count += 1
            self._windows.append(Window(self.count, time.monotonic()))

    def note(self, in_view: Iterable[tuple[object, Read]], captured: float) -> None:
        """What one frame shows, each read with something that stands for its showing."""
        with self._lock:
            windows = [each for each in self._windows if 0 <= captured - each.opened <= self._seconds]
        for showing, read in in_view if windows else ():
            for window in windows:
                window.reads.setdefault(showing, (read, captured))

    def take_closed(self, now: float) -> list[Window]:
        closed = []
        with self._lock:
            while self._windows and now - self._windows[0].opened >= self._seconds:
                closed.append(self._windows.popleft())
                self._room.release()
        return closed

    def close(self) -> None:
        self._closing = True
        self._resources.close()

    def _serve(self, listener: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(listener, selectors.EVENT_READ)
            while not self._closing:
                for key, _ in selector.select(0.5):
                    if key.fileobj is listener:
                        _admit(listener, selector)
                    elif not self._take_lines(key.data):
                        selector.unregister(key.fileobj).data.connection.close()
            for key in list(selector.get_map().values()):
                key.fileobj.close()  # type: ignore[union-attr]

    def _take_lines(self, client: "_Client") -> bool:
        """Fire once for each line, whether it ends in CR, LF or both. False once the client has gone."""
        data = b""
        with suppress(OSError):
            data = client.connection.recv(4096)
        for byte in data:
            if byte == ord("\r") or (byte == ord("\n") and client.last_byte != ord("\r")):
                self.fire()
            client.last_byte = byte
        return bool(data)


@dataclass
class _Client:
    connection: socket.socket
    last_byte: int = 0


def _admit(listener: socket.socket, selector: selectors.BaseSelector) -> None:
    with suppress(OSError):
        connection = listener.accept()[0]
        if len(selector.get_map()) > _MOST_CLIENTS:
            connection.close()
        else:
            keep_alive(connection)
            selector.register(connection, selectors.EVENT_READ, _Client(connection))
