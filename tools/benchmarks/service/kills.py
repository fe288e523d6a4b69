"""Killing the daemon among full disks, clock jumps and receiver outages, and looking for what was lost.

The trial runs in a mount namespace of its own, where the log has a small disk that really fills. Each daemon
is the real `edge run`, forked from a process that has done the imports, which are most of a start's cost.
"""

import json
import multiprocessing
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import cv2

from edge.commands import main
from edge.draw.label import draw_label
from edge.draw.symbols import make_symbol
from edge.service.log import file
from edge.service.log.query import Filter, select
from tools.benchmarks.service.receivers import WebhookReceiver

_PICTURES = 100
_DISK_MEGABYTES = 64
_SHARE_DURING_START = 0.2
_SHARE_WITHOUT_SPARE_ROOM = 0.25
_MOST_TROUBLES_A_RUN = 3
_LONGEST_PAUSE_SECONDS = 0.03
_CLOCK_ERRORS_DAYS = (-400, -1, 0, 1, 400, 4000)
_PATIENCE_SECONDS = 120
_PRELOADED = (
    "edge.commands.run",
    "edge.service.outputs.webhook",
    "ai_edge_litert.interpreter",
    "edge.draw.label",
    "edge.draw.symbols",
    "tools.benchmarks.service.receivers",
)

Described = dict[str, Any]


def measure_kills(kills: int, folder: Path, seed: int = 0) -> dict[str, Any]:
    """All of the result's `faults` must be 0. Raises if a daemon ends by itself or the log is not sound."""
    trial = [sys.executable, "-m", __name__, str(kills), str(folder), str(seed)]
    in_namespace = ["unshare", "--map-root-user", "--mount", *trial]
    result: dict[str, Any] = json.loads(subprocess.check_output(in_namespace, cwd=Path(__file__).parents[3]))
    return result


