"""A boosted cascade of multi-block LBP features, its file, and its search over scales.

OpenCV 5's wheels have no CascadeClassifier and no wheel has its trainer, so the loops are our own.
"""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.frames import Gray
from edge.native import core

WINDOW = 24
BLOCKS = (1, 2, 4, 6)
"""The sides of the blocks that a feature compares, three by three."""
STRIDE = 2
_VERSION = 1


def lbp_planes(level: Gray) -> Gray:
    """A plane of codes for each of BLOCKS."""
    means = (level if side == 1 else cv2.blur(level, (side, side)) for side in BLOCKS)
    return np.stack([core.lbp_codes(mean, side) for mean, side in zip(means, BLOCKS, strict=True)])


def pyramid(frame: Gray, first_scale: float, factor: float) -> Iterator[tuple[Gray, NDArray[Any]]]:
    """Ever smaller levels that still hold a window, each with the frame's pixels to one of its own."""
    size = np.array(frame.shape[::-1])
    level, scale = frame, first_scale
    while (size / scale).min() >= WINDOW:
        width, height = np.rint(size / scale).astype(int).tolist()
        level = cv2.resize(level, (width, height), interpolation=cv2.INTER_LINEAR)
        yield level, size / (width, height)
        scale *= factor


@dataclass(frozen=True)
class Cascade:
    places: NDArray[Any]
    """Of each feature: its plane, row and column in the window."""
    votes: NDArray[Any]
    """Of each feature, for each of its 256 codes."""
    thresholds: NDArray[Any]
    """After each feature, a window whose votes so far are below this is dropped."""

    def windows(self, planes: Gray) -> NDArray[Any]:
        """Left and top of each window that passes."""
        return core.run_cascade(planes, WINDOW, STRIDE, self.places, self.votes, self.thresholds)

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path, version=_VERSION, places=self.places, votes=self.votes, thresholds=self.thresholds
        )

    @staticmethod
    def load(path: Path) -> "Cascade":
        try:
            with np.load(path) as file:
                if file["version"] > _VERSION:
                    raise ValueError("a later version of edge wrote it")
                cascade = Cascade(file["places"], file["votes"], file["thresholds"])
            # The kernel checks the arrays.
            cascade.windows(np.zeros((len(BLOCKS), WINDOW, WINDOW), np.uint8))
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            cause = str(error).partition("\n")[0]
            raise EdgeError(f"{path} is not a cascade that can be run: {cause}") from error
        return cascade
