"""Mosaic-SR's three networks, trained a stage at a time towards clean modules."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from edge.restore.mosaic import BATCH, PATCH, STAGES, patches_of
from edge.restore.tones import to_real
from tools.training.recipe import Batch, Export, Recipe, Run
from tools.training.restorers.matrix_samples import HELD_OUT_SEED, SIDE, native_pair, pair_batches

_WIDTHS = ((16, 16), (32, 32, 16), (96, 64, 32))
_EMBEDDING = 16
_PASSES_ON_ABOVE = (0.035, 0.065, 1.0)  # Variances, for paper at 1 and ink at 0.
_STEPS_A_STAGE = 5000
_PATCHES_A_STEP = 3072
_LEAST_LOG_VARIANCE = -6.0
_LIKELIHOOD_WEIGHT = 0.01


class Stage(nn.Module):
    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        # A bounded rectifier lets the embedding share one int8 scale with the patch.
        layers = [(nn.Linear(*sizes), nn.ReLU6()) for sizes in pairwise((inputs, *widths))]
        self.embed = nn.Sequential(*(each for layer in layers for each in layer))
        self.block = nn.Linear(widths[-1], 4)
        self.log_variance = nn.Linear(widths[-1], 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        embedding = self.embed(inputs)
        return self.block(embedding).sigmoid(), self.log_variance(embedding), embedding


class Cascade(nn.Module):
    step: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            Stage(PATCH * PATCH + _EMBEDDING * (index > 0), widths) for index, widths in enumerate(_WIDTHS)
        )
        self.register_buffer("step", torch.zeros((), dtype=torch.long))

    @torch.no_grad()
    def inputs_of(self, stage: int, patches: Tensor) -> Tensor:
        inputs = patches
        for earlier in self.stages[:stage]:
            inputs = torch.cat([patches, earlier(inputs)[2]], 1)
        return inputs

    def forward(self, patches: Tensor) -> tuple[Tensor, ...]:
        """The outputs of the stage whose turn it is. Those before it are frozen."""
        stage = min(int(self.step) // _STEPS_A_STAGE, STAGES - 1)
        self.step += self.training
        return self.stages[stage](self.inputs_of(stage, patches))[:2]


class _Exported(nn.Module):
    """Takes the patches as a picture one pixel wide."""

    def __init__(self, stage: nn.Module, outputs: int) -> None:
        super().__init__()
        self.stage, self.outputs = stage, outputs

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        return self.stage(inputs.permute(0, 2, 3, 1).reshape(BATCH, -1))[: self.outputs]


class MosaicRecipe(Recipe):
    steps = (STAGES + 1) * _STEPS_A_STAGE  # The largest stage takes twice as long.

    def network(self) -> nn.Module:
        return Cascade()

    def batches(self, seed: int) -> Iterator[Batch]:
        rng = np.random.default_rng(seed)
        for photos, cleans, weights in pair_batches(seed, native_pair, 8):
            patches = np.concatenate([patches_of(photo[0]) for photo in photos])
            blocks = cleans.reshape(-1, SIDE, 2, SIDE, 2).swapaxes(2, 3).reshape(-1, 4)
            chosen = np.flatnonzero(rng.integers(255, size=len(patches)) < weights[..., ::2, ::2].ravel())
            chosen = rng.choice(chosen, _PATCHES_A_STEP)
            yield to_real(patches[chosen]), blocks[chosen] / np.float32(255)

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        patches, clean = batch
        block, log_variance = network(patches)
        error = (block - clean).square().mean(1, keepdim=True)
        likelihood = (error + np.exp(_LEAST_LOG_VARIANCE)) * (-log_variance).exp() + log_variance
        return error.mean() + _LIKELIHOOD_WEIGHT * likelihood.mean()

    def exports(self, network: nn.Module) -> list[Export]:
        assert isinstance(network, Cascade)
        batches = [[part[:BATCH] for part in batch] for batch in islice(self.batches(HELD_OUT_SEED), 60)]
        return [self._export(network, stage, batches) for stage in range(STAGES)]

    @staticmethod
    def _export(network: Cascade, stage: int, batches: Sequence[Batch]) -> Export:
        samples = [
            network.inputs_of(stage, torch.tensor(patches)).numpy()[None, :, None] for patches, _ in batches
        ]

        def share_right(run: Run) -> float:
            blocks = np.array([run(sample)[0] for sample in samples])
            return float(np.mean((blocks > 0.5) == (np.array([clean for _, clean in batches]) > 0.5)))

        description = {"task": "mosaic", "passes_on_above": _PASSES_ON_ABOVE[stage]}
        exported = _Exported(network.stages[stage], 3 if stage < STAGES - 1 else 2)
        return Export(f"mosaic-{stage + 1}", exported, samples, description, share_right, 0.005)


recipe = MosaicRecipe()
