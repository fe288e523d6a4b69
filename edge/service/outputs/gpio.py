"""A pin that pulses for a read or a verdict, or is held while the daemon is healthy."""

import math
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from edge.errors import EdgeError
from edge.schema import between
from edge.service.config import Config as DaemonConfig
from edge.service.events import Event
from edge.service.gpio import PinBusy, claiming
from edge.service.outputs import LATE_SECONDS, Missed, Output, OutputConfig, Site

_TOLERANCE_SECONDS = 0.1  # A pulse that comes later than this after its delay would hit another object.
_GAP_SECONDS = 0.02  # Between two pulses: a PLC's scan cycle.
_SECONDS_FOR_THE_LAST_PULSE = 1.0


@dataclass(frozen=True, kw_only=True)
class Config(OutputConfig):
    pin: int = between(0, 53)
    on: Sequence[Literal["read", "pass", "mismatch", "no-read", "rejected", "healthy"]] = ("read", "pass")
    pulse_ms: float = between(1, 600_000, 100)
    delay_ms: float = between(0, 25_000, 0)
    active_high: bool = True
    max_age: float | None = between(0.01, 1e9, LATE_SECONDS)

    def __post_init__(self) -> None:
        if not self.on or ("healthy" in self.on and len(self.on) > 1):
            raise EdgeError('on must name some events, or "healthy" alone')

    def check_against(self, config: DaemonConfig) -> None:
        trigger, on = config.trigger, set(self.on)
        if config.record.codes and on == {"read"}:
            raise EdgeError('on must name verdicts, such as "pass", since records take the place of reads')
        if not config.record.codes and ("mismatch" in on or on == {"pass"}):
            raise EdgeError("on names a verdict, which needs [[record.codes]]")
        is_timed = trigger.enabled and not trigger.level and not trigger.stop
        if is_timed and ("no-read" in on or not config.record.codes):
            answered_ms = trigger.delay_ms + trigger.longest_ms(is_held=False)
            if 0 < self.delay_ms < answered_ms:
                raise EdgeError(
                    f"delay_ms counts from the trigger, and its answer can take {answered_ms:g} ms"
                )

    def wants(self, event: Event) -> bool:
        is_part = event.details.get("in_record") and event.kind != "rejected"
        return (event.verdict or event.kind) in self.on and not is_part

    def create(self, site: Site) -> Output:
        return Gpio(self, site)


class Gpio(Output):
    """A thread of its own times the pulses, since several objects may be on their way to the pin's place."""

    is_plain = True
    is_momentary = True

    def __init__(self, config: Config, site: Site) -> None:
        self._config, self._site = config, site
        self._device: Any = None
        self._starts: deque[float] = deque()
        self._end: float | None = None
        self._sent = self._fired = 0
        self._closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._pulse, name="pulses", daemon=True)
        with suppress(PinBusy):  # Any other failure is for good, and is better told at once.
            self._claim()

    def connect(self) -> None:
        self.probe()
        if "healthy" in self._config.on:
            self._device.value = self._site.is_healthy()

    def probe(self) -> None:
        try:
            self._claim()
        except EdgeError as error:
            raise OSError(str(error)) from None

    def send(self, answer: Sequence[Event]) -> None:
        event, now, delay = answer[0], time.monotonic(), self._config.delay_ms / 1000
        question = self._site.question(event.trigger or 0)
        start = (question.asked if question else now - max(0, time.time() - event.time_us / 1e6)) + delay
        if question and delay and now > start + _TOLERANCE_SECONDS:
            raise Missed(
                f"its answer came {(now - question.asked) * 1000:.0f} ms after the trigger, past delay_ms"
            )
        with self._changed:
            self._starts.append(max(start, now))
            self._sent += 1
            self._changed.notify()

    def sent(self) -> int:
        return self._sent

    def acknowledged(self) -> int:
        return self._fired

    def disconnect(self) -> None:
        """The pin stays claimed, and at its level."""

    def close(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._end is None, _SECONDS_FOR_THE_LAST_PULSE)
            self._closing = True
            self._changed.notify_all()
            if self._device:
                self._device.off()
                self._device.close()

    def _claim(self) -> None:
        if not self._device:
            with claiming(f"output {self._config.name!r}: pin {self._config.pin}") as gpiozero:
                self._device = gpiozero.OutputDevice(self._config.pin, active_high=self._config.active_high)
            self._thread.start()

    def _pulse(self) -> None:
        length, last_end = self._config.pulse_ms / 1000, -math.inf
        with self._changed:
            while not self._closing:
                now, start = time.monotonic(), math.inf
                if self._end is not None and self._end <= now:
                    self._device.off()
                    self._end, last_end = None, now
                    self._changed.notify_all()
                if self._starts:
                    # A pulse waits a little so that it can be counted, and otherwise joins the one before.
                    start, apart = self._starts[0], (self._end or last_end) + min(length, _GAP_SECONDS)
                    if start < apart <= start + _TOLERANCE_SECONDS:
                        start = apart
                if start <= now:
                    self._device.on()
                    self._starts.popleft()
                    self._end, self._fired = time.monotonic() + length, self._fired + 1
                else:
                    due = min(start, self._end or math.inf)
                    self._changed.wait(None if due == math.inf else due - now)
