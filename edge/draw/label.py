"""One symbol on plain paper, at any size and pose."""

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.symbols import Symbol


def draw_label(
    symbol: Symbol,
    pixels_per_module: float = 3.0,
    degrees: float = 0.0,
    tilt_degrees: float = 0.0,
    margin_modules: float = 14.0,
    ink: int = 30,
    paper: int = 225,
) -> tuple[Gray, Corners]:
    """The picture and the symbol's corners. Tilt is about the bars' direction, from five widths away."""
    rows, columns = symbol.modules.shape
    grid = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    turn, tilt = np.radians(degrees), np.radians(tilt_degrees)
    centred = grid - grid.mean(0)
    depth = 1 + centred[:, :1] * np.sin(tilt) / (5 * columns)
    rotation = np.array([(np.cos(turn), np.sin(turn)), (-np.sin(turn), np.cos(turn))])
    corners = (centred * (np.cos(tilt), 1) / depth) @ rotation * pixels_per_module
    margin = round(margin_modules * pixels_per_module)
    corners += margin - corners.min(0)
    width, height = np.ceil(corners.max(0) - 1e-3).astype(int) + margin

    fine = int(np.clip(np.ceil(10 / pixels_per_module), 1, 8))  # Each pixel averages the area it covers.
    to_picture = cv2.getPerspectiveTransform(grid - 0.5, (corners * fine - 0.5).astype(np.float32))
    tones = np.where(symbol.modules, paper, ink).astype(np.uint8)
    picture = cv2.warpPerspective(
        tones, to_picture, (width * fine, height * fine), flags=cv2.INTER_NEAREST, borderValue=(paper,)
    )
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA), as_corners(corners)
