"""Training batches for `tiny`: textures of 512×512 pixels, and their cells' targets."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.locate.tiny import Tiny
from edge.locate.tiny.second_look import Viewport
from edge.native import core
from tools.scenes.scene import SceneGenerator
from tools.training.localizers.pictures import Example, Outlined
from tools.training.localizers.tiny_targets import Target, cell_targets

SIDE = 512
_SYMMETRIES = ("", "F", "T", "FT", "TF", "FTF", "TFT", "TFTF")  # Flips and transpositions.
_CLOSE_UP_PLACES = [(row, column) for row in (0, 17) for column in (0, 17)]
_LOOK_PLACES = [(row, column) for row in (0, 11, 22) for column in (0, 18)]


def examples(
    rng: np.random.Generator, scenes: SceneGenerator, labelled: Callable[[], Outlined | None], learner: Tiny
) -> Iterator[Example]:
    """Scenes, close-ups, and second looks at whatever the `learner` is in doubt about."""
    looks: list[Outlined] = []
    while True:
        view, pick = labelled(), rng.random()
        if view is None and pick < 0.07:
            yield _canvas([Outlined.of(scenes.close_up(240, 240)) for _ in range(4)], _CLOSE_UP_PLACES)
            continue
        view = view or _scene(rng, scenes)
        yield _canvas([view], [(0, 0)])
        found, pyramid = learner.first_look(view.picture)
        unsettled = [corners for corners, _, score in found if score < learner.cutoffs.settled]
        looks += [_look(view, Viewport.around(corners), pyramid) for corners in unsettled[:4]]
        if len(looks) >= len(_LOOK_PLACES):
            yield _canvas(looks, _LOOK_PLACES)
            del looks[: len(_LOOK_PLACES)]


def _scene(rng: np.random.Generator, scenes: SceneGenerator) -> Outlined:
    pick = rng.random()
    if pick < 0.04:
        return Outlined.of(scenes.close_up(SIDE, SIDE))
    if pick < 0.19:
        return Outlined.of(scenes.printout(SIDE, SIDE))
    if pick < 0.25:  # As a small frame is seen.
        small = Outlined.of(scenes.scene(SIDE // 2, SIDE // 2))
        outlines = [outline.moved(2 * np.eye(2, 3)) for outline in small.outlines]
        return Outlined(cv2.resize(small.picture, (SIDE, SIDE)), outlines)
    if pick < 0.56:
        return Outlined.of(scenes.workshop(SIDE, SIDE))
    return Outlined.of(scenes.scene(*np.minimum(rng.integers(440, 800, 2), SIDE).tolist()))


def _look(view: Outlined, viewport: Viewport, pyramid: Any) -> Outlined:
    step, start = 1 / viewport.step, -viewport.origin / viewport.step
    matrix = np.array([(step.real, -step.imag, start.real), (step.imag, step.real, start.imag)])
    return Outlined(viewport.cut(pyramid), [outline.moved(matrix) for outline in view.outlines])


def _canvas(views: Sequence[Outlined], places: Sequence[tuple[int, int]]) -> Example:
    """Each picture starts at a row and column of cells."""
    texture = np.zeros((SIDE // 8, SIDE // 8, 16), np.int8)
    targets = cell_targets([], SIDE, SIDE).astype(np.float16)
    for view, (row, column) in zip(views, places, strict=False):
        cells = cell_targets(view.outlines, *view.picture.shape[::-1])
        rows, columns, _ = cells.shape
        targets[row : row + rows, column : column + columns] = cells
        blocks = core.describe_texture(view.picture, 2 * columns, 2 * rows, 1)[0].view(np.int8)
        texture[2 * row :, 2 * column :][: 2 * rows, : 2 * columns] = blocks.reshape(2 * rows, -1, 16)
    return texture, targets


def turned(rng: np.random.Generator, batch: Example) -> Example:
    """The batch under one of a square's eight symmetries."""
    for step in _SYMMETRIES[rng.integers(8)]:
        batch = mirrored(batch[0], batch[1], transpose=step == "T")
    return batch


def mirrored(texture: NDArray[Any], targets: NDArray[Any], transpose: bool) -> Example:
    """A batch as it would be had its pictures been flipped left to right, or transposed."""
    ahead, right, behind, left = range(Target.DISTANCES, Target.COUNT)
    heading = (Target.SIN, Target.COS) if transpose else (Target.COS, Target.SIN)
    order = [*range(Target.COS), *heading, ahead, left, behind, right]
    if transpose:
        texture, targets = texture.swapaxes(1, 2).copy(), targets.swapaxes(1, 2).take(order, 3)
    else:
        texture, targets = texture[:, :, ::-1].copy(), targets[:, :, ::-1].take(order, 3)
        targets[..., Target.COS] *= -1
    # cpp/locate/texture.h lists the bytes.
    for first, second in ((1, 2), (5, 6)) if transpose else ((0, 1), (2, 3), (4, 5), (6, 7)):
        texture[..., first], texture[..., second] = texture[..., second], texture[..., first].copy()
    for turned_over in (8 if transpose else 9, 11):
        texture[..., turned_over] *= -1
    return texture, targets
