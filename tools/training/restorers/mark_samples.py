"""Pairs of a photographed part mark and its clean modules."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.draw import optics
from edge.draw.optics import Picture
from edge.frames import Gray
from edge.restore.tones import LEVELS_PER_DEVIATION, level
from tools.scenes.camera import through_moire
from tools.scenes.chance import Chance
from tools.scenes.part import part, part_symbol
from tools.scenes.sheet import in_tones
from tools.scenes.stock import Stock
from tools.training.restorers.matrix_samples import Pair

SIDE = 96
"""Of a sample."""
_PITCH, _MARGIN = 7, 5  # Of a part as it is drawn: pixels a module, and modules around the symbol.
_LEAST_PITCH = 3.0  # In a sample. Of a larger symbol it shows a part.
_VIEWS_A_PART = 2


def mark_pairs(chance: Chance) -> Iterator[Pair]:
    stock = Stock(chance, None)
    while True:
        symbol = part_symbol(chance)
        clean = _enlarged(np.pad(symbol.modules, _MARGIN, constant_values=255))
        weights = np.full_like(clean, 40)
        rim = (_MARGIN - 1) * _PITCH
        weights[rim:-rim, rim:-rim] = 255
        if chance.odds(0.04):
            face = through_moire(chance, in_tones(clean, (chance.uniform(10, 70), 220)), _PITCH)
        else:
            face = part(chance, stock, symbol, _PITCH, _MARGIN).picture
        for _ in range(_VIEWS_A_PART):
            where = _window(chance, symbol.modules.shape)
            photo = _photographed(chance, face)
            scale = np.divide(photo.shape, face.shape)[::-1].astype(np.float32)
            sample, wanted = level(_cut(photo, where * scale, cv2.INTER_CUBIC)), _cut(clean, where)
            yield _marks_dark(chance, sample, wanted), wanted, _cut(weights, where)


def _enlarged(modules: Gray) -> Gray:
    return cv2.resize(modules, None, fx=_PITCH, fy=_PITCH, interpolation=cv2.INTER_NEAREST)


def _cut(picture: Gray, where: Picture, interpolation: int = cv2.INTER_LINEAR) -> Gray:
    return cv2.remap(picture, where - 0.5, None, interpolation, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def _window(chance: Chance, shape: tuple[int, ...]) -> Picture:
    """The part's point under each pixel of a sample, for a rough outline and a face that may be curved."""
    rng, size = chance.arrays, np.array(shape[::-1], float)
    shown = np.minimum(size * chance.uniform(1.1, 1.45) * rng.uniform(0.92, 1.08, 2), SIDE / _LEAST_PITCH)
    shown = np.maximum(shown, shown.max() * chance.uniform(0.5, 1))
    steps = np.linspace(-0.5, 0.5, SIDE, dtype=np.float32)
    x, y = np.meshgrid(steps, steps)
    terms = np.stack([x, y, x * y, x * x, y * y, x * x * x, y * y * y], -1)
    mapping = np.eye(len(terms[0, 0]), 2)
    mapping[:2] += rng.normal(0, chance.choice((0.02, 0.04, 0.07)), (2, 2))
    mapping[2:] += rng.normal(0, chance.choice((0.015, 0.04, 0.09)), (5, 2))
    centre = _MARGIN + size / 2 + rng.uniform(-1, 1, 2) * np.maximum((size - shown) / 2 + 2, 1)
    return ((terms @ (mapping * shown).astype(np.float32) + centre) * _PITCH).astype(np.float32)


def _photographed(chance: Chance, face: Gray) -> Gray:
    pitch, stretch = chance.scale(2.4, 8), chance.scale(0.6, 1.6) ** 0.5
    blur, pick = _PITCH * chance.uniform(0.08, 0.5), chance.random()
    if pick < 0.3:
        face = optics.soften(face, blur)
    elif pick < 0.4:
        face = optics.defocus(face, 2.2 * blur)
    elif pick < 0.48:
        face = optics.smear(face, 3 * blur, chance.uniform(0, 180))
    fx, fy = (min(max(each, 2) / _PITCH, 1) for each in (pitch * stretch, pitch / stretch))
    photo = cv2.resize(face, None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA)
    if chance.odds(0.4):
        photo = optics.sharpen(photo, chance.uniform(0.7, 2), chance.uniform(0.3, 1.3))
    photo = optics.add_noise(chance.arrays, photo, chance.scale(0.4, 4))
    return optics.compress(photo, chance.randint(55, 95)) if chance.odds(0.6) else photo


def _marks_dark(chance: Chance, sample: Gray, wanted: Gray) -> Gray:
    """In the middle of a solid code nothing tells marks from ground, so the reader tries both polarities.

    Where they differ little in tone, as peened dots do, either polarity must serve.
    """
    lighter = cv2.mean(sample, cv2.compare(wanted, 128, cv2.CMP_LT))[0] - cv2.mean(sample, wanted)[0]  # type: ignore[call-overload]
    return ~sample if lighter > chance.gauss(0, 0.3 * LEVELS_PER_DEVIATION) else sample
