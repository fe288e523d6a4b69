"""Built-in frames: printed clutter with a chosen number of codes at random angles."""

import math

import cv2
import numpy as np

from edge.draw.label import draw_label
from edge.draw.optics import add_noise, soften
from edge.errors import EdgeError
from edge.frames import Gray, check_size
from edge.symbols import Symbol, make_symbol

_PAPER = 215
_QUIET_MODULES = {"linear": 10, "matrix": 3}
_LEAST_MODULE, _USUAL_MODULE = 2.0, 3.5
_LEAST_ROOM = 32  # pixels, for the smallest symbol at one pixel a module


def draw_frame(width: int, height: int, codes: int, seed: int) -> tuple[Gray, list[str]]:
    """The frame and its codes' texts. Where linear codes would be too fine to read, all are matrix codes."""
    check_size(width, height)
    rng = np.random.default_rng(seed)
    frame = _draw_clutter(rng, width, height)
    columns = max(1, math.ceil(math.sqrt(codes * width / height)))
    rows = max(1, math.ceil(codes / columns))
    room = min(width // columns, height // rows)
    if codes and room < _LEAST_ROOM:
        raise EdgeError(f"{codes} codes do not fit in {width}×{height} pixels")
    texts = []
    for index, place in enumerate(rng.permutation(rows * columns)[:codes]):
        choices = np.roll(["EAN-13", "QR-Code", "CODE-128", "DataMatrix"], -index - seed)
        symbols = [_symbol(name, 1000 * seed + index) for name in choices]
        fitting = [symbol for symbol in symbols if _largest_module(symbol, room) >= _LEAST_MODULE]
        symbol = fitting[0] if fitting else max(symbols, key=lambda symbol: _largest_module(symbol, room))
        module = min(_USUAL_MODULE, _largest_module(symbol, room))
        margin = _QUIET_MODULES[symbol.kind]
        label = draw_label(symbol, module, rng.uniform(0, 360), margin_modules=margin, paper=_PAPER)[0]
        top = place // columns * (height // rows) + rng.integers(height // rows - label.shape[0] + 1)
        left = place % columns * (width // columns) + rng.integers(width // columns - label.shape[1] + 1)
        frame[top : top + label.shape[0], left : left + label.shape[1]] = label
        texts.append(symbol.text)
    return add_noise(rng, soften(frame, 0.5), 2.0), texts


def _symbol(format: str, serial: int) -> Symbol:
    return make_symbol(format, f"4{serial:011}" if format == "EAN-13" else f"E{serial:06}")


def _largest_module(symbol: Symbol, room: int) -> float:
    """That at which the label fits at any angle."""
    return (room - 3) / (math.hypot(*symbol.modules.shape) + 2 * _QUIET_MODULES[symbol.kind])


def _draw_clutter(rng: np.random.Generator, width: int, height: int) -> Gray:
    frame = cv2.resize(
        rng.integers(70, 190, (5, 7), np.uint8), (width, height), interpolation=cv2.INTER_CUBIC
    )
    for _ in range(1 + width * height // 100_000):
        x, y, wide, tall = map(int, rng.integers((0, 0, 80, 40), (width, height, 300, 160)))
        cv2.rectangle(frame, (x, y), (x + wide, y + tall), (int(rng.integers(150, _PAPER)),), cv2.FILLED)
        for baseline in range(y + 22, y + tall, 26):
            words = "".join(rng.choice(list("AEHKMNRST0123456789   "), wide // 14))
            cv2.putText(frame, words, (x + 6, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (40,), 1, cv2.LINE_AA)
    return frame
