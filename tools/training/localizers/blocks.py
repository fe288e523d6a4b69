"""The recipe that `block-net` and `dct-net` share: is half of this block covered by a code?"""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edge.locate.published.trained.blocks import BLOCK, Features
from tools.scenes.scene import SceneGenerator
from tools.training.localizers.pictures import pooled
from tools.training.recipe import Batch, Export, Recipe, Run

_SIDE = 256


class BlockRecipe(Recipe):
    steps = 4000

    def __init__(self, features: Features, blocks_a_side: int, units: int) -> None:
        self._features = features
        self._blocks_a_side = blocks_a_side
        self._units = units

    def network(self) -> nn.Module:
        units = self._units
        hidden = [
            nn.Conv2d(BLOCK**2, units, self._blocks_a_side),
            nn.Conv2d(units, units, 1),
            nn.Conv2d(units, units, 1),
        ]
        return nn.Sequential(
            *(part for layer in hidden for part in (layer, nn.ReLU())), nn.Conv2d(units, 1, 1)
        )

    def _example(self, scenes: SceneGenerator) -> tuple[NDArray[Any], NDArray[Any]]:
        scene = scenes.scene(_SIDE, _SIDE)
        mask = np.zeros_like(scene.picture)
        for code in scene.codes:
            cv2.fillConvexPoly(mask, np.rint(code.corners - 0.5).astype(np.int32), (255,))
        covered = cv2.resize(mask, None, fx=1 / BLOCK, fy=1 / BLOCK, interpolation=cv2.INTER_AREA) > 127
        return self._features.of(scene.picture), covered

    def _scenes(self, seed: int) -> SceneGenerator:
        return SceneGenerator(seed, self.backgrounds, finest_module=1.1, widest=300)

    def batches(self, seed: int) -> Iterator[Batch]:
        scenes = self._scenes(seed)
        for blocks, covered in pooled(
            lambda: self._example(scenes), np.random.default_rng(seed), 12, 4, 2000
        ):
            values = cv2.LUT(blocks.reshape(len(blocks), -1), self._features.levels).reshape(blocks.shape)
            yield values.transpose(0, 3, 1, 2), covered

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        blocks, covered = batch
        return functional.binary_cross_entropy_with_logits(network(blocks)[:, 0], covered.float())

    def exports(self, network: nn.Module) -> list[Export]:
        scenes = self._scenes(2**31)
        blocks, covered = zip(*(self._example(scenes) for _ in range(100)), strict=True)
        samples, truth = [self._features.levels[each][None] for each in blocks], np.stack(covered)

        def f_measure(run: Run) -> float:
            found = np.stack([run(sample)[0][0, :, :, 0] > 0 for sample in samples])
            return 2 * (found & truth).sum() / (found.sum() + truth.sum())

        name = self._features.name
        return [Export(name, network, samples[:30], {"task": name}, f_measure)]
