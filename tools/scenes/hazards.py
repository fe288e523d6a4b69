"""What befalls a linear code between the printer and the camera, and tempts a wrong or a doubled read."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from tools.scenes.chance import Chance


@dataclass(frozen=True)
class Sticker:
    """A flat label with upright bars, and what lies around it. Hazards change its pixels in place."""

    pixels: Gray
    box: tuple[int, int, int, int]
    """Left, top, width and height of the bars."""
    module: float
    """In pixels."""
    ink: int
    paper: int

    def column(self, chance: Chance) -> float:
        """Somewhere across the bars."""
        return self.box[0] + self.box[2] * chance.random()

    def row(self, chance: Chance) -> float:
        """Somewhere in the middle of their height."""
        return self.box[1] + self.box[3] * chance.uniform(0.25, 0.75)

    @property
    def rows(self) -> slice:
        return slice(self.box[1], self.box[1] + self.box[3])


def _band(sticker: Sticker, through: tuple[float, float], degrees: float, width: float, tone: float) -> None:
    """A straight band of one tone, at an angle from the bars' direction."""
    corners = cv2.boxPoints((through, (width, 2 * sum(sticker.pixels.shape)), degrees))
    cv2.fillConvexPoly(sticker.pixels, (corners * 16).astype(np.int32), (min(tone, 255),), cv2.LINE_AA, 4)


def _tone_of_a_cover(chance: Chance, sticker: Sticker) -> float:
    return chance.choice((chance.uniform(15, 200), sticker.paper + chance.uniform(-30, 30), 255))


def _lighten(sticker: Sticker, amount: np.ndarray, chance: Chance) -> None:
    """Glare either adds its light or, as a mirrored lamp does, takes the label's place."""
    if chance.odds(0.5):
        cv2.add(sticker.pixels, cv2.convertScaleAbs(amount, alpha=255), sticker.pixels)
    else:
        sticker.pixels[:] += ((255 - sticker.pixels) * amount.clip(0, 1)).astype(np.uint8)


def _bell(count: int, middle: float, deviation: float) -> np.ndarray:
    return np.exp(-0.5 * ((np.arange(count, dtype=np.float32) - middle) / deviation) ** 2)


def finger(chance: Chance, sticker: Sticker) -> None:
    _, top, _, height = sticker.box
    width = sticker.module * chance.uniform(8, 45)
    centre = sticker.column(chance), chance.choice((top - height / 2, top + 1.5 * height))
    size = width, height * chance.uniform(2.2, 5)
    cv2.ellipse(
        sticker.pixels, (centre, size, chance.gauss(0, 12)), (chance.uniform(70, 200),), -1, cv2.LINE_AA
    )


def white_strap(chance: Chance, sticker: Sticker) -> None:
    """Along the bars, in about the paper's tone."""
    through = sticker.column(chance), sticker.row(chance)
    tone = sticker.paper + chance.choice((0, chance.uniform(-15, 30)))
    _band(sticker, through, chance.gauss(0, 6), sticker.module * chance.uniform(4, 25), tone)


def cross_strap(chance: Chance, sticker: Sticker) -> None:
    """Across the bars, which it cuts into an upper and a lower part."""
    through = sticker.column(chance), sticker.row(chance)
    width = sticker.box[3] * chance.uniform(0.08, 0.4)
    _band(sticker, through, 90 + chance.gauss(0, 3), width, _tone_of_a_cover(chance, sticker))


def cover(chance: Chance, sticker: Sticker) -> None:
    """Another thing hides one end. Half the time it begins just past the middle, where an EAN has a guard."""
    left, _, width, _ = sticker.box
    edge = (
        left + width / 2 + sticker.module * chance.uniform(2, 5)
        if chance.odds(0.5)
        else sticker.column(chance)
    )
    hidden = slice(round(edge), None) if chance.odds(0.7) else slice(0, round(edge))
    sticker.pixels[:, hidden] = min(_tone_of_a_cover(chance, sticker), 255)


def glare(chance: Chance, sticker: Sticker) -> None:
    rows, columns = sticker.pixels.shape
    across = _bell(columns, sticker.column(chance), sticker.module * chance.uniform(4, 16))
    along = _bell(rows, sticker.row(chance), sticker.box[3] * chance.scale(0.3, 4))
    _lighten(sticker, along[:, None] * across * np.float32(chance.uniform(0.7, 2)), chance)


