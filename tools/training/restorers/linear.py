"""`bars`: the network that turns a profile across a linear code into its ideal bars."""

from collections.abc import Iterator, Sequence

import numpy as np
from torch import Tensor, nn

from edge.restore.linear import OUTPUTS_PER_SAMPLE
from tools.training.recipe import Batch, Export, Recipe, Run
from tools.training.restorers.linear_profiles import profile_batches

_STRIDE = 4  # About a module: a wide network on few places does more for its cost than a narrow one.
_CHANNELS = 56
_DILATIONS = (1, 2, 4, 8, 1, 3, 1)
_BATCH = 64
_FEATURE_RANGE = 6


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(
                _CHANNELS, _CHANNELS, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False
            ),
            nn.BatchNorm2d(_CHANNELS),
            nn.ReLU6(),  # A bounded range keeps int8 steps small.
            nn.Conv2d(_CHANNELS, _CHANNELS, (1, 3), padding=(0, 1)),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class _Network(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        """In training, also how far the last features stray: a wide range makes int8 steps coarse."""
        *body, head = self
        for layer in body:
            features = layer(features)
        if self.training:
            return head(features), (features.abs() - _FEATURE_RANGE).relu().square().mean()
        return head(features)


class Bars(Recipe):
    steps = 30_000
    learning_rate = 2e-3
    weight_decay = 0.05

    def network(self) -> nn.Module:
        return _Network(
            nn.Conv2d(1, _CHANNELS, (1, 4 * _STRIDE), (1, _STRIDE), (0, 3 * _STRIDE // 2)),
            *map(_Block, _DILATIONS),
            nn.Conv2d(_CHANNELS, _STRIDE * OUTPUTS_PER_SAMPLE, (1, 3), padding=(0, 1)),
        )

    def batches(self, seed: int) -> Iterator[Batch]:
        for profiles, ideal in profile_batches(seed, _BATCH):
            # A profile read backwards is a second example at no cost.
            yield profiles[:, None, None], ideal
            yield profiles[:, None, None, ::-1].copy(), ideal[:, ::-1].copy()

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        profiles, ideal = batch
        logits, excess = network(profiles)
        return (
            nn.functional.binary_cross_entropy_with_logits(logits.permute(0, 2, 3, 1).flatten(1), ideal)
            + 0.02 * excess
        )

    def exports(self, network: nn.Module) -> list[Export]:
        profiles, ideal = next(profile_batches(2**31, 400))
        inputs = list(profiles[:, None, None, :, None])

        def share_of_right_cells(run: Run) -> float:
            logits = np.array([run(each)[0].ravel() for each in inputs])
            return float(((logits > 0) == (ideal > 0.5)).mean())

        # Beyond this certainty nothing is lost, and the steps around zero become finer.
        bounded = nn.Sequential(network, nn.Hardtanh(-8, 8))
        return [Export("bars", bounded, inputs[:100], {"task": "bars"}, share_of_right_cells, 0.005)]


recipe = Bars()
