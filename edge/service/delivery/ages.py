"""How old an event is, although the wall clock jumps and a Pi's stands still without power."""

import math
import threading
import time
from collections import deque

from edge.service.clock import is_synchronised
from edge.service.events import Event
from edge.service.log.journal import Journal

_JUMP_SECONDS = 0.5
_MOST_JUMPS = 100


class Ages:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._last_of_earlier_runs = journal.last_seq
        self._lock = threading.Lock()
        self._leads = deque([(journal.last_seq, _lead())], _MOST_JUMPS)
        """After which event the wall clock was how far ahead of the monotonic one."""

    def watch_clock(self) -> None:
        """To be called often, so that a jump is placed between the right events."""
        with self._lock:
            if abs((lead := _lead()) - self._leads[-1][1]) > _JUMP_SECONDS:
                self._leads.append((self._journal.last_seq, lead))

    def is_of_this_run(self, event: Event) -> bool:
        return event.seq > self._last_of_earlier_runs

    def seconds(self, event: Event) -> float:
        """Infinite where it cannot be known."""
        with self._lock:
            lead = next((lead for after, lead in reversed(self._leads) if event.seq > after), None)
        if lead is None:
            if not (event.clock_synced and is_synchronised()):
                return math.inf
            lead = _lead()
        age = time.monotonic() + lead - event.time_us / 1e6
        return age if age > -_JUMP_SECONDS else math.inf


def _lead() -> float:
    return time.time() - time.monotonic()