class _Trial:
    def __init__(self, folder: Path, seed: int) -> None:
        self._folder, self._rng = folder, random.Random(seed)
        self._disk, self._printed = folder / "disk", folder / "printed"
        self._log, self._filler = self._disk / "events.db", self._disk / "filler"
        self._forks = multiprocessing.get_context("forkserver")
        self._forks.set_forkserver_preload(list(_PRELOADED))
        self._clock_error_days = self._forks.RawValue("d")
        self._receivers = WebhookReceiver(), WebhookReceiver()
        self._stopped: set[WebhookReceiver] = set()
        self._troubles = Counter[str]()
        self._shown: list[Described] = []
        self._start_seconds = 0.0
        self._prepare()

    def run_and_kill(self) -> None:
        if (
            self._rng.random() < _SHARE_WITHOUT_SPARE_ROOM
            and self._log.exists()
            and not self._filler.exists()
        ):
            # Side files that have grown hold room of their own, and a full disk would seldom be felt.
            with closing(sqlite3.connect(self._log)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._make_trouble()
        started, daemon = time.monotonic(), self._start()
        if self._start_seconds and self._rng.random() < _SHARE_DURING_START:
            time.sleep(self._start_seconds * self._rng.random())
        else:
            while not self._printed.stat().st_size:
                if not daemon.is_alive() or time.monotonic() - started > _PATIENCE_SECONDS:
                    raise RuntimeError(f"no event came: {(self._folder / 'complaints').read_text()}")
                time.sleep(0.005)
            self._start_seconds = time.monotonic() - started
            for _ in range(self._rng.randint(0, _MOST_TROUBLES_A_RUN)):
                self._make_trouble()
                time.sleep(self._rng.uniform(0, _LONGEST_PAUSE_SECONDS))
        daemon.kill()
        self._wait_for(daemon)
        self._troubles["kills"] += 1

    def finish(self) -> dict[str, Any]:
        """One undisturbed run delivers what waits, and then the log is held against all that was shown."""
        self._filler.unlink(missing_ok=True)
        for receiver in self._receivers:
            self._restore(receiver)
        self._wait_for(self._start())
        with file.reading(self._log) as connection:
            file.check_integrity(connection)
        stored = [event.as_dict() for events in select(self._log, Filter()) for event in events]
        by_id = {event["id"]: event for event in stored}
        shown = self._shown + [event for receiver in self._receivers for event in receiver.events]
        promised = {event["id"] for event in shown if event["stored"]}
        arrivals = (dict.fromkeys(event["id"] for event in each.events) for each in self._receivers)
        return {
            "troubles": self._troubles,
            "stored": len(stored),
            "shown_as_stored": len(promised),
            "shown_as_not_stored": len({event["id"] for event in shown if not event["stored"]}),
            "faults": {
                "lost": len(promised - by_id.keys()),
                "changed": sum(e | {"stored": True} != by_id[e["id"]] for e in shown if e["id"] in by_id),
                "stored_twice": len(stored) - len(by_id),
                "outputs_incomplete_or_out_of_order": sum(
                    [each for each in ids if each in by_id] != list(by_id) for ids in arrivals
                ),
                "logs_set_aside": len(list(self._disk.glob("*.damaged*"))),
            },
        }

    def _prepare(self) -> None:
        self._disk.mkdir()
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={_DISK_MEGABYTES}m", "log", self._disk], check=True
        )
        (self._folder / "pictures").mkdir()
        for number in range(_PICTURES):
            picture = draw_label(make_symbol("QR-Code", f"item {number}"), 4)[0]
            cv2.imwrite(str(self._folder / f"pictures/{number}.png"), picture)
        outputs = (
            f'[[outputs]]\ntype = "webhook"\nname = "{each.port}"\nurl = "http://127.0.0.1:{each.port}/"\n'
            for each in self._receivers
        )
        settings = 'source = "pictures"\nthreads = 1\n[log]\npath = "disk/events.db"\n'
        (self._folder / "edge.toml").write_text(settings + "".join(outputs))

    def _start(self) -> BaseProcess:
        self._printed.write_bytes(b"")
        daemon = self._forks.Process(target=_run_daemon, args=(self._folder, self._clock_error_days))
        daemon.start()
        return daemon

    def _wait_for(self, daemon: BaseProcess) -> None:
        daemon.join()
        *whole_lines, _ = self._printed.read_bytes().split(b"\n")
        self._shown += map(json.loads, whole_lines)

    def _make_trouble(self) -> None:
        self._rng.choice(
            (self._fill_or_free_the_disk, self._jump_the_clock, self._fail_or_restore_a_receiver)
        )()

    def _fill_or_free_the_disk(self) -> None:
        if self._filler.exists():
            self._filler.unlink()
            return
        self._troubles["full_disks"] += 1
        pages_left = self._rng.choice((0, 0, 1, 5, 12))  # So that a write may fail part of the way.
        room = os.statvfs(self._disk)
        with self._filler.open("wb") as filler, suppress(OSError):  # The daemon may take the room first.
            os.posix_fallocate(filler.fileno(), 0, (room.f_bavail - pages_left) * room.f_frsize)

    def _jump_the_clock(self) -> None:
        self._troubles["clock_jumps"] += 1
        others = [days for days in _CLOCK_ERRORS_DAYS if days != self._clock_error_days.value]
        self._clock_error_days.value = self._rng.choice(others)

    def _fail_or_restore_a_receiver(self) -> None:
        receiver = self._rng.choice(self._receivers)
        if receiver.status >= 300 or receiver in self._stopped:
            self._restore(receiver)
            return
        self._troubles["receiver_outages"] += 1
        if self._rng.random() < 0.5:
            receiver.status = 503
        else:
            receiver.stop()
            self._stopped.add(receiver)

    def _restore(self, receiver: WebhookReceiver) -> None:
        receiver.status = 204
        if receiver in self._stopped:
            self._stopped.remove(receiver)
            receiver.start()


def _run_daemon(folder: Path, clock_error_days: Any) -> None:
    true_time = time.time
    time.time = lambda: true_time() + clock_error_days.value * 86_400
    for stream, name in ((sys.stdout, "printed"), (sys.stderr, "complaints")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), stream.fileno())
    sys.argv = ["edge", "run", "--json", "--no-page", "-c", str(folder / "edge.toml")]
    main()


if __name__ == "__main__":
    trial = _Trial(Path(sys.argv[2]), int(sys.argv[3]))
    for _ in range(int(sys.argv[1])):
        trial.run_and_kill()
    print(json.dumps(trial.finish()))
