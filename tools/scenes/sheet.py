"""Flat printed matter: a label, a page or the side of a package."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.draw.optics import Picture
from edge.frames import Gray
from edge.symbols import Symbol
from tools.scenes.camera import through_moire
from tools.scenes.chance import Chance
from tools.scenes.imprint import Imprint, modules_across
from tools.scenes.lookalikes import emblem, lookalike
from tools.scenes.stock import Stock

Tones = tuple[float, float]
"""Paper and ink."""


@dataclass(frozen=True)
class Code:
    symbol: Symbol
    corners: Picture
    """4 × 2, clockwise from the symbol's top left."""


@dataclass
class Sheet:
    picture: Gray
    codes: list[Code] = field(default_factory=list)

    def stamp(self, print_: Imprint, x: int, y: int, tones: Tones) -> None:
        height, width = print_.mask.shape
        self.picture[y : y + height, x : x + width] = in_tones(print_.mask, tones)
        left, top, across, down = print_.box
        corners = np.array([(0, 0), (across, 0), (across, down), (0, down)], float)
        self.codes.append(Code(print_.symbol, corners + np.array((x + left, y + top))))


def in_tones(mask: Gray, tones: Tones) -> Gray:
    paper, ink = tones
    return cv2.convertScaleAbs(mask, alpha=(ink - paper) / 255, beta=paper)


def random_tones(chance: Chance, inverted: float = 0.1) -> Tones:
    light = chance.uniform(170, 255) if chance.odds(0.75) else chance.uniform(80, 190)
    dark = light * (chance.uniform(0.02, 0.35) if chance.odds(0.78) else chance.uniform(0.35, 0.8))
    return (dark, light) if chance.odds(inverted) else (light, dark)


