"""Codes that look linear but need several rows at once."""

import cv2
import numpy as np

from edge.decode import Decoder
from edge.ladder.linear.strip import Strip
from edge.native import core
from edge.results import Read

_FORMATS = ("DataBar", "DataBar-Exp", "PDF417", "MicroPDF417")
_MOST_FILM_EDGES = 32
_HEADROOM = 1.4


def read_stacked(code: Strip, decoder: Decoder, inverted: bool) -> list[Read]:
    if not has_layers(code):
        return []
    edges = max((code.edges(code.profile(rows, inverted)) for rows in code.bands(6)), key=len)
    if len(edges) < 4:
        return []
    strip = Strip(code.frame, code.pose._replace(height=_HEADROOM * code.pose.height), 48, code.width)
    pixels = cv2.bitwise_not(strip.pixels) if inverted else strip.pixels
    values = decoder.decode(pixels, _FORMATS, "global")
    if not values and len(edges) <= _MOST_FILM_EDGES:
        # zxing-cpp looks for film codes in a picture's lower half, clock track first.
        blank = np.full_like(pixels, 255)
        turned = (np.vstack((blank, each)) for each in (pixels, pixels[::-1]))
        values = [value for each in turned for value in decoder.decode(each, ("DX-Film-Edge",), "global")][:1]
    pitch = core.draw_bar_row(edges)[2] / code.samples_per_pixel
    reads = []
    for decoded in values:
        left, right = min(decoded.corners)[0], max(decoded.corners)[0]
        box = (left, 0), (right, 0), (right, code.height), (left, code.height)
        reads.append(decoded.as_read(code.in_frame(box), pitch, "stacked"))
    return reads


def has_layers(code: Strip) -> bool:
    """Whether the upper bars differ from the lower ones."""
    sixths = core.shrink(code.coarse, code.coarse.shape[1], 6, 1)
    return core.row_slopes(sixths[1::3, code.coarse_code])[2][0] < 0.75
