"""The evidence about a linear code: its tones across the bars. Nothing here decides on a value."""

from typing import NamedTuple

import numpy as np

from edge.ladder.linear.strip import Array, Rows, Strip
from edge.native import core


class Profile(NamedTuple):
    strip: Strip
    """Gives the pose."""
    rows: Rows
    inverted: bool
    """Whether the bars are light in the frame."""
    tones: Array
    """Dark bars on light paper, one for each of the strip's columns."""
    weights: Array
    """1 where the tone is evidence, and 0 beyond the frame's border."""

    def edges(self) -> Array:
        return self.strip.edges(self.tones)


def measure(strip: Strip, rows: Rows, inverted: bool, follow: bool = False) -> Profile:
    """The mean of these rows. To `follow` the bars costs more, but undoes bends and leaves out straps."""
    first, end = strip.visible(rows)
    pixels = strip.pixels[rows[0] : rows[1]]
    tones = core.band_profile(pixels, inverted, first, end)
    if follow:
        followed = core.follow_bars(pixels)[first:end]
        tones[first:end] = 255 - followed if inverted else followed
    weights = np.zeros(strip.width, np.float32)
    weights[first:end] = 1
    return Profile(strip, rows, inverted, tones, weights)