def printed_matter(chance: Chance, stock: Stock, width: int, height: int, tones: Tones, type_: float) -> Gray:
    """Columns and panels of text, signs, pictures and patterns; `type_` is the height of the small print."""
    picture = np.full((height, width), round(tones[0]), np.uint8)
    blank = chance.choice((0.1, 0.1, 0.3, 0.3, 0.6, 1))

    def fill(panel: Gray, tones: Tones, depth: int) -> None:
        down, across = panel.shape
        if min(down, across) < 6:
            return
        if depth and chance.odds(0.12):
            tones = random_tones(chance, 0.5)
            panel[:] = round(tones[0])
        if depth < 4 and max(down, across) > 5 * type_ and chance.odds(0.95 - 0.17 * depth):
            axis = int(chance.odds(across / (across + 2 * down)))
            cut = int(panel.shape[axis] * chance.uniform(0.2, 0.8))
            for part in np.split(panel, [cut], axis):
                fill(part, tones, depth + 1)
        elif not chance.odds(blank):
            if chance.odds(0.12):
                panel[:] = round(tones[1])
                rule = max(1, round(type_ * chance.uniform(0.05, 0.2)))
                panel[rule:-rule, rule:-rule] = round(tones[0])
            inset = min(round(type_ * chance.uniform(0.2, 1)) + 1, min(down, across) // 3)
            inner = panel[inset:-inset, inset:-inset]
            if chance.odds(0.12):
                inner = np.rot90(inner)
            inner[:] = _panel(chance, stock, inner.shape[1], inner.shape[0], tones, type_)

    fill(picture, tones, 0)
    return picture


def _panel(chance: Chance, stock: Stock, width: int, height: int, tones: Tones, type_: float) -> Gray:
    pick = chance.random()
    if pick < 0.08 and (photo := stock.photo(width, height)) is not None:
        return photo
    if pick < 0.18:
        return in_tones(lookalike(chance, stock, width, height), tones)
    if pick < 0.36:
        return in_tones(emblems(chance, stock, width, height, type_ * chance.scale(2, 6)), tones)
    if pick < 0.56:
        mask = np.zeros((height, width), np.uint8)
        letters = min(height, round(type_ * chance.scale(1, 7)))
        length = min(width, round(letters * chance.scale(1, 25)))
        left, of = chance.randint(0, width - length), chance.choice(("words", "words", "digits", "signs"))
        mask[:letters, left : left + length] = stock.line(length, letters, of)
        return in_tones(mask, tones)
    return in_tones(stock.paragraph(width, height, type_ * chance.uniform(0.8, 1.5)), tones)


def emblems(chance: Chance, stock: Stock, width: int, height: int, size: float) -> Gray:
    """A row of them, with paper between."""
    mask = np.zeros((height, width), np.uint8)
    size = min(size, height, width)
    left = round(chance.random() * min(size, width - size))
    for _ in range(chance.randint(1, 4)):
        across = max(4, round(size * chance.choice((0.8, 1, 1, 1.3, 2, 4))))
        one = emblem(chance, stock, across, max(4, round(size)))[:height, : max(0, width - left)]
        top = (height - len(one)) // 2
        mask[top : top + len(one), left : left + one.shape[1]] = one
        left += across + round(size * chance.uniform(0.2, 1))
    return mask


def label(chance: Chance, stock: Stock, prints: list[Imprint], columns: int, margin: float) -> Sheet:
    """The imprints in rows, among other print that reaches up to `margin` pixels beyond them."""
    gap = chance.choice((0, 0, 0.1, 0.4)) * min(prints[0].mask.shape)
    across, down = (round(max(each.mask.shape[axis] for each in prints) + gap) for axis in (1, 0))
    left, top, right, bottom = (round(margin * chance.random()) for _ in range(4))
    width, height = left + across * columns + right, top + down * -(-len(prints) // columns) + bottom
    tones = random_tones(chance, 0.06 if prints[0].symbol.kind == "linear" else 0.14)
    around = tones if chance.odds(0.7) else random_tones(chance, 0.5)
    type_ = float(np.clip(prints[0].box[2] * chance.scale(0.05, 0.25), 5, 60))
    sheet = Sheet(printed_matter(chance, stock, width, height, around, type_))
    for index, each in enumerate(prints):
        sheet.stamp(each, left + index % columns * across, top + index // columns * down, tones)
    for code in sheet.codes:
        if chance.odds(0.08):
            _damage(chance, sheet.picture, code, tones)
        elif chance.odds(0.06):
            _strap(chance, sheet.picture, code, tones)
        elif code.symbol.kind == "linear" and chance.odds(0.05):
            _mirror_lamp(chance, sheet.picture, code, tones)
    if chance.odds(0.04):  # A screen.
        module = prints[0].box[2] / modules_across(prints[0].symbol)
        sheet.picture = through_moire(chance, sheet.picture, max(module, 2))
    if chance.odds(0.08):  # Cast metal, cloth or cardboard.
        grain = chance.clouds(width, height, chance.scale(1, 3), chance.choice((1, 1, 5)))
        strength = abs(tones[0] - tones[1]) * chance.uniform(0.05, 0.3)
        sheet.picture = cv2.addWeighted(sheet.picture, 1, grain, strength, 0, dtype=cv2.CV_8U)
    return sheet


def _damage(chance: Chance, picture: Gray, code: Code, tones: Tones) -> None:
    """Pen strokes, scratches and torn spots."""
    start, size = code.corners[0], code.corners[2] - code.corners[0]
    shade = chance.choice(tones)
    points = (start + size * chance.arrays.uniform(-0.05, 1.05, (chance.randint(2, 5), 2))).astype(np.int32)
    if chance.odds(0.6):
        cv2.polylines(picture, [points], False, shade, max(1, round(size.min() * chance.scale(0.01, 0.06))))
    else:
        cv2.circle(picture, points[0].tolist(), round(size.min() * chance.uniform(0.06, 0.2)), shade, -1)


def _strap(chance: Chance, picture: Gray, code: Code, tones: Tones) -> None:
    """A strap, a cable or tape, right across the label."""
    start, size = code.corners[0], code.corners[2] - code.corners[0]
    turn = chance.uniform(0, np.pi) if chance.odds(0.4) else chance.gauss(chance.choice((0, np.pi / 2)), 0.08)
    along = np.array((np.cos(turn), np.sin(turn)))
    centre, reach = start + size * chance.uniform(0.15, 0.85), along * max(picture.shape)
    thickness = abs(along[::-1]) @ size * chance.uniform(0.05, 0.2)
    ends = (np.rint(centre + way * reach).astype(int).tolist() for way in (-1, 1))
    cv2.line(picture, *ends, chance.choice((*tones, chance.uniform(0, 255))), max(1, round(thickness)))  # type: ignore[call-overload]


def _mirror_lamp(chance: Chance, picture: Gray, code: Code, tones: Tones) -> None:
    """Bars of bare metal, as on a can: faint, and lighter than the paper where they mirror a lamp."""
    (left, top), (right, bottom) = code.corners[::2].astype(int)
    bars = picture[top:bottom, left:right]
    contrast = 0.15 + 0.5 * np.tanh(2 * chance.clouds(bars.shape[1], len(bars), len(bars) * 0.6, 5))
    bars[:] = (tones[0] + (bars - np.float32(tones[0])) * contrast).clip(0, 255)
