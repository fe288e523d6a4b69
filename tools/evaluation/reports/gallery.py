"""Cut-outs of the misses and wrong reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import cv2
import numpy as np

from tools.evaluation.matching import upright_boxes
from tools.evaluation.reading import Failure, ReadScore

_SIDE = 260
_LABEL_BGR, _READ_BGR = (178, 114, 0), (0, 94, 213)


@dataclass(frozen=True)
class Exhibit:
    set: str
    failure: Failure
    jpeg: bytes


def exhibits(scores: Sequence[ReadScore], most: int) -> list[Exhibit]:
    """Wrong reads first, then misses taken from each picture and set in turn."""
    listed = [[(score.set, failure) for failure in _one_a_picture_first(score.failures)] for score in scores]
    mixed = [pair for pair in chain(*zip_longest(*listed)) if pair]
    mixed.sort(key=lambda pair: pair[1].fault != "wrong")
    return [Exhibit(name, failure, _cut_out(failure)) for name, failure in mixed[:most]]


def _one_a_picture_first(failures: Sequence[Failure]) -> list[Failure]:
    first = {failure.picture.id: index for index, failure in reversed(list(enumerate(failures)))}
    return [
        failure
        for index, failure in sorted(
            enumerate(failures), key=lambda pair: pair[0] != first[pair[1].picture.id]
        )
    ]


def _cut_out(failure: Failure) -> bytes:
    frame = failure.picture.load().frame
    outlines = {
        _LABEL_BGR: failure.code and failure.code.polygon,
        _READ_BGR: failure.read and failure.read.corners,
    }
    start, end = np.zeros(2, int), np.array(frame.shape[::-1])
    if outline := outlines[_LABEL_BGR] or outlines[_READ_BGR]:
        low, high = upright_boxes([outline]).reshape(2, 2)
        centre, reach = ((low + high) / 2).clip(0, end - 1), max(0.7 * (high - low).max(), 24)
        start, end = (centre - reach).clip(0).astype(int), (centre + reach).clip(0, end).astype(int)
    scale = _SIDE / (end - start).max()
    size = np.maximum(np.rint((end - start) * scale), 1).astype(int).tolist()
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_NEAREST  # Enlarged, its pixels stay countable.
    view = cv2.resize(frame[start[1] : end[1], start[0] : end[0]], size, interpolation=method)
    view = cv2.cvtColor(view, cv2.COLOR_GRAY2BGR)
    for colour, points in outlines.items():
        if points:
            drawn = np.rint((np.array(points) - start) * scale).astype(np.int32)
            cv2.polylines(view, [drawn], True, colour, 2, cv2.LINE_AA)
    return cv2.imencode(".jpg", view, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()
