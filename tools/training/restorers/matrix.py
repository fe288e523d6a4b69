"""The restorer of matrix codes: a roughly upright sample in, clean modules out."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from edge.restore.tones import LEVELS_PER_DEVIATION, to_real
from tools.training.recipe import Batch, Export, Recipe, Run
from tools.training.restorers.matrix_samples import HELD_OUT_SEED, pair_batches, upright_pair

_CHANNELS = 32
_DILATIONS = (1, 2, 4, 1, 1)


def _layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size - stride) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class MatrixNetwork(nn.Module):
    """Works at one or two positions a module, and gives 3×3 logits for each."""

    def __init__(self, stem_size: int = 8, stride: int = 2) -> None:
        super().__init__()
        self.stem = _layer(1, _CHANNELS, stem_size, stride)
        self.body = nn.ModuleList(_layer(_CHANNELS, _CHANNELS, 3, dilation=each) for each in _DILATIONS)
        self.head = nn.Conv2d(_CHANNELS, 9, 1)

    def forward(self, sample: Tensor) -> Tensor:
        features = self.stem(sample)
        for layer in self.body:
            features = features + layer(features)
        return self.head(features)


class _Exported(nn.Module):
    """Gives the chance of paper, which int8 holds more finely than a logit."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, sample: Tensor) -> Tensor:
        return self.network(sample).sigmoid()


class MatrixRecipe(Recipe):
    name = "matrix"
    steps = 40_000
    learning_rate = 5e-3

    def network(self) -> nn.Module:
        return MatrixNetwork()

    def batches(self, seed: int) -> Iterator[Batch]:
        return pair_batches(seed, upright_pair, 12)

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        sample, clean, weights = batch
        logits = network((sample.float() - 128) / LEVELS_PER_DEVIATION)
        clean, weights = (functional.pixel_unshuffle(each, 3) / 255 for each in (clean, weights))
        return functional.binary_cross_entropy_with_logits(logits, clean, weights)

    def exports(self, network: nn.Module) -> list[Export]:
        pairs = [
            (to_real(sample)[..., None], clean[0], weights[0])
            for batch in islice(self.batches(HELD_OUT_SEED), 12)
            for sample, clean, weights in zip(*batch, strict=True)
        ]

        def share_right(run: Run) -> float:
            right = []
            for sample, clean, weights in pairs:
                blocks = run(sample)[0][0]
                paper = blocks.reshape(*blocks.shape[:2], 3, 3).swapaxes(1, 2).reshape(clean.shape) > 0.5
                right.append(np.average(paper == (clean > 127), weights=weights))
            return float(np.mean(right))

        samples = [sample for sample, _, _ in pairs]
        return [
            Export(self.name, _Exported(network), samples, {"task": "restore-matrix"}, share_right, 0.005)
        ]


recipe = MatrixRecipe()
