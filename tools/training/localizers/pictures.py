"""What the localizers train on: pictures with outlined codes, and a pool that reuses them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.formats import Kind
from edge.frames import Gray
from tools.scenes.imprint import is_single_row
from tools.scenes.scene import Scene

Example = Sequence[NDArray[Any]]
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


@dataclass(frozen=True)
class Outline:
    corners: NDArray[Any]
    """4 × 2 and clockwise. On a barred code, the first side runs across the bars."""
    kind: Kind
    barred: bool
    """Linear, or stacked like PDF417."""
    has_rows: bool = False
    """A linear code of several rows, such as stacked DataBar."""

    def moved(self, matrix: NDArray[Any]) -> "Outline":
        return replace(self, corners=self.corners @ matrix[:, :2].T + matrix[:, 2])

    def visible_part(self, width: int, height: int) -> tuple[NDArray[Any], float]:
        """The corners drawn in along the code's own axes to what the picture shows, and the share shown."""
        corners = self.corners.astype(np.float32)
        if corners.min() >= 0 and (corners <= (width, height)).all():
            return corners, 1.0
        hull = cv2.convexHull(corners)
        area, shown = cv2.intersectConvexConvex(hull, _UNIT_SQUARE * np.array((width, height), np.float32))
        if area < 1:
            return corners, 0.0
        to_square = cv2.getPerspectiveTransform(corners, _UNIT_SQUARE)
        shown = cv2.perspectiveTransform(shown.reshape(1, -1, 2), to_square)[0].clip(0, 1)
        part = shown.min(0) + _UNIT_SQUARE * np.ptp(shown, axis=0)
        return cv2.perspectiveTransform(part[None], np.linalg.pinv(to_square))[0], area / cv2.contourArea(
            hull
        )


@dataclass(frozen=True)
class Outlined:
    picture: Gray
    outlines: list[Outline]

    @staticmethod
    def of(scene: Scene) -> "Outlined":
        symbols = ((code.corners, code.symbol) for code in scene.codes)
        outlines = [
            Outline(corners, "linear", True, not is_single_row(symbol))
            if symbol.kind == "linear"
            else Outline(corners, "matrix", "PDF417" in symbol.format)
            for corners, symbol in symbols
        ]
        return Outlined(scene.picture, outlines)


def pooled(
    make: Callable[[], Example], rng: np.random.Generator, batch: int, reuse: float, capacity: int
) -> Iterator[list[NDArray[Any]]]:
    """Batches that show each example about `reuse` times, as making one costs more than learning it."""
    pool = [make() for _ in range(batch)]
    owed = 0.0
    while True:
        # A young pool grows faster, or its few examples would be learnt by heart.
        owed += batch / min(reuse, 1 + reuse * 5 * len(pool) / capacity)
        for _ in range(int(owed)):
            if len(pool) < capacity:
                pool.append(make())
            else:
                pool[rng.integers(capacity)] = make()
        owed %= 1
        chosen = [pool[index] for index in rng.integers(len(pool), size=batch)]
        yield [np.stack(arrays) for arrays in zip(*chosen, strict=True)]
