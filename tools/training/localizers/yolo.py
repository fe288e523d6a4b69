"""`yolo-nano`: the cells near a box's centre, on the levels that suit its size, learn it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.formats import Kind
from edge.locate import Localizer
from edge.locate.networks.yolo import Parameters, Yolo
from tools.training.localizers.localizer import PixelRecipe
from tools.training.localizers.pictures import Example, pooled
from tools.training.localizers.yolo_network import UltralyticsLayout, YoloNano, anchors, box_scales
from tools.training.recipe import Batch, Export, Run

_KINDS: tuple[Kind, Kind] = "linear", "matrix"
_SIDE = 320  # of a training picture
_GRID = anchors(_SIDE, _SIDE)
_MOST_BOXES = 64


def _assign(boxes: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """For each picture and anchor: whether it has a box, and that box: centre, size, kind, share shown."""
    stride, sizes = grid[2], boxes[:, :, 2:4, None]
    cells = torch.maximum(sizes.prod(2).sqrt(), sizes.amax(2) / 1.6) / stride
    suits = ((cells > 2.6) | (stride == 8)) & ((cells < 7) | (stride == 32)) & (cells > 0)
    offset = ((boxes[:, :, :2, None] - grid[:2]).abs() / torch.maximum(0.3 * sizes, 0.75 * stride)).amax(2)
    nearest, index = offset.masked_fill(~suits, 9).min(1)
    return nearest < 1, boxes.gather(1, index[..., None].expand(-1, -1, boxes.shape[2]))


def _iou(first: Tensor, second: Tensor) -> Tensor:
    centres, sizes = (
        torch.stack([first[:, :2], second[:, :2]]),
        torch.stack([first[:, 2:], second[:, 2:]]).clamp(1),
    )
    shared = ((centres + sizes / 2).amin(0) - (centres - sizes / 2).amax(0)).clamp(0).prod(1)
    return shared / (sizes.prod(2).sum(0) - shared)


class YoloRecipe(PixelRecipe):
    size = 448
    steps = 40_000
    learning_rate = 3e-3
    weight_decay = 0.03

    def network(self) -> nn.Module:
        return YoloNano()

    def deployed(self, network: nn.Module) -> nn.Module:
        return UltralyticsLayout(network, self.size).to(next(network.parameters()).device)

    def localizer(self, run: Run) -> Localizer:
        return Yolo(run, (self.size, self.size, 1), _KINDS, Parameters())

    def batches(self, seed: int) -> Iterator[Batch]:
        views, rng = self.views(seed, _SIDE), np.random.default_rng(seed)

        def make() -> Example:
            view = next(views)
            boxes = np.zeros((_MOST_BOXES, 6), np.float32)
            parts = [(*outline.visible_part(_SIDE, _SIDE), outline.kind) for outline in view.outlines]
            for box, (corners, shown, kind) in zip(boxes, (part for part in parts if part[1]), strict=False):
                corners = corners.clip(0, _SIDE)
                box[:] = (
                    *(corners.min(0) + corners.max(0)) / 2,
                    *np.ptp(corners, axis=0),
                    _KINDS.index(kind),
                    shown,
                )
            return view.picture, boxes

        for pictures, boxes in pooled(make, rng, batch=8, reuse=8, capacity=10_000):
            if rng.random() < 0.5:
                pictures, boxes = pictures.swapaxes(1, 2), boxes[..., (1, 0, 3, 2, 4, 5)]
            for axis in np.flatnonzero(rng.random(2) < 0.5).tolist():
                pictures, boxes[..., axis] = np.flip(pictures, 2 - axis), _SIDE - boxes[..., axis]
            yield np.ascontiguousarray(pictures)[:, None], boxes[:, : 1 + (boxes[..., 5] > 0).sum(1).max()]

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        pictures, boxes = batch
        output, grid = network(pictures / 255), _GRID.to(boxes.device)
        assigned, wanted = _assign(boxes, grid)
        ignored = assigned & (wanted[..., 5] < 0.4)  # Mostly beyond the picture.
        assigned &= ~ignored
        origin, scale = box_scales(grid)
        found, wanted = (origin + scale * output[:, :4]).mT[assigned], wanted[assigned]
        iou = _iou(found, wanted[:, :4])
        distance = ((found - wanted[:, :4]).abs() / (wanted[:, 2:4].repeat(1, 2) + 8)).mean(1)

        logits = output[:, 4:].mT
        targets = torch.zeros_like(logits)
        targets[assigned] = functional.one_hot(wanted[:, 4].long(), 2) * (0.3 + 0.7 * iou.detach()[:, None])
        entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        scores = (entropy * (logits.sigmoid() - targets).abs() * ~ignored[..., None]).sum()
        return (2 * scores + (1 - iou + 2 * distance).sum()) / (25 * len(pictures))

    def exports(self, network: nn.Module) -> list[Export]:
        description = {"task": "yolo", "kinds": _KINDS}
        return [
            Export(
                "yolo-nano", self.deployed(network), self.samples(self.size), description, self.quality, 0.04
            )
        ]


recipe = YoloRecipe()
