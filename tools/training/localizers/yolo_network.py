"""An anchor-free detector of the YOLOv8 kind: split blocks, a pooling pyramid and a two-way neck."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.training.layers import Residual, convolution

STRIDES = 8, 16, 32
_BOX_CELLS = 4  # A box's size is learnt in units of this many cells.


class _Split(nn.Module):
    """Half of the channels go through a residual bottleneck, and all stages are then mixed."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.kept, self.worked = convolution(inputs, half), convolution(inputs, half)
        self.bottleneck = Residual(convolution(half, half, 3), convolution(half, half, 3))
        self.mix = convolution(3 * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        worked = self.worked(x)
        return self.mix(torch.cat([self.kept(x), worked, self.bottleneck(worked)], 1))


class _PoolingPyramid(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow, self.mix = convolution(channels, channels // 2), convolution(3 * channels // 2, channels)

    def forward(self, x: Tensor) -> Tensor:
        pooled = [self.narrow(x)]
        for _ in range(2):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        return self.mix(torch.cat(pooled, 1))


def anchors(height: int, width: int) -> Tensor:
    """For every cell of every level, its centre's x and y and its stride, as three rows."""
    levels = []
    for stride in STRIDES:
        y, x = torch.meshgrid(torch.arange(height // stride), torch.arange(width // stride), indexing="ij")
        levels.append(torch.stack([x + 0.5, y + 0.5, torch.ones(x.shape)]).flatten(1) * stride)
    return torch.cat(levels, 1)


class YoloNano(nn.Module):
    """Gives each anchor a box, relative to it, and a logit for each kind."""

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(convolution(1, 16, 6, 4), convolution(16, 32, 3, 2), _Split(32, 32))
        self.to_16 = nn.Sequential(convolution(32, 64, 3, 2), _Split(64, 64))
        self.to_32 = nn.Sequential(convolution(64, 96, 3, 2), _Split(96, 96), _PoolingPyramid(96))
        self.up_16, self.up_8 = convolution(96 + 64, 48), convolution(48 + 32, 32)
        self.down_16, self.down_32 = convolution(32, 16, 3, 2), convolution(64, 32, 3, 2)
        self.out_16, self.out_32 = _Split(16 + 48, 64), _Split(32 + 96, 64)
        self.heads = nn.ModuleList(
            nn.Sequential(convolution(inputs, width, 3), nn.Conv2d(width, 6, 1))
            for inputs, width in ((32, 24), (64, 32), (64, 64))
        )
        for head in self.modules():
            if isinstance(head, nn.Conv2d) and head.bias is not None:
                head.weight.data *= 0.1
                head.bias.data = torch.tensor([0, 0, 1, 1, -4.0, -4.0])

    def forward(self, picture: Tensor) -> Tensor:
        at_8 = self.to_8(picture)
        at_16 = self.to_16(at_8)
        at_32 = self.to_32(at_16)
        at_16 = self.up_16(torch.cat([functional.interpolate(at_32, scale_factor=2), at_16], 1))
        at_8 = self.up_8(torch.cat([functional.interpolate(at_16, scale_factor=2), at_8], 1))
        at_16 = self.out_16(torch.cat([self.down_16(at_8), at_16], 1))
        at_32 = self.out_32(torch.cat([self.down_32(at_16), at_32], 1))
        levels = zip(self.heads, (at_8, at_16, at_32), strict=True)
        return torch.cat([head(level).flatten(2) for head, level in levels], 2)


def box_scales(grid: Tensor) -> tuple[Tensor, Tensor]:
    """An anchor's box, as centre and size in pixels, is the first + the second × the network's output."""
    zeros = torch.zeros_like(grid[:2])
    return torch.cat([grid[:2], zeros]), grid[2] * grid.new_tensor([[2], [2], [_BOX_CELLS], [_BOX_CELLS]])


class UltralyticsLayout(nn.Module):
    """The detector for one size of input, with boxes and scores from 0 to 1."""

    origin: Tensor
    scale: Tensor

    def __init__(self, detector: nn.Module, side: int) -> None:
        super().__init__()
        self.detector = detector
        origin, scale = box_scales(anchors(side, side))
        self.register_buffer("origin", origin[None] / side)
        self.register_buffer("scale", scale[None] / side)

    def forward(self, picture: Tensor) -> Tensor:
        output = self.detector(picture)
        return torch.cat([self.origin + self.scale * output[:, :4], output[:, 4:].sigmoid()], 1)
