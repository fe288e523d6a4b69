"""A user's labelled pictures as training material."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.draw import optics
from edge.errors import EdgeError
from edge.frames import Gray
from tools.evaluation.data.codes import Code, Picture
from tools.scenes.stock import fit
from tools.training.localizers.pictures import Outline, Outlined


def outlined(picture: Picture) -> Outlined:
    loaded = picture.load()
    return Outlined(loaded.frame, [_outline(loaded.frame, code) for code in loaded.codes])


def _outline(frame: Gray, code: Code) -> Outline:
    corners = cv2.convexHull(np.array(code.polygon, np.float32))[:, 0]  # Clockwise, since y points down.
    if len(corners) != 4:
        corners = cv2.boxPoints(cv2.minAreaRect(corners))
    barred = code.kind == "linear" or "417" in code.symbology
    if barred and not _first_side_crosses_bars(frame, corners):
        corners = np.roll(corners, 1, 0)
    return Outline(corners, code.kind, barred)


def _first_side_crosses_bars(frame: Gray, corners: NDArray[Any]) -> bool:
    """Labels begin at any corner, so the picture has to tell."""
    width, height = np.hypot(*np.diff(corners[:3], axis=0).T).clip(2).astype(int)
    upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    crop = cv2.warpPerspective(frame, cv2.getPerspectiveTransform(corners, upright), (width, height))
    down, across = (np.abs(np.diff(crop.astype(np.int16), axis=axis)).mean() for axis in (0, 1))
    return bool(across >= down)


class LabelledViews:
    """Random parts of the pictures: turned, resized, and with other brightness, contrast and noise."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self.pictures = pictures
        for picture in pictures:
            if any(code.polygon is None for code in picture.codes):
                raise EdgeError(f"{picture.name} has a code without a position, so it cannot be trained on")

    def view(self, rng: np.random.Generator, side: int, longest: int | None) -> Outlined:
        source = outlined(self.pictures[int(rng.integers(len(self.pictures)))])
        size = np.array(source.picture.shape[::-1])
        if longest:
            zoom = longest / size.max() * rng.uniform(0.75, 1.3)
        else:  # Seen in full, and at a quarter of the size.
            zoom = rng.choice((1, 1, 0.25)) * rng.uniform(0.7, 1.3)
        picture = fit(source.picture, *size * zoom)
        centre = rng.random(2) * size
        if source.outlines and rng.random() < 0.7:
            centre = source.outlines[rng.integers(len(source.outlines))].corners.mean(0)
        degrees = 90 * rng.integers(4) + rng.normal(0, 10)
        matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
        matrix[:, 2] = side * rng.uniform(0.3, 0.7, 2) - matrix[:, :2] @ (centre * zoom)
        view = cv2.warpAffine(picture, matrix, (side, side), borderValue=(rng.uniform(0, 255),))
        toned = view * np.float32(rng.uniform(0.6, 1.2)) + np.float32(rng.uniform(-15, 30))
        matrix[:, :2] *= np.array(picture.shape[::-1]) / size
        outlines = [outline.moved(matrix) for outline in source.outlines]
        return Outlined(optics.add_noise(rng, toned, rng.uniform(0, 4)), outlines)
