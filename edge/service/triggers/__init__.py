"""Triggers: each opens a window, and gets one answer."""

import logging
import math
import threading
import time
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass

from edge.service.config import Trigger
from edge.service.outputs import LATE_SECONDS, TriggerQuestion
from edge.service.retry import Trouble
from edge.service.switchboard import Connection, Switchboard
from edge.service.triggers.commands import Listener, Meaning
from edge.service.triggers.pin import TriggerPin

_logger = logging.getLogger(__name__)
_MOST_OPEN_WINDOWS = 1000
_MOST_QUESTIONS = 4 * _MOST_OPEN_WINDOWS
_SECONDS_BETWEEN_COMPLAINTS = 60
_SECONDS_A_COMPLAINT_STANDS = 600
_BYTES_SHOWN = 40


@dataclass(eq=False)
class Window:
    """Times are on the monotonic clock."""

    number: int
    opened: float
    closes: float
    is_held: bool
    """A stop string or the pin's level ends it."""
    question: TriggerQuestion

    def covers(self, captured: float) -> bool:
        return self.opened <= captured <= self.closes


class Triggers:
    def __init__(self, config: Trigger, switchboard: Switchboard) -> None:
        self.count = self.not_understood = 0
        self._complaint = -math.inf, ""
        self.troubles: list[Trouble] = []
        self._config = config
        self._windows: deque[Window] = deque()
        self._questions: dict[int, TriggerQuestion] = {}
        self._listeners: dict[Connection, Listener] = {}
        self._complained = -math.inf
        self._lock = threading.Lock()
        self._room = threading.Semaphore(_MOST_OPEN_WINDOWS)
        with ExitStack() as resources:
            if config.gpio is not None:
                pin = TriggerPin(config, lambda: self.start(is_held=config.level), self._stop_by_pin)
                resources.callback(pin.close)
                self.troubles.append(pin.trouble)
            if config.port is not None:
                port = switchboard.port(config.host, config.port, "the trigger")
                port.on_data, port.on_turn = self._hear, self._note_silence
            self._resources = resources.pop_all()

    @property
    def is_waiting(self) -> bool:
        """For a trigger."""
        return not self._windows

    def complaint(self) -> str | None:
        """About the last message that was not understood, for a while."""
        when, complaint = self._complaint
        return complaint if time.monotonic() - when < _SECONDS_A_COMPLAINT_STANDS else None

    def start(self, asker: Connection | None = None, is_held: bool = False) -> None:
        self._room.acquire()  # A flood waits its turn in the sender's socket.
        config = self._config
        with self._lock:
            self.count += 1
            question = TriggerQuestion(time.monotonic(), asker)
            opened = question.asked + config.delay_ms / 1000
            closes = opened + config.longest_ms(is_held) / 1000
            self._questions[self.count] = question
            self._questions.pop(self.count - _MOST_QUESTIONS, None)
            if asker:
                asker.last_trigger, asker.awaits_until = self.count, closes + LATE_SECONDS
            self._windows.append(Window(self.count, opened, closes, is_held, question))

    def stop(self, by_pin: bool) -> None:
        closes = time.monotonic() + self._config.delay_ms / 1000
        for window in self.windows():
            if window.is_held and by_pin == (window.question.asker is None):
                window.closes = min(window.closes, closes)

    def windows(self) -> list[Window]:
        """Those that await their answers, oldest first."""
        with self._lock:
            return list(self._windows)

    def note_answer(self, window: Window) -> None:
        window.question.answered = min(time.monotonic(), window.closes)
        with self._lock:
            self._windows.remove(window)
        self._room.release()

    def question(self, number: int) -> TriggerQuestion | None:
        return self._questions.get(number)

    def close(self) -> None:
        self._resources.close()

    def _stop_by_pin(self) -> None:
        self.stop(by_pin=True)

    def _hear(self, connection: Connection, data: bytes) -> None:
        listener = self._listeners.pop(connection, None) or Listener(self._config.start, self._config.stop)
        self._obey(connection, listener.hear(data, time.monotonic()))
        if data:
            self._listeners[connection] = listener

    def _note_silence(self) -> None:
        for connection, listener in self._listeners.items():
            self._obey(connection, listener.lapse(time.monotonic()))

    def _obey(self, connection: Connection, messages: list[tuple[Meaning, bytes]]) -> None:
        for meaning, message in messages:
            if meaning == "start":
                if self._config.stop:  # The stop of the object before has gone missing, if it is still open.
                    self.stop(by_pin=False)
                self.start(connection, is_held=self._config.stop is not None)
            elif meaning == "stop":
                self.stop(by_pin=False)
            else:
                self._complain(connection, message)

    def _complain(self, connection: Connection, message: bytes) -> None:
        advice = (
            "it is not trigger.start or stop"
            if self._config.start
            else "end it with a line feed, or set trigger.start"
        )
        self.not_understood += 1
        shown = repr(message[:_BYTES_SHOWN])[1:]
        complaint = f"the trigger: {shown} from {connection.address} is not understood; {advice}"
        self._complaint = time.monotonic(), complaint
        if time.monotonic() - self._complained > _SECONDS_BETWEEN_COMPLAINTS:
            self._complained = time.monotonic()
            _logger.warning("%s", complaint)
