"""`tiny`: every 16×16 pixels say whether they lie in a code, how it is turned and how far its sides are."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from edge.locate.tiny import TEXTURE_UNIT, Tiny
from tools.scenes.scene import SceneGenerator
from tools.training.layers import Residual, Separable, convolution
from tools.training.localizers.localizer import CALIBRATION_SEED, LocalizerRecipe, drawn_scenes
from tools.training.localizers.pictures import Example, pooled
from tools.training.localizers.tiny_cutoffs import fit_cutoffs
from tools.training.localizers.tiny_examples import SIDE, examples, turned
from tools.training.localizers.tiny_targets import Target
from tools.training.quantize import float_run
from tools.training.recipe import Batch, Export, Run

_CUTOFF_SCENES = 300  # With about a dozen false regions among them.
_VOTE = 12  # Numbers that a cell gives; cpp/locate/votes.h lists them.
_VOTE_UNIT = 1 / 56  # A float network's votes are counted as bytes of this size.


class TinyRecipe(LocalizerRecipe):
    steps = 80_000
    learning_rate = 5e-3
    weight_decay = 0.04

    def network(self) -> nn.Module:
        """No upsampling, so any size is right: each 32×32 pixels answer for their four cells."""
        head = nn.Conv2d(48, 4 * _VOTE, 1)
        head.weight.data *= 0.1
        self._learner = nn.Sequential(
            convolution(16, 32, 2, 2),
            Separable(32, 24),
            convolution(24, 48, 2, 2)[:2],
            *(Residual(Separable(48, 48, dilation), nn.Conv2d(48, 48, 1)) for dilation in (1, 2, 4, 1)),
            head,
        )
        return self._learner

    def localizer(self, run: Run, size: int | None = None) -> Tiny:
        def run_bytes(texture: NDArray[Any]) -> NDArray[Any]:
            votes = run(texture * np.float32(TEXTURE_UNIT))[0]
            return np.rint(votes / _VOTE_UNIT).clip(-128, 127).astype(np.int8, order="C")

        return Tiny(run_bytes, (_VOTE_UNIT, 0), size=size)

    def _examples(self, seed: int) -> Iterator[Example]:
        rng = np.random.default_rng(seed)
        scenes = SceneGenerator(seed, self.backgrounds, finest_module=0.72, widest=330)
        snapshot = deepcopy(self._learner)
        learner = self.localizer(float_run(snapshot), SIDE)
        made = examples(rng, scenes, lambda: self.labelled_view(rng, SIDE, None), learner)
        while True:
            yield from islice(made, 100)
            snapshot.load_state_dict(self._learner.state_dict())

    def batches(self, seed: int) -> Iterator[Batch]:
        rng = np.random.default_rng(seed)
        for batch in pooled(self._examples(seed).__next__, rng, batch=8, reuse=24, capacity=20_000):
            texture, targets = map(torch.from_numpy, turned(rng, batch))
            yield texture.permute(0, 3, 1, 2), targets.flatten(0, 2)

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        texture, targets = batch
        output = network(texture.float().mul_(TEXTURE_UNIT))
        pictures, _, rows, columns = output.shape
        votes = (
            output.permute(0, 2, 3, 1)
            .reshape(pictures, rows, columns, 2, -1)
            .transpose(2, 3)
            .reshape(-1, _VOTE)
        )
        targets = targets.float()
        code, logit = targets[:, Target.CODE], 4 * votes[:, 0] - 3
        focus = (logit.sigmoid() - code).abs() * targets[:, Target.WEIGHT]
        total = 2 * (cross_entropy(logit, code, reduction="none") * focus).sum()
        # All outputs share one int8 scale, which stray values in the background would coarsen.
        total += 0.02 * (votes.abs() - 2).relu().square().sum()

        inside = (code > 0.3).nonzero()[:, 0]
        votes, targets = votes[inside], targets[inside]
        _, weight, barred, _, cos, sin = targets[:, : Target.DISTANCES].T
        kinds = cross_entropy(4 * votes[:, 1:3], targets[:, Target.BARRED : Target.COS], reduction="none")
        cos2, sin2 = cos * cos - sin * sin, 2 * cos * sin
        turns = (
            votes[:, 3:7] - torch.stack([cos2, sin2, cos2 * cos2 - sin2 * sin2, 2 * cos2 * sin2], 1)
        ).abs()
        turn = torch.lerp(turns[:, 2:].sum(1), turns[:, :2].sum(1), barred)
        size, x, y, stretch_cos, stretch_sin = votes[:, 7:].T
        ahead, right, stretch = x * cos + y * sin, y * cos - x * sin, stretch_cos * cos2 + stretch_sin * sin2
        distances = size[:, None] + torch.stack(
            [stretch + ahead, right - stretch, stretch - ahead, -right - stretch], 1
        )
        wanted = targets[:, Target.DISTANCES :]
        sides = ((distances - wanted).abs() * (1 - 0.4 * wanted)).mean(1)  # Near sides count for more.
        total += ((0.3 * kinds.sum(1) + 0.6 * turn + 2.5 * sides) * weight).sum()
        return total / (70 * pictures)

    def exports(self, network: nn.Module) -> list[Export]:
        # Four to a sample: the quantizer averages the samples' ranges, and empty scenes would narrow them.
        textures = np.array([each[0] for each in islice(self._examples(CALIBRATION_SEED), 96)])
        samples = list(textures.reshape(-1, 1, 4 * SIDE // 8, SIDE // 8, 16) * TEXTURE_UNIT)
        for sample in samples:
            sample[0, 0, 0, :2] = (
                -128 * TEXTURE_UNIT,
                127 * TEXTURE_UNIT,
            )  # So that the bytes go in as they are.
        cutoffs = fit_cutoffs(self.localizer(float_run(network)), drawn_scenes(_CUTOFF_SCENES))
        return [
            Export(
                "tiny", network, samples, {"task": "tiny", "cutoffs": cutoffs._asdict()}, self.quality, 0.03
            )
        ]


recipe = TinyRecipe()
