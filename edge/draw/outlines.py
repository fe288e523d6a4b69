"""Pictures with their reads and regions outlined."""

from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.results import Scan

_READ, _LOCATED = (60, 200, 0), (0, 160, 255)


def draw_outlines(picture: Gray, scan: Scan) -> NDArray[Any]:
    """A BGR copy, with regions in orange, and reads in green with their text."""
    canvas = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
    weight = max(1, round(max(picture.shape) / 640))
    for region in scan.regions:
        cv2.polylines(canvas, [np.rint(region.corners).astype(np.int32)], True, _LOCATED, weight, cv2.LINE_AA)
    for read in scan.reads:
        outline = np.rint(read.corners).astype(np.int32)
        cv2.polylines(canvas, [outline], True, _READ, 2 * weight, cv2.LINE_AA)
        caption, font = f"{read.format}:{ascii(read.text[:40])[1:-1]}", cv2.FONT_HERSHEY_SIMPLEX
        (width, height), descent = cv2.getTextSize(caption, font, 0.45 * weight, weight)
        left, top = outline.min(0).tolist()
        left, base = max(0, min(left, picture.shape[1] - width)), max(height, top - descent - 2 * weight)
        cv2.rectangle(canvas, (left, base - height), (left + width, base + descent), _READ, cv2.FILLED)
        cv2.putText(canvas, caption, (left, base), font, 0.45 * weight, (0, 0, 0), weight, cv2.LINE_AA)
    return canvas


class OutlineFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._last_number: dict[str, int] = {}

    def add(self, name: str, picture: Gray, scan: Scan) -> None:
        """Write NAME.png, or NAME-2.png and so on: the file in the way may be the original.

        The pictures in the scan's trace go into the folder NAME-stages.
        """
        for number in count(self._last_number.get(name, 0) + 1):
            path = self._folder / (f"{name}.png" if number == 1 else f"{name}-{number}.png")
            if not path.exists():
                break
        self._last_number[name] = number
        _write_png(path, draw_outlines(picture, scan))
        for number, region in enumerate(scan.trace, 1):
            seen = ((run.name.replace("/", "-"), each) for run in region.rungs for each in run.pictures)
            for order, (rung, each) in enumerate(seen, 1):
                stages = path.with_name(f"{path.stem}-stages")
                stages.mkdir(exist_ok=True)
                _write_png(stages / f"region-{number}-{order:02}-{rung}.png", each)


def _write_png(path: Path, picture: NDArray[Any]) -> None:
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())  # imwrite fails on names that are not UTF-8.
