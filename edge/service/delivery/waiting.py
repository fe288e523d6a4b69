"""Counting the events that wait for an output: those after a place that it would send."""

import threading
from collections.abc import Callable

from edge.service.events import Event
from edge.service.log.journal import Journal

_MOST_PLACES = 128


class Waiting:
    """A place stands still while its receiver is down, so each event is counted only once."""

    def __init__(self, journal: Journal, wants: Callable[[Event], bool]) -> None:
        self._journal, self._wants = journal, wants
        self._counted: dict[int, tuple[int, int]] = {}
        """For each place: through which event it has been counted, and the count."""
        self._lock = threading.Lock()

    def after(self, place: int) -> int:
        """The first call for a long backlog takes a while, so the main loop makes none."""
        with self._lock:
            last_seq = self._journal.last_seq
            through, count = self._counted.pop(place, (place, 0))
            try:
                count += self._journal.count(through, last_seq, self._wants)
            except OSError:
                return last_seq - place
            self._counted[place] = last_seq, count
            if len(self._counted) > _MOST_PLACES:
                del self._counted[next(iter(self._counted))]
            return count
