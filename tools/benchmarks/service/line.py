"""A generated packing line, and a PLC that triggers on it."""

import select
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.draw.label import draw_label
from edge.frames import Gray
from edge.service.status import ask_daemon
from edge.symbols import make_symbol

ITEM, OTHER_ITEM, LOT = "09506000134352", "09506000134369", "A2701"
VERDICTS = {
    "good": "pass",
    **dict.fromkeys(("wrong lot", "expired", "wrong item"), "mismatch"),
    **dict.fromkeys(("ruined", "missing"), "no-read"),
}
_BELT_GRAY, _CARTON_GRAY = 55, 215
_NOISE_GRAY = 3.0
_PATIENCE_SECONDS = 60


def draw_carton(rng: np.random.Generator, fault: str, serial: int) -> Gray:
    """With a GS1 Data Matrix anywhere on it."""
    expiry = date.today() + timedelta(int(rng.integers(2, 900)) * (-1 if fault == "expired" else 1))
    item, lot = OTHER_ITEM if fault == "wrong item" else ITEM, "A2702" if fault == "wrong lot" else LOT
    symbol = make_symbol(
        "DataMatrix", f"(01){item}(17){expiry:%y%m%d}(10){lot}(21){serial}", gs1=True, force_square=True
    )
    if fault == "ruined":
        inner = symbol.modules[1:-1, 1:-1]
        inner[:] = 255 * rng.integers(2, size=inner.shape)
    code = draw_label(
        symbol, rng.uniform(3.4, 4.2), rng.uniform(0, 360), margin_modules=3, paper=_CARTON_GRAY
    )[0]
    carton = np.full((250, 230), _CARTON_GRAY, np.uint8)
    cv2.putText(carton, "20 tablets", (20, 235), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (60,), 2, cv2.LINE_AA)
    if fault != "missing":
        y, x = (rng.integers(room - side + 1) for room, side in zip((205, 230), code.shape, strict=True))
        carton[y : y + code.shape[0], x : x + code.shape[1]] = code
    return carton


def draw_cartons(count: int, seed: int, faults: Sequence[str]) -> tuple[list[Gray], list[str]]:
    """Half are good. Also gives what each is."""
    rng = np.random.default_rng(seed)
    kinds = ["good" if rng.random() < 0.5 else str(rng.choice(faults)) for _ in range(count)]
    return [draw_carton(rng, kind, serial) for serial, kind in enumerate(kinds)], kinds


@dataclass
class PackingLine:
    """Objects pass from left to right, with gaps that vary by a half."""

    objects: Sequence[Gray]
    gap: int = 70
    size: tuple[int, int] = (800, 320)
    pixels_a_frame: int = 30
    seed: int = 0

    def frames(self, eye: int | None = None) -> Iterator[tuple[Gray, int | None]]:
        """Each with the object that blocks a photo eye in this column, by default the middle one."""
        (width, height), rng = self.size, np.random.default_rng(self.seed)
        eye = width // 2 if eye is None else eye
        ends = np.cumsum([each.shape[1] + int(self.gap * rng.uniform(0.75, 1.25)) for each in self.objects])
        tops = [rng.integers(height - len(each) + 1) for each in self.objects]
        noise = np.rint(rng.normal(0, _NOISE_GRAY, (height + 64, width + 64))).astype(np.int8)
        for travel in range(0, ends[-1] + width + 10 * self.pixels_a_frame, self.pixels_a_frame):
            frame, blocking = np.full((height, width), _BELT_GRAY, np.uint8), None
            for index in range(*np.searchsorted(ends, (travel - width + 1, travel + width))):
                picture, left = self.objects[index], travel - ends[index]
                shown = picture[:, max(0, -left) : width - left]
                frame[tops[index] :, max(0, left) :][: shown.shape[0], : shown.shape[1]] = shown
                blocking = index if left <= eye < left + picture.shape[1] else blocking
            y, x = rng.integers(64, size=2)
            blurred = cv2.blur(frame, (2, 1))
            yield cv2.add(blurred, noise[y : y + height, x : x + width], dtype=cv2.CV_8U), blocking


def daemon_state(log: Path, is_reached: Callable[..., bool]) -> dict[str, Any]:
    """Waits for it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not ((state := ask_daemon(log)) and is_reached(state)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the daemon stays at {state}")
        time.sleep(0.001)
    return state


def with_plc(
    line: PackingLine, port: int, log: Path, answers: list[bytes], strings: Sequence[bytes]
) -> Iterator[Gray]:
    """Sends the start and stop strings for each object, and keeps step with the daemon, however slow."""
    blocked, frame = None, None
    with socket.create_connection(("127.0.0.1", port), _PATIENCE_SECONDS) as plc:
        plc.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for frame, blocking in line.frames():
            if blocked is not None and blocking != blocked:
                plc.sendall(strings[1])
            elif blocking is not None and blocked is None:
                plc.sendall(strings[0])
                daemon_state(log, lambda state, number=blocking + 1: state["triggers"] == number)
            yield frame
            if blocked is not None and blocking != blocked:
                while not select.select([plc], [], [], 0.2)[0]:
                    yield frame
                answers.append(plc.recv(1 << 16))
                daemon_state(
                    log, lambda state: not any(each["backlog"] for each in state["outputs"].values())
                )
            blocked = blocking
