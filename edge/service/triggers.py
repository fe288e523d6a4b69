"""Triggers: each opens a window, and gets one answer when the window closes."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field

from edge.results import Read
from edge.service.config import Trigger
from edge.service.outputs import LATE_SECONDS, Question
from edge.service.pin import TriggerPin
from edge.service.retry import Trouble
from edge.service.switchboard import Connection, Switchboard

_MOST_OPEN_WINDOWS = 1000


@dataclass
class Window:
    number: int
    opened: float
    """On the monotonic clock."""
    reads: dict[object, tuple[Read, float]] = field(default_factory=dict)
    """Each showing's read, with its capture time."""


class Triggers:
    def __init__(self, config: Trigger, switchboard: Switchboard) -> None:
        self.count = 0
        self.troubles: list[Trouble] = []
        self._seconds = config.window_ms / 1000
        self._windows: deque[Window] = deque()
        self._lock = threading.Lock()
        self._room = threading.Semaphore(_MOST_OPEN_WINDOWS)
        self._questions: dict[int, Question] = {}
        self._last_bytes: dict[Connection, int] = {}
        with ExitStack() as resources:
            if config.gpio is not None:
                pin = TriggerPin(config, self.fire)
                resources.callback(pin.close)
                self.troubles.append(pin.trouble)
            if config.port is not None:
                switchboard.port(config.host, config.port, "the trigger").on_data = self._hear
            self._resources = resources.pop_all()

    def fire(self, asker: Connection | None = None) -> None:
        self._room.acquire()  # A flood waits its turn in the sender's socket.
        with self._lock:
            self.count += 1
            now = time.monotonic()
            self._windows.append(Window(self.count, now))
            self._questions[self.count] = question = Question(now, now + self._seconds + LATE_SECONDS, asker)
            self._questions.pop(self.count - 4 * _MOST_OPEN_WINDOWS, None)
            if asker:
                asker.last_trigger, asker.awaits_until = self.count, question.late

    def question(self, number: int) -> Question | None:
        return self._questions.get(number)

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
        self._resources.close()

    def _hear(self, connection: Connection, data: bytes) -> None:
        """Fire once for each line, whether it ends in CR, LF or both."""
        last_byte = self._last_bytes.pop(connection, 0)
        for byte in data:
            if byte == ord("\r") or (byte == ord("\n") and last_byte != ord("\r")):
                self.fire(connection)
            self._last_bytes[connection] = last_byte = byte
