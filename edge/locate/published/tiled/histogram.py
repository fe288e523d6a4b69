"""Cell histograms: a tile of a matrix code is half black and half white.

Section 3.4 of Bodnár's thesis: the matching distance (equation 3.13) between a tile's histogram and a
U-shaped one, after the contrast stretching that it recommends. Sparse sampling reads one pixel in 16.
"""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.tiled import tiles
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    tile: int = between(3, 300, 24)
    """In pixels; at best a quarter of the code's side."""
    sampling: Literal["full", "sparse"] = "full"
    bins: int = between(2, 32, 8)
    blur: float = between(0, 1, 0.12)
    """The expected blur: C in equation 3.8."""
    noise: float = between(0, 1, 0.12)
    """The expected noise: σ in equation 3.8."""
    contrast: int = between(1, 255, 80)
    """The least range of gray levels that is stretched to the full."""
    threshold: float = between(0, 1, 0.86)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    step = 4 if given.sampling == "sparse" else 1
    cell = tiles.cell_side(round(given.tile / step))
    tones = (np.arange(32 * given.bins) + 0.5) / (32 * given.bins)
    peak = np.exp(-((tones / (given.noise + 0.01)) ** 2))
    ideal = (given.blur + (1 - given.blur) * (peak + peak[::-1])).reshape(given.bins, -1).sum(axis=1)
    ideal_shares = (255 * ideal.cumsum() / ideal.sum())[:-1].tolist()

    def maps(frame: Gray) -> list[HeatMap]:
        samples = tiles.stretch_contrast(
            np.ascontiguousarray(frame[::step, ::step]), 3 * cell, given.contrast
        )
        distances = []
        for index, share in enumerate(ideal_shares, 1):
            darker = cv2.threshold(samples, 256 * index / given.bins - 1, 255, cv2.THRESH_BINARY_INV)[1]
            distances.append(abs(tiles.tile_means(darker, cell) - share))
        similarity = 1 - np.sum(distances, axis=0) / (255 * given.bins)
        return [tiles.heat_map(similarity, "matrix", cell * step, given.threshold)]

    return MapLocalizer(maps, settings)
