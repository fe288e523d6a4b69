"""`zharkov`: the dilated segmenter of Zharkov and Zagaynov (2019), with their loss."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from edge.locate import Localizer
from edge.locate.networks.zharkov import CELL, DEFAULT_SIZE, Parameters, segmenter
from edge.settings import Settings
from tools.training.layers import convolution
from tools.training.localizers.localizer import PixelRecipe
from tools.training.localizers.pictures import Example, pooled
from tools.training.recipe import Batch, Export, Run

_CHANNELS = 24
_SIDE = 256
_POSITIVE, _NEGATIVE, _HARD = 15, 1, 5


class Zharkov(PixelRecipe):
    size = DEFAULT_SIZE
    steps = 30_000
    learning_rate = 5e-3

    def network(self) -> nn.Module:
        return nn.Sequential(
            convolution(1, _CHANNELS, 3, 2),
            convolution(_CHANNELS, _CHANNELS, 3, 2),
            convolution(_CHANNELS, _CHANNELS, 3),
            *(convolution(_CHANNELS, _CHANNELS, 3, dilation=dilation) for dilation in (1, 2, 4, 8, 16, 1)),
            nn.Conv2d(_CHANNELS, 3, 1),
        )

    def localizer(self, run: Run) -> Localizer:
        return segmenter(run, Parameters(), Settings())

    def batches(self, seed: int) -> Iterator[Batch]:
        views = self.views(seed, _SIDE)

        def make() -> Example:
            view = next(views)
            classes = np.zeros((_SIDE, _SIDE), np.uint8)
            for outline in view.outlines:
                corners = np.rint(outline.corners).astype(np.int32)
                cv2.fillConvexPoly(classes, corners, (1 if outline.kind == "linear" else 2,))
            return view.picture, classes[::CELL, ::CELL].copy()

        for pictures, classes in pooled(make, np.random.default_rng(seed), batch=4, reuse=5, capacity=10_000):
            yield pictures[:, None], classes

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        pictures, classes = batch
        logits, classes = network(pictures / 255).permute(0, 2, 3, 1).reshape(-1, 3), classes.flatten()
        inside = classes > 0
        codes, rest = logits[inside], functional.softplus(logits[~inside, 0])
        count = max(len(codes), 1)
        hardest = rest.topk(min(count, len(rest)), sorted=False).values
        kinds = functional.cross_entropy(codes[:, 1:], classes[inside].long() - 1, reduction="sum")
        missed = functional.softplus(-codes[:, 0]).sum()
        return (_POSITIVE * missed + _HARD * hardest.sum() + kinds) / count + _NEGATIVE * rest.sum() / max(
            len(rest), 1
        )

    def exports(self, network: nn.Module) -> list[Export]:
        return [Export("zharkov", network, self.samples(_SIDE), {"task": "zharkov"}, self.quality, 0.04)]


recipe = Zharkov()
