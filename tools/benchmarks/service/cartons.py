"""Verdicts, the reject pin and the time of an answer, on a generated line of cartons."""

import json
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from edge.draw.belt import FRAMES_A_SECOND
from edge.frames import Gray
from edge.service.config import Config, load_config
from edge.service.daemon import Daemon
from edge.service.log.query import Filter, select
from edge.service.sources import Frame, Source
from edge.tracking.tracker import Tracker
from tools.benchmarks.service.belt import generated
from tools.benchmarks.service.line import ITEM, LOT, VERDICTS, PackingLine, draw_cartons, with_plc

_PIN = 27
_EYE = 30  # Its column. A code has passed it by the time that it is wholly in view.
_RULES = f"""
[log]
path = "events.db"
[page]
enabled = false
[[record.codes]]
name = "pack"
gs1 = ["01"]
gs1_equals = {{ 01 = "{ITEM}", 10 = "{LOT}" }}
not_expired = true
[[outputs]]
type = "gpio"
pin = {_PIN}
on = ["mismatch", "no-read"]
pulse_ms = 1
"""


def _config(folder: Path, is_triggered: bool, more: str = "") -> Config:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    plc = f"[[outputs]]\ntype = 'tcp'\nmode = 'server'\nport = {port}\n"
    plc += f"[trigger]\nport = {port}\nstart = '+'\nstop = '-'\n"
    (folder / "edge.toml").write_text(_RULES + (plc + more) * is_triggered)
    return load_config(folder / "edge.toml")


def measure_cartons(count: int, seed: int, is_triggered: bool, folder: Path) -> dict[str, Any]:
    """Without a trigger, a carton with no code cannot be known, so none comes."""
    faults = [kind for kind in VERDICTS if kind != "good" and (is_triggered or kind != "missing")]
    cartons, kinds = draw_cartons(count, seed, faults)
    config, line = _config(folder, is_triggered), PackingLine(cartons, seed=seed)
    answers: list[bytes] = []
    pulses_by_answer = {0: 0}

    def pulses() -> int:
        return sum(bool(each.state) for each in pin.states)

    def triggered() -> Iterator[Gray]:
        for frame in with_plc(line, config.trigger.port or 0, config.log.path, answers, (b"+", b"-")):
            pulses_by_answer.setdefault(len(answers), pulses())
            yield frame

    with patch.object(Device, "pin_factory", MockFactory()):
        pin = Device.pin_factory.pin(_PIN)
        Daemon(
            config, source=generated(triggered() if is_triggered else (each for each, _ in line.frames()))
        ).run()
    records = [each for events in select(config.log.path, Filter(kinds=("record",))) for each in events]
    wrong = Counter[str]()
    for serial, (kind, record) in enumerate(zip(kinds, records, strict=False)):
        read_serial = record.details.get("codes_gs1", {}).get("pack", {}).get("21", str(serial))
        if record.verdict != VERDICTS[kind] or read_serial != str(serial):
            wrong[f"{kind}: {record.verdict if read_serial == str(serial) else 'another carton'}"] += 1
    result = {
        "cartons": dict(Counter(kinds)),
        "records": len(records),
        "wrong": dict(wrong),
        "pulses": pulses(),
    }
    if is_triggered:
        fired = np.diff(list(pulses_by_answer.values()))
        result["wrong_pulses"] = int((fired != [kind != "good" for kind in kinds]).sum())
    return result


def measure_answers(count: int, seed: int, folder: Path) -> dict[str, Any]:
    """Played live, with the eye at the border, so that the trigger comes first and the read completes it."""
    line = PackingLine(draw_cartons(count, seed, ["wrong lot"])[0], seed=seed)
    config = _config(folder, True, f"zone = [0, 0, {2 * _EYE}, {line.size[1]}]")
    read_at: dict[str, float] = {}
    arrived: dict[str, float] = {}
    update = Tracker.update

    def timed_update(*arguments: Any) -> Any:
        happened = update(*arguments)
        read_at.update(
            (each.read.text, time.monotonic()) for each in happened if each.kind == "read" and each.read
        )
        return happened

    def listen(plc: socket.socket) -> None:
        for answer in plc.makefile("rb"):
            arrived[json.loads(answer)["codes"]["pack"]] = time.monotonic()

    def frames() -> Iterator[Frame]:
        with socket.create_connection(("127.0.0.1", config.trigger.port or 0)) as plc:
            plc.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=listen, args=(plc,), daemon=True).start()
            blocked = None
            for index, (image, blocking) in enumerate(line.frames(eye=_EYE)):
                if blocking not in (None, blocked):
                    plc.sendall(b"+")
                    blocked = blocking
                yield Frame(image, index / FRAMES_A_SECOND)

    with patch.object(Device, "pin_factory", MockFactory()), patch.object(Tracker, "update", timed_update):
        Daemon(config, source=Source("line", lambda: nullcontext(frames()), False, True)).run()
    delays_ms = [(arrived[text] - read_at[text]) * 1000 for text in arrived.keys() & read_at.keys()]
    median, p99, most = np.percentile(delays_ms, (50, 99, 100)).round(1)
    return {
        "answers": len(delays_ms),
        "median_ms": median,
        "p99_ms": p99,
        "most_ms": most,
        "load": os.getloadavg()[0],
    }
