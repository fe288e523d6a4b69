"""Frames of one linear label that a hazard has struck, seen by a good camera."""

import cv2
import numpy as np

from edge.draw import optics
from edge.frames import Gray
from edge.symbols import Symbol
from tools.evaluation.generated.conditions import GS1_128, draw_symbol
from tools.scenes.chance import Chance
from tools.scenes.hazards import HAZARDS, Sticker

ALIASED, CUT_OFF = "aliased", "cut off"
KINDS = (*HAZARDS, ALIASED, CUT_OFF)
# Weak checks and none are the likeliest to go wrong, so those formats come more often.
_FORMATS = (
    *("I2/5", "EAN-13") * 3,
    *("CODE-39", "Codabar", "CODE-128") * 2,
    *(GS1_128, "UPC-A", "UPC-E", "EAN-8", "CODE-93", "DataBar"),
)
_FLAT_MODULE = 4  # Pixels, before the camera shrinks the label.
_SURROUNDINGS = 8  # Modules.


def hazard_of(number: int) -> str:
    """Hazards take turns."""
    return KINDS[number % len(KINDS)]


def hazardous_frame(seed: int, number: int) -> tuple[Symbol, Gray]:
    chance = Chance(seed << 32 | number)
    kind = hazard_of(number)
    symbol = draw_symbol(chance.arrays, chance.choice(_FORMATS))
    sticker = _print(chance, symbol)
    if kind == ALIASED:
        scale = chance.uniform(1, 2.2) / _FLAT_MODULE
        return (symbol, cv2.resize(sticker.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST))
    if kind == CUT_OFF:
        frame = _photograph(chance, sticker, chance.gauss(chance.choice((0, 180)), 3))
        return (symbol, np.ascontiguousarray(frame[:, : round(frame.shape[1] * chance.uniform(0.5, 0.95))]))
    HAZARDS[kind](chance, sticker)
    degrees = chance.uniform(0, 360) if chance.odds(0.3) else chance.gauss(90 * chance.randrange(4), 6)
    return symbol, _photograph(chance, sticker, degrees)


def _print(chance: Chance, symbol: Symbol) -> Sticker:
    widths = symbol.element_widths()
    if symbol.format in ("I2/5", "CODE-39", "Codabar"):
        widths = np.where(widths > 1, chance.choice((2, 2.5, 3)), 1)
    ink, paper = chance.randint(15, 70), chance.choice((chance.randint(170, 245), 225, 255))
    bars = np.resize(np.array((ink, paper), np.uint8), len(widths)).repeat(
        (widths * _FLAT_MODULE).astype(int)
    )
    around, height = _SURROUNDINGS * _FLAT_MODULE, chance.randint(22, 55) * _FLAT_MODULE
    left, top = (around + chance.randint(*span) * _FLAT_MODULE for span in ((9, 14), (2, 8)))
    pixels = np.full(
        (height + 2 * top, len(bars) + 2 * left), chance.choice((chance.randint(50, 210), paper)), np.uint8
    )
    pixels[around:-around, around:-around] = paper
    pixels[top : top + height, left : left + len(bars)] = bars
    return Sticker(pixels, (left, top, len(bars), height), _FLAT_MODULE, ink, paper)


def _photograph(chance: Chance, sticker: Sticker, degrees: float) -> Gray:
    rows, columns = sticker.pixels.shape
    scale = min(chance.uniform(1.8, 3.2) / _FLAT_MODULE, max(640 / columns, 1.6 / _FLAT_MODULE))
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, scale)
    size = abs(turn[:, :2]) @ (columns, rows)
    turn[:, 2] += size / 2 - (columns / 2, rows / 2)
    picture = cv2.warpAffine(
        optics.soften(sticker.pixels, 0.6),
        turn,
        size.astype(int).tolist(),
        borderValue=(int(sticker.pixels[0, 0]),),
    )
    return optics.add_noise(
        chance.arrays, optics.soften(picture, chance.uniform(0.4, 1)), chance.uniform(1, 5)
    )
