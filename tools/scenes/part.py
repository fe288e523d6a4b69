"""The face of a part: a marked code among lettering, rules and edges."""

import string

import cv2
import numpy as np

from edge.frames import Gray
from edge.symbols import Symbol, make_symbol
from tools.scenes.chance import Chance
from tools.scenes.marking import Artwork, mark_part
from tools.scenes.sheet import Code, Sheet
from tools.scenes.stock import Stock, fit

# The writer's number for a size of Data Matrix, and the digits that fill it.
_SQUARE_SIZES = {1: 6, 2: 10, 3: 16, 4: 24, 5: 36, 6: 44, 7: 60, 8: 72, 9: 88, 10: 124}
_SQUARE_SHARES = (1, 1, 2, 3, 3, 3, 2, 1, 1, 0.7)
_OBLONG_SIZES = {25: 10, 26: 20, 27: 32, 28: 44, 29: 64, 30: 98}


def part_symbol(chance: Chance) -> Symbol:
    """Nearly all marks are Data Matrix codes of few modules."""
    if chance.odds(0.1):
        return make_symbol("QR-Code", str(chance.getrandbits(chance.randint(30, 200))))
    version, digits = chance.choices(list(_SQUARE_SIZES.items()), _SQUARE_SHARES)[0]
    if chance.odds(0.14):
        version, digits = chance.choice(list(_OBLONG_SIZES.items()))
    content = "".join(
        chance.choices(string.digits, k=digits)
        if chance.odds(0.5)
        else chance.choices(string.ascii_uppercase, k=digits // 2)
    )
    return make_symbol("DataMatrix", content, version=str(version))


def part(chance: Chance, stock: Stock, symbol: Symbol | None, pitch: int, margin: int) -> Sheet:
    """With `pitch` pixels a module and `margin` modules around the symbol. Lettering stands in for None."""
    rows, columns = symbol.modules.shape if symbol else (chance.randint(8, 30), chance.randint(14, 40))
    start, across, down = margin * pitch, columns * pitch, rows * pitch
    mask = np.zeros((down + 2 * start, across + 2 * start), np.uint8)
    place = mask[start : start + down, start : start + across]
    for side in (mask, mask[::-1, ::-1], np.rot90(mask), np.rot90(mask, -1)):
        quiet = round(pitch * chance.scale(0.6, 7))
        if quiet < start - pitch and chance.odds(0.45):
            _letter(chance, stock, side[quiet - start :], pitch)
    if not symbol:
        _letter(chance, stock, place, pitch)
    spacing = pitch * chance.uniform(0.5, 1.1)
    coarse = cv2.resize(mask, None, fx=1 / spacing, fy=1 / spacing)
    dots = (np.argwhere(coarse > 110) + 0.5) * spacing
    if symbol:
        place[:] = cv2.resize(~symbol.modules, (across, down), interpolation=cv2.INTER_NEAREST)
        dots = np.vstack([dots, start + (np.argwhere(symbol.modules == 0) + 0.5) * pitch])
    picture = mark_part(chance, Artwork(mask, dots[:, ::-1], pitch))
    for side in (picture, picture[::-1], picture.T, picture.T[::-1]):
        if chance.odds(0.12):  # The face ends, or the patch that was cleaned for the mark.
            beyond = side[: max(0, start - round(pitch * chance.scale(0.5, 10)))]
            beyond[:] = (beyond * chance.scale(0.15, 1.8)).clip(0, 255)
    corners = start + np.array([(0, 0), (across, 0), (across, down), (0, down)], float)
    return Sheet(picture, [Code(symbol, corners)] if symbol else [])


def seen_part(chance: Chance, stock: Stock, pitch: float, reach: float) -> Sheet:
    """A part for a scene, often stretched, whose face ends up to `reach` pixels beyond the code."""
    drawn, margin = 5 if pitch < 4.5 else 7 if pitch < 9 else 11, min(round(reach / pitch) + 1, 45)
    sheet = part(chance, stock, part_symbol(chance) if chance.odds(0.85) else None, drawn, margin)
    start = np.array([int(margin * drawn * 0.9 * chance.random() ** 3) for _ in range(2)])  # Off centre.
    face = sheet.picture[start[1] :, start[0] :]
    stretch = chance.scale(0.6, 1.65) if pitch < 3 or chance.odds(0.75) else chance.uniform(1.6, 3.4)
    size = np.rint(np.array(face.shape[::-1]) * pitch / drawn * stretch ** np.array((0.5, -0.5)))
    codes = [Code(code.symbol, (code.corners - start) * size / face.shape[::-1]) for code in sheet.codes]
    face = fit(face, *size)
    # Shrinking fades small dots, and a localizer that is taught invisible codes sees them everywhere.
    (left, top), (right, bottom) = codes[0].corners[::2].astype(int) if codes else ((0, 0), size.astype(int))
    mark = face[top:bottom, left:right]
    detail = np.std(mark - cv2.blur(mark, (15, 15)).astype(np.float32))
    gain = float(np.clip(chance.scale(6, 45) / (detail + 1), 1, 3))
    return Sheet(cv2.addWeighted(face, gain, face, 0, (1 - gain) * float(mark.mean())), codes)


def _letter(chance: Chance, stock: Stock, panel: Gray, pitch: int) -> None:
    """Lines of digits or words, or an emblem's outline, from the top of the panel on."""
    height, width = panel.shape
    if chance.odds(0.15):
        ring = np.zeros(panel.shape, np.uint8)
        size = width * chance.uniform(0.3, 1), pitch * chance.uniform(10, 30)
        panel |= cv2.ellipse(ring, ((width / 2, (size[1] + pitch) / 2), size, 0), 255, pitch)
        return
    letters, length = round(pitch * chance.uniform(6, 14)), round(width * chance.uniform(0.35, 1))
    left = chance.randint(0, width - length)
    for top in range(0, height, letters)[: chance.randint(1, 4)]:
        line = stock.line(length, letters, chance.choice(("digits", "digits", "words")))
        panel[top : top + letters, left : left + length] |= line[: height - top]
