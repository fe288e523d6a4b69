"""One symbol as it is printed: its proportions, its style and its caption."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from edge.symbols import Symbol
from tools.scenes.chance import Chance
from tools.scenes.stock import Stock, fit, repeat

_GUARDED = ("EAN-13", "EAN-8", "UPC-A", "UPC-E")


@dataclass(frozen=True)
class Imprint:
    symbol: Symbol
    mask: Gray
    """With the quiet zone and the caption."""
    box: tuple[int, int, int, int]
    """Left, top, width and height of the symbol itself."""


def modules_across(symbol: Symbol) -> float:
    return symbol.modules.shape[1] / (5 if symbol.format == "MaxiCode" else 1)


def is_single_row(symbol: Symbol) -> bool:
    """Whether all its bars run from top to bottom, unlike those of stacked DataBar and of film."""
    return symbol.format in _GUARDED or bool((symbol.modules == symbol.modules[0]).all())


def imprint(chance: Chance, stock: Stock, symbol: Symbol, width: int) -> Imprint:
    return (_linear if is_single_row(symbol) else _matrix)(chance, stock, symbol, width)


def _spread(chance: Chance, fine: Gray, rows: int) -> Gray:
    """Ink that has run, or a worn print head."""
    if chance.odds(0.7):
        return fine
    return (cv2.dilate if chance.odds(0.6) else cv2.erode)(fine, np.ones((rows, 2), np.uint8))


def _linear(chance: Chance, stock: Stock, symbol: Symbol, width: int) -> Imprint:
    module, guarded = width / modules_across(symbol), symbol.format in _GUARDED
    if guarded:
        aspect = chance.uniform(0.3, 0.8) if chance.odds(0.65) else chance.scale(0.1, 0.4)
    else:
        aspect = chance.scale(0.035, 0.45)
    if chance.odds(0.07):
        aspect = chance.scale(0.5, 2.5)
    height = round(min(max(width * aspect, chance.uniform(9, 16)), 420))
    bars, guards = (
        cv2.resize(_spread(chance, np.repeat(~row[None], 4, 1), 1), (width, 1), interpolation=cv2.INTER_AREA)
        for row in symbol.modules[[0, -1]]
    )
    letters = max(5, round(module * chance.uniform(9, 13) if guarded else module * chance.scale(7, 22)))
    side = round(module * chance.uniform(4, 14)) + 1
    above, below = (round(module * chance.scale(0.7, 9)) + 1 for _ in range(2))
    titled, captioned = chance.odds(0.22), chance.odds(0.85 if guarded else 0.6)
    gap = round(module * chance.uniform(0, 0.7 if guarded else 3))
    top = above + titled * (letters + gap)
    mask = np.zeros((top + height + captioned * (letters + gap) + below, width + 2 * side), np.uint8)
    face, foot = mask[:, side : side + width], top + height
    face[top:foot] = bars
    if titled:
        length = max(1, round(width * chance.uniform(0.4, 1)))
        face[above : above + letters, :length] = stock.line(length, letters)
    if captioned:
        caption = mask[foot + gap : foot + gap + letters]
        length = max(1, round(width * (0.94 if guarded else chance.uniform(0.4, 1))))
        left = side + (width - length) // (2 if guarded else chance.choice((2, 2, 99)))
        caption[:, left : left + length] = stock.line(length, letters, "digits")
        if guarded:
            caption[:, : side - 1] = stock.line(side - 1, letters, "digits")[:, : side - 1]
            if chance.odds(0.85):
                tails = face[foot : foot + round(letters * chance.uniform(0.4, 0.9))]
                np.maximum(tails, guards, out=tails)
    if symbol.format == "I2/5" and chance.odds(0.4):  # Bearer bars.
        bearer = min(top, max(1, round(module * 3)))
        mask[top - bearer : top] = mask[foot : foot + bearer] = 255
    return Imprint(symbol, mask, (side, top, width, height))


def _keep_finders(dotted: Gray, finder: Gray, rounded: bool) -> None:
    """Designers leave the finder patterns of a QR Code solid, as squares or as rings."""
    side = len(finder)
    if rounded:
        radii = np.hypot(*(np.mgrid[:side, :side] - (side - 1) / 2)) * 7 / side
        finder = np.where((radii < 1.5) | (abs(radii - 3) < 0.5), 255, 0).astype(np.uint8)
    dotted[:side, :side] = dotted[:side, -side:] = dotted[-side:, :side] = finder


def _matrix(chance: Chance, stock: Stock, symbol: Symbol, width: int) -> Imprint:
    rows, columns = symbol.modules.shape
    module, stacked = width / modules_across(symbol), symbol.kind == "linear" or "PDF417" in symbol.format
    height = max(10, round(width * rows / columns * (chance.scale(0.6, 1.4) if stacked else 1)))
    fineness = 1 if symbol.format == "MaxiCode" else int(np.clip(2 * module, 3, 8))
    fine = cv2.resize(~symbol.modules, None, fx=fineness, fy=fineness, interpolation=cv2.INTER_NEAREST)
    style = 1.0 if stacked or fineness < 4 else chance.random()
    if style < 0.17:  # Dot-peened, ink-jet or a designer's dots.
        y, x = np.mgrid[:fineness, :fineness] - (fineness - 1) / 2
        dot = (fineness * chance.uniform(0.2, 0.55) + 0.5 - np.hypot(x, y)).clip(0, 1) * 255
        solid, fine = fine, fine & repeat(dot.astype(np.uint8), *fine.shape[::-1])
        if symbol.format == "QR-Code" and chance.odds(0.6):
            _keep_finders(fine, solid[: 7 * fineness, : 7 * fineness], chance.odds(0.4))
    elif style < 0.22:  # Rounded modules.
        fine = cv2.threshold(cv2.blur(fine, (fineness | 1, fineness | 1)), 127, 255, cv2.THRESH_BINARY)[1]
    elif fineness >= 4:
        fine = _spread(chance, fine, 2)
    face = fit(fine, width, height)
    if symbol.format == "QR-Code" and chance.odds(0.15):
        logo = round(width * chance.uniform(0.15, 0.33))
        middle = slice((width - logo) // 2, (width - logo) // 2 + logo)
        face[middle, middle] = stock.line(logo, logo, "signs") ^ chance.choice((0, 255))

    side, top = (round(module * chance.scale(0.8, 5)) * chance.odds(0.85) + 1 for _ in range(2))
    letters = max(5, round(min(width, 2 * height) * chance.scale(0.08, 0.25))) * chance.odds(0.35)
    mask = np.zeros((height + 2 * top + letters, width + 2 * side), np.uint8)
    mask[top : top + height, side : side + width] = face
    if letters:
        mask[-letters:, side : side + width] = stock.line(width, letters, chance.choice(("words", "digits")))
    return Imprint(symbol, mask, (side, top, width, height))
