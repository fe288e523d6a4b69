"""What `block-net` and `dct-net` share: 8×8 blocks in, a network's belief in each block out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.schema import between
from edge.settings import Settings
from edge.tflite import Model, dequantize, quantize, shipped

BLOCK = 8


@dataclass(frozen=True)
class Parameters:
    model: str = ""
    """The path of a model of your own."""
    threshold: float = between(0.01, 1, 0.35)
    min_score: float = between(0, 1, 0.25)


@dataclass(frozen=True)
class Features:
    """A network's input, as bytes and the number that each byte stands for."""

    name: str
    of: Callable[[Gray], Gray]
    """From a frame to rows × columns × 64."""
    levels: NDArray[Any]


def cut_blocks(frame: Gray, margin: int = 0) -> Gray:
    """Rows × columns × 64 pixels, with `margin` more blocks on every side that repeat the border."""
    below, right = (-side % BLOCK + margin * BLOCK for side in frame.shape)
    whole = cv2.copyMakeBorder(frame, margin * BLOCK, below, margin * BLOCK, right, cv2.BORDER_REPLICATE)
    # A block's row moves as one 64-bit number.
    rows = whole.view(np.uint64).reshape(len(whole) // BLOCK, BLOCK, -1)
    return np.ascontiguousarray(rows.transpose(0, 2, 1)).view(np.uint8)


def load_model(task: str, path: str, threads: int) -> Model:
    model = Model(Path(path).expanduser() if path else shipped(task), threads)
    if model.description.get("task") != task:
        raise EdgeError(f"{path} is not a model for {task}")
    return model


def block_localizer(features: Features, settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    model = load_model(features.name, chosen.model, settings.threads)
    to_input = quantize(features.levels, model.input)
    logits = dequantize(np.arange(256, dtype=np.uint8).view(np.int8), model.outputs[0])
    to_heat = np.rint(255 / (1 + np.exp(-logits))).astype(np.uint8)

    def maps(frame: Gray) -> list[HeatMap]:
        blocks = features.of(frame)
        tensor = cv2.LUT(blocks.reshape(len(blocks), -1), to_input).reshape(1, *blocks.shape)
        beliefs = to_heat[model.run_raw(tensor)[0][0, :, :, 0].view(np.uint8)]
        heat = cv2.blur(beliefs, (3, 3))
        return [HeatMap(heat, None, BLOCK, round(255 * chosen.threshold), min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
