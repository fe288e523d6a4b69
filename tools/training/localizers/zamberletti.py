"""The `zamberletti` localizer's network: which lines of a Hough accumulator are a linear code's bars?"""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edge.locate.published.zamberletti import (
    CELL_ANGLES,
    CELL_DISTANCES,
    Edges,
    accumulator_cells,
    find_edges,
    lines_by_angle,
    network_input,
)
from tools.scenes.scene import SceneGenerator
from tools.training.localizers.pictures import pooled
from tools.training.recipe import Batch, Export, Recipe, Run

_WIDTH, _HEIGHT = 512, 384
_LEAST_VOTES = 12


def _example(scenes: SceneGenerator) -> tuple[NDArray[Any], NDArray[Any]]:
    while True:
        scene = scenes.scene(_WIDTH, _HEIGHT)
        if outlines := [code.corners for code in scene.codes if code.symbol.kind == "linear"]:
            break
    mask = np.zeros_like(scene.picture)
    for corners in outlines:
        cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), (1,))
    edges = find_edges(scene.picture)
    of_codes = Edges(*(part[mask[edges.y, edges.x] > 0] for part in edges))
    bars = accumulator_cells(of_codes, mask.shape) >= _LEAST_VOTES
    return network_input(accumulator_cells(edges, mask.shape)), bars


class _Zamberletti(Recipe):
    steps = 2000

    def network(self) -> nn.Module:
        cell = CELL_ANGLES * CELL_DISTANCES
        network = nn.Sequential(nn.Conv2d(cell, 128, 1), nn.ReLU(), last := nn.Conv2d(128, cell, 1))
        nn.init.constant_(last.bias, -4)  # type: ignore[arg-type]  # Few lines are bars.
        return network

    def batches(self, seed: int) -> Iterator[Batch]:
        scenes = SceneGenerator(seed, self.backgrounds, finest_module=1.3)
        for batch in pooled(lambda: _example(scenes), np.random.default_rng(seed), 12, 12, 600):
            yield [part.transpose(0, 3, 1, 2) for part in batch]

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        votes, bars = batch
        return functional.binary_cross_entropy_with_logits(network(votes), bars.float())

    def exports(self, network: nn.Module) -> list[Export]:
        scenes = SceneGenerator(2**31, self.backgrounds, finest_module=1.3)
        examples = [_example(scenes) for _ in range(100)]

        def bars_at_the_best_angle(run: Run) -> float:
            """The share of scenes in which the chosen angle has at least half as many bars as any."""
            hits = 0
            for votes, bars in examples:
                counts = lines_by_angle(np.where(bars, 20.0, -20.0))
                hits += counts[lines_by_angle(run(votes[None])[0][0]).argmax()] >= counts.max() / 2
            return hits / len(examples)

        samples = [votes[None] for votes, _ in examples[:30]]
        return [
            Export("zamberletti", network, samples, {"task": "zamberletti"}, bars_at_the_best_angle, 0.05)
        ]


recipe = _Zamberletti()
