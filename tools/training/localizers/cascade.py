"""The `cascade` localizer's two classifiers: whole matrix codes, and QR finder patterns."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.locate.published.trained.boosted import BLOCKS, WINDOW, Cascade, lbp_planes, pyramid
from edge.locate.published.trained.cascade import OBJECT_SIDE, Parameters
from tools.scenes.scene import Scene, SceneGenerator
from tools.scenes.sheet import Code
from tools.training.localizers.boosting import Windows, train_cascade
from tools.training.recipe import Procedure

_SIDE = 384
_SAMPLES = 12_000
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
Objects = Callable[[Code], list[NDArray[Any]]]
"""The corners of what a classifier should find in a code."""
_levels = partial(pyramid, first_scale=Parameters.first_scale, factor=Parameters.scale_factor)


def _whole(code: Code) -> list[NDArray[Any]]:
    rows, columns = code.symbol.modules.shape
    return [code.corners] if code.symbol.kind == "matrix" and 0.8 < rows / columns < 1.25 else []


def _finders(code: Code) -> list[NDArray[Any]]:
    if code.symbol.format != "QR-Code":
        return []
    side = 7 / len(code.symbol.modules)
    to_scene = cv2.getPerspectiveTransform(_SQUARE, code.corners.astype(np.float32))
    squares = [_SQUARE * side + start for start in _SQUARE[[0, 1, 3]] * (1 - side)]
    return list(cv2.perspectiveTransform(np.array(squares), to_scene))


def _places(scene: Scene, objects: Objects) -> NDArray[Any]:
    """Rows of x, y and side."""
    outlines = [corners.astype(np.float32) for code in scene.codes for corners in objects(code)]
    return np.array([(*one.mean(0), cv2.contourArea(one) ** 0.5) for one in outlines]).reshape(-1, 3)


def _positives(scenes: Sequence[Scene], objects: Objects, side: int, rng: np.random.Generator) -> Windows:
    """Cut from the same pyramid that the search uses, so that they have its errors of place and scale."""
    patches = []
    for scene in scenes:
        levels = list(_levels(scene.picture))
        for x, y, size in rng.permutation(_places(scene, objects))[:6]:
            level, scale = min(levels, key=lambda each: abs(np.log(size / each[1][0] / side)))
            left, top = np.rint((x, y) / scale - WINDOW / 2 + rng.uniform(-0.7, 0.7, 2)).astype(int)
            patch = level[max(top, 0) : top + WINDOW, max(left, 0) : left + WINDOW]
            if patch.shape == (WINDOW, WINDOW) and 0.88 < size / scale[0] / side < 1.14:
                patches += [np.rot90(each, turns) for each in (patch, patch.T) for turns in range(4)]
    chosen = rng.permutation(len(patches))[:_SAMPLES]
    return np.array([lbp_planes(np.ascontiguousarray(patches[index])) for index in chosen])


def _negatives(
    scenes: Sequence[Scene], objects: Objects, side: int, rng: np.random.Generator, cascade: Cascade
) -> Windows:
    found: list[NDArray[Any]] = []
    for index in rng.permutation(len(scenes)):
        places = _places(scenes[index], objects)
        windows = []
        for level, scale in _levels(scenes[index].picture):
            planes = lbp_planes(level)
            passed = cascade.windows(planes)
            passed = passed[rng.integers(len(passed), size=24)] if len(passed) > 24 else passed
            off = abs((passed[:, None] + WINDOW / 2) * scale - places[:, :2]).max(2) / places[:, 2]
            near = (off < 0.35) & (abs(np.log(side * scale[0] / places[:, 2])) < 0.4)
            windows += [planes[:, y : y + WINDOW, x : x + WINDOW] for x, y in passed[~near.any(1)]]
        found += [windows[choice].copy() for choice in rng.permutation(len(windows))[:40]]
        if len(found) >= _SAMPLES:
            break
    return np.array(found, np.uint8).reshape(-1, len(BLOCKS), WINDOW, WINDOW)


class _Cascades(Procedure):
    scenes = 2400
    stages = 12

    def train(self, seed: int, folder: Path) -> None:
        rng = np.random.default_rng(seed)
        generator = SceneGenerator(seed, self.backgrounds, finest_module=1.6, widest=260)
        scenes = [generator.scene(_SIDE, _SIDE) for _ in range(self.scenes)]
        for target, objects in (("whole", _whole), ("finders", _finders)):
            source = scenes, objects, OBJECT_SIDE[target], rng
            cascade = train_cascade(_positives(*source), partial(_negatives, *source), rng, self.stages)
            cascade.save(folder / f"cascade-{target}.npz")


recipe = _Cascades()
