"""MaxiCode, which the decoder reads only when it is upright and alone on blank paper."""

import math

import cv2
import numpy as np

from edge.formats import formats_with
from edge.geometry import Quad, transform
from edge.ladder.climb import Turns
from edge.ladder.matrix.decide import trusted_reads
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.view import View
from edge.results import Read

_FORMATS = formats_with(layout="hexagons")
_MODULES = 30  # Across, in every symbol.
_SIDE = 168  # Pixels; three a module, and the margins.
_MARGIN = 40  # Pixels. Hexagons hide which way the square is turned, so its corners may lie far outside.
_LEAST_LIKENESS = 0.4  # Correlation with the bullseye, which other codes' centres stay below.
_FAINT_LIKENESS = 0.33  # The same for a bullseye that is seen at a slant.
_BLOT = np.ones((11, 11), np.uint8)  # Nearly four modules; what is solid for so far lies beyond the label.
_BLOT_WITH_RIM = np.ones((13, 13), np.uint8)
_CLOSING = np.ones((7, 7), np.uint8)  # Bridges two blank modules.
_RINGS = [
    (128 + 127 * np.cos(2 * np.pi * (np.hypot(*np.mgrid[-8:9, -8:9]) / period - 0.11))).astype(np.uint8)
    for period in (3.3, 3.9, 4.6, 5.4)  # Pixels from ring to ring, which is 4 if the outline is right.
]


def _bullseye(view: View) -> list[float]:
    """Likeness to its two inner rings near the centre, dark and (negative) light; the likelier first."""
    margin = (37 - 2.5 * _MODULES) / 2
    centre = view.upright(37, 37, margin, margin).picture
    likenesses: list[float] = []
    for rings in _RINGS:
        likenesses += cv2.minMaxLoc(cv2.matchTemplate(centre, rings, cv2.TM_CCOEFF_NORMED))[:2]
    return sorted((max(likenesses), min(likenesses)), key=abs, reverse=True)


def may_be_hexagons(climb: MatrixState) -> bool:
    return not (climb.is_oblong or climb.lattices.symbol or climb.decoder.formats.isdisjoint(_FORMATS))


def hexagons(climb: MatrixState) -> Turns:
    """A localizer that has the turn wrong has the perspective wrong too, so a plain square comes first."""
    quad = climb.region.quad
    climb.spend(0.5)
    side = math.sqrt(quad.area)
    square = climb.region.outlined(Quad.from_axes(quad.centre, side, side * 1j))
    for view in square, climb.region:
        likenesses = _bullseye(view)
        for likeness in likenesses:
            if abs(likeness) >= _LEAST_LIKENESS:
                yield _read(climb, view, is_light=likeness < 0)
        if abs(likenesses[0]) < _FAINT_LIKENESS:
            return


def _read(climb: MatrixState, view: View, is_light: bool) -> list[Read]:
    view = view.cropped(0.5 * max(view.size))
    view = view.redrawn(cv2.bitwise_not) if is_light else view
    sample = view.upright(_SIDE, _SIDE, _MARGIN, _MARGIN)
    inside = sample.picture[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    level = cv2.threshold(inside, 0, 255, cv2.THRESH_OTSU)[0]
    ink = cv2.threshold(sample.picture, level, 255, cv2.THRESH_BINARY_INV)[1]
    ink = cv2.subtract(ink, cv2.dilate(cv2.erode(ink, _BLOT), _BLOT_WITH_RIM))
    closed = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _CLOSING)
    hulls = map(cv2.convexHull, cv2.findContours(closed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    # The smallest that will do, as the label's edge may surround it.
    hull = min(
        (each for each in hulls if cv2.contourArea(each) > inside.size / 2), key=cv2.contourArea, default=None
    )
    if hull is None or len(hull) < 4:
        return []
    hull = hull.astype(np.float32) + 0.5
    side = 8 * _MODULES
    to_view = cv2.getPerspectiveTransform(sample.quad.points, view.quad.points)
    for corners in (cv2.boxPoints(cv2.minAreaRect(hull)), cv2.approxPolyN(hull, 4).reshape(4, 2)):
        corners = corners if cv2.contourArea(corners, oriented=True) > 0 else corners[::-1]
        tight = view.outlined(Quad(transform(corners, to_view))).upright(side, side, 0, 0)
        page = cv2.threshold(tight.picture, level, 255, cv2.THRESH_BINARY)[1]
        page[0, 0] = page[-1, -1] = 0  # The decoder takes the extent of the ink for the symbol's.
        climb.show(page)
        for decoded in climb.decoder.decode(page, _FORMATS, "fixed", pure=True, any_way=True):
            return trusted_reads(climb, decoded, tight.in_frame(decoded.corners), _MODULES)
    return []
