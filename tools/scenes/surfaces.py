"""The bare surfaces of parts: their sheen and their grain."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from edge.draw import optics
from edge.draw.optics import Picture
from tools.scenes.chance import Chance

Size = tuple[int, int]
"""Width and height. `pitch` is the size of a module, in the same pixels."""


def _look_up(profile: Picture, distances: Picture) -> Picture:
    return profile.take(distances.astype(np.int32), mode="wrap")


def _brushed(chance: Chance, size: Size, pitch: float) -> Picture:
    grain, length = max(1, pitch * chance.scale(0.15, 0.9)), chance.scale(4, 80)
    if chance.odds(0.5):
        return chance.clouds(*size, grain, length)
    return cv2.transpose(chance.clouds(*size[::-1], grain, length))


def _cast(chance: Chance, size: Size, pitch: float) -> Picture:
    bumps = chance.clouds(*size, max(1, pitch * chance.scale(0.15, 1)))
    return bumps if chance.odds(0.6) else 0.7 * bumps * abs(bumps) * chance.choice((-1, 1))


def _turned(chance: Chance, size: Size, pitch: float) -> Picture:
    """The tracks of a lathe or a mill: arcs about a centre that may be far away."""
    x, y = np.arange(size[0], dtype=np.float32)[None], np.arange(size[1], dtype=np.float32)[:, None]
    reach, turn = max(size) * chance.scale(0.7, 20), chance.uniform(0, 2 * math.pi)
    radii = np.hypot(x - reach * math.cos(turn), y - reach * math.sin(turn))
    feed = max(2.2, pitch * chance.scale(0.3, 1.5))
    profile = np.sin(np.arange(2048, dtype=np.float32) * (math.pi / 4)) * chance.uniform(0, 1.4)
    profile += chance.clouds(2048, 1, 5)[0] * 0.6
    return _look_up(profile, radii * (8 / feed))


def _polished(chance: Chance, size: Size, pitch: float) -> Picture:
    """Also plastic: nothing but faint stains."""
    return 0.4 * chance.clouds(*size, pitch * chance.scale(1.5, 8))


def _circuit_board(chance: Chance, size: Size, pitch: float) -> Picture:
    """Tracks and vias under solder mask."""
    copper = np.zeros(size[::-1], np.float32)
    for _ in range(chance.randint(3, 12)):
        turns = chance.randrange(8) + np.cumsum(chance.arrays.integers(-1, 2, 4))
        steps = np.exp(0.25j * math.pi * turns) * chance.arrays.uniform(3, 25, 4) * pitch
        path = complex(chance.uniform(0, size[0]), chance.uniform(0, size[1])) + np.cumsum(steps)
        points = np.stack([path.real, path.imag], 1).astype(np.int32)
        cv2.polylines(copper, [points], False, 2, max(1, round(pitch * chance.scale(0.4, 2))))
        cv2.circle(copper, points[-1].tolist(), round(pitch * 1.2), 3, max(1, round(pitch * 0.7)))
    return copper


_FINISHES: dict[Callable[[Chance, Size, float], Picture], float] = {
    _brushed: 3,
    _cast: 3,
    _turned: 2,
    _polished: 2,
    _circuit_board: 0.6,
}


def grain(chance: Chance, size: Size, pitch: float) -> Picture:
    """The finish of a surface with its pits and scratches, of about unit deviation."""
    first, second = chance.choices(list(_FINISHES), list(_FINISHES.values()), k=2)
    field = first(chance, size, pitch)
    if chance.odds(0.5):
        field = field + second(chance, size, pitch) * chance.uniform(0.2, 0.7)
    if chance.odds(0.4):
        flaws = np.zeros_like(field)
        for _ in range(int(field.size / pitch**2 * chance.scale(0.002, 0.04))):
            x, y = chance.randrange(size[0]), chance.randrange(size[1])
            reach = pitch * (chance.scale(2, 20) if chance.odds(0.1) else 0.2)
            end = round(chance.gauss(x, reach)), round(chance.gauss(y, reach))
            cv2.line(flaws, (x, y), end, chance.gauss(0, 4), max(1, round(pitch * chance.scale(0.1, 0.4))))
        field = field + optics.soften(flaws, 0.8)
    return field


def sheen(chance: Chance, size: Size, pitch: float) -> Picture:
    """From about -1 to 1: the bands and patches in which a surface mirrors the lamps."""
    small, coarse = (size[0] // 4 + 1, size[1] // 4 + 1), pitch / 4
    bands = chance.clouds(1024, 1, 32)[0]
    field = _look_up(bands, chance.ramp(*small) * (32 / (coarse * chance.scale(4, 50)))) * chance.random()
    field += chance.clouds(*small, coarse * chance.scale(8, 50)) * chance.uniform(0.1, 0.7)
    return cv2.resize(np.tanh(field * chance.scale(0.5, 2)), size)
