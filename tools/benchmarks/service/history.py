"""The page's history on a large log, while the daemon reads the demo's belt."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.request import urlopen

from tools.benchmarks.service.commands import fill_log
from tools.benchmarks.service.receivers import start_edge

_QUESTIONS = {
    "last_day": "period=86400",
    "whole_log": "",
    "last_hour": "period=3600",
    "misses": "misses=1",
    "search_without_a_match": "text=nothing",
}
_IDLE_SECONDS = 10


def measure_history(events: int, folder: Path) -> dict[str, object]:
    """For each question: its wall time in seconds, the frames read meanwhile, and those dropped."""
    fill_log(folder / "events.db", events, one_miss_in=1000)
    arguments = ("run", "--source", "demo:100000", "--log", folder / "events.db", "--page-port", 0)
    with start_edge(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as daemon:
        try:
            assert daemon.stderr
            address = next(line for line in daemon.stderr if b"http://" in line).split()[-1].decode()
            time.sleep(_IDLE_SECONDS / 3)
            tasks: dict[str, Callable[[], object]] = {
                "closed_page": partial(time.sleep, _IDLE_SECONDS),
                **{name: partial(_open_history, address, query) for name, query in _QUESTIONS.items()},
                "csv_of_a_day": lambda: urlopen(f"{address}events.csv?period=86400").read(),
            }
            return {name: _beside_frames(address, task) for name, task in tasks.items()} | {
                "load": round(os.getloadavg()[0], 1)
            }
        finally:
            daemon.terminate()


def _open_history(address: str, query: str) -> None:
    """What the page asks for its plot and its first rows."""
    urlopen(f"{address}plot?{query}").read()
    found = json.load(urlopen(f"{address}events?{query}"))
    while found["before"] and not found["events"]:
        found = json.load(urlopen(f"{address}events?{query}&before={found['before']}"))


def _beside_frames(address: str, task: Callable[[], object]) -> dict[str, float]:
    def counts() -> list[float]:
        metrics = urlopen(f"{address}metrics").read().decode()
        return [float(each) for each in re.findall(r"^edge_frames(?:_dropped)?_total (\S+)", metrics, re.M)]

    before, began = counts(), time.monotonic()
    task()
    seconds = time.monotonic() - began
    frames, dropped = (round(after - earlier) for after, earlier in zip(counts(), before, strict=True))
    return {"seconds": round(seconds, 3), "frames": frames, "dropped": dropped}
