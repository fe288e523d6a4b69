"""What a label file says about a picture."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.formats import FORMATS, Kind, parse_formats
from edge.frames import Gray
from edge.geometry import Point
from edge.pictures import load_picture

_MATRIX_WITHOUT_FORMAT = {"2d", "matrix", "dotcode", "hanxin"}


def kind_of(symbology: str) -> Kind:
    """Any name that is not a two-dimensional symbology is a linear one, as BarBeR's postal codes are."""
    if re.sub(r"[^a-z0-9]", "", symbology.lower()) in _MATRIX_WITHOUT_FORMAT:
        return "matrix"
    try:
        return FORMATS[parse_formats([symbology])[0]].kind
    except EdgeError:
        return "linear"


@dataclass(frozen=True, slots=True)
class Code:
    """One labelled code. What the label leaves unknown is None."""

    symbology: str
    kind: Kind
    value: str | None = None
    polygon: tuple[Point, ...] | None = None
    pixels_per_module: float | None = None

    @property
    def counts(self) -> bool:
        """Whether a read of it can be checked."""
        return self.value is not None or self.kind == "matrix"

    def contains(self, point: Point) -> bool:
        if self.polygon is None:
            return False
        return cv2.pointPolygonTest(np.array(self.polygon, np.float32), point, False) >= 0

    def scaled(self, x_scale: float, y_scale: float) -> "Code":
        return replace(
            self,
            polygon=self.polygon and tuple((x * x_scale, y * y_scale) for x, y in self.polygon),
            pixels_per_module=self.pixels_per_module and self.pixels_per_module * (x_scale + y_scale) / 2,
        )


@dataclass(frozen=True, slots=True)
class Picture:
    """A picture on disk with its labels, which are in the file's own pixels."""

    path: Path
    name: str
    """As the label file spells it."""
    id: int
    """Its `image_id` in COCO files."""
    codes: tuple[Code, ...]
    all_listed: bool = False
    longest_side: int | None = None

    def load(self) -> "Loaded":
        original = load_picture(self.path)
        frame, ratio = original, (self.longest_side or math.inf) / max(original.shape)
        if ratio < 1:
            # OpenCV's own filter, to the last gray level, so that others can repeat a figure.
            size = [max(1, round(side * ratio)) for side in original.shape[::-1]]
            frame = cv2.resize(original, size, interpolation=cv2.INTER_AREA)
        scale = frame.shape[1] / original.shape[1], frame.shape[0] / original.shape[0]
        return Loaded(frame, tuple(code.scaled(*scale) for code in self.codes), scale)


@dataclass(frozen=True, slots=True)
class Loaded:
    """A picture at the size it is measured at, with its labels scaled to match."""

    frame: Gray
    codes: tuple[Code, ...]
    scale: tuple[float, float]
