"""The trigger's GPIO pin."""

import queue
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Any

from edge.errors import EdgeError
from edge.service.config import Trigger
from edge.service.gpio import PinBusy, claiming
from edge.service.retry import Trouble

_BOUNCE_SECONDS = 0.005  # A relay's or a button's contacts chatter with shorter gaps than this.


class TriggerPin:
    """Reports each pulse once, however short. While another program holds the pin, it waits for it.

    A pulse begins with its first edge, and ends when the pin has been idle for longer than contacts bounce.
    lgpio's own debouncing would drop a short pulse whole.
    """

    def __init__(
        self, config: Trigger, on_active: Callable[[], None], on_inactive: Callable[[], None] = lambda: None
    ) -> None:
        self.trouble = Trouble("the trigger")
        self._config, self._on_active, self._on_inactive = config, on_active, on_inactive
        self._edges: queue.SimpleQueue[tuple[float, bool] | None] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._device: Any = None
        pause = self._try_to_watch(PinBusy)
        threading.Thread(target=self._run, args=(pause,), name="pin", daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closing.set()
            self._edges.put(None)
            if self._device:
                self._device.pin.when_changed = None
                self._device.close()

    def _try_to_watch(self, passing: type[EdgeError]) -> float:
        """After a passing error, the seconds to wait before the next try."""
        with self._lock:
            if self._closing.is_set():
                return 0
            try:
                self._device = _claim(self._config, self._note_edge)
            except passing as error:
                return self.trouble.failed(error)
        self.trouble.over()
        return 0

    def _note_edge(self, ticks: float, level: int) -> None:
        """`ticks` is when the kernel saw the edge, however late this call comes."""
        self._edges.put((ticks, bool(level) == (self._config.edge == "rising")))

    def _run(self, pause: float) -> None:
        while pause and not self._closing.wait(pause):
            pause = self._try_to_watch(EdgeError)
        in_pulse, settling, idle_since = False, False, None
        while True:
            try:
                edge = self._edges.get(timeout=_BOUNCE_SECONDS if in_pulse and settling else None)
            except queue.Empty:
                if not self._is_active():  # Or else the next edge is on its way.
                    in_pulse = False
                    self._on_inactive()
                continue
            if edge is None:
                return
            ticks, active = edge
            settling = not active
            if not active:
                idle_since = ticks
            elif idle_since is None or self._seconds_between(idle_since, ticks) >= _BOUNCE_SECONDS:
                if in_pulse:
                    self._on_inactive()
                in_pulse = True
                self._on_active()

    def _is_active(self) -> bool:
        with self._lock:
            return not self._closing.is_set() and self._device.is_active

    def _seconds_between(self, earlier: float, later: float) -> float:
        return self._device.pin_factory.ticks_diff(later, earlier)


def pin_is_active(config: Trigger) -> bool:
    """Takes the pin for a moment. Raises EdgeError if it cannot be used."""
    with closing(_claim(config, None)) as device:
        return bool(device.is_active)


def _claim(config: Trigger, on_edge: Callable[[float, int], None] | None) -> Any:
    with claiming(f"trigger.gpio {config.gpio}") as gpiozero:
        # The pin is pulled to its idle level, so the wanted edge is the one that makes it active.
        device = gpiozero.InputDevice(config.gpio, pull_up=config.edge == "falling")
        device.pin.edges = "both"
        device.pin.when_changed = on_edge
    return device
