"""Direct part marks: what a pin, a laser or an ink jet leaves on a surface, and how it catches the light."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.draw import optics
from edge.draw.optics import Picture
from edge.frames import Gray
from tools.scenes.chance import Chance
from tools.scenes.surfaces import grain, sheen


@dataclass(frozen=True)
class Artwork:
    """What is to be marked, for tools that fill areas and for those that set dots."""

    mask: Gray
    dots: Picture
    """Rows of x and y."""
    pitch: float
    """Pixels a module."""

    @property
    def size(self) -> tuple[int, int]:
        return self.mask.shape[1], self.mask.shape[0]


Trace = tuple[Picture, Picture]
"""How a tool changes the tone, in any unit, and how far it wipes out the surface's grain, from 0 to 1."""


def _dotted(chance: Chance, art: Artwork, radius: float, shape: Callable[[Picture], Picture]) -> Picture:
    """`shape` takes distances from a dot's centre, in radii. No two dots are quite alike or in line."""
    width, height = art.size
    jitter = art.pitch * chance.uniform(0, 0.09)
    x, y = (art.dots + chance.arrays.normal(0, jitter, art.dots.shape)).T
    strikes = np.zeros((height, width), np.float32)
    force = 1 + chance.arrays.normal(0, chance.uniform(0.03, 0.25), len(x)).clip(-0.6, 0.6)
    strikes[y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)] = force
    oval = chance.scale(0.7, 1.4) ** 0.5
    reach = math.ceil(1.5 * radius)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].astype(np.float32)
    return cv2.filter2D(strikes, -1, shape(np.hypot(across * oval, down / oval) / radius))


def _lit(chance: Chance, art: Artwork, depth: Picture, radius: float) -> Picture:
    """Hollows have a lit and a shaded side, walls that glint, and a floor of a tone of its own."""
    across, down = (cv2.Sobel(depth, -1, *order, scale=radius / 10) for order in ((1, 0), (0, 1)))
    turn = chance.uniform(0, 2 * math.pi)
    facing = across * math.cos(turn) + down * math.sin(turn)
    steepness = cv2.magnitude(across, down).clip(0, 1)
    tone = facing * (chance.uniform(0, 1.2) * chance.odds(0.7))
    body = steepness * chance.uniform(0, 1) + depth.clip(0, 1) * chance.uniform(-0.5, 1)
    if chance.odds(0.25):  # The polarity changes across the mark.
        body *= (3 * sheen(chance, art.size, art.pitch)).clip(-1, 1)
    tone += body * (chance.choice((-1, 1)) * chance.uniform(0.2, 1.2))
    for _ in range(chance.choice((0, 1, 1, 2, 3))):
        slope, spread = chance.uniform(0.45, 0.95), chance.uniform(0.15, 0.35)
        away = cv2.magnitude(across - slope * math.cos(turn), down - slope * math.sin(turn))
        tone += (1 - away / (slope * (0.5 + spread))).clip(0) * chance.scale(0.7, 4)
        turn += chance.choice((math.pi, chance.uniform(0, 2 * math.pi)))
    return tone


def _peened(chance: Chance, art: Artwork) -> Trace:
    radius = art.pitch * chance.uniform(0.22, 0.62)
    pointed, rim = chance.uniform(1, 2.5), chance.uniform(0, 0.35) * chance.odds(0.6)

    def crater(radii: Picture) -> Picture:
        return (1 - radii**pointed).clip(0) - rim * (1 - abs(radii - 1.1) / 0.35).clip(0)

    depth = _dotted(chance, art, radius, crater)
    return _lit(chance, art, depth, radius), (3 * depth).clip(0, 1)


def _jetted(chance: Chance, art: Artwork) -> Trace:
    """Drops of ink, or single shots of a laser."""
    radius = art.pitch * chance.uniform(0.19, 0.58)
    ink = _dotted(chance, art, radius, lambda radii: ((1 - radii) * radius + 0.5).clip(0, 1)).clip(0, 1)
    return ink * chance.choice((-1, -1, 1)), ink


def _lasered(chance: Chance, art: Artwork) -> Trace:
    """Areas that are filled line by line, and may be cut deep enough to have lit edges."""
    soft = optics.soften(art.mask, art.pitch * 0.25).astype(np.float32)
    area = ((soft - chance.uniform(70, 185)) / 60 + 0.5).clip(0, 1)
    fill = np.ones((1, 1), np.float32)
    for axis in chance.choice(((), (0,), (1,), (0, 1))):
        lines = np.arange(area.shape[axis], dtype=np.float32) / max(2.5, art.pitch / chance.uniform(1, 4))
        hatching = 1 - chance.uniform(0.1, 0.5) * (1 + np.cos(2 * math.pi * lines))
        fill = fill * np.expand_dims(hatching, 1 - axis)
    tone = area * fill
    if chance.odds(0.6):  # Burnt unevenly.
        speckle = chance.clouds(*art.size, max(1, art.pitch * chance.scale(0.15, 1.5)))
        tone *= 1 + speckle * chance.uniform(0.1, 0.6)
    if chance.odds(0.15):  # Matt against a mirror: dark where that is lit, and light where it is not.
        tone *= (3 * sheen(chance, art.size, art.pitch) + chance.uniform(0, 1.5)).clip(-1, 1)
    if chance.odds(0.25):
        tone += _lit(chance, art, optics.soften(area, art.pitch * 0.12), art.pitch * 0.3) * chance.random()
    return tone * chance.choice((-1, -1, 1)), area


_TOOLS: dict[Callable[[Chance, Artwork], Trace], float] = {_peened: 5.5, _jetted: 1.5, _lasered: 3}
_MOST_GRAIN = 0.55  # of the mark's contrast; beyond it, people cannot make out the modules either


def mark_part(chance: Chance, art: Artwork) -> Gray:
    """The artwork on a part, made with any tool on any surface."""
    tone, wiped = chance.choices(list(_TOOLS), list(_TOOLS.values()))[0](chance, art)
    strength = cv2.norm(tone, cv2.NORM_L2, art.mask) / math.sqrt(cv2.countNonZero(art.mask) + 1)
    tone /= max(strength, 0.05)
    gloss = sheen(chance, art.size, art.pitch)
    rough = grain(chance, art.size, art.pitch) * chance.scale(0.05, _MOST_GRAIN)
    tone += rough * (1 - wiped * chance.random())
    tone *= 1 + gloss * chance.uniform(-0.3, 0.6)
    ground, contrast = chance.uniform(45, 205), chance.scale(12, 90)
    lean = cv2.mean(tone, art.mask)[0] * contrast
    ground = float(np.clip(ground, 25 - lean, 235 - lean))  # So that the mark stays within black and white.
    swing = min(ground, 270 - ground, 4 * contrast) * chance.uniform(0, 0.9)
    return cv2.addWeighted(tone, contrast, gloss, swing, ground, dtype=cv2.CV_8U)
