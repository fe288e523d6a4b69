"""The page's questions to the log."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from edge.service.log import history
from edge.service.log.query import Filter
from edge.service.page.rows import describe_row, describe_whole
from edge.text import printable

_ROWS = 50
_MOST_BARS = 100
_MINUTE_US, _HOUR_US, _DAY_US = 60_000_000, 3_600_000_000, 86_400_000_000
_STEPS_US = (_MINUTE_US, 5 * _MINUTE_US, 15 * _MINUTE_US, _HOUR_US, 3 * _HOUR_US, 12 * _HOUR_US, _DAY_US)
_KINDS = ("read", "no-read", "rejected", "record")
_LARGEST_NUMBER = 2**57  # Microseconds to the year 6500.
_DOWNLOAD_BYTES_AT_ONCE = 1 << 16
_NICENESS = 10
_one_download = threading.Lock()


class Inquiry:
    """A query's `period` (seconds up to now) or `since` and `until` (microseconds), `text` and `misses`.

    `zone` is the browser's minutes east of UTC. Raises ValueError for what is not a number.
    """

    def __init__(self, path: Path, query: Mapping[str, str]) -> None:
        self._path, self._query = path, query
        now_us, period, until_us = round(time.time() * 1e6), self._number("period"), self._number("until")
        since_us = now_us - period * 1_000_000 if period else self._number("since")
        since_us = since_us and max(since_us, 0)  # A clock that is not yet set may stand at 1970.
        self._end_us = until_us or now_us
        start_us = since_us or min(history.first_time_us(path) or now_us, now_us - _HOUR_US)
        start_us = min(start_us, self._end_us - 1)
        least_step_us = (self._end_us - start_us) / _MOST_BARS
        whole_days_us = math.ceil(least_step_us / _DAY_US) * _DAY_US
        self._step_us = next((step for step in _STEPS_US if step >= least_step_us), whole_days_us)
        # The period begins with a whole bar on the browser's clock, in the list as in the plot.
        zone_us = (self._number("zone") or 0) * _MINUTE_US
        self._start_us = start_us - (start_us + zone_us) % min(self._step_us, _DAY_US)
        self._wanted = Filter(
            since_us=self._start_us if since_us else None,
            until_us=until_us,
            text=query.get("text", "").replace("\0", "") or None,
            kinds=_KINDS,
            misses="misses" in query,
        )

    def events(self) -> dict[str, Any]:
        found = history.latest(
            self._path, self._wanted, _ROWS, self._number("after") or 0, self._number("before")
        )
        return found._asdict() | {"events": list(map(describe_row, found.events))}

    def event(self) -> dict[str, Any] | None:
        seq = self._number("seq") or 0
        events = history.latest(self._path, Filter(kinds=()), 1, seq - 1, seq + 1).events
        return describe_whole(events[0]) if events else None

    def plot(self) -> dict[str, Any]:
        counts = history.count(self._path, self._start_us, self._end_us, self._step_us)
        bars = math.ceil((self._end_us - self._start_us) / self._step_us)
        return {
            "since_us": self._start_us,
            "until_us": self._end_us,
            "step_us": self._step_us,
            "bars": [counts.get(step, history.Counts()) for step in range(bars)],
            "outages": [
                each._replace(cause=printable(each.cause))._asdict()
                for each in history.outages(self._path, self._start_us, self._end_us)
            ],
        }

    def csv(self) -> Iterator[bytes]:
        """From `edge log`, in a process of its own: a million rows would keep Python from the frames."""
        wanted = self._wanted
        times = {"since": wanted.since_us, "until": wanted.until_us}
        command = [sys.executable, "-P", "-m", "edge", "log", "--csv", f"--log={self._path}"]
        command += [f"--{name}={_iso(time_us)}" for name, time_us in times.items() if time_us]
        command += [f"--kind={kind}" for kind in _KINDS] + ["--misses"] * wanted.misses
        command += [f"--text={wanted.text}"] if wanted.text else []
        return _output_of(command)

    def _number(self, name: str) -> int | None:
        number = int(self._query[name]) if name in self._query else None
        if number and abs(number) > _LARGEST_NUMBER:
            raise ValueError(f"{name} is too large")
        return number


def is_downloading() -> bool:
    return _one_download.locked()


def _output_of(command: list[str]) -> Iterator[bytes]:
    with _one_download, subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        yield "\ufeff".encode()  # Without this mark, a spreadsheet guesses another encoding.
        while chunk := process.stdout.read(_DOWNLOAD_BYTES_AT_ONCE):
            yield chunk
    if process.returncode:  # The browser then shows a failed download, not a short file.
        raise OSError("the export of the log failed")


def _iso(time_us: int) -> str:
    return datetime.fromtimestamp(max(time_us, 0) / 1e6, UTC).isoformat()
