"""CPU time of whole commands: starting up, and querying a large log."""

import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from edge.bench.timing import time_runs
from edge.service.log import schema
from tools.benchmarks.service.receivers import EDGE


def fill_log(path: Path, events: int, one_miss_in: int = 0) -> None:
    """One event a second, up to now."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {schema.MIGRATIONS[0]}
            INSERT INTO log VALUES ('0123456789abcdef', 0);
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {events})
            INSERT INTO events
            SELECT n, '0123456789abcdef-' || n, ({round(time.time()) - events} + n) * 1000000, 1,
                'dock', 'camera', iif(n % {one_miss_in} = 0, 'no-read', 'read'),
                '[[10.5,20.5],[210.5,20.5],[210.5,90.5],[10.5,90.5]]',
                iif(n % 3, 'CODE-128', 'QR-Code'), 'PK' || n, CAST('PK' || n AS BLOB), ']C0', NULL, NULL, NULL
            FROM numbers"""
        )
        schema.migrate(connection, 1)


def _cost(command: Sequence[object]) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 4):  # A picture may hold no code.
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def measure_log(events: int, folder: Path) -> dict[str, str]:
    fill_log(folder / "events.db", events)
    queries = (
        "-n 10",
        "--since 1h",
        "--text PK1234567",
        "--summary",
        "--since 1d --json",
        "--since 1d --csv",
    )
    costs = {query: _cost([*EDGE, "log", "--log", folder / "events.db", *query.split()]) for query in queries}
    return {query: f"{seconds:.2f} s, {megabytes:.0f} MB" for query, (seconds, megabytes) in costs.items()}


def measure_start(picture: Path, runs: int, folder: Path) -> dict[str, float]:
    """The best of several runs, with bytecode cached as it is in an installed package.

    By the clock, since NumPy's idle threads would count towards the CPU time of `import cv2` alone.
    """
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
    commands = [*EDGE, "scan", "-q", picture], [sys.executable, "-c", "import cv2"]
    turns = ([time_runs(partial(_cost, each), 1)[0].ms for each in commands] for _ in range(runs))
    ours, peer = map(min, zip(*turns, strict=True))
    return {
        "scan_ms": round(ours),
        "import_cv2_ms": round(peer),
        "ratio": round(ours / peer, 2),
    }
