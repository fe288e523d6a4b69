"""Tuinstra's hit-or-miss transform on strong gradients: section 2.4.2 of Bodnár's thesis.

The structuring element is not published. Here it hits a line of edges that all rise, or all fall, in any of
eight directions, and must miss such an edge three pixels beside its middle. The threshold is Otsu's.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, line_kernel, share_of_cells
from edge.schema import between
from edge.settings import Settings

_DIRECTIONS = np.arange(2, 10).reshape(2, 4) * 22.5  # Of the lines that gradients in x and in y show.
_BESIDE = 3
_LEAST_GRADIENT = 6  # Otsu would split a blank frame's noise.


@dataclass(frozen=True)
class Parameters:
    line: int = between(8, 255, 10)
    dilation: int = between(1, 255, 10)
    erosion: int = between(1, 255, 20)
    solidity: float = between(0, 1, 0.6)
    """The least share of its convex hull that a blob fills."""
    min_score: float = between(0, 1, 0.5)


def _hit_or_miss(padded: Gray, line: Gray, degrees: float, out: Gray) -> Gray:
    """MORPH_HITMISS would allocate three frames a call, which takes longer than its work."""
    x, y = (_BESIDE + round(_BESIDE * part(np.radians(degrees + 90))) for part in (np.cos, np.sin))
    height, width = out.shape
    cv2.erode(padded[_BESIDE:-_BESIDE, _BESIDE:-_BESIDE], line, out)
    return cv2.subtract(out, padded[y : y + height, x : x + width], out)


def _solid_blobs(heat: Gray, solidity: float) -> Gray:
    outlines, _ = cv2.findContours(heat, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    solid = [
        one for one in outlines if cv2.contourArea(one) >= solidity * cv2.contourArea(cv2.convexHull(one))
    ]
    return cv2.drawContours(np.zeros_like(heat), solid, -1, (255,), cv2.FILLED)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    lines = {degrees: line_kernel(chosen.line, degrees, 2) for degrees in _DIRECTIONS.ravel().tolist()}
    dilation, erosion = (np.ones((side, side), np.uint8) for side in (chosen.dilation, chosen.erosion))
    regrowth = np.ones((max(chosen.erosion - chosen.dilation, 1),) * 2, np.uint8)

    def maps(frame: Gray) -> list[HeatMap]:
        padded = cv2.copyMakeBorder(frame, _BESIDE, _BESIDE, _BESIDE, _BESIDE, cv2.BORDER_REPLICATE)
        # Bytes about 128, an eighth of Sobel's sum: gray levels a pixel.
        slopes = [cv2.convertScaleAbs(part, None, 1 / 8, 128) for part in cv2.spatialGradient(padded)]
        strength = np.maximum(*(cv2.convertScaleAbs(slope[::5], beta=-128) for slope in slopes))
        least = min(max(cv2.threshold(strength, 0, 255, cv2.THRESH_OTSU)[0], _LEAST_GRADIENT), 126)
        hits, scratch = np.zeros((2, *frame.shape), np.uint8)
        for slope, directions in zip(slopes, _DIRECTIONS, strict=True):
            for level, side in ((128 + least, cv2.THRESH_BINARY), (128 - least, cv2.THRESH_BINARY_INV)):
                _, strong = cv2.threshold(slope, level, 255, side)
                for degrees in directions:
                    hits |= _hit_or_miss(strong, lines[degrees], degrees, scratch)
        # The erosion takes more than the dilation gave, so what survives it grows back to its true size.
        blobs = cv2.dilate(cv2.erode(cv2.dilate(hits, dilation), erosion), regrowth)
        heat = _solid_blobs(
            cv2.threshold(share_of_cells(blobs), 127, 255, cv2.THRESH_BINARY)[1], chosen.solidity
        )
        return [HeatMap(heat, "linear", CELL, min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
