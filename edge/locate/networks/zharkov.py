"""Zharkov and Zagaynov (2019): a dilated segmenter. Section 5.1 of the BarBeR paper.

The network gives each 4×4 pixels a logit for being in a code and one for each kind.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.schema import between
from edge.settings import Settings
from edge.tflite import Model

CELL = 4
DEFAULT_SIZE = 640


@dataclass(frozen=True)
class Parameters:
    threshold: float = between(0.01, 1, 0.85)
    min_score: float = between(0, 1, 0.42)


def segmenter(
    run: Callable[[NDArray[Any]], list[NDArray[Any]]], parameters: Parameters, settings: Settings
) -> MapLocalizer:
    threshold = round(255 * parameters.threshold)

    def maps(frame: Gray) -> list[HeatMap]:
        height, width = frame.shape
        padded = cv2.copyMakeBorder(frame, 0, -height % CELL, 0, -width % CELL, cv2.BORDER_REPLICATE)
        logits = run(padded[None, :, :, None] * np.float32(1 / 255))[0][0]
        heat = np.rint(255 / (1 + np.exp(-logits[..., 0].clip(-20, 20)))).astype(np.uint8)
        # A blob is of the kind that its cells vote for together.
        _, blobs = cv2.connectedComponents((heat >= threshold).view(np.uint8), connectivity=4)
        linear = (np.bincount(blobs.ravel(), (logits[..., 1] - logits[..., 2]).ravel()) > 0)[blobs]
        heat_map = partial(
            HeatMap, cell=CELL, threshold=threshold, min_area=200, min_score=parameters.min_score
        )
        return [heat_map(heat * linear, "linear"), heat_map(heat * ~linear, "matrix")]

    return MapLocalizer(maps, settings, DEFAULT_SIZE)


def load(model: Model, path: Path, settings: Settings) -> MapLocalizer:
    return segmenter(model.run, parse_parameters(Parameters, settings), settings)
