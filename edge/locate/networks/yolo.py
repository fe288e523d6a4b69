"""Detectors with the layout of an Ultralytics TFLite export: `yolo-nano`, or the user's own.

The input is a letterboxed picture from 0 to 1. The output is 1 × (4 + classes) × anchors: a box's centre,
width and height as shares of the input, and then a score for each class.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.formats import Kind
from edge.frames import Gray, shrink
from edge.geometry import Corners, as_corners
from edge.locate import MAX_REGIONS
from edge.locate.maps import HeatMap, regions_from_maps
from edge.locate.parameters import parse_parameters
from edge.results import Located, Region
from edge.schema import between
from edge.settings import Settings
from edge.tflite import Model

PADDING = 114
_USUAL_ASPECT = 0.45  # of a linear code


@dataclass(frozen=True)
class Parameters:
    min_score: float = between(0.01, 1, 0.66)
    overlap: float = between(0, 1, 0.3)
    """Of two boxes that share more than this of the smaller, only the better is kept."""


@dataclass(frozen=True)
class Yolo:
    run: Callable[[NDArray[Any]], list[NDArray[Any]]]
    input_shape: Sequence[int]
    """Height, width and channels."""
    kinds: Sequence[Kind] | None
    """Of each class. Without them, the gradients in each box decide."""
    parameters: Parameters

    def __call__(self, frame: Gray) -> Located:
        canvas, start, zoom = self._letterbox(frame)
        output = self.run(canvas)[0][0]
        output = output[:, output[4:].max(0) >= self.parameters.min_score]
        scores, classes = output[4:].max(0), output[4:].argmax(0)
        centres, sizes = (output[rows].T * self.input_shape[1::-1] for rows in (slice(2), slice(2, 4)))
        least, most = (
            ((centres + side * sizes - start) / zoom).clip(0, frame.shape[::-1]) for side in (-0.5, 0.5)
        )
        regions = []
        for index, box in islice(
            _distinct(np.hstack([least, most]), scores, self.parameters.overlap), MAX_REGIONS
        ):
            kind = self.kinds[classes[index]] if self.kinds else None
            regions.append(Region(*_oriented(frame, box, kind), min(float(scores[index]), 1.0)))
        return Located(regions, [])

    def _letterbox(self, frame: Gray) -> tuple[NDArray[Any], tuple[int, int], NDArray[Any]]:
        height, width, channels = self.input_shape
        zoom = min(height / frame.shape[0], width / frame.shape[1])
        down, across = (max(1, round(side * zoom)) for side in frame.shape)
        top, left = (height - down) // 2, (width - across) // 2
        canvas = np.full((1, height, width, channels), PADDING / 255, np.float32)
        seen = cv2.resize(shrink(frame, max(down, across)), (across, down))
        canvas[0, top : top + down, left : left + across] = seen[..., None] * np.float32(1 / 255)
        return canvas, (left, top), np.divide((across, down), frame.shape[::-1])


def _distinct(
    boxes: NDArray[Any], scores: NDArray[Any], overlap: float
) -> Iterator[tuple[int, NDArray[Any]]]:
    """The best box of each code, with the mean of those like it. Boxes are left, top, right and bottom.

    Codes never lie in one another, so unlike with IoU, a box within another is dropped too.
    """
    sizes = boxes[:, 2:] - boxes[:, :2]
    areas, rest = sizes.prod(1), np.argsort(-scores, kind="stable")
    rest = rest[sizes[rest].min(1) >= 3]
    while len(rest):
        best = rest[0]
        sides = np.minimum(boxes[best, 2:], boxes[rest, 2:]) - np.maximum(boxes[best, :2], boxes[rest, :2])
        shared = sides.clip(0).prod(1)
        alike = rest[shared > 0.4 * (areas[best] + areas[rest] - shared)]
        yield best, np.average(boxes[alike], 0, scores[alike] ** 2)
        rest = rest[1:][(shared <= overlap * np.minimum(areas[best], areas[rest]))[1:]]


def _oriented(frame: Gray, box: NDArray[Any], kind: Kind | None) -> tuple[Corners, Kind]:
    """A matrix code keeps its upright box. A linear one becomes the turned rectangle inside it."""
    left, top = box[:2]
    width, height = box[2:] - box[:2]
    angle = 0.0
    if kind != "matrix":
        crop = frame[int(top) : int(top + height), int(left) : int(left + width)]
        whole = HeatMap(np.full((16, 16), 255, np.uint8), kind, 1, min_area=0)
        for region in regions_from_maps(crop, [whole], (16, 16))[:1]:
            (x0, y0), (x1, y1), _, _ = region.corners
            kind = region.kind
            angle = math.atan2(y1 - y0, x1 - x0) if kind == "linear" else 0.0
    cos, sin = math.cos(angle), math.sin(angle)
    # Near 45° the box says little of the code's proportions, so the usual ones weigh in.
    doubt = 0.2 * (2 * cos * sin) ** 2
    equations = [(abs(cos), abs(sin)), (abs(sin), abs(cos)), (doubt * _USUAL_ASPECT, -doubt)]
    sides = np.linalg.lstsq(equations, (width, height, 0), rcond=None)[0]
    if sides.min() < 0.15 * min(width, height):  # No rectangle at that angle fits, so the box stands.
        cos, sin, sides = (
            (1, 0, np.array((width, height))) if abs(cos) > abs(sin) else (0, 1, np.array((height, width)))
        )
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * sides / 2 @ np.array([(cos, sin), (-sin, cos)])
    return as_corners(corners + (box[:2] + box[2:]) / 2), kind or "matrix"


def load(model: Model, path: Path, settings: Settings) -> Yolo:
    shape = model.input["shape"].tolist()
    outputs = [output["shape"].tolist() for output in model.outputs]
    channels_first = len(shape) == 4 and shape[1] in (1, 3) and shape[3] > 3
    order = (0, 2, 3, 1) if channels_first else range(len(shape))
    shape = [shape[axis] for axis in order]
    takes_a_picture = len(shape) == 4 and shape[0] == 1 and shape[3] in (1, 3)
    if not (
        takes_a_picture and len(outputs) == 1 and len(outputs[0]) == 3 and 4 < outputs[0][1] < outputs[0][2]
    ):
        raise EdgeError(
            f"{path} is neither a localizer from tools/export.py nor a YOLO detector, which turns"
            f" a picture into [1, 4 + classes, anchors]; it turns {shape} into {outputs}"
        )
    side = max(shape[1:3])
    if settings.size not in (None, side):
        raise EdgeError(
            f"{settings.localizer} was exported for size {side} and cannot run at {settings.size}"
        )

    def run(canvas: NDArray[Any]) -> list[NDArray[Any]]:
        return model.run(np.ascontiguousarray(canvas.transpose(np.argsort(order))))

    return Yolo(run, shape[1:], model.description.get("kinds"), parse_parameters(Parameters, settings))
