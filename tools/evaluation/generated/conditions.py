"""One drawn code, photographed under chosen conditions."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.label import draw_label
from edge.frames import Gray
from edge.symbols import Symbol, make_symbol
from tools.evaluation.readers import Contender
from tools.evaluation.scoring import Found, comparable

GS1_128 = "GS1-128"


@dataclass(frozen=True)
class Conditions:
    module: float = 3.0
    """Pixels a module."""
    blur: float = 0.0
    """Gaussian σ in pixels."""
    defocus: float = 0.0
    """Radius of the disk in pixels."""
    motion: float = 0.0
    """Pixels moved during the exposure, across the bars, where it does most harm."""
    noise: float = 0.0
    """Gaussian σ in gray levels."""
    contrast: float = 195.0
    """Gray levels from ink to paper, about mid-gray."""
    tilt: float = 0.0
    """Degrees about the bars' direction, which narrows them."""
    rotation: float = 0.0


def draw_symbol(rng: Generator, format: str) -> Symbol:
    """A random symbol. A GS1-128 is the 18-digit serial code of a pallet or parcel."""
    if format != GS1_128:
        return random_symbol(rng, format)
    digits = rng.integers(10, size=17)
    check = -int(digits @ ([3, 1] * 9)[:17]) % 10
    return make_symbol("CODE-128", f"(00){''.join(map(str, digits))}{check}", gs1=True)


def photograph(
    rng: Generator, symbol: Symbol, seen: Conditions, least_size: tuple[int, int] = (0, 0)
) -> Gray:
    """The symbol on paper that fills a frame of at least this width and height, at a random place."""
    ink, paper = round(127.6 - seen.contrast / 2), round(127.6 + seen.contrast / 2)
    degrees = seen.rotation + rng.uniform(-1, 1)  # Else upright modules fall on the pixel grid by luck.
    picture, _ = draw_label(symbol, seen.module, degrees, seen.tilt, ink=ink, paper=paper)
    if seen.blur:
        picture = optics.soften(picture, seen.blur)
    if seen.defocus:
        picture = optics.defocus(picture, seen.defocus)
    if seen.motion:
        picture = optics.smear(picture, seen.motion, degrees)
    spare = np.maximum(np.subtract(least_size[::-1], picture.shape), 0)
    before = rng.integers(spare + 1)
    picture = np.pad(picture, np.column_stack([before, spare - before]), constant_values=paper)
    return optics.add_noise(rng, picture, seen.noise) if seen.noise else picture


def wrong_reads(reads: list[Found], symbol: Symbol, contender: Contender) -> list[Found]:
    """The reads that are not the symbol's value."""
    if contender.library == "edge":
        return [read for read in reads if read.text != symbol.text]
    wrong = [read for read in reads if comparable(read.text) != comparable(symbol.text)]
    if wrong:  # A peer may spell a value in its own way, such as UPC-E in 13 digits.
        spellings = {read.text for read in contender.scan(draw_label(symbol, 4)[0])[0]}
        wrong = [read for read in wrong if read.text not in spellings]
    return wrong
