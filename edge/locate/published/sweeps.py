"""Parallel scan lines, and the stretches of them that cross many bars."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray


class Sweep:
    """Lines at one angle that cover a frame, `step` pixels apart."""

    def __init__(self, shape: tuple[int, ...], degrees: float, step: int) -> None:
        height, width = shape
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        length, breadth = abs(cos) * width + abs(sin) * height, abs(sin) * width + abs(cos) * height
        self._size = int(length) + 3, int(breadth / step) + 1
        axes = np.array([(cos, -sin * step), (sin, cos * step)])
        origin = (np.array([width, height]) - 1) / 2 - axes @ (np.array(self._size) - 1) / 2
        self._to_frame = np.column_stack([axes, origin])

    def sample(self, plane: Gray, cell: int = 1) -> Gray:
        """A row for each line, from a frame or from a map of it. Outside is 0."""
        matrix = (self._to_frame + np.array([0, 0, (1 - cell) / 2])) / cell
        return cv2.warpAffine(plane, matrix, self._size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    def busy_stretches(
        self, slopes: NDArray[Any], contrast: int, max_gap: int, min_edges: int
    ) -> NDArray[Any]:
        """Segments (count × 2 × 2) with enough edges, rising and falling in turn, close to each other."""
        places = np.flatnonzero(abs(slopes) >= contrast)
        rising = slopes.ravel()[places] > 0
        line, along = np.divmod(places[np.diff(rising, prepend=~rising[:1])], slopes.shape[1])
        starts = np.flatnonzero((np.diff(along, prepend=0) > max_gap) | (np.diff(line, prepend=-1) > 0))
        ends = np.append(starts[1:], len(line))[: len(starts)] - 1
        pairs = np.column_stack([starts, ends])[ends - starts >= min_edges - 1]
        return np.stack([along[pairs], line[pairs], np.ones_like(pairs)], -1) @ self._to_frame.T + 0.5


def slopes_of(profiles: Gray) -> NDArray[Any]:
    """The change over two pixels along each row."""
    return cv2.Sobel(profiles, cv2.CV_16S, 1, 0, ksize=1)


def side_by_side(segments: NDArray[Any], reach: float) -> NDArray[Any]:
    """The segments, in the order of their lines, that start or end within `reach` of where another does."""
    supported = np.zeros(len(segments), bool)
    for offset in range(1, min(len(segments), 12)):  # A line seldom holds more codes than this.
        near = (np.square(segments[offset:] - segments[:-offset]).sum(2) <= reach**2).any(1)
        supported[offset:] |= near
        supported[:-offset] |= near
    return segments[supported]