def streak(chance: Chance, sticker: Sticker) -> None:
    """A narrow line of glare along the bars, as on a can or on film."""
    rows, columns = sticker.pixels.shape
    across = _bell(columns, sticker.column(chance), sticker.module * chance.uniform(0.5, 3.5))
    _lighten(sticker, np.tile(across * np.float32(chance.uniform(0.9, 3)), (rows, 1)), chance)


def show_through(chance: Chance, sticker: Sticker) -> None:
    """An older label's bars lie under these, which may have faded in one place."""
    left, _, width, _ = sticker.box
    face = sticker.pixels[sticker.rows, left : left + width]
    ink = (sticker.paper - face.astype(np.float32)) / (sticker.paper - sticker.ink)
    # The same characters in other places are another label of the same printer.
    older = np.roll(ink, round(sticker.module * chance.randint(5, 60)), 1) * chance.uniform(0.15, 0.6)
    kept = 1 - chance.choice((0, 1, 1.5)) * _bell(
        width, width * chance.random(), sticker.module * chance.uniform(3, 14)
    )
    both = 1 - (1 - ink * kept.clip(0, 1)) * (1 - older)
    face[:] = (sticker.paper - both * (sticker.paper - sticker.ink)).clip(0, 255)


def crease(chance: Chance, sticker: Sticker) -> None:
    """A fold along the bars hides some of them, and may leave a line of shade or light."""
    rows, columns = sticker.pixels.shape
    place, hidden = sticker.column(chance), sticker.module * chance.scale(0.7, 20)
    slant = chance.choice((0, chance.gauss(0, 0.15)))
    x, y = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
    beyond = x - place - np.float32(slant) * (y - rows / 2)
    source = x + np.float32(hidden) * (beyond > 0)
    folded = cv2.remap(
        sticker.pixels, source, np.tile(y, columns), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    shade = chance.choice((0, chance.uniform(-0.2, 0.5))) * (1 - abs(beyond) / (2 * sticker.module)).clip(0)
    sticker.pixels[:] = (folded * (1 - shade)).clip(0, 255)


def _print_dots(chance: Chance, sticker: Sticker, tone: int) -> None:
    """A thermal head's dot is a quarter to a whole of a module wide, and neighbours often fail together."""
    dot = sticker.module / chance.choice((1, 2, 2, 3, 4))
    for _ in range(chance.randint(1, 4)):
        start = sticker.box[0] + dot * round((sticker.column(chance) - sticker.box[0]) / dot)
        end = start + dot * chance.choice((1, 1, 2, 3))
        sticker.pixels[sticker.rows, round(start) : max(round(end), round(start) + 1)] = tone


def dead_dots(chance: Chance, sticker: Sticker) -> None:
    _print_dots(chance, sticker, sticker.paper)


def stuck_dots(chance: Chance, sticker: Sticker) -> None:
    _print_dots(chance, sticker, sticker.ink)


def pen_strokes(chance: Chance, sticker: Sticker) -> None:
    for _ in range(chance.randint(1, 3)):
        degrees = chance.choice((chance.gauss(0, 5), chance.uniform(0, 180)))
        through = sticker.column(chance), sticker.row(chance)
        _band(sticker, through, degrees, sticker.module * chance.scale(0.5, 3), chance.uniform(10, 110))


def wrinkles(chance: Chance, sticker: Sticker) -> None:
    """A soft bag bends the bars."""
    rows, columns = sticker.pixels.shape
    x, y = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
    along = np.sin(
        y * np.float32(chance.uniform(2, 7) / sticker.box[3]) + np.float32(chance.uniform(0, math.tau))
    )
    across = np.sin(
        x * np.float32(chance.uniform(0, 7) / sticker.box[2]) + np.float32(chance.uniform(0, math.tau))
    )
    source = x + along * across * np.float32(sticker.module * chance.uniform(0.5, 3))
    sticker.pixels[:] = cv2.remap(
        sticker.pixels, source, np.tile(y, columns), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


HAZARDS: dict[str, Callable[[Chance, Sticker], None]] = {
    hazard.__name__.replace("_", " "): hazard
    for hazard in (
        finger,
        white_strap,
        cross_strap,
        cover,
        glare,
        streak,
        show_through,
        crease,
        dead_dots,
        stuck_dots,
        pen_strokes,
        wrinkles,
    )
}


def strike_mask(chance: Chance, mask: Gray, box: tuple[int, int, int, int], module: float) -> None:
    """One hazard on a mask of ink, for training. None of these moves the code's ends."""
    sticker = Sticker(~mask, box, module, 0, 255)
    chance.choice([hazard for hazard in HAZARDS.values() if hazard not in (cover, crease)])(chance, sticker)
    mask[:] = ~sticker.pixels
